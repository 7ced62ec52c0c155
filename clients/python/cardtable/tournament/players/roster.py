"""Makes the players for each bot, and seats them so that none sees a deal twice."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import NamedTuple

from cardtable.bots.registry import house_bot
from cardtable.tournament.players.base import Limits, Player
from cardtable.tournament.players.command import CommandPlayer
from cardtable.tournament.players.copies import Copies
from cardtable.tournament.players.house import HousePlayer
from cardtable.tournament.players.logs import BotLog
from cardtable.tournament.players.process import Program
from cardtable.tournament.players.remote import RemotePlayer
from cardtable.tournament.players.watchdog import Watchdog
from cardtable.tournament.players.web import WebPlayer
from cardtable.tournament.specs import BotSpec

# More than one, so that a job has work while other games wait for a server or a distant bot.
GAMES_PER_JOB = 4


class Setup(NamedTuple):
    """All that it takes to make a roster, here or in a worker."""

    bots: list[BotSpec]
    game: str
    limits: Limits
    jobs: int
    # By the bot's name: how to start it, and the bytes that one copy took when it was checked.
    programs: Mapping[str, Program]
    sizes: Mapping[str, int]
    memory_budget: int
    # Where the logs go.
    results: Path | None


class Roster:
    def __init__(self, setup: Setup, remotes: Mapping[str, RemotePlayer] | None = None) -> None:
        self.bots = setup.bots
        self._setup = setup
        self._remotes = remotes or {}
        self._jobs = asyncio.Semaphore(setup.jobs)
        self._watchdog = Watchdog()
        self._logs = [BotLog() for _ in self.bots]
        # One player takes every seat of a bot that is not a program.
        self._shared = {
            index: self._new_player(bot, self._logs[index])
            for index, bot in enumerate(self.bots)
            if not bot.is_program
        }
        sizes = {i: setup.sizes[bot.name] for i, bot in enumerate(self.bots) if bot.is_program}
        most_games = GAMES_PER_JOB * setup.jobs
        self._copies = Copies(self._new_copy, sizes, setup.memory_budget, most_games)

    @property
    def all_quick(self) -> bool:
        """Whether every bot answers at once, in this process."""
        return all(
            bot.kind == "built-in" and not house_bot(self._setup.game, bot.target).slow
            for bot in self.bots
        )

    async def absentee(self, bots: Sequence[int]) -> int | None:
        """Waits for those of them that are down, and returns one that stays down."""
        for bot in bots:
            player = self._shared.get(bot)
            if isinstance(player, WebPlayer | RemotePlayer) and not await player.outage.wait_out():
                return bot
        return None

    @asynccontextmanager
    async def seated(
        self, seating: Sequence[int], seen_deal: set[CommandPlayer]
    ) -> AsyncIterator[list[Player]]:
        """The players for one game. The games of a set share `seen_deal`, which begins empty."""
        programs = [bot for bot in seating if bot not in self._shared]
        if not programs:
            yield [self._shared[bot] for bot in seating]
            return
        async with self._copies.lent(programs, seen_deal) as lent:
            copies = iter(lent)
            yield [self._shared.get(bot) or next(copies) for bot in seating]

    async def aclose(self) -> None:
        with closing(self._watchdog):
            closings = [player.close() for player in self._shared.values()]
            await asyncio.gather(self._copies.aclose(), *closings)
        if self._setup.results is not None:
            for bot, log in zip(self.bots, self._logs, strict=True):
                log.save(self._setup.results, bot.name)

    def _new_player(self, bot: BotSpec, log: BotLog) -> Player:
        if bot.kind == "built-in":
            return HousePlayer(house_bot(self._setup.game, bot.target), self._jobs)
        if bot.kind == "http":
            return WebPlayer(bot.target, self._setup.limits, self._jobs, log)
        return self._remotes[bot.name]

    def _new_copy(self, bot: int) -> CommandPlayer:
        program = self._setup.programs[self.bots[bot].name]
        limits, log = self._setup.limits, self._logs[bot]
        return CommandPlayer(program, limits, self._jobs, self._watchdog, log)
