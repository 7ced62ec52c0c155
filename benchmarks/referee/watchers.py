"""10,000 idle watchers on one process, over gRPC and over SSE, and watchers that do not read."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

import grpc
import psutil

from benchmarks.referee import load
from benchmarks.referee.live_tables import EventStream, GrpcStream
from benchmarks.referee.processes import Service, cardtable
from cardtable.client import AsyncClient, CreatedGame

GAMES, CHANNELS, STALLED = 2500, 100, 10
WATCHERS = 4 * GAMES


class Watcher(NamedTuple):
    next_update: Callable[[], Awaitable[object]]
    close: Callable[[], object]


Opener = Callable[[str, str], Awaitable[Watcher]]


async def over_sse(service: Service, game_id: str, token: str) -> Watcher:
    stream = EventStream()
    await stream.open(service.http_port)
    stream.watch(game_id, token)
    await stream.next_update()
    return Watcher(stream.next_update, stream.writer.transport.abort)


async def over_grpc(channels: list[grpc.aio.Channel], game_id: str, token: str) -> Watcher:
    stream = GrpcStream(channels[hash(game_id) % len(channels)], game_id, token)
    await stream.next_update()
    return Watcher(stream.next_update, stream.call.cancel)


async def open_all(opener: Opener, games: list[CreatedGame]) -> list[Watcher]:
    return await asyncio.gather(*(opener(g.game_id, token) for g in games for token in g.tokens))


async def idle_watchers(name: str, service: Service, client: AsyncClient, opener: Opener) -> bool:
    async with client.batch() as batch:
        games = await asyncio.gather(*(batch.new_game("spades") for _ in range(GAMES)))
        before = service.memory()
        watchers = await open_all(opener, games)
        cpu_before = sum(service.cpu_seconds())
        await asyncio.sleep(15)
        idle_load = (sum(service.cpu_seconds()) - cpu_before) / 15
        each_kb = (service.memory() - before) / WATCHERS / 1000
        sockets = psutil.Process(service.pid).net_connections()
        to_redis = sum(bool(s.raddr and s.raddr.port == service.redis.port) for s in sockets)

        for watcher in watchers:
            watcher.close()
        started = time.perf_counter()
        watchers = await open_all(opener, games)
        back_in = time.perf_counter() - started
        await asyncio.gather(*(batch.bid(game.game_id, game.tokens[0], 3) for game in games))
        async with asyncio.timeout(120):
            await asyncio.gather(*(watcher.next_update() for watcher in watchers))
    for watcher in watchers:
        watcher.close()
    print(
        f"{name}: {WATCHERS:,} idle watchers take {idle_load:.0%} of a core. After reconnecting "
        f"at once all were back in {back_in:.1f} s, and each heard the next move."
    )
    return all(
        [
            load.verdict(f"{name}, KB per watcher", [each_kb], maximum=50),
            load.verdict(f"{name}, connections to Redis", [to_redis], maximum=5),
        ]
    )


async def stalled_watchers(
    name: str, service: Service, client: AsyncClient, opener: Opener
) -> bool:
    """Watchers that never read, of a game whose updates come to over 10 MB."""
    rules = {"max_hands": 1000, "target_score": 100_000}
    game = await client.new_game("spades", rules, seats=[{}, *[{"bot": "random"}] * 3])
    watchers = [await opener(game.game_id, "") for _ in range(STALLED)]
    await client.replace_seat(game.game_id, game.host_token, 0, bot="random")
    memory = []
    async for update in client.watch(game.game_id, from_start=True):
        if update.version % 10_000 == 0:
            memory.append(service.memory() / 1e6)
    for watcher in watchers:
        watcher.close()
    print(
        f"{name}: with {STALLED} stalled watchers, MB at each 10,000 versions:", *map(round, memory)
    )
    return load.verdict(
        f"{name}, memory at the last / at 20,000", [memory[-1] / memory[1]], maximum=1.1
    )


async def main() -> bool:
    met = []
    for measure in (idle_watchers, stalled_watchers):
        for name in ("gRPC", "SSE"):
            with cardtable() as service:
                own_connection = [("grpc.use_local_subchannel_pool", 1)]
                channels = [
                    grpc.aio.insecure_channel(service.grpc_address, own_connection)
                    for _ in range(CHANNELS)
                ]
                opener = partial(over_grpc, channels)
                async with AsyncClient(service.grpc_address, attempt_seconds=120) as client:
                    chosen = opener if name == "gRPC" else partial(over_sse, service)
                    met.append(await measure(name, service, client, chosen))
                await asyncio.gather(*(channel.close(None) for channel in channels))
    return all(met)


if __name__ == "__main__":
    load.run(main())
