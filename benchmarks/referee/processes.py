"""The processes under test, and what they have used."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import psutil

from tests.support.ports import accepts_connections, free_port, wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess


class Service(NamedTuple):
    pid: int
    http_port: int
    grpc_address: str = ""
    redis: Any = None
    # Other replicas, whose work counts as this one's.
    other_pids: tuple[int, ...] = ()

    def cpu_seconds(self) -> tuple[float, float]:
        """The servers', over all their threads, and their Redis's."""
        servers = sum(map(_cpu_seconds, (self.pid, *self.other_pids)))
        return servers, _cpu_seconds(self.redis.process.pid) if self.redis else 0

    def memory(self) -> int:
        return psutil.Process(self.pid).memory_info().rss


def _cpu_seconds(pid: int) -> float:
    # Linux's id for another process's CPU clock, which is far finer than /proc's ticks.
    return time.clock_gettime(~pid << 3 | 2)


@contextmanager
def cardtable(appendfsync: str = "everysec", **settings: Any) -> Iterator[Service]:
    """With default settings, its log going to a file, and a Redis with an append-only file."""
    with (
        RedisProcess(f"appendfsync {appendfsync}") as redis,
        ServerProcess(redis_url=redis.url, **settings) as server,
    ):
        yield Service(server.process.pid, server.settings["http_port"], server.grpc_address, redis)


@contextmanager
def on_data_file(**settings: Any) -> Iterator[Service]:
    with ServerProcess(**settings) as server:
        yield Service(server.process.pid, server.settings["http_port"], server.grpc_address)


@contextmanager
def second_replica(first: Service) -> Iterator[Service]:
    with ServerProcess(redis_url=first.redis.url) as server:
        port = server.settings["http_port"]
        yield Service(server.process.pid, port, server.grpc_address, first.redis, (first.pid,))


def empty_server(stack: str) -> AbstractContextManager[Service]:
    return other_server(sys.executable, "-m", "benchmarks.referee.empty", stack)


@contextmanager
def other_server(*command: str, env: dict[str, str] | None = None) -> Iterator[Service]:
    """Runs a command that takes a port as its last argument."""
    port = free_port()
    with subprocess.Popen([*command, str(port)], env=env) as process:
        try:
            wait_until(lambda: accepts_connections(port), f"{command} to listen")
            yield Service(process.pid, port, f"127.0.0.1:{port}")
        finally:
            process.kill()
