"""ListGames."""

import json
import random
from datetime import datetime, timedelta, timezone

import pytest

from tests.backends.support import ids, seats
from tests.support.games import BOT
from tests.support.ports import wait_until
from tests.support.wire import Grpc, refusal

STATUSES = ["GAME_STATUS_WAITING", "GAME_STATUS_PLAYING", "GAME_STATUS_OVER"]


def test_a_listed_game_agrees_with_its_view_and_shows_no_card(club):
    game = club.new_game(seats=seats(*"abcd"), clock={"turn": "600s"}, labels={"room": "1"})
    game.play(6)
    view, (listed,) = game.view(), club.games()
    shared = ("gameId", "status", "players", "turn", "deadline", "labels")
    changed_at = game.history()[-1]["events"][0]["time"]
    own = {"game": "spades", "updateTime": changed_at, "paused": False, "points": [0] * 4}
    assert listed == own | {n: view[n] for n in shared}
    assert not [card for card in game.view(0)["hand"] if f'"{card}"' in json.dumps(listed)]

    result = game.play()["result"]
    (listed,) = club.games()
    assert (listed["status"], listed["result"]) == ("GAME_STATUS_OVER", result)
    assert not listed.keys() & {"turn", "deadline"}


@pytest.mark.slow
def test_every_filter_agrees_with_the_games_after_random_changes(club):
    dice, players, games = random.Random(15), "abcdef", []
    for _ in range(40):
        table = [*seats(*dice.sample(players, 3)), dice.choice([{"open": True}, BOT])]
        games.append(club.new_game(seats=table, labels={"room": dice.choice(["1", "2:b"])}))
    for game in dice.sample(games, 30):
        change = dice.choice(["EndGame", "DeleteGame", "ReplaceSeat", "ReplaceSeat"])
        seat = {"seat": dice.randrange(4), "newToken": True, "playerId": dice.choice(players)}
        game.call(change, **seat if change == "ReplaceSeat" else {})
        if change == "DeleteGame":
            games.remove(game)

    views, sizes = [game.view() for game in games], set()
    for _ in range(40):
        filters = {
            "playerId": dice.choice([None, *players]),
            "status": dice.choice([None, *STATUSES]),
            "label": dice.choice([None, "room:1", "room:2:b"]),
        }
        expected = [
            view
            for view in views
            if filters["playerId"] in (None, *(each["playerId"] for each in view["players"]))
            and filters["status"] in (None, view["status"])
            and filters["label"] in (None, f"room:{view['labels']['room']}")
        ]
        given = {name: value for name, value in filters.items() if value}
        assert ids(club.games(pageSize=dice.choice([2, 7, 100]), **given)) == ids(expected)
        sizes.add(len(expected))
    assert len(sizes) > 5


@pytest.mark.slow
def test_a_game_that_matches_throughout_a_paging_appears_once(club):
    games = [club.new_game(seats=seats("a", "", "", "")) for _ in range(30)]
    lasting, passing, seen = games[::2], games[1::2], []
    dice = random.Random(1)
    dice.shuffle(passing)
    for page in club.pages(playerId="a", pageSize=3):
        seen += ids(page)
        passing.pop().call("DeleteGame")
        club.new_game(seats=seats("a", "", "", ""))
        changed = dice.choice(lasting)
        if "result" not in changed.view():
            changed.call("EndGame")
    assert [game_id for game_id in seen if game_id in ids(lasting)] == ids(lasting)
    assert len(seen) == len(set(seen))


def test_updated_before_follows_moves_and_takes_any_time_zone(club):
    moved, idle = club.new_game(), club.new_game()
    created = datetime.fromisoformat(club.games()[-1]["updateTime"])
    limit = created + timedelta(milliseconds=1)
    wait_until(lambda: datetime.fromisoformat(idle.view()["serverTime"]) >= limit, "time to pass")
    moved.step()
    assert ids(club.games(updatedBefore=limit.isoformat())) == [idle.id]
    assert idle.id not in ids(club.games(updatedBefore=created.isoformat()))
    # Typed into a URL as it is, the + becomes a space.
    typed = limit.astimezone(timezone(timedelta(hours=2))).isoformat()
    page = club.api.http.get(f"/v1/games?updatedBefore={typed}", headers={"x-api-key": club.key})
    assert ids(page.json()["games"]) == [idle.id]


@pytest.mark.slow
def test_a_call_looks_at_a_bounded_number_of_games(on_data_file, backend_on):
    club = backend_on(on_data_file, Grpc)
    games = [club.new_game({"stortok": {}}, seats=[{}, {"open": True}]) for _ in range(1010)]
    assert list(club.pages(updatedBefore="2001-01-01T00:00:00Z")) == [[], []]
    assert ids(club.games(pageSize=5000)) == ids(games)


@pytest.mark.parametrize("status", ["waiting", "Waiting", "game_status_waiting"])
def test_a_status_in_a_url_is_read_as_people_type_it(on_data_file, backend_on, status):
    club = backend_on(on_data_file)
    club.new_game()
    waiting = club.new_game(seats=[{"open": True}] * 4)
    assert ids(club.games(status=status)) == [waiting.id]


def test_a_damaged_game_does_not_hide_the_others(replica, backend_on, shared_redis):
    club = backend_on(replica)
    damaged, sound = club.new_game(), club.new_game()
    with shared_redis.client() as redis:
        redis.hset(redis.keys(f"*:game:{damaged.id}")[0], "snapshot", "nonsense")
    assert ids(club.games()) == [sound.id]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("playerId", ""),
        ("playerId", "x" * 129),
        ("label", "room"),
        ("label", ":1"),
        ("status", "finished"),
        ("pageSize", -1),
        ("updatedBefore", "2030-01-31T12:00:00"),
        ("updatedBefore", "yesterday"),
        ("updatedBefore", "0001-01-01T00:00:00+10:00"),
        ("pageToken", "é" * 3000),
    ],
)
def test_a_wrong_field_is_named(on_data_file, backend_on, field, value):
    refused = refusal(backend_on(on_data_file).call, "ListGames", **{field: value})
    assert (refused.reason, refused.metadata["field"]) == ("INVALID_REQUEST", field)


def test_a_page_token_that_is_damaged_or_has_other_filters_is_refused(on_data_file, backend_on):
    club = backend_on(on_data_file)
    club.new_game(), club.new_game()
    token = club.call("ListGames", pageSize=1)["nextPageToken"]
    changed = [token[:at] + "AB"[token[at] == "A"] + token[at + 1 :] for at in range(len(token))]
    for damaged in (*changed, token[:-1], token + "A", token[1:]):
        assert refusal(club.call, "ListGames", pageToken=damaged).reason == "INVALID_REQUEST"
    assert (
        refusal(club.call, "ListGames", pageToken=token, playerId="a").status == "INVALID_ARGUMENT"
    )
    assert len(club.call("ListGames", pageToken=f"{token}\n", pageSize=9)["games"]) == 1


def test_newest_first_reverses_the_pages(club):
    games = [club.new_game() for _ in range(9)]
    assert ids(club.games(newestFirst=True, pageSize=2)) == ids(games)[::-1]
    token = club.call("ListGames", pageSize=2)["nextPageToken"]
    assert refusal(club.games, newestFirst=True, pageToken=token).reason == "INVALID_REQUEST"


def test_a_player_s_turns_are_listed_and_a_paused_game_is_nobody_s(club):
    rules = {"spades": {"start": {"scores": [30, 10] * 2}}}
    mine, theirs, paused, ended = (club.new_game(rules, seats=seats(*"abcd")) for _ in range(4))
    theirs.step(), paused.call("PauseGame", paused=True), ended.call("EndGame")
    assert ids(club.games(playerId="a", toMove=True)) == [mine.id]
    assert ids(club.games(playerId="b", toMove=True)) == [theirs.id]
    listed = [(game.get("turn"), game["paused"], game["points"]) for game in club.games()[1:3]]
    assert listed == [(1, False, [30, 10, 30, 10]), (None, True, [30, 10, 30, 10])]
    assert "playerId" in refusal(club.games, toMove=True).message
