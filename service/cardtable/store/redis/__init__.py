"""The Redis store: standalone, Sentinel or Cluster, and Valkey alike."""

from cardtable.runtime.imports import import_without

# redis-py would load OpenTelemetry, for metrics of its own that we never turn on.
import_without("redis", extra="opentelemetry")
