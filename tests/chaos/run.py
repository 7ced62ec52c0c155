"""Many games on several replicas while things break. `make chaos` runs it."""

import argparse
import asyncio
import itertools
import random
import sys
import time
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple

from cardtable.client import AsyncClient
from tests.chaos.faults import BY_TOPOLOGY, drop_replies
from tests.chaos.players import Players
from tests.support.lossy_proxy import LossyProxy
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.topologies import Cluster, Sentinel, Standalone

TOPOLOGIES = {"standalone": Standalone, "sentinel": Sentinel, "cluster": Cluster}


class Rig(NamedTuple):
    redis: object
    servers: list
    proxy: LossyProxy | None


class Report(NamedTuple):
    acknowledged: int
    games: int
    races: int
    cancelled: int
    faults: Counter
    problems: list


def run_chaos(topology, faults, moves, *, seed="1", tables=20, replicas=3, env=None, **client):
    """Goes on until each fault has happened and `moves` moves are acknowledged.

    The seed fixes the faults' order and the tables' choices, but not how they interleave.
    """
    with ExitStack() as stack:
        redis, proxy = stack.enter_context(TOPOLOGIES[topology]()), None
        settings = dict(redis.settings, env=env)
        if drop_replies in faults:
            proxy = stack.enter_context(LossyProxy(redis.nodes[0].port))
            settings["redis_url"] = f"redis://127.0.0.1:{proxy.port}"
        servers = [stack.enter_context(ServerProcess(**settings)) for _ in range(replicas)]
        report = asyncio.run(_play(Rig(redis, servers, proxy), faults, moves, seed, tables, client))
        if any("Traceback" in server.log_text() for server in servers):
            report.problems.append("error: a server logged a traceback")
        return report


async def _play(rig, faults, moves, seed, tables, client_options):
    addresses = [server.grpc_address for server in rig.servers]
    async with AsyncClient(addresses, **client_options) as client, client.batch() as batch:
        players = Players(client, batch)
        breaking = asyncio.create_task(
            asyncio.to_thread(_break_things, rig, faults, players, moves, random.Random(seed))
        )
        chances = [random.Random(f"{seed}/{table}") for table in range(tables)]
        await asyncio.gather(*(players.play_until(breaking.done, chance) for chance in chances))
        done = await breaking
        await players.check()
    games = len(players.ledgers)
    return Report(
        players.acknowledged, games, players.races, players.cancelled, done, players.problems
    )


def _break_things(rig, faults, players, moves, chance):
    def await_moves(count):
        goal = players.acknowledged + count
        wait_until(lambda: players.acknowledged >= goal, "play to go on", timeout=120)

    done = Counter()
    shuffled = (chance.sample(faults, len(faults)) for _ in itertools.count())
    for fault in itertools.chain.from_iterable(shuffled):
        await_moves(max(100, moves // 50))
        if len(done) == len(faults) and players.acknowledged >= moves:
            break
        fault(rig, chance)
        rig.redis.await_health()
        done[fault.__name__] += 1
    return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topologies", nargs="*", default=list(TOPOLOGIES))
    parser.add_argument("--moves", type=int, default=100_000, help="at least, for each topology")
    parser.add_argument("--seed", default="1")
    asked, failed = parser.parse_args(), False
    for name in asked.topologies:
        started = time.monotonic()
        report = run_chaos(
            name, BY_TOPOLOGY[name], asked.moves, seed=asked.seed, tables=100, retry_seconds=120
        )
        print(
            f"{name}: {report.acknowledged:,} moves acknowledged in {report.games:,} games, with "
            f"{report.races:,} races and {report.cancelled:,} cancelled calls, "
            f"in {time.monotonic() - started:.0f} s"
        )
        print(f"  {report.faults.total()} faults: {dict(sorted(report.faults.items()))}")
        print(f"  {len(report.problems)} problems", *report.problems[:20], sep="\n  ", flush=True)
        failed |= bool(report.problems)
    sys.exit(failed)


if __name__ == "__main__":
    main()
