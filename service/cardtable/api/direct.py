"""An ASGI extension with which a stream's chunks go out without waking the stream's task."""

from collections.abc import Callable
from typing import Protocol

from starlette.types import Scope

from cardtable.tables.streams.encoding import EncodedUpdate
from cardtable.tables.streams.feed import Outlet

DIRECT_WRITE = "cardtable.direct_write"


class DirectWriter(Protocol):
    """For a response that has started, and has no length."""

    def is_ready(self) -> bool:
        """Whether the client is still there, and keeps up."""

    def write_chunk(self, body: bytes) -> None: ...


def outlet_of(scope: Scope, frame: Callable[[EncodedUpdate], bytes]) -> Outlet | None:
    """None if the server does not offer the extension for this request."""
    writer: DirectWriter | None = scope.get("extensions", {}).get(DIRECT_WRITE)
    if writer is None:
        return None
    return Outlet(
        writer.is_ready, lambda updates: writer.write_chunk(b"".join(map(frame, updates)))
    )
