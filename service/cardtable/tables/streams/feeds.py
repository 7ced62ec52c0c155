"""The feeds of all the games that a process's watchers follow."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cardtable.store.base import StoreUnavailable
from cardtable.tables.model import errors
from cardtable.tables.model.tokens import is_game_id
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.tables.streams.cursor import Cursor
from cardtable.tables.streams.feed import Feed, Follower
from cardtable.tables.streams.page import Connected

# The store's announcements can be lost, so every watched game is also looked at this often.
_RECHECK_SECONDS = 4
_RECHECK_BATCH = 250


class Feeds:
    def __init__(self, repository: Repository) -> None:
        self._is_closed = False
        self._repository = repository
        self._feeds: dict[str, Feed] = {}
        repository.before_commit = self._expect

    @contextmanager
    def follow(self, game_id: str, cursor: Cursor) -> Iterator[Follower]:
        self.check_open()
        if not is_game_id(game_id):
            raise errors.game_not_found()
        feed = self._feeds.get(game_id)
        if feed is None:
            feed = self._feeds[game_id] = Feed(game_id, self._repository)
            self._repository.store.subscribe(game_id)
        follower = Follower(feed, cursor)
        feed.followers.add(follower)
        try:
            yield follower
        finally:
            if follower.alarm:
                follower.alarm.cancel()
            feed.followers.remove(follower)
            if not feed.followers:
                del self._feeds[game_id]
                self._repository.store.unsubscribe(game_id)

    def announce(self, game_id: str, etag: str | None) -> None:
        if feed := self._feeds.get(game_id):
            feed.hear(etag)

    def show_presence(self, game_id: str, connected: Connected) -> None:
        if feed := self._feeds.get(game_id):
            feed.show_presence(connected)

    def _expect(self, transaction: Transaction) -> Callable[[bool], None] | None:
        feed = self._feeds.get(transaction.table.config.game_id)
        return feed.expect(transaction) if feed else None

    def check_open(self) -> None:
        if self._is_closed:
            raise errors.shutting_down()

    def close(self) -> None:
        self._is_closed = True
        for feed in self._feeds.values():
            feed.announce(None)

    async def recheck_forever(self) -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            game_ids = list(self._feeds)
            for start in range(0, len(game_ids), _RECHECK_BATCH):
                await self._recheck(game_ids[start : start + _RECHECK_BATCH])

    async def _recheck(self, game_ids: list[str]) -> None:
        asked = map(self._repository.store.games.etag, game_ids)
        answers = await asyncio.gather(*asked, return_exceptions=True)
        for game_id, answer in zip(game_ids, answers, strict=True):
            feed = self._feeds.get(game_id)
            if feed is None or isinstance(answer, StoreUnavailable):
                continue
            if not isinstance(answer, str):
                feed.announce(None)
            elif answer != feed.etag:
                feed.announce(answer)
