"""What a key can do to a game that is not its own: nothing that a stranger cannot."""

import pytest

from cardtable.api.methods import METHODS
from tests.backends.support import API_KEY, ids, seats
from tests.support.connect import Connect, GrpcWeb
from tests.support.games import ONE_HAND, new_id
from tests.support.metrics import samples, scrape
from tests.support.ports import wait_until
from tests.support.wire import Batched, Grpc, Refused, Rest, refusal

TRANSPORTS = [Rest, Grpc, Batched, Connect, GrpcWeb]
HOST_CALLS = {
    "PauseGame": {"paused": True},
    "SetAway": {"seat": 0, "away": True},
    "ReplaceSeat": {"seat": 0, "newToken": True, "newInvite": True, "requestId": "r" * 16},
    "RenewWatchToken": {},
    "EndGame": {"requestId": "end"},
    "GetRecord": {"seating": True},
    "ExpandRecord": {},
    "DeleteGame": {},
}
SEAT_CALLS = {
    "Bid": {"tricks": 1},
    "Play": {"card": "AS"},
    "Resign": {},
    "Rematch": {},
    "GetHint": {},
}
PUBLIC_CALLS = {"GetView": {}, "ListUpdates": {"fromStart": True}, "JoinGame": {"inviteCode": "x"}}


def test_every_call_on_a_game_is_covered():
    on_a_game = {
        n for n, m in METHODS.items() if "game_id" in m.request_type.DESCRIPTOR.fields_by_name
    }
    assert on_a_game == {*HOST_CALLS, *SEAT_CALLS, *PUBLIC_CALLS, "Watch"}


def outcome(api, name, token, key, **fields):
    try:
        answer = api.call(name, token, key, **fields)
    except Refused as refused:
        return refused.reason, refused.message
    for view in (answer.get("view"), *(update.get("view") for update in answer.get("updates", ()))):
        (view or {}).pop("serverTime", None)
    return answer


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_only_the_owner_s_key_is_the_host_before_and_after_each_of_its_calls(
    replica, backend_on, transport
):
    club, rival = backend_on(replica, transport), backend_on(replica, transport)
    api, game = club.api, club.new_game(allowHints=True, allowRematch=True)
    rivals_token = rival.new_game().host
    rival.news()

    def check_strangers():
        for name, fields in (HOST_CALLS | SEAT_CALLS | PUBLIC_CALLS).items():
            fields = {"gameId": game.id, **fields}
            keyless = outcome(api, name, None, None, **fields)
            assert name in PUBLIC_CALLS or keyless[0] in ("INVALID_TOKEN", "GAME_NOT_FOUND")
            is_for_host = name in (*HOST_CALLS, "Resign", "GetView", "ListUpdates")
            keys = [rival.key, API_KEY, club.name, *([] if is_for_host else [club.key])]
            for key in keys:
                assert outcome(api, name, None, key, **fields) == keyless, (name, key)
            if name != "JoinGame":
                for token in ("wrong", rivals_token, club.key):
                    reason, _ = outcome(api, name, token, club.key, **fields)
                    assert reason in ("INVALID_TOKEN", "GAME_NOT_FOUND"), name

    check_strangers()
    assert game.view()["version"] == 1
    for name, fields in HOST_CALLS.items():
        if name not in ("GetRecord", "ExpandRecord"):
            refused = refusal(game.call, name, game.tokens[1], **fields)
            assert refused.reason in ("HOST_ONLY", "REQUEST_ID_REUSED")
        game.call(name, **fields)
        if name in ("EndGame", "DeleteGame"):
            check_strangers()
    game.call("DeleteGame"), game.call("DeleteGame", game.host)
    assert (rival.news(), len(rival.games())) == ([], 1)


def test_a_watch_with_the_owner_s_key_is_the_public_s(replica, backend_on):
    club = backend_on(replica)
    game = club.new_game()
    game.call("EndGame")
    path, key = f"/v1/games/{game.id}/watch?fromStart=true", {"x-api-key": club.key}
    assert '"hand":[]' in (text := club.api.http.get(path, headers=key).text)
    assert '"hand":["' not in text
    assert club.api.http.get(f"{path}&access_token=wrong", headers=key).status_code == 401


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_listing_needs_a_backend_s_key_and_its_own_cursor(replica, backend_on, transport):
    club, rival = backend_on(replica, transport), backend_on(replica, transport)
    game, _ = (club.new_game(seats=seats(*"abcd"), labels={"k": "v"}) for _ in "12")
    for name in ("ListGames", "ListNotices"):
        for token, key in [(None, None), (None, API_KEY), (None, "wrong"), (game.host, None)]:
            refused = refusal(club.api.call, name, token, key)
            assert (refused.status, refused.reason) == ("PERMISSION_DENIED", "BACKEND_ONLY")
            assert "--backend-keys" in refused.message
        assert refusal(club.call, name, "wrong").reason == "BACKEND_ONLY"
    assert (
        rival.games() == rival.games(playerId="a") == rival.games(label="k:v") == rival.news() == []
    )
    page_token = club.call("ListGames", pageSize=1)["nextPageToken"]
    assert refusal(rival.call, "ListGames", pageToken=page_token).reason == "INVALID_REQUEST"
    assert refusal(club.call, "ListNotices", after=rival.after).reason == "INVALID_REQUEST"


def test_request_ids_are_scoped_to_the_backend(replica, backend_on):
    club, rival = backend_on(replica), backend_on(replica)
    request = {**ONE_HAND, "requestId": new_id()}
    made = [
        club.api.call("NewGame", None, key, **request) for key in (club.key, rival.key, API_KEY)
    ]
    assert len(set(ids(made))) == len({game["hostToken"] for game in made}) == 3
    assert club.call("NewGame", **request)["hostToken"] == made[0]["hostToken"]
    for key in (None, "wrong", club.name):
        assert refusal(club.api.call, "NewGame", None, key, **request).reason == "INVALID_API_KEY"


def test_a_join_that_needed_the_key_is_not_repeated_without_it(replica, backend_on):
    club = backend_on(replica)
    game = club.new_game(seats=[{"open": True}] * 4)
    join = {"inviteCode": game.invite, "playerId": "a", "requestId": new_id()}
    assert game.call("JoinGame", **join)["token"] == game.call("JoinGame", **join)["token"]
    for key in (None, API_KEY, backend_on(replica).key):
        refused = refusal(club.api.call, "JoinGame", None, key, gameId=game.id, **join)
        assert refused.reason == "HOST_ONLY"


def test_an_api_key_s_game_is_unlisted_and_has_no_host_but_its_token(
    replica, backend_on, shared_redis
):
    club, redis = backend_on(replica), shared_redis.client()
    game_id = club.api.call("NewGame", None, API_KEY, **ONE_HAND)["gameId"]
    for key in (API_KEY, club.key):
        for name, fields in HOST_CALLS.items():
            refused = refusal(club.api.call, name, None, key, gameId=game_id, **fields)
            assert refused.reason == "INVALID_TOKEN"
    refused = refusal(club.api.call, "NewGame", None, API_KEY, **ONE_HAND, notifyTurns=True)
    assert (refused.reason, refused.metadata) == ("BACKEND_ONLY", {"field": "notifyTurns"})

    def is_listed(game_id):
        return game_id.encode() in b"".join(
            redis.zrange(f"backends:{{{game_id[:2]}}}:listed", 0, -1)
        )

    assert not is_listed(game_id)
    assert is_listed(club.new_game(lockSeats=False).id)


def test_logs_and_metrics_have_the_name_and_never_the_key(replica, backend_on):
    club = backend_on(replica)
    club.new_game(), club.games()

    def logged():
        return [line["method"] for line in replica.logs() if line.get("backend") == club.name]

    wait_until(lambda: logged() == ["NewGame", "ListGames"], "the log lines")
    own = [each for each in samples(replica) if each.labels.get("backend") == club.name]
    calls = {each.labels["method"]: each.value for each in own if "calls" in each.name}
    assert calls == {"NewGame": 1, "ListGames": 1}
    assert "secret-of" not in replica.log_text() + scrape(replica)
