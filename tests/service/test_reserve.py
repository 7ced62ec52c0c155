"""The last tenth of the store is kept for people to finish their games."""

import pytest

from tests.support.games import BOT, Game, new_id
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.wire import refusal


@pytest.mark.slow
def test_a_nearly_full_redis_stops_new_games_and_bots_but_not_people(
    start_server, connect, cleanup
):
    redis = cleanup.enter_context(RedisProcess("maxmemory 32mb"))
    server = start_server(redis_url=redis.url)
    api, request_id = connect(server), new_id()
    person = Game(api, seats=[{}, BOT, BOT, BOT], allowRematch=True, requestId=request_id)
    bots = Game(api, seats=[BOT] * 4, paused=True)

    def fullness():
        return metric(server, "cardtable_store_fullness_ratio")

    assert 0 < fullness() < 0.5
    client = redis.client()
    while client.info("memory")["used_memory"] < 0.93 * (32 << 20):
        client.mset({f"filler:{new_id()}": "x" * 10_000 for _ in range(30)})
    wait_until(lambda: fullness() > 0.9, "the fullness to show")

    assert refusal(Game, api).args[:2] == ("RESOURCE_EXHAUSTED", "STORE_FULL")
    repeat = Game(api, seats=[{}, BOT, BOT, BOT], allowRematch=True, requestId=request_id)
    assert repeat.id == person.id
    bots.call("PauseGame", bots.host, paused=False)
    assert "result" in person.play()
    assert refusal(person.call, "Rematch", person.tokens[0]).reason == "STORE_FULL"
    assert "result" not in bots.view()

    client.delete(*client.keys("filler:*"))
    wait_until(lambda: "result" in bots.view(), "the bots to go on")
    assert Game(api).view()["version"] == 1
