"""A recorded game as frontends play it: each seat has a stream, and moves when that says so."""

import asyncio
from abc import abstractmethod
from typing import Any

import grpc
import orjson

from benchmarks.referee.processes import Service
from benchmarks.referee.recorded import Recording, Turn
from benchmarks.referee.tables import HttpConnection, Table, new_request_id
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import Update

SEATS = range(4)


class LiveTable(Table):
    """Its seats connect once, and keep their connections from game to game."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        # For each seat, the last update that it got, and how many moves it has heard of.
        self.latest: list[Any] = []
        self._heard = [0 for _ in SEATS]

    async def open(self) -> None:
        await self.connect()
        self.latest = await self.start_game()

    async def play_again(self) -> None:
        """Creates a new game with the same deal, has each seat watch it, and plays it out."""
        self._heard = [0 for _ in SEATS]
        self.latest = await self.start_game()
        await self.play(len(self.recording.turns))

    async def play(self, moves: int) -> None:
        """Returns once every seat has heard of every move."""
        goal = min(self.moves_made + moves, len(self.recording.turns))
        await asyncio.gather(*(self._sit(seat, goal) for seat in SEATS))
        if self.next_turn is None:
            for update in self.latest:
                self.check_scores(update)

    async def _sit(self, seat: int, goal: int) -> None:
        while self._heard[seat] < goal:
            if self.is_to_move(seat):
                turn = self.recording.turns[self.moves_made]
                if turn.seat != seat or self._heard[seat] != self.moves_made:
                    raise AssertionError(f"{type(self).__name__} gave the wrong seat the turn")
                self.moves_made += 1
                await self.move(turn)
            self.latest[seat] = await self.next_update(seat)
            self._heard[seat] += 1

    async def connect(self) -> None:
        """Opens the connections that are the table's own."""

    @abstractmethod
    async def start_game(self) -> list[Any]:
        """Returns each seat's first update."""

    @abstractmethod
    async def next_update(self, seat: int) -> Any: ...

    @abstractmethod
    def is_to_move(self, seat: int) -> bool:
        """By the seat's latest update."""


class EventStream(HttpConnection):
    def watch(self, game_id: str, token: str = "") -> None:
        path = f"/v1/games/{game_id}/watch" + (f"?access_token={token}" if token else "")
        self.writer.write(f"GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n".encode())

    async def next_update(self) -> bytes:
        """Relies on no event being split between two chunks."""
        await self.reader.readuntil(b"\ndata: ")
        return await self.reader.readline()


class SseTable(LiveTable):
    """REST moves with an etag, a request id and an origin, as the web table sends them."""

    def __init__(self, recording: Recording, service: Service, watched: Service) -> None:
        super().__init__(recording)
        self._port, self._watched_port = service.http_port, watched.http_port
        self._callers = [HttpConnection() for _ in SEATS]
        self._streams = [EventStream() for _ in SEATS]

    async def connect(self) -> None:
        for caller, stream in zip(self._callers, self._streams, strict=True):
            await caller.open(self._port)
            await stream.open(self._watched_port)

    async def start_game(self) -> list[bytes]:
        body = {"spades": self.recording.rules, "seed": self.recording.seed}
        created = orjson.loads(await self._callers[0].post("/v1/games", body))
        self._id, self._tokens = created["gameId"], [seat["token"] for seat in created["seats"]]
        for stream, token in zip(self._streams, self._tokens, strict=True):
            stream.watch(self._id, token)
        return [await stream.next_update() for stream in self._streams]

    async def move(self, turn: Turn) -> bytes:
        etag = orjson.loads(self.latest[turn.seat])["etag"]
        body = {turn.action: turn.value, "etag": etag, "requestId": new_request_id()}
        path = f"/v1/games/{self._id}/{'play' if turn.action == 'card' else 'bid'}"
        headers = f"origin: http://localhost\r\nauthorization: Bearer {self._tokens[turn.seat]}"
        return await self._callers[turn.seat].post(path, body, headers)

    async def next_update(self, seat: int) -> bytes:
        return await self._streams[seat].next_update()

    def is_to_move(self, seat: int) -> bool:
        return b'"yourTurn":true' in self.latest[seat]

    def scores_in(self, reply: bytes) -> list[int]:
        scores: list[int] = orjson.loads(reply)["view"]["result"]["points"]
        return scores

    def close(self) -> None:
        for connection in (*self._callers, *self._streams):
            connection.writer.close()


class GrpcStream:
    def __init__(self, channel: grpc.aio.Channel, game_id: str, token: str = "") -> None:
        watch: Any = channel.unary_stream("/cardtable.v1.GameService/Watch")
        request = api.WatchRequest(game_id=game_id).SerializeToString()
        self.call = watch(request, metadata=[("authorization", f"Bearer {token}")] if token else [])

    async def next_update(self) -> Update:
        while (update := Update.FromString(await self.call.read())).heartbeat:
            pass
        return update


class GrpcTable(LiveTable):
    """Unary moves with an etag and a request id, and a `Watch` for each seat."""

    def __init__(
        self, recording: Recording, channel: grpc.aio.Channel, watched: grpc.aio.Channel
    ) -> None:
        super().__init__(recording)
        self._watched = watched
        self._calls: dict[str, Any] = {
            name: channel.unary_unary(f"/cardtable.v1.GameService/{name}")
            for name in ("NewGame", "Bid", "Play")
        }

    async def start_game(self) -> list[Update]:
        rules: Any = self.recording.rules
        request = api.NewGameRequest(spades=rules, seed=self.recording.seed)
        reply = await self._calls["NewGame"](request.SerializeToString())
        created = api.NewGameResponse.FromString(reply)
        self._id, self._tokens = created.game_id, [seat.token for seat in created.seats]
        self._streams = [GrpcStream(self._watched, self._id, token) for token in self._tokens]
        return [await stream.next_update() for stream in self._streams]

    async def move(self, turn: Turn) -> Any:
        name, kind = ("Play", api.PlayRequest) if turn.action == "card" else ("Bid", api.BidRequest)
        request = kind(
            game_id=self._id,
            etag=self.latest[turn.seat].etag,
            request_id=new_request_id(),
            **{turn.action: turn.value},
        )
        metadata = (("authorization", f"Bearer {self._tokens[turn.seat]}"),)
        return await self._calls[name](request.SerializeToString(), metadata=metadata)

    async def next_update(self, seat: int) -> Update:
        return await self._streams[seat].next_update()

    def is_to_move(self, seat: int) -> bool:
        return bool(self.latest[seat].view.your_turn)

    def scores_in(self, reply: Update) -> list[int]:
        return list(reply.view.result.points)

    def close(self) -> None:
        for stream in self._streams:
            stream.call.cancel()
