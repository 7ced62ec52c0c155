"""Backends' keys and caps, as an operator sets them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from cardtable.server.backend_keys import read_caps, read_keys
from cardtable.server.flags import WrongSetting, read_settings
from tests.backends.support import ids, key_of, watchers
from tests.support.games import BOT, ONE_HAND, new_id
from tests.support.metrics import samples
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.websocket import Socket
from tests.support.wire import Grpc, Rest, refusal


@pytest.mark.parametrize(
    "text",
    [
        "a=one,b=dHdv==,a=three",
        " a=one, b=dHdv== ,a=three,\n",
        '"a=one,b=dHdv==,a=three"',
        "a=one\r\nb=dHdv==\r\n\r\na=three\r\n",
        '["a=one", "b=dHdv==", "a=three"]',
    ],
)
def test_keys_are_read_as_people_write_them(text, tmp_path):
    (tmp_path / "keys").write_bytes(text.encode("utf-8-sig"))
    for flags in ({"backend_keys": text}, {"backend_keys_file": str(tmp_path / "keys")}):
        keys = read_keys(read_settings(flags))
        named = [keys.name_of(key) for key in ("one", "dHdv==", "three", "a", "")]
        assert named == ["a", "b", "a", "", ""]


def test_a_file_of_keys_may_have_comment_lines(tmp_path):
    (tmp_path / "keys").write_text("# Clubs\na=one\n #a=withdrawn\n")
    keys = read_keys(read_settings({"backend_keys_file": str(tmp_path / "keys")}))
    assert [keys.name_of(key) for key in ("one", "withdrawn")] == ["a", ""]


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ({"backend_keys": ""}, "no key"),
        ({"backend_keys": "SECRET"}, "NAME=KEY"),
        ({"backend_keys": "SECRET=="}, "NAME=KEY"),
        ({"backend_keys": "a=b,c="}, "entry 2"),
        ({"backend_keys": "a: SECRET"}, "space"),
        ({"backend_keys": "- a=SECRET"}, "YAML"),
        ({"backend_keys": "a=SECRET # old"}, "comment"),
        ({"backend_keys": "=SECRET"}, "name 1"),
        ({"backend_keys": "a:{b}=SECRET"}, "name 1"),
        ({"backend_keys": "a=SECRET;b=other"}, "several"),
        ({"backend_keys": "a=$(SECRET)"}, "unset"),
        ({"backend_keys": 'a="SECRET'}, "stray quote"),
        ({"backend_keys": "a=SECRETé"}, "ASCII"),
        ({"backend_keys": "a=SECRET,b=SECRET"}, "another name"),
        ({"backend_keys": "a=SECRET", "api_keys": "x,SECRET"}, "--api-keys"),
        ({"backend_max_live_games": "100"}, "NAME=NUMBER"),
        ({"backend_max_live_games": "a=0"}, "from 1"),
        ({"backend_max_live_games": "a=1,a=2"}, "twice"),
    ],
)
def test_a_wrong_setting_is_named_without_its_keys(flags, problem):
    with pytest.raises(WrongSetting, match=problem) as caught:
        settings = read_settings(flags)
        read_caps(settings, read_keys(settings))
    assert str(caught.value).startswith("--backend-")
    assert "SECRET" not in str(caught.value)


@pytest.mark.slow
def test_a_key_in_both_lists_stops_the_start():
    with pytest.raises(AssertionError, match=r"cardtable serve: --backend-keys .* also in"):
        ServerProcess(backend_keys="a=same", api_keys="same").start()


def mount(folder, text):
    """As the kubelet changes a Secret's volume."""
    version = folder / f"..{new_id()}"
    version.mkdir()
    (version / "keys").write_text(text)
    (folder / "..new").symlink_to(version.name)
    (folder / "..new").replace(folder / "..data")


@pytest.mark.slow
def test_a_key_is_rotated_through_the_file_and_a_bad_file_changes_nothing(tmp_path, backend_on):
    old = key_of("a")
    mount(tmp_path, f"a={old}\n")
    (tmp_path / "keys").symlink_to("..data/keys")
    with (
        ServerProcess(backend_keys_file=tmp_path / "keys") as server,
        ThreadPoolExecutor() as pool,
    ):

        def change(text, event):
            offset = server.log_path.stat().st_size
            mount(tmp_path, text)
            wait_until(lambda: event in [line["event"] for line in server.logs(offset)], event)

        club, request = backend_on(server, Rest, "a"), {**ONE_HAND, "requestId": new_id()}
        assert club.call("ListRules")["apiKeyRequired"]
        assert refusal(club.api.call, "NewGame", **request).reason == "INVALID_API_KEY"
        game = club.new_game(request)
        club.news()
        for bad in ("", "a=secret-new\nsecret-bare\n", "a=secret-new\nb=secret-new\n"):
            change(bad, "backend keys not changed")
            assert ids(club.games()) == [game.id]

        poll = pool.submit(
            refusal, club.api.call, "ListNotices", None, old, fromNow=True, wait="60s"
        )
        wait_until(lambda: watchers(server) == 1, "the poll to wait")
        change("a=secret-new\n", "backend keys changed")
        assert refusal(club.call, "NewGame", **request).reason == "INVALID_API_KEY"
        assert refusal(game.call, "EndGame").reason == "INVALID_TOKEN"
        club.key = "secret-new"
        assert club.new_game(request).tokens == game.tokens
        game.call("EndGame")
        assert ids(club.news()) == [game.id]
        assert poll.result().reason == "BACKEND_ONLY"
        assert "secret-" not in server.log_text()


@pytest.mark.slow
def test_each_backend_has_its_own_cap_which_a_rematch_counts_toward(shared_redis, backend_on):
    with ServerProcess(
        redis_url=shared_redis.url,
        redis_prefix=new_id(),
        api_keys=key_of("nobody"),
        backend_keys=f"a={key_of('a')},b={key_of('b')}",
        max_live_games=2,
        backend_max_live_games="a=1",
    ) as server:
        a, b, nobody = (backend_on(server, Rest, name) for name in ("a", "b", "nobody"))
        finished = a.new_game(seats=[{}, BOT, BOT, BOT], allowRematch=True)
        finished.call("EndGame")
        for caller, cap in ((nobody, 2), (a, 1), (b, 2)):
            games = [caller.new_game() for _ in range(cap)]
            refused = refusal(caller.new_game)
            assert (refused.reason, refused.metadata["max"]) == ("TOO_MANY_GAMES", str(cap))
        assert refusal(finished.call, "Rematch", finished.tokens[0]).reason == "TOO_MANY_GAMES"
        games[0].call("DeleteGame")
        b.new_game()

        def live_games():
            counted = [each for each in samples(server) if each.name.endswith("_live_games")]
            return {each.labels.get("backend"): each.value for each in counted}

        wait_until(lambda: live_games() == {None: 2, "a": 1, "b": 2}, "the counts")


@pytest.mark.slow
@pytest.mark.parametrize("transport", [Rest, Grpc, Socket])
def test_a_withdrawn_key_ends_the_watches_that_needed_it(tmp_path, backend_on, transport):
    (path := tmp_path / "keys").write_text(f"a={key_of('a')}\n")
    with ServerProcess(backend_keys_file=path) as server, ExitStack() as stack:
        club = backend_on(server, transport, "a")
        private, public = club.new_game(), club.new_game(private=False)
        by_key, by_token, of_public = streams = [
            stack.enter_context(club.api.watch(token, key=club.key, gameId=game.id))
            for game, token in [(private, None), (private, private.host), (public, None)]
        ]
        for stream in streams:
            stream.next()
        path.write_text("a=secret-new\n")
        wait_until(lambda: "backend keys changed" in server.log_text(), "the new key")
        for game in (private, public):
            game.call("PauseGame", game.host, paused=True)
        assert refusal(by_key.next).reason == "INVALID_TOKEN"
        assert by_token.next()["view"]["paused"]
        assert of_public.next()["view"]["paused"]
