"""What every store must do. A subclass gives the fixture `unopened`: a store with no games."""

import asyncio

import pytest

from cardtable.store.base import SHARDS, shard_of
from cardtable.store.due import NOT_DUE
from cardtable.store.games import IdempotencyRecord
from tests.store.backend_contract import BackendContract
from tests.store.commits import COMMITTED, CONFLICT, creation, following, until


class StoreContract(BackendContract):
    @pytest.fixture
    def heard(self):
        return asyncio.Queue()

    @pytest.fixture
    async def store(self, unopened, heard):
        await unopened.open(lambda *change: heard.put_nowait(change))
        assert unopened.reached
        yield unopened
        await unopened.close()

    async def test_a_commit_stores_everything_together(self, store):
        first = creation(store, entries=[b"\0\xff", b"l2"], parts={"deck:1": b"\0d"})
        game_id = first.game_id
        assert (await store.games.load(game_id), await store.games.etag(game_id)) == (None, None)
        assert await store.games.read(game_id, 0, 1) is None
        assert await store.games.commit(first) is COMMITTED
        assert (
            await store.games.commit(following(first, "e2", parts={"sheet:1": b"r"})) is COMMITTED
        )
        await store.games.confirm(game_id)
        assert (await store.games.load(game_id), await store.games.etag(game_id)) == (b"e2", "e2")
        assert await store.games.read(game_id, 0, 9) == (b"e2", [b"\0\xff", b"l2", b"e2"])
        assert await store.games.read(game_id, 1, 1) == (b"e2", [b"l2"])
        assert await store.games.read(game_id, 3, 1) == (b"e2", [])
        assert await store.games.parts(game_id, ["sheet:1", "other", "deck:1"]) == [
            b"r",
            None,
            b"\0d",
        ]

    async def test_games_are_stored_on_every_shard(self, store):
        commits = [creation(store, shard, snapshot=bytes([shard])) for shard in range(SHARDS)]
        assert set(await asyncio.gather(*map(store.games.commit, commits))) == {COMMITTED}
        loaded = await asyncio.gather(*(store.games.load(commit.game_id) for commit in commits))
        assert loaded == [commit.snapshot for commit in commits]
        assert await store.games.count_live() == SHARDS

    async def test_of_racing_commits_one_wins_and_the_rest_write_nothing(self, store):
        first = creation(store)
        await store.games.commit(first)
        rivals = [following(first, f"r{n}", parts={f"p{n}": b"x"}) for n in range(20)]
        outcomes = await asyncio.gather(*map(store.games.commit, rivals))
        assert outcomes.count(COMMITTED) == 1
        winner = rivals[outcomes.index(COMMITTED)]
        assert await store.games.read(first.game_id, 1, 99) == (winner.snapshot, winner.entries)
        assert (await store.games.parts(first.game_id, [f"p{n}" for n in range(20)])).count(
            b"x"
        ) == 1

    async def test_a_commit_sent_again_succeeds_even_after_others(self, store):
        first = creation(store, idempotency=IdempotencyRecord("m", b"v"))
        second = following(first, "e2")
        for commit in (first, second, following(second, "e3"), second, first):
            assert await store.games.commit(commit) is COMMITTED
        assert await store.games.read(first.game_id, 0, 9) == (b"e3", [b"l1", b"e2", b"e3"])

    async def test_an_idempotency_record_lets_only_one_game_be_created(self, store):
        first, second = (
            creation(store, idempotency=IdempotencyRecord("same", value)) for value in (b"1", b"2")
        )
        assert [await store.games.commit(first), await store.games.commit(second)] == [
            COMMITTED,
            CONFLICT,
        ]
        assert await store.games.load(second.game_id) is None
        assert [await store.games.idempotency_value(shard, "same") for shard in (5, 6)] == [
            b"1",
            None,
        ]

    async def test_a_deleted_game_is_gone_and_cannot_be_committed_to(self, store):
        first = creation(store, due_at=1)
        await store.games.commit(first)
        await store.games.delete(first.game_id, IdempotencyRecord("deleted", b"by"))
        assert await store.games.commit(following(first, "e2")) is CONFLICT
        assert (await store.games.load(first.game_id), await store.games.count_live()) == (None, 0)
        assert (await store.due.claim(5, 1000, 10)).game_ids == []
        assert await store.games.idempotency_value(5, "deleted") == b"by"

    async def test_a_game_expires_unless_a_commit_extends_it(self, store):
        brief, kept = (creation(store, expire_at=store.now() + 1000) for _ in range(2))
        await store.games.commit(kept)
        await store.games.commit(following(kept, "e2", expire_at=store.now() + 600_000))
        await store.games.commit(brief)

        async def is_gone():
            return (
                await store.games.load(brief.game_id) is None
                and await store.games.count_live() == 1
            )

        await until(is_gone)
        assert await store.games.commit(following(brief, "e2")) is CONFLICT
        assert await store.games.read(kept.game_id, 0, 9) == (b"e2", [b"l1", b"e2"])

    async def test_a_finished_game_is_kept_but_not_live(self, store):
        first = creation(store)
        await store.games.commit(first)
        await store.games.commit(following(first, "e2", live=False, expire_at=first.expire_at))
        assert (await store.games.count_live(), await store.games.etag(first.game_id)) == (0, "e2")

    async def test_a_due_game_is_leased_to_one_claim_until_the_lease_ends(self, store):
        later = store.now() + 500_000
        due, not_yet = creation(store, due_at=1), creation(store, due_at=later)
        await store.games.commit(due)
        await store.games.commit(not_yet)
        assert (await store.due.claim(5, 60_000, 0)).game_ids == []
        claims = await asyncio.gather(*(store.due.claim(5, 60_000, 10) for _ in range(5)))
        (won,) = [claim for claim in claims if claim.game_ids]
        assert (won.game_ids, won.next_due_at) == ([due.game_id], won.leased_until)

        await store.due.release(due.game_id, won.leased_until, 1)
        assert (await store.due.claim(5, 50, 10)).game_ids == [due.game_id]

        async def is_due_again():
            return (await store.due.claim(5, 60_000, 10)).game_ids == [due.game_id]

        await until(is_due_again)
        await store.games.commit(following(due, "e2", due_at=NOT_DUE))
        assert (await store.due.claim(5, 60_000, 10)).next_due_at == later

    async def test_a_release_does_not_undo_a_commit(self, store):
        first = creation(store, due_at=1)
        await store.games.commit(first)
        claim = await store.due.claim(shard_of(first.game_id), 60_000, 10)
        await store.games.commit(following(first, "e2", due_at=2))
        await store.due.release(first.game_id, claim.leased_until, NOT_DUE)
        assert (await store.due.claim(5, 60_000, 10)).game_ids == [first.game_id]

    @pytest.mark.parametrize("shard", [0, 21, 42, 63])
    async def test_a_subscriber_hears_of_commits_and_deletion(self, store, heard, shard):
        first = creation(store, shard)
        await store.games.commit(first)
        store.subscribe(first.game_id)
        assert await heard.get() == (first.game_id, None)
        await store.games.commit(creation(store, shard))
        await store.games.commit(following(first, "e2"))
        assert await heard.get() == (first.game_id, "e2")
        await store.games.delete(first.game_id, IdempotencyRecord("deleted", b""))
        assert await heard.get() == (first.game_id, None)

    async def test_a_cancelled_call_leaves_its_reply_to_nobody(self, store):
        commits = [creation(store, snapshot=b"%d" % number) for number in range(50)]
        await asyncio.gather(*map(store.games.commit, commits))
        loads = [asyncio.create_task(store.games.load(commit.game_id)) for commit in commits]
        await asyncio.sleep(0)
        for load in loads[::2]:
            load.cancel()
        assert await asyncio.gather(*loads[1::2]) == [commit.snapshot for commit in commits[1::2]]
