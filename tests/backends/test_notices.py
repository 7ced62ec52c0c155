"""ListNotices."""

import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import httpx
import pytest

from tests.backends.support import ids, key_of, kind_of, seats, watchers
from tests.support.connect import Connect
from tests.support.games import BOT, new_id
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.wire import Batched, Grpc, Rest, refusal


def nameless(value):
    return json.loads(re.sub('"name": "[^"]*"', '"name": ""', json.dumps(value)))


def story(notices):
    return [(kind_of(notice), notice["version"]) for notice in notices]


def test_a_game_tells_of_its_start_its_result_and_its_deletion(club):
    game = club.new_game(seats=[*seats(*"abc"), {"open": True}], labels={"room": "1"})
    assert club.news() == []
    game.join(name="Dee")
    game.play(5)
    game.tokens[0] = game.call("ReplaceSeat", seat=0, newToken=True, playerId="e")["token"]
    game.call("SetAway", seat=1, away=True)
    view = game.play()
    seating = game.call("GetRecord", seating=True)["seating"]
    ended_at = game.history()[-1]["events"][0]["time"]
    game.call("DeleteGame"), game.call("DeleteGame")

    started, _, over, deleted = notices = club.news()
    last = view["version"]
    assert story(notices) == [("started", 2), ("away", 9), ("over", last), ("deleted", last)]
    assert [(each["gameId"], each["labels"]) for each in notices] == [(game.id, {"room": "1"})] * 4
    assert over["over"] == {
        "result": view["result"],
        "players": nameless(view["players"]),
        "seating": nameless(seating),
    }
    assert len(seating) == 5
    assert started["time"][:19] <= over["time"][:19] == ended_at[:19] <= deleted["time"][:19]
    assert club.games() == club.news() == []


def test_a_table_of_bots_starts_and_ends_within_its_call(club):
    game = club.new_game(seats=[BOT] * 4, notifyTurns=True)
    assert story(club.news()) == [("started", 1), ("over", game.view()["version"])]


@pytest.mark.slow
def test_a_long_game_of_quick_bots_can_be_ended_with_its_seating(replica, backend_on):
    club = backend_on(replica)
    endless = {"spades": {"maxHands": 500, "targetScore": 100_000}}
    game = club.new_game(endless, seats=[{"bot": "random"}] * 4, botDelay="0.001s")
    wait_until(lambda: game.view()["version"] > 600, "a log of several pages")
    game.call("ReplaceSeat", seat=1, bot="heuristic")
    game.call("EndGame")
    assert club.news()[-1]["over"]["seating"] == nameless(
        game.call("GetRecord", seating=True)["seating"]
    )


def test_turns_are_announced_only_if_asked_and_only_for_people(club):
    club.new_game(seats=[{}, BOT, {}, BOT]).play(3)
    assert story(club.news()) == [("started", 1)]

    game = club.new_game(seats=[{"playerId": "a"}, BOT, {"playerId": "c"}, BOT], notifyTurns=True)
    for _ in range(6):
        view, notice = game.view(), club.news()[-1]
        turn = {"seat": view["turn"], "player": nameless(view["players"][view["turn"]])}
        assert (notice["version"], notice["turn"]) == (view["version"], turn)
        game.step()
    club.news()

    seat = game.view()["turn"]
    game.call("ReplaceSeat", seat=seat, newToken=True)
    game.call("PauseGame", paused=True)
    assert club.news(kinds=["turn"]) == []
    game.call("PauseGame", paused=False)
    assert [notice["turn"]["seat"] for notice in club.news(kinds=["turn"])] == [seat]
    game.call("ReplaceSeat", seat=seat, newToken=True, playerId="z")
    assert [notice["turn"]["player"]["playerId"] for notice in club.news()] == ["z"]


def test_a_repeat_adds_no_notice_and_a_rematch_has_its_own(club):
    request = {"seats": [{}, BOT, BOT, BOT], "allowRematch": True, "requestId": new_id()}
    game, _ = club.new_game(**request), club.new_game(**request)
    for _ in range(2):
        game.call("Resign", game.tokens[0], requestId="resign")
        rematch = game.call("Rematch", game.tokens[0])["gameId"]
    told = [(notice["gameId"], kind_of(notice)) for notice in club.news()]
    assert told == [
        (game.id, "started"),
        (game.id, "over"),
        (rematch, "rematch"),
        (rematch, "started"),
    ]
    assert ids(club.games()) == [game.id, rematch]


def test_only_an_unfinished_game_is_announced_as_expired(club):
    finished = club.new_game(ttl="1s", seats=[BOT] * 4)
    unfinished = club.new_game(ttl="3s", labels={"room": "1"})
    view = unfinished.play(2)
    (notice,) = [each for each in club.news_until("expired") if "expired" in each]
    assert notice == {
        "gameId": unfinished.id,
        "version": view["version"],
        "time": view["expireTime"],
        "labels": {"room": "1"},
        "expired": ANY,
    }
    assert refusal(finished.view).reason == "GAME_NOT_FOUND"
    assert club.games() == []


@pytest.mark.slow
def test_a_cursor_gives_every_notice_once_across_replicas(replica, second_replica, backend_on):
    club = backend_on(replica, Grpc)
    twin = backend_on(second_replica, Rest, club.name)

    def play(number):
        game = (club, twin)[number % 2].new_game()
        game.call("EndGame", api=twin), game.call("DeleteGame", api=club)
        return game.id

    notices, after = [], ""
    with ThreadPoolExecutor(4) as pool:
        games = pool.map(play, range(100))
        while len(notices) < 300:
            reader, size = (club, twin)[len(notices) % 2], 1 + len(notices) % 40
            page = reader.call("ListNotices", after=after, pageSize=size, wait="60s")
            assert 0 < len(page["notices"]) <= size
            notices, after = notices + page["notices"], page["nextAfter"]
    for game_id in games:
        own = [notice for notice in notices if notice["gameId"] == game_id]
        assert story(own) == [("started", 1), ("over", 2), ("deleted", 2)]
    assert club.call("ListNotices", after=after) == {
        "notices": [],
        "nextAfter": after,
        "more": False,
    }
    assert len(after) < 600
    assert len(club.news(pageSize=7)) == 300


def test_from_now_leaves_out_what_came_before(club):
    club.new_game()
    page = club.call("ListNotices", fromNow=True)
    assert (page["notices"], page["more"]) == ([], False)
    club.after = page["nextAfter"]
    game = club.new_game()
    assert ids(club.news()) == [game.id]


@pytest.mark.parametrize("transport", [Rest, Grpc, Batched, Connect])
def test_a_long_poll_is_a_watcher_and_hears_of_another_replica_s_change(
    replica, second_replica, backend_on, transport
):
    club = backend_on(replica, transport)
    assert club.news(wait="0.05s") == []
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(club.news, wait="60s")
        wait_until(lambda: watchers(replica) == 1, "the poll to wait")
        game = backend_on(second_replica, Rest, club.name).new_game()
        assert ids(poll.result()) == [game.id]
    assert watchers(replica) == 0


@pytest.mark.slow
def test_long_polls_are_capped_and_end_at_shutdown(backend_on):
    with (
        ServerProcess(backend_keys=f"a={key_of('a')}", max_watchers=1) as server,
        ThreadPoolExecutor() as pool,
    ):
        club = backend_on(server, Rest, "a")
        poll = pool.submit(refusal, club.news, wait="50s")
        wait_until(lambda: watchers(server) == 1, "the poll to wait")
        assert refusal(club.news, wait="1s").reason == "TOO_MANY_WATCHERS"
        assert server.stop() == 0
        assert poll.result().reason == "SHUTTING_DOWN"


@pytest.mark.slow
def test_old_notices_and_expired_games_leave_almost_nothing(shared_redis, backend_on):
    prefix = uuid.uuid4().hex
    settings = {"redis_url": shared_redis.url, "redis_prefix": prefix, "notice_ttl_seconds": 1}
    with (
        ServerProcess(backend_keys=f"a={key_of('a')}", **settings) as server,
        shared_redis.client() as redis,
    ):
        club = backend_on(server, Rest, "a")
        club.news()
        club.new_game(ttl="1s", seats=seats(*"abcd"), labels={"room": "1"})
        (log,) = redis.keys(f"{prefix}:*:notices")
        wait_until(lambda: redis.keys(f"{prefix}:*") == [log], "the sweep")
        assert redis.llen(log) == 1
        refused = refusal(club.news)
        assert (refused.status, refused.reason) == ("OUT_OF_RANGE", "NOTICES_LOST")
        assert club.call("ListNotices")["notices"] == []


def test_a_damaged_cursor_is_refused(on_data_file, backend_on):
    club = backend_on(on_data_file, Grpc)
    club.new_game(), club.new_game(), club.news()
    good, token = club.after, club.call("ListGames", pageSize=1)["nextPageToken"]
    changed = [good[:at] + "AB"[good[at] == "A"] + good[at + 1 :] for at in range(len(good))]
    for damaged in (*changed, good[:-1], good[:100], good * 9, good + "=", "null", " ", "é", token):
        refused = refusal(club.call, "ListNotices", after=damaged)
        assert (refused.reason, refused.metadata["field"]) == ("INVALID_REQUEST", "after")


NAMED = [{"playerId": f"id{seat}", "name": f"Name{seat}"} for seat in range(4)]


def test_an_expired_game_says_who_sat_where_their_points_and_whom_it_waited_for(club):
    rules = {"spades": {"start": {"scores": [30, 10] * 2}}}
    waiting = club.new_game(rules, seats=[*NAMED[:3], {"open": True}], ttl="3s")
    left, paused = (club.new_game(rules, seats=NAMED, ttl="3s") for _ in range(2))
    left.step(), paused.call("PauseGame", paused=True)
    expired = {}
    while len(expired) < 3:
        notices = club.news_until("expired")
        expired |= {each["gameId"]: each["expired"] for each in notices if "expired" in each}
    assert [expired[game.id].get("turn") for game in (waiting, left, paused)] == [None, 1, None]
    assert [player["playerId"] for player in expired[left.id]["players"]] == [
        "id0",
        "id1",
        "id2",
        "id3",
    ]
    assert expired[left.id]["points"] == [30, 10, 30, 10]
    assert "Name" not in str(expired)


def test_pauses_absences_and_rematches_are_told_and_no_name_outlives_its_game(club, shared_redis):
    options = {"notifyTurns": True, "allowRematch": True, "clock": {"turn": "600s"}}
    game = club.new_game(seats=[{**seat, "name": club.name * 2} for seat in NAMED], **options)
    assert club.news()[-1]["turn"]["deadline"] == game.view(0)["deadline"]
    for now in (True, False):
        game.call("PauseGame", paused=now)
        assert club.news()[0]["paused"] == {"paused": now}
    for now in (True, False):
        game.call("SetAway", seat=2, away=now)
        (away,) = [notice["away"] for notice in club.news()]
        assert (away["seat"], away["away"], away["player"]["playerId"]) == (2, now, "id2")
    game.call("Resign", game.tokens[0])
    rematch_id = game.call("Rematch", game.tokens[1])["gameId"]
    _, told = club.news()
    assert (told["gameId"], told["rematch"]["previousGameId"]) == (rematch_id, game.id)
    assert len(told["rematch"]["players"]) == 4

    for game_id in (game.id, rematch_id):
        club.call("DeleteGame", gameId=game_id)
    assert club.name * 2 not in str(club.call("ListNotices"))
    with shared_redis.client() as redis:
        redis.config_set("rdbcompression", "no")
        stored = b"".join(redis.dump(key) or b"" for key in redis.scan_iter("backends:*"))
    assert club.name.encode() * 2 not in stored


def test_kinds_choose_notices_and_the_cursor_passes_the_others(club):
    games = [club.new_game() for _ in range(3)]
    games[0].call("EndGame"), games[1].call("DeleteGame")
    chosen = club.news(kinds=["over", "Deleted"], pageSize=1)
    assert sorted(map(kind_of, chosen)) == ["deleted", "over"]
    assert club.news() == []
    games[2].call("PauseGame", paused=True)
    assert club.news(kinds=["over"], wait="0.05s") == club.news() == []
    assert "started" in refusal(club.news, kinds=["finished"]).message


@pytest.mark.parametrize(
    "query", ["kinds=over&kinds=deleted", "kinds=over,deleted", "kinds[]=over&kinds[]=deleted"]
)
def test_kinds_may_be_written_in_a_url_in_any_usual_way(replica, backend_on, query):
    club = backend_on(replica)
    game = club.new_game()
    game.call("EndGame"), game.call("DeleteGame")
    url, headers = f"{replica.http_url}/v1/notices?{query}", {"x-api-key": club.key}
    notices = httpx.get(url, headers=headers, trust_env=False, timeout=60).json()["notices"]
    assert list(map(kind_of, notices)) == ["over", "deleted"]
