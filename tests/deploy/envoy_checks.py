"""`make test-envoy`: a real Envoy in front of a server, with the limits of the chart's policy.

Envoy Gateway needs a cluster, so the configuration that it would make is written out here.
"""

import asyncio
import json
import resource
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.deploy.charts import of_kind, render
from tests.support.connect import GrpcWeb
from tests.support.games import Game
from tests.support.metrics import metric
from tests.support.ports import accepts_connections, free_port, wait_until
from tests.support.websocket import Socket
from tests.support.wire import Rest, refusal

WATCHERS = 2000
TYPES = "type.googleapis.com/envoy.extensions.filters"
# Envoy's names for the policy's fields.
THRESHOLDS = {
    "maxConnections": "max_connections",
    "maxParallelRequests": "max_requests",
    "maxPendingRequests": "max_pending_requests",
}


def charts_thresholds():
    route = {"enabled": True, "host": "a.b", "parentRefs": [{"name": "public"}]}
    (policy,) = of_kind(render({"gateway": {"http": route}}), "BackendTrafficPolicy")
    return {THRESHOLDS[name]: most for name, most in policy["spec"]["circuitBreaker"].items()}


def loopback(port):
    return {"socket_address": {"address": "127.0.0.1", "port_value": port}}


def envoy_config(port, server, thresholds, filters):
    route = {"match": {"prefix": "/"}, "route": {"cluster": "pods", "timeout": "0s"}}
    manager = {
        "@type": f"{TYPES}.network.http_connection_manager.v3.HttpConnectionManager",
        "stat_prefix": "public",
        "upgrade_configs": [{"upgrade_type": "websocket"}],
        "route_config": {"virtual_hosts": [{"name": "all", "domains": ["*"], "routes": [route]}]},
        "http_filters": [
            {"name": kind, "typed_config": {"@type": f"{TYPES}.http.{kind}"}}
            for kind in (*filters, "router.v3.Router")
        ],
    }
    chain = {"filters": [{"name": "http", "typed_config": manager}]}
    endpoints = [{"endpoint": {"address": loopback(server.settings["http_port"])}}]
    cluster = {
        "name": "pods",
        "connect_timeout": "10s",
        "circuit_breakers": {"thresholds": [thresholds]},
        "load_assignment": {"cluster_name": "pods", "endpoints": [{"lb_endpoints": endpoints}]},
    }
    listener = {"address": loopback(port), "filter_chains": [chain]}
    return {"static_resources": {"listeners": [listener], "clusters": [cluster]}}


@pytest.fixture
def start_envoy(server):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))
    with ExitStack() as stack:

        def start(thresholds, *filters):
            port = free_port()
            config = json.dumps(envoy_config(port, server, thresholds, filters))
            flags = ["--disable-hot-restart", "--log-level", "error", "--config-yaml", config]
            envoy = subprocess.Popen([Path(sys.executable).with_name("envoy"), *flags])
            stack.callback(envoy.wait)
            stack.callback(envoy.terminate)
            wait_until(lambda: accepts_connections(port), "Envoy")
            return SimpleNamespace(port=port, http_url=f"http://127.0.0.1:{port}")

        yield start


async def watch(envoy, game):
    """Returns once a watch of its own connection has had the game's second version."""
    reader, writer = await asyncio.open_connection("127.0.0.1", envoy.port)
    with closing(writer):
        writer.write(f"GET /v1/games/{game.id}/watch HTTP/1.1\r\nhost: a.b\r\n\r\n".encode())
        assert b" 200 " in await reader.readline()
        await reader.readuntil(b'"version":2')


async def open_watches(server, expected):
    """Waits for that many, and returns how many there are a moment later."""

    def count():
        return metric(server, "cardtable_watchers")

    await asyncio.to_thread(wait_until, lambda: count() >= expected, "the watchers")
    await asyncio.sleep(1)
    return count()


async def test_it_carries_thousands_of_watchers_beside_the_socket_and_grpc_web(server, start_envoy):
    envoy = start_envoy(charts_thresholds())
    game = Game(Rest(envoy))
    async with asyncio.TaskGroup() as tasks:
        for _ in range(WATCHERS):
            tasks.create_task(watch(envoy, game))
        assert await open_watches(server, WATCHERS) == WATCHERS
        for transport in (Socket, GrpcWeb):
            with closing(transport(envoy)) as api:
                other = Game(api)
                with other.watch() as stream:
                    assert "result" in other.play()
                    assert stream.until(57)[-1]["version"] == 57
        game.step()


async def test_envoy_s_own_limits_stop_at_1024(server, start_envoy):
    envoy = start_envoy({})
    game = Game(Rest(envoy))
    watches = [asyncio.create_task(watch(envoy, game)) for _ in range(WATCHERS)]
    assert await open_watches(server, 1000) < 1100
    for each in watches:
        each.cancel()
    await asyncio.wait(watches)


def test_grpc_web_passes_the_filter_that_a_grpc_route_adds_to_its_listener(start_envoy):
    with closing(GrpcWeb(start_envoy({}, "grpc_web.v3.GrpcWeb"))) as api:
        game = Game(api)
        with game.watch() as stream:
            assert "result" in game.play()
            assert stream.until(57)[-1]["version"] == 57
        assert refusal(game.call, "GetView", "wrong").reason == "INVALID_TOKEN"
