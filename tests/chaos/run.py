"""Many games on several replicas while things break. `make chaos` runs it."""

import argparse
import asyncio
import gc
import random
import sys
import time
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple

from cardtable.client import AsyncClient
from tests.chaos.actor import Load
from tests.chaos.bulk_players import BulkPlayers
from tests.chaos.club import Club
from tests.chaos.faults import BY_TOPOLOGY
from tests.chaos.players import Players
from tests.chaos.rig import DataFile, PipedServer, Rig
from tests.chaos.socket_players import SocketPlayers
from tests.chaos.webhook import WebhookBackend
from tests.support.topologies import Cluster, OneName, ReplicatedCluster, Sentinel, Standalone

TOPOLOGIES = {
    "data-file": DataFile,
    "standalone": Standalone,
    "one-name": OneName,
    "sentinel": Sentinel,
    "cluster": Cluster,
    "replicated-cluster": ReplicatedCluster,
}
ACTORS = [Players, BulkPlayers, SocketPlayers]
FULL_LOAD = Load(tables=12, bulk_tables=600, turn_seconds=10)


class Report(NamedTuple):
    counts: Counter
    # The seconds that each fault took, by its name.
    faults: dict
    problems: list


def run_chaos(topology, faults, moves, load, *, actors=ACTORS, replicas=3, env=None, **client):
    """Each fault strikes once, at even steps on the way to `moves` acknowledged moves."""
    report = Report(Counter(), {}, [])
    with ExitStack() as stack:
        store = stack.enter_context(TOPOLOGIES[topology]())
        settings = dict(store.settings, env=env)
        for actor in actors:
            settings |= actor.server_settings
        client["api_key"] = settings.get("api_keys")
        replicas = 1 if isinstance(store, DataFile) else replicas
        servers = [stack.enter_context(PipedServer(**settings)) for _ in range(replicas)]
        rig = Rig(store, servers, load.turn_seconds)

        def break_things():
            _break_things(rig, faults, moves, random.Random(load.seed), report)

        asyncio.run(_play(rig, actors, load, break_things, client))
        for actor in rig.actors:
            report.counts.update(actor.counts)
            report.problems.extend(actor.problems)
        if any("Traceback" in server.log_text() for server in servers):
            report.problems.append("error: a server logged a traceback")
    return report


async def _play(rig, actors, load, break_things, client_options):
    addresses = [server.grpc_address for server in rig.servers]
    async with AsyncClient(addresses, **client_options) as client:
        rig.actors = [actor(client, rig, load) for actor in actors]
        breaking = asyncio.create_task(asyncio.to_thread(break_things))
        await asyncio.gather(*(actor.play_until(breaking.done) for actor in rig.actors))
        await breaking
        await asyncio.gather(*(actor.check() for actor in rig.actors))


def _break_things(rig, faults, moves, chance, report):
    def play_on(share):
        rig.await_moves(max(100, moves * share - rig.acknowledged))

    for number, fault in enumerate(chance.sample(faults, len(faults)), 1):
        play_on(number / (len(faults) + 1))
        started = time.monotonic()
        try:
            fault(rig, chance)
            rig.store.await_health()
        except AssertionError as failure:
            report.problems.append(f"fault: {fault.__name__}: {failure}")
            return
        report.faults[fault.__name__] = time.monotonic() - started
    play_on(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topologies", nargs="*", default=list(TOPOLOGIES))
    parser.add_argument("--moves", type=int, default=200_000, help="at least, for each topology")
    parser.add_argument("--faults", nargs="+", metavar="NAME", help="only these")
    parser.add_argument("--seed", default="1")
    asked = parser.parse_args()
    # The players' garbage has few cycles, and collecting it would take from the servers' CPU time.
    gc.set_threshold(50_000)
    load, moves, problems = FULL_LOAD._replace(seed=asked.seed), 0, 0
    for name in asked.topologies:
        started = time.monotonic()
        faults = [f for f in BY_TOPOLOGY[name] if not asked.faults or f.__name__ in asked.faults]
        report = run_chaos(
            name,
            faults,
            asked.moves,
            load,
            actors=[*ACTORS, Club, WebhookBackend],
            retry_seconds=120,
        )
        counts = ", ".join(f"{count:,} {what}" for what, count in report.counts.most_common())
        print(f"{name}: {counts}, in {time.monotonic() - started:.0f} s")
        struck = (f"{fault} {seconds:.0f} s" for fault, seconds in report.faults.items())
        print(f"  {len(report.faults)} faults: {', '.join(struck)}")
        print(f"  {len(report.problems)} problems", *report.problems[:20], sep="\n  ", flush=True)
        moves, problems = moves + report.counts["moves"], problems + len(report.problems)
    print(f"In all: {moves:,} acknowledged moves, and {problems} problems")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
