"""What is in Redis: its format, its size, and what happens when it is damaged."""

import json
from base64 import b64decode
from datetime import datetime

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.engine import records
from cardtable.storage import FORMAT
from cardtable.storage.v1.table_pb2 import Setup, Snapshot
from cardtable.tables.persistence.codec import decode, sealed
from cardtable.v1.record_pb2 import Record
from cardtable.v1.spades_pb2 import SpadesRules
from cardtable.v1.view_pb2 import Result
from tests.service.stored_fixtures import FIXTURES, FOLDER, make_due, restore, without_times
from tests.support.games import Game, new_id
from tests.support.ports import wait_until
from tests.support.wire import refusal


def test_each_format_has_fixtures():
    assert {path.parent.name for path in FIXTURES} == {f"format-{n + 1}" for n in range(FORMAT)}


def test_a_game_paused_in_format_2_keeps_the_time_that_its_turn_had_used():
    saved = json.loads((FOLDER / "format-2/spades-paused-with-one-away.json").read_text())
    (fields,) = saved["hashes"].values()
    data = b64decode(fields["snapshot"])
    stored = Snapshot.FromString(data)
    used = Setup.FromString(stored.setup).paused_at - stored.counted_at
    assert decode(data).clock.turn_used == used > 0


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_game_opens_whole_and_plays_on(rest, redis, path):
    game, saved = restore(path, redis, rest)
    for read in saved["reads"]:
        response = game.call(read["call"], read["token"], **read["request"])
        if "record" in response:
            # A record has the format of the release that gives it out.
            response["record"]["format"] = read["response"]["record"]["format"]
        assert without_times(response, like=read["response"]) == read["response"]
    if saved.get("running"):
        assert "result" not in game.view()
        make_due(game, redis)
        wait_until(lambda: is_over_or_deserted(game.view()), "the clock and the bots to play")
        if "result" not in game.view():
            for seat in range(4):
                game.call("ReplaceSeat", game.host, seat=seat, bot="heuristic")
    else:
        play_to_the_end(game)
    record = ParseDict(game.call("GetRecord", game.host)["record"], Record())
    assert records.verify(record).result == ParseDict(game.view()["result"], Result())


def is_over_or_deserted(view):
    return "result" in view or all(player.get("away") for player in view["players"])


def play_to_the_end(game):
    while any(player["kind"] == "PLAYER_KIND_OPEN" for player in game.view()["players"]):
        game.join()
    for player in game.view()["players"]:
        if player.get("awaited"):
            game.call("ReplaceSeat", game.host, seat=player["seat"], bot="heuristic")
            game.tokens[player["seat"]] = ""
    if game.view()["paused"]:
        game.call("PauseGame", game.host, paused=False)
    if "result" not in game.view():
        view = game.play(1)
        if "clock" in view:
            deadline, now = (datetime.fromisoformat(view[n]) for n in ("deadline", "serverTime"))
            assert f"{(deadline - now).seconds}s" == view["clock"]["turn"]
        game.play()


def test_a_game_in_its_first_hand_takes_under_12_kb(rest, redis):
    request_id, view = new_id(), None
    game = Game(rest, {"spades": {}}, clock={"turn": "600s"}, requestId=request_id)
    for _ in range(55):
        view = game.step(view=view, requestId=new_id())["view"]
    keys = redis.keys(f"*{game.id}")
    assert len(keys) == 2
    # The rest is for its memo and its entries in the shard's two sets.
    assert sum(redis.memory_usage(key, samples=0) for key in keys) < 12_000 - 1000


def test_a_move_writes_no_more_in_a_late_hand(rest, redis):
    def snapshot_size(hands):
        bots = [{"bot": "random"}] * 4
        game = Game(rest, {"spades": {"maxHands": hands}}, seats=bots, seed="size")
        return redis.hstrlen(*redis.keys(f"*:game:{game.id}"), "snapshot")

    assert snapshot_size(30) < 1.1 * snapshot_size(2)


def test_a_game_is_written_in_this_releases_format(rest, redis):
    game = Game(rest)
    (key,) = redis.keys(f"*:game:{game.id}")
    assert Snapshot.FromString(redis.hget(key, "snapshot")).format == FORMAT


def rewritten(change=lambda setup: None, more=b""):
    """What a newer release would store. `change` edits the setup, and `more` joins the snapshot."""

    def spoil(data):
        snapshot = Snapshot.FromString(data[:-5] + more)
        setup = Setup.FromString(snapshot.setup)
        change(setup)
        snapshot.setup = setup.SerializeToString()
        snapshot.etag = "1-0000000000000000"
        return sealed(snapshot.SerializeToString())

    return spoil


def with_rules(more):
    return rewritten(lambda setup: setattr(setup, "rules", setup.rules + more))


NEW_FIELD = b"\xc0\x3e\x01"
DAMAGED = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-9],
    "edited": lambda data: data.replace(b"Seat 0", b"Seat 9"),
    "no message": lambda data: sealed(b"\xff"),
    "empty message": lambda data: sealed(b""),
}
TOO_NEW = {
    "format": rewritten(more=Snapshot(format=FORMAT + 1).SerializeToString()),
    "snapshot's field": rewritten(more=NEW_FIELD),
    "setup's field": rewritten(lambda setup: setup.MergeFromString(NEW_FIELD)),
    "seat's field": rewritten(lambda setup: setup.seats[1].MergeFromString(NEW_FIELD)),
    "table's option": rewritten(lambda setup: setup.frame.clock.MergeFromString(NEW_FIELD)),
    "table's choice": rewritten(lambda setup: setattr(setup.frame.clock, "on_timeout", 99)),
    "player's kind": rewritten(lambda setup: setattr(setup.frame.players[3], "kind", 99)),
    "house bot": rewritten(lambda setup: setattr(setup.frame.players[3], "bot", "oracle")),
    "game": rewritten(lambda setup: setattr(setup, "game", "no_such_game")),
    "preset": with_rules(SpadesRules(preset="novel").SerializeToString()),
    "rule": with_rules(NEW_FIELD),
    "rule's choice": with_rules(SpadesRules(first_lead=99).SerializeToString()),
}


@pytest.mark.parametrize(
    ("spoil", "status", "reason"),
    [(spoil, "DATA_LOSS", "GAME_UNREADABLE") for spoil in DAMAGED.values()]
    + [(spoil, "UNAVAILABLE", "GAME_TOO_NEW") for spoil in TOO_NEW.values()],
    ids=[*DAMAGED, *TOO_NEW],
)
def test_an_unreadable_game_fails_alone_and_is_left_as_it_is(rest, redis, spoil, status, reason):
    game, neighbour = Game(rest), Game(rest)
    (key,) = redis.keys(f"*:game:{game.id}")
    spoilt = spoil(redis.hget(key, "snapshot"))
    redis.hset(key, "snapshot", spoilt)
    assert refusal(game.view).args[:2] == (status, reason)
    assert refusal(game.call, "Bid", game.tokens[0], tricks=1).reason == reason
    assert redis.hget(key, "snapshot") == spoilt
    assert neighbour.step()["view"]["version"] == 2


def test_a_lost_or_garbled_log_is_data_loss(rest, redis):
    for spoil in (redis.delete, lambda key: redis.set(key, "text")):
        game = Game(rest)
        spoil(*redis.keys(f"*:log:{game.id}"))
        assert refusal(game.history).reason == "GAME_UNREADABLE"
        assert refusal(game.step).reason == "GAME_UNREADABLE"
        assert game.view()["version"] == 1
