"""A live table over `Batch`: on a WebSocket for each seat, or on a gRPC stream that all share."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any

import orjson
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.referee.live_tables import SEATS, LiveTable
from benchmarks.referee.processes import Service
from benchmarks.referee.recorded import Recording, Turn
from benchmarks.referee.tables import new_request_id
from cardtable.client import Batch
from cardtable.v1.event_pb2 import Update


async def open_socket(url: str) -> ClientConnection:
    return await connect(url, compression=None, ping_interval=None, proxy=None)


class SocketTable(LiveTable):
    """Moves carry an etag and a request id, and leave the view to the watch."""

    def __init__(self, recording: Recording, replicas: list[Service], views: str) -> None:
        super().__init__(recording)
        self._ports = [replicas[seat % len(replicas)].http_port for seat in SEATS]
        self._views = views

    async def connect(self) -> None:
        self._sockets = [await open_socket(f"ws://127.0.0.1:{p}/v1/socket") for p in self._ports]

    async def start_game(self) -> list[bytes]:
        game = {"spades": self.recording.rules, "seed": self.recording.seed}
        await self._send(0, id="new", newGame=game | {"requestId": new_request_id()})
        created = orjson.loads(await self._receive(0, b'"newGame":'))["newGame"]
        self._id, self._tokens = created["gameId"], [seat["token"] for seat in created["seats"]]
        watch = {"gameId": self._id, "views": self._views}
        for seat, token in enumerate(self._tokens):
            await self._send(seat, id=new_request_id()[:8], token=token, watch=watch)
        return [await self.next_update(seat) for seat in SEATS]

    async def move(self, turn: Turn) -> None:
        move = {
            "gameId": self._id,
            turn.action: turn.value,
            "etag": orjson.loads(self.latest[turn.seat])["update"]["etag"],
            "requestId": new_request_id(),
            "omitView": True,
        }
        call = {"play" if turn.action == "card" else "bid": move}
        await self._send(turn.seat, id="move", token=self._tokens[turn.seat], **call)

    async def next_update(self, seat: int) -> bytes:
        return await self._receive(seat, b'"heartbeat":false')

    def is_to_move(self, seat: int) -> bool:
        return b'"legal"' in self.latest[seat].rpartition(b'"next":')[2]

    def scores_in(self, reply: bytes) -> list[int]:
        return list(orjson.loads(reply)["update"]["view"]["result"]["points"])

    def close(self) -> None:
        for socket in self._sockets:
            socket.transport.abort()

    async def _send(self, seat: int, **call: object) -> None:
        await self._sockets[seat].send(orjson.dumps(call), text=True)

    async def _receive(self, seat: int, mark: bytes) -> bytes:
        while mark not in (result := await self._sockets[seat].recv(decode=False)):
            if b'"status":{' in result:
                raise AssertionError(result.decode())
        return result


class SharedStreamTable(LiveTable):
    """Through the SDK, as a backend or a bot host would, with no views."""

    def __init__(self, recording: Recording, batch: Batch) -> None:
        super().__init__(recording)
        self._batch = batch
        self._watches: list[AsyncGenerator[Update, None]] = []

    async def start_game(self) -> list[Update]:
        for finished in self._watches:
            await anext(finished, None)
        game = await self._batch.new_game("spades", self.recording.rules, seed=self.recording.seed)
        self._id, self._tokens = game.game_id, game.tokens
        self._watches = [self._batch.watch(self._id, token, views="none") for token in game.tokens]
        return await asyncio.gather(*map(self.next_update, SEATS))

    async def move(self, turn: Turn) -> None:
        call: Any = self._batch.play if turn.action == "card" else self._batch.bid
        options = {turn.action: turn.value, "etag": self.latest[turn.seat].etag, "omit_view": True}
        await call(self._id, self._tokens[turn.seat], **options)

    async def next_update(self, seat: int) -> Update:
        return await anext(self._watches[seat])

    def is_to_move(self, seat: int) -> bool:
        return bool(self.latest[seat].next.HasField("legal"))

    def scores_in(self, reply: Update) -> list[int]:
        return list(reply.view.result.points)
