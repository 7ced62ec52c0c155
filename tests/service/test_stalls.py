"""A stalled or failing part must not take the rest of a replica with it."""

import asyncio
import gc
import json
import os
import socket
import subprocess
import sys
from contextlib import closing

import grpc
import httpx
import psutil
import pytest
import uvicorn
from grpc_health.v1 import health_pb2, health_pb2_grpc
from uvicorn.server import ServerState

from cardtable.runtime import budget, supervisor
from cardtable.runtime.accounts import Ledger
from cardtable.runtime.workload import Workload
from cardtable.server import http_protocol, logs
from cardtable.v1.game_service_pb2 import BatchRequest, ListUpdatesRequest
from tests.support.games import Game
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.wire import Grpc


@pytest.mark.slow
def test_a_log_that_nobody_reads_loses_lines_and_stops_neither_calls_nor_sigterm(cleanup):
    command = [sys.executable, "-m", "cardtable.cli", "serve", "--grpc-port=0", "--http-port=0"]
    command += ["--data-file=:memory:", "--metrics-port=0"]
    process = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    cleanup.callback(process.kill)
    listening = json.loads(process.stdout.readline())

    class Server:
        grpc_address, http_url = listening["grpc"], listening["http"]
        metrics_url = listening["metrics"]

    # Each is refused at once, and logged.
    calls = BatchRequest(calls=[{"get_view": {}}] * 1000)
    with closing(Grpc(Server)) as api:
        for _ in range(50):
            assert sum(len(r.results) for r in api.stub.Batch(iter([calls]), timeout=60)) == 1000
            if metric(Server, "cardtable_log_lines_dropped_total", cause="stalled"):
                break
        else:
            pytest.fail("no line was dropped")
    assert httpx.get(f"{Server.http_url}/healthz", trust_env=False).status_code == 200
    process.terminate()
    assert process.wait(60) == 0


def test_lines_for_a_closed_pipe_are_counted():
    reading, writing = os.pipe()
    os.close(reading)
    writer, before = logs.LineWriter(writing), logs.dropped["failed"]
    writer.info(b"one\n")
    writer.warning("two")
    wait_until(lambda: logs.dropped["failed"] == before + 2, "both to be counted")
    os.close(writing)


async def test_a_background_task_that_fails_is_counted_and_started_again(monkeypatch):
    monkeypatch.setattr(supervisor, "_RESTART_SECONDS", 0)
    divisors = [1, 0, 0]

    async def work():
        return 1 / divisors.pop()

    await supervisor.supervise("division", work)
    assert (divisors, supervisor.failures["division"]) == ([], 2)


@pytest.fixture
async def send_http(monkeypatch):
    """Connects to the server's HTTP protocol, which here has short limits."""
    monkeypatch.setattr(budget, "REQUEST_SECONDS", 0.3)
    monkeypatch.setattr(budget, "MIN_TRAFFIC_BYTES", 0)
    ledger = Ledger(Workload(bot_moves_per_hour=0), budget.OWN_BYTES + 5 * budget.MIB, 10, 100)

    async def app(scope, receive, send):
        while scope["path"] != "/early" and (await receive()).get("more_body"):
            pass
        body = bytes(int(scope["path"].partition("/large/")[2] or 0) * budget.MIB)
        headers = [(b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    config = uvicorn.Config(app, ws="none", log_config=None, timeout_keep_alive=600)
    writers = []

    async def send_http(data):
        ours, theirs = socket.socketpair()
        await asyncio.get_running_loop().connect_accepted_socket(
            lambda: http_protocol.HttpProtocol(
                ledger, None, config=config, server_state=ServerState(), app_state={}
            ),
            theirs,
        )
        reader, writer = await asyncio.open_connection(sock=ours)
        writers.append(writer)
        writer.write(data)
        await writer.drain()
        return reader, writer

    yield send_http
    for writer in writers:
        writer.close()
    await asyncio.sleep(0.01)


def statuses_in(answers):
    return [int(answer[:3]) for answer in answers.split(b"HTTP/1.1 ")[1:]]


async def rest_of(reader):
    return await asyncio.wait_for(reader.read(), 60)


async def test_a_closed_connection_is_freed_without_the_collector(send_http, cleanup):
    def open_protocols():
        return sum(type(each) is http_protocol.HttpProtocol for each in gc.get_objects())

    gc.collect()
    gc.disable()
    cleanup.callback(gc.enable)
    for request in (b"GET / HTTP/1.0\r\n\r\n", b"POST / HTTP/1.1\r\ncontent-length: 9\r\n\r\n{"):
        reader, _ = await send_http(request)
        await rest_of(reader)
    await asyncio.sleep(0.01)
    assert open_protocols() == 0


async def test_silent_and_half_sent_requests_are_ended_but_idle_connections_stay(send_http):
    whole = b"GET / HTTP/1.1\r\n\r\n"
    idle, idle_writer = await send_http(whole)
    await idle.readuntil(b"\r\n\r\n")
    expected = {
        b"": [],
        b"\r\n": [],
        b"GET / HT": [408],
        b"POST / HTTP/1.1\r\ncontent-length: 9\r\n\r\n{": [408],
        b"POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n1\r\n{\r\n": [408],
        b"POST /early HTTP/1.1\r\ncontent-length: 9\r\n\r\n{": [200],
        whole + b"GET /": [200, 408],
    }
    readers = {sent: (await send_http(sent))[0] for sent in expected}
    assert {sent: statuses_in(await rest_of(r)) for sent, r in readers.items()} == expected
    idle_writer.write(whole)
    assert statuses_in(await idle.readuntil(b"\r\n\r\n")) == [200]


async def test_when_half_sent_requests_hold_too_much_the_largest_is_cut_off(send_http, monkeypatch):
    monkeypatch.setattr(budget, "REQUEST_SECONDS", 600)

    def upload(size):
        return send_http(
            b"POST / HTTP/1.1\r\ncontent-length: %d\r\n\r\n" % (size + 1) + bytes(size)
        )

    (small, writer), (largest, _), _ = [await upload(n) for n in (500_000, 1_500_000, 1_000_000)]
    assert await rest_of(largest) == b""
    writer.write(b"!")
    assert statuses_in(await small.readuntil(b"\r\n\r\n")) == [200]


async def test_when_unread_answers_hold_too_much_the_largest_is_cut_off(send_http):
    readers = []
    for mebibytes in (1, 3, 2):
        readers.append((await send_http(b"GET /large/%d HTTP/1.1\r\n\r\n" % mebibytes))[0])
        await readers[-1].readuntil(b"\r\n\r\n")
    assert len(await rest_of(readers[1])) < budget.MIB
    assert await readers[0].readexactly(budget.MIB) == bytes(budget.MIB)


def test_a_call_that_its_client_gives_up_is_logged_and_counted(server, rpc):
    def cancelled():
        return metric(server, "cardtable_calls_total", code="CANCELLED")

    game, before, watchers = Game(rpc), cancelled(), metric(server, "cardtable_watchers")
    poll = ListUpdatesRequest(game_id=game.id, after=game.view()["etag"], wait={"seconds": 60})
    calls = [
        rpc.stub.ListUpdates.future(poll),
        rpc.stub.Batch(iter([BatchRequest(calls=[{"list_updates": poll}])])),
    ]
    with socket.create_connection(("127.0.0.1", server.settings["http_port"])) as connection:
        connection.sendall(b"POST /v1/games HTTP/1.1\r\ncontent-length: 9\r\n\r\n{")
        wait_until(lambda: metric(server, "cardtable_watchers") >= watchers + 2, "the polls")
    for call in calls:
        call.cancel()
    wait_until(lambda: cancelled() >= before + 3, "the calls to be counted")

    def logged():
        lines = [line for line in server.logs() if line.get("game_id") == game.id]
        return {line["transport"] for line in lines if line["code"] == "CANCELLED"}

    wait_until(lambda: logged() == {"grpc", "batch"}, "the calls to be logged")


@pytest.mark.slow
def test_a_health_watch_does_not_hold_up_a_shutdown(start_server, connect):
    server = start_server(shutdown_grace_seconds=600)
    health = health_pb2_grpc.HealthStub(connect(server, Grpc).channel)
    statuses = health.Watch(health_pb2.HealthCheckRequest())
    assert next(statuses).status == health_pb2.HealthCheckResponse.SERVING
    assert server.stop() == 0
    with pytest.raises(grpc.RpcError) as caught:
        list(statuses)
    assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
    assert "Traceback" not in server.log_text()


@pytest.mark.slow
def test_a_worker_that_is_stopped_alone_is_a_failure(start_server, shared_redis):
    server = start_server(redis_url=shared_redis.url, workers=2)
    children = psutil.Process(server.process.pid).children()
    next(child for child in children if "spawn_main" in str(child.cmdline())).terminate()
    assert server.process.wait(60) == 1
    assert "a worker failed" in server.log_text()
