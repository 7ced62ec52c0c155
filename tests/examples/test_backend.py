"""The example backend. tests/chaos kills it; this has what a quiet day needs."""

import sqlite3

import httpx
import pytest

from cardtable.client import Client
from cardtable.store.backends import Position
from cardtable.store.base import SHARDS
from cardtable.tables.backends.cursors import write_cursor
from cardtable.v1.backend_pb2 import ExpiredNotice, OverNotice
from cardtable.v1.view_pb2 import END_REASON_ADJUDICATED
from tests.support.club_process import FOLDER, ClubProcess
from tests.support.ports import free_port, wait_until
from tests.support.server_process import ServerProcess
from tests.support.webhook_receiver import SECRET

pytestmark = pytest.mark.slow


def test_a_player_gets_a_game_and_a_rating_even_after_notices_are_lost():
    with (
        ServerProcess(backend_keys="club=key") as server,
        ClubProcess(server.grpc_address, "key", hands=1, wait_seconds=0) as club,
        Client(server.grpc_address) as browser,
        httpx.Client(base_url=club.url, headers={"x-player": "ada"}, trust_env=False) as ada,
    ):

        def sit_down():
            ada.post("/queue")
            (game,) = wait_until(lambda: ada.get("/games").json(), "a game")
            path = f"/games/{game['gameId']}/seat"
            assert game["yourTurn"]
            assert ada.post(path, headers={"x-player": "bo"}).status_code == 403
            return game["gameId"], ada.post(path).json()["token"]

        def rating_after(games):
            board = lambda: ada.get("/ratings").json()  # noqa: E731
            return wait_until(lambda: [row for row in board() if row["games"] == games], "a rating")

        browser.resign(*sit_down())
        (first,) = rating_after(1)
        seat = sit_down()
        club.kill()
        browser.resign(*seat)
        with sqlite3.connect(club.database) as database:
            lost = write_cursor("club", [Position(99, 0)] * SHARDS)
            database.execute("UPDATE progress SET after = ?", (lost,))
        club.start()
        (second,) = rating_after(2)
        assert second["rating"] < first["rating"] < 0
        assert "notices are lost" in club.log_path.read_text()

        with pytest.raises(AssertionError, match="needs a backend's key"):
            ClubProcess(server.grpc_address, "wrong").start()


def test_with_a_webhook_a_player_who_walks_off_forfeits_and_each_device_keeps_its_token():
    port = free_port()
    hook = {"backend_webhooks": f"club=http://127.0.0.1:{port}/notices"}
    with (
        ServerProcess(
            backend_keys="club=key", backend_webhook_secrets=f"club={SECRET}", **hook
        ) as server,
        ClubProcess(
            server.grpc_address, "key", SECRET, port=port, wait_seconds=0, turn_seconds=0.2
        ) as club,
        Client(server.grpc_address, api_key="key") as backend,
        httpx.Client(base_url=club.url, headers={"x-player": "ada"}, trust_env=False) as ada,
    ):
        assert ada.post("/notices", json={"over": {}}).status_code == 401
        ada.post("/queue")
        (row,) = wait_until(lambda: ada.get("/ratings").json(), "a rating")
        (game,) = backend.iter_games()
        assert (row["games"], game.result.reason) == (1, END_REASON_ADJUDICATED)
        tokens = [ada.post(f"/games/{game.game_id}/seat").json()["token"] for _ in range(2)]
        assert [backend.get_view(game.game_id, token).seat for token in tokens] == [0, 0]
        assert all(ada.post(f"/games/{game.game_id}/seat").is_success for _ in range(8))


def test_a_side_that_forfeits_while_it_leads_ranks_below_the_winners(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    from club.ratings import ranks

    result = {"winners": [1, 3], "losers": [0, 2], "points": [200, 10, 200, 10]}
    assert ranks(OverNotice(result=result | {"forfeited_seat": 0})) == [3, 0, 2, 0]


def test_a_game_that_expires_on_a_bots_turn_is_lost_by_the_player_who_left(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    from club.notices import as_forfeit

    players = [{"seat": 0, "away": True}, *({"seat": n, "bot": "heuristic"} for n in (1, 2, 3))]
    assert sorted(as_forfeit(ExpiredNotice(players=players, turn=1)).result.losers) == [0, 2]
