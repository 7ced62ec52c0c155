"""The one path from any transport to the use cases."""

import asyncio
import math
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from time import perf_counter
from typing import Any, NamedTuple, Protocol

from cardtable.api.errors import as_refusal
from cardtable.api.methods import WATCH, Method, may_wait
from cardtable.engine.errors import Refusal
from cardtable.tables.calls.watch import UpdateBatch
from cardtable.tables.model.caller import Caller
from cardtable.tables.service import Tables
from cardtable.tables.streams.feed import Outlet
from cardtable.v1.game_service_pb2 import WatchRequest

# What the observer is told of a call whose client left or ran out of time. No client sees it.
CANCELLED = "CANCELLED"


class Origin(NamedTuple):
    """How a call came."""

    transport: str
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


class Dispatcher:
    def __init__(self, tables: Tables, observer: Observer, max_calls_in_flight: int) -> None:
        self.in_flight = 0
        # When a call last came by itself, and the origin of its `Batch` stream, if it had one.
        self.last_lone_call: tuple[float, Origin | None] = (-math.inf, None)
        self.stopping = asyncio.Event()
        self.workload = tables.repository.workload
        self._tables = tables
        self._handlers = tables.handlers
        self._observer = observer
        self._max_in_flight = max_calls_in_flight

    def end_streams(self) -> None:
        self.stopping.set()
        self._tables.end_streams()

    async def call(
        self, method: Method, request: Any, caller: Caller, origin: Origin, response: Any
    ) -> Refusal | None:
        """Fills the response, or says why not."""
        started, refusal = perf_counter(), None
        if origin.transport != "batch":
            self.last_lone_call = (started, None)
        if caller.api_key:
            caller, origin = self._identified(caller, origin)
        weight = 0 if may_wait(method, request) else 1
        self.in_flight += weight
        try:
            # Bulk jobs that wait have a bound of their own, and must not shut moves out.
            if self.in_flight - self.workload.waiting > self._max_in_flight:
                raise Refusal(
                    "OVERLOADED",
                    f"This replica has its limit of {self._max_in_flight:,} calls in flight. "
                    "Try again with the same requestId.",
                    max=self._max_in_flight,
                )
            await self._handlers[method.name](request, caller, response)
            if method.has_view and response.view.presence:
                await self._tables.presence.show(response.view)
        except Exception as error:
            # Without its traceback, whose frames would keep the game until the next collection.
            refusal = as_refusal(error).with_traceback(None)
        except asyncio.CancelledError:
            self._observer(method, origin, request, None, CANCELLED, perf_counter() - started)
            raise
        finally:
            self.in_flight -= weight
        reason = refusal.reason if refusal else ""
        self._observer(method, origin, request, response, reason, perf_counter() - started)
        return refusal

    async def watch(
        self, request: WatchRequest, caller: Caller, origin: Origin, outlet: Outlet | None = None
    ) -> AsyncGenerator[UpdateBatch, None]:
        """Raises nothing but `Refusal`."""
        started, reason = perf_counter(), ""
        caller, origin = self._identified(caller, origin)
        try:
            async with aclosing(self._tables.watch(request, caller, outlet)) as batches:
                async for batch in batches:
                    yield batch
        except Exception as error:
            refusal = as_refusal(error)
            reason = refusal.reason
            raise refusal from None
        finally:
            self._observer(WATCH, origin, request, None, reason, perf_counter() - started)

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
        named = Origin(origin.transport, origin.traceparent, backend)
        return Caller(caller.token, caller.api_key, backend), named
