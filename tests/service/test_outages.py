"""Redis down, frozen, full, read-only or short of replicas."""

import time
from contextlib import contextmanager
from datetime import datetime

import pytest

from tests.support.games import BOT, Game, kinds, new_id, versions
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.races import allowances
from tests.support.redis_process import RedisProcess
from tests.support.topologies import OneName, ask
from tests.support.wire import Grpc, Refused, refusal


@pytest.fixture
def own_redis(cleanup):
    return cleanup.enter_context(RedisProcess("appendonly yes", "appendfsync always"))


def eventually(action):
    def attempt():
        try:
            return action()
        except Refused as refused:
            assert refused.reason in ("STORE_UNAVAILABLE", "STORE_FULL")
            return None

    return wait_until(attempt, "the store to be back")


@pytest.mark.slow
def test_calls_fail_while_redis_is_away_and_work_when_it_is_back(start_server, connect, own_redis):
    server = start_server(redis_url=own_redis.url)
    game = Game(connect(server))
    stream = game.watch(api=connect(server, Grpc))
    outages = [(own_redis.freeze, own_redis.thaw), (own_redis.kill, own_redis.start)]
    for seat, (begin, end) in enumerate(outages):

        def bid(seat=seat):
            return game.call("Bid", game.tokens[seat], tricks=2, requestId="again")

        begin()
        assert refusal(bid).args[:2] == ("UNAVAILABLE", "STORE_UNAVAILABLE")
        wait_until(lambda: metric(server, "cardtable_store_up") == 0, "the outage to show")
        assert game.api.http.get("/readyz").status_code == 200
        end()
        assert eventually(bid)["view"]["version"] == seat + 2
        wait_until(lambda: metric(server, "cardtable_store_up") == 1, "the outage to end")
    assert versions(stream.until(3)) == [1, 2, 3]
    assert "Traceback" not in server.log_text()


@pytest.mark.slow
def test_a_server_that_starts_before_redis_waits_for_it(start_server, connect, own_redis):
    own_redis.kill()
    api = connect(start_server(redis_url=own_redis.url))
    assert [api.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    assert refusal(Game, api).reason == "STORE_UNAVAILABLE"
    own_redis.start()
    wait_until(lambda: api.http.get("/readyz").is_success, "readiness")
    assert Game(api).view()["version"] == 1


@pytest.mark.slow
def test_a_server_is_not_ready_until_its_redis_is_a_primary(start_server, connect, cleanup):
    topology = cleanup.enter_context(OneName())
    server = start_server(redis_url=topology.replica().url)
    api = connect(server)
    assert api.http.get("/readyz").status_code == 503
    wait_until(lambda: "is a replica" in server.log_text(), "the cause to be logged")
    topology.swap_roles()
    wait_until(lambda: api.http.get("/readyz").is_success, "readiness")
    assert Game(api).view()["version"] == 1


@contextmanager
def stalled_replica(topology):
    topology.replica().freeze()
    yield
    topology.replica().thaw()


@contextmanager
def full_memory(topology):
    assert ask(topology.nodes[0], "CONFIG", "SET", "maxmemory", 1)
    yield
    assert ask(topology.nodes[0], "CONFIG", "SET", "maxmemory", 0)


@contextmanager
def demoted_primary(topology):
    topology.swap_roles()
    yield
    topology.move_name()


@pytest.mark.slow
def test_nobody_loses_on_time_while_moves_are_refused(start_server, connect, cleanup):
    """The outages end just past the deadline, so most are too short to show as a gap in polling."""
    topology = cleanup.enter_context(OneName())
    server = start_server(**topology.settings)
    api = connect(server)

    def next_event_after(outage, seconds):
        clock = {"turn": f"{seconds}s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
        started = time.monotonic()
        game = eventually(lambda: Game(api, seats=[{}, BOT, BOT, BOT], clock=clock))
        with outage(topology):
            if time.monotonic() - started > seconds / 2:
                return None
            assert refusal(game.step).reason == "STORE_UNAVAILABLE"
            view = game.view()
            deadline = datetime.fromisoformat(view["deadline"]).timestamp()
            time.sleep(max(deadline + 0.2 - time.time(), 0))
            assert "result" not in game.view()
            assert metric(server, "cardtable_store_up") == 0
        return wait_until(lambda: game.history()[view["version"] :], "the clock")[0]["events"]

    for outage in (full_memory, demoted_primary, stalled_replica):
        for seconds in allowances(1, "an outage that begins before the deadline"):
            if events := next_event_after(outage, seconds):
                break
        assert kinds(events) == ["clockRestarted"], outage.__name__


def test_a_full_redis_refuses_moves_whole_and_still_reads_and_deletes(
    start_server, connect, own_redis
):
    server = start_server(redis_url=own_redis.url)
    api = connect(server)
    game, spare = Game(api), Game(api)
    with own_redis.client() as redis:
        redis.config_set("maxmemory", 1)
        redis.script_flush()
        assert "full" in refusal(game.step).message
        assert refusal(Game, api, requestId=new_id()).reason in ("STORE_UNAVAILABLE", "STORE_FULL")
        assert versions(game.history()) == [1]
        assert metric(server, "cardtable_store_up") == 0
        assert spare.call("DeleteGame", spare.host) == {}
        redis.config_set("maxmemory", 0)
    assert game.step()["view"]["version"] == 2
