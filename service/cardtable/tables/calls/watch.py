"""Watch and ListUpdates."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import NamedTuple

from cardtable.runtime.workload import SLICE, Overloaded
from cardtable.store.base import StoreUnavailable
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.errors import invalid
from cardtable.tables.model.validation import check_duration
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.streams.cursor import Cursor, read_page
from cardtable.tables.streams.feed import Follower, Outlet
from cardtable.tables.streams.feeds import Feeds
from cardtable.tables.streams.updates import EncodedUpdate
from cardtable.v1 import game_service_pb2 as api

_PAGE = 100
_MAX_PAGE = 1000
_MAX_WAIT_MS = 60_000
_OUTAGE_PAUSE_SECONDS = 0.5
_EXPIRY_MARGIN_SECONDS = 0.1


class Burst(NamedTuple):
    """Updates to send together."""

    updates: list[EncodedUpdate]
    is_last: bool = False


class WatchCalls:
    def __init__(self, repository: Repository, feeds: Feeds, heartbeat_seconds: float) -> None:
        self._repository = repository
        self._feeds = feeds
        self._heartbeat_seconds = heartbeat_seconds

    async def watch(
        self, request: api.WatchRequest, caller: Caller, outlet: Outlet | None
    ) -> AsyncGenerator[Burst, None]:
        """The first burst comes at once, if need be empty. Nothing is read ahead of the taker.

        While the taker is waiting for a burst, updates may go through its outlet instead.
        """
        cursor = Cursor(request, caller.token)
        with self._feeds.follow(request.game_id, cursor) as follower:
            follower.outlet = outlet
            yield Burst(await self._read(request.game_id, cursor, SLICE), cursor.is_finished)
            while not cursor.is_finished:
                updates = await self._next(follower, SLICE, self._heartbeat_seconds)
                yield Burst(updates or [cursor.heartbeat()], cursor.is_finished)

    async def list_updates(
        self, request: api.ListUpdatesRequest, caller: Caller, response: api.ListUpdatesResponse
    ) -> None:
        if request.page_size < 0:
            raise invalid("pageSize cannot be negative.", field="pageSize", min=0)
        count = min(request.page_size or _PAGE, _MAX_PAGE)
        wait_ms = check_duration(request.wait, "wait", 0, _MAX_WAIT_MS)
        cursor = Cursor(request, caller.token)
        if not wait_ms:
            updates = await self._read(request.game_id, cursor, count)
        else:
            with self._feeds.follow(request.game_id, cursor) as follower:
                updates = await self._read(request.game_id, cursor, count)
                if not (updates or cursor.is_finished):
                    updates = await self._next(follower, count, wait_ms / 1000)
        response.updates.extend(update.message() for update in updates)
        if cursor.is_behind and len(updates) < count:
            async with self._repository.workload.bulk():
                while cursor.is_behind and (left := count - len(response.updates)):
                    updates = await self._read(request.game_id, cursor, left)
                    response.updates.extend(update.message() for update in updates)
                    await self._repository.workload.turn()
        response.next_after = cursor.etag
        response.more = cursor.is_behind
        response.finished = cursor.is_finished

    async def _read(self, game_id: str, cursor: Cursor, count: int) -> list[EncodedUpdate]:
        page = await read_page(self._repository, game_id, cursor.version, min(count, SLICE))
        return cursor.advance(page)

    async def _next(self, follower: Follower, count: int, seconds: float) -> list[EncodedUpdate]:
        """The next updates, or none if the time runs out."""
        cursor, feed, now = follower.cursor, follower.feed, time.monotonic()
        give_up_at = now + seconds
        while now < give_up_at:
            self._feeds.check_open()
            if feed.change_count == follower.seen_change_count and not cursor.is_behind:
                # An alarm that is set already is early at worst, and cheaper than a new one.
                if not follower.alarm:
                    life_left = self._seconds_left(cursor) + _EXPIRY_MARGIN_SECONDS
                    follower.set_alarm(min(give_up_at - now, life_left))
                if updates := follower.take(await follower.wait(), count):
                    return updates
                self._feeds.check_open()
            # Nothing announces that a game has expired.
            has_expired = not self._seconds_left(cursor)
            must_read = (
                feed.change_count != follower.seen_change_count or cursor.is_behind or has_expired
            )
            if must_read and (updates := await self._catch_up(follower, min(count, SLICE))):
                return updates
            now, give_up_at = time.monotonic(), max(give_up_at, follower.pushed_at + seconds)
        return []

    async def _catch_up(self, follower: Follower, count: int) -> list[EncodedUpdate]:
        cursor, feed = follower.cursor, follower.feed
        try:
            async with self._repository.workload.bulk_if(cursor.is_behind):
                change_count = feed.change_count
                updates = cursor.advance(await feed.read(cursor.version, count))
        except (StoreUnavailable, Overloaded):
            # An open stream waits an outage out: a browser refused once stops for good.
            await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
            return []
        follower.seen_change_count = change_count
        return updates

    def _seconds_left(self, cursor: Cursor) -> float:
        return max(cursor.expire_at - self._repository.store.now(), 0) / 1000
