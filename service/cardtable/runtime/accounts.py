"""What each connection holds of the process's memory, and what happens when that runs out.

A transport opens an `Account` for each connection, and a `Hold` for each call or stream on it. The
`Ledger` adds them up. A connection that holds half of what traffic may has its calls refused, and
past the whole limit the heaviest connections are closed. A call that waits for a game to change
takes one of the watchers' places, and its memory then counts there instead.
"""

import asyncio
from collections.abc import Callable
from operator import attrgetter
from time import monotonic

from cardtable.runtime import budget
from cardtable.runtime.places import Place, Places, Rank
from cardtable.runtime.workload import Workload


class Ledger:
    def __init__(
        self, workload: Workload, max_bytes: int, max_watchers: int, max_sockets: int
    ) -> None:
        self.workload = workload
        self.max_bytes = max_bytes
        self.places = Places(max_watchers, max_bytes - budget.OWN_BYTES - budget.MIN_TRAFFIC_BYTES)
        self.traffic = 0
        # What the process holds beyond its charges, as last measured.
        self.uncharged = 0
        self.accounts: set[Account] = set()
        # Connections closed to make room, since the metrics last took the count.
        self.shed = 0
        self.sockets = 0
        self._max_sockets = max_sockets

    @property
    def max_traffic(self) -> int:
        own_bytes = max(budget.OWN_BYTES, self.uncharged + budget.HEADROOM_BYTES)
        room = self.max_bytes - own_bytes - self.places.bytes
        return min(max(room, budget.MIN_TRAFFIC_BYTES), budget.MAX_TRAFFIC_BYTES)

    def open(
        self, peer: str, close: Callable[[], None], size: int = 0, sockets: int = 1
    ) -> "Account":
        """`close` must end the connection and its calls. `size` is what it costs when idle."""
        account = Account(self, peer, close, size, sockets)
        self.accounts.add(account)
        self.sockets += sockets
        account.add(size)
        if self.sockets > self._max_sockets:
            self._shed_connections()
        return account

    def check_traffic(self) -> None:
        if self.traffic > self.max_traffic:
            self._shed_traffic()

    def _shed_traffic(self) -> None:
        """Closes the heaviest while heavy ones hold half, and then the light and longest quiet."""
        most = self.max_traffic
        # It frees more than it must, so that sorting is rare.
        goal = most * 7 // 8
        heavy: list[Account] = []
        light: list[Account] = []
        for account in self.accounts:
            if account.held > 0:
                (heavy if account.busy_bytes > budget.LIGHT_BYTES else light).append(account)
        heavy.sort(key=attrgetter("held"))
        light.sort(key=attrgetter("active_at"), reverse=True)
        heavy_bytes = sum(account.held for account in heavy)
        while self.traffic > goal and (heavy or light):
            if heavy_bytes > most // 2 or not light:
                heavy_bytes -= heavy[-1].held
                heavy.pop().shed()
            else:
                light.pop().shed()

    def _shed_connections(self) -> None:
        """Keeps file descriptors free for newcomers. Connections that watch nothing go first."""
        by_use = sorted(self.accounts, key=attrgetter("active_at"))
        older_half = sorted(by_use[: len(by_use) // 2], key=lambda each: each.watchers > 0)
        for account in older_half[: len(by_use) // 32 + 1]:
            account.shed()


class Account:
    """One connection. `peer` names whose turn its work takes: several connections may share it."""

    __slots__ = (
        "_close",
        "_idle_size",
        "_sockets",
        "active_at",
        "calls",
        "has_left",
        "held",
        "is_open",
        "is_reading",
        "ledger",
        "peer",
        "unsent",
        "watchers",
    )

    def __init__(
        self, ledger: Ledger, peer: str, close: Callable[[], None], size: int, sockets: int
    ) -> None:
        self.ledger = ledger
        self.peer = peer
        self.is_open = True
        # An account stays open after its client has left, until the last of its calls ends.
        self.has_left = False
        # Whether its latest call changes nothing, and so need not outlast its client.
        self.is_reading = False
        # Bytes of traffic, and how many of them are replies that the client has yet to take.
        self.held = self.unsent = 0
        self.calls = self.watchers = 0
        self.active_at = 0.0
        self._close = close
        self._idle_size = size
        self._sockets = sockets

    @property
    def busy_bytes(self) -> int:
        """What it holds beyond the cost of an idle connection, which with TLS is large."""
        return self.held if self.watchers else self.held - self._idle_size

    @property
    def is_over_share(self) -> bool:
        return self.held > budget.LIGHT_BYTES and self.held > self.ledger.max_traffic // 2

    @property
    def is_backed_up(self) -> bool:
        return self.unsent > budget.MAX_UNSENT_BYTES

    def add(self, size: int) -> None:
        """Charges the connection, or with a negative size refunds it. This may close it."""
        if self.is_open:
            ledger = self.ledger
            self.held += size
            ledger.traffic += size
            if size > 0:
                self.active_at = monotonic()
                if ledger.traffic > budget.MIN_TRAFFIC_BYTES:
                    ledger.check_traffic()

    def add_unsent(self, size: int) -> None:
        """While too much is unsent, none of the peer's bulk jobs start."""
        was_backed_up = self.unsent > budget.MAX_UNSENT_BYTES
        self.unsent += size
        if was_backed_up != (self.unsent > budget.MAX_UNSENT_BYTES):
            self.ledger.workload.set_paused(self.peer, not was_backed_up)
        self.add(size)

    def add_watchers(self, change: int) -> None:
        """The connection of a watcher is paid for with the places, so it is not closed as idle."""
        was_watching = self.watchers > 0
        self.watchers += change
        moved = ((self.watchers > 0) - was_watching) * self._idle_size
        self.ledger.places.bytes += moved
        self.add(-moved)

    def end(self) -> None:
        """Writes off whatever is still charged, once the connection is gone."""
        if self.is_open:
            self.add(-self.held)
            self.is_open = False
            self.ledger.accounts.remove(self)
            self.ledger.sockets -= self._sockets
            # The connection refers to its account. That cycle would keep both until a collection.
            self._close = lambda: None

    def shed(self) -> None:
        close = self._close
        self.end()
        self.ledger.shed += 1
        close()


class Hold:
    """What one call or stream holds, from its first byte until its last is sent."""

    __slots__ = ("_place", "account", "is_evicted", "size", "unsent", "waiter")

    def __init__(self, account: Account, size: int) -> None:
        self.account = account
        self.size = size
        self.unsent = 0
        self.is_evicted = False
        # The task to cancel if the call loses its place.
        self.waiter: asyncio.Task[object] | None = None
        self._place: Place | None = None
        account.add(size)

    def add(self, size: int) -> None:
        self.size += size
        self.account.add(size)

    def add_unsent(self, size: int) -> None:
        self.unsent += size
        self.account.add_unsent(size)

    def take_place(self, game_id: str, rank: Rank) -> bool:
        """Says whether there was one. It is kept until the hold is released, or is evicted."""
        place = Place(self.account, game_id, rank, self.size + budget.WATCHER_BYTES, self._evict)
        if not self.account.ledger.places.take(place):
            return False
        self._place = place
        self.add(-self.size)
        self.account.add_watchers(1)
        return True

    def release(self) -> None:
        self.account.add(-self.size)
        self.size = 0
        if self.unsent:
            self.add_unsent(-self.unsent)
        if place := self._place:
            self._place = None
            self.account.ledger.places.leave(place)
            self.account.add_watchers(-1)

    def _evict(self) -> None:
        """Until the client has taken the refusal, the call's memory is traffic again."""
        assert self._place
        size, self._place, self.is_evicted = self._place.size, None, True
        if self.waiter:
            self.waiter.cancel()
        self.account.add_watchers(-1)
        self.add(size)
