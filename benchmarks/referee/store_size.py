"""How many finished games fit in a gigabyte of Redis."""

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


async def bytes_per_game(config: str, name: str, rules: dict[str, str]) -> float:
    with RedisProcess(config) as redis, ServerProcess(redis_url=redis.url) as server:
        async with AsyncClient(server.grpc_address) as client:
            for number in range(GAMES):
                seats = [{"bot": "heuristic"}] * 4
                game = await client.new_game(name, rules, seats=seats, seed=str(number))
                assert game.view.HasField("result")
        store = redis.client()
        sizes: list[int] = [store.memory_usage(key, samples=0) for key in store.scan_iter()]
        return sum(sizes) / GAMES


async def main() -> bool:
    for kind, (name, rules) in KINDS.items():
        for config in ("list-compress-depth 0", "list-compress-depth 1"):
            size = await bytes_per_game(config, name, rules)
            print(f"{kind}, {config}: {size / 1000:.1f} KB a game, {1e9 / size:,.0f} games per GB")
    return True


if __name__ == "__main__":
    load.run(main())
