"""Real processes on one Redis: no replica holds anything that another needs."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.games import Game, versions
from tests.support.ports import wait_until
from tests.support.wire import Grpc, Refused, refusal


def race(calls):
    """Each call's response, or the reason for its refusal."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        except Refused as refused:
            return refused.reason

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@pytest.mark.parametrize("rules", [{"spades": {"maxHands": 2}}, {"stortok": {}}])
def test_a_game_whose_every_call_goes_to_the_other_process_finishes(rest, other, rules):
    game, view = Game(rest, rules), {}
    while "result" not in view:
        public = game.view(api=other)
        own = game.view(public["turn"], rest)
        view = game.step(other, own, etag=own["etag"])["view"]
        assert view["version"] == public["version"] + 1
        rest, other = other, rest


@pytest.mark.parametrize(("with_etag", "reason"), [(True, "STALE_ETAG"), (False, "NOT_YOUR_TURN")])
def test_of_fifty_racing_moves_exactly_one_applies(rest, other, with_etag, reason):
    game = Game(rest)
    etag = game.view(api=other)["etag"] if with_etag else ""

    def bid(number):
        api = (rest, other)[number % 2]
        return lambda: game.call("Bid", game.tokens[0], api, tricks=number % 14, etag=etag)

    outcomes = race([bid(number) for number in range(50)])
    (winner,) = [number for number, outcome in enumerate(outcomes) if outcome != reason]
    view = game.view()
    assert (view["version"], view["spades"]["bids"][0]["tricks"]) == (2, winner % 14)


def test_racing_joins_each_get_their_own_seat(rest, other):
    game = Game(rest, seats=[{"open": True}] * 4)
    joins = [
        lambda api=api: game.call("JoinGame", api=api, inviteCode=game.invite)
        for api in [rest, other] * 5
    ]
    outcomes = race(joins)
    assert outcomes.count("TABLE_FULL") == 6
    assert sorted(joined["seat"] for joined in outcomes if joined != "TABLE_FULL") == [0, 1, 2, 3]


def test_a_move_whose_reply_was_dropped_applies_once(server, rest, other):
    game = Game(rest)
    body = json.dumps({"tricks": 4, "requestId": "once"})
    with socket.create_connection(("127.0.0.1", server.settings["http_port"])) as never_read:
        never_read.sendall(
            f"POST /v1/games/{game.id}/bid HTTP/1.1\r\nhost: test\r\n"
            f"content-length: {len(body)}\r\n"
            f"authorization: Bearer {game.tokens[0]}\r\n\r\n{body}".encode()
        )
        wait_until(lambda: game.view()["version"] == 2, "the move")
    retried = game.call("Bid", game.tokens[0], other, tricks=4, requestId="once")
    assert (retried["view"]["version"], versions(retried["events"])) == (2, [2])


def test_a_game_goes_on_after_its_process_is_killed(start_server, connect, shared_redis, other):
    doomed = start_server(redis_url=shared_redis.url)
    game = Game(connect(doomed, Grpc))
    acknowledged = game.play(20)
    doomed.kill()
    assert refusal(game.view).status == "UNAVAILABLE"
    assert game.view(api=other)["etag"] == acknowledged["etag"]
    assert game.play(apis=[other])["version"] == 57


@pytest.mark.slow
def test_seats_on_four_processes_see_each_version_once(
    start_server, connect, shared_redis, rest, other
):
    more = [connect(start_server(redis_url=shared_redis.url)) for _ in range(2)]
    apis = [rest, other, *more]
    game = Game(rest)
    streams = [game.watch(token, api) for token, api in zip(game.tokens, apis, strict=True)]
    view = game.view(0)
    with ThreadPoolExecutor(4) as pool:
        watched = pool.map(list, streams)
        while "result" not in view:
            view = game.step(apis[view["seat"]], view)["view"]
    history = [(update["version"], update["etag"]) for update in game.history()]
    assert len(history) == 57
    for seat, updates in enumerate(watched):
        assert [(update["version"], update["etag"]) for update in updates] == history
        assert updates[-1]["view"]["seat"] == seat
