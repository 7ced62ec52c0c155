"""One `Batch` stream: many games' calls, each game's in order. It knows no transport."""

import asyncio
from collections import deque
from collections.abc import Coroutine
from time import perf_counter
from typing import Any, NamedTuple

from cardtable.api.batch.formats import Format
from cardtable.api.batch.outbox import Outbox, Writer
from cardtable.api.batch.watches import Watch, Watches
from cardtable.api.dispatch import Dispatcher, Origin
from cardtable.api.errors import as_status, too_large
from cardtable.api.methods import BATCH, METHODS, WATCH, Method, may_wait
from cardtable.api.wire import check_lists, parse_request
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.errors import invalid, shutting_down
from cardtable.tables.model.validation import MAX_ID_LENGTH
from cardtable.v1.game_service_pb2 import BatchCall, BatchResponse

# A longer message is started in several turns. Short turns mean more round trips to the store, and
# a third more CPU time, so they are only for while other callers are making lone calls.
_CALLS_PER_TURN = 128
_CALLS_PER_SHORT_TURN = 16
_SHORT_TURNS_SECONDS = 2.0

_METHOD_BY_FIELD = {
    field.name: method
    for field in BatchCall.DESCRIPTOR.oneofs_by_name["call"].fields
    for method in METHODS.values()
    if field.message_type is method.request_type.DESCRIPTOR
}


class _Call(NamedTuple):
    id: str
    # Its name in `BatchCall` and `BatchResult`.
    field: str
    method: Method
    request: Any
    caller: Caller
    format: Format
    # The memory that it is charged.
    cost: int
    watch: Watch | None


def _check_size(call_id: str, method: Method, request: Any, size: int) -> None:
    if len(call_id) > MAX_ID_LENGTH:
        raise invalid(f"The id is over {MAX_ID_LENGTH} characters.")
    if size > budget.CALL_SIZED_BYTES:
        if size > method.max_bytes:
            raise too_large(method)
        check_lists(request)


class BatchStream:
    """The transport calls `run`, with a reader that submits each message that arrives.

    All that the stream holds is charged to `origin.hold`, which the transport releases.
    """

    def __init__(
        self, dispatcher: Dispatcher, api_key: str, origin: Origin, writer: Writer
    ) -> None:
        self._dispatcher = dispatcher
        self._workload = dispatcher.workload
        self._api_key = api_key
        self._origin = origin
        self._hold = origin.hold
        self._account = origin.hold.account
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        # For each game with a call under way, the task that runs it and the calls to run.
        self._lanes: dict[str, tuple[asyncio.Task[None], deque[_Call]]] = {}
        self._unanswered = 0
        self._polls = 0
        # What the next call that comes alone counts as, in the event loop's pass.
        self._call_cost = budget.NEWCOMER_CALLS
        self._outbox = Outbox(self._hold, writer)
        self._has_work = self._outbox.needs_writing
        self._watches = Watches(dispatcher, origin, self._outbox)
        self._is_reading = True

    async def run(self, reading: Coroutine[Any, Any, None]) -> None:
        """Answers every call that was submitted, and then raises any `Refusal` of the stream."""
        reader, outbox = self._loop.create_task(reading), self._outbox
        reader.add_done_callback(self._stop_reading)
        self._start(self._stop_on_shutdown(reader))
        try:
            while self._is_reading or self._unanswered or self._watches.open or outbox.results:
                if outbox.results:
                    await outbox.write_some()
                else:
                    self._has_work.clear()
                    await self._has_work.wait()
        except BaseException:
            reader.cancel()
            raise
        finally:
            outbox.close()
            # A second cancellation must not leave watches behind, with their places.
            await asyncio.shield(self._cancel_calls())
        if reader.cancelled():
            raise shutting_down()
        reader.result()

    async def submit_message(self, data: bytes, result_format: Format) -> None:
        """Starts the calls of a binary `BatchRequest`, or raises `Refusal` and starts none."""
        self._hold.add(len(data))
        try:
            if len(data) > budget.LIGHT_BYTES:
                await self._workload.turn()
            await self._submit_calls(self._split(data), result_format)
        finally:
            self._hold.add(-len(data))

    def has_room(self) -> bool:
        """Whether a small call that came alone may be accepted now. If not, use `await_room`."""
        self._dispatcher.last_lone_call = (perf_counter(), self._origin)
        return not (self._workload.is_crowded(self._call_cost) or self._is_full())

    async def await_room(self, size: int) -> None:
        """Returns when a call that came alone, in `size` bytes, may be parsed and accepted."""
        while self._is_full():
            await self._outbox.await_progress()
        self._dispatcher.last_lone_call = (perf_counter(), self._origin)
        if self._workload.is_crowded(self._call_cost + size // budget.CALL_SIZED_BYTES):
            await self._take_turn()

    def accept(self, item: BatchCall, size: int, result_format: Format) -> None:
        """Starts a call that took `size` bytes to send, or refuses it."""
        call_id, field = item.id, item.WhichOneof("call") or ""
        if field == "unwatch":
            return self._unwatch(item, result_format)
        method = _METHOD_BY_FIELD.get(field)
        try:
            if method is None:
                raise invalid("Give a call, such as play or watch.")
            request = getattr(item, field)
            _check_size(call_id, method, request, size)
            watch = self._watches.add(call_id, result_format) if method is WATCH else None
        except Refusal as refusal:
            return self.refuse(call_id, refusal, result_format, method is WATCH)
        caller = Caller(item.token or None, item.api_key.strip() or self._api_key)
        cost = budget.BATCH_CALL_BYTES + size * budget.PARSED_RATIO
        call = _Call(call_id, field, method, request, caller, result_format, cost, watch)
        self._unanswered += 1
        self._call_cost = 1
        if method.cost > 1:
            self._workload.count(method.cost - 1)
        self._hold.add(cost)
        game_id = getattr(request, "game_id", None)
        if game_id is None:
            self._start(self._answer_poll(call) if may_wait(method, request) else self._run(call))
        elif game_id in self._lanes:
            self._lanes[game_id][1].append(call)
        else:
            lane = deque[_Call]((call,))
            self._lanes[game_id] = (self._loop.create_task(self._run_lane(game_id, lane)), lane)
        return None

    def refuse(
        self, call_id: str, refusal: Refusal, result_format: Format, is_watch: bool = False
    ) -> None:
        """A refused watch is `done`, unless that would seem to end an open one with its id."""
        is_done = is_watch and call_id not in self._watches.open
        reply = BatchResponse()
        reply.results.add(id=call_id, status=as_status(refusal), done=is_done or None)
        self._outbox.put(result_format.encode(reply))

    def refuse_unread(
        self, call_id: str, refusal: Refusal, result_format: Format, is_watch: bool
    ) -> None:
        self._dispatcher.note_unread(BATCH, self._origin, refusal)
        self.refuse(call_id, refusal, result_format, is_watch)

    def stop_watching(self) -> None:
        """Frees the places of a client that has left, while its last calls go on."""
        self._start(self._watches.end_all())

    def _unwatch(self, item: BatchCall, result_format: Format) -> None:
        if not item.unwatch.id and "" not in self._watches.open:
            refusal = invalid("Give the id of the watch to end, as unwatch.id.", field="unwatch.id")
            self.refuse(item.id, refusal, result_format)
            return
        self._watches.end(item.unwatch.id)
        reply = BatchResponse()
        reply.results.add(id=item.id).unwatch.SetInParent()
        self._outbox.put(result_format.encode(reply))

    def _split(self, data: bytes) -> list[bytes]:
        """Each call's own bytes. A call that was part of a parsed message would keep all of it."""
        try:
            return [call.SerializeToString() for call in parse_request(BATCH, data).calls]
        except Refusal as refusal:
            self._dispatcher.note_unread(BATCH, self._origin, refusal)
            raise

    async def _submit_calls(self, calls: list[bytes], result_format: Format) -> None:
        if len(calls) == 1:
            await self.await_room(0)
            return self.accept(BatchCall.FromString(calls[0]), len(calls[0]), result_format)
        end = 0
        while (start := end) < len(calls):
            turn_size = self._turn_size()
            end = start + turn_size
            if start or self._workload.is_crowded(min(end, len(calls)), turn_size):
                await self._take_turn()
            for call in calls[start:end]:
                self.accept(BatchCall.FromString(call), len(call), result_format)
            while self._is_full():
                await self._outbox.await_progress()
        return None

    async def _take_turn(self) -> None:
        # The calls just started must run first, so that their work is counted.
        await asyncio.sleep(0)
        await self._workload.turn()

    def _turn_size(self) -> int:
        came_at, origin = self._dispatcher.last_lone_call
        is_shared = origin is not self._origin and perf_counter() - came_at < _SHORT_TURNS_SECONDS
        return _CALLS_PER_SHORT_TURN if is_shared else _CALLS_PER_TURN

    def _is_full(self) -> bool:
        """If so, nothing more is read or run until the client has taken some results."""
        in_flight = self._unanswered - self._polls + len(self._outbox.results)
        return (
            in_flight >= budget.MAX_BATCH_CALLS
            or self._hold.size > budget.MAX_BATCH_BYTES
            or self._is_backed_up()
        )

    def _is_backed_up(self) -> bool:
        return self._outbox.size > 0 and self._account.is_backed_up

    async def _run_lane(self, game_id: str, lane: deque[_Call]) -> None:
        while lane:
            call = lane.popleft()
            if call.watch:
                await self._watches.start(call.watch, call.request, call.caller, call.cost)
                self._hold.add(-call.cost)
                self._note_answered()
                self._outbox.progressed.set()
            elif may_wait(call.method, call.request):
                self._start(self._answer_poll(call))
            else:
                await self._answer(call, self._origin)
                self._hold.add(-call.cost)
                if lane:
                    await self._workload.turn()
        del self._lanes[game_id]

    async def _run(self, call: _Call) -> None:
        await self._answer(call, self._origin)
        self._hold.add(-call.cost)

    async def _answer_poll(self, call: _Call) -> None:
        """It does not count as in flight, or it could shut out the move that it waits for."""
        self._hold.add(-call.cost)
        hold = Hold(self._account, call.cost)
        self._polls += 1
        self._outbox.progressed.set()
        try:
            await self._answer(call, self._origin._replace(hold=hold))
        finally:
            self._polls -= 1
            hold.release()

    async def _answer(self, call: _Call, origin: Origin) -> None:
        while self._is_backed_up():
            await self._outbox.await_progress()
        call_id, field, method, request, caller, result_format, _, _ = call
        reply = BatchResponse()
        result = reply.results.add()
        result.id = call_id
        response = getattr(result, field)
        response.SetInParent()
        if refusal := await self._dispatcher.call(method, request, caller, origin, response):
            self.refuse(call_id, refusal, result_format)
        else:
            self._outbox.put(result_format.encode(reply))
        self._note_answered()

    def _note_answered(self) -> None:
        self._unanswered -= 1
        # Once nothing more will be read, `run` must see whether anything is left to wait for.
        if not self._is_reading:
            self._has_work.set()

    def _stop_reading(self, reader: asyncio.Task[None]) -> None:
        if not reader.cancelled():
            # `run` may have been cancelled, and asyncio logs a failure that nobody looked at.
            reader.exception()
        self._is_reading = False
        self._has_work.set()

    async def _stop_on_shutdown(self, reader: asyncio.Task[None]) -> None:
        await self._dispatcher.stopping.wait()
        reader.cancel()

    async def _cancel_calls(self) -> None:
        """A few at a time, since ending 20,000 polls at once would hold up every other call."""
        while self._lanes:
            _, (task, _) = self._lanes.popitem()
            task.cancel()
        for count, task in enumerate(list(self._tasks), 1):
            task.cancel()
            if count % _CALLS_PER_TURN == 0:
                await asyncio.sleep(0)
        await self._watches.end_all()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
