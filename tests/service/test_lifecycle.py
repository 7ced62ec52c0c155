"""Starting, stopping, workers, TLS, and what operators can see."""

import os
import queue
import re
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx
import psutil
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc
from structlog.testing import capture_logs

from cardtable.cli.main import main
from cardtable.client import Client
from cardtable.server.flags import WrongSetting, read_settings
from cardtable.server.greeting import greet
from cardtable.server.replica import _addresses
from cardtable.server.settings import Settings
from cardtable.v1.game_service_pb2 import BatchRequest
from tests.support.games import ONE_HAND, Game
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.wire import Grpc, from_rpc_error, refusal

SERVING = health_pb2.HealthCheckResponse.SERVING


def health_of(api):
    return health_pb2_grpc.HealthStub(api.channel).Check(health_pb2.HealthCheckRequest()).status


def failed_start(*flags):
    command = [sys.executable, "-m", "cardtable.cli", "serve", "--grpc-port=0", "--http-port=0"]
    command.append("--data-file=:memory:")
    ended = subprocess.run([*command, *flags], capture_output=True, text=True, timeout=60)
    output = ended.stdout + ended.stderr
    assert ended.returncode != 0
    assert "Traceback" not in output
    assert "hunter2" not in output
    return output


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        (["--http-port=70000"], "--http-port (CARDTABLE_HTTP_PORT)"),
        (["--max-watchers=many"], "--max-watchers"),
        (["--workers=2"], "--workers"),
        (["--redis-url=http://user:hunter2@127.0.0.1"], "--redis-url"),
        (["--redis-url=redis://:hunter2@127.0.0.1:port"], "--redis-url"),
        (["--redis-url="], "--redis-url"),
        (["--redis-password=hunter2"], "--redis-password"),
        (["--api-keys= , "], "--api-keys"),
        (["--api-keys="], "--api-keys"),
        (["--cors-origins=example.com"], "--cors-origins"),
        ([f"--tls-cert={__file__}"], "--tls-key"),
        ([f"--tls-cert={__file__}", f"--tls-key={__file__}"], "--tls-cert"),
    ],
)
def test_a_wrong_setting_is_named(flags, name):
    with pytest.raises(SystemExit) as caught:
        main(["serve", *flags])
    assert caught.value.code.startswith(f"cardtable serve: {name}")
    assert "hunter2" not in caught.value.code


@pytest.mark.parametrize("name", ["CARDTABLE_API_KEYS", "CARDTABLE_REDIS_URL"])
def test_an_empty_secret_does_not_quietly_turn_its_feature_off(monkeypatch, name):
    monkeypatch.setenv(name, "")
    with pytest.raises(WrongSetting, match=name):
        read_settings({})


@pytest.mark.slow
def test_a_start_that_cannot_work_stops_with_the_cause(server, cleanup):
    assert "did you mean --redis-url" in failed_start("--redis-uri=redis://:hunter2@127.0.0.1")
    assert "--grpc-port" in failed_start(f"--grpc-port={server.settings['grpc_port']}")
    assert "--http-port" in failed_start(f"--http-port={server.settings['http_port']}")
    redis = cleanup.enter_context(RedisProcess("requirepass right"))
    url = redis.url.replace("//", "//:hunter2@")
    assert "user or password was refused" in failed_start(f"--redis-url={url}")


def test_metrics_are_only_on_their_own_port_which_serves_nothing_else(server, connect):
    assert connect(server).http.get("/metrics").status_code == 404
    assert metric(server, "process_resident_memory_bytes") > 0
    rules = server.metrics_url.replace("/metrics", "/v1/rules")
    assert httpx.get(rules, trust_env=False).status_code == 404
    assert read_settings({}).metrics_port is None


@pytest.mark.parametrize("port", ["grpc", "http", "metrics"])
def test_a_variable_that_kubernetes_set_for_a_service_is_explained(monkeypatch, port):
    monkeypatch.setenv(f"CARDTABLE_{port.upper()}_PORT", "tcp://10.0.0.1:80")
    with pytest.raises(WrongSetting, match=f"named cardtable-{port}. Set enableServiceLinks"):
        read_settings({})
    assert read_settings({f"{port}_port": "1"})


@pytest.mark.parametrize("entry", ["cardtable.cli.main", "cardtable.server.main"])
def test_a_sigterm_during_the_start_ends_it_before_any_library_is_loaded(entry):
    """The signal is blocked and pending from the first, as the image's entry point leaves it."""
    program = (
        "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM]);"
        f"signal.raise_signal(signal.SIGTERM); from {entry} import main; main()"
    )
    command = [sys.executable, "-X", "importtime", "-c", program, "serve", "--workers=0"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 0
    assert not re.search("typer|pydantic|structlog", ended.stderr)


def test_the_server_loads_no_library_that_it_does_not_use(start_server):
    log = start_server(env={"PYTHONPROFILEIMPORTTIME": "1"}).log_text()
    loaded = set(re.findall(r"^import time:.*\| +(\w+)\.", log, re.MULTILINE))
    assert "grpc" in loaded
    assert loaded.isdisjoint({"redis", "numpy", "httpx", "pygments", "opentelemetry"})


@pytest.mark.parametrize(("host", "shown"), [("0.0.0.0", "0.0.0.0"), ("::", "[::]")])
def test_the_listening_line_says_when_it_is_every_address(host, shown):
    settings = Settings.model_construct(host=host, log_format="json")
    with capture_logs() as logs:
        greet(settings, _addresses(settings, 1, 2, None), writer=None)
    assert (logs[0]["grpc"], logs[0]["http"]) == (f"{shown}:1", f"http://{shown}:2")
    assert logs[0]["example"].startswith("curl http://localhost:2/")


def test_health_and_reflection(rpc):
    assert health_of(rpc) == SERVING
    database = ProtoReflectionDescriptorDatabase(rpc.channel)
    assert "cardtable.v1.GameService" in database.get_services()
    view = database.FindFileContainingSymbol("cardtable.v1.View").message_type[0]
    assert view.field[0].json_name == "gameId"


def test_sigterm_drops_readiness_ends_streams_and_exits_with_0(
    start_server, connect, shared_redis, other
):
    server = start_server(redis_url=shared_redis.url, drain_delay_seconds=2)
    rest, rpc, outbox = connect(server), connect(server, Grpc), queue.Queue()
    game = Game(rest)
    streams = [game.watch(api=api) for api in (rest, rpc)]
    batch = rpc.stub.Batch(iter(outbox.get, None))
    outbox.put(BatchRequest(calls=[{"list_rules": {}}]))
    assert next(batch).results[0].list_rules.games

    server.process.terminate()
    wait_until(lambda: rest.http.get("/readyz").status_code == 503, "readiness to drop")
    assert health_of(rpc) != SERVING
    etag = game.step()["view"]["etag"]
    assert refusal(game.call, "ListUpdates", after=etag, wait="60s").reason == "SHUTTING_DOWN"
    for stream in streams:
        assert stream.until(2)[-1]["etag"] == etag
        assert refusal(stream.next).args[:2] == ("UNAVAILABLE", "SHUTTING_DOWN")
    with pytest.raises(grpc.RpcError) as caught:
        next(batch)
    outbox.put(None)
    assert from_rpc_error(caught.value).reason == "SHUTTING_DOWN"
    assert server.process.wait(60) == 0
    assert "Traceback" not in server.log_text()
    game.step(other)
    with game.watch(api=other, after=etag) as resumed:
        assert resumed.next()["version"] == 3


@pytest.mark.slow
def test_workers_share_the_ports_and_their_metrics(start_server, connect, shared_redis):
    server = start_server(redis_url=shared_redis.url, workers=2)
    # Each connection lands on either worker.
    apis = [connect(server, Grpc) for _ in range(10)] + [connect(server) for _ in range(10)]
    assert Game(apis[0]).play(apis=apis)["version"] == 57
    wait_until(lambda: metric(server, "cardtable_commits_total") == 57, "every worker's figures")
    assert metric(server, "cardtable_calls_total", method="Play", code="OK") == 52
    family = psutil.Process(server.process.pid).children()
    ports = (server.settings["grpc_port"], server.settings["http_port"])
    served = [[c for c in p.net_connections() if c.raddr and c.laddr.port in ports] for p in family]
    assert sum(map(bool, served)) == 2
    assert server.stop() == 0
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(family, 1)[1])


def test_tls_covers_both_listeners(start_server, tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    as_windows_saves_it = {"encoding": "utf-8-sig", "newline": "\r\n"}
    chain = certificate.cert_chain_pems[0].bytes().decode()
    (tmp_path / "cert.pem").write_text(chain, **as_windows_saves_it)
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    server = start_server(tls_cert=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem")
    trust = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    url = f"{server.http_url}/v1/games"
    assert url.startswith("https://")
    game_id = httpx.post(url, json=ONE_HAND, verify=trust, trust_env=False).json()["gameId"]
    with Client(server.grpc_address, ca_cert=tmp_path / "ca.pem") as client:
        assert client.get_view(game_id).version == 1


def test_calls_are_logged_counted_and_traced(start_server, connect, cleanup):
    spans = []

    class Collector(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            spans.extend(s for r in request.resource_spans for c in r.scope_spans for s in c.spans)
            return trace_service_pb2.ExportTraceServiceResponse()

    collector = grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Collector(), collector)
    port = collector.add_insecure_port("127.0.0.1:0")
    collector.start()
    cleanup.callback(collector.stop, 0)
    environment = {"CARDTABLE_LOG_LEVL": "debug", "no_grpc_proxy": "127.0.0.1"}
    server = start_server(otlp_endpoint=f"http://127.0.0.1:{port}", env=environment)

    game, trace_id = Game(connect(server)), os.urandom(16).hex()
    game.api.http.headers["traceparent"] = f"00-{trace_id}-{'1' * 16}-01"
    game.call("Bid", game.tokens[0], tricks=1, requestId='line\n{"event": "forged"}')
    refusal(game.call, "Bid", game.tokens[0], tricks=1)
    assert metric(server, "cardtable_errors_total", reason="NOT_YOUR_TURN") == 1
    assert metric(server, "cardtable_call_seconds_count", method="Bid", transport="rest") == 2
    assert metric(server, "cardtable_commits_total") == 2
    assert server.stop() == 0

    bid = next(line for line in server.logs() if line.get("method") == "Bid")
    assert (bid["request_id"], bid["trace_id"]) == ('line\n{"event": "forged"}', trace_id)
    assert "CARDTABLE_LOG_LEVEL" in server.log_text()
    traced = [span.name for span in spans if span.trace_id.hex() == trace_id]
    assert traced == ["cardtable.v1.GameService/Bid"] * 2
    assert game.tokens[0] not in str(spans)
