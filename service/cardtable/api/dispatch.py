"""The one path from any transport to the use cases."""

import asyncio
import math
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from time import perf_counter
from typing import Any, NamedTuple, Protocol

from cardtable.api.errors import as_refusal, over_share
from cardtable.api.methods import NEW_GAME, WATCH, Method, may_wait
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Account, Hold, Ledger
from cardtable.runtime.places import Rank
from cardtable.tables.calls.watch import UpdateBatch
from cardtable.tables.model.caller import Caller
from cardtable.tables.service import Tables
from cardtable.tables.streams.feed import Outlet
from cardtable.v1.game_service_pb2 import GetViewRequest, GetViewResponse, WatchRequest

# What the observer is told of a call whose client left or ran out of time. No client sees it.
CANCELLED = "CANCELLED"
# The transports that carry many calls on one stream.
_STREAMS = ("batch", "socket")
_PLAYERS_TOKENS = ("seat_", "host_")


class Origin(NamedTuple):
    """How a call came."""

    transport: str
    # What the call is charged to. The transport releases it once the answer is sent.
    hold: Hold
    traceparent: str = ""
    # The backend whose key it carried. The dispatcher fills it in.
    backend: str = ""


class Observer(Protocol):
    def __call__(
        self,
        method: Method,
        origin: Origin,
        request: Any,
        response: Any,
        reason: str,
        seconds: float,
    ) -> None:
        """Told of each call that ends. `reason` is empty on success; a message may be None."""


def caller_from(headers: Mapping[str, Any]) -> Caller:
    """Reads gRPC metadata or HTTP headers, whose names are in lower case."""
    authorization, token = headers.get("authorization"), None
    if authorization is not None:
        scheme, _, rest = authorization.strip().partition(" ")
        # Anything else was meant as a token, so it must not quietly get the public view.
        token = rest.strip() if scheme.lower() == "bearer" else ""
    return Caller(token, headers.get("x-api-key", "").strip())


def _was_evicted(hold: Hold) -> bool:
    """Whether the task was cancelled only because its place went to someone else."""
    return bool(hold.is_evicted and hold.waiter and not hold.waiter.uncancel())


class Dispatcher:
    def __init__(
        self, tables: Tables, ledger: Ledger, observer: Observer, max_calls_in_flight: int
    ) -> None:
        self.ledger = ledger
        self.in_flight = 0
        # When a call last came by itself, and the origin of its `Batch` stream, if it had one.
        self.last_lone_call: tuple[float, Origin | None] = (-math.inf, None)
        self.stopping = asyncio.Event()
        self.workload = tables.repository.workload
        # Keeps clocks from timing anyone out while a move may have been refused or held up.
        self.note_overload = tables.roll_call.note_overload
        self._tables = tables
        self._handlers = tables.handlers
        self._observer = observer
        self._max_in_flight = max_calls_in_flight

    def end_streams(self) -> None:
        self.stopping.set()
        self._tables.end_streams()

    def check_key(self, method: Method, caller: Caller) -> None:
        """Refuses a call that lacks the API key that it needs, so that its body is not parsed."""
        if method is NEW_GAME:
            backend = self._tables.backend_keys.name_of(caller.api_key) if caller.api_key else ""
            self._tables.admission.checked_key(caller._replace(backend=backend))

    async def call(
        self, method: Method, request: Any, caller: Caller, origin: Origin, response: Any
    ) -> Refusal | None:
        """Fills the response, or says why not."""
        started, refusal = perf_counter(), None
        if origin.transport not in _STREAMS:
            self.last_lone_call = (started, None)
        if caller.api_key:
            caller, origin = self._identified(caller, origin)
        hold, account = origin.hold, origin.hold.account
        weight = 0 if may_wait(method, request) else 1
        self.in_flight += weight
        account.calls += weight
        account.is_reading = method.http_verb == "GET"
        try:
            if account.is_reading and account.has_left:
                raise asyncio.CancelledError
            self.check_room(account)
            if method is NEW_GAME:
                self._tables.admission.checked_key(caller)
            if not weight:
                await self._take_place(hold, getattr(request, "game_id", ""), caller)
            await self._handlers[method.name](request, caller, response)
            if method.has_view and response.view.presence:
                await self._tables.presence.show(response.view)
        except Exception as error:
            # Without its traceback, whose frames would keep the game until the next collection.
            refusal = as_refusal(error).with_traceback(None)
        except asyncio.CancelledError:
            if not _was_evicted(hold):
                self._observer(method, origin, request, None, CANCELLED, perf_counter() - started)
                raise
            refusal = self._too_many_watchers()
        finally:
            hold.waiter = None
            self.in_flight -= weight
            account.calls -= weight
        reason = refusal.reason if refusal else ""
        self._observer(method, origin, request, response, reason, perf_counter() - started)
        return refusal

    async def watch(
        self, request: WatchRequest, caller: Caller, origin: Origin, outlet: Outlet | None = None
    ) -> AsyncGenerator[UpdateBatch, None]:
        """Raises nothing but `Refusal`. One task must take all of its batches."""
        started, reason = perf_counter(), ""
        caller, origin = self._identified(caller, origin)
        hold = origin.hold
        try:
            self.check_room(hold.account)
            await self._take_place(hold, request.game_id, caller)
            async with aclosing(self._tables.watch(request, caller, outlet)) as batches:
                async for batch in batches:
                    # While the transport sends, an eviction must not cancel its task.
                    hold.waiter = None
                    yield batch
                    if hold.is_evicted and not batch.is_last:
                        raise self._too_many_watchers()
                    hold.waiter = asyncio.current_task()
        except asyncio.CancelledError:
            if not _was_evicted(hold):
                raise
            reason = "TOO_MANY_WATCHERS"
            raise self._too_many_watchers() from None
        except Exception as error:
            refusal = as_refusal(error)
            reason = refusal.reason
            raise refusal from None
        finally:
            hold.waiter = None
            self._observer(WATCH, origin, request, None, reason, perf_counter() - started)

    def check_room(self, account: Account) -> None:
        """Refuses a call if its connection holds too much, or too many calls are in flight."""
        if account.is_over_share:
            raise over_share()
        # Bulk jobs that wait have a bound of their own, and must not shut moves out.
        in_flight, most = self.in_flight - self.workload.waiting, self._max_in_flight
        if in_flight > (most if account.calls < budget.FEW_CALLS else most * 3 // 4):
            if in_flight > most:
                self.note_overload()
            raise Refusal(
                "OVERLOADED",
                f"This replica is at or near its limit of {most:,} calls in flight. "
                "Try again with the same requestId.",
                max=most,
            )

    async def _take_place(self, hold: Hold, game_id: str, caller: Caller) -> None:
        if caller.backend:
            rank = Rank.BACKEND
        elif caller.token and caller.token.startswith(_PLAYERS_TOKENS):
            rank = Rank.PLAYER
            # A wrong token ends its watch at once, but it must not evict anyone first.
            if not self.ledger.places.has_room(hold.size + budget.WATCHER_BYTES):
                request = GetViewRequest(game_id=game_id)
                await self._handlers["GetView"](request, caller, GetViewResponse())
        else:
            rank = Rank.SPECTATOR
        if not hold.take_place(game_id, rank):
            raise self._too_many_watchers()
        hold.waiter = asyncio.current_task()

    def _too_many_watchers(self) -> Refusal:
        most = self.ledger.places.max_count
        return Refusal(
            "TOO_MANY_WATCHERS",
            f"This replica has its limit of {most:,} watchers, or as many as fit in its memory. "
            "Try again later.",
            max=most,
        )

    def note_abandoned(self, method: Method, origin: Origin) -> None:
        """Reports a call whose client left before its request was read."""
        self._observer(method, origin, None, None, CANCELLED, 0)

    def note_unread(self, method: Method, origin: Origin, refusal: Refusal) -> None:
        """Reports a call whose request could not be read."""
        self._observer(method, origin, None, None, refusal.reason, 0)

    def _identified(self, caller: Caller, origin: Origin) -> tuple[Caller, Origin]:
        """Asked for each call, so that a withdrawn key stops working in an open batch too."""
        backend = self._tables.backend_keys.name_of(caller.api_key)
        if not backend:
            return caller, origin
        named = Origin(origin.transport, origin.hold, origin.traceparent, backend)
        return Caller(caller.token, caller.api_key, backend), named
