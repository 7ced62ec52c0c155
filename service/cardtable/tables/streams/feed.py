"""Changes to one game, shared by all of a process's watchers."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from cardtable.runtime.workload import SLICE, current_peer
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.tables.streams.cursor import Cursor, read_page
from cardtable.tables.streams.encoding import EncodedUpdate
from cardtable.tables.streams.page import Connected, Page

# How many of our own etags to remember, so that we can ignore their pub/sub echoes.
_OWN_ETAGS = 4
_TIMER_STEP_SECONDS = 0.001
_WAKES_PER_TURN = 64


class Delivery(NamedTuple):
    """A page that spares a watcher its own read, if it begins at that watcher's cursor."""

    page: Page
    # The feed's change count that the page reflects.
    change_count: int


class Outlet(NamedTuple):
    """A way to send to a watcher without waiting, which costs less than waking its task."""

    is_ready: Callable[[], bool]
    send: Callable[[list[EncodedUpdate]], None]


class Feed:
    """It keeps no updates. Those who are waiting are handed them, and the others read the log."""

    __slots__ = (
        "_deliveries",
        "_game_id",
        "_is_fetching",
        "_own_etags",
        "_reads",
        "_repository",
        "_waking",
        "change_count",
        "connected",
        "etag",
        "followers",
    )

    def __init__(self, game_id: str, repository: Repository) -> None:
        self.followers: set[Follower] = set()
        # Rises with each hint of a change.
        self.change_count = 0
        # The etag last heard of.
        self.etag: str | None = None
        self.connected: Connected = ()
        self._game_id = game_id
        self._repository = repository
        self._own_etags: tuple[str, ...] = ()
        self._is_fetching = False
        self._reads: dict[tuple[int, int | None, int], asyncio.Task[Page]] = {}
        # For a crowd: the task that wakes it, and the newest delivery that it has yet to start on.
        self._waking: asyncio.Task[None] | None = None
        self._deliveries: list[Delivery | None] = []

    def announce(self, etag: str | None) -> None:
        """Has every watcher read the log."""
        self.change_count += 1
        self.etag = etag
        self._wake(None)

    def show_presence(self, connected: Connected) -> None:
        if connected != self.connected:
            self.connected = connected
            self._wake(None)

    def hear(self, etag: str | None) -> None:
        """The store announced a change. For our own commit, that may come before its reply."""
        if etag in self._own_etags:
            return
        self.change_count += 1
        self.etag = etag
        waiting = next((each for each in self.followers if each.is_waiting), None)
        if waiting and not self._is_fetching:
            self._fetch_for_waiting(waiting.cursor.version)

    def expect(self, transaction: Transaction) -> Callable[[bool], None]:
        """Called before a commit. Once that is stored, its versions need not be read back."""
        table, change_count = transaction.table, self.change_count
        self._own_etags = (*self._own_etags[1 - _OWN_ETAGS :], table.etag)

        def settle(is_committed: bool) -> None:
            if not is_committed:
                # It may have been stored, or may yet be.
                self._own_etags = tuple(etag for etag in self._own_etags if etag != table.etag)
                self.announce(None)
            elif change_count != self.change_count:
                # Something else has happened meanwhile, so this may not be the newest version.
                self.announce(None)
            else:
                now = self._repository.store.now()
                page = Page(transaction.base.etag, transaction.entries, table, now)
                self.change_count, self.etag = change_count + 1, table.etag
                # The mover's answer goes first, however many are watching.
                asyncio.get_running_loop().call_soon(self._wake, Delivery(page, self.change_count))

        return settle

    def read(self, version: int | None, count: int) -> Awaitable[Page]:
        """Watchers at one place, with the same change count, share one read."""
        return asyncio.shield(self._reading(version, count))

    def _fetch_for_waiting(self, version: int | None) -> None:
        """They sleep on until the page is here, since waking costs as much as sending it."""
        change_count, self._is_fetching = self.change_count, True

        def deliver(reading: asyncio.Task[Page]) -> None:
            self._is_fetching = False
            has_failed = reading.cancelled() or reading.exception()
            self._wake(None if has_failed else Delivery(reading.result(), change_count))

        self._reading(version, SLICE).add_done_callback(deliver)

    def _reading(self, version: int | None, count: int) -> asyncio.Task[Page]:
        key = (self.change_count, version, count)
        if key not in self._reads:
            task = asyncio.create_task(read_page(self._repository, self._game_id, version, count))
            task.add_done_callback(lambda _: self._forget(key))
            self._reads[key] = task
        return self._reads[key]

    def _forget(self, key: tuple[int, int | None, int]) -> None:
        task = self._reads.pop(key)
        if not task.cancelled():
            # Its watchers may all have left, and asyncio logs a failure that nobody looked at.
            task.exception()

    def _wake(self, delivery: Delivery | None) -> None:
        if len(self.followers) <= _WAKES_PER_TURN:
            for follower in self.followers:
                follower.wake(delivery)
        else:
            self._deliveries = [delivery]
            self._waking = self._waking or asyncio.create_task(self._wake_crowd())

    async def _wake_crowd(self) -> None:
        """Wakes the players first, and in turns, so that a crowd holds up no other game.

        A watcher that misses a delivery reads that version from the log.
        """
        current_peer.set(self._game_id)
        while self._deliveries:
            delivery = self._deliveries.pop()
            crowd = sorted(self.followers, key=lambda follower: follower.cursor.seat is None)
            for start in range(0, len(crowd), _WAKES_PER_TURN):
                await self._repository.workload.turn()
                for follower in crowd[start : start + _WAKES_PER_TURN]:
                    follower.wake(delivery)
                # Those just woken must run first, so that their work is counted.
                await asyncio.sleep(0)
        self._waking = None


class Follower:
    """One watcher's wait for a change to a game."""

    __slots__ = (
        "_loop",
        "_waiter",
        "alarm",
        "cursor",
        "feed",
        "outlet",
        "pushed_at",
        "seen_change_count",
    )

    def __init__(self, feed: Feed, cursor: Cursor) -> None:
        self.feed = feed
        self.cursor = cursor
        # The feed's change count that the cursor reflects.
        self.seen_change_count = feed.change_count
        self.outlet: Outlet | None = None
        # When updates last went through the outlet, by `time.monotonic()`.
        self.pushed_at = -math.inf
        self.alarm: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[Delivery | None] | None = None

    @property
    def is_waiting(self) -> bool:
        return self._waiter is not None

    def wait(self) -> Awaitable[Delivery | None]:
        """Ends at the next change, or when the alarm rings."""
        self._waiter = self._loop.create_future()
        return self._waiter

    def take(self, delivery: Delivery | None, count: int) -> list[EncodedUpdate]:
        """Advances the cursor, if the delivery has what a read of `count` versions would give."""
        if delivery is None:
            return []
        page, change_count = delivery
        if (
            change_count <= self.seen_change_count
            or page.after != self.cursor.etag
            or page.size > count
        ):
            return []
        self.seen_change_count = change_count
        return self.cursor.advance(page)

    def wake(self, delivery: Delivery | None) -> None:
        waiter = self._waiter
        if waiter is None or waiter.done():
            return
        try:
            if not (delivery and self._push(delivery)):
                waiter.set_result(delivery)
        except Exception as error:
            # Such as a replaced token. It ends this watch, and no other.
            waiter.set_exception(error)
        if waiter.done():
            # A watcher that then stalls must not keep the page.
            self._waiter = None

    def set_alarm(self, seconds: float) -> None:
        self.alarm = self._loop.call_later(max(seconds, _TIMER_STEP_SECONDS), self._ring)

    def _push(self, delivery: Delivery) -> bool:
        """Sends through the outlet if it can, and says whether the watcher may sleep on."""
        # A game's end is left to the task, which then ends the stream.
        if not (self.outlet and self.outlet.is_ready()) or delivery.page.table.turn is None:
            return False
        if updates := self.take(delivery, SLICE):
            self.outlet.send(updates)
            self.pushed_at = time.monotonic()
        return self.seen_change_count == self.feed.change_count and not self.cursor.is_behind

    def _ring(self) -> None:
        self.alarm = None
        self.wake(None)
