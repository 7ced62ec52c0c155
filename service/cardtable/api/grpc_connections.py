"""Accounts for gRPC's connections, which the library does not show to Python.

The library buffers half-sent messages and queued calls before any handler runs, and Python cannot
set its memory quota or close one of its connections. So, on Linux, this module finds the library's
sockets among the process's files, and shuts them down itself.
"""

import asyncio
import os
import socket
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from time import monotonic
from urllib.parse import quote

import structlog

from cardtable.runtime import budget, memory
from cardtable.runtime.accounts import Account, Ledger

_log = structlog.get_logger()

_FORGET_SECONDS = 2
# A few new connections have this much unhandled, and closing them would free nothing.
_INNOCENT_BYTES = 256 * budget.KIB
# `tcpi_bytes_received`, in Linux's `struct tcp_info`.
_BYTES_RECEIVED = struct.Struct("128xQ")


class GrpcConnections:
    def __init__(self, ledger: Ledger) -> None:
        # The port that the library listens on, once it does.
        self.port = 0
        self._ledger = ledger
        self._accounts: dict[str, Account] = {}
        # By peer, the bytes that have reached a handler.
        self._delivered = Counter[str]()
        self._to_close: set[str] = set()

    def account_of(self, peer: str) -> Account:
        account = self._accounts.get(peer)
        if account is None or not account.is_open:
            account = self._ledger.open(
                peer, partial(self._close_soon, peer), budget.GRPC_CONNECTION_BYTES
            )
            self._accounts[peer] = account
        return account

    def note_delivered(self, peer: str, size: int) -> None:
        self._delivered[peer] += size

    async def forget_idle_forever(self) -> None:
        """The library does not say when a connection has ended."""
        while True:
            await asyncio.sleep(_FORGET_SECONDS)
            long_ago = monotonic() - _FORGET_SECONDS
            for peer, account in list(self._accounts.items()):
                is_idle = account.held <= budget.GRPC_CONNECTION_BYTES and not account.watchers
                if is_idle and account.active_at < long_ago:
                    self._accounts.pop(peer).end()
                    del self._delivered[peer]

    def shed_heaviest(self) -> None:
        """Closes the connections that sent three quarters of the bytes that no handler has seen."""
        suspects = []
        for peer, link in self._links():
            info = link.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_RECEIVED.size)
            (received,) = _BYTES_RECEIVED.unpack(info.ljust(_BYTES_RECEIVED.size, b"\0"))
            if weight := self._weight(peer, received):
                suspects.append((weight, peer, link.fileno()))
        total = sum(weight for weight, _, _ in suspects)
        if total < _INNOCENT_BYTES:
            return
        left, closed = total * 3 / 4, 0
        for weight, peer, descriptor in sorted(suspects, reverse=True):
            if left <= 0:
                break
            _shut_down(descriptor, peer)
            left, closed = left - weight, closed + 1
        self._ledger.shed += closed
        _log.warning("memory is near --max-memory-mb", grpc_connections_closed=closed)

    def _weight(self, peer: str, received: int) -> int:
        if peer not in self._accounts:
            return received + budget.GRPC_CONNECTION_BYTES
        # A compressed message delivers more than was received, which must not hide the rest.
        undelivered = max(received - self._delivered[peer], received // 16)
        return undelivered if undelivered > budget.GRPC_WINDOW_BYTES else 0

    def _close_soon(self, peer: str) -> None:
        """One search of the process's files serves all that are closed together."""
        if not self._to_close and memory.HAS_PROC:
            asyncio.get_running_loop().call_soon(self._close)
        self._to_close.add(peer)

    def _close(self) -> None:
        for peer, link in self._links():
            if peer in self._to_close:
                _shut_down(link.fileno(), peer)
        self._to_close.clear()

    def _links(self) -> Iterator[tuple[str, socket.SocketType]]:
        """The library's connections. Each socket is only lent, until the next is asked for."""
        for name in os.listdir("/proc/self/fd"):  # noqa: PTH208
            # It may be no socket, or no connection, or have been closed since.
            with suppress(OSError):
                # The bare type, told what it is, takes a quarter of the time.
                link = socket.SocketType(socket.AF_INET6, socket.SOCK_STREAM, 0, int(name))
                try:
                    if link.getsockname()[1:2] == (self.port,):
                        yield _peer_of(link), link
                finally:
                    link.detach()


def _peer_of(link: socket.SocketType) -> str:
    """The client's address, as the library writes it."""
    host, port, *_ = link.getpeername()
    if ":" in host and not host.startswith("::ffff:"):
        return f"ipv6:{quote(f'[{host}]', safe=':')}:{port}"
    return f"ipv4:{host.removeprefix('::ffff:')}:{port}"


def _shut_down(descriptor: int, peer: str) -> None:
    """The library sees the end, and closes the socket. It may have reused the number by now."""
    with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as link:
        if _peer_of(link) == peer:
            link.shutdown(socket.SHUT_RDWR)
