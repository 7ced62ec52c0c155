"""One watch's unread updates, on a stream that it shares with other watches and calls."""

import asyncio

from cardtable.v1.event_pb2 import Update

# A reader who has this many waiting is cut off, and later resumes from its cursor.
MAX_UNREAD = 1000


class FellBehind(Exception):
    """The watch was ended because its updates were not being read."""


class Inbox:
    def __init__(self, watch_id: str) -> None:
        self.watch_id = watch_id
        self._items = asyncio.Queue[Update | Exception | None]()

    @property
    def is_full(self) -> bool:
        return self._items.qsize() >= MAX_UNREAD

    def put(self, update: Update) -> None:
        self._items.put_nowait(update)

    def end(self, error: Exception | None) -> None:
        self._items.put_nowait(error)

    async def take(self) -> Update | None:
        """The next update. After the last, it returns None or raises what ended the watch."""
        item = await self._items.get()
        if isinstance(item, Exception):
            raise item
        return item
