"""The live copies of the bots that are programs, kept within a budget of memory."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from cardtable.tournament.players.command import CommandPlayer


class Copies:
    """Lends copies to games. A copy is in one game at a time, and never sees a deal twice."""

    def __init__(
        self,
        new_copy: Callable[[int], CommandPlayer],
        sizes: Mapping[int, int],
        budget: int,
        most_games: int,
    ) -> None:
        self._new_copy = new_copy
        # For each bot, the memory of its largest copy so far.
        self._sizes = dict(sizes)
        self._budget = budget
        self._most_games = most_games
        self._games = 0
        # Each copy's bot. The idle copy that played longest ago comes first.
        self._idle: dict[CommandPlayer, int] = {}
        self._busy: dict[CommandPlayer, int] = {}
        self._queue = asyncio.Lock()
        self._game_ended = asyncio.Event()

    @asynccontextmanager
    async def lent(
        self, bots: Sequence[int], seen_deal: set[CommandPlayer]
    ) -> AsyncIterator[list[CommandPlayer]]:
        """A copy for each of `bots` that is not in `seen_deal`, to which it is then added.

        It waits until they fit the budget. One game is always allowed, however large its bots.
        """
        copies: list[CommandPlayer] = []
        try:
            async with self._queue:
                while self._busy and not self._has_room_for(bots):
                    self._game_ended.clear()
                    await self._game_ended.wait()
                copies = [self._take(bot, seen_deal) for bot in bots]
                self._games += 1
                await self._stop_excess(bots)
            yield copies
        finally:
            for copy in copies:
                self._idle[copy] = bot = self._busy.pop(copy)
                self._sizes[bot] = max(self._sizes[bot], copy.size)
            self._games -= bool(copies)
            self._game_ended.set()

    async def aclose(self) -> None:
        await asyncio.gather(*(copy.close() for copy in [*self._idle, *self._busy]))

    def _has_room_for(self, bots: Sequence[int]) -> bool:
        return self._fits(*bots) and self._games < self._most_games

    def _take(self, bot: int, seen_deal: set[CommandPlayer]) -> CommandPlayer:
        usable = (copy for copy, of in self._idle.items() if of == bot and copy not in seen_deal)
        copy = next(usable, None) or self._new_copy(bot)
        self._idle.pop(copy, None)
        self._busy[copy] = bot
        seen_deal.add(copy)
        return copy

    async def _stop_excess(self, playing: Sequence[int]) -> None:
        while self._idle and not self._fits(*self._idle.values()):
            # The set's next games need the other copies of its bots, but not those just used.
            others = (copy for copy, bot in self._idle.items() if bot not in playing)
            copy = next(others, None) or next(reversed(self._idle))
            del self._idle[copy]
            await copy.close(politely=False)

    def _fits(self, *bots: int) -> bool:
        """Whether a copy of each fits the budget, beside those that are playing."""
        return sum(self._sizes[bot] for bot in (*self._busy.values(), *bots)) <= self._budget
