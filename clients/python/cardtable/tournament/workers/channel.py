"""Python objects over the private socket between the runner and one worker.

A worker's first message is its `Setup`. Each later one is a ticket number with an `Assignment`, or
with None to cancel it. The worker sends back each `Forfeit`, and each ticket with its result.
"""

import asyncio
import pickle
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

_LENGTH_BYTES = 4


class Channel(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    async def over(cls, connection: socket.socket) -> Self:
        return cls(*await asyncio.open_connection(sock=connection))

    def send(self, message: object) -> None:
        """It need not wait, since the sets in play bound what is unsent."""
        if not self.writer.is_closing():
            data = pickle.dumps(message)
            self.writer.write(len(data).to_bytes(_LENGTH_BYTES) + data)

    async def messages(self) -> AsyncIterator[Any]:
        """Ends when the other process closes its end, or dies."""
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = int.from_bytes(await self.reader.readexactly(_LENGTH_BYTES))
                yield pickle.loads(await self.reader.readexactly(length))

    def close(self) -> None:
        self.writer.transport.abort()
