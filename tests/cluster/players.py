"""Runs in a pod: plays over REST, gRPC and the socket until /tmp/stop exists.

It prints a line for each acknowledged move, and fails if a record lacks one or a seat times out.
"""

import asyncio
import json
import os
import uuid
from pathlib import Path

import httpx
import websockets

from cardtable.client import AsyncClient

HTTP_ADDRESS, GRPC_ADDRESS = os.environ["HTTP_ADDRESS"], os.environ["GRPC_ADDRESS"]
# Shorter than the loss of Redis's pod can last, so that the clocks have to allow for it.
TURN_SECONDS = 20
RETRY_SECONDS = 60
UNAVAILABLE = 14


class TryAgain(Exception):
    pass


class Grpc:
    def __init__(self, client):
        self._client = client

    async def move(self, game_id, token, call, fields):
        await getattr(self._client, call)(game_id, token, *fields.values())


class Json:
    """Retries as the SDKs do: for a minute, with one request id."""

    async def move(self, game_id, token, call, fields):
        request = {**fields, "requestId": uuid.uuid4().hex}
        async with asyncio.timeout(RETRY_SECONDS):
            while True:
                try:
                    async with asyncio.timeout(10):
                        return await self.send(game_id, token, call, request)
                except (TryAgain, OSError, httpx.TransportError, websockets.WebSocketException):
                    await asyncio.sleep(0.3)


class Rest(Json):
    def __init__(self):
        self._http = httpx.AsyncClient(base_url=f"http://{HTTP_ADDRESS}/v1/games", trust_env=False)

    async def send(self, game_id, token, call, request):
        headers = {"authorization": f"Bearer {token}"}
        reply = await self._http.post(f"/{game_id}/{call}", json=request, headers=headers)
        if reply.status_code == 503:
            raise TryAgain
        assert reply.is_success, reply.text


class Socket(Json):
    _idle = None

    async def send(self, game_id, token, call, request):
        """A socket is used again only if its last call succeeded."""
        socket, self._idle = self._idle, None
        socket = socket or await websockets.connect(f"ws://{HTTP_ADDRESS}/v1/socket", proxy=None)
        await socket.send(
            json.dumps({"id": "1", "token": token, call: {"gameId": game_id, **request}})
        )
        result = json.loads(await socket.recv())
        if result.get("status", {}).get("code") == UNAVAILABLE:
            await socket.close()
            raise TryAgain
        assert call in result, result
        self._idle = socket


async def play_a_game(client, transport):
    clock = {"turn_seconds": TURN_SECONDS, "on_timeout": "forfeit"}
    game = await client.new_game("spades", {"max_hands": 1}, **clock)
    words = []
    while True:
        view = await client.get_view(game.game_id)
        if view.HasField("result"):
            break
        token = game.tokens[view.turn]
        cards = (await client.get_view(game.game_id, token)).legal.cards
        call, fields = ("play", {"card": cards[0]}) if cards else ("bid", {"tricks": 3})
        await transport.move(game.game_id, token, call, fields)
        words += map(str, fields.values())
        print(type(transport).__name__, flush=True)
        await asyncio.sleep(0.3)
    record = await client.get_record(game.game_id, game.host_token)
    assert record.moves.split() == words, (record, words)
    assert len(words) == 56, f"the game ended early: {view.result}"


async def keep_playing(client, transport):
    while not Path("/tmp/stop").exists():
        await play_a_game(client, transport)


async def main():
    async with AsyncClient(GRPC_ADDRESS, api_key=os.environ["CARDTABLE_API_KEYS"]) as client:
        transports = (Rest(), Grpc(client), Socket())
        await asyncio.gather(*(keep_playing(client, transport) for transport in transports))


asyncio.run(main())
