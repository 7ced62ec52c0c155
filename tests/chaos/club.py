"""The example backend, which is killed again and again while its members play."""

import asyncio
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress

import httpx

from cardtable.client import AsyncClient, CardtableError, legal_moves
from cardtable.storage.v1.table_pb2 import Setup, Snapshot
from cardtable.v1.view_pb2 import END_REASON_ABORTED, GAME_STATUS_OVER, GAME_STATUS_PLAYING
from tests.chaos.actor import CLUB_KEY, KEYS, Actor
from tests.chaos.rig import DataFile
from tests.support.club_process import ClubProcess

MEMBERS = [f"member{number}" for number in range(7)]
# The club is killed once this many games have ended since its start.
GAMES_PER_LIFE = (1, 8)
CATCH_UP_SECONDS = 90
STATUSES = {None: None, "playing": GAME_STATUS_PLAYING, "over": GAME_STATUS_OVER}
LISTED_FIELDS = ("game_id", "status", "players", "turn", "deadline", "labels", "result")


class Club(Actor):
    server_settings = KEYS

    async def play_until(self, is_done):
        self._addresses = ",".join(server.grpc_address for server in self.rig.servers)
        options = {"hands": 1, "turn_seconds": 86400, "bank_seconds": 86400, "wait_seconds": 0.3}
        self._club = self.rig.store.enter_context(ClubProcess(self._addresses, CLUB_KEY, **options))
        self._ended = 0
        async with self._connect() as self._backend, self._http() as self._members:
            await asyncio.gather(
                self._keep_killing(is_done), *(self._keep_playing(m, is_done) for m in MEMBERS)
            )

    async def check(self):
        async with self._connect() as backend, self._http() as http:
            give_up_at = time.monotonic() + CATCH_UP_SECONDS
            # The club may still be starting, seating its queue or reading its notices.
            while (
                problems := await self._compare(backend, http)
            ) and time.monotonic() < give_up_at:
                self._revive()
                await asyncio.sleep(1)
        self.problems += problems
        log = self._club.log_path.read_text()
        # Catching up would hide a notice that the service had lost.
        self.problems += [
            f"club: its log has {sign!r}" for sign in ("Traceback", "are lost") if sign in log
        ]

    def _connect(self):
        return AsyncClient(self._addresses, api_key=CLUB_KEY, retry_seconds=120)

    def _http(self):
        return httpx.AsyncClient(base_url=self._club.url, timeout=60, trust_env=False)

    def _revive(self):
        """It gives up if it starts during a long outage."""
        if self._club.process.poll() is not None:
            self._club.launch()

    async def _keep_killing(self, is_done):
        chance = random.Random(f"{self.load.seed}/club")
        while not is_done():
            goal = self._ended + chance.randint(*GAMES_PER_LIFE)
            while self._ended < goal and not is_done():
                self._revive()
                await asyncio.sleep(0.005)
            self._club.kill()
            self._club.launch()
            self.counts["kills of the backend"] += 1

    async def _keep_playing(self, member, is_done):
        chance, headers = random.Random(f"{self.load.seed}/{member}"), {"x-player": member}
        while not is_done():
            # The club may be down, and another member may have ended the game.
            with suppress(httpx.HTTPError, CardtableError):
                games = (
                    (await self._members.get("/games", headers=headers)).raise_for_status().json()
                )
                if not games:
                    await self._members.post("/queue", headers=headers)
                for game_id in (game["gameId"] for game in games):
                    seat = await self._members.post(f"/games/{game_id}/seat", headers=headers)
                    token = seat.raise_for_status().json()["token"]
                    await self._play(game_id, token, chance, is_done)
            await asyncio.sleep(0.2)

    async def _play(self, game_id, token, chance, is_done):
        """Games end in every way: played out, forfeited for being away, resigned or aborted."""
        while not is_done():
            view, luck = await self.client.get_view(game_id, token), chance.random()
            if view.HasField("result"):
                return
            if all(player.away for player in view.players if not player.bot):
                # The bots are waiting for someone.
                await self.client.set_away(game_id, token, away=False)
                continue
            if not view.your_turn:
                await self.client.list_updates(game_id, token, after=view.etag, wait_seconds=1)
                continue
            if luck < 0.01:
                made = await self._backend.end_game(game_id)
            elif luck < 0.06:
                made = await self.client.resign(game_id, token)
            elif luck < 0.2:
                made = await self._backend.set_away(game_id, seat=view.seat)
            else:
                made = await self.client.move(game_id, token, legal_moves(view.legal)[-1])
            self._ended += made.view.HasField("result")

    async def _compare(self, backend, http):
        try:
            board = (await http.get("/ratings")).json()
        except httpx.HTTPError:
            return ["club: it does not answer"]
        views = [
            await backend.get_view(game_id) for game_id in await asyncio.to_thread(self._stored)
        ]
        rated = [v for v in views if v.HasField("result") and v.result.reason != END_REASON_ABORTED]
        self.counts["backend's games"], self.counts["rated games"] = len(views), len(rated)

        problems = []
        played = Counter(each.player_id for v in rated for each in v.players if each.player_id)
        if (counted := Counter({row["playerId"]: row["games"] for row in board})) != played:
            problems.append(f"ratings: missed {played - counted}, and doubled {counted - played}")
        for member in (None, *MEMBERS):
            for status, number in STATUSES.items():
                listed = [
                    game async for game in backend.iter_games(player_id=member, status=status)
                ]
                expected = [
                    view
                    for view in views
                    if number in (None, view.status)
                    and member in (None, *(player.player_id for player in view.players))
                ]
                if _facts(listed) != _facts(expected):
                    problems.append(f"listing: {member}'s {status} games differ from those stored")
        return problems

    def _stored(self):
        """The ids of the club's games, from the store itself and not through any index."""
        if isinstance(self.rig.store, DataFile):
            with closing(sqlite3.connect(self.rig.store.path)) as file:
                return [
                    row[0] for row in file.execute("SELECT id FROM games WHERE backend = 'club'")
                ]
        found = []
        for node in self.rig.store.primaries():
            with node.client() as redis:
                for key in redis.keys("*:game:*"):
                    setup = Setup.FromString(Snapshot.FromString(redis.hget(key, "snapshot")).setup)
                    if setup.owner == "club":
                        found.append(setup.frame.game_id)
        return found


def _facts(games):
    for game in games:
        for player in game.players:
            # It runs down between two reads.
            player.ClearField("time_left")
    ordered = sorted(games, key=lambda game: game.game_id)
    return [[str(getattr(game, name)) for name in LISTED_FIELDS] for game in ordered]
