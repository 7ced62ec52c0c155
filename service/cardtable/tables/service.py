"""The use cases, wired together over one store."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from cardtable.store.base import Store
from cardtable.tables.attendant import Attendant
from cardtable.tables.caller import Caller
from cardtable.tables.feeds import Feeds
from cardtable.tables.hosting import Hosting
from cardtable.tables.limits import Limits
from cardtable.tables.moves import Moves
from cardtable.tables.reading import Reading
from cardtable.tables.repository import Repository
from cardtable.tables.scheduler import Scheduler
from cardtable.tables.seating import Seating
from cardtable.tables.thinking import Thinkers
from cardtable.tables.watching import Watching

# Takes a request and fills an empty response, which a batch then sends without copying.
Handler: TypeAlias = Callable[[Any, Caller, Any], Awaitable[None]]


class Tables:
    def __init__(
        self, store: Store, limits: Limits, note_lateness: Callable[[float], None]
    ) -> None:
        self.store = store
        self.repository = repository = Repository(store, limits.cache_games)
        self.feeds = Feeds(repository, limits.max_watchers)
        self._thinkers = Thinkers(limits.search_workers)
        self._scheduler = Scheduler(store, Attendant(repository, self._thinkers, note_lateness))
        repository.on_due = self._scheduler.expect

        hosting, reading = Hosting(repository, limits), Reading(repository, limits)
        moves, seating = Moves(repository), Seating(repository)
        watching = Watching(repository, self.feeds, limits.heartbeat_seconds)
        self.watch = watching.watch
        self.handlers: dict[str, Handler] = {
            "NewGame": hosting.new_game,
            "DeleteGame": hosting.delete_game,
            "Bid": moves.bid,
            "Play": moves.play,
            "Resign": moves.resign,
            "JoinGame": seating.join_game,
            "ReplaceSeat": seating.replace_seat,
            "GetView": reading.get_view,
            "GetRecord": reading.get_record,
            "ListRules": reading.list_rules,
            "ListUpdates": watching.list_updates,
        }

    async def open(self) -> None:
        await self.store.open(self.feeds.announce)
        self._background = [
            asyncio.create_task(self._scheduler.run_forever()),
            asyncio.create_task(self.feeds.recheck_forever()),
        ]

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.wait(self._background)
        self._thinkers.close()
        await self.store.close()
