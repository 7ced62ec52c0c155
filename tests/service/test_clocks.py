"""Turn clocks, paced bots and slow bots: due entries that any replica takes up."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

import psutil
import pytest

from tests.support.games import BOT, Game, kinds, versions
from tests.support.ports import wait_until
from tests.support.races import allowances
from tests.support.redis_process import RedisProcess
from tests.support.wire import Refused

when = datetime.fromisoformat


def forfeit_after(seconds):
    return {"turn": f"{seconds:.3f}s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}


def seconds_left(game):
    """Of the first turn. Redis runs on this machine, so its clock is ours."""
    return when(game.created["view"]["deadline"]).timestamp() - time.time()


def bid_is_accepted(game, api=None):
    try:
        return bool(game.call("Bid", game.tokens[0], api, tricks=1))
    except Refused as refused:
        assert refused.reason == "GAME_OVER"
        return False


def events_of(updates):
    """Without restarts of the clock, which a machine busy enough to look like an outage adds."""
    return [e for update in updates for e in update["events"] if "clockRestarted" not in e]


def test_at_the_deadline_the_clock_makes_that_one_move(rest):
    game = Game(rest, {"stortok": {}}, seats=[{}, BOT], clock={"turn": "0.3s"})
    view = game.created["view"]
    with game.watch(after=view["etag"]) as stream:
        moved = next(events[0] for update in stream if (events := events_of([update])))
    assert (moved["cause"], moved["seat"]) == ("CAUSE_CLOCK", 0)
    assert when(moved["time"]) >= when(view["deadline"])
    assert game.view()["players"][0]["kind"] == "PLAYER_KIND_PLAYER"
    # On a slow machine the clock may have finished the game already.
    with suppress(Refused):
        game.call("ReplaceSeat", game.host, seat=0, bot="random")
    assert game.call("GetRecord", game.host)["record"]["moves"].split()[0].endswith("!")


def test_no_clock_runs_while_waiting_and_none_outlasts_the_game(rest):
    game = Game(rest, seats=[{}, {}, {"open": True}], clock={"turn": "604800s"}, ttl="60s")
    assert "deadline" not in game.view()
    view = game.join()["view"]
    assert (
        timedelta(days=6) < when(view["deadline"]) - when(view["serverTime"]) <= timedelta(days=7)
    )
    assert when(view["expireTime"]) > when(view["deadline"])
    renewed = game.call("ReplaceSeat", game.tokens[0], seat=0, newToken=True)["view"]
    assert renewed["deadline"] == view["deadline"]
    assert "deadline" not in game.call("Resign", game.tokens[1])["view"]


@pytest.mark.slow
def test_a_clock_whose_process_was_killed_fires_once(
    start_server, connect, shared_redis, rest, other
):
    for seconds in allowances(1, "a kill before the first deadline"):
        doomed = start_server(redis_url=shared_redis.url)
        api = connect(doomed)
        games = [Game(api, clock=forfeit_after(seconds)) for _ in range(10)]
        doomed.kill()
        if seconds_left(games[0]) > 0:
            break
    for game in games:
        (event,) = events_of(game.watch(api=other, after=game.created["view"]["etag"]))
        result = event["gameOver"]
        assert (result["reason"], result["forfeitedSeat"]) == ("END_REASON_TIMEOUT", 0)
        assert game.view(api=rest)["version"] == event["version"]


def test_a_move_that_races_its_deadline_has_one_outcome(rest, other):
    def race(seconds, lateness):
        game = Game(rest, clock=forfeit_after(seconds))
        time.sleep(max(0, seconds_left(game) + lateness))
        accepted = bid_is_accepted(game, other)
        events = events_of(game.watch(after=game.created["view"]["etag"]))
        assert kinds(events) == ["spades"] * accepted + ["gameOver"]
        assert events[-1]["seat"] == int(accepted)
        return accepted

    # The bids are spread closely around their deadlines, until some fall on each side.
    for seconds in allowances(0.5, "bids to both win and lose the race"):
        spread = [seconds**2 * step / 100 for step in range(-15, 15)]
        with ThreadPoolExecutor(len(spread)) as pool:
            if set(pool.map(partial(race, seconds), spread)) == {True, False}:
                break


def test_an_outage_restarts_the_clock_instead_of_forfeiting(start_server, connect, cleanup):
    redis = cleanup.enter_context(RedisProcess())
    api = connect(start_server(redis_url=redis.url))
    for seconds in allowances(1, "a freeze before the deadline, and a bid before the next"):
        game = Game(api, clock=forfeit_after(seconds))
        with game.watch(after=game.created["view"]["etag"]) as stream:
            redis.freeze()
            froze_in_time = seconds_left(game) > 0
            # Past the deadline, and longer than the 2 s that count as an outage.
            time.sleep(seconds + 2)
            redis.thaw()
            if not froze_in_time:
                continue
            (event,) = stream.next()["events"]
        deadline = when(event["clockRestarted"]["deadline"])
        assert deadline - when(event["time"]) >= timedelta(seconds=seconds)
        if bid_is_accepted(game):
            break
        assert time.time() >= deadline.timestamp()


def test_a_bot_delay_paces_the_bots(rest):
    game = Game(rest, seats=[{}, BOT, BOT, BOT], botDelay="0.1s")
    moved = game.call("Bid", game.tokens[0], tricks=3)
    assert versions(moved["events"]) == [2]
    with game.watch(after=moved["view"]["etag"]) as stream:
        times = [when(e["time"]) for e in moved["events"] + events_of(stream.until(5))]
    assert all(b - a >= timedelta(seconds=0.1) for a, b in pairwise(times))


def test_a_due_entry_whose_game_is_gone_is_removed(rest, redis):
    game = Game(rest, clock={"turn": "0.5s"})
    due = f"cardtable:{{{game.id[:2]}}}:due"
    (key,) = redis.keys(f"*:game:{game.id}")
    assert redis.zscore(due, key)
    redis.delete(*redis.keys(f"*{game.id}"))
    wait_until(lambda: redis.zscore(due, key) is None, "the orphan to go")


@pytest.mark.slow
@pytest.mark.timeout(400)
@pytest.mark.xdist_group("kernels")
def test_a_killed_replicas_search_turn_is_taken_up(start_server, connect, cleanup):
    redis = cleanup.enter_context(RedisProcess())
    store = cleanup.enter_context(redis.client())
    for _ in allowances(1, "a kill before the bot's bid"):
        store.flushall()
        doomed = start_server(redis_url=redis.url)
        game = Game(connect(doomed), seats=[{"bot": "search"}, {}, {}, {}])
        assert game.created["view"]["turn"] == 0
        workers = wait_until(psutil.Process(doomed.process.pid).children, "the bot to think")
        doomed.kill()
        if store.llen(*store.keys(f"*:log:{game.id}")) == 1:
            break

    survivor = start_server(redis_url=redis.url)
    game.api = connect(survivor)
    wait_until(lambda: game.view()["turn"] == 1, "the bot's bid", timeout=300)
    (event,) = game.history()[1]["events"]
    assert (event["cause"], game.view()["version"]) == ("CAUSE_HOUSE_BOT", 2)
    assert "house bot failed" not in survivor.log_text()

    def has_ended(worker):
        return not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE

    wait_until(lambda: all(map(has_ended, workers)), "the killed replica's workers to end")
