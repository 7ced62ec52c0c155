"""Delivers a backend's notices to its webhook. One replica at a time does it, under a lease."""

import asyncio
import random
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

import structlog

from cardtable.engine.errors import Refusal
from cardtable.runtime.workload import SLICE, Workload
from cardtable.store.backends import PositionLost, Start
from cardtable.store.base import SHARDS, Store, StoreUnavailable
from cardtable.tables.backends import cursors
from cardtable.tables.backends.notice_feeds import NoticeFeeds
from cardtable.tables.backends.notice_reader import NoticeReader
from cardtable.tables.model.webhook import Webhook
from cardtable.v1.backend_pb2 import Notice

_log = structlog.get_logger()

_LEASE_SECONDS = 10.0
# How often the lease is renewed, or asked for.
_RENEW_SECONDS = 1.0
_GAMES_AT_ONCE = 8
_FIRST_RETRY_SECONDS = 0.5
_LAST_RETRY_SECONDS = 60.0
_IDLE_SECONDS = 60.0


class _LeaseLost(Exception):
    pass


class WebhookSender:
    """The cursor is stored after each page, so a replica that takes over repeats at most one."""

    def __init__(
        self, webhook: Webhook, store: Store, feeds: NoticeFeeds, workload: Workload
    ) -> None:
        # It brings in an HTTP client, which a server with no webhook does without.
        from cardtable.tables.backends.webhook_receiver import Receiver

        self.backend = webhook.backend
        # "delivered", "failed" and "gaps", since the metrics last took them.
        self.counts = Counter[str]()
        self._receiver = Receiver(webhook.url, webhook.secrets)
        self._store = store
        self._feeds = feeds
        self._workload = workload
        self._holder = secrets.token_hex(8)
        # The time of the oldest notice in the page that is being delivered.
        self._pending_since: int | None = None
        self._problem = ""

    @property
    def lag_seconds(self) -> float:
        since = self._pending_since
        return 0 if since is None else max(self._store.now() - since, 0) / 1000

    async def run_forever(self) -> None:
        while True:
            try:
                await self._deliver_while_leased()
            except* (_LeaseLost, TimeoutError, StoreUnavailable):
                pass
            finally:
                self._pending_since = None
            await asyncio.sleep(_RENEW_SECONDS)

    async def close(self) -> None:
        """Ends its lease, so that another replica takes over at once."""
        await self._receiver.close()
        with suppress(StoreUnavailable):
            await self._store.backends.lease_webhook(self.backend, self._holder, 0)

    async def _deliver_while_leased(self) -> None:
        loop = asyncio.get_running_loop()
        # Posting stops before the lease ends, so that two replicas never post at once.
        safe_seconds = _LEASE_SECONDS - _RENEW_SECONDS
        async with asyncio.timeout(safe_seconds) as deadline, asyncio.TaskGroup() as tasks:
            tasks.create_task(self._deliver_from(await self._lease()))
            while True:
                await asyncio.sleep(_RENEW_SECONDS)
                asked_at = loop.time()
                await self._lease()
                deadline.reschedule(asked_at + safe_seconds)

    async def _lease(self, cursor: str = "") -> str:
        lease, lease_ms = self._store.backends.lease_webhook, int(_LEASE_SECONDS * 1000)
        if (stored := await lease(self.backend, self._holder, lease_ms, cursor)) is None:
            raise _LeaseLost
        return stored

    async def _deliver_from(self, cursor: str) -> None:
        starts: Sequence[Start] = ["oldest"] * SHARDS
        if cursor:
            starts = cursors.read_cursor(self.backend, cursor)
        reader = NoticeReader(self._store.backends, self._workload, self.backend, starts)
        shards = set(range(SHARDS))
        with self._feeds.follow(self.backend) as poll:
            while True:
                if notices := await self._read(reader, shards):
                    await self._deliver(notices)
                    await self._lease(cursors.write_cursor(self.backend, reader.positions))
                if not reader.has_more:
                    self._pending_since = None
                    poll.note_ends(shards, reader.positions)
                    shards = await poll.wait(_IDLE_SECONDS)
                else:
                    shards |= await poll.wait(0)

    async def _read(self, reader: NoticeReader, shards: set[int]) -> list[Notice]:
        """A shard whose place is lost starts again with its oldest notice."""
        places = list(reader.places)
        try:
            return await reader.read(shards, SLICE)
        except Refusal:
            reader.places = places
        for shard in shards:
            try:
                await self._store.backends.read_notices(self.backend, shard, places[shard], 0)
            except PositionLost:
                places[shard] = "oldest"
        self.counts["gaps"] += 1
        _log.error("notices were lost before the webhook had them", backend=self.backend)
        return await reader.read(shards, SLICE)

    async def _deliver(self, notices: list[Notice]) -> None:
        self._pending_since = min(notice.time.ToMilliseconds() for notice in notices)
        by_game = defaultdict[str, list[Notice]](list)
        for notice in notices:
            by_game[notice.game_id].append(notice)
        games = iter(by_game.values())

        async def deliver_games() -> None:
            for notices_of_game in games:
                for notice in notices_of_game:
                    await self._post_until_taken(notice)

        async with asyncio.TaskGroup() as tasks:
            for _ in range(min(len(by_game), _GAMES_AT_ONCE)):
                tasks.create_task(deliver_games())
        if self._problem:
            self._problem = ""
            _log.info("webhook works again", backend=self.backend)

    async def _post_until_taken(self, notice: Notice) -> None:
        pause = _FIRST_RETRY_SECONDS
        while problem := await self._receiver.post(notice):
            self.counts["failed"] += 1
            if problem != self._problem:
                self._problem = problem
                _log.warning("webhook failed", backend=self.backend, problem=problem)
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(pause * 2, _LAST_RETRY_SECONDS)
        self.counts["delivered"] += 1
