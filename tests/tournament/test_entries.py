"""Folders of entries, the check before a run, and the budget of live copies."""

import asyncio
import random
import re
from pathlib import Path

import pytest

from cardtable.tournament.code_hash import code_hash
from cardtable.tournament.entries import entered_bots
from cardtable.tournament.errors import BadInput
from cardtable.tournament.options import memory_size, read_options
from cardtable.tournament.players.copies import Copies
from cardtable.tournament.specs import parse_bot
from tests.tournament.entrants import PYTHON, folder_bot, script_bot
from tests.tournament.support import by_name, play


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_broken_entry_is_named_with_its_cause_and_the_rest_play(server, tmp_path, capsys):
    entries = tmp_path / "entries"
    folder_bot(entries / "Åsa B", "open('weights')")
    (entries / "Åsa B/weights").touch()
    # As Notepad saves it.
    command = f"command = '{' '.join(PYTHON)} bot.py'\r\n"
    (entries / "Åsa B/bot.toml").write_text(command, "utf-8-sig")
    causes = {
        "crashes": ("import tensorflour", None, "No module named 'tensorflour'"),
        "chatters": ("print('hello')", None, "not a JSON object"),
        "writes": ("open('notes', 'w')", None, "--trust writes"),
        "no-program": ("", 'command = "./bot"', "'./bot' is not an executable file"),
        "no-command": ("", 'comand = "x"', "needs a line such as"),
        "bad-toml": ("", "command = python bot.py", "not valid TOML"),
        "curly": ("", "command = “python3 bot.py”", "curly quotes"),
        "shell": ("", 'command = "cc bot.c && ./a.out"', "No shell"),
        "unzipped": ("", 'command = "./bot.py"', "chmod +x"),
        "windows": ("", 'command = "./run"', "Windows line ends"),
        "laptop": ("", 'command = "./run"', "names '/Users/ada/python'"),
        "long" * 17: ("", None, "over 64 characters"),
        "heuristic (filler)": ("", None, "is kept for"),
    }
    for name, (code, settings, _) in causes.items():
        folder_bot(entries / name, code)
        if settings:
            (entries / name / "bot.toml").write_text(settings)
    for name, line in (("windows", b"#!/usr/bin/env sh\r\n"), ("laptop", b"#!/Users/ada/python\n")):
        (entries / name / "run").touch(0o755)
        (entries / name / "run").write_bytes(line)
    folder_bot(entries / "nested/nested")
    (entries / "notepad").mkdir()
    for name in ("notepad/Bot.toml.txt", "late.zip", "nested.zip"):
        (entries / name).touch()
    (entries / "link").symlink_to("/usr")
    missing = {"nested": "files up", "notepad": "Rename Bot.toml.txt", "late.zip": "unpack"}
    causes |= {name: (words,) for name, words in (missing | {"link": "no file"}).items()}
    (entries / "__MACOSX").mkdir()
    (entries / "README.md").touch()

    results = play(server, tmp_path / "out", bots=["heuristic"], entries="entries", sets=1)

    assert {name: bot["forfeits"] for name, bot in by_name(results).items()} == {
        "heuristic": 0,
        "Åsa B": 0,
    }
    said = " ".join(capsys.readouterr().err.split())
    reasons = dict(re.findall(r"The entry '(.*?)' is left out\.(.*?)(?=The entry|$)", said))
    assert reasons.keys() == causes.keys()
    for name, (*_, words) in causes.items():
        assert words in reasons[name]
    assert re.search(r"Expect about \d+ bot processes, using \d+ MiB", said)


def test_an_entry_is_named_as_people_type_it_however_its_folder_is_spelt(tmp_path):
    folder_bot(tmp_path / "entries/Jose\u0301")
    flags = {"game": "stortok", "entries": "entries", "bots": ["random"], "trust": ["Jos\xe9"]}
    assert entered_bots(read_options(None, flags))[1].trusted


def test_every_named_bot_that_cannot_start_is_refused_at_once(tmp_path):
    bots = [f"typo=cmd:{PYTHON[0]} bto.py", "lost=dir:nowhere", script_bot("fine"), "heuristik"]
    with pytest.raises(BadInput) as refused:
        play(None, tmp_path / "out", bots=bots)
    named = re.findall(r"Cannot use the bot '(\w+)'", str(refused.value))
    assert named == ["typo", "lost", "heuristik"] and "bto.py" in str(refused.value)
    assert not (tmp_path / "out").exists()


def test_trusting_a_bot_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(BadInput, match="'mien' names no bot"):
        play(None, tmp_path / "out", bots=["heuristic", script_bot("mine")], trust=["mien"])


def test_sizes_as_people_write_them():
    for text in ("2GiB", "2 gib", "2Gi", "2048MiB", 2 << 30):
        assert memory_size(text) == 2 << 30
    assert memory_size("1.5G") == memory_size("1500MB") == 1_500_000_000
    for text in ("512", "lots", "-1GiB", "2,5GB", "1e9999GB", "2GiB each", True):
        with pytest.raises(ValueError, match="such as 512MiB"):
            memory_size(text)


def test_a_hash_changes_with_the_bots_own_code_alone(tmp_path):
    specs = [folder_bot(tmp_path / "entry"), script_bot("mine", "import helper"), "python:mine:f"]

    def changed_by(path):
        before = [code_hash(parse_bot(spec), Path("results")) for spec in specs]
        Path(path).parent.mkdir(exist_ok=True)
        with Path(path).open("a") as file:
            file.write("# edited\n")
        after = [code_hash(parse_bot(spec), Path("results")) for spec in specs]
        return [old != new for old, new in zip(before, after, strict=True)]

    assert changed_by("entry/weights") == [True, False, False]
    assert changed_by("mine.py") == changed_by("helper.py") == [False, True, True]
    for path in ("rival.py", "results/sets.jsonl", "entry/__pycache__/bot.pyc"):
        assert changed_by(path) == [False] * 3


def test_a_hash_covers_where_a_link_to_a_folder_leads(tmp_path):
    bot, hashes = parse_bot(folder_bot(tmp_path / "entry")), set()
    for target in ("old", "new"):
        (bot.folder / target).mkdir()
    for target in ("old", "new"):
        (bot.folder / "model").unlink(missing_ok=True)
        (bot.folder / "model").symlink_to(target)
        hashes.add(code_hash(bot, Path("results")))
    assert len(hashes) == 2


@pytest.mark.parametrize(("file", "version"), [("moves.log", 1), ("weights", 2)])
def test_a_change_during_a_run_is_told_but_a_log_is_no_change(
    server, tmp_path, capsys, file, version
):
    spec = folder_bot(tmp_path / "entry", f"print(1, file=open({file!r}, 'a'))")
    for _ in "12":
        results = play(server, tmp_path / "out", bots=["random", spec], trust=["all"], sets=1)
    assert by_name(results)["entry"]["version"] == version
    assert ("changed while it played" in capsys.readouterr().err) == (version == 2)


@pytest.mark.parametrize("budget", [0, 9, 20, 1000])
async def test_copies_keep_to_the_budget_and_never_see_a_deal_twice(budget):
    sizes, chance, alive, playing = {0: 1, 1: 1, 2: 2, 3: 3, 4: 1}, random.Random(budget), [], []

    class Copy:
        def __init__(self, bot):
            self.bot, self.size, self.deals = bot, sizes[bot], []
            alive.append(self)

        async def close(self, politely=True):
            assert self not in playing
            alive.remove(self)

    async def play_game(deal, seating, seen):
        async with copies.lent(seating, seen) as lent:
            assert [copy.bot for copy in lent] == seating
            assert sum(copy.size for copy in alive) <= max(budget, sum(map(sizes.get, seating)))
            for copy in lent:
                assert deal not in copy.deals and copy not in playing and copy in alive
                copy.deals.append(deal)
                playing.append(copy)
            for _ in range(chance.randrange(5)):
                await asyncio.sleep(0)
            for copy in lent:
                playing.remove(copy)

    copies, games = Copies(Copy, sizes, budget, most_games=4), []
    for deal in range(50):
        line_up, seen = chance.choices(list(sizes), k=4), set()
        games += [play_game(deal, line_up[n:] + line_up[:n], seen) for n in range(4)]
    await asyncio.gather(*games)
    await copies.aclose()
    assert not alive
