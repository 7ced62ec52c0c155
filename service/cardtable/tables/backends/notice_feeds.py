"""Announcements of backends' new notices, shared by all of a process's long polls."""

import asyncio
import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cardtable.store.backends import NoticePage, Position, Start, backend_in, notice_topic
from cardtable.store.base import SHARDS, Store, StoreUnavailable, shard_of

# The store's announcements can be lost, so the end of each shard's notices is also looked at.
_RECHECK_SECONDS = 4
# Subscriptions outlast a poll, since the next one follows at once.
_LINGER_SECONDS = 60


class Poll:
    """One waiting call. It gathers the shards that may have new notices."""

    def __init__(self, ends: dict[int, Position]) -> None:
        self.shards: set[int] = set()
        self.woken = asyncio.Event()
        self._ends = ends

    def at_end(self, places: Sequence[Start]) -> set[int]:
        """The shards in which, as far as this process has heard, nothing follows these places."""
        return {shard for shard, end in self._ends.items() if places[shard] == end}

    def note_ends(self, shards: set[int], positions: Sequence[Position]) -> None:
        """For shards that were just read to their end. Any announced since are left out."""
        self._ends.update({shard: positions[shard] for shard in shards - self.shards})

    async def wait(self, seconds: float) -> set[int]:
        """The shards gathered since the last call; none if the time runs out."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.woken.wait()
        self.woken.clear()
        shards, self.shards = self.shards, set()
        return shards


@dataclass
class _Feed:
    polls: set[Poll] = field(default_factory=set)
    left_at: float = 0
    # Where a shard's notices ended when they were last read, if none has been announced since.
    ends: dict[int, Position] = field(default_factory=dict)

    def announce(self, shard: int) -> None:
        self.ends.pop(shard, None)
        for poll in self.polls:
            poll.shards.add(shard)
            poll.woken.set()


class NoticeFeeds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._feeds: dict[str, _Feed] = {}

    @contextlib.contextmanager
    def follow(self, backend: str) -> Iterator[Poll]:
        if backend not in self._feeds:
            self._feeds[backend] = _Feed()
            for shard in range(SHARDS):
                self._store.subscribe(notice_topic(backend, shard))
        feed = self._feeds[backend]
        poll = Poll(feed.ends)
        feed.polls.add(poll)
        try:
            yield poll
        finally:
            feed.polls.discard(poll)
            feed.left_at = time.monotonic()

    def announce(self, topic: str) -> None:
        if feed := self._feeds.get(backend_in(topic)):
            feed.announce(shard_of(topic))

    def wake_all(self) -> None:
        for feed in self._feeds.values():
            for poll in feed.polls:
                poll.woken.set()

    async def recheck_forever(self) -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            for backend, feed in list(self._feeds.items()):
                if feed.polls:
                    await self._recheck(backend, feed)
                    continue
                feed.ends.clear()
                if time.monotonic() - feed.left_at > _LINGER_SECONDS:
                    del self._feeds[backend]
                    for shard in range(SHARDS):
                        self._store.unsubscribe(notice_topic(backend, shard))

    async def _recheck(self, backend: str, feed: _Feed) -> None:
        read = self._store.backends.read_notices
        asked = (read(backend, shard, "newest", 0) for shard in range(SHARDS))
        for shard, answer in enumerate(await asyncio.gather(*asked, return_exceptions=True)):
            if isinstance(answer, NoticePage):
                if feed.ends.get(shard) != answer.start:
                    feed.announce(shard)
            elif not isinstance(answer, StoreUnavailable):
                feed.announce(shard)
