import json
import os
import secrets
import shlex
import socket
import tempfile
from contextlib import AsyncExitStack, closing
from pathlib import Path

import landlockpy
import psutil
import pytest

from cardtable.cli.main import main
from cardtable.tournament.confinement.access import access_for
from cardtable.tournament.errors import BadInput
from cardtable.tournament.players.base import Misbehaved
from cardtable.tournament.players.logs import MAX_LOG_BYTES, BotLog
from cardtable.tournament.players.process import BotProcess, Program
from cardtable.tournament.players.watchdog import Watchdog
from cardtable.tournament.specs import parse_bot
from tests.support.ports import wait_until
from tests.support.redis_process import find_program
from tests.tournament import channels
from tests.tournament.entrants import PYTHON, asking, folder_bot, script_bot
from tests.tournament.support import STARTERS, by_name, game_rows, play

# A container's own filter may close these to every process.
OFTEN_BLOCKED = {"key", "process_vm_writev", "xattr"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture(params=["this kernel", "Linux 6.1"])
def kernel(request, monkeypatch):
    """Linux 6.1 has version 2 of Landlock, which covers no sockets, signals or truncation."""
    if request.param == "Linux 6.1":
        version = min(2, landlockpy.abi_version())
        monkeypatch.setattr("landlockpy._syscall.abi_version", lambda: version)


async def open_channels(tmp_path, home, *, trusted):
    """The channels on which one copy hears another."""
    for name in channels.SHARED_FILES:
        os.mkfifo(name) if name == "fifo" else Path(name).write_bytes(bytes(4))
    async with AsyncExitStack() as stack:
        setup = {
            "own folder": str(home),
            "other folder": str(tmp_path),
            "shared memory": stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")),
            "key": secrets.token_hex(8),
            "patience": 60 if trusted else 0.01,
        }
        (scratch := tmp_path / "temporary/files").mkdir(parents=True)
        command = [*PYTHON, channels.__file__, json.dumps(setup)]
        access = access_for(parse_bot(f"cmd:{shlex.join(command[:-1])}"), ())
        if trusted:
            command, access = ["env", f"TMPDIR={scratch}", *command], None
        program, watchdog = Program("bot", command, home, access), Watchdog()
        stack.enter_context(closing(watchdog))
        copies = [await BotProcess.start(program, 2 << 30, watchdog, BotLog()) for _ in "12"]
        for copy in copies:
            stack.push_async_callback(copy.stop)

        async def order(copy, *words):
            copy.send(json.dumps(words).encode() + b"\n")
            return json.loads(await copy.read_line())

        (sender, receiver), heard = copies, set()
        for name in channels.CHANNELS:
            if "gave" in (ready := await order(receiver, "prepare", name, None)):
                await order(sender, "send", name, ready["gave"])
                if (await order(receiver, "listen", name, sender.pid)).get("gave"):
                    heard.add(name)
        return heard


async def test_trusted_copies_can_talk_in_every_way(tmp_path, home):
    heard = await open_channels(tmp_path, home, trusted=True)
    assert channels.CHANNELS.keys() - heard <= OFTEN_BLOCKED


async def test_confined_copies_can_talk_in_no_way(tmp_path, home, kernel):
    assert await open_channels(tmp_path, home, trusted=False) == set()


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
async def test_a_bot_reaches_no_listener_and_is_told_why(kernel, family):
    with socket.socket(family) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"\0{secrets.token_hex()}")
        listener.listen()
        code = f"import socket; socket.socket({int(family)}).connect({listener.getsockname()!r})"
        async with asking(script_bot("caller", code)) as ask:
            with pytest.raises(Misbehaved, match=r"It is confined.*--trust caller"):
                await ask()
        async with asking(script_bot("caller", code), trust=["caller"]) as ask:
            await ask()


async def test_an_ordinary_crash_is_not_blamed_on_confinement():
    async with asking(script_bot("clumsy", "1 / 0")) as ask:
        with pytest.raises(Misbehaved) as caught:
            await ask()
    assert caught.value.fault.detail == "It exited with status 1."


async def test_a_users_packages_are_found_and_a_hidden_library_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("site.USER_BASE", str(tmp_path / "user"))
    for folder in ("user/lib", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "cards.py").touch()
    code = "sys.path.append('../{}'); import cards"
    async with asking(script_bot("user", code.format("user/lib"))) as ask:
        await ask()
    async with asking(script_bot("stray", code.format("elsewhere"))) as ask:
        with pytest.raises(Misbehaved, match=r"It is confined.*--trust stray"):
            await ask()


def test_a_bot_reads_its_own_files_but_no_results_settings_or_rivals(tmp_path, home, capsys):
    rival = folder_bot(home / "entries/rival")
    folder_bot(home / "entries/withdrawn")
    (home / "shards/2").mkdir(parents=True)
    (home / "shards/2/tournament.json").write_text("{}")
    (home / "run.toml").write_text('game = "stortok"\nseats = 2\nsets = 1\nmove-time = 60.0')
    (home / "weights").write_text("1")
    (tmp_path / "outside").write_text("1")
    (home / "link").symlink_to("results")
    paths = ["weights", "results/tournament.json", "link/tournament.json", "run.toml", "../outside"]
    paths += ["shards/2/tournament.json", "entries/rival/bot.py", "entries/withdrawn/bot.py"]
    paths += [f"/proc/{os.getpid()}/cmdline"]
    code = f"""
def think():
    for path in {paths}:
        try: print(open(path).name, file=sys.stderr)
        except OSError: pass
"""
    bots = [f"--bot={script_bot('nosy', code)}", f"--bot={rival}"]
    for trust, readable in (([], {"weights"}), (["--trust=nosy"], set(paths))):
        with pytest.raises(SystemExit, match="0"):
            main(["tournament", "--config=run.toml", "--overwrite", *bots, *trust])
        assert set((home / "results/logs/nosy.log").read_text().split()) == readable


def test_results_in_the_bots_own_folder_are_hidden_too(server, home):
    code = "def think(): assert not os.system('! cat tournament.json')"
    results = play(server, home, bots=["heuristic", script_bot("nosy", code)], sets=1)
    assert by_name(results)["nosy"]["forfeits"] == 0


async def test_an_entry_reads_nothing_that_its_command_or_links_name(tmp_path, home):
    (home / "marks.csv").write_text("1")
    spec = folder_bot(home / "entry", "open('marks')")
    (home / "entry/marks").symlink_to("../marks.csv")
    command = [*PYTHON, "bot.py", str(home / "marks.csv")]
    (home / "entry/bot.toml").write_text(f"command = {json.dumps(command)}")
    async with asking(spec) as ask:
        with pytest.raises(Misbehaved, match="confined"):
            await ask()


def test_an_entry_gains_nothing_by_posing_as_an_installed_language(home):
    bot = parse_bot(folder_bot(home / "entry"))
    honest = set(access_for(bot, ()).readable)
    (home / "entry/bin").mkdir()
    (home / "entry/bin/python").touch(0o755)
    (home / "entry/lib").symlink_to(home)
    (home / "entry/bot.toml").write_text(f'command = "{home}/entry/bin/python"')
    assert set(access_for(bot, ()).readable) <= honest


async def test_what_ordinary_programs_do_still_works(home, kernel):
    code = """
import asyncio, shutil, sqlite3, subprocess, tempfile, threading
import numpy
assert numpy.ones((64, 64)).dot(numpy.ones(64))[0] == 64
assert sqlite3.connect("book.db").execute("select 1 from sqlite_master").fetchall() == []
with tempfile.TemporaryDirectory() as folder:
    shutil.copy2("book.db", folder)
assert subprocess.check_output("echo AS | cat", shell=True) == b"AS\\n"
asyncio.run(asyncio.to_thread(print, "hello", file=open("/dev/stderr", "w")))
"""
    Path("book.db").touch()
    async with asking(script_bot("plain", code).replace(" -IS", "")) as ask:
        await ask()


@pytest.mark.toolchain
@pytest.mark.parametrize("wrapper", ["{}", "sh -c '{}; exit'"])
async def test_node_runs_confined(home, kernel, wrapper):
    (home / "bot.mjs").write_text((STARTERS / "starter.mjs").read_text())
    async with asking("cmd:" + wrapper.format(f"{find_program('node')} bot.mjs")) as ask:
        await ask()


@pytest.mark.parametrize(
    "code",
    [
        "hoard = b'x' * (200 << 20)",
        "import subprocess\n[subprocess.Popen(['sleep', '60']) for _ in range(70)]",
        "for _ in '1234':\n if not os.fork(): hoard = b'x' * (40 << 20); time.sleep(60)",
        "for name in 'abc': open(os.environ['TMPDIR'] + '/' + name, 'wb').write(bytes(40 << 20))",
        "for _ in '123': os.write(os.memfd_create('hoard'), bytes(40 << 20))",
    ],
    ids=["itself", "processes", "children", "scratch", "memfd"],
)
async def test_too_much_memory_is_a_forfeit(code):
    async with asking(script_bot("hog", f"{code}\ntime.sleep(60)"), memory=100 << 20) as ask:
        with pytest.raises(Misbehaved) as caught:
            await ask()
    assert caught.value.fault.cause == "memory"


async def test_memory_that_children_share_counts_once():
    code = "hoard = b'x' * (50 << 20)\nfor _ in '123':\n if not os.fork(): time.sleep(60)"
    async with asking(script_bot("sharer", code), memory=100 << 20) as ask:
        await ask()


async def test_a_bot_and_its_children_are_stopped_between_turns_and_cannot_get_away(kernel):
    code = """
import ctypes, signal
for escape in (os.setsid, os.setpgrp, lambda: os.kill(0, signal.SIGCONT)):
    if not os.fork():
        try: escape()
        except OSError: time.sleep(60)
        os._exit(0)
assert ctypes.CDLL(None).timer_create(0, None, ctypes.byref(ctypes.c_void_p())) == -1
def think(): time.sleep(0.1)
"""
    async with asking(script_bot("restless", code)) as ask:
        await ask()
        family = [p for p in psutil.Process().children(True) if "restless.py" in p.cmdline()]
        wait_until(lambda: {p.status() for p in family} == {"stopped"}, "the pause")
        assert len(family) == 4
        await ask()


def test_a_system_that_cannot_confine_refuses_the_run_and_names_the_flag(home, monkeypatch):
    monkeypatch.setattr(landlockpy, "supported", lambda: False)
    bots = ["heuristic", script_bot("mine")]
    with pytest.raises(BadInput, match="--trust all"):
        play(None, home / "out", bots=bots)
    assert not (home / "out").exists()
    with pytest.raises(SystemExit, match="2"):
        main(["bot", "check", bots[1]])
    with pytest.raises(SystemExit, match="0"):
        main(["bot", "check", bots[1], "--game=stortok", "--seats=2", "--trust=all"])


@pytest.mark.slow
def test_confined_and_trusted_bots_play_the_same_games_and_keep_bounded_logs(server, home):
    bots = ["heuristic", script_bot("chatty", "def think(): print('x' * 9999, file=sys.stderr)")]
    for out, trust in (("confined", []), ("trusted", ["all"])):
        results = play(server, home / out, bots=bots, trust=trust, seed="1")
        assert by_name(results)["chatty"]["forfeits"] == 0
        assert (home / out / "logs/chatty.log").stat().st_size == MAX_LOG_BYTES

    def games(out):
        return [json.loads((out / row["record"]).read_text())["moves"] for row in game_rows(out)]

    assert games(home / "confined") == games(home / "trusted")


async def test_scratch_folders_are_removed(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    async with asking(script_bot("messy", "os.makedirs(os.environ['TMPDIR'] + '/a/b')")) as ask:
        await ask()
        assert list(temporary.iterdir())
    assert not list(temporary.iterdir())
