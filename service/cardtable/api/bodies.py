"""From a request's bytes to its message: within the call's size limit, in turn, and charged for."""

import zlib
from collections.abc import Callable
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from cardtable.api.errors import too_large
from cardtable.api.methods import Method
from cardtable.engine.errors import Refusal, quoted
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.tables.model.errors import invalid

_COMPRESSIONS = ("gzip", "x-gzip", "deflate")
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
# Inflating this much costs about as much as an ordinary call.
_INFLATED_BYTES_PER_CALL = 64 * budget.KIB


async def read_body(
    method: Method, headers: dict[str, str], receive: Receive, framing: int = 0
) -> bytes:
    """`framing` is how many bytes the protocol may add to the message."""
    limit = method.max_bytes + framing
    if int(headers.get("content-length", "").lstrip("0") or 0) > limit:
        raise too_large(method)
    chunks, size = [], 0
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        chunks.append(message["body"])
        size += len(chunks[-1])
        if size > limit:
            raise too_large(method)
        if not message.get("more_body"):
            return b"".join(chunks)


async def inflate(method: Method, data: bytes, encoding: str, hold: Hold) -> bytes:
    """`encoding` is as a header gave it. An empty message is empty under any encoding."""
    name = encoding.strip().lower()
    if name in ("", "identity") or not data:
        return data
    if name not in _COMPRESSIONS:
        problem = f"This server cannot read {quoted(name)} compression. Use gzip, deflate or none."
        raise Refusal("METHOD_NOT_ALLOWED", problem, choices=["gzip", "deflate", "identity"])
    await _await_turn(hold, 1 + method.max_bytes // _INFLATED_BYTES_PER_CALL)
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        inflated = inflater.decompress(data, method.max_bytes + 1)
    except zlib.error:
        inflated = b""
    if len(inflated) > method.max_bytes:
        raise too_large(method)
    if not inflater.eof or inflater.unused_data:
        raise invalid(f"The request says that it is compressed with {name}, but it is not.")
    hold.add(len(inflated))
    return inflated


async def parse_in_turn(
    method: Method, data: bytes, parse: Callable[[Method, bytes], Any], hold: Hold
) -> Any:
    if len(data) <= budget.CALL_SIZED_BYTES:
        hold.add(len(data) * budget.PARSED_RATIO)
        return parse(method, data)
    if len(data) > method.max_bytes:
        raise too_large(method)
    await _await_turn(hold, len(data) // budget.CALL_SIZED_BYTES)
    # A parsed message keeps the values that later ones replaced, and a copy does not.
    compact = parse(method, data).SerializeToString()
    hold.add(len(compact) * budget.PARSED_RATIO)
    return method.request_type.FromString(compact)


async def _await_turn(hold: Hold, calls: int) -> None:
    """A body whose sender leaves while it waits is dropped, so a flood ends with its sender."""
    if await hold.account.ledger.workload.pace(calls) and hold.account.has_left:
        raise ClientDisconnect
