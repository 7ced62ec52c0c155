"""The one game that follows a finished one."""

from copy import copy

import pytest

from tests.support.games import BOT, SPADES_DECK, Game
from tests.support.wire import refusal


def finished(api, **options):
    game = Game(api, allowRematch=True, **options)
    game.call("EndGame", game.host)
    return game


def rematch(game, seat, api=None):
    following = copy(game)
    following.id = game.call("Rematch", game.tokens[seat], api)["gameId"]
    return following


def test_a_rematch_waits_for_every_seat_and_keeps_all_but_the_cards(api, other):
    seats = [{"name": "Ada", "playerId": "7"}, {}, BOT, {}]
    old = finished(api, seats=seats, decks=[{"cards": SPADES_DECK}], labels={"room": "1"})
    new = rematch(old, 0)
    assert (new.id != old.id, new.id[:2]) == (True, old.id[:2])
    view = new.view(0)
    assert view["status"] == "GAME_STATUS_WAITING"
    assert [player.get("awaited") for player in view["players"]] == [None, True, None, True]
    assert refusal(new.join).reason == "INVALID_INVITE"

    assert rematch(old, 1, other).id == rematch(old, 1).id == new.id
    assert new.view()["version"] == 2
    new.call("ReplaceSeat", new.host, seat=3, bot="heuristic")
    late = old.call("Rematch", old.tokens[3])
    assert (late["gameId"], late["view"]["hand"]) == (new.id, [])

    view, before = new.view(0), old.view(0)
    assert (view["status"], view["creatorChoseCards"]) == ("GAME_STATUS_PLAYING", False)
    assert (view["labels"], view["spades"]["rules"]) == ({"room": "1"}, before["spades"]["rules"])
    assert (view["players"][0]["playerId"], view["dealer"]) == ("7", 0)
    new.tokens[3] = ""
    new.play()
    first, second = (game.call("GetRecord", game.host)["record"] for game in (old, new))
    assert second["decks"] == []
    assert all(first[field] != second[field] for field in ("seed", "salt", "commitment"))
    assert rematch(new, 0).id not in (old.id, new.id)


def test_a_rematch_needs_permission_an_end_and_a_seat(api):
    plain, running, over = Game(api), Game(api, allowRematch=True), finished(api)
    plain.call("EndGame", plain.host)
    assert refusal(rematch, plain, 0).reason == "REMATCH_NOT_ALLOWED"
    assert refusal(rematch, running, 0).reason == "GAME_NOT_OVER"
    for token in (over.host, None, running.tokens[0]):
        assert refusal(over.call, "Rematch", token).reason == "INVALID_TOKEN"


def test_a_deleted_rematch_is_not_made_again(rest):
    old = finished(rest)
    new = rematch(old, 0)
    new.call("DeleteGame", new.host)
    assert refusal(rematch, old, 1).reason == "GAME_NOT_FOUND"


@pytest.mark.slow
def test_a_rematch_counts_toward_the_cap_once(start_server, connect):
    api = connect(start_server(max_live_games=1))
    first, second = finished(api), finished(api)
    assert rematch(first, 0).id == rematch(first, 1).id
    assert refusal(rematch, second, 0).reason == "TOO_MANY_GAMES"
