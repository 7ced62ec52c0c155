"""What every store must do for backends. `StoreContract` includes it."""

import asyncio

import pytest

from cardtable.store.backends import IndexRemoval, IndexUpdate, Position, PositionLost, notice_topic
from cardtable.store.base import SHARDS
from cardtable.store.games import IdempotencyRecord
from tests.store.commits import COMMITTED, CONFLICT, creation, following, until


def listed(store, *notices, backend="a", entries=("x",), **changes):
    return creation(store, index_update=IndexUpdate(backend, b"v1 ", entries, notices), **changes)


async def notices_in(store, backend="a", shard=5, start="oldest"):
    page = await store.backends.read_notices(backend, shard, start, 1000)
    return [notice.data for notice in page.notices]


async def index_of(store, backend="a", shard=5):
    return await store.backends.read_index(backend, shard, "", "~", 1000)


class BackendContract:
    async def test_the_index_and_notices_change_with_a_commit_and_only_once(self, store):
        first = listed(store, b"n1", b"\0n2", entries=["b", "d"])
        second = following(first, "e2", index_update=IndexUpdate("a", b"v2 ", ["a", "d"], [b"n3"]))
        rival = following(first, "e3", index_update=IndexUpdate("a", b"v2 ", ["z"], [b"lost"]))
        move = following(second, "e4", index_update=IndexUpdate("a", b"v3 "))
        for commit in (first, second, first, second, move):
            assert await store.games.commit(commit) is COMMITTED
        assert await store.games.commit(rival) is CONFLICT
        assert await notices_in(store) == [b"n1", b"\0n2", b"n3"]
        assert await index_of(store) == ["a", "d"]
        assert await notices_in(store, "b") == await index_of(store, "b") == []

        for _ in range(2):
            await store.games.delete(
                first.game_id, IdempotencyRecord("gone", b""), IndexRemoval("a", b"deleted")
            )
        assert (await notices_in(store))[3:] == [b"v3 deleted"]
        assert (await index_of(store), await store.backends.count_live("a")) == ([], 0)

    async def test_every_shard_takes_a_backend_s_game_and_counts_it_apart(self, store):
        commits = [listed(store, b"n", shard=shard, live=shard > 3) for shard in range(SHARDS)]
        assert set(await asyncio.gather(*map(store.games.commit, commits))) == {COMMITTED}
        assert await store.backends.count_live("a") == SHARDS - 4
        assert await store.backends.count_live("b") == await store.games.count_live() == 0

    async def test_the_index_is_read_between_two_entries(self, store):
        await store.games.commit(listed(store, entries=list("abcde")))
        assert await store.backends.read_index("a", 5, "a", "e", 9) == ["b", "c", "d"]
        assert await store.backends.read_index("a", 5, "a", "e", 2) == ["b", "c"]
        assert await store.backends.read_index("a", 5, "a", "e", 2, reverse=True) == ["d", "c"]

    async def test_a_webhook_s_cursor_passes_to_its_next_holder(self, store):
        lease = store.backends.lease_webhook
        assert await lease("a", "first", 60_000) == ""
        assert await lease("a", "first", 0, "cursor") == "cursor"
        assert [await lease(backend, "second", 60_000) for backend in "ab"] == ["cursor", ""]

    async def test_notices_are_read_from_a_position_that_the_store_has_had(self, store):
        read = store.backends.read_notices
        origin = (await read("a", 5, "newest", 9)).start
        await store.games.commit(listed(store, b"n1", b"n2", b"n3"))
        start, (_, second), more = await read("a", 5, origin, 2)
        assert (start, second.data, more) == (origin, b"n2", True)
        _, (third,), more = await read("a", 5, second.position, 2)
        assert (third.data, more) == (b"n3", False)
        assert await read("a", 5, "newest", 9) == (third.position, [], False)
        for lost in (Position(4, 0), second.position._replace(sequence=1), Position(2**60, 0)):
            with pytest.raises(PositionLost):
                await read("a", 5, lost, 9)

    async def test_the_oldest_notices_go_when_a_shard_has_its_share_of_the_cap(self, store):
        read, big = store.backends.read_notices, bytes(1_500_000)
        await store.games.commit(listed(store, b"n1", big, entries=["x"]))
        await store.games.commit(listed(store, b"theirs", backend="b"))
        origin, (first, second), _ = await read("a", 5, "oldest", 9)
        for entry in "yz":
            await store.games.commit(listed(store, big, entries=[entry]))
        for lost in (origin, first.position):
            with pytest.raises(PositionLost):
                await read("a", 5, lost, 9)
        # Nothing after the last one trimmed is missing, and a read is bounded in bytes.
        start, notices, more = await read("a", 5, second.position, 9)
        assert (start, len(notices), more) == (second.position, 1, True)
        assert (await read("a", 5, "oldest", 0)).start == second.position
        assert not await store.backends.trim_notices(5)
        assert await notices_in(store, "b") == [b"theirs"]

    async def test_an_expired_game_is_unlisted_once_and_announced_if_unfinished(self, store):
        soon, removal = store.now() + 50, IndexRemoval("a", b"expired")
        lasting = listed(store, entries=["lasting"])
        expiring = [listed(store, entries=[str(n)], expire_at=soon, live=bool(n)) for n in (0, 1)]
        # A move changes the expiry, and how the last notice opens.
        moved = following(expiring[1], "e2", expire_at=soon, index_update=IndexUpdate("a", b"v2 "))
        expiring[1].expire_at = lasting.expire_at
        for commit in (lasting, *expiring, moved):
            assert await store.games.commit(commit) is COMMITTED

        async def have_expired():
            found = set(await store.backends.find_expired(5, 9))
            gone = [await store.games.load(commit.game_id) is None for commit in expiring]
            return all(gone) and found == {("a", commit.game_id, soon) for commit in expiring}

        await until(have_expired)
        unlist = store.backends.unlist_expired
        done = [await unlist(commit.game_id, removal) for commit in [lasting, *expiring] * 2]
        assert done == [False, True, True, False, False, False]
        assert (await index_of(store), await notices_in(store)) == (["lasting"], [b"v2 expired"])
        assert await store.backends.find_expired(5, 9) == []

    async def test_a_subscriber_hears_of_notices(self, store, heard):
        topic = notice_topic("a", 5)
        store.subscribe(topic)
        assert await heard.get() == (topic, None)
        await store.games.commit(listed(store, b"n1"))
        assert await heard.get() == (topic, None)
