"""Watch and ListUpdates."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import ExitStack
from typing import NamedTuple

from cardtable.runtime.workload import SLICE, Overloaded
from cardtable.store.base import StoreUnavailable
from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.validation import check_duration, page_size
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.streams.cursor import Cursor, read_page
from cardtable.tables.streams.encoding import EncodedUpdate
from cardtable.tables.streams.feed import Follower, Outlet
from cardtable.tables.streams.feeds import Feeds
from cardtable.tables.streams.presence import Presence
from cardtable.v1 import game_service_pb2 as api

_MAX_WAIT_MS = 60_000
_OUTAGE_PAUSE_SECONDS = 0.5
_EXPIRY_MARGIN_SECONDS = 0.1


class UpdateBatch(NamedTuple):
    """Updates to send together."""

    updates: list[EncodedUpdate]
    is_last: bool = False


class WatchCalls:
    def __init__(
        self,
        repository: Repository,
        feeds: Feeds,
        presence: Presence,
        keys: BackendKeys,
        heartbeat_seconds: float,
    ) -> None:
        self._repository = repository
        self._feeds = feeds
        self._presence = presence
        self._keys = keys
        self._heartbeat_seconds = heartbeat_seconds

    async def watch(
        self, request: api.WatchRequest, caller: Caller, outlet: Outlet | None
    ) -> AsyncGenerator[UpdateBatch, None]:
        """The first batch comes at once, even if it is empty. Nothing is read ahead of the caller.

        While the caller is waiting for a batch, updates may go through its outlet instead.
        """
        game_id, cursor = request.game_id, Cursor(request, caller, self._keys)
        with self._feeds.follow(game_id, cursor) as follower, ExitStack() as attendance:
            follower.outlet = outlet
            # Presence may have changed while the caller was reconnecting.
            updates = await self._start(game_id, cursor, SLICE, attendance, bool(request.after))
            yield UpdateBatch(updates, cursor.is_finished)
            while not cursor.is_finished:
                updates = await self._next(follower, SLICE, self._heartbeat_seconds)
                yield UpdateBatch(updates or [cursor.heartbeat()], cursor.is_finished)

    async def list_updates(
        self, request: api.ListUpdatesRequest, caller: Caller, response: api.ListUpdatesResponse
    ) -> None:
        count = page_size(request.page_size)
        wait_ms = check_duration(request.wait, "wait", 0, _MAX_WAIT_MS)
        cursor = Cursor(request, caller, self._keys)
        if not wait_ms:
            updates = await self._start(request.game_id, cursor, count)
        else:
            with self._feeds.follow(request.game_id, cursor) as follower, ExitStack() as attendance:
                updates = await self._start(request.game_id, cursor, count, attendance)
                if not (updates or cursor.is_finished):
                    updates = await self._next(follower, count, wait_ms / 1000)
        response.updates.extend(update.message() for update in updates)
        if cursor.is_behind and len(updates) < count:
            async with self._repository.workload.bulk():
                while cursor.is_behind and (left := count - len(response.updates)):
                    updates = await self._read(request.game_id, cursor, left)
                    response.updates.extend(update.message() for update in updates)
                    await self._repository.workload.turn()
        response.next_after = cursor.next_after
        response.more = cursor.is_behind
        response.finished = cursor.is_finished

    async def _start(
        self,
        game_id: str,
        cursor: Cursor,
        count: int,
        attendance: ExitStack | None = None,
        must_tell_presence: bool = False,
    ) -> list[EncodedUpdate]:
        """The first updates. Until `attendance` is closed, the caller counts as connected."""
        page = await read_page(self._repository, game_id, cursor.version, min(count, SLICE))
        config, told = page.table.config, cursor.connected
        if not config.presence:
            cursor.connected = ()
            return cursor.advance(page)
        cursor.authorize(config)
        if attendance:
            attendance.enter_context(self._presence.attend(game_id, config.seats, cursor.seat))
        cursor.connected = await self._presence.read(game_id, config.seats)
        updates = cursor.advance(page)
        if (told or must_tell_presence) and told != cursor.connected and not cursor.is_finished:
            updates.append(cursor.tell_presence(cursor.connected))
        return updates

    async def _read(self, game_id: str, cursor: Cursor, count: int) -> list[EncodedUpdate]:
        page = await read_page(self._repository, game_id, cursor.version, min(count, SLICE))
        return cursor.advance(page)

    async def _next(self, follower: Follower, count: int, seconds: float) -> list[EncodedUpdate]:
        """The next updates, or none if the time runs out."""
        cursor, feed, now = follower.cursor, follower.feed, time.monotonic()
        give_up_at = now + seconds
        while now < give_up_at:
            self._feeds.check_open()
            cursor.check_key()
            if feed.connected != cursor.connected:
                return [cursor.tell_presence(feed.connected)]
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
