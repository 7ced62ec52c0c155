"""One `Batch` stream: many games' calls, each game's in order. It knows no transport."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

from cardtable.api.dispatch import Dispatcher, Origin
from cardtable.api.errors import as_status, too_large
from cardtable.api.methods import BATCH, UNARY, Method, may_wait
from cardtable.api.wire import check_lists, parse_request
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.errors import invalid, shutting_down
from cardtable.tables.model.validation import MAX_ID_LENGTH
from cardtable.v1.game_service_pb2 import BatchCall, BatchResponse

_REPLY_BYTES = 1 << 20
# A longer message is started in several turns. Short turns mean more round trips to the store, and
# a third more CPU time, so they are only for while other callers are making lone calls.
_CALLS_PER_TURN = 128
_CALLS_PER_SHORT_TURN = 16
_SHORT_TURNS_SECONDS = 2.0

_METHOD_BY_FIELD = {
    field.name: method
    for field in BatchCall.DESCRIPTOR.oneofs_by_name["call"].fields
    for method in UNARY
    if field.message_type is method.request_type.DESCRIPTOR
}

# Turns a `BatchResponse` of one result into the bytes that the transport sends.
Encode: TypeAlias = Callable[[BatchResponse], bytes]
# Sends results in order, and returns when the client is ready for more.
Write: TypeAlias = Callable[[list[bytes]], Awaitable[None]]


class _Call(NamedTuple):
    id: str
    # Its name in `BatchCall` and `BatchResult`.
    field: str
    method: Method
    request: Any
    caller: Caller
    encode: Encode
    # The memory that it is charged.
    cost: int


class BatchStream:
    """The transport calls `run`, with a reader that submits each message that arrives.

    All that the stream holds is charged to `origin.hold`, which the transport releases.
    """

    def __init__(self, dispatcher: Dispatcher, api_key: str, origin: Origin) -> None:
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
        self._unsent: deque[bytes] = deque()
        self._has_results = asyncio.Event()
        self._has_progressed = asyncio.Event()
        self._hold.add(budget.BATCH_STREAM_BYTES)

    async def run(self, reading: Coroutine[Any, Any, None], write: Write) -> None:
        """Answers every call that was submitted, and then raises any `Refusal` of the stream."""
        reader = self._loop.create_task(reading)
        reader.add_done_callback(lambda _: self._has_results.set())
        self._start(self._stop_on_shutdown(reader))
        try:
            while self._unanswered or self._unsent or not reader.done():
                if self._unsent:
                    await self._send_results(write)
                else:
                    self._has_results.clear()
                    await self._has_results.wait()
        except BaseException:
            if not reader.cancel() and not reader.cancelled():
                # Nobody is left to tell of it, and asyncio logs a failure that nobody looked at.
                reader.exception()
            raise
        finally:
            await self._cancel_calls()
        if reader.cancelled():
            raise shutting_down()
        reader.result()

    async def submit_message(self, data: bytes, encode: Encode) -> None:
        """Starts the calls of a binary `BatchRequest`, or raises `Refusal` and starts none."""
        self._hold.add(len(data))
        try:
            if len(data) > budget.LIGHT_BYTES:
                await self._workload.turn()
            await self._submit_calls(self._split(data), encode)
        finally:
            self._hold.add(-len(data))

    async def submit(self, item: BatchCall, size: int, encode: Encode) -> None:
        """Starts one call that took `size` bytes to send. Returns when more may be read."""
        self._dispatcher.last_lone_call = (perf_counter(), self._origin)
        if self._workload.is_crowded(1, self._turn_size()):
            await self._take_turn()
        self._accept(item, size, encode)
        while self._is_full():
            await self._await_progress()

    def _split(self, data: bytes) -> list[bytes]:
        """Each call's own bytes. A call that was part of a parsed message would keep all of it."""
        try:
            return [call.SerializeToString() for call in parse_request(BATCH, data).calls]
        except Refusal as refusal:
            self._dispatcher.note_unread(BATCH, self._origin, refusal)
            raise

    async def _submit_calls(self, calls: list[bytes], encode: Encode) -> None:
        if len(calls) == 1:
            return await self.submit(BatchCall.FromString(calls[0]), len(calls[0]), encode)
        end = 0
        while (start := end) < len(calls):
            turn_size = self._turn_size()
            end = start + turn_size
            if start or self._workload.is_crowded(min(end, len(calls)), turn_size):
                await self._take_turn()
            for call in calls[start:end]:
                self._accept(BatchCall.FromString(call), len(call), encode)
            while self._is_full():
                await self._await_progress()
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
        in_flight = self._unanswered - self._polls + len(self._unsent)
        return (
            in_flight >= budget.MAX_BATCH_CALLS
            or self._hold.size > budget.MAX_BATCH_BYTES
            or self._is_backed_up()
        )

    def _is_backed_up(self) -> bool:
        return self._hold.unsent > 0 and self._account.is_backed_up

    def _accept(self, item: BatchCall, size: int, encode: Encode) -> None:
        self._unanswered += 1
        call_id, field = item.id, item.WhichOneof("call")
        try:
            if field not in _METHOD_BY_FIELD:
                raise invalid("Give a call.")
            if len(call_id) > MAX_ID_LENGTH:
                raise invalid(f"The id is over {MAX_ID_LENGTH} characters.")
            method, request = _METHOD_BY_FIELD[field], getattr(item, field)
            if size > budget.CALL_SIZED_BYTES:
                if size > method.max_bytes:
                    raise too_large(method)
                check_lists(request)
        except Refusal as refusal:
            self._refuse(call_id, refusal, encode)
            return
        caller = Caller(item.token or None, item.api_key.strip() or self._api_key)
        cost = budget.BATCH_CALL_BYTES + size * budget.PARSED_RATIO
        call = _Call(call_id, field, method, request, caller, encode, cost)
        self._hold.add(cost)
        game_id = getattr(request, "game_id", None)
        if game_id is None:
            self._start(self._answer_poll(call) if may_wait(method, request) else self._run(call))
        elif game_id in self._lanes:
            self._lanes[game_id][1].append(call)
        else:
            lane = deque[_Call]((call,))
            self._lanes[game_id] = (self._loop.create_task(self._run_lane(game_id, lane)), lane)

    async def _run_lane(self, game_id: str, lane: deque[_Call]) -> None:
        while lane:
            call = lane.popleft()
            if may_wait(call.method, call.request):
                self._start(self._answer_poll(call))
            else:
                await self._run(call)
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
        self._has_progressed.set()
        try:
            await self._answer(call, self._origin._replace(hold=hold))
        finally:
            self._polls -= 1
            hold.release()

    async def _answer(self, call: _Call, origin: Origin) -> None:
        while self._is_backed_up():
            await self._await_progress()
        call_id, field, method, request, caller, encode, _ = call
        reply = BatchResponse()
        result = reply.results.add()
        result.id = call_id
        response = getattr(result, field)
        response.SetInParent()
        if refusal := await self._dispatcher.call(method, request, caller, origin, response):
            self._refuse(call_id, refusal, encode)
        else:
            self._queue(encode(reply))

    def _refuse(self, call_id: str, refusal: Refusal, encode: Encode) -> None:
        reply = BatchResponse()
        reply.results.add(id=call_id, status=as_status(refusal))
        self._queue(encode(reply))

    def _queue(self, result: bytes) -> None:
        if not self._unsent:
            self._has_results.set()
        self._unsent.append(result)
        self._hold.add_unsent(len(result))
        self._unanswered -= 1

    async def _send_results(self, write: Write) -> None:
        unsent = self._unsent
        taken = [unsent.popleft()]
        size = len(taken[0])
        while unsent and size + len(unsent[0]) <= _REPLY_BYTES:
            size += len(unsent[0])
            taken.append(unsent.popleft())
        await write(taken)
        self._hold.add_unsent(-size)
        self._has_progressed.set()

    async def _await_progress(self) -> None:
        self._has_progressed.clear()
        await self._has_progressed.wait()

    async def _stop_on_shutdown(self, reader: asyncio.Task[None]) -> None:
        await self._dispatcher.stopping.wait()
        reader.cancel()

    async def _cancel_calls(self) -> None:
        """A few at a time, since ending 20,000 polls at once would hold up every other call."""
        for task, _ in self._lanes.values():
            task.cancel()
        for count, task in enumerate(list(self._tasks), 1):
            task.cancel()
            if count % _CALLS_PER_TURN == 0:
                await asyncio.sleep(0)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
