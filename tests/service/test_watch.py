"""Watch and ListUpdates: gapless, in order, and resumable anywhere."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from cardtable.v1.event_pb2 import Update
from cardtable.v1.game_service_pb2 import WatchRequest
from tests.support.games import Game, versions
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.races import allowances
from tests.support.redis_process import RedisProcess
from tests.support.wire import Grpc, Refused, refusal


def test_a_watch_starts_with_the_view_and_ends_with_the_game(streaming, other):
    game = Game(streaming)
    game.play(2)
    with game.watch(game.tokens[1]) as stream:
        first = stream.next()
        assert (first["version"], first["events"], first["view"]["seat"]) == (3, [], 1)
        game.play(apis=[other])
        updates = list(stream)
    assert versions(updates) == list(range(4, 58))
    assert updates[-1]["view"]["status"] == "GAME_STATUS_OVER"
    assert [u["events"] for u in updates] == [u["events"] for u in game.history(game.tokens[1])[3:]]


def test_a_watcher_cut_off_after_every_version_misses_none(rest, other):
    game = Game(rest)
    seen, view = [game.history()[0]], None
    for number in range(56):
        api = (rest, other)[number % 2]
        # Sometimes it is back before the move, and sometimes after.
        if number % 3:
            view = game.step(view=view)["view"]
        with game.watch(api=api, after=seen[-1]["etag"]) as stream:
            if not number % 3:
                view = game.step(view=view)["view"]
            seen.append(stream.next())
    assert [(u["etag"], u["events"]) for u in seen] == [
        (u["etag"], u["events"]) for u in game.history()
    ]


def test_a_watcher_hears_the_last_move_though_its_subscription_was_killed(streaming, other, redis):
    game = Game(streaming)
    view = game.play(55)
    with game.watch(after=view["etag"]) as stream:
        wait_until(lambda: redis.pubsub_shardchannels(f"*{game.id}"), "the subscription")
        assert redis.client_kill_filter(_type="pubsub")
        game.step(other, view)
        assert versions(stream) == [57]


@pytest.mark.slow
def test_a_watcher_hears_of_moves_that_were_never_announced(start_server, connect, cleanup):
    redis = cleanup.enter_context(RedisProcess("user default on nopass ~* &* +@all -spublish"))
    game = Game(connect(start_server(redis_url=redis.url)))
    with game.watch() as stream, redis.client() as client:
        wait_until(client.pubsub_shardchannels, "the subscription")
        for version in (2, 3):
            game.step()
            assert stream.until(version)[-1]["version"] == version


@pytest.mark.slow
def test_a_replica_does_not_read_back_its_own_moves(start_server, connect, cleanup):
    redis = cleanup.enter_context(RedisProcess())
    game = Game(connect(start_server(redis_url=redis.url)))
    with game.watch(game.tokens[0]) as stream, redis.client() as client:
        wait_until(client.pubsub_shardchannels, "the subscription")
        game.play()
        assert versions(stream) == list(range(1, 58))
        # The subscription's start, and a recheck now and then, may each cost a read.
        assert client.info("commandstats").get("cmdstat_lrange", {"calls": 0})["calls"] < 10


def test_sse_resumes_from_last_event_id_and_stops_with_204(rest):
    game = Game(rest)
    game.step()
    game.call("Resign", game.tokens[0])
    _, second, final = (update["etag"] for update in game.history())
    url = f"/v1/games/{game.id}/watch?fromStart=true&access_token={game.tokens[2]}"
    resumed = rest.http.get(url, headers={"last-event-id": second})
    assert resumed.headers["content-type"] == "text/event-stream"
    assert resumed.text.startswith(f"id: {final}\ndata: ")
    assert '"seat":2' in resumed.text
    assert rest.http.get(url, headers={"last-event-id": final}).status_code == 204
    assert rest.http.get(url + "x").status_code == 401


def test_a_grpc_watch_from_the_final_version_just_ends(rpc):
    game = Game(rpc)
    assert list(game.watch(after=game.call("Resign", game.tokens[0])["view"]["etag"])) == []


def test_watchers_of_a_deleted_game_are_told(streaming, other):
    game = Game(streaming)
    with game.watch() as stream:
        stream.next()
        game.call("DeleteGame", game.host, other)
        assert refusal(stream.next).reason == "GAME_NOT_FOUND"


def test_watchers_of_an_expired_game_are_told(streaming):
    for seconds in allowances(1, "a watch to begin before its game expires"):
        with suppress(Refused):
            stream = Game(streaming, ttl=f"{seconds}s").watch()
            stream.next()
            break
    with stream:
        assert refusal(stream.next).reason == "GAME_NOT_FOUND"


def test_a_watcher_of_a_history_that_was_lost_is_told(streaming, other, redis):
    game = Game(streaming)
    backup = {key: redis.dump(key) for key in redis.keys(f"*{game.id}")}
    lost = game.call("Bid", game.tokens[0], tricks=1)["view"]
    with game.watch() as stream:
        assert stream.next()["etag"] == lost["etag"]
        with redis.pipeline() as atomically:
            for key, value in backup.items():
                atomically.restore(key, 600_000, value, replace=True)
            atomically.execute()
        assert game.call("Bid", game.tokens[0], other, tricks=2)["view"]["version"] == 2
        assert refusal(stream.next).reason == "UNKNOWN_ETAG"
    assert (
        refusal(game.call, "Bid", game.tokens[1], tricks=1, etag=lost["etag"]).status == "ABORTED"
    )


def test_pages_cover_the_history_once(api):
    game = Game(api)
    game.play()
    pages = [game.call("ListUpdates", fromStart=True, pageSize=25)]
    while pages[-1]["more"]:
        pages.append(game.call("ListUpdates", after=pages[-1]["nextAfter"], pageSize=25))
    assert [len(page["updates"]) for page in pages] == [25, 25, 7]
    assert [page["finished"] for page in pages] == [False, False, True]
    assert [v for page in pages for v in versions(page["updates"])] == list(range(1, 58))
    last = game.call("ListUpdates", after=pages[-1]["nextAfter"], wait="60s")
    assert (last["updates"], last["finished"]) == ([], True)


def test_a_long_poll_waits_for_news(api, other, server):
    game = Game(api)
    etag = game.call("ListUpdates")["nextAfter"]
    quiet = game.call("ListUpdates", after=etag, wait="0.05s")
    assert (quiet["updates"], quiet["nextAfter"]) == ([], etag)
    wait_until(lambda: metric(server, "cardtable_watchers") == 0, "earlier watchers to leave")
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(game.call, "ListUpdates", after=etag, wait="50s")
        wait_until(lambda: metric(server, "cardtable_watchers") == 1, "the poll to wait")
        game.step(other)
        assert versions(poll.result()["updates"]) == [2]


@pytest.mark.slow
def test_idle_streams_get_heartbeats(start_server, connect):
    server = start_server(heartbeat_seconds=0.05)
    game = Game(connect(server))
    with game.api.http.stream("GET", f"/v1/games/{game.id}/watch") as response:
        assert ": heartbeat" in response.iter_lines()
    stream = connect(server, Grpc).stub.Watch(WatchRequest(game_id=game.id))
    first, beat = next(stream), next(stream)
    assert beat == Update(etag=first.etag, heartbeat=True)
