"""Plays ordinary tables, over REST and gRPC, beside each heavy caller in turn.

It fails unless the replica stays under the cap on memory, the tables get no error, and the whole
server process uses less than the aim in CPU time while each table's median move waits.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any

from benchmarks.fairness.callers import SCENARIOS, Scenario
from benchmarks.fairness.ordinary import MEMORY_CAP_MB, OrdinaryTable, allow_many_files, peak_mb
from benchmarks.referee.processes import Service
from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.wire import Grpc, Rest

CPU_AIM_MS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SCENARIOS, help="may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="of each caller's size")
    parser.add_argument("--seconds", type=float, default=15, help="of load, in most scenarios")
    options = parser.parse_args()
    allow_many_files()
    met = []
    for name in options.only or SCENARIOS:
        size = max(1, round(SCENARIOS[name].size * options.scale))
        print(f"{name}, size {size:,}", flush=True)
        met.append(measure(SCENARIOS[name]._replace(size=size), options.seconds))
    sys.exit(not all(met))


def measure(scenario: Scenario, seconds: float) -> bool:
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        store: dict[str, Any] = {}
        if scenario.uses_redis:
            store = {"redis_url": stack.enter_context(RedisProcess()).url}
        server = stack.enter_context(ServerProcess(**store))
        port, is_on, reports = server.settings["http_port"], context.Event(), context.SimpleQueue()
        # Its own process, so that its work does not delay the ordinary tables' clients.
        caller = context.Process(
            target=scenario.run, args=(reports, server.grpc_address, port, seconds, is_on)
        )
        tables = _open_tables(server, stack)
        caller.start()
        stack.callback(caller.kill)
        wait_until(lambda: is_on.is_set() or not caller.is_alive(), "the load", timeout=300)
        peak = peak_mb(server.process.pid)
        if scenario.replaces_replica:
            server.kill()
            tables = _open_tables(server.start(), stack)

        def goes_on() -> bool:
            return is_on.is_set() and caller.is_alive() and peak <= MEMORY_CAP_MB

        service = Service(server.process.pid, port)
        with ThreadPoolExecutor() as threads:
            plays = [threads.submit(table.play, service, goes_on) for table in tables.values()]
            while goes_on():
                time.sleep(0.1)
                peak = max(peak, peak_mb(service.pid))
            lives = server.process.poll() is None and peak <= MEMORY_CAP_MB
            if not lives:
                server.process.kill()
        for play in plays:
            play.result()
        caller.join(10)
        outcomes = None if reports.empty() else reports.get()
    print(f"  the caller's outcomes: {outcomes}")
    print(f"  peak memory {peak} MB (cap {MEMORY_CAP_MB}): {_verdict(lives)}")
    return all([lives, outcomes is not None, *(_report(*each) for each in tables.items())])


def _open_tables(server: Any, stack: ExitStack) -> dict[str, OrdinaryTable]:
    apis = {"REST": Rest(server), "gRPC": Grpc(server)}
    return {name: OrdinaryTable(stack.enter_context(closing(api))) for name, api in apis.items()}


def _report(transport: str, table: OrdinaryTable) -> bool:
    cpu_ms = statistics.median(table.cpu_seconds) * 1000
    is_met = cpu_ms < CPU_AIM_MS and not table.errors
    print(
        f"  {transport}: {len(table.waits)} moves, errors {dict(table.errors) or 'none'}, "
        f"median CPU {cpu_ms:.1f} ms (aim {CPU_AIM_MS}), longest wait {max(table.waits):.2f} s: "
        f"{_verdict(is_met)}",
        flush=True,
    )
    return is_met


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


if __name__ == "__main__":
    main()
