import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cardtable.cli.main import main
from cardtable.tournament.errors import BadInput
from tests.support.ports import wait_until
from tests.tournament.scripted_bot import first_legal
from tests.tournament.support import by_name, game_rows, has_ended, play, scripted, standings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mischief", "cause", "words"),
    [
        ("crash", "crash", "exited with status 3"),
        ("hang", "timeout", "no answer within 4 s"),
        ("flood", "flood", "more than 64 KiB"),
        ("blank-flood", "flood", "more than 64 KiB"),
        ("garbage", "garbage", "thinking..."),
        ("afterthought", "garbage", "more after its answer"),
        ("illegal", "illegal", "not legal now"),
    ],
)
def test_one_bad_move_forfeits_one_game(tmp_path, mischief, cause, words):
    out, bots = tmp_path / "out", ["heuristic", scripted(mischief, tmp_path)]
    move_time = 4.0 if mischief == "hang" else 60.0
    results = play(None, out, bots=bots, sets=3, jobs=1, move_time=move_time, trust="all")

    bot = by_name(results)["scripted"]
    assert (bot["games"], bot["forfeitCauses"]) == (6, {cause: 1})
    [row] = [row for row in game_rows(out) if row["end"] == "forfeit"]
    seat = row["forfeit_seat"]
    assert (row[f"seat{seat}_bot"], row[f"seat{seat}_result"]) == ("scripted", "loss")
    report = (out / "report.html").read_text()
    assert words in report
    shared = [*out.glob("*.*"), *out.glob("*/*.html")]
    assert not [path for path in shared if "trouble" in path.read_text()]
    processes = [int(log.stem) for log in tmp_path.glob("*.log")]
    assert "trouble" in (out / "logs/scripted.log").read_text()
    # The check's, one for each seat, and the replacement.
    assert len(processes) == 4 and all(map(has_ended, processes))


def test_a_bot_that_always_crashes_loses_everything(server, tmp_path):
    results = play(server, tmp_path, bots=[scripted("crash"), "random"], seats=4, sets=2)
    winner, loser = results["bots"]
    assert (winner["score"], loser["score"], loser["lossRate"]) == (1, 0, 1)
    assert loser["forfeits"] == loser["games"] == 6 and loser["scoreInterval"][1] > 0.5
    [pair] = results["pairs"]
    assert pair["eloDifference"] is None and pair["eloDifferenceInterval"][1] is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "verdicts"),
    [
        (["--sprt=0,200"], []),
        (["--sets=12"], []),
        (["--sets=36", "--bot=random"], ["heuristic is stronger than random"]),
    ],
)
def test_a_bot_that_never_moves_shows_its_stderr_and_gets_no_verdict(
    server, tmp_path, capsys, flags, verdicts
):
    bot = "--bot=old=cmd:sh -c 'echo No such file >&2'"
    common = ["--game=stortok", "--seats=2", f"--server={server.grpc_address}", "--seed=1"]
    with pytest.raises(SystemExit) as stopped:
        main(["tournament", bot, "--bot=heuristic", *common, *flags, f"--out={tmp_path}"])
    said, results = capsys.readouterr(), standings(tmp_path)

    assert stopped.value.code == 0 and said.err.count("No such file") == 2
    for text in (said.out, (tmp_path / "report.html").read_text()):
        assert "No verdict on old, which never made a move." in text
        assert re.findall(r"\w+ is stronger than \w+|H\d accepted", text) == verdicts
    assert [bot["name"] for bot in results["bots"] if bot["neverMoved"]] == ["old"]
    assert by_name(results)["old"]["forfeits"] == by_name(results)["old"]["games"]
    assert results["sprt"] is None or results["sprt"]["accepted"] is None


@pytest.mark.slow
def test_a_crashed_bots_children_are_ended_and_do_not_hide_the_crash(server, tmp_path, capsys):
    out, bots = tmp_path / "out", ["heuristic", scripted("abandon", tmp_path)]
    results = play(server, out, bots=bots, sets=1, trust="all")
    assert by_name(results)["scripted"]["forfeitCauses"] == {"crash": 1}
    child = int(re.search(r"child (\d+)", capsys.readouterr().err)[1])
    wait_until(lambda: has_ended(child), "the child to end")


@pytest.mark.parametrize(
    "mischief", ["noisy", "answers-results", "dies-of-results", "cheers-results"]
)
def test_what_costs_no_game(server, tmp_path, mischief):
    out, bots = tmp_path / "out", ["heuristic", scripted(mischief)]
    results = play(server, out, bots=bots, sets=2, concurrency=1)
    assert by_name(results)["scripted"]["forfeits"] == 0
    reported = "was restarted" in (out / "report.html").read_text()
    assert reported == (mischief in ("dies-of-results", "cheers-results"))


@contextmanager
def web_bot(*mishaps):
    """Gives each mishap, a status and a body, in place of one answer."""
    mishaps = list(mishaps)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, body = 204, b""
            if message["type"] == "move":
                answer = {"id": message["id"], **first_legal(message["view"]["legal"])}
                status, body = mishaps.pop() if mishaps else (200, json.dumps(answer).encode())
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{http.server_port}/move"
        finally:
            http.shutdown()


def test_a_trusted_http_bot_forfeits_likewise_and_is_reported_as_not_isolated(tmp_path):
    with web_bot((500, b"out of coffee"), (200, b"<html>"), (200, b" " * 70_000)) as url:
        results = play(
            None, tmp_path, bots=["heuristic", f"web={url}?key=hush"], sets=3, jobs=1, trust="web"
        )
    bot = by_name(results)["web"]
    assert (bot["games"], bot["isolated"]) == (6, False)
    assert bot["forfeitCauses"] == {"crash": 1, "flood": 1, "garbage": 1}
    report = (tmp_path / "report.html").read_text()
    assert "HTTP status 500" in report and "Not isolated: web" in report
    shared = "".join(path.read_text() for path in [*tmp_path.glob("*.*"), *tmp_path.glob("bots/*")])
    assert not [secret for secret in ("hush", "127.0.0.1", "out of coffee") if secret in shared]

    with pytest.raises(BadInput, match="Nothing answers at"):
        play(None, tmp_path / "later", bots=["heuristic", url])
