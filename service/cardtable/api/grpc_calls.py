"""How any gRPC call is charged to its connection, and how it is refused."""

import asyncio
from functools import partial
from typing import Any, NoReturn, TypeAlias

import grpc

from cardtable.api.errors import as_status, status_name
from cardtable.api.relay.link import Link
from cardtable.api.relay.relay import Relay
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.runtime.workload import current_peer

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"


async def charge_call(
    relay: Relay, context: Any, request_bytes: int = 0
) -> tuple[Link, Hold, dict[str, Any]]:
    """Also returns the metadata. The charge lasts until the library has sent the last byte."""
    peer, pairs = context.peer(), context.invocation_metadata() or ()
    link = relay.links.get(peer)
    if link is None:
        await abort(context, Refusal("OVERLOADED", "The call's connection has been closed."))
    link.note_call(request_bytes)
    current_peer.set(peer)
    # The library keeps the metadata, and so does Python.
    metadata_bytes = 2 * sum([len(name) + len(value) for name, value in pairs])
    size = metadata_bytes + len(pairs) * budget.HEADER_BYTES + request_bytes
    hold = Hold(link.account, budget.GRPC_CALL_BYTES + size)
    # The context's own callbacks make a reference cycle, which keeps the library's memory.
    task: Any = asyncio.current_task()
    task.add_done_callback(lambda _: hold.release())
    return link, hold, dict(pairs)


async def abort(context: Context, refusal: Refusal) -> NoReturn:
    details = ("grpc-status-details-bin", as_status(refusal).SerializeToString())
    try:
        await context.abort(
            grpc.StatusCode[status_name(refusal.reason)], refusal.message, (details,)
        )
    except grpc.aio.AbortError as error:
        # The library keeps the error. Through its frames, that would keep the call and its request.
        task: Any = asyncio.current_task()
        task.add_done_callback(partial(_forget_frames, error))
        raise


def _forget_frames(error: BaseException, _: object) -> None:
    error.__traceback__ = error.__context__ = None
