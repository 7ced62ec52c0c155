"""Bots that run elsewhere: behind a URL that goes down, or connecting in."""

import asyncio
import io
import json
import re
import subprocess
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from rich.console import Console
from websockets import ConnectionClosed, InvalidStatus
from websockets.asyncio.client import connect

from cardtable.tournament.connect import play_remotely
from cardtable.tournament.errors import BadInput, TournamentError
from cardtable.tournament.options import read_options
from cardtable.tournament.run import run_tournament
from cardtable.tournament.specs import parse_bot
from tests.support.ports import wait_until
from tests.tournament.entrants import script_bot
from tests.tournament.scripted_bot import first_legal
from tests.tournament.support import CARDTABLE, QUICK, by_name, play, sets_written, standings


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answer_to(message):
    return json.dumps({"id": message["id"], **first_legal(message["view"]["legal"])})


@contextmanager
def web_bot(is_down):
    """`is_down` is asked about each request, given the messages so far."""
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            if (down := is_down(messages)) != "hang up":
                self.send_response(503 if down is True else down or 200)
                self.end_headers()
                if messages[-1]["type"] == "move" and not down:
                    self.wfile.write(answer_to(messages[-1]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        try:
            yield f"web=http://127.0.0.1:{http.server_port}/", messages
        finally:
            http.shutdown()


@pytest.mark.parametrize("how", [503, 530, "hang up"])
def test_a_brief_outage_is_waited_out(server, tmp_path, how):
    with web_bot(lambda messages: 5 <= len(messages) < 9 and how) as (spec, messages):
        results = play(server, tmp_path, bots=["heuristic", spec], sets=2, jobs=1, concurrency=1)
    assert by_name(results)["web"]["forfeits"] == 0
    assert messages[4] == messages[8]


@pytest.mark.slow
def test_a_longer_outage_costs_one_game_and_no_game_begins_during_it(server, tmp_path):
    def is_down(messages):
        return len(messages) > 3 and sum(each["type"] == "ping" for each in messages) < 3

    with web_bot(is_down) as (spec, messages):
        flags = {"sets": 4, "jobs": 1, "concurrency": 1, "move_time": 2.0}
        results = play(server, tmp_path, bots=["heuristic", spec], **flags)
    assert by_name(results)["web"]["forfeitCauses"] == {"crash": 1}
    last_ping = max(n for n, message in enumerate(messages) if message["type"] == "ping")
    assert len({message["table"] for message in messages[:last_ping]}) == 1


@pytest.mark.slow
def test_the_others_finish_without_a_bot_that_stays_down(tmp_path):
    with web_bot(lambda messages: True) as (spec, _):
        bots, flags = ["heuristic", script_bot("local"), spec], {"move_time": 2.0, "wait_time": 0.1}
        results = by_name(play(None, tmp_path / "out", bots=bots, sets=30, jobs=1, **flags))
    assert results["local"]["games"] >= 10 and results["local"]["forfeits"] == 0
    assert results["web"]["forfeits"] == 1


@asynccontextmanager
async def hosting(out, names=("ada",), **flags):
    """A run that waits for remote bots. Gives its task, and the URL that it printed for each."""
    bots = ["heuristic", *(f"{name}=remote" for name in names)]
    given = {"bots": bots, "sets": 2, "move_time": 60.0, "listen": "127.0.0.1:0", "out": str(out)}
    said = io.StringIO()
    options = read_options(None, QUICK | given | flags)
    run = asyncio.create_task(run_tournament(options, Console(file=said)))
    try:
        while not (urls := re.findall(r"bot connect (\S+)", said.getvalue())):
            assert not run.done(), run.result()
            await asyncio.sleep(0.01)
        yield run, *urls
    finally:
        run.cancel()
        await asyncio.wait([run])


async def play_on(connection):
    async for text in connection:
        if (message := json.loads(text))["type"] == "move":
            await connection.send(answer_to(message))


def forfeits(out):
    return {name: bot["forfeitCauses"] for name, bot in by_name(standings(out)).items()}


@pytest.mark.parametrize("kind", ["cmd", "http", pytest.param("house", marks=pytest.mark.slow)])
async def test_any_local_bot_plays_over_tls(tmp_path, kind):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("tls.pem")
    with web_bot(lambda messages: False) as (web, _):
        spec = parse_bot({"cmd": script_bot("mine"), "http": web, "house": "random"}[kind])
        async with hosting(tmp_path / "out", ["Åsa B"], listen_cert="tls.pem") as (run, url):
            with pytest.raises(BadInput, match="--ca-cert"):
                await play_remotely(url, spec, None, stay=False)
            await play_remotely(url, spec, "ca.pem", stay=False)
            await run
    assert forfeits(tmp_path / "out") == {"heuristic": {}, "Åsa B": {}}


async def test_a_token_opens_one_seat_and_is_kept_but_never_stored(tmp_path):
    out = tmp_path / "out"
    async with hosting(out, ["ada", "bob"]) as (_, ada, bob):
        token = re.search(r":(\w+)@", ada)[1]
        for url in (ada.replace(token, "0" * 32), ada.replace("/ada", "/bob"), bob + "by"):
            with pytest.raises(BadInput, match="no bot with that name and token"):
                await play_remotely(url, parse_bot(script_bot("mine")), None, stay=False)
        with pytest.raises(InvalidStatus, match="401"):
            await connect(re.sub(r"//.*@", "//", ada), proxy=None)
    assert not [path for path in out.rglob("*.*") if token in path.read_text()]
    async with hosting(out, ["ada", "bob"]) as (_, again, _):
        await (await connect(again.replace("TOKEN", token), proxy=None)).close()


async def test_a_question_is_put_again_to_a_bot_that_reconnects(tmp_path):
    async with hosting(tmp_path) as (run, url):
        async with connect(url, proxy=None) as first:
            question = await first.recv()
            first.transport.abort()
        async with connect(url, proxy=None) as second:
            assert await second.recv() == question
            await second.send(answer_to(json.loads(question)))
            await play_on(second)
        await run
    assert forfeits(tmp_path)["ada"] == {}


@pytest.mark.parametrize(
    ("messages", "cause"),
    [(["x" * 70_000], "flood"), (['{"id": 0}'] * 500, "flood"), (["hello"], "garbage")],
    ids=["oversized", "flood", "garbage"],
)
async def test_abuse_is_refused_and_costs_only_the_abuser_one_game(tmp_path, messages, cause):
    async with hosting(tmp_path, ["ada", "bob"], sets=3) as (run, ada, bob):
        innocent = asyncio.create_task(play_on(await connect(bob, proxy=None)))
        async with connect(ada, proxy=None) as connection:
            await connection.recv()
            with pytest.raises(ConnectionClosed):
                for message in messages:
                    await connection.send(message)
                await connection.recv()
        await play_on(await connect(ada, proxy=None))
        await asyncio.gather(run, innocent)
    assert forfeits(tmp_path) == {"heuristic": {}, "ada": {cause: 1}, "bob": {}}


async def test_strangers_who_say_nothing_keep_no_bot_out(tmp_path):
    async with hosting(tmp_path) as (run, url):
        port = int(re.search(r":(\d+)/", url)[1])
        strangers = [await asyncio.open_connection("127.0.0.1", port) for _ in range(150)]
        await play_on(await connect(url, proxy=None))
        await run
        for _, writer in strangers:
            writer.close()
    assert forfeits(tmp_path)["ada"] == {}


async def test_a_local_bot_that_dies_is_started_again_and_a_newcomer_takes_over(tmp_path):
    dies_once = "def think():\n if not os.path.exists('died'): open('died', 'w'); sys.exit(1)"
    async with hosting(tmp_path / "out", sets=10**6) as (_, url):
        spec = parse_bot(script_bot("mine", dies_once))
        first = asyncio.create_task(play_remotely(url, spec, None, stay=False))
        await asyncio.to_thread(wait_until, lambda: sets_written(tmp_path / "out"), "a set")
        async with connect(url, proxy=None):
            with pytest.raises(TournamentError, match="taken over"):
                await first
    assert forfeits(tmp_path / "out")["ada"] == {}


@pytest.mark.slow
async def test_the_command_can_be_killed_and_run_again(tmp_path):
    stalls_once = "def think():\n if not os.path.exists('go'): open('go', 'w'); sys.stdin.read()"
    async with hosting(tmp_path / "out") as (run, url):
        command = [*CARDTABLE, "bot", "connect", url, script_bot("mine", stalls_once)]
        with subprocess.Popen(command) as first:
            await asyncio.to_thread(wait_until, (tmp_path / "go").exists, "the first question")
            first.kill()
        assert await asyncio.to_thread(subprocess.call, command) == 0
        await run
    assert forfeits(tmp_path / "out")["ada"] == {}
