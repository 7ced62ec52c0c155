"""Clocks, banks, paced bots and slow bots: due entries that any replica takes up."""

import signal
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


def seconds_in(duration):
    return float(duration.removesuffix("s"))


def test_a_bank_shows_in_every_view_and_forfeits_when_it_is_empty(rest):
    game = Game(rest, clock={"bank": "600s", "increment": "2s", "turn": "300s"})
    created = game.created["view"]
    assert when(created["deadline"]) - when(created["serverTime"]) <= timedelta(seconds=300)
    with game.watch(game.tokens[2], after=created["etag"]) as stream:
        moved = game.step()
        watched = stream.next()["view"]
    assert 590 < seconds_in(watched["players"][0]["timeLeft"]) < 602
    assert watched["players"][0]["timeLeft"] == moved["view"]["players"][0]["timeLeft"]
    assert [player["timeLeft"] for player in watched["players"][2:]] == ["600s"] * 2

    game = Game(rest, clock={"bank": "0.2s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"})
    view = list(game.watch())[-1]["view"]
    assert view["result"]["reason"] == "END_REASON_TIMEOUT"
    assert [player["timeLeft"] for player in view["players"][:2]] == ["0s", "0.200s"]


@pytest.mark.parametrize("limit", ["turn", "bank"])
def test_no_control_shortens_the_life_that_a_long_clock_gave_a_game(rest, limit):
    game = Game(rest, clock={limit: "1209600s"}, ttl="60s", botDelay="60s")
    view = game.view()
    assert when(view["expireTime"]) > when(view["deadline"])
    for name, fields in [("PauseGame", {"paused": True}), ("SetAway", {"seat": 0, "away": True})]:
        changed = game.call(name, game.host, **fields)["view"]
        assert when(changed["expireTime"]) >= when(view["expireTime"])
    paused = Game(rest, clock={limit: "1209600s"}, ttl="60s", paused=True).view()
    assert when(paused["expireTime"]) - when(paused["serverTime"]) > timedelta(days=14)


@pytest.mark.slow
def test_the_first_change_after_an_outage_is_not_charged_for_it(start_server, connect, cleanup):
    """The server is new, so it may not have polled the games' shards before they are changed."""
    redis = cleanup.enter_context(RedisProcess())
    server = start_server(redis_url=redis.url)
    api = connect(server)
    banked, paused = Game(api, clock={"bank": "600s"}), Game(api, clock={"turn": "50s"})
    server.kill()
    stopped_at = time.time()
    time.sleep(3)
    downtime = time.time() - stopped_at
    server.start()
    moved = banked.call("Bid", banked.tokens[0], tricks=1)["view"]
    elapsed = when(moved["serverTime"]) - when(banked.created["view"]["serverTime"])
    used = 600 - seconds_in(moved["players"][0]["timeLeft"])
    assert used < elapsed.total_seconds() - downtime + 0.1

    paused.call("PauseGame", paused.host, paused=True)
    resumed = paused.call("PauseGame", paused.host, paused=False)
    time_left = when(resumed["view"]["deadline"]) - when(resumed["events"][0]["time"])
    assert time_left == timedelta(seconds=50)


@pytest.mark.slow
def test_a_move_that_lies_unread_at_one_replica_is_not_timed_out_by_another(
    start_server, connect, cleanup
):
    redis = cleanup.enter_context(RedisProcess())
    stalled, healthy = (start_server(redis_url=redis.url) for _ in range(2))
    api, channel = connect(stalled), "cardtable:{00}:game:00-roll-call"
    wait_until(lambda: redis.client().pubsub_shardnumsub(channel)[0][1] == 2, "both to subscribe")
    for seconds in allowances(1, "a stall before the deadline"):
        game = Game(connect(healthy), clock=forfeit_after(seconds))
        with ThreadPoolExecutor(1) as pool:
            stalled.process.send_signal(signal.SIGSTOP)
            was_in_time = seconds_left(game) > 0
            bid = pool.submit(bid_is_accepted, game, api)
            # Too short to count as an outage, which would also save the player.
            time.sleep(max(seconds_left(game), 0) + 0.4)
            is_over = "result" in game.view()
            stalled.process.send_signal(signal.SIGCONT)
        if was_in_time:
            break
    assert (is_over, bid.result()) == (False, True)
    # A replica that has gone is not waited for.
    stalled.kill()
    wait_until(lambda: "result" in game.view(), "the next seat's timeout", timeout=25)
