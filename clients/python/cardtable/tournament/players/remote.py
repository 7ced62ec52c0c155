"""A bot that connects in, over a WebSocket."""

import asyncio
import itertools
from contextlib import suppress
from typing import Any

from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection, broadcast

from cardtable.tournament.connect import FORFEITED, REPLACED
from cardtable.tournament.players import protocol
from cardtable.tournament.players.base import Chair, Limits, Misbehaved
from cardtable.tournament.players.outages import Outage
from cardtable.tournament.players.time_limit import TimeLimit
from cardtable.v1.view_pb2 import Move, View

# Someone has to start the bot by hand, so it gets longer than a URL does.
DEFAULT_WAIT_TIME = 300.0
# How many more messages it may send than it has been sent.
_SPARE_MESSAGES = 32


class RemotePlayer:
    """It is asked one question at a time, which is put again if it reconnects meanwhile."""

    # Set to the code and reason with which to close the present connection.
    _farewell: asyncio.Future[tuple[int, str]]

    def __init__(self, limits: Limits) -> None:
        wait_time = DEFAULT_WAIT_TIME if limits.wait_time is None else limits.wait_time
        self.outage = Outage(self._is_connected, wait_time)
        self.outage.begin()
        self._limits = limits
        self._turn = asyncio.Lock()
        self._ids = itertools.count(1)
        self._connection: ServerConnection | None = None
        self._allowance = _SPARE_MESSAGES
        self._is_starting = True
        self._question = b""
        self._question_id = 0
        self._answer: asyncio.Future[bytes] | None = None

    async def attend(self, connection: ServerConnection) -> None:
        """Takes the bot's answers from this connection until it closes."""
        self._hang_up(REPLACED, "Another connection has the same token.")
        self._connection, self._allowance = connection, _SPARE_MESSAGES
        self.outage.end()
        if self._answer is not None:
            self._send(self._question)
        self._farewell = farewell = asyncio.Future[tuple[int, str]]()
        reading = asyncio.create_task(self._read(connection))
        endings: list[asyncio.Future[Any]] = [reading, farewell]
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        finally:
            reading.cancel()
            if self._connection is connection:
                self._connection = None
                self.outage.begin()
        if farewell.done():
            await connection.close(*farewell.result())

    async def choose(self, chair: Chair, view: View) -> Move:
        async with self._turn:
            await self.outage.wait_out()
            is_first, self._is_starting = self._is_starting, False
            limit = TimeLimit(self._limits.move_time + is_first * self._limits.start_time)
            try:
                answer = protocol.read_answer(await self._ask(chair, view, limit))
                return protocol.move_in(answer, self._question_id, view)
            except Misbehaved as error:
                self._is_starting = True
                self._hang_up(FORFEITED, error.fault.detail)
                raise
            finally:
                self._answer = None
                chair.seconds += 0 if is_first else limit.elapsed

    async def tell(self, chair: Chair, kind: str, view: View) -> None:
        self._send(protocol.message(next(self._ids), kind, chair, view))

    async def close(self) -> None:
        pass

    async def _ask(self, chair: Chair, view: View, limit: TimeLimit) -> bytes:
        self._question_id = next(self._ids)
        self._question = protocol.message(self._question_id, "move", chair, view)
        self._answer = asyncio.Future()
        self._send(self._question)
        try:
            async with limit:
                return await self._answer
        except TimeoutError:
            if self._connection is None:
                raise Misbehaved("crash", "It was not connected.") from None
            raise Misbehaved("timeout", f"It gave no answer within {limit.seconds:g} s.") from None

    def _send(self, message: bytes) -> None:
        if self._connection is not None:
            self._allowance = min(self._allowance + 1, 2 * _SPARE_MESSAGES)
            # This does not wait for a bot that has stopped reading, which will soon time out.
            broadcast([self._connection], message.decode())

    async def _read(self, connection: ServerConnection) -> None:
        try:
            while self._connection is connection:
                self._receive(await connection.recv(decode=False))
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self._fail(protocol.flooded())

    def _receive(self, message: bytes) -> None:
        self._allowance -= 1
        if self._allowance < 0:
            flood = Misbehaved("flood", "It sent many more messages than it was asked for.")
            self._fail(flood)
            self._hang_up(CloseCode.POLICY_VIOLATION, flood.fault.detail)
        elif self._answer and not self._answer.done() and not self._is_for_another(message):
            self._answer.set_result(message)

    def _is_for_another(self, message: bytes) -> bool:
        """Whether it answers a `result`, or a question that was put twice."""
        with suppress(Misbehaved):
            answered = protocol.read_answer(message).get("id")
            return type(answered) is int and answered != self._question_id
        return False

    def _fail(self, error: Misbehaved) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_exception(error)

    def _hang_up(self, code: int, reason: str) -> None:
        if self._connection is not None:
            self._connection = None
            self.outage.begin()
            # A close frame has room for 123 bytes of reason.
            self._farewell.set_result((code, reason.encode()[:123].decode(errors="ignore")))

    async def _is_connected(self) -> bool:
        return self._connection is not None
