"""Each control races a move, a clock and its own retry, on two replicas."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from random import Random
from threading import Barrier
from time import sleep, time

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.engine.records import verify
from cardtable.v1.record_pb2 import Record
from tests.support.games import Game, kinds, new_id
from tests.support.wire import Refused

MAX_ROUNDS = 60
CLOCK = {"turn": "0.1s"}
CONTROLS = {
    "PauseGame": ({"paused": True}, "pauseChanged"),
    "SetAway": ({"seat": 0, "away": True}, "awayChanged"),
    "EndGame": ({}, "gameOver"),
}


def race(*calls, head_starts):
    """Each call's response, or the reason for its refusal."""
    barrier = Barrier(len(calls))

    def run(call, delay):
        barrier.wait(60)
        sleep(delay)
        try:
            return call()
        except Refused as refused:
            return refused.reason

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls, head_starts))


def events_of(game):
    return [event for update in game.history() for event in update["events"]]


def finish_and_verify(game):
    if "result" not in game.view():
        game.call("EndGame", game.host)
    verify(ParseDict(game.call("GetRecord", game.host)["record"], Record()))


@pytest.mark.slow
@pytest.mark.parametrize("name", CONTROLS)
def test_a_control_a_move_and_the_clock_have_one_outcome(rpc, other, name):
    (fields, kind), random, winners = CONTROLS[name], Random(name), Counter()
    while len(winners) < 3:
        assert winners.total() < MAX_ROUNDS, f"only these ever came first: {winners}"
        game = Game(rpc, clock=CLOCK)
        view = game.created["view"]
        time_left = max(datetime.fromisoformat(view["deadline"]).timestamp() - time(), 0)
        start = time_left * random.choice([0.5, 0.95, 1.2])
        control = partial(game.call, name, game.host, requestId=new_id(), **fields)
        move = partial(game.call, "Bid", game.tokens[0], other, tricks=13, etag=view["etag"])
        first, retry, moved = race(
            partial(control, api=rpc),
            partial(control, api=other),
            move,
            head_starts=[start + random.random() * 0.01 for _ in range(3)],
        )
        assert first["events"] == retry["events"]
        events = events_of(game)
        assert kinds(events).count(kind) == 1
        winner = next(event for event in events if event["version"] == 2)["cause"]
        winners[winner] += 1
        assert (moved not in ("STALE_ETAG", "GAME_PAUSED")) == (winner == "CAUSE_PLAYER")
        assert sum(e.get("seat") == 0 and "bid" in e.get("spades", {}) for e in events) <= 1
        if name != "SetAway":
            assert kinds(events)[-1] == kind
        finish_and_verify(game)
        if name != "SetAway":
            assert set(kinds(events_of(game))[len(events) :]) <= {"gameOver"}


def test_a_rematch_that_races_the_end_and_its_rivals_makes_one_game(rpc, other):
    random, seen = Random(1), Counter()
    while len(seen) < 2 or seen.total() < 40:
        assert seen.total() < 6 * MAX_ROUNDS, f"only this ever happened: {seen}"
        clock = CLOCK | {"onTimeout": "TIMEOUT_ACTION_FORFEIT"}
        old = Game(rpc, clock=clock, allowRematch=True)
        ask = [
            partial(old.call, "Rematch", old.tokens[n % 4], (rpc, other)[n % 2]) for n in range(5)
        ]
        move = partial(old.call, "Bid", old.tokens[0], other, tricks=1)
        start = random.choice([0.09, 0.11, 0.25])
        *answers, _ = race(*ask, move, head_starts=[start] * 6)
        seen.update(answer if isinstance(answer, str) else "made" for answer in answers)
        assert seen.keys() <= {"made", "GAME_NOT_OVER"}
        with old.watch() as stream:
            assert "result" in list(stream)[-1]["view"]
        finish_and_verify(old)
        answers = [answer for answer in answers if not isinstance(answer, str)]
        answers += race(*ask, head_starts=[0] * 5)
        (old.id,) = {answer["gameId"] for answer in answers}
        with old.watch() as stream:
            assert "result" in list(stream)[-1]["view"]
        happened = Counter(kinds(events_of(old)))
        assert (happened["rematchAccepted"], happened["gameStarted"]) == (3, 1)
        finish_and_verify(old)
