"""What a backend has stored stays readable."""

import json

import pytest

from tests.backends.stored_fixture import FOLDER, SETTINGS, restore
from tests.backends.support import ids, kind_of
from tests.service.stored_fixtures import without_times
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest


@pytest.mark.parametrize("number", [2, 3])
def test_stored_games_notices_and_cursors_open_and_go_on(backend_on, number):
    saved = json.loads((FOLDER / f"format-{number}.json").read_text())
    with RedisProcess() as redis, ServerProcess(redis_url=redis.url, **SETTINGS) as server:
        restore(saved, redis.client())
        club = backend_on(server, Rest, "club")
        for call, request, response in saved["reads"]:
            assert without_times(club.call(call, **request), like=response) == response

        club.after = saved["reads"][0][2]["nextAfter"]
        finished, playing = ids(club.games())
        for seat, player in enumerate(["ada", "bo"]):
            bot = {"seat": seat, "bot": "heuristic", "playerId": player}
            view = club.call("ReplaceSeat", gameId=playing, **bot)["view"]
        assert "result" in view
        club.call("DeleteGame", gameId=finished)
        told = [(notice["gameId"], kind_of(notice)) for notice in club.news()]
        assert told[-2:] == [(playing, "over"), (finished, "deleted")]
        assert ids(club.games(playerId="ada", status="GAME_STATUS_OVER")) == [playing]
        club.call("DeleteGame", gameId=playing)
        assert redis.client().keys("*:index") == []
