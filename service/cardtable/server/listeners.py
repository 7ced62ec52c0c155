"""The gRPC and HTTP servers, on their ports."""

import asyncio
import codecs
import contextlib
import errno
import socket
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import grpc
import uvicorn
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from starlette.types import ASGIApp

from cardtable.api.grpc_service import GrpcService
from cardtable.api.methods import SERVICE
from cardtable.api.reflection import add_reflection
from cardtable.runtime import budget
from cardtable.runtime.accounts import Ledger
from cardtable.runtime.memory import guard_forever
from cardtable.runtime.supervisor import supervise
from cardtable.server.flags import WrongSetting
from cardtable.server.http_protocol import HttpProtocol, NewSocket
from cardtable.server.settings import Settings

_BACKLOG = 8192
_QUEUED_SECONDS = 300
# Longer than the longest poll, so that an old connection's end cuts only streams.
_OLD_CONNECTION_GRACE_MS = 70_000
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


class _Health(health.aio.HealthServicer):
    """Its watches can be ended. Otherwise they would hold up a shutdown for its whole grace."""

    def __init__(self) -> None:
        super().__init__()
        self.stopping = asyncio.Event()

    async def Watch(self, request: Any, context: Any) -> None:
        with contextlib.suppress(ExceptionGroup):
            async with asyncio.TaskGroup() as tasks:
                watching = tasks.create_task(super().Watch(request, context))
                await self.stopping.wait()
                watching.cancel()
        context.set_code(grpc.StatusCode.UNAVAILABLE)


def _pem(path: Path) -> bytes:
    """OpenSSL skips the byte-order mark that Windows tools write, but gRPC's TLS does not."""
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


class GrpcListener:
    def __init__(self, settings: Settings, ledger: Ledger, service: GrpcService) -> None:
        shared = settings.workers > 1
        self._server = grpc.aio.server(
            options=[
                # By default a second server would share the port in silence.
                ("grpc.so_reuseport", int(shared)),
                ("grpc.server.max_pending_requests", budget.MAX_GRPC_STREAMS),
                ("grpc.server.max_pending_requests_hard_limit", budget.MAX_GRPC_STREAMS + 1),
                ("grpc.max_concurrent_streams", budget.MAX_GRPC_STREAMS),
                # It would refuse a client that keeps to that cap, while ended calls are cleared up.
                ("grpc.http.overload_protection", 0),
                # After this long in the library's queue, a call gets CANCELLED and no reason.
                ("grpc.server_max_unrequested_time_in_server", _QUEUED_SECONDS),
                ("grpc.http2.bdp_probe", 0),
                ("grpc.http2.lookahead_bytes", budget.GRPC_WINDOW_BYTES),
                ("grpc.max_receive_message_length", budget.MAX_GRPC_MESSAGE_BYTES),
                ("grpc.max_connection_age_ms", settings.max_connection_age_seconds * 1000),
                ("grpc.max_connection_age_grace_ms", _OLD_CONNECTION_GRACE_MS),
                ("grpc.keepalive_time_ms", 60_000),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
            ]
        )
        service.add_to(self._server)
        self._health = _Health()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        add_reflection(self._server, [SERVICE.full_name, health.SERVICE_NAME], ledger.workload)

        # gRPC's own failure to bind names no cause.
        with bind(settings, "grpc_port", shared) as probe:
            address = host_and_port(probe.getsockname()[0], settings.grpc_port)
        try:
            if settings.tls_cert and settings.tls_key:
                pair = (_pem(settings.tls_key), _pem(settings.tls_cert))
                self.port = self._server.add_secure_port(
                    address, grpc.ssl_server_credentials([pair])
                )
            else:
                self.port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise WrongSetting("grpc_port", f"cannot listen on {address}") from None
        self._ledger, self._connections = ledger, service.connections
        self._connections.port = self.port

    async def start(self) -> None:
        await self._server.start()
        self._background = [
            supervise("gRPC accounts", self._connections.forget_idle_forever),
            supervise(
                "memory", partial(guard_forever, self._ledger, self._connections.shed_heaviest)
            ),
        ]

    async def set_serving(self, is_serving: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        for service in ("", SERVICE.full_name):
            await self._health.set(
                service, statuses.SERVING if is_serving else statuses.NOT_SERVING
            )

    async def stop(self, grace_seconds: float) -> None:
        self._health.stopping.set()
        await self._server.stop(grace_seconds)
        for task in self._background:
            task.cancel()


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
        self._socket = bind(settings, port_setting, settings.workers > 1)
        for name, value in _TCP_OPTIONS.items():
            if hasattr(socket, name):
                self._socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        self._socket.listen(_BACKLOG)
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
            backlog=_BACKLOG,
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
