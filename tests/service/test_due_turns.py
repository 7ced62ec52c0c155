"""What waits, and what does not, when a replica is busy or has just had an outage."""

from cardtable.store.base import shard_of
from cardtable.store.due import Outage
from cardtable.tables.model.caller import Caller
from cardtable.v1.backend_pb2 import ListGamesRequest, ListGamesResponse
from cardtable.v1.game_service_pb2 import NewGameRequest, NewGameResponse
from tests.service.staged import call, staged_tables

BOT, SECOND = {"bot": "random"}, {"seconds": 1}
FORFEIT = {"on_timeout": "TIMEOUT_ACTION_FORFEIT"}


async def after_its_turn(tables, store, game, is_crowded=False):
    """The view once whatever is due has been done, or put back."""
    await tables.due_turns.take_turn(game.game_id, await store.claim(0, 0, 0), is_crowded)
    return (await call(tables, "GetView", game_id=game.game_id)).view


async def test_in_a_crowd_only_tables_of_bots_alone_give_way():
    async with staged_tables() as (tables, store):
        bots, person = [
            await call(tables, "NewGame", spades={}, seats=[BOT, BOT, last], bot_delay=SECOND)
            for last in (BOT, {})
        ]
        store.time += 1000
        assert (await after_its_turn(tables, store, person, is_crowded=True)).version == 2
        assert (await after_its_turn(tables, store, bots, is_crowded=True)).version == 1
        assert (await after_its_turn(tables, store, bots)).version == 2


async def test_a_timeout_waits_for_a_call_that_was_refused_as_overloaded():
    async with staged_tables() as (tables, store):
        game = await call(tables, "NewGame", spades={}, clock={"turn": SECOND, **FORFEIT})
        store.time += 1000
        tables.roll_call.note_overload()
        assert (await after_its_turn(tables, store, game)).version == 1
        store.time += 1000
        assert await tables.roll_call.wait_for(store.time, 60)
        assert (await after_its_turn(tables, store, game)).HasField("result")


async def test_an_outage_is_refunded_and_leaves_time_to_reconnect():
    async with staged_tables() as (tables, store):
        game = await call(tables, "NewGame", spades={}, clock={"bank": SECOND, **FORFEIT})
        store.outages = [Outage(store.time + 900, store.time + 5000)]
        store.time += 5000
        assert await tables.roll_call.wait_for(store.time, 60)
        view = await after_its_turn(tables, store, game)
        assert (view.version, view.deadline.ToMilliseconds()) == (2, store.time + 100)
        for wait, is_over in ((1999, False), (1, True)):
            store.time += wait
            assert await tables.roll_call.wait_for(store.time, 60)
            assert (await after_its_turn(tables, store, game)).HasField("result") == is_over


async def test_a_listed_game_is_not_charged_for_an_outage():
    async with staged_tables() as (tables, store):
        club, game, page = Caller(None, "key", "club"), NewGameResponse(), ListGamesResponse()
        request = NewGameRequest(spades={}, clock={"bank": {"seconds": 60}})
        await tables.handlers["NewGame"](request, club, game)
        store.outages = [Outage(store.time + 1000, store.time + 5000)]
        store.time += 5000
        await tables.repository.claim(shard_of(game.game_id), 0, 0)
        await tables.handlers["ListGames"](ListGamesRequest(), club, page)
        (listed,) = page.games
        assert listed.deadline.ToMilliseconds() == store.time + 59_000
        assert listed.players[listed.turn].time_left.ToMilliseconds() == 59_000
