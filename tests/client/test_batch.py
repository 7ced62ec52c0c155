import asyncio
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardtable import client as sdk
from cardtable.client._batch_stream import MAX_BYTES, MAX_CALLS, take_message
from tests.client.support import ONE_HAND, connected, play_out


@pytest.fixture
def kind():
    return "batch"


@pytest.mark.slow
async def test_hundreds_of_games_share_a_connection(relay):
    async with (
        sdk.AsyncClient(relay.address, attempt_seconds=120) as client,
        client.batch() as batch,
    ):
        seats = [{}] + [{"bot": "random"}] * 2
        made = [batch.new_game("spades", ONE_HAND, seats=seats) for _ in range(200)]
        views = await asyncio.gather(
            *(play_out(batch, game) for game in await asyncio.gather(*made))
        )
    assert [view.version for view in views] == [55] * 200
    assert relay.connections == 1


@pytest.mark.slow
async def test_more_calls_than_fit_a_message_each_get_their_own_answer(calls):
    game = await calls.new_game("spades")
    tokens = [*game.tokens, "wrong"] * 300
    views = (calls.get_view(game.game_id, token) for token in tokens)
    answers = await asyncio.gather(*views, return_exceptions=True)
    seats = [getattr(answer, "seat", None) or getattr(answer, "reason", 0) for answer in answers]
    assert seats == [0, 1, 2, 3, "INVALID_TOKEN"] * 300


async def test_a_waiting_or_cancelled_call_holds_up_no_other(calls):
    game = await calls.new_game("spades")
    cancelled, poll = [
        asyncio.ensure_future(
            calls.list_updates(game.game_id, after=game.view.etag, wait_seconds=60)
        )
        for _ in range(2)
    ]
    await calls.get_view(game.game_id)
    cancelled.cancel()
    await calls.bid(game.game_id, game.tokens[0], 3)
    assert [update.version for update in (await poll).updates] == [2]
    assert (await calls.get_view(game.game_id)).version == 2


async def test_closing_fails_calls_in_hand_and_leaves_no_task(server):
    before = asyncio.all_tasks()
    async with sdk.AsyncClient(server.grpc_address) as client:
        async with client.batch() as batch:
            game = await batch.new_game("spades")
            poll = batch.list_updates(game.game_id, after=game.view.etag, wait_seconds=60)
            waiting = asyncio.ensure_future(poll)
            await batch.list_rules()
        for call in (waiting, batch.list_rules()):
            with pytest.raises(RuntimeError, match="closed"):
                await call
        assert (await client.get_view(game.game_id)).version == 1
    await asyncio.wait_for(
        asyncio.gather(*asyncio.all_tasks() - before, return_exceptions=True), 60
    )


@given(st.lists(st.sampled_from([1, 1000, MAX_BYTES // 2, MAX_BYTES]), max_size=4), st.booleans())
def test_messages_keep_order_and_the_servers_limits(sizes, with_many):
    calls = [bytes([n]) * size for n, size in enumerate(sizes)] + [b"x"] * (1500 * with_many)
    outbox, messages = deque(calls), []
    while waiting := len(outbox):
        messages.append(take_message(outbox))
        assert 0 < waiting - len(outbox) <= MAX_CALLS and len(messages[-1]) <= MAX_BYTES
    assert b"".join(messages) == b"".join(calls)


async def test_many_watches_share_a_connection_and_an_unread_one_misses_nothing(relay, monkeypatch):
    monkeypatch.setattr("cardtable.client._inbox.MAX_UNREAD", 4)
    async with connected("batch", relay.address) as batch:
        games = [await batch.new_game("spades", ONE_HAND) for _ in range(3)]
        watches = [batch.watch(game.game_id, game.tokens[0], views="none") for game in games]
        for watch in watches:
            assert (await anext(watch)).next.legal.bids
        await asyncio.gather(*(play_out(batch, game) for game in games))
        for watch in watches:
            updates = [update async for update in watch]
            assert [update.version for update in updates] == list(range(2, 58))
            assert [update.HasField("view") for update in updates] == [False] * 55 + [True]
    assert relay.connections == 1
