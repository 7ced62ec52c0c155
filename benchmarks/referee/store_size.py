"""How many finished games fit in a gigabyte of Redis, and of a data file."""

import tempfile
from pathlib import Path

from benchmarks.referee import load
from cardtable.client import AsyncClient
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess

GAMES = 100
KINDS = {
    "Spades, classic": ("spades", {}),
    "Spades, partnership": ("spades", {"preset": "partnership"}),
    "Stortok": ("stortok", {}),
}


async def play_games(grpc_address: str, name: str, rules: dict[str, str]) -> None:
    async with AsyncClient(grpc_address) as client:
        for number in range(GAMES):
            seats = [{"bot": "heuristic"}] * 4
            game = await client.new_game(name, rules, seats=seats, seed=str(number))
            assert game.view.HasField("result")


async def bytes_in_redis(config: str, name: str, rules: dict[str, str]) -> int:
    with RedisProcess(config) as redis, ServerProcess(redis_url=redis.url) as server:
        await play_games(server.grpc_address, name, rules)
        store = redis.client()
        return sum(int(store.memory_usage(key, samples=0)) for key in store.scan_iter())


async def bytes_in_data_file(name: str, rules: dict[str, str]) -> int:
    with tempfile.TemporaryDirectory() as folder, ServerProcess(cwd=folder) as server:
        # A clean stop moves the write-ahead log into the file.
        server.stop()
        empty = Path(folder, "cardtable.db").stat().st_size
        await play_games(server.start().grpc_address, name, rules)
        server.stop()
        return Path(folder, "cardtable.db").stat().st_size - empty


async def main() -> bool:
    for kind, (name, rules) in KINDS.items():
        totals = {"data file": await bytes_in_data_file(name, rules)}
        for config in ("list-compress-depth 0", "list-compress-depth 1"):
            totals[config] = await bytes_in_redis(config, name, rules)
        for store, total in totals.items():
            size = total / GAMES
            print(f"{kind}, {store}: {size / 1000:.1f} KB a game, {1e9 / size:,.0f} games per GB")
    return True


if __name__ == "__main__":
    load.run(main())
