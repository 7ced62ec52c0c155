"""Whole games, and what NewGame, GetView, GetRecord and DeleteGame promise."""

from datetime import datetime, timedelta

import pytest

from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from tests.support.games import BOT, SPADES_DECK, Game, kinds, versions
from tests.support.ports import wait_until
from tests.support.wire import Refused, as_dict, refusal


@pytest.mark.parametrize("request_", [{"spades": {"maxHands": 2}}, {"stortok": {"deals": 2}}])
def test_a_game_is_played_to_the_end_and_its_record_replays(api, request_):
    (name,) = request_
    game = Game(api, request_, seats=[{}, BOT, {}])
    view = game.play()
    assert (view["status"], view["yourTurn"], "turn" in view) == ("GAME_STATUS_OVER", False, False)
    assert len(game.view(scoreSheet=True)[name]["scoreSheet"]) == 2
    assert game.view()[name]["scoreSheet"] == []

    record = game.call("GetRecord", game.tokens[0])["record"]
    rules = type(Match(name).rules)(**({"max_hands": 2} if name == "spades" else {"deals": 2}))
    match = Match(name, rules, seats=3, seed=record["seed"])
    for word in record["moves"].split():
        match.play(word)
    assert as_dict(match.result) == record["result"] == view["result"]
    assert view["version"] == 1 + len(match.moves)
    assert len(record["seed"]) >= 32


def test_a_server_in_memory_says_that_its_games_will_not_last(start_server, connect):
    server = start_server(data_file=":memory:")
    game = Game(connect(server), {"stortok": {}}, seats=[{}, BOT])
    assert len(game.play()["result"]["losers"]) == 1
    assert "end with this process" in server.log_text()


def test_only_the_game_is_required(api):
    game = Game(api, {"spades": {}})
    public, own = game.created["view"], game.view(0)
    assert [seat["seat"] for seat in game.created["seats"]] == [0, 1, 2, 3]
    assert len({*game.tokens, game.host, game.invite}) == 6
    assert (public["version"], public["turn"], public["dealer"], public["hand"]) == (1, 0, 3, [])
    assert "seat" not in public
    assert (own["seat"], len(own["hand"]), own["legal"]["bids"]) == (0, 13, list(range(14)))
    assert game.call("GetView", game.host)["view"]["hand"] == []
    assert game.view(1)["legal"] == {
        "bids": [],
        "cards": [],
        "pickUp": False,
        "blindOffered": False,
    }


def test_house_bots_have_answered_when_the_call_returns(api):
    game = Game(api, seats=[{}, BOT, {"bot": "RANDOM"}, BOT])
    moved = game.call("Bid", game.tokens[0], tricks=0)
    assert moved["view"]["yourTurn"]
    assert moved["view"]["spades"]["bids"][0]["tricks"] == 0
    assert [e["cause"] for e in moved["events"][:4]] == ["CAUSE_PLAYER", *["CAUSE_HOUSE_BOT"] * 3]
    assert game.tokens[1:] == ["", "", ""]


def test_a_seed_repeats_the_shuffles_and_the_bots(rest):
    def moves(seed):
        game = Game(rest, {"spades": {"maxHands": 3}}, seats=[{"bot": "random"}] * 4, seed=seed)
        assert game.created["view"]["status"] == "GAME_STATUS_OVER"
        assert game.created["view"]["creatorChoseCards"]
        return game.call("GetRecord", game.host)["record"]["moves"]

    assert moves("♠ one") == moves("♠ one") != moves("♠ two")


def test_stacked_decks_are_dealt_in_order_on_any_replica(rest, other):
    decks = [SPADES_DECK, SPADES_DECK[::-1]]
    game = Game(rest, {"spades": {"maxHands": 3}}, decks=[{"cards": deck} for deck in decks])
    assert game.view(0)["hand"] == SPADES_DECK[::4]
    game.play(56, [other])
    assert game.view(1)["hand"] == SPADES_DECK[3::4]
    game.call("Resign", game.tokens[2])
    assert refusal(game.call, "GetRecord", game.tokens[0]).reason == "HOST_ONLY"
    assert [d["cards"] for d in game.call("GetRecord", game.host)["record"]["decks"]] == decks


def test_resigning_ends_the_game_at_any_time(api):
    game = Game(api, {"spades": {"preset": "Partnership"}})
    resigned = game.call("Resign", game.tokens[3])
    result = resigned["view"]["result"]
    assert kinds(resigned["events"]) == ["gameOver"]
    assert (result["losers"], result["winners"], result["forfeitedSeat"]) == ([1, 3], [0, 2], 3)
    assert refusal(game.call, "Bid", game.tokens[0], tricks=1).reason == "GAME_OVER"
    assert refusal(game.call, "Resign", game.tokens[0]).reason == "GAME_OVER"


def test_names_ids_and_labels_come_back_as_they_were_given(api):
    seat = {"name": '<b>"Åsa" 🂡\\', "playerId": "user:7"}
    game = Game(api, seats=[seat, {}, {}], labels={"room": "ö"}, firstDealer=0)
    view = game.view()
    assert view["players"][0].items() >= seat.items()
    assert (view["labels"], view["dealer"], view["turn"]) == ({"room": "ö"}, 0, 1)


def test_a_deleted_game_leaves_no_keys_and_a_repeat_succeeds(api, other, redis):
    game = Game(api)
    assert game.call("DeleteGame", game.host) == {}
    assert refusal(game.view).reason == "GAME_NOT_FOUND"
    assert refusal(game.call, "Bid", game.tokens[0], tricks=1).reason == "GAME_NOT_FOUND"
    assert [key for key in redis.keys(f"*{game.id}") if b":memo:" not in key] == []
    assert game.call("DeleteGame", game.host, other) == {}
    assert refusal(game.call, "DeleteGame", game.tokens[0]).reason == "GAME_NOT_FOUND"


def test_a_game_expires_when_its_view_says(rest, redis):
    view = Game(rest).view()
    expires = datetime.fromisoformat(view["expireTime"])
    assert (
        abs(expires - datetime.fromisoformat(view["serverTime"]) - timedelta(days=7)).seconds < 60
    )
    keys = redis.keys(f"*{view['gameId']}")
    assert [redis.expiretime(key) for key in keys] == [expires.timestamp()] * 2

    brief = Game(rest, ttl="1s")

    def is_gone():
        try:
            return not brief.view()
        except Refused as refused:
            return refused.reason == "GAME_NOT_FOUND"

    wait_until(is_gone, "the game to expire")
    assert refusal(brief.call, "Bid", brief.tokens[0], tricks=1).reason == "GAME_NOT_FOUND"


def test_a_long_game_of_bots_is_stored_in_slices_with_no_gap(rpc):
    game = Game(rpc, {"spades": {"maxHands": 20}}, seats=[{"bot": "random"}] * 4)
    last = game.created["view"]["version"]
    assert last > 1000
    with game.watch(fromStart=True) as stream:
        assert versions(stream) == list(range(1, last + 1))
    assert len(game.call("GetRecord", game.host)["record"]["moves"].split()) == last - 1


def test_list_rules_gives_what_new_game_accepts(api):
    games = api.call("ListRules")["games"]
    assert [game["name"] for game in games] == list(GAMES)
    for game in games:
        assert [bot["name"] for bot in game["bots"]][:2] == ["random", "heuristic"]
        for preset in game["presets"]:
            for seats in preset["seatCounts"]:
                name = game["name"]
                view = Game(api, {name: preset[name]}, seats=[{}] * seats).view()
                assert view[name]["rules"] == preset[name]
