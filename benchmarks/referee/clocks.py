"""What a time bank costs a move, and how late a clock is beside a flood of paced bots."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from benchmarks.referee import load
from benchmarks.referee.backends import (
    AT_ONCE,
    BACKEND_KEY,
    TABLES,
    Club,
    connect,
    cost_of_move,
    ratios,
)
from benchmarks.referee.processes import cardtable
from benchmarks.referee.recorded import record

FLOOD_TABLES, CLOCKS = 5000, 20


async def flood(club: Club) -> None:
    """Tables of bots alone, each of which is due again as soon as it has moved."""
    bots = [{"bot": "random"}] * 4
    for _ in range(FLOOD_TABLES // AT_ONCE):
        rules = {"max_hands": 100, "target_score": 100_000}
        await asyncio.gather(
            *(
                club.batch.new_game("spades", rules, seats=bots, bot_delay_seconds=0.001)
                for _ in range(AT_ONCE)
            )
        )


async def lateness(club: Club, number: int) -> float:
    """Seconds from a deadline to its timeout, by the server's own times."""
    await asyncio.sleep(number / 4)
    game = await club.client.new_game("spades", turn_seconds=1, on_timeout="forfeit")
    async for update in club.client.watch(game.game_id, after=game.view.etag):
        ended = update.events[-1].time
    return (ended.ToMilliseconds() - game.view.deadline.ToMilliseconds()) / 1000


async def latenesses(club: Club) -> list[float]:
    return await asyncio.gather(*(lateness(club, number) for number in range(CLOCKS)))


async def main() -> bool:
    games = record(TABLES, hands=1)
    async with AsyncExitStack() as stack:
        # With its usual allowance of bots' moves, the flood would be throttled anyway.
        settings: dict[str, Any] = {
            "backend_keys": f"club={BACKEND_KEY}",
            "max_bot_moves_per_hour": 10**9,
        }
        club = await connect(stack, stack.enter_context(cardtable(**settings)), BACKEND_KEY)
        plain = partial(cost_of_move, club, games, private=False)
        rated = partial(cost_of_move, club, games, bank_seconds=3600, increment_seconds=2)
        moves = await ratios("a move", plain, rated)
        calm = await latenesses(club)
        await flood(club)
        flooded = await latenesses(club)
    print(f"Seconds that a timeout is late on an idle server: {load.median_and_range(calm)}")
    verdicts = [
        load.verdict("a move in a private game with a bank / in a plain one", moves, maximum=1.15),
        load.verdict("seconds that a timeout is late beside the flood", flooded, maximum=0.5),
    ]
    return all(verdicts)


if __name__ == "__main__":
    load.run(main())
