"""Private games. The calls and their fields come from the descriptors, so none can be left out."""

import json
from itertools import cycle

import pytest
from google.protobuf.descriptor import FieldDescriptor

from cardtable.api.methods import METHODS
from tests.backends.support import API_KEY, kind_of, seats
from tests.support.connect import Connect, GrpcWeb
from tests.support.games import BOT, Game, kinds, new_id
from tests.support.websocket import Socket
from tests.support.wire import Batched, Grpc, Refused, Rest, refusal

TRANSPORTS = [Rest, Grpc, Batched, Connect, GrpcWeb, Socket]
SAMPLES = {
    FieldDescriptor.TYPE_BOOL: True,
    FieldDescriptor.TYPE_INT32: 1,
    FieldDescriptor.TYPE_STRING: "sixteen-letters-",
}
OPEN = {"open": True}


def requests_to(method):
    """An empty one, and one for each simple field; each also with a seat that some games lack."""
    fields = method.request_type.DESCRIPTOR.fields_by_name
    simple = [f for f in fields.values() if f.type in SAMPLES and not f.is_repeated]
    requests = [{}, *({f.json_name: SAMPLES[f.type]} for f in simple if f.name != "game_id")]
    return requests + [each | {"seat": 3} for each in requests if "seat" in fields]


def outcome(api, name, token, key, /, **fields):
    try:
        if name == "Watch":
            return api.watch(token, **fields).next()
        return api.call(name, token, key, **fields)
    except Refused as refused:
        return refused.reason, refused.message, refused.metadata


@pytest.mark.parametrize(
    "transport", [Socket, *(pytest.param(each, marks=pytest.mark.slow) for each in TRANSPORTS[:-1])]
)
def test_a_stranger_learns_nothing_of_a_private_game_from_any_call(replica, backend_on, transport):
    club, rival = backend_on(replica, transport), backend_on(replica)
    table = [{"name": "Secret Name", "playerId": "secret-id"}, {}, {}, BOT]
    options = {"labels": {"secret": "label"}, "allowHints": True, "allowRematch": True}
    playing = club.new_game(seats=table, **options)
    finished = club.new_game({"stortok": {}}, seats=table[:2], private=True)
    finished.call("EndGame")
    withdrawn = [playing.invite, playing.created["watchToken"], playing.tokens[1]]
    playing.call("RenewWatchToken")
    playing.call("ReplaceSeat", seat=1, newToken=True)
    etags = [game.view()["etag"] for game in (playing, finished)]
    rivals = rival.new_game()
    tokens = ["wrong", rivals.host, rivals.tokens[0], rivals.created["watchToken"], *withdrawn]
    strangers = [(None, None), (None, API_KEY), (None, rival.key), *((t, None) for t in tokens)]

    def answer_about_both(name, stranger, request):
        """The two games differ in every way, so an answer that fits both tells of neither."""
        first, second = (
            outcome(club.api, name, *stranger, gameId=game.id, **request)
            for game in (playing, finished)
        )
        assert isinstance(first, tuple) and first == second, (name, stranger, request)
        return first[0]

    for name, method in METHODS.items():
        if "game_id" in method.request_type.DESCRIPTOR.fields_by_name:
            well_formed = [
                request
                for request, stranger in zip(requests_to(method), cycle(strangers))
                if answer_about_both(name, stranger, request) in ("INVALID_TOKEN", "INVALID_INVITE")
            ]
            assert well_formed, f"no request to {name} got as far as its credential"
            for stranger in strangers:
                answer_about_both(name, stranger, well_formed[0])
        elif name != "Batch":
            for stranger in strangers[:3]:
                told = json.dumps(outcome(club.api, name, *stranger))
                assert not [s for s in ("Secret", "secret-id", playing.id) if s in told], name
    assert [game.view()["etag"] for game in (playing, finished)] == etags


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_each_of_a_private_games_own_credentials_shows_it(replica, backend_on, transport):
    club = backend_on(replica, transport)
    game = club.new_game(seats=[{}, {}, OPEN])
    watch_token, api = game.created["watchToken"], club.api
    assert game.view()["private"] and len(game.history()) == 1
    for token in (game.tokens[0], game.host, watch_token, game.invite):
        assert ("seat" in game.call("GetView", token, api)["view"]) == (token == game.tokens[0])
        with game.watch(token, api) as stream:
            assert stream.next()["version"] == 1
    for token in (watch_token, game.invite):
        for name in ("EndGame", "RenewWatchToken", "GetRecord", "DeleteGame", "Resign"):
            assert refusal(game.call, name, token, api).reason == "INVALID_TOKEN"

    with game.watch(game.invite, api) as lobby:
        lobby.next()
        game.join()
        assert refusal(lobby.next).reason == "INVALID_TOKEN"


def test_only_a_backends_game_is_private_unless_it_says_otherwise(club):
    public = club.new_game(private=False)
    assert (public.created["watchToken"], public.view(api=club.api)["private"]) == ("", False)
    assert refusal(public.call, "RenewWatchToken").reason == "INVALID_REQUEST"
    for private in (False, True):
        made = club.api.call(
            "NewGame", None, API_KEY, stortok={}, **({"private": True} if private else {})
        )
        seen = outcome(club.api, "GetView", None, API_KEY, gameId=made["gameId"])
        assert isinstance(seen, tuple) == private


def test_a_new_watch_token_ends_the_old_ones_streams_on_every_replica(
    replica, second_replica, backend_on
):
    club, elsewhere = backend_on(replica), backend_on(second_replica, Grpc).api
    game, request_id = club.new_game(), new_id()
    assert refusal(game.call, "RenewWatchToken", game.tokens[0]).reason == "HOST_ONLY"
    with game.watch(game.created["watchToken"], elsewhere) as stream:
        stream.next()
        renewed = game.call("RenewWatchToken", requestId=request_id)
        assert refusal(stream.next).reason == "INVALID_TOKEN"
    assert game.call("RenewWatchToken", requestId=request_id) == renewed
    assert kinds(game.history(renewed["watchToken"], elsewhere)[-1]["events"]) == [
        "watchTokenChanged"
    ]


def test_tokens_given_after_the_end_make_no_second_notice_of_it(club):
    game = club.new_game(seats=seats(*"abcd"))
    game.call("Resign", seat=0)
    game.call("RenewWatchToken")
    game.call("ReplaceSeat", seat=0, newToken=True)
    assert list(map(kind_of, club.news())) == ["started", "over"]
    assert len(club.games(playerId="a", status="GAME_STATUS_OVER")) == 1


def test_a_rematch_stays_private_even_from_a_player_who_was_replaced_in_it(club):
    old = club.new_game(allowRematch=True)
    old.call("EndGame")
    new = Game.__new__(Game)
    vars(new).update(vars(old), id=old.call("Rematch", old.tokens[0])["gameId"])
    assert refusal(new.view, api=club.api).reason == "INVALID_TOKEN"
    assert new.call("GetView", old.created["watchToken"])["view"]["private"]
    new.call("ReplaceSeat", seat=1, **BOT)
    assert "view" not in old.call("Rematch", old.tokens[1])


def test_repeating_a_call_shows_nothing_to_someone_who_has_left(club):
    game = club.new_game(seats=[{}, {}, OPEN], lockSeats=False)
    join, leave = {"requestId": new_id()}, {"seat": 2, **BOT, "requestId": new_id()}
    token = game.join(**join)["token"]
    assert "view" in game.call("ReplaceSeat", token, **leave)
    assert "view" not in game.call("ReplaceSeat", token, **leave)
    assert "view" not in game.call("JoinGame", None, club.api, inviteCode=game.invite, **join)


def test_a_guest_who_finds_a_private_table_full_is_told_how_to_watch(club):
    refused = refusal(club.new_game().join)
    assert (refused.reason, "watch token" in refused.message) == ("TABLE_FULL", True)
