"""Moves per CPU-second, beside boardgame.io.

The rows of a group play the same recorded games, and take turns a round at a time, so that a
machine whose speed drifts treats them alike. Creating games and connecting are not measured.
"""

import argparse
import asyncio
import statistics
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import grpc

from benchmarks.referee import load
from benchmarks.referee.boardgameio_table import BoardgameTable, boardgameio
from benchmarks.referee.live_tables import GrpcTable, SseTable
from benchmarks.referee.processes import Service, cardtable, second_replica
from benchmarks.referee.recorded import MOVES_PER_HAND, Recording, record
from benchmarks.referee.tables import BatchTable, RestTable, Table, UnaryTable
from cardtable.client import AsyncClient

RIVAL = "boardgame.io"


@dataclass
class Row:
    service: Service
    new_table: Callable[[Recording], Table]
    tables: list[Table] = field(default_factory=list)
    costs: list[load.Cost] = field(default_factory=list)

    async def begin(self, games: list[Recording]) -> None:
        self.tables = list(map(self.new_table, games))
        await load.open_all(self.tables)

    async def play(self, moves: int) -> None:
        await asyncio.gather(*(table.play(moves) for table in self.tables))

    async def finish(self) -> None:
        """Plays the games out, since their final scores show that the work was done."""
        await asyncio.gather(*(table.play(len(table.recording.turns)) for table in self.tables))
        for table in self.tables:
            table.close()
        self.tables = []


Rows: TypeAlias = dict[str, Row]


async def live_rows(stack: AsyncExitStack) -> Rows:
    rival, one = stack.enter_context(boardgameio()), stack.enter_context(cardtable())
    two = stack.enter_context(second_replica(one))
    to_one, to_two = [await _channel(stack, service) for service in (one, two)]
    return {
        RIVAL: Row(rival, lambda game: BoardgameTable(game, rival)),
        "SSE": Row(one, lambda game: SseTable(game, one, one)),
        "SSE, omitView": Row(one, lambda game: SseTable(game, one, one, omit_view=True)),
        "SSE, two replicas": Row(two, lambda game: SseTable(game, one, two)),
        "gRPC": Row(one, lambda game: GrpcTable(game, to_one, to_one)),
        "gRPC, two replicas": Row(two, lambda game: GrpcTable(game, to_one, to_two)),
    }


async def unwatched_rows(stack: AsyncExitStack) -> Rows:
    """Nobody watches cardtable here, while boardgame.io still pushes each move to four seats."""
    rival, service = stack.enter_context(boardgameio()), stack.enter_context(cardtable())
    client = await stack.enter_async_context(AsyncClient(service.grpc_address))
    batch = await stack.enter_async_context(client.batch())
    channel = await _channel(stack, service)
    return {
        RIVAL: Row(rival, lambda game: BoardgameTable(game, rival)),
        "Batch": Row(service, lambda game: BatchTable(game, batch)),
        "REST": Row(service, lambda game: RestTable(game, service)),
        "unary gRPC": Row(service, lambda game: UnaryTable(game, channel)),
    }


async def _channel(stack: AsyncExitStack, service: Service) -> grpc.aio.Channel:
    return await stack.enter_async_context(grpc.aio.insecure_channel(service.grpc_address))


class Group(NamedTuple):
    title: str
    start_rows: Callable[[AsyncExitStack], Awaitable[Rows]]
    tables: int
    # Each table's moves in a round. With None, every round is a new game of one hand.
    moves: int | None
    # Each row's least moves per CPU-second, as a multiple of boardgame.io's.
    aims: dict[str, float]
    left_out: tuple[str, ...] = ()


GROUPS = {
    "short": Group(
        "Live tables, one-hand games", live_rows, 32, None, {"SSE": 0.8, "SSE, omitView": 1}
    ),
    "long": Group(
        "Live tables, long games", live_rows, 32, MOVES_PER_HAND, {}, ("gRPC, two replicas",)
    ),
    "unwatched": Group("Nobody watching cardtable", unwatched_rows, 128, MOVES_PER_HAND // 4, {}),
}


async def measure(group: Group, rows: Rows, rounds: int) -> None:
    one_hand_games = record(group.tables, 1)
    for name, row in rows.items():
        # Node's compiler needs some 7,000 moves before boardgame.io is at its best.
        for _ in range(4 if name == RIVAL else 1):
            await row.begin(one_hand_games[:32])
            await row.finish()
    if group.moves:
        # One hand more, because real tables do not all deal at the same moment.
        games = record(group.tables, -(-group.moves * rounds // MOVES_PER_HAND) + 1)
        for row in rows.values():
            await row.begin(games)
            await asyncio.gather(
                *(t.play(n * 9 % MOVES_PER_HAND) for n, t in enumerate(row.tables))
            )
    for _ in range(rounds):
        for row in rows.values():
            if not group.moves:
                await row.finish()
                await row.begin(one_hand_games)
            playing = row.play(group.moves or MOVES_PER_HAND)
            row.costs.append(await load.cost_of(row.service, row.tables, playing))
    for row in rows.values():
        await row.finish()


def report(group: Group, rows: Rows) -> bool:
    def ratios(name: str) -> list[float]:
        pairs = zip(rows[name].costs, rows[RIVAL].costs, strict=True)
        return [theirs.total_us / ours.total_us for ours, theirs in pairs]

    print(f"\n{group.title}, at {group.tables} tables. Ratios are of moves per CPU-second.\n")
    print(f"| | Server µs | Redis µs | Against {RIVAL} |\n|" + "---|" * 4)
    for name, row in rows.items():
        _, server, redis = map(statistics.median, zip(*row.costs, strict=True))
        against = "" if name == RIVAL else load.median_and_range(ratios(name))
        print(f"| {name} | {server:.0f} | {redis:.0f} | {against} |", flush=True)
    met = [
        load.verdict(f"{name} / {RIVAL}", ratios(name), minimum)
        for name, minimum in group.aims.items()
        if name in rows
    ]
    return all(met)


async def main(groups: list[str], only: list[str] | None, rounds: int) -> bool:
    met = []
    for group in map(GROUPS.__getitem__, groups):
        async with AsyncExitStack() as stack:
            rows = {
                name: row
                for name, row in (await group.start_rows(stack)).items()
                if name == RIVAL or (name in only if only else name not in group.left_out)
            }
            if len(rows) == 1:
                raise SystemExit(f'"{group.title}" has no such row. Name its group with --group.')
            await measure(group, rows, rounds)
            met.append(report(group, rows))
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="append", choices=GROUPS, help="Default: all.")
    parser.add_argument("--row", action="append", help="A row's name, such as SSE. Default: all.")
    parser.add_argument("--rounds", type=int, default=7, help="About 1,800 moves each. Default: 7.")
    arguments = parser.parse_args()
    load.run(main(arguments.group or list(GROUPS), arguments.row, arguments.rounds))
