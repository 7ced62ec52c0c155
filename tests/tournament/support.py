import asyncio
import csv
import json
import shlex
import sys
from pathlib import Path

import psutil
from google.protobuf.json_format import Parse

from cardtable.tournament.options import read_options
from cardtable.tournament.output.terminal import plain_console
from cardtable.tournament.run import run_tournament
from cardtable.v1.record_pb2 import Record

HERE = Path(__file__).parent
STARTERS = HERE.parents[1] / "clients" / "examples" / "bots"
CARDTABLE = [sys.executable, "-m", "cardtable.cli"]
# The shortest game there is, with two games per set.
QUICK = {"game": "stortok", "preset": "traditional", "seats": 2, "bots": ["heuristic", "random"]}


def scripted(*arguments):
    """With a folder to write in, it must be trusted."""
    command = [sys.executable, "-IS", HERE / "scripted_bot.py", *arguments]
    return "scripted=cmd:" + shlex.join(map(str, command))


def play(server, out, overwrite=False, **options):
    """Runs a tournament, in workers if `server` is None, and returns its standings.json."""
    given = {"server": server and server.grpc_address, "sets": 4, "move_time": 60.0, "jobs": 2}
    flags = given | QUICK | {"out": str(out)} | options
    options = read_options(None, {k: v for k, v in flags.items() if v is not None})
    asyncio.run(run_tournament(options, plain_console(stderr=True), overwrite=overwrite))
    return standings(out)


def standings(out):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads((out / "standings.json").read_text(), parse_constant=refuse)


def by_name(results):
    return {bot["name"]: bot for bot in results["bots"]}


def game_rows(out, name="games.csv"):
    with (out / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def records(out):
    return [Parse((out / row["record"]).read_text(), Record()) for row in game_rows(out)]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def sets_written(out):
    journal = out / "sets.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0
