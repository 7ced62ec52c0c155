"""A socket whose client is slow or gone, on a transport that the test stalls."""

import asyncio
import json

import pytest
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from cardtable.api.dispatch import Dispatcher
from cardtable.api.websocket.connection import SocketConnection
from cardtable.runtime import budget
from cardtable.runtime.accounts import Ledger
from cardtable.v1.game_service_pb2 import BatchRequest
from tests.service.staged import call, staged_tables
from tests.support.wire import PATIENCE


async def until(condition, pause=0):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(pause)


class Client(asyncio.Transport):
    """The server's transport, and the client at its other end."""

    def __init__(self, tables):
        super().__init__()
        self.tables, self.calls, self.is_lost = tables, [], False
        self.ledger = Ledger(tables.repository.workload, 1 << 30, 1000, 10)
        self.dispatcher = Dispatcher(tables, self.ledger, self._observe, 1000)
        self.protocol = ClientProtocol(parse_uri("ws://127.0.0.1/v1/socket"))
        self.protocol.send_request(self.protocol.connect())
        self.server = SocketConnection(self.dispatcher, (), set())
        self.server.upgrade(self, b"".join(self.protocol.data_to_send()))
        self.protocol.events_received()

    def _observe(self, method, *_):
        self.calls.append(method.name)

    def send(self, opcode, data):
        self.server.data_received(Frame(opcode, data).serialize(mask=True))

    def send_json(self, **item):
        self.send(Opcode.TEXT, json.dumps(item).encode())

    def heard(self, opcode):
        return [frame.data for frame in self.protocol.events if frame.opcode is opcode]

    def write(self, data):
        self.protocol.receive_data(data)

    def abort(self):
        if not self.is_lost:
            self.is_lost = True
            asyncio.get_running_loop().call_soon(self.server.connection_lost, None)

    close = abort

    def is_closing(self):
        return self.is_lost

    def is_reading(self):
        return True

    def get_write_buffer_size(self):
        return 0

    def set_protocol(self, *_):
        pass

    pause_reading = resume_reading = write_eof = set_protocol


@pytest.fixture
async def client():
    async with staged_tables() as (tables, _):
        client = Client(tables)
        client.send_json(listRules={})
        await until(lambda: client.heard(Opcode.TEXT))
        client.protocol.events_received()
        client.calls.clear()
        yield client
        client.abort()
        await until(lambda: not client.ledger.accounts)
        assert (client.ledger.traffic, client.ledger.places.bytes) == (0, 0)


async def test_a_call_runs_while_the_client_is_behind_with_its_reading(client):
    client.server.pause_writing()
    client.send(Opcode.BINARY, BatchRequest(calls=[{"list_rules": {}}]).SerializeToString())
    await until(lambda: client.calls == ["ListRules"])
    assert not client.heard(Opcode.BINARY)
    client.server.resume_writing()
    await until(lambda: client.heard(Opcode.BINARY))


@pytest.mark.parametrize("opcode", [Opcode.TEXT, Opcode.BINARY])
async def test_unread_refusals_stop_the_reading(client, opcode, monkeypatch):
    monkeypatch.setattr(budget, "MAX_BATCH_CALLS", 5)
    client.server.pause_writing()
    for _ in range(50):
        client.send(opcode, b"nonsense")
        await asyncio.sleep(0.001)
    assert len(client.calls) < 15
    client.server.resume_writing()
    await until(lambda: len(client.heard(opcode)) == 50)


async def test_pongs_do_not_pile_up_for_a_client_that_is_not_reading(client):
    client.server.pause_writing()
    for number in range(100):
        client.send(Opcode.PING, b"%d" % number)
    client.server.resume_writing()
    assert client.heard(Opcode.PONG) == [b"99"]


async def test_a_client_that_reads_slowly_is_not_taken_for_gone(client):
    client.server.pause_writing()
    for _ in range(budget.MAX_SILENT_PINGS * 3):
        client.server._ping()
        client.server.resume_writing()
        client.server.pause_writing()
    assert not client.is_lost
    for _ in range(budget.MAX_SILENT_PINGS + 1):
        client.server._ping()
    assert client.is_lost


async def test_a_draining_socket_starts_no_more_calls(client):
    client.server.pause_writing()
    client.send_json(id="early", listRules={})
    client.dispatcher.end_streams()
    await until(lambda: not client.server._stream._is_reading)
    client.send_json(id="late", listRules={})
    client.server.resume_writing()
    await until(lambda: client.protocol.close_rcvd)
    assert [json.loads(text)["id"] for text in client.heard(Opcode.TEXT)] == ["early"]


async def test_every_place_is_freed_though_the_ending_is_interrupted(client):
    game = await call(client.tables, "NewGame", spades={})
    for number in range(900):
        client.send_json(id=str(number), watch={"gameId": game.game_id})
    # A busy wait would keep the interpreter from the store's thread, for each of the reads.
    await until(lambda: client.ledger.places.count == 900, pause=0.01)
    client.server._abort()
    await until(lambda: client.ledger.places.count < 900)
    client.server._abort()
    await until(lambda: client.ledger.places.count == 0)
