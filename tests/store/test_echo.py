"""A commit is not published back to the only process that subscribes to it."""

import asyncio
from dataclasses import replace

from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.commits import creation, following


async def test_an_echo_is_skipped_only_while_nobody_else_subscribes(shared_redis):
    stores = [RedisStore(parse_url(shared_redis.url), prefix="echo") for _ in range(2)]
    heard = [asyncio.Queue() for _ in stores]
    for store, queue in zip(stores, heard, strict=True):
        await store.open(lambda _, etag, queue=queue: queue.put_nowait(etag))
    (ours, theirs), (we_hear, they_hear) = stores, heard
    last = creation(ours)

    async def commit(etag, needs_echo=False):
        nonlocal last
        last = following(last, etag)
        await ours.games.commit(replace(last, needs_echo=needs_echo))

    try:
        await ours.games.commit(last)
        theirs.subscribe(last.game_id)
        assert await they_hear.get() is None
        await commit("they alone subscribe")
        assert await they_hear.get() == "they alone subscribe"

        ours.subscribe(last.game_id)
        assert await we_hear.get() is None
        await commit("both subscribe")
        assert [await queue.get() for queue in heard] == ["both subscribe"] * 2

        # Subscriptions change in order, so the answer to the second shows that the first is done.
        theirs.unsubscribe(last.game_id)
        await asyncio.sleep(0)
        theirs.subscribe(creation(ours).game_id)
        assert await they_hear.get() is None
        await commit("skipped")
        await commit("asked for", needs_echo=True)
        assert await we_hear.get() == "asked for"
    finally:
        for store in stores:
            await store.close()
