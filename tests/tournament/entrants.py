"""Small bots that a test writes into its own folder."""

import json
import shlex
import sys
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from cardtable.engine.match import Match
from cardtable.tournament.admission import program_for
from cardtable.tournament.entries import with_trust
from cardtable.tournament.players.base import Chair, Limits
from cardtable.tournament.players.roster import Roster, Setup
from cardtable.tournament.specs import parse_bot

PYTHON = [sys.executable, "-IS"]
_SCRIPT = """\
import json, os, sys, time
def think(): pass
{code}
for message in map(json.loads, sys.stdin):
    if message["type"] == "move":
        think()
        legal = message["view"]["legal"]
        move = {{"card": legal["cards"][0]}} if legal["cards"] else {{"pickUp": True}}
        print(json.dumps({{"id": message["id"], **move}}), flush=True)
"""


def script_bot(name, code=""):
    """The spec of a Stortok bot in the current folder. Its code may redefine `think`."""
    Path(f"{name}.py").write_text(_SCRIPT.format(code=code))
    return f"{name}=cmd:{shlex.join(PYTHON)} {name}.py"


def folder_bot(folder, code=""):
    folder.mkdir(parents=True)
    (folder / "bot.py").write_text(_SCRIPT.format(code=code))
    (folder / "bot.toml").write_text(f"command = {json.dumps([*PYTHON, 'bot.py'])}\n")
    return f"dir:{folder}"


@asynccontextmanager
async def asking(spec, *, trust=(), move_time=60.0, memory=2 << 30):
    """Gives a function that asks one copy of the bot for a move, and returns the time charged."""
    [bot] = with_trust([parse_bot(spec)], list(trust))
    limits, programs = Limits(move_time, 60.0, memory), {bot.name: program_for(bot, ())}
    setup = Setup([bot], "stortok", limits, 1, programs, {bot.name: 0}, 0, None)
    match = Match("stortok", seats=2, seed="1")

    async def ask():
        await player.choose(chair := Chair("table"), match.view(match.turn))
        return chair.seconds

    async with aclosing(Roster(setup)) as roster, roster.seated([0], set()) as [player]:
        yield ask
