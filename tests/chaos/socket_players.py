"""Games played over WebSockets with no views, one for each seat, as frontends play them."""

import asyncio
import itertools
import json
import random
import uuid
from contextlib import suppress

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from cardtable.client import CardtableError
from cardtable.engine.notation import write_move
from cardtable.v1.view_pb2 import Move
from tests.chaos.actor import Actor, final_record
from tests.chaos.ledger import Acknowledged, Ledger, record_problems
from tests.support.websocket import refused_by, socket_url

TABLES = 3
# A seat that hears nothing for this long tries another replica.
SILENCE_SECONDS = 2
GAME_SECONDS = 300


class Reconnect(Exception):
    pass


class SocketPlayers(Actor):
    async def play_until(self, is_done):
        self._games = []
        chances = [random.Random(f"{self.load.seed}/socket {n}") for n in range(TABLES)]
        await asyncio.gather(*(self._keep_playing(is_done, chance) for chance in chances))

    async def _keep_playing(self, is_done, chance):
        while not is_done():
            try:
                game = await self.new_game(self.client, "spades", {"max_hands": 1})
                moves = []
                seats = [Seat(self, game, number, moves, chance) for number in range(4)]
                self._games.append((game, seats))
                async with asyncio.timeout(GAME_SECONDS):
                    await asyncio.gather(*(seat.play() for seat in seats))
            except (CardtableError, TimeoutError, AssertionError) as error:
                self.problems.append(f"error: {error!r}")
                await asyncio.sleep(0.1)

    async def check(self):
        for game, seats in self._games:
            record = await final_record(self.client, game)
            history = [u async for u in self.client.watch(game.game_id, from_start=True)]
            for seat in seats:
                self.problems += seat.ledger.problems(record.moves.split(), history)
            told = [move.word for move in sorted(seats[0].ledger.moves)]
            self.problems += record_problems(told, record)


class Seat:
    def __init__(self, actor, game, number, moves, chance):
        self.ledger = Ledger(game.game_id, moves)
        self._actor, self._number, self._chance = actor, number, chance
        self._game_id, self._token = game.game_id, game.tokens[number]
        self._cursor = {"fromStart": True}
        # By request id: the call, and its move as a record writes it.
        self._unanswered = {}
        self._is_over = False
        self._moves_heard, self._moved_after = 0, None

    async def play(self):
        servers = self._actor.rig.servers
        for server in itertools.cycle(self._chance.sample(servers, len(servers))):
            with suppress(Reconnect, OSError, WebSocketException):
                async with connect(
                    socket_url(server), proxy=None, open_timeout=SILENCE_SECONDS, close_timeout=0
                ) as socket:
                    return await self._play_on(socket)
            self._actor.counts["socket reconnections"] += 1
            await asyncio.sleep(0.1)
        return None

    async def _play_on(self, socket):
        watch = {"gameId": self._game_id, "views": "VIEWS_NONE", **self._cursor}
        await self._send(socket, {"id": "watch", "watch": watch})
        for call, _ in self._unanswered.values():
            await self._send(socket, call)
        while self._unanswered or not self._is_over:
            result = json.loads(await asyncio.wait_for(socket.recv(), SILENCE_SECONDS))
            if "status" in result:
                refused = refused_by(result["status"])
                if refused.reason == "GAME_OVER":
                    return
                assert refused.status == "UNAVAILABLE", refused
                raise Reconnect
            if "update" in result:
                await self._hear(socket, result["update"])
            elif "done" not in result:
                _, word = self._unanswered.pop(result["id"])
                event = (result.get("bid") or result["play"])["events"][0]
                self.ledger.moves.append(Acknowledged(event["version"], self._number, word))
                self._actor.counts.update(["moves", "socket moves"])

    async def _hear(self, socket, update):
        if not update["version"]:
            return
        self.ledger.watched.append((update["version"], update["etag"]))
        self._cursor = {"after": update["etag"]}
        self._is_over = "result" in update.get("view", {})
        self._moves_heard += update["events"][0]["cause"] == "CAUSE_PLAYER"
        legal = update.get("next", {}).get("legal")
        # A restarted clock offers the same turn again.
        if legal and self._moved_after != self._moves_heard:
            name, field, choices = ("bid", "tricks", legal["bids"])
            if not choices:
                name, field, choices = ("play", "card", legal["cards"])
            move, request_id = {field: self._chance.choice(choices)}, uuid.uuid4().hex
            request = {"gameId": self._game_id, "requestId": request_id, "omitView": True, **move}
            call = {"id": request_id, name: request}
            self._unanswered[request_id] = (call, write_move(Move(**move)))
            self._moved_after = self._moves_heard
            await self._send(socket, call)

    async def _send(self, socket, call):
        await socket.send(json.dumps({**call, "token": self._token}))
