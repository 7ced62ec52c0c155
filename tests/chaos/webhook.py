"""A backend that is sent its results, by a webhook whose receiver fails, hangs and restarts."""

import asyncio
import itertools
import time
from collections import defaultdict

from cardtable.client import AsyncClient, CardtableError
from tests.backends.support import kind_of
from tests.chaos.actor import KEYS, WEBHOOK_KEY, Actor
from tests.support.ports import free_port
from tests.support.webhook_receiver import HANG, SECRET, WebhookReceiver

PORT = free_port()
STORY = ["started", "turn", "paused", "over"]
# Longer than the longest pause between two tries.
CATCH_UP_SECONDS = 180


class WebhookBackend(Actor):
    server_settings = KEYS | {
        "backend_webhooks": f"posted={WebhookReceiver(PORT).url}",
        "backend_webhook_secrets": f"posted={SECRET}",
    }

    async def play_until(self, is_done):
        self._receiver = self.rig.store.enter_context(WebhookReceiver(PORT))
        self._game_ids = []
        await asyncio.gather(self._keep_playing(is_done), self._keep_failing(is_done))

    async def check(self):
        give_up_at = time.monotonic() + CATCH_UP_SECONDS
        while (problems := self._compare()) and time.monotonic() < give_up_at:
            await asyncio.sleep(0.2)
        self.problems += problems
        self.counts["results posted"] = len(self._game_ids)

    async def _keep_playing(self, is_done):
        addresses = [server.grpc_address for server in self.rig.servers]
        async with AsyncClient(addresses, api_key=WEBHOOK_KEY, retry_seconds=120) as backend:
            while not is_done():
                try:
                    game = await self.new_game(backend, "spades", notify_turns=True)
                    await backend.pause_game(game.game_id)
                    await backend.resign(game.game_id, seat=0)
                    self._game_ids.append(game.game_id)
                except CardtableError as error:
                    self.problems.append(f"error: {error.reason} {error}")
                await asyncio.sleep(0.2)

    async def _keep_failing(self, is_done):
        receiver = self._receiver
        for status in itertools.cycle([500, 204, HANG, 204, 204]):
            receiver.status, posts = status, len(receiver.posts)
            while len(receiver.posts) == posts and not is_done():
                await asyncio.sleep(0.05)
            await asyncio.sleep(1)
            if status is HANG:
                await asyncio.to_thread(receiver.stop)
                await asyncio.sleep(0.5)
                receiver.start()
                self.counts["restarts of the receiver"] += 1
            if is_done():
                receiver.status = 204
                return

    def _compare(self):
        """A notice may come again, but first arrivals must be in order."""
        heard = defaultdict(dict)
        for notice in list(self._receiver.taken):
            heard[notice["gameId"]].setdefault((notice["version"], kind_of(notice)))
        stories = {game_id: [kind for _, kind in heard[game_id]] for game_id in self._game_ids}
        problems = [
            f"webhook: {game} gave {told}" for game, told in stories.items() if told != STORY
        ]
        return problems + ["webhook: a post's signature is wrong"] * self._receiver.forged
