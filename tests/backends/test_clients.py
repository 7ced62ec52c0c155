"""A backend's calls through the Python SDK and `cardtable games`."""

import asyncio
import json
from contextlib import aclosing
from datetime import UTC, datetime

import pytest

from cardtable.client import AsyncClient, Client, InvalidArgument, PermissionDenied
from tests.backends.support import API_KEY, key_of, seats, unused_name
from tests.cli.command import run_here
from tests.client.support import connected
from tests.support.games import BOT
from tests.support.ports import free_port


@pytest.mark.parametrize("kind", ["blocking", "async", "batch"])
async def test_every_kind_of_caller_lists_games_and_notices(on_data_file, kind):
    async with connected(kind, on_data_file.grpc_address, api_key=key_of(unused_name())) as club:
        game = await club.new_game("stortok", seats=[{"player_id": "a"}, {}], notify_turns=True)
        await club.new_game("spades", labels={"room": "1"})
        await club.end_game(game.game_id)
        later = datetime(2999, 1, 1, tzinfo=UTC)
        page = await club.list_games(player_id="a", status="over", label=None, updated_before=later)
        assert [each.game_id for each in page.games] == [game.game_id]
        kinds = [each.WhichOneof("kind") for each in (await club.list_notices()).notices]
        assert kinds == ["started", "turn", "started", "over"]
        assert (await club.list_games(status="GAME_STATUS_OVER")).games == page.games
        for name, wrong in [
            ("status", "done"),
            ("status", ""),
            ("updated_before", datetime.now()),
            ("updated_before", later.isoformat()),
            ("updated_before", later.date()),
            ("player", "a"),
        ]:
            with pytest.raises(InvalidArgument, match=name):
                await club.list_games(**{name: wrong})
    async with connected(kind, on_data_file.grpc_address, api_key=API_KEY) as browser:
        with pytest.raises(PermissionDenied):
            await browser.list_notices()


async def test_the_iterators_cross_pages_and_resume(replica):
    # Calls that go to the second address fail, and are made again.
    addresses, key = [replica.grpc_address, f"127.0.0.1:{free_port()}"], key_of(unused_name())
    async with AsyncClient(addresses, api_key=key) as club:
        made = [(await club.new_game("stortok", seats=[{}, {}])).game_id for _ in range(105)]
        assert [game.game_id async for game in club.iter_games(status="playing")] == made
        async with aclosing(club.follow_notices()) as notices:
            heard = [await anext(notices) for _ in made]
            waiting = asyncio.ensure_future(anext(notices))
            await club.end_game(made[0])
            assert (await waiting).notice.HasField("over")
    assert [notice.game_id for notice, _ in heard] == made

    with Client(addresses, api_key=key) as club:
        assert [game.game_id for game in club.iter_games()] == made
        # From a page's end it goes on exactly, and from within one it repeats that page.
        for handled, resumed_at in ((50, 0), (100, 100), (102, 100)):
            notices = club.follow_notices(after=heard[handled - 1].after)
            rest = [next(notices).notice.game_id for _ in range(resumed_at, 106)]
            assert rest == [*made[resumed_at:], made[0]]


@pytest.fixture
def games(on_data_file, capsys):
    return lambda *words: run_here(capsys, "games", *words, "--server", on_data_file.grpc_address)


def test_support_lists_shows_and_ends_a_game(on_data_file, backend_on, games, monkeypatch):
    club = backend_on(on_data_file)
    monkeypatch.setenv("CARDTABLE_API_KEY", f"{club.key}\n")
    table = [{"name": "Ada[red]", "playerId": "ada"}, *seats("bo", "cy\u202e"), BOT]
    game, other = club.new_game(seats=table, labels={"room": "1"}), club.new_game()

    (line,) = games("list", "--player", "ada", "--status", "PLAYING").out.splitlines()
    assert line.startswith(f"{game.id}  spades   playing")
    assert line.endswith(r"Ada[red] (ada), Seat 1 (bo), Seat 2 (cy\u202e), Heuristic 3 (bot)")
    assert list(map(json.loads, games("list", "--json").out.splitlines())) == club.games()
    limited = games("list", "--limit", 1)
    assert (other.id in limited.out, "--limit" in limited.err) == (False, True)
    assert games("list", "--idle-minutes", 60) == (0, "", "No game matches.\n")
    shown = games("show", f" {game.id}").out
    assert "(ada), to move\n" in shown
    assert "room:1\n" in shown

    assert games("list", "--newest-first").out.startswith(other.id)
    assert games("list", "--player", "bo", "--to-move").out == ""
    assert "Result   adjudicated" in games("forfeit", other.id, 2).out

    assert "Result   aborted" in games("end", game.id).out
    assert game.view()["result"]["reason"] == "END_REASON_ABORTED"
    assert games("end", game.id).status == games("show", "nonsense").status == 1


@pytest.mark.parametrize("key", ["", API_KEY])
def test_the_command_says_which_key_it_needs(on_data_file, backend_on, games, monkeypatch, key):
    game = backend_on(on_data_file).new_game()
    monkeypatch.setenv("CARDTABLE_API_KEY", key)
    for words in (["list"], ["show", game.id], ["end", game.id], ["forfeit", game.id, 0]):
        status, out, err = games(*words)
        assert (bool(status), out, "CARDTABLE_API_KEY" in err) == (True, "", True)
    assert "result" not in game.view()


def test_the_sdk_keeps_its_kinds_from_poll_to_poll(on_data_file, backend_on):
    with Client(on_data_file.grpc_address, api_key=backend_on(on_data_file).key) as club:
        notices = club.follow_notices(kinds=["over"])
        for _ in range(2):
            game = club.new_game("spades")
            club.end_game(game.game_id)
            assert next(notices).notice.HasField("over")
