"""What each of a table's 1,000 spectators costs per move, beside a bare write on the same stack."""

import argparse
import asyncio
import statistics
from contextlib import AsyncExitStack

import grpc

from benchmarks.referee import load
from benchmarks.referee.live_tables import EventStream, GrpcStream
from benchmarks.referee.processes import Service, cardtable, empty_server
from benchmarks.referee.recorded import record
from benchmarks.referee.tables import RestTable, UnaryTable

SPECTATORS, MOVES_PER_ROUND = 1000, 7


class Audience:
    """A table and its spectators."""

    def __init__(self, service: Service) -> None:
        self.costs_us: list[float] = []
        self._service = service

    async def open(self, stack: AsyncExitStack, transport: str, hands: int) -> None:
        (game,), service = record(1, hands), self._service
        self._streams: list[EventStream | GrpcStream] = []
        self._table: RestTable | UnaryTable
        if transport == "SSE":
            self._table = RestTable(game, service)
            await self._table.open()
            for _ in range(SPECTATORS):
                self._streams.append(stream := EventStream())
                await stream.open(service.http_port)
                stream.watch(self._table.game_id)
                stack.callback(stream.writer.close)
        else:
            # Spectators share no connection, so no two updates share a write.
            own_connection = [("grpc.use_local_subchannel_pool", 1)]
            channel, *others = [
                await stack.enter_async_context(
                    grpc.aio.insecure_channel(service.grpc_address, own_connection)
                )
                for _ in range(SPECTATORS + 1)
            ]
            self._table = UnaryTable(game, channel)
            await self._table.open()
            self._streams += [GrpcStream(other, self._table.game_id) for other in others]
        await self._hear()

    async def measure(self) -> None:
        """The move's own cost is shared among the spectators too."""
        cost = await load.cost_of(self._service, [self._table], self.play())
        self.costs_us.append(cost.total_us / SPECTATORS)

    async def play(self) -> None:
        for _ in range(MOVES_PER_ROUND):
            await self._table.step()
            await self._hear()

    async def _hear(self) -> None:
        await asyncio.gather(*(stream.next_update() for stream in self._streams))


async def compare(transport: str, rounds: int) -> bool:
    async with AsyncExitStack() as stack:
        ours = Audience(stack.enter_context(cardtable()))
        bare = Audience(stack.enter_context(empty_server("http" if transport == "SSE" else "grpc")))
        for audience in (ours, bare):
            await audience.open(stack, transport, hands=rounds // 7 + 1)
            await audience.play()
        for _ in range(rounds):
            await ours.measure()
            await bare.measure()
    print(
        f"\n{transport}, µs for each of {SPECTATORS:,} spectators per move: "
        f"{load.median_and_range(ours.costs_us)}; "
        f"a bare write, {load.median_and_range(bare.costs_us)}"
    )
    ratios = [our / their for our, their in zip(ours.costs_us, bare.costs_us, strict=True)]
    is_near_bare = load.verdict(f"{transport} spectator / bare write", ratios, maximum=2)
    return is_near_bare or statistics.median(ours.costs_us) < 25


async def main(transports: list[str], rounds: int) -> bool:
    return all([await compare(transport, rounds) for transport in transports])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row", action="append", choices=["SSE", "gRPC"], help="Default: both.")
    parser.add_argument("--rounds", type=int, default=7, help="Default: 7.")
    arguments = parser.parse_args()
    load.run(main(arguments.row or ["SSE", "gRPC"], arguments.rounds))
