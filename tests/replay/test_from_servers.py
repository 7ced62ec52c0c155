import subprocess
import sys

import pytest

from cardtable.client import Client
from cardtable.engine.registry import GAMES
from tests.support.ports import wait_until

TABLES = [
    (name, preset.name, seats)
    for name, game in GAMES.items()
    for preset in game.describe().presets
    for seats in preset.seat_counts
]


@pytest.fixture
def client(server):
    with Client(server.grpc_address) as client:
        yield client


@pytest.fixture
def check(replay, client, server, tmp_path):
    """Verifies a game against its first view's commitment, and returns how it is shown."""

    def check(game):
        wait_until(lambda: client.get_view(game.game_id).HasField("result"), "the game to end")
        fetch = [game.game_id, "--server", server.grpc_address, f"--token={game.host_token}"]
        path = tmp_path / "game.json"
        status, out, err = replay(*fetch, "--commitment", game.view.commitment, "--save", path)
        assert (status, err) == (0, "") and "verified" in out
        shown = replay(*fetch)
        assert replay(path) == shown
        return shown.out

    return check


@pytest.mark.slow
@pytest.mark.parametrize(("name", "preset", "seats"), TABLES)
def test_every_kind_of_table_verifies(client, check, name, preset, seats):
    bots = [{"bot": "random"}] + [{"bot": "heuristic"}] * (seats - 1)
    rules = {"preset": preset, **GAMES[name].short_game}
    game = client.new_game(name, rules, seats=bots, first_dealer=1)
    assert check(game).endswith(" the game.\n")


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("is_full", [True, False])
def test_a_resignation_verifies_before_or_after_the_deal(client, check, name, is_full):
    seats = GAMES[name].describe().presets[0].seat_counts[0]
    bots = [{"bot": "random"}] * (seats - 2)
    game = client.new_game(name, seats=[*bots, {"name": "Me"}, {"open": not is_full}])
    client.resign(game.game_id, game.tokens[seats - 2])
    shown = check(game)
    assert "Me resigned." in shown and (" dealt." in shown) == is_full


def test_a_timeout_verifies(client, check):
    game = client.new_game("spades", turn_seconds=0.1, on_timeout="forfeit")
    assert "Seat 0 ran out of time." in check(game)


def test_the_servers_refusal_is_passed_on(replay, client, server, monkeypatch):
    game = client.new_game("spades")
    monkeypatch.setenv("CARDTABLE_TOKEN", game.tokens[0])
    status, _, err = replay(game.game_id, "--server", server.grpc_address)
    assert status == 1 and "after the game ends" in err


@pytest.mark.slow
def test_a_tournaments_records_verify(replay, server, tmp_path):
    flags = "--game stortok --seats 2 --bot random --bot heuristic --sets 1 --jobs 1"
    command = [sys.executable, "-m", "cardtable.cli", "tournament", *flags.split()]
    subprocess.run([*command, "--server", server.grpc_address, "--out", tmp_path], check=True)
    status, out, _ = replay(tmp_path, "--verify")
    assert (status, out.splitlines()[-2]) == (0, "2 of 2 records verified.")
