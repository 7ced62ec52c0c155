"""A recorded game against boardgame.io, with a Socket.IO connection for each seat."""

import os
import re
from contextlib import AbstractContextManager
from pathlib import Path

import orjson
from websockets.asyncio.client import ClientConnection

from benchmarks.referee.live_tables import SEATS, LiveTable
from benchmarks.referee.processes import Service, other_server
from benchmarks.referee.recorded import TARGET_SCORE, Recording, Turn
from benchmarks.referee.socket_tables import open_socket
from benchmarks.referee.tables import HttpConnection

# Socket.IO's packet types, in the game's namespace.
_CONNECT, _EVENT = "40/spades,", "42/spades,"
_PING, _PONG = "2", "3"
_PATCHED_TURN = re.compile(r'"path":"/ctx/currentPlayer","value":"(\d)"')


def boardgameio(delta_state: bool = False) -> AbstractContextManager[Service]:
    script = Path(__file__).parent / "boardgameio" / "server.cjs"
    env = {**os.environ, "NODE_ENV": "production", "DELTA_STATE": "1" if delta_state else ""}
    return other_server("node", str(script), env=env)


class BoardgameTable(LiveTable):
    def __init__(self, recording: Recording, service: Service) -> None:
        super().__init__(recording)
        self._port = service.http_port
        self._lobby = HttpConnection()

    async def connect(self) -> None:
        await self._lobby.open(self._port)
        url = f"ws://127.0.0.1:{self._port}/socket.io/?EIO=4&transport=websocket"
        self._sockets = [await open_socket(url) for _ in SEATS]
        for socket in self._sockets:
            await socket.send(_CONNECT)
            await _receive(socket, _CONNECT)

    async def start_game(self) -> list[str]:
        setup = {"decks": self.recording.decks, "target": TARGET_SCORE}
        match = {"numPlayers": 4, "setupData": setup}
        self._id = orjson.loads(await self._lobby.post("/games/spades/create", match))["matchID"]
        self._credentials = []
        for seat in SEATS:
            player = {"playerID": str(seat), "playerName": f"Seat {seat}"}
            joined = await self._lobby.post(f"/games/spades/{self._id}/join", player)
            self._credentials.append(orjson.loads(joined)["playerCredentials"])
        for seat, socket in enumerate(self._sockets):
            await _emit(socket, "sync", self._id, str(seat), self._credentials[seat], 4)
        return [await _receive(socket, f'{_EVENT}["sync"') for socket in self._sockets]

    async def move(self, turn: Turn) -> None:
        seat = str(turn.seat)
        move = {
            "type": turn.action,
            "args": [turn.value],
            "playerID": seat,
            "credentials": self._credentials[turn.seat],
        }
        action = {"type": "MAKE_MOVE", "payload": move}
        await _emit(self._sockets[turn.seat], "update", action, self.moves_made - 1, self._id, seat)

    async def next_update(self, seat: int) -> str:
        return await _receive(self._sockets[seat], f'{_EVENT}["update"')

    def is_to_move(self, seat: int) -> bool:
        return f'"currentPlayer":"{seat}"' in self.latest[seat]

    def scores_in(self, reply: str) -> list[int]:
        scores: list[int] = orjson.loads(reply.removeprefix(_EVENT))[2]["ctx"]["gameover"]["scores"]
        return scores

    def close(self) -> None:
        self._lobby.writer.close()
        for socket in self._sockets:
            socket.transport.abort()


class BoardgameDeltaTable(BoardgameTable):
    """For a server with `deltaState`, which sends JSON patches in place of views."""

    async def start_game(self) -> list[str]:
        self._to_move = [seat == self.recording.turns[0].seat for seat in SEATS]
        return await super().start_game()

    async def next_update(self, seat: int) -> str:
        patch = await _receive(self._sockets[seat], f'{_EVENT}["patch"')
        if turn := _PATCHED_TURN.search(patch):
            self._to_move[seat] = int(turn[1]) == seat
        return patch

    def is_to_move(self, seat: int) -> bool:
        return self._to_move[seat]

    def scores_in(self, reply: str) -> list[int]:
        changes = orjson.loads(reply.removeprefix(_EVENT))[4]
        (ending,) = (change for change in changes if change["path"] == "/ctx/gameover")
        return list(ending["value"]["scores"])


async def _emit(socket: ClientConnection, *event: object) -> None:
    await socket.send(_EVENT + orjson.dumps(event).decode())


async def _receive(socket: ClientConnection, prefix: str) -> str:
    while not (packet := await socket.recv(decode=True)).startswith(prefix):
        if packet == _PING:
            await socket.send(_PONG)
    return packet
