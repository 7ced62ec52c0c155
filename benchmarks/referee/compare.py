"""Moves per CPU-second, beside boardgame.io.

The rows of a group play the same recorded games, and take turns a round at a time, so that a
machine whose speed drifts treats them alike. With one-hand games, creating each game and starting
its watches is measured too.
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
from benchmarks.referee.boardgameio_table import BoardgameDeltaTable, BoardgameTable, boardgameio
from benchmarks.referee.live_tables import GrpcTable, LiveTable, SseTable
from benchmarks.referee.processes import Service, cardtable, second_replica
from benchmarks.referee.recorded import MOVES_PER_HAND, Recording, record
from benchmarks.referee.socket_tables import SharedStreamTable, SocketTable
from benchmarks.referee.tables import BatchTable, RestTable, Table, UnaryTable
from cardtable.client import AsyncClient, Batch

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

    async def measure_new_games(self) -> None:
        tables = [table for table in self.tables if isinstance(table, LiveTable)]
        for table in tables:
            table.moves_made = 0
        self.costs.append(await load.cost_of(self.service, tables, _play_again(tables)))

    async def finish(self) -> None:
        """Plays the games out, since their final scores show that the work was done."""
        await asyncio.gather(*(table.play(len(table.recording.turns)) for table in self.tables))
        for table in self.tables:
            table.close()
        self.tables = []


async def _play_again(tables: list[LiveTable]) -> None:
    await asyncio.gather(*(table.play_again() for table in tables))


Rows: TypeAlias = dict[str, Row]


async def live_rows(stack: AsyncExitStack) -> Rows:
    rival, one = stack.enter_context(boardgameio()), stack.enter_context(cardtable())
    two = stack.enter_context(second_replica(one))
    lean_rival = stack.enter_context(boardgameio(delta_state=True))
    channel, batch = await _channel(stack, one), await _batch(stack, one)
    return {
        RIVAL: Row(rival, lambda game: BoardgameTable(game, rival)),
        "deltaState": Row(lean_rival, lambda game: BoardgameDeltaTable(game, lean_rival)),
        "socket": Row(one, lambda game: SocketTable(game, [one], "VIEWS_ALWAYS")),
        "socket, my turn": Row(one, lambda game: SocketTable(game, [one], "VIEWS_MY_TURN")),
        "socket, no views": Row(one, lambda game: SocketTable(game, [one], "VIEWS_NONE")),
        "socket, two replicas": Row(
            two, lambda game: SocketTable(game, [one, two], "VIEWS_ALWAYS")
        ),
        "one stream, no views": Row(one, lambda game: SharedStreamTable(game, batch)),
        "SSE": Row(one, lambda game: SseTable(game, one, one)),
        "gRPC": Row(one, lambda game: GrpcTable(game, channel, channel)),
    }


async def unwatched_rows(stack: AsyncExitStack) -> Rows:
    """Nobody watches cardtable here, while boardgame.io still pushes each move to four seats."""
    rival, service = stack.enter_context(boardgameio()), stack.enter_context(cardtable())
    channel, batch = await _channel(stack, service), await _batch(stack, service)
    return {
        RIVAL: Row(rival, lambda game: BoardgameTable(game, rival)),
        "Batch": Row(service, lambda game: BatchTable(game, batch)),
        "REST": Row(service, lambda game: RestTable(game, service)),
        "unary gRPC": Row(service, lambda game: UnaryTable(game, channel)),
    }


async def _channel(stack: AsyncExitStack, service: Service) -> grpc.aio.Channel:
    return await stack.enter_async_context(grpc.aio.insecure_channel(service.grpc_address))


async def _batch(stack: AsyncExitStack, service: Service) -> Batch:
    client = await stack.enter_async_context(AsyncClient(service.grpc_address))
    return await stack.enter_async_context(client.batch())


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
        "Live tables, one-hand games",
        live_rows,
        32,
        None,
        {"socket": 1, "socket, no views": 1.5, "one stream, no views": 1.5},
    ),
    "long": Group("Live tables, long games", live_rows, 32, MOVES_PER_HAND, {}, ("SSE", "gRPC")),
    "unwatched": Group("Nobody watching cardtable", unwatched_rows, 128, MOVES_PER_HAND // 4, {}),
}


async def measure(group: Group, rows: Rows, rounds: int) -> None:
    one_hand_games = record(32, 1)
    for row in rows.values():
        # Node's compiler needs some 7,000 moves before boardgame.io is at its best.
        for _ in range(1 if row.service.redis else 4):
            await row.begin(one_hand_games)
            await row.finish()
    if group.moves:
        await _measure_long_games(rows, rounds, group.tables, group.moves)
    else:
        for row in rows.values():
            await row.begin(one_hand_games)
            await row.play(MOVES_PER_HAND)
        for _ in range(rounds):
            for row in rows.values():
                await row.measure_new_games()
    for row in rows.values():
        await row.finish()


async def _measure_long_games(rows: Rows, rounds: int, tables: int, moves: int) -> None:
    # One hand more, because real tables do not all deal at the same moment.
    games = record(tables, -(-moves * rounds // MOVES_PER_HAND) + 1)
    for row in rows.values():
        await row.begin(games)
        await asyncio.gather(*(t.play(n * 9 % MOVES_PER_HAND) for n, t in enumerate(row.tables)))
    for _ in range(rounds):
        for row in rows.values():
            row.costs.append(await load.cost_of(row.service, row.tables, row.play(moves)))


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
