"""Listening sockets, and the HTTP server."""

import asyncio
import contextlib
import errno
import socket
from collections.abc import Iterator
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from cardtable.runtime import budget
from cardtable.runtime.accounts import Ledger
from cardtable.server.flags import WrongSetting
from cardtable.server.http_protocol import HttpProtocol, NewSocket
from cardtable.server.settings import Settings

BACKLOG = 8192
# Each connection inherits these, where the system has them.
_TCP_OPTIONS = {
    "TCP_USER_TIMEOUT": budget.UNREAD_SECONDS * 1000,
    # Without it, the kernel would keep megabytes for each client that does not read.
    "TCP_NOTSENT_LOWAT": budget.MAX_KERNEL_UNSENT_BYTES,
}


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def bind(settings: Settings, port_setting: str, shared: bool = False) -> socket.socket:
    """A socket on the setting's port, not yet listening."""
    host, port = settings.host, getattr(settings, port_setting)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with contextlib.ExitStack() as on_failure:
            bound = on_failure.enter_context(socket.socket(family, proto=socket.IPPROTO_TCP))
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            if family == socket.AF_INET6:
                # Whatever the system's default, `::` then takes IPv4 too, as it does for gRPC.
                bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
            if shared:
                bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            bound.bind((host, port))
            on_failure.pop_all()
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES):
            problem = f"cannot listen on port {port}: {error.strerror}"
            raise WrongSetting(port_setting, problem) from None
        raise WrongSetting("host", "it is not an address of this machine") from None
    return bound


def listen(settings: Settings, port_setting: str) -> socket.socket:
    bound = bind(settings, port_setting, settings.workers > 1)
    for name, value in _TCP_OPTIONS.items():
        if hasattr(socket, name):
            bound.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    bound.listen(BACKLOG)
    return bound


class _EmbeddedUvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the replica's to handle."""
        yield


class HttpListener:
    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        app: ASGIApp,
        port_setting: str = "http_port",
        new_socket: NewSocket | None = None,
    ) -> None:
        self._socket = listen(settings, port_setting)
        self.port: int = self._socket.getsockname()[1]
        config = uvicorn.Config(
            app,
            interface="asgi3",
            http=partial(HttpProtocol, ledger, new_socket),  # type: ignore[arg-type]
            ws="none",
            lifespan="off",
            log_config=None,
            # It would log a watch's access_token.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=BACKLOG,
            timeout_keep_alive=budget.IDLE_SECONDS,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
        )
        self._server = _EmbeddedUvicorn(config)

    async def start(self) -> None:
        # Each descriptor gets one accept in a pass of the event loop.
        copies = [self._socket.dup() for _ in range(budget.ACCEPTS_PER_PASS - 1)]
        self._serving = asyncio.create_task(self._server.serve([self._socket, *copies]))
        while not self._server.started:
            if (await asyncio.wait([self._serving], timeout=0.005))[0]:
                await self._serving

    async def stop(self, grace_seconds: float) -> None:
        self._server.should_exit = True
        await asyncio.wait([self._serving], timeout=grace_seconds)
        # uvicorn's own timeout would answer a stalled client with a 500, and log a traceback.
        for connection in list(self._server.server_state.connections):
            connection.transport.abort()
        await self._serving
