"""Someone who uses the service while things break, and afterwards checks what they were told."""

import asyncio
from abc import ABC, abstractmethod
from collections import Counter
from contextlib import suppress
from typing import ClassVar, NamedTuple

from cardtable.client import CardtableError, FailedPrecondition

CLUB_KEY, WEBHOOK_KEY = "the-club-s-key", "the-webhook-s-key"
# With a backend's key set, the other actors need a key too.
KEYS = {"backend_keys": f"club={CLUB_KEY},posted={WEBHOOK_KEY}", "api_keys": "the-others-key"}


class Load(NamedTuple):
    # Games at a time that are watched and raced, and games that are only played.
    tables: int
    bulk_tables: int
    # A seat that takes longer than this forfeits.
    turn_seconds: float
    # Fixes the faults' order and the tables' choices, but not how they interleave.
    seed: str = "1"


class Actor(ABC):
    """To add one, list it in `ACTORS` in `run.py`."""

    # What every server must be started with for its sake.
    server_settings: ClassVar[dict] = {}

    def __init__(self, client, rig, load):
        self.client, self.rig, self.load = client, rig, load
        # For the report. "moves" are acknowledged moves, which `check` must account for.
        self.counts = Counter()
        # Any entry fails the run.
        self.problems = []

    @abstractmethod
    async def play_until(self, is_done):
        """Returns soon after `is_done()` turns true."""

    @abstractmethod
    async def check(self):
        """Called after the last fault, so that none can lose a move once it has been checked."""

    async def new_game(self, via, *arguments, **options):
        clock = {"turn_seconds": self.load.turn_seconds, "on_timeout": "forfeit"}
        async with asyncio.timeout(120):
            while True:
                try:
                    game = await via.new_game(*arguments, **clock, **options)
                except CardtableError as error:
                    # The SDK does not retry this, since a real store stays full for long.
                    if error.reason != "STORE_FULL":
                        raise
                    await asyncio.sleep(0.2)
                else:
                    self.counts["games"] += 1
                    return game


async def end(via, game):
    with suppress(FailedPrecondition):
        await via.resign(game.game_id, game.tokens[0])


async def final_record(via, game):
    try:
        return await via.get_record(game.game_id, game.host_token)
    except FailedPrecondition:
        # An error cut the game short.
        await end(via, game)
        return await via.get_record(game.game_id, game.host_token)
