"""One watch's unread updates, on a stream that it shares with other watches and calls."""

import asyncio
from collections import deque

from cardtable.v1.event_pb2 import Update

# A reader who has this many waiting is cut off, and later resumes from its cursor.
MAX_UNREAD = 1000


class FellBehind(Exception):
    """The watch was ended because its updates were not being read."""


class Inbox:
    def __init__(self, watch_id: str) -> None:
        self.watch_id = watch_id
        self._updates = deque[Update]()
        self._has_ended = False
        self._error: Exception | None = None
        self._changed = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return len(self._updates) >= MAX_UNREAD

    def put(self, update: Update) -> None:
        self._updates.append(update)
        self._changed.set()

    def end(self, error: Exception | None) -> None:
        self._has_ended, self._error = True, error
        self._changed.set()

    async def take(self) -> Update | None:
        """The next update. After the last, it returns None or raises what ended the watch."""
        while not (self._updates or self._has_ended):
            self._changed.clear()
            await self._changed.wait()
        if self._updates:
            return self._updates.popleft()
        if self._error:
            raise self._error
        return None
