"""One way to drive all three kinds of caller, so that each test covers them all."""

import asyncio
from contextlib import asynccontextmanager

from cardtable.client import AsyncClient, Client
from cardtable.engine.moves import legal_moves
from tests.support.ports import wait_until

ONE_HAND = {"max_hands": 1}


class InThreads:
    """A blocking client that can be awaited."""

    def __init__(self, client):
        self._client = client

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *args, **kwargs: asyncio.to_thread(method, *args, **kwargs)

    async def watch(self, *args, **kwargs):
        updates = self._client.watch(*args, **kwargs)
        while update := await asyncio.to_thread(next, updates, None):
            yield update


@asynccontextmanager
async def connected(kind, address, **options):
    if kind == "blocking":
        with Client(address, **options) as client:
            yield InThreads(client)
        return
    async with AsyncClient(address, **options) as client, client.batch() as batch:
        yield batch if kind == "batch" else client


async def eventually(condition, what):
    return await asyncio.to_thread(wait_until, condition, what)


def step(client, game):
    """Makes the first legal move with a blocking client, and returns the view after it."""
    token = game.tokens[client.get_view(game.game_id).turn]
    move = legal_moves(client.get_view(game.game_id, token).legal)[0]
    return client.move(game.game_id, token, move).view


async def play_out(calls, game):
    view = await calls.get_view(game.game_id, game.tokens[0])
    while not view.HasField("result"):
        token, move = game.tokens[view.seat], legal_moves(view.legal)[0]
        made = await calls.move(game.game_id, token, move, next_seat_tokens=game.tokens)
        assert made.view.game_id == game.game_id
        view = made.view
    return view
