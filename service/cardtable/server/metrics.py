"""Prometheus metrics. No label names a game."""

import asyncio
import contextlib
import os
from functools import cache

from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from cardtable.api.dispatch import Dispatcher
from cardtable.runtime import supervisor
from cardtable.server import logs
from cardtable.store.base import StoreDamaged, StoreUnavailable
from cardtable.tables.service import Tables

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_CALL_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)
_LATENESS_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_SAMPLES_PER_COUNT = 5
# A count asks every shard, so many backends take turns.
_BACKENDS_PER_COUNT = 4


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        own = CollectorRegistry() if SHARED_FOLDER in os.environ else self._registry
        if own is self._registry:
            ProcessCollector(registry=own)
        else:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(name, text, labels, namespace="cardtable", registry=own)

        def gauge(name: str, text: str, mode: str, *labels: str) -> Gauge:
            return Gauge(name, text, labels, "cardtable", registry=own, multiprocess_mode=mode)  # type: ignore[arg-type]

        def histogram(name: str, text: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(name, text, labels, "cardtable", registry=own, buckets=buckets)

        calls = counter("calls", "Calls that have ended.", "method", "transport", "code")
        seconds = histogram(
            "call_seconds", "Time in a call, waits aside.", _CALL_BUCKETS, "method", "transport"
        )
        self.calls = cache(calls.labels)
        self.call_seconds = cache(seconds.labels)
        keyed = counter("backend_calls", "Calls with a backend's key.", "backend", "method", "code")
        self.backend_calls = cache(keyed.labels)
        self.errors = counter("errors", "Calls refused or failed.", "reason")
        self.lateness = histogram(
            "clock_lateness_seconds", "From a deadline to the clock's act.", _LATENESS_BUCKETS
        )
        self._commits = counter("commits", "Changes stored.")
        self._conflicts = counter("conflicts", "Commits that lost a race or had an old snapshot.")
        self._task_failures = counter("task_failures", "Failures of background tasks.")
        self._dropped_lines = counter("log_lines_dropped", "Log lines not written.", "cause")
        self._bulk_running = gauge("bulk_jobs_running", "Bulk jobs under way.", "livesum")
        self._bulk_waiting = gauge("bulk_jobs_waiting", "Bulk jobs in the queue.", "livesum")
        self._in_flight = gauge("calls_in_flight", "Calls in flight.", "livesum")
        self._watchers = gauge("watchers", "Open watches and long polls.", "livesum")
        self._held = gauge("held_bytes", "Memory charged to callers.", "livesum", "use")
        self._shed = counter("connections_shed", "Connections closed to make room.")
        self._live_games = gauge("live_games", "Unfinished games, backends' aside.", "livemax")
        self._backend_live_games = gauge(
            "backend_live_games", "A backend's unfinished games.", "livemax", "backend"
        )
        self._webhook_posts = counter("webhook_posts", "Posts of notices.", "backend", "outcome")
        self._webhook_gaps = counter("webhook_gaps", "Losses of notices not posted.", "backend")
        self._webhook_lag = gauge(
            "webhook_lag_seconds", "The age of the oldest notice not posted.", "livemax", "backend"
        )
        self._store_fullness = gauge(
            "store_fullness_ratio", "The share of the store that is in use.", "livemax"
        )
        self._store_up = gauge(
            "store_up", "0 while the store is failing commands, else 1.", "livemin"
        )

    def http_app(self, tables: Tables, dispatcher: Dispatcher) -> ASGIApp:
        """What the metrics port serves."""

        async def scrape(_: Request) -> Response:
            self._sample(tables, dispatcher)
            return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

        return Router([Route("/metrics", scrape)])

    async def sample_forever(self, tables: Tables, dispatcher: Dispatcher) -> None:
        """A scrape reaches one worker, so the others must have written their figures down."""
        uncounted: list[str] = []
        while True:
            with contextlib.suppress(StoreUnavailable, StoreDamaged):
                self._live_games.set(await tables.store.games.count_live())
                uncounted = uncounted or sorted(tables.backend_keys.names)
                for _ in range(min(len(uncounted), _BACKENDS_PER_COUNT)):
                    backend = uncounted.pop()
                    count = await tables.store.backends.count_live(backend)
                    self._backend_live_games.labels(backend).set(count)
            for _ in range(_SAMPLES_PER_COUNT):
                self._sample(tables, dispatcher)
                await asyncio.sleep(1)

    def _sample(self, tables: Tables, dispatcher: Dispatcher) -> None:
        commits, conflicts = tables.repository.take_counts()
        self._commits.inc(commits)
        self._conflicts.inc(conflicts)
        self._task_failures.inc(supervisor.failures.total())
        supervisor.failures.clear()
        for cause in ("stalled", "failed"):
            self._dropped_lines.labels(cause).inc(logs.dropped.pop(cause, 0))
        self._bulk_running.set(dispatcher.workload.running)
        self._bulk_waiting.set(dispatcher.workload.waiting)
        self._in_flight.set(dispatcher.in_flight)
        self._watchers.set(dispatcher.ledger.places.count)
        ledger = dispatcher.ledger
        self._held.labels("watchers").set(ledger.places.bytes)
        self._held.labels("traffic").set(ledger.traffic)
        self._shed.inc(ledger.shed)
        ledger.shed = 0
        for sender in tables.webhooks:
            for outcome in ("delivered", "failed"):
                self._webhook_posts.labels(sender.backend, outcome).inc(sender.counts[outcome])
            self._webhook_gaps.labels(sender.backend).inc(sender.counts["gaps"])
            self._webhook_lag.labels(sender.backend).set(sender.lag_seconds)
            sender.counts.clear()
        self._store_fullness.set(tables.store.fullness)
        self._store_up.set(tables.store.healthy)
