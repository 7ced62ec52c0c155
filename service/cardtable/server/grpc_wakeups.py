"""Lets grpc.aio deliver more than one event in a pass of the event loop.

Its polling thread writes a byte to a socket for each event, and the loop reads one byte in a pass.
In a busy process the socket fills, the thread blocks, and every gRPC call waits hundreds of passes.
"""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_MOST_BYTES = 4096


@contextmanager
def draining_wakeups() -> Iterator[None]:
    """Surrounds the making of the loop's first grpc.aio object, which registers that socket."""
    loop: Any = asyncio.get_running_loop()
    add_reader = loop.add_reader

    def add_draining_reader(source: socket.socket, read: Callable[..., None], *args: Any) -> None:
        def drain_and_read() -> None:
            # The library's callback takes the last byte, and then handles all the events.
            with suppress(BlockingIOError):
                if surplus := source.recv(_MOST_BYTES, socket.MSG_PEEK)[1:]:
                    source.recv(len(surplus))
            read(*args)

        add_reader(source, drain_and_read)

    loop.add_reader = add_draining_reader
    try:
        yield
    finally:
        del loop.add_reader
