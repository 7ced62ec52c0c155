"""Makes the players for a bot, and shares them out so that none sees a seed twice."""

import asyncio
import math
import shutil
from collections.abc import Sequence
from contextlib import closing

from cardtable.bots.registry import house_bot
from cardtable.engine.errors import Refusal
from cardtable.tournament.errors import BadInput
from cardtable.tournament.players.base import Limits, Player
from cardtable.tournament.players.command import CommandPlayer
from cardtable.tournament.players.house import HousePlayer
from cardtable.tournament.players.process import BotProcess
from cardtable.tournament.players.time_limit import TimeLimit
from cardtable.tournament.players.watchdog import Watchdog
from cardtable.tournament.players.web import WebPlayer
from cardtable.tournament.specs import BotSpec


class Roster:
    def __init__(self, bots: list[BotSpec], game: str, limits: Limits, jobs: int) -> None:
        self.bots = bots
        self._game = game
        self._limits = limits
        self._job_count = jobs
        self._jobs = asyncio.Semaphore(jobs)
        self._players: dict[tuple[int, int], Player] = {}
        self._next_copy = [0] * len(bots)
        self._watchdog = Watchdog()

    @property
    def all_quick(self) -> bool:
        """Whether every bot answers at once, in this process."""
        return all(
            bot.kind == "built-in" and not house_bot(self._game, bot.target).slow
            for bot in self.bots
        )

    async def check(self) -> None:
        """Refuses a bot that could not make a single move."""
        for index, bot in enumerate(self.bots):
            if problem := await self._problem(index, bot):
                raise BadInput(f"Cannot use the bot {bot.name!r}. {problem}")

    def seat(self, seatings: Sequence[Sequence[int]]) -> list[list[Player]]:
        """Players for one set. Each seat of each game gets a different copy of its bot."""
        copies = {}
        for bot in set(seatings[0]):
            needed = len(seatings) * seatings[0].count(bot)
            # With more jobs than that, successive sets use further copies.
            pool = needed * math.ceil(self._job_count / needed)
            first = self._next_copy[bot]
            self._next_copy[bot] += needed
            copies[bot] = iter([(first + offset) % pool for offset in range(needed)])
        return [[self.player(bot, next(copies[bot])) for bot in seating] for seating in seatings]

    def player(self, bot: int, copy: int = 0) -> Player:
        key = bot, copy if self.bots[bot].kind in ("cmd", "python") else 0
        if key not in self._players:
            self._players[key] = self._new_player(self.bots[bot])
        return self._players[key]

    async def aclose(self) -> None:
        with closing(self._watchdog):
            await asyncio.gather(*(player.close() for player in self._players.values()))

    def _new_player(self, bot: BotSpec) -> Player:
        if bot.kind == "built-in":
            return HousePlayer(house_bot(self._game, bot.target), self._jobs)
        if bot.kind == "http":
            return WebPlayer(bot.target, self._limits, self._jobs)
        return CommandPlayer(bot.command(), self._limits, self._jobs, self._watchdog)

    async def _problem(self, index: int, bot: BotSpec) -> str | None:
        if bot.kind == "built-in":
            try:
                house_bot(self._game, bot.target).warm_up()
            except Refusal as refusal:
                return f"{refusal.message} A program is given as cmd:COMMAND."
        elif bot.kind == "python":
            return await _import_problem(bot, sum(self._limits), self._watchdog)
        elif isinstance(player := self.player(index), WebPlayer):
            if reason := await player.problem():
                return f"Nothing answers at {bot.published}: {reason}."
        elif shutil.which(program := bot.command()[0]) is None:
            return f"{program!r} is not an executable file, or a program on PATH."
        return None


async def _import_problem(bot: BotSpec, seconds: float, watchdog: Watchdog) -> str | None:
    trial = await BotProcess.start(bot.command(), watchdog)
    try:
        async with TimeLimit(seconds):
            status = await trial.finish()
    except TimeoutError:
        return f"Importing it took over {seconds:g} s. Raise --start-time."
    finally:
        await trial.stop()
    last_line = trial.stderr.strip().rpartition("\n")[2]
    return f"Loading {bot.target} failed: {last_line[:500]}" if status else None
