"""One `Batch` stream. It makes one attempt at each call; retrying is the caller's part."""

import asyncio
import copy
import itertools
import time
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import grpc
from google.protobuf.message import Message

from cardtable.client._base import Metadata
from cardtable.client._calls import Call
from cardtable.client._errors import ResourceExhausted, Unavailable, closed, from_status, no_answer
from cardtable.client._inbox import FellBehind, Inbox
from cardtable.client._replicas import Replica
from cardtable.v1.game_service_pb2 import (
    BatchRequest,
    BatchResponse,
    BatchResult,
    UnwatchRequest,
    WatchRequest,
)

MAX_CALLS = 1000
MAX_BYTES = (1 << 20) - 1


class _Unanswered(NamedTuple):
    answer: asyncio.Future[Message]
    name: str
    deadline: float


def take_message(outbox: deque[bytes]) -> bytes:
    """Takes as many calls as fit. Each is a whole `BatchRequest`, and joined they are one."""
    parts: list[bytes] = []
    room = MAX_BYTES
    while outbox and len(parts) < MAX_CALLS and len(outbox[0]) <= room:
        room -= len(outbox[0])
        parts.append(outbox.popleft())
    return b"".join(parts)


class BatchStream:
    def __init__(
        self, replica: Replica[grpc.aio.Channel], metadata: Metadata, attempt_seconds: float
    ) -> None:
        self.takes_calls = True
        self._replica = replica
        self._attempt_seconds = attempt_seconds
        self._ids = itertools.count()
        self._unanswered: dict[str, _Unanswered] = {}
        self._inboxes: dict[str, Inbox] = {}
        self._outbox: deque[bytes] = deque()
        self._has_work = asyncio.Event()
        self._heard_at = time.monotonic()
        self._stream: Any = replica.channel.stream_stream(
            "/cardtable.v1.GameService/Batch", response_deserializer=BatchResponse.FromString
        )(metadata=metadata)
        self._loop = asyncio.get_running_loop()
        self._helpers = [asyncio.create_task(job()) for job in (self._write, self._keep_time)]
        self.task = asyncio.create_task(self._read())
        # A callback runs even if the task is cancelled before its first step.
        self.task.add_done_callback(lambda _: self._end(closed()))

    def send(self, call: Call[Any]) -> asyncio.Future[Message]:
        call_id = self._queue(call.name, call.request, call.token)
        answer: asyncio.Future[Message] = self._loop.create_future()
        deadline = time.monotonic() + self._attempt_seconds + call.wait_seconds
        self._unanswered[call_id] = _Unanswered(answer, call.name, deadline)
        return answer

    def watch(self, request: WatchRequest, token: str) -> Inbox:
        inbox = Inbox(self._queue("watch", request, token))
        self._inboxes[inbox.watch_id] = inbox
        return inbox

    def unwatch(self, inbox: Inbox, has_ended: bool = False) -> None:
        """With `has_ended`, the server is known to be ending the watch by itself."""
        if self._inboxes.pop(inbox.watch_id, None) and not has_ended:
            self._queue("unwatch", UnwatchRequest(id=inbox.watch_id), "")
        if not self.takes_calls:
            self._has_work.set()

    def _queue(self, name: str, message: Message, token: str) -> str:
        """Returns the call's id."""
        call_id, request = str(next(self._ids)), BatchRequest()
        getattr(request.calls.add(id=call_id, token=token), name).CopyFrom(message)
        encoded = request.SerializeToString()
        if len(encoded) > MAX_BYTES:
            # Sent, it would end the stream for every other call too.
            raise ResourceExhausted("The request is over 1 MiB.", "REQUEST_TOO_LARGE")
        self._outbox.append(encoded)
        self._has_work.set()
        return call_id

    async def _write(self) -> None:
        # The reader learns why a stream broke, and reports it.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            # A watch that stays here may still need its `unwatch`.
            while self.takes_calls or self._inboxes:
                await self._has_work.wait()
                while self._outbox:
                    await self._stream.write(take_message(self._outbox))
                self._has_work.clear()
            await self._stream.done_writing()

    async def _read(self) -> None:
        try:
            async for response in self._stream:
                self._heard_at = time.monotonic()
                for result in response.results:
                    self._settle(result)
        except grpc.RpcError as failure:
            self._end(self._replica.failed(failure))
        else:
            self._end(no_answer(self._replica.address, "the stream ended"))

    def _settle(self, result: BatchResult) -> None:
        error = from_status(result.status) if result.HasField("status") else None
        if inbox := self._inboxes.get(result.id):
            self._deliver(inbox, result, error)
        elif (call := self._unanswered.pop(result.id, None)) and not call.answer.done():
            if error:
                call.answer.set_exception(error)
            else:
                call.answer.set_result(getattr(result, call.name))
        # Another replica may do better; but overload would only follow the calls there.
        if isinstance(error, Unavailable) and error.reason != "OVERLOADED":
            self._replica.rest(error)
            self.takes_calls = False
            self._has_work.set()

    def _deliver(self, inbox: Inbox, result: BatchResult, error: Exception | None) -> None:
        if not result.HasField("update"):
            self.unwatch(inbox, has_ended=True)
            inbox.end(error)
        elif inbox.is_full:
            self.unwatch(inbox)
            inbox.end(FellBehind())
        else:
            inbox.put(result.update)

    async def _keep_time(self) -> None:
        """One timer for all the calls, which is cheaper than one each."""
        error = no_answer(self._replica.address, "the attempt timed out")
        while True:
            await asyncio.sleep(self._attempt_seconds / 10)
            now = time.monotonic()
            late = [key for key, call in self._unanswered.items() if call.deadline < now]
            if late and now - self._heard_at > self._attempt_seconds:
                self._replica.rest(error)
                self._end(error)
            else:
                self._fail(late, error)

    def _end(self, error: Exception) -> None:
        self.takes_calls = False
        self._fail(list(self._unanswered), error)
        while self._inboxes:
            self._inboxes.popitem()[1].end(copy.copy(error))
        self._stream.cancel()
        for helper in self._helpers:
            helper.cancel()

    def _fail(self, call_ids: list[str], error: Exception) -> None:
        for call_id in call_ids:
            answer = self._unanswered.pop(call_id).answer
            if not answer.done():
                # A copy each, or all would share one growing traceback.
                answer.set_exception(copy.copy(error))
