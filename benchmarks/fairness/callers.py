"""The heavy callers. Each prepares what it needs, and then loads the server in `measured`."""

import asyncio
import itertools
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import grpc

from benchmarks.fairness import raw
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.game_service_pb2_grpc import GameServiceStub
from tests.support.wire import from_rpc_error, from_status

_CALLS_PER_MESSAGE = 512
_BOTS = [{"bot": "heuristic"}] * 4


class Load:
    def __init__(self, grpc_address: str, http_port: int, seconds: float, is_on: Any) -> None:
        self._grpc_address = grpc_address
        self.stub = self.connect()
        self.http_port = http_port
        self.outcomes = Counter[str]()
        self._seconds = seconds
        self._is_on = is_on

    def connect(self) -> Any:
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return GameServiceStub(grpc.aio.insecure_channel(self._grpc_address, options))

    @asynccontextmanager
    async def measured(self, times_as_long: int = 1) -> AsyncIterator[None]:
        """The ordinary tables play while this lasts. It is cut short when its time is up."""
        self._is_on.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds * times_as_long):
                yield
        self._is_on.clear()

    async def new_game(self, hands: int, seats: Any = _BOTS) -> Any:
        return await self.stub.NewGame(api.NewGameRequest(**_spades(hands, seats)))

    def unread_batch(self, calls: Sequence[Any]) -> Any:
        starts = range(0, len(calls), _CALLS_PER_MESSAGE)
        return self.stub.Batch(
            api.BatchRequest(calls=calls[start : start + _CALLS_PER_MESSAGE]) for start in starts
        )

    async def batch(self, calls: Sequence[Any]) -> AsyncIterator[Any]:
        """The results that are not errors."""
        async for reply in self.unread_batch(calls):
            for result in reply.results:
                if result.status.code:
                    self.outcomes[from_status(result.status).reason] += 1
                else:
                    self.outcomes["OK"] += 1
                    yield result

    async def batch_again_and_again(self, calls: Sequence[Any]) -> None:
        async with self.measured():
            while True:
                async for _ in self.batch(calls):
                    pass

    async def flood(self, connections: int, payload: bytes, reads: bool, seconds: float) -> None:
        flood = raw.Flood(False, connections, partial(raw.Monologue, payload, reads))
        sent = await asyncio.to_thread(raw.send, flood, self.http_port, seconds)
        self.outcomes["MB sent"] += sent >> 20

    async def tally(self, call: Awaitable[Any]) -> None:
        try:
            await call
            self.outcomes["OK"] += 1
        except grpc.aio.AioRpcError as error:
            refused = from_rpc_error(error)
            self.outcomes[refused.reason or refused.status] += 1


def _spades(hands: int, seats: Any = _BOTS) -> dict[str, Any]:
    return {"spades": {"max_hands": hands, "target_score": 100_000}, "seats": seats}


def _forever() -> Awaitable[object]:
    return asyncio.Event().wait()


async def bot_tables(load: Load, size: int) -> None:
    await load.batch_again_and_again([{"new_game": _spades(1000)}] * size)


async def abandoned_bot_tables(load: Load, size: int) -> None:
    """`NewGame` would not store so many, so each gets its last bot afterwards."""
    created = load.batch([{"new_game": _spades(1000, [{}, *_BOTS[1:]])}] * size)
    handovers = [
        {
            "token": result.new_game.host_token,
            "replace_seat": {"game_id": result.new_game.game_id, "seat": 0, "bot": "random"},
        }
        async for result in created
    ]
    async for _ in load.batch(handovers):
        if load.outcomes.total() >= 2 * size - 4:
            break
    async with load.measured():
        await _forever()


async def record_batch(load: Load, size: int) -> None:
    # Logs are never cached, so reading a few games often costs as much as reading many.
    games = [await load.new_game(17) for _ in range(8)]
    calls = [{"token": game.host_token, "get_record": {"game_id": game.game_id}} for game in games]
    await load.batch_again_and_again([calls[number % len(calls)] for number in range(size)])


async def record_calls(load: Load, size: int) -> None:
    game = await load.new_game(100)
    request = api.GetRecordRequest(game_id=game.game_id)
    metadata = [("authorization", f"Bearer {game.host_token}")]
    calls = (load.stub.GetRecord(request, metadata=metadata) for _ in range(size))
    tallies = [asyncio.create_task(load.tally(call)) for call in calls]
    # Making the calls takes the client a while, in which the server is idle.
    await asyncio.wait(tallies, return_when=asyncio.FIRST_COMPLETED)
    async with load.measured(times_as_long=3):
        await asyncio.gather(*tallies)


async def unread_pages(load: Load, size: int) -> None:
    game = await load.new_game(20)
    page = {"game_id": game.game_id, "from_start": True, "page_size": 1000, "wait": {"seconds": 1}}
    async with load.measured():
        _stream = load.unread_batch([{"list_updates": page}] * size)
        await _forever()


async def unread_watches(load: Load, size: int) -> None:
    request = api.WatchRequest(game_id=(await load.new_game(20)).game_id, from_start=True)
    streams = [load.stub.Watch(request) for _ in range(size)]
    await streams[0].read()
    async with load.measured():
        await _forever()


async def search_tables(load: Load, size: int) -> None:
    async with load.measured(times_as_long=3):
        async for _ in load.batch([{"new_game": _spades(17, [{"bot": "search"}] * 4)}] * size):
            pass
        await _forever()


async def seat_changes(load: Load, size: int) -> None:
    game = await load.new_game(1, [{}] * 4)
    change = {"game_id": game.game_id, "seat": 1, "new_token": True}
    await load.batch_again_and_again([{"token": game.host_token, "replace_seat": change}] * size)


async def data_file(load: Load, size: int) -> None:
    async def whole_games() -> None:
        for _ in range(size // 200):
            await load.tally(load.new_game(17))

    async def resigned_games() -> None:
        for _ in range(size // _CALLS_PER_MESSAGE):
            created = load.batch([{"new_game": {"spades": {}}}] * _CALLS_PER_MESSAGE)
            games = [result.new_game async for result in created]
            calls = [{"token": g.seats[0].token, "resign": {"game_id": g.game_id}} for g in games]
            async for _ in load.batch(calls):
                pass

    async with load.measured(times_as_long=10):
        await asyncio.gather(whole_games(), resigned_games())


async def half_sent_uploads(load: Load, size: int) -> None:
    upload = b"POST /v1/games HTTP/1.1\r\ncontent-length: 1048576\r\n\r\n" + b" " * 1048575
    writers = []
    async with load.measured():
        for _ in range(size):
            _, writer = await asyncio.open_connection("127.0.0.1", load.http_port)
            writers.append(writer)
            writer.write(upload)
            # The server closes the heaviest connections, which may include this one.
            with suppress(ConnectionError):
                await writer.drain()
            load.outcomes["sent"] += 1


async def refused_bodies(load: Load, size: int) -> None:
    """Half have as many values as a body may, and half are a whole MiB of them."""
    async with load.measured():
        for values in itertools.cycle((30_000, 349_000)):
            body = b'{"x":[' + b",".join([b"[]"] * values) + b"]}"
            head = b"POST /v1/games HTTP/1.1\r\ncontent-length: %d\r\n\r\n" % len(body)
            await load.flood(size, head + body, reads=True, seconds=0.5)


async def polls_on_one_stream(load: Load, size: int) -> None:
    """It fails if a spectator of another table is refused a place."""
    crowded, other = [await load.new_game(1, [{}] * 4) for _ in range(2)]
    poll = {"game_id": crowded.game_id, "after": crowded.view.etag, "wait": {"seconds": 60}}
    other_channel = load.connect()
    async with load.measured():
        _stream = load.unread_batch(
            [{"token": crowded.seats[0].token, "list_updates": poll}] * size
        )
        while True:
            request = api.ListUpdatesRequest(game_id=other.game_id, after=other.view.etag)
            request.wait.FromMilliseconds(100)
            await other_channel.ListUpdates(request)
            load.outcomes["polls at another table"] += 1


async def pipelined_requests(load: Load, size: int) -> None:
    game = await load.new_game(1, [{}] * 4)
    watch = b"GET /v1/games/%b/watch HTTP/1.1\r\n\r\n" % game.game_id.encode()
    async with load.measured():
        while True:
            await load.flood(size, watch + b"GET /healthz HTTP/1.1\r\n\r\n" * 990, False, seconds=3)


class Scenario(NamedTuple):
    caller: Callable[[Load, int], Awaitable[None]]
    size: int
    uses_redis: bool = True
    # Whether the load is measured on a new replica, after the first is killed.
    replaces_replica: bool = False

    def run(self, reports: Any, *load_arguments: Any) -> None:
        async def call() -> None:
            load = Load(*load_arguments)
            await self.caller(load, self.size)
            reports.put(dict(load.outcomes))

        asyncio.run(call())


SCENARIOS = {
    scenario.caller.__name__.replace("_", "-"): scenario
    for scenario in (
        Scenario(bot_tables, 1280),
        Scenario(abandoned_bot_tables, 960, replaces_replica=True),
        Scenario(record_batch, 5120),
        Scenario(record_calls, 20_000),
        Scenario(unread_pages, 20_000),
        Scenario(unread_watches, 5000),
        Scenario(search_tables, 30_000),
        Scenario(seat_changes, 100_000),
        Scenario(data_file, 80_000, uses_redis=False),
        Scenario(half_sent_uploads, 3000),
        Scenario(refused_bodies, 40),
        Scenario(polls_on_one_stream, 25_000),
        Scenario(pipelined_requests, 2000),
    )
}
