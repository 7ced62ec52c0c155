"""One serving process: the one place where its parts are wired, started and stopped."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import NamedTuple

import structlog

from cardtable.api.connect.service import ConnectService
from cardtable.api.dispatch import Dispatcher
from cardtable.api.rest.cors import with_cors
from cardtable.api.rest.pages import Pages
from cardtable.api.rest.routes import Routes
from cardtable.api.websocket.connection import SocketConnection
from cardtable.runtime.accounts import Ledger
from cardtable.runtime.supervisor import supervise
from cardtable.server import backend_keys, flags
from cardtable.server.grpc_listener import GrpcListener
from cardtable.server.listeners import HttpListener, host_and_port
from cardtable.server.metrics import Metrics
from cardtable.server.observer import CallObserver
from cardtable.server.settings import Settings
from cardtable.server.stores import store_for, wrong_setting
from cardtable.server.webhooks import read_webhooks
from cardtable.store.base import StoreMisconfigured
from cardtable.tables.calls.limits import Limits
from cardtable.tables.service import Tables

_log = structlog.get_logger()

_SCRAPE_GRACE_SECONDS = 1


class Addresses(NamedTuple):
    grpc_address: str
    http_url: str
    metrics_url: str | None


class Replica:
    """Make it inside the event loop."""

    def __init__(self, settings: Settings) -> None:
        self.asked_to_stop = asyncio.Event()
        self._settings = settings
        self._metrics = Metrics()
        self._tables = Tables(
            store_for(settings), _limits(settings), self._metrics.lateness.observe
        )
        self._traces = None
        if settings.otlp_endpoint:
            from cardtable.server.traces import Traces

            self._traces = Traces(settings.otlp_endpoint)
        observer = CallObserver(self._metrics, self._traces)
        self._ledger = Ledger(
            self._tables.repository.workload,
            settings.max_memory_mb << 20,
            settings.max_watchers,
            _max_sockets(),
        )
        self._dispatcher = Dispatcher(
            self._tables, self._ledger, observer, settings.max_calls_in_flight
        )

    async def run(self, on_listening: Callable[[Addresses], None]) -> None:
        """Serves until asked to stop, as by SIGTERM, and then drains."""
        for number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(number, self.asked_to_stop.set)
        settings, tables, dispatcher = self._settings, self._tables, self._dispatcher
        async with AsyncExitStack() as at_exit:
            if self._traces:
                at_exit.callback(self._traces.close)
            try:
                await tables.open()
            except StoreMisconfigured as error:
                raise wrong_setting(settings, error) from None
            at_exit.push_async_callback(tables.close)

            pages = Pages(self._why_not_ready)
            origins = flags.cors_origins(settings)
            app = with_cors(Routes(dispatcher, ConnectService(dispatcher, pages)), origins)
            new_socket = partial(SocketConnection, dispatcher, origins)
            http = HttpListener(settings, self._ledger, app, new_socket=new_socket)
            grpc = GrpcListener(settings, dispatcher)
            grpc.health.set_serving(tables.store.reached)
            for task in (
                supervise("readiness", lambda: self._report_readiness(grpc)),
                supervise("metrics", lambda: self._metrics.sample_forever(tables, dispatcher)),
            ):
                at_exit.callback(task.cancel)
            if path := settings.backend_keys_file:
                follow = partial(backend_keys.follow_file, settings, path, tables.backend_keys)
                at_exit.callback(supervise("keys file", follow).cancel)
            metrics_port = await self._serve_metrics(at_exit)
            await asyncio.gather(grpc.start(), http.start())
            _calm_the_collector()
            on_listening(_addresses(settings, grpc.port, http.port, metrics_port))

            await self.asked_to_stop.wait()
            await self._drain(grpc, http)
        _log.info("stopped")

    async def _serve_metrics(self, at_exit: AsyncExitStack) -> int | None:
        """Returns the port, if one is asked for. It stays open while the replica drains."""
        if self._settings.metrics_port is None:
            return None
        app = self._metrics.http_app(self._tables, self._dispatcher)
        listener = HttpListener(self._settings, self._ledger, app, "metrics_port")
        await listener.start()
        at_exit.push_async_callback(listener.stop, _SCRAPE_GRACE_SECONDS)
        return listener.port

    def _why_not_ready(self) -> str:
        if self.asked_to_stop.is_set():
            return "draining"
        # A later outage leaves it ready: callers are better served by a reason than by no pod.
        return "" if self._tables.store.reached else "the store has not been reached"

    async def _report_readiness(self, grpc: GrpcListener) -> None:
        while self._why_not_ready():
            await asyncio.sleep(0.1)
        grpc.health.set_serving(True)

    async def _drain(self, grpc: GrpcListener, http: HttpListener) -> None:
        settings = self._settings
        _log.info("draining", delay_seconds=settings.drain_delay_seconds)
        grpc.health.set_serving(False)
        await asyncio.sleep(settings.drain_delay_seconds)
        self._dispatcher.end_streams()
        grace = settings.shutdown_grace_seconds
        await asyncio.gather(grpc.stop(grace), http.stop(grace))


def _limits(settings: Settings) -> Limits:
    keys = backend_keys.read_keys(settings)
    return Limits(
        game_ttl_seconds=settings.game_ttl_seconds,
        max_live_games=settings.max_live_games,
        max_new_games_per_second=settings.max_new_games_per_second,
        max_seat_changes=settings.max_seat_changes,
        max_bot_moves_per_hour=settings.max_bot_moves_per_hour,
        cache_games=settings.cache_games,
        search_workers=settings.search_workers,
        heartbeat_seconds=settings.heartbeat_seconds,
        api_keys=flags.api_keys(settings),
        backend_keys=keys,
        backend_max_live_games=backend_keys.read_caps(settings, keys),
        backend_webhooks=read_webhooks(settings, keys),
    )


def _max_sockets() -> int:
    """Some file descriptors are left for the store and for new connections."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    most_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if most_files == resource.RLIM_INFINITY else most_files * 7 // 8


def _addresses(
    settings: Settings, grpc_port: int, http_port: int, metrics_port: int | None
) -> Addresses:
    def url(port: int) -> str:
        return f"{'https' if settings.tls_cert else 'http'}://{host_and_port(settings.host, port)}"

    metrics_url = None if metrics_port is None else f"{url(metrics_port)}/metrics"
    return Addresses(host_and_port(settings.host, grpc_port), url(http_port), metrics_url)


def _calm_the_collector() -> None:
    """Makes young collections small, and full ones rare.

    gRPC leaves a cycle of six objects behind each call, and freeing 1,000 objects takes 1 ms.
    A full collection walks every cached game and every watcher.
    """
    gc.freeze()
    gc.set_threshold(3_000, 5, 70)
    gc.enable()
