"""Takes gRPC's clients, and knows each by the name that the library gives its connection."""

import asyncio
import secrets
import socket
import sys
from collections.abc import Callable
from typing import Any

import structlog

from cardtable.api.relay.gate import Gate
from cardtable.api.relay.link import Link
from cardtable.runtime import budget
from cardtable.runtime.accounts import Ledger

_log = structlog.get_logger()

# Linux's abstract sockets cost less than TCP, and need neither a port nor a writable folder.
_HAS_ABSTRACT_SOCKETS = sys.platform == "linux"
_LOOPBACK = "127.0.0.1"
# The client's, and both ends of the one to the library.
_SOCKETS_PER_LINK = 3


class Relay:
    def __init__(self, ledger: Ledger, note_overload: Callable[[], None]) -> None:
        self.gate = Gate(note_overload)
        self.links: dict[str, Link] = {}
        self._ledger = ledger
        self._name = f"cardtable-{secrets.token_hex(8)}"
        self._opened = 0
        # The library is to listen at `address`, and its owner then fills in `port`.
        self.address = f"unix-abstract:{self._name}" if _HAS_ABSTRACT_SOCKETS else f"{_LOOPBACK}:0"
        self.port = 0

    def new_protocol(self) -> asyncio.Protocol:
        return _Client(self)

    def open(self, client: asyncio.Transport) -> tuple[Link, asyncio.Task[None]]:
        """The task connects the link to the library."""
        target: str | tuple[str, int]
        if _HAS_ABSTRACT_SOCKETS:
            self._opened += 1
            inner, target = socket.socket(socket.AF_UNIX), f"\0{self._name}"
            inner.bind(f"{target}-{self._opened}")
            peer = f"{self.address}-{self._opened}"
        else:
            inner, target = socket.socket(), (_LOOPBACK, self.port)
            inner.bind((_LOOPBACK, 0))
            peer = f"ipv4:{_LOOPBACK}:{inner.getsockname()[1]}"
        has_tls = client.get_extra_info("ssl_object") is not None
        size = budget.GRPC_CONNECTION_BYTES + budget.TLS_BYTES * has_tls
        account = self._ledger.open(peer, client.abort, size, _SOCKETS_PER_LINK)
        link = self.links[peer] = Link(client, account, self.gate)

        async def connect() -> None:
            loop = asyncio.get_running_loop()
            try:
                inner.setblocking(False)
                await loop.sock_connect(inner, target)
                await loop.create_connection(lambda: link, sock=inner)
            except OSError:
                inner.close()
                client.abort()

        return link, asyncio.create_task(connect())

    def shed_heaviest(self) -> None:
        """Closes the connections that hold three quarters of what the heavy ones do."""
        links = [link for link in self.links.values() if link.account.is_open]
        weights = {link: link.undelivered + link.account.busy_bytes for link in links}
        heavy = [link for link, weight in weights.items() if weight > budget.LIGHT_BYTES]
        heavy.sort(key=weights.__getitem__)
        left, count = sum(weights[link] for link in heavy) * 3 / 4, len(heavy)
        if left < budget.MIB:
            return
        while left > 0:
            left -= weights[heavy[-1]]
            heavy.pop().account.shed()
        _log.warning("memory is near --max-memory-mb", grpc_connections_closed=count - len(heavy))

    async def close(self, grace_seconds: float) -> None:
        """Follows the library's stop. Clients are given time to read its last replies."""
        give_up_at = asyncio.get_running_loop().time() + grace_seconds
        while self.links and asyncio.get_running_loop().time() < give_up_at:
            await asyncio.sleep(0.005)
        for link in list(self.links.values()):
            link.account.shed()


class _Client(asyncio.Protocol):
    def __init__(self, relay: Relay) -> None:
        self._relay = relay

    def connection_made(self, transport: Any) -> None:
        transport.set_write_buffer_limits(budget.WRITE_BUFFER_BYTES)
        self._link, self._connecting = self._relay.open(transport)

    def data_received(self, data: bytes) -> None:
        self._link.receive(data)

    def pause_writing(self) -> None:
        self._link.client_stalled()

    def resume_writing(self) -> None:
        self._link.client_resumed()

    def connection_lost(self, exc: Exception | None) -> None:
        del self._relay.links[self._link.account.peer]
        self._link.client_left()
