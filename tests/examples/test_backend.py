"""The example backend. tests/chaos kills it; this has what a quiet day needs."""

import sqlite3

import httpx
import pytest

from cardtable.client import Client
from cardtable.store.backends import Position
from cardtable.store.base import SHARDS
from cardtable.tables.backends.cursors import write_cursor
from tests.support.club_process import ClubProcess
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess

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
