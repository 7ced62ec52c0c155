"""The data file beside a Redis that also syncs every change, and with few and many games in it."""

from contextlib import AsyncExitStack

from benchmarks.referee import load
from benchmarks.referee.compare import Row
from benchmarks.referee.live_tables import SseTable
from benchmarks.referee.many_games import AT_ONCE, FEW, MANY, ROUNDS, cost_of_play, fill
from benchmarks.referee.processes import Service, cardtable, on_data_file
from benchmarks.referee.recorded import MOVES_PER_HAND, record
from cardtable.client import AsyncClient, Batch

TABLES = 32


async def live_tables() -> bool:
    games = record(TABLES, hands=1)

    async def speed_of(service: Service) -> float:
        row = Row(service, lambda game: SseTable(game, service, service))
        await row.begin(games)
        cost = await load.cost_of(service, row.tables, row.play(MOVES_PER_HAND))
        await row.finish()
        return cost.moves_per_second

    with (
        on_data_file() as embedded,
        cardtable(appendfsync="always") as with_redis,
    ):
        # The first round warms up.
        rounds = [(await speed_of(embedded), await speed_of(with_redis)) for _ in range(ROUNDS + 1)]
    for ours, theirs in rounds[1:]:
        print(f"Moves per second at {TABLES} live tables: {ours:.0f}, and on Redis {theirs:.0f}")
    ratios = [ours / theirs for ours, theirs in rounds[1:]]
    return load.verdict("moves per second, data file / Redis", ratios, minimum=0.7)


async def many_games() -> bool:
    games = record(AT_ONCE, hands=1)
    async with AsyncExitStack() as stack:

        async def server_with(count: int) -> tuple[Service, Batch]:
            # The default cache would hold all of the few games, and five times as many of the rest.
            service = stack.enter_context(on_data_file(cache_games=FEW))
            client = await stack.enter_async_context(AsyncClient(service.grpc_address))
            batch = await stack.enter_async_context(client.batch())
            await fill(batch, games, count)
            return service, batch

        small, large = await server_with(FEW), await server_with(MANY)
        ratios = []
        for _ in range(ROUNDS):
            few, many = await cost_of_play(*small, games), await cost_of_play(*large, games)
            print(f"{FEW:,} games: {few:.0f} µs per move; {MANY:,} games: {many:.0f}")
            ratios.append(many / few)
        few, many = (service.memory() / 1e6 for service, _ in (small, large))
        print(f"The server's memory: {few:.0f} MB, and {many:.0f}")
        return all(
            [
                load.verdict("cost per move with many games / with few", ratios, maximum=1.3),
                load.verdict("memory with many games / with few", [many / few], maximum=1.15),
            ]
        )


async def main() -> bool:
    return all([await live_tables(), await many_games()])


if __name__ == "__main__":
    load.run(main())
