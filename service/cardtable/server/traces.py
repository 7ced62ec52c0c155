"""A span for each call, sent to an OpenTelemetry collector. Needs the `otel` extra."""

import os
import time

from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator


class Traces:
    def __init__(self, endpoint: str) -> None:
        name = os.environ.get("OTEL_SERVICE_NAME", "cardtable")
        self._provider = TracerProvider(resource=Resource.create({"service.name": name}))
        # A collector that is away must not hold up a shutdown for long.
        exporter = OTLPSpanExporter(endpoint, timeout=2)
        self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("cardtable")
        self._propagator = TraceContextTextMapPropagator()

    def add_span(
        self, name: str, traceparent: str, seconds: float, facts: dict[str, str], failed: bool
    ) -> str:
        """Records a call that has just ended, and returns its trace's id."""
        ended_at = time.time_ns()
        span = self._tracer.start_span(
            name,
            self._propagator.extract({"traceparent": traceparent}),
            SpanKind.SERVER,
            {f"cardtable.{key}": value for key, value in facts.items()},
            start_time=ended_at - int(seconds * 1e9),
        )
        if failed:
            span.set_status(StatusCode.ERROR)
        span.end(ended_at)
        return f"{span.get_span_context().trace_id:032x}"

    def close(self) -> None:
        self._provider.shutdown()
