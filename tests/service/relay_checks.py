"""The relay in front of the gRPC library, in this process, with real clients and the library."""

import asyncio
import random
import socket
from contextlib import asynccontextmanager

import grpc
import pytest

from benchmarks.fairness import raw
from benchmarks.fairness.http2 import GrpcCaller, header_block
from cardtable.api.dispatch import Dispatcher
from cardtable.api.relay import link, relay
from cardtable.api.relay.frames import Frames
from cardtable.runtime import budget
from cardtable.runtime.accounts import Ledger
from cardtable.server.grpc_listener import GrpcListener
from cardtable.server.grpc_wakeups import draining_wakeups
from cardtable.server.settings import Settings
from tests.service.staged import staged_tables
from tests.support.wire import PATIENCE, from_rpc_error

LIST_RULES = "/cardtable.v1.GameService/ListRules"


class Served:
    def __init__(self, tables):
        self.callers, self.overloads = [], []
        # The memory guard sees the size of this whole process, which other tests have grown.
        self.ledger = Ledger(tables.repository.workload, 1 << 40, 100, max_sockets=60)
        dispatcher = Dispatcher(tables, self.ledger, self._observe, 1000)
        dispatcher.note_overload = lambda: self.overloads.append(len(self.callers))
        self.listener = GrpcListener(Settings(grpc_port=0), dispatcher)

    def _observe(self, method, origin, *_):
        self.callers.append(origin.traceparent)

    def channel(self):
        options = [("grpc.use_local_subchannel_pool", 1)]
        return grpc.aio.insecure_channel(f"127.0.0.1:{self.listener.port}", options)

    async def flood(self, calls, path=LIST_RULES):
        """Writes all the calls at once, which a client library is too slow to do."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.listener.port)
        caller = GrpcCaller(calls, header_block(path, {}), raw.framed(b""), True, False)
        writer.write(caller.speak())
        caller.hear(await reader.read(1000))
        writer.writelines(iter(caller.speak, b""))
        return writer


@asynccontextmanager
async def serving():
    async with staged_tables() as (tables, _), asyncio.timeout(PATIENCE):
        served = Served(tables)
        await served.listener.start()
        try:
            yield served
        finally:
            await served.listener.stop(0)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


def list_rules(channel, name=""):
    return channel.unary_unary(LIST_RULES)(b"", metadata=[("traceparent", name)])


@pytest.mark.parametrize("seed", range(20))
def test_frames_pass_unchanged_and_are_counted_however_they_are_cut(seed):
    chance = random.Random(seed)
    body = chance.randbytes(chance.choice([0, 5, 700]) + 1)
    caller = GrpcCaller(40, header_block(LIST_RULES, {}), body, True, False)
    caller.hear(b"\0\0\0\4\0\0\0\0\0")
    sent, frames, pieces, at = caller.speak(), Frames(), [], 0
    while at < len(sent) or frames.has_more:
        frames.add(sent[at : (at := at + chance.choice([1, 3, 9, 2000]))])
        pieces.append(frames.take(most := chance.randrange(3)))
        assert pieces[-1].calls <= most
    assert b"".join(piece.data for piece in pieces) == sent
    assert sum(piece.calls for piece in pieces) == 40
    assert sum(piece.message_bytes for piece in pieces) == 40 * len(body)


@pytest.mark.parametrize("has_abstract_sockets", {False, relay._HAS_ABSTRACT_SOCKETS})
async def test_a_connection_is_charged_for_as_long_as_it_is_open(monkeypatch, has_abstract_sockets):
    monkeypatch.setattr(relay, "_HAS_ABSTRACT_SOCKETS", has_abstract_sockets)
    async with serving() as served:
        async with served.channel() as channel:
            assert b"spades" in await list_rules(channel)
            await until(lambda: served.ledger.traffic == budget.GRPC_CONNECTION_BYTES)
        await until(lambda: not served.ledger.accounts)
        assert (served.ledger.traffic, served.ledger.sockets) == (0, 0)


async def test_a_newcomers_call_does_not_wait_for_a_flood_of_the_same_method(monkeypatch):
    monkeypatch.setattr(link, "_LONG_WAIT_SECONDS", 0)
    async with serving() as served, served.channel() as channel:
        await channel.channel_ready()
        flood = await served.flood(2000)
        await until(lambda: served.callers)
        await list_rules(channel, "newcomer")
        assert served.callers.index("newcomer") < 1000
        await until(lambda: len(served.callers) == 2001)
        # So no clock would have run out on a move that was among them.
        assert served.overloads[-1] > 1900
        flood.close()


async def test_calls_that_reach_no_handler_do_not_block_the_rest():
    async with serving() as served, served.channel() as channel:
        unknown = [channel.unary_unary("/no.Such/Method")(b"") for _ in range(100)]
        assert {await call.code() for call in unknown} == {grpc.StatusCode.UNIMPLEMENTED}
        assert b"spades" in await list_rules(channel)


async def test_idle_connections_give_way_when_sockets_run_out():
    async with serving() as served, served.channel() as channel:
        idle = [await asyncio.open_connection("127.0.0.1", served.listener.port) for _ in range(30)]
        assert b"spades" in await list_rules(channel)
        assert (served.ledger.sockets, served.ledger.shed) == (60, 11)
        for _, writer in idle:
            writer.close()


@pytest.mark.parametrize("ends", [True, False])
async def test_a_call_without_a_request_is_refused(monkeypatch, ends):
    monkeypatch.setattr(budget, "REQUEST_SECONDS", 0.05)
    async with serving() as served, served.channel() as channel:
        call = channel.stream_unary(LIST_RULES)()
        if ends:
            await call.done_writing()
        with pytest.raises(grpc.RpcError) as caught:
            await call
        assert from_rpc_error(caught.value).reason == "INVALID_REQUEST"


async def test_the_librarys_wakeups_are_drained_in_one_go():
    loop, readers = asyncio.get_running_loop(), []
    loop.add_reader = lambda source, read: readers.append(read)
    (ours, theirs), taken = socket.socketpair(), []
    with draining_wakeups(), ours, theirs:
        loop.add_reader(ours, lambda: taken.append(ours.recv(1000)))
        theirs.sendall(bytes(200))
        readers[0]()
        # This fails if a new version of the library wakes the loop some other way.
        grpc.aio.server()
    assert (taken, len(readers)) == ([b"\0"], 2)
