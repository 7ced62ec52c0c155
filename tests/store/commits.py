"""Commits for tests of a store."""

import asyncio
import os
from dataclasses import replace

from cardtable.store.games import Commit, Outcome

COMMITTED, CONFLICT = Outcome.COMMITTED, Outcome.CONFLICT


def creation(store, shard=5, **changes):
    game_id = f"{shard:02x}{os.urandom(16).hex()}"
    commit = Commit(game_id, "", "e1", b"s1", 0, [b"l1"], {}, store.now() + 600_000, True, None)
    return replace(commit, **changes)


def following(commit, name, **changes):
    length, data = commit.log_length + len(commit.entries), name.encode()
    after = Commit(commit.game_id, commit.etag, name, data, length, [data], {}, None, True, None)
    return replace(after, **changes)


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():
            await asyncio.sleep(0.02)
