"""The gRPC server, behind its relay."""

import asyncio
import ssl
from functools import partial

import grpc

from cardtable.api.dispatch import Dispatcher
from cardtable.api.grpc_service import GrpcService
from cardtable.api.health import HEALTH_SERVICE, Health
from cardtable.api.methods import SERVICE
from cardtable.api.reflection import reflection_handler
from cardtable.api.relay.relay import Relay
from cardtable.runtime import budget
from cardtable.runtime.memory import guard_forever
from cardtable.runtime.supervisor import supervise
from cardtable.server.grpc_wakeups import draining_wakeups
from cardtable.server.listeners import BACKLOG, listen
from cardtable.server.settings import Settings

# Longer than the longest poll, so that an old connection's end cuts only streams.
_OLD_CONNECTION_GRACE_MS = 70_000
_LAST_REPLIES_SECONDS = 1.0


class GrpcListener:
    def __init__(self, settings: Settings, dispatcher: Dispatcher) -> None:
        self._socket = listen(settings, "grpc_port")
        self.port: int = self._socket.getsockname()[1]
        self._tls = _tls_context(settings)
        self._ledger = dispatcher.ledger
        with draining_wakeups():
            self._server = server = grpc.aio.server(options=_options(settings))
        self._relay = relay = Relay(self._ledger, dispatcher.note_overload)
        relay.port = server.add_insecure_port(relay.address)
        self.health = Health(relay)
        reflection = reflection_handler(
            [SERVICE.full_name, HEALTH_SERVICE], relay, dispatcher.workload
        )
        # Generic handlers share one queue, which is the one that the relay's gate keeps short.
        server.add_generic_rpc_handlers(
            [GrpcService(dispatcher, relay).handler(), self.health.handler(), reflection]
        )

    async def start(self) -> None:
        await self._server.start()
        self._acceptor = await asyncio.get_running_loop().create_server(
            self._relay.new_protocol, sock=self._socket, backlog=BACKLOG, ssl=self._tls
        )
        guard = partial(guard_forever, self._ledger, self._relay.shed_heaviest)
        self._guarding = supervise("memory", guard)

    async def stop(self, grace_seconds: float) -> None:
        self._acceptor.close()
        self.health.end_watches()
        await self._server.stop(grace_seconds)
        await self._relay.close(_LAST_REPLIES_SECONDS)
        self._guarding.cancel()


def _options(settings: Settings) -> list[tuple[str, int]]:
    return [
        ("grpc.so_reuseport", 0),
        ("grpc.max_concurrent_streams", budget.MAX_GRPC_STREAMS),
        # It would refuse a client that keeps to that cap, while ended calls are cleared up.
        ("grpc.http.overload_protection", 0),
        ("grpc.http2.bdp_probe", 0),
        ("grpc.http2.lookahead_bytes", budget.GRPC_WINDOW_BYTES),
        ("grpc.max_receive_message_length", budget.MAX_GRPC_MESSAGE_BYTES),
        ("grpc.max_connection_age_ms", settings.max_connection_age_seconds * 1000),
        ("grpc.max_connection_age_grace_ms", _OLD_CONNECTION_GRACE_MS),
        ("grpc.keepalive_time_ms", 60_000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
    ]


def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(settings.tls_cert, settings.tls_key)
    context.set_alpn_protocols(["h2"])
    return context
