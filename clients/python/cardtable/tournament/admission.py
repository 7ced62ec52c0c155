"""The check of each bot before a run."""

import asyncio
import os
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from cardtable.bots.registry import house_bot
from cardtable.engine.errors import Refusal
from cardtable.tournament.confinement.access import access_for
from cardtable.tournament.confinement.sandbox import why_unavailable
from cardtable.tournament.errors import BadInput
from cardtable.tournament.output import wording
from cardtable.tournament.players.base import Chair, Limits, Misbehaved
from cardtable.tournament.players.command import CommandPlayer
from cardtable.tournament.players.logs import BotLog
from cardtable.tournament.players.process import Program
from cardtable.tournament.players.watchdog import Watchdog
from cardtable.tournament.players.web import WebPlayer
from cardtable.tournament.specs import BotSpec, checked_name
from cardtable.v1.view_pb2 import View


class Verdict(NamedTuple):
    problem: str | None = None
    # Whether it could not play at all, as opposed to having got one move wrong.
    is_fatal: bool = False
    program: Program | None = None
    # The memory that one copy took.
    size: int = 0


def require_confinement(bots: Sequence[BotSpec]) -> None:
    if any(bot.is_confined for bot in bots) and (reason := why_unavailable()):
        raise BadInput(
            f"Bots cannot be confined on this system: {reason}. If you trust them not to cheat or "
            "do harm, give --trust all, or --trust NAME for each."
        )


def program_for(bot: BotSpec, private: Collection[Path]) -> Program:
    """Raises `BadInput` if there is nothing to run."""
    command = bot.command()
    if problem := _why_it_cannot_start(command[0], bot):
        raise BadInput(f"{command[0]!r} {problem}")
    access = access_for(bot, private) if bot.is_confined else None
    return Program(bot.name, command, bot.folder, access)


def _why_it_cannot_start(word: str, bot: BotSpec) -> str | None:
    """The system's own errors for these blame the wrong thing."""
    if (program := shutil.which(bot.executable())) is None:
        problem = "is not an executable file, or a program on PATH."
        if os.path.isfile(bot.folder / word):  # noqa: PTH113
            return f"{problem} Put its interpreter first, or run it as ./NAME after chmod +x."
        return problem
    with suppress(OSError), Path(program).open("rb") as file:
        if script := re.match(rb"#![ \t]*(/[^\s\0]+).*?(\r?)\n", file.readline(256)):
            if script[2]:
                return "has Windows line ends. Save it with Unix ones (LF)."
            if shutil.which(interpreter := os.fsdecode(script[1])) is None:
                return f"names {interpreter!r} on its first line, and there is no such program."
    return None


async def why_unusable(bot: BotSpec, game: str, limits: Limits) -> str | None:
    """What is wrong with a house bot's name or an HTTP bot's URL, if anything."""
    if bot.kind == "built-in":
        try:
            house_bot(game, bot.target).warm_up()
        except Refusal as refusal:
            return f"{refusal.message} A program is given as cmd:COMMAND."
    elif bot.kind == "http":
        player = WebPlayer(bot.target, limits, asyncio.Semaphore(), BotLog())
        try:
            if reason := await player.problem():
                return f"Nothing answers at {bot.published}: {reason}."
        finally:
            await player.close()
    return None


async def examine(
    bots: Sequence[BotSpec],
    game: str,
    turns: Sequence[View],
    limits: Limits,
    jobs: int,
    private: Collection[Path],
) -> list[Verdict]:
    """Starts each program and asks it for a move. An entry is asked for one in each of `turns`."""
    require_confinement(bots)
    room, watchdog = asyncio.Semaphore(jobs), Watchdog()

    async def verdict_on(bot: BotSpec) -> Verdict:
        if not bot.is_program:
            problem = await why_unusable(bot, game, limits)
            return Verdict(problem, is_fatal=problem is not None)
        try:
            checked_name(bot.name)
            program = program_for(bot, private)
        except BadInput as error:
            return Verdict(str(error), is_fatal=True)
        async with room:
            player = CommandPlayer(program, limits, asyncio.Semaphore(), watchdog, BotLog())
            try:
                for view in turns if bot.is_entry else turns[:1]:
                    await player.choose(Chair("check"), view)
                return Verdict(program=program, size=player.size)
            except Misbehaved as error:
                is_fatal = bot.is_entry or await player.fails_to_start(error.fault)
                return Verdict(wording.fault(error.fault), is_fatal, program, player.size)
            finally:
                await player.close(politely=False)

    with closing(watchdog):
        return await asyncio.gather(*map(verdict_on, bots))
