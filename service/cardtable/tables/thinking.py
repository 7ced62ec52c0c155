"""Slow house bots, which think in other processes so that no other table waits."""

import asyncio

from cardtable.tables.thinker import Question, Thinker
from cardtable.v1.view_pb2 import Move, View

# Short enough that a turn in the queue is made before its lease runs out.
_QUEUED_A_WORKER = 16


class Thinkers:
    def __init__(self, workers: int) -> None:
        self._all = [Thinker() for _ in range(workers)]
        # The last to finish is asked first, so a process starts only when all others are busy.
        self._idle = asyncio.LifoQueue[Thinker]()
        for thinker in self._all:
            self._idle.put_nowait(thinker)
        self._thoughts: dict[tuple[str, str], asyncio.Task[Move]] = {}

    @property
    def are_busy(self) -> bool:
        return len(self._thoughts) >= len(self._all) * _QUEUED_A_WORKER

    async def choose(self, game: str, bot: str, view: View, seed: int) -> Move:
        """May raise `ThinkingFailed`."""
        # A first move compiles the kernel and outlasts its lease, so it may be asked for twice.
        key = (view.game_id, view.etag)
        if key not in self._thoughts:
            question = Question(game, bot, view.SerializeToString(), seed)
            self._thoughts[key] = asyncio.create_task(self._ask(question))
        try:
            return await self._thoughts[key]
        finally:
            self._thoughts.pop(key, None)

    async def _ask(self, question: Question) -> Move:
        thinker = await self._idle.get()
        try:
            return await thinker.answer(question)
        finally:
            self._idle.put_nowait(thinker)

    def close(self) -> None:
        # Another replica takes up an unfinished turn, so none is worth waiting for.
        for thinker in self._all:
            thinker.stop()
