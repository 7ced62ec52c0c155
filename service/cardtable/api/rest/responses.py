"""JSON answers, errors and event streams on a bare ASGI connection."""

import asyncio
import math
from collections.abc import AsyncGenerator, Coroutine, Iterable
from contextlib import aclosing
from typing import Any

import orjson
from starlette.types import Message, Receive, Send

from cardtable.api.errors import RETRY_AFTER_MS, as_json, http_code
from cardtable.engine.errors import Refusal
from cardtable.tables.calls.watch import UpdateBatch
from cardtable.tables.streams.encoding import EncodedUpdate

Headers = Iterable[tuple[bytes, bytes]]

PRIVATE = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_JSON = [(b"content-type", b"application/json"), *PRIVATE]
# Keeps nginx from holding a stream's messages back.
UNBUFFERED = (b"x-accel-buffering", b"no")
_EVENT_STREAM = [(b"content-type", b"text/event-stream"), *PRIVATE, UNBUFFERED]


async def send_json(send: Send, body: bytes, status: int = 200, extra: Headers = ()) -> None:
    headers = [*_JSON, (b"content-length", b"%d" % len(body)), *extra]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def send_refusal(send: Send, refusal: Refusal, extra: Headers = ()) -> None:
    status, headers = http_code(refusal.reason), list(extra)
    if refusal.reason in RETRY_AFTER_MS:
        headers.append((b"retry-after", b"%d" % math.ceil(RETRY_AFTER_MS[refusal.reason] / 1000)))
    if status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    await send_json(send, _error_line(refusal), status, headers)


async def send_events(send: Send, batches: AsyncGenerator[UpdateBatch, None]) -> None:
    async with aclosing(batches):
        try:
            updates, is_last = await anext(batches)
        except Refusal as refusal:
            return await send_refusal(send, refusal)
        if is_last and not updates:
            # Nothing but a 204 stops EventSource from reconnecting.
            await send({"type": "http.response.start", "status": 204, "headers": PRIVATE})
            return await send({"type": "http.response.body"})
        await send({"type": "http.response.start", "status": 200, "headers": _EVENT_STREAM})
        ending = b""
        try:
            await send(_chunk(updates))
            async for updates, _ in batches:
                await send(_chunk(updates))
        except Refusal as refusal:
            ending = b"event: error\ndata: %b\n" % _error_line(refusal)
        return await send({"type": "http.response.body", "body": ending})


async def while_connected(receive: Receive, work: Coroutine[Any, Any, None]) -> None:
    """Cancels the work if the client leaves, which a server that sends nothing would not see."""
    async with asyncio.TaskGroup() as tasks:
        task = tasks.create_task(work)
        # The end of the response is reported as a disconnection too.
        while (await receive())["type"] != "http.disconnect":
            pass
        task.cancel()


def _chunk(updates: list[EncodedUpdate]) -> Message:
    body = b"".join(map(as_event, updates)) or b": watching\n\n"
    # An idle watcher then holds no view.
    updates.clear()
    return {"type": "http.response.body", "body": body, "more_body": True}


def as_event(update: EncodedUpdate) -> bytes:
    if update.is_heartbeat:
        return b": heartbeat\n\n"
    return b"id: %b\ndata: %b\n\n" % (update.etag.encode(), update.json)


def _error_line(refusal: Refusal) -> bytes:
    return orjson.dumps(as_json(refusal), option=orjson.OPT_APPEND_NEWLINE)
