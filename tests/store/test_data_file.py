"""What is particular to the data file."""

import asyncio
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from cardtable.store.base import StoreDamaged, StoreUnavailable
from cardtable.store.due import with_outage
from cardtable.store.games import IdempotencyRecord
from cardtable.store.sqlite.database import Database
from cardtable.store.sqlite.file import back_up
from cardtable.store.sqlite.store import SqliteStore
from cardtable.store.transfer import SavedRecord
from tests.store.commits import COMMITTED, creation, following, until
from tests.store.stores import eventually, opened, refusal_of


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "games.db")


@pytest.fixture
def quick_upkeep(monkeypatch):
    monkeypatch.setattr("cardtable.store.sqlite.store._UPKEEP_SECONDS", 0.02)


async def add_games(store, count, **changes):
    games = [creation(store, entries=[os.urandom(900)] * 20, **changes) for _ in range(count)]
    await asyncio.gather(*map(store.games.commit, games))
    return games


def all_bytes(path):
    return b"".join(file.read_bytes() for file in Path(path).parent.iterdir())


async def test_only_the_owner_can_read_the_files_even_after_a_restore(path):
    for _ in range(2):
        async with opened(SqliteStore(path)) as store:
            await add_games(store, 1)
            assert {file.stat().st_mode & 0o777 for file in Path(path).parent.iterdir()} == {0o600}
        Path(path).chmod(0o644)


async def test_a_second_store_is_refused_by_any_name_until_the_first_closes(path, monkeypatch):
    monkeypatch.setattr("cardtable.store.sqlite.file._LOCK_WAIT_SECONDS", 0)
    Path(f"{path}.link").symlink_to(path)
    async with opened(SqliteStore(path)) as store:
        assert "another server is using" in await refusal_of(SqliteStore(f"{path}.link"))
        (game,) = await add_games(store, 1)
    async with opened(SqliteStore(f"{path}.link")) as store:
        assert await store.games.etag(game.game_id) == game.etag


def run_sql(script):
    def change(path):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)

    return change


def overwrite(share):
    def change(path):
        with Path(path).open("r+b") as file:
            file.seek(int(Path(path).stat().st_size * share) // 4096 * 4096)
            file.write(b"\xa5" * 4096)

    return change


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (overwrite(0), "is damaged"),
        (overwrite(0.7), "is damaged"),
        (lambda path: os.truncate(path, Path(path).stat().st_size // 2), "is damaged"),
        (lambda path: Path(path).write_text("my notes"), "is not a data file"),
        (run_sql("PRAGMA user_version = 99"), "a newer release"),
        (run_sql("PRAGMA application_id = 0"), "another program's database"),
    ],
)
async def test_a_file_that_cannot_be_used_is_refused_and_left_as_it_is(path, change, named):
    async with opened(SqliteStore(path)) as store:
        await add_games(store, 10)
    change(path)
    before = Path(path).read_bytes()
    assert named in await refusal_of(SqliteStore(path))
    assert Path(path).read_bytes() == before


async def test_a_path_that_cannot_hold_a_file_is_refused(tmp_path):
    assert "is a folder" in await refusal_of(SqliteStore(str(tmp_path)))
    assert "does not exist" in await refusal_of(SqliteStore(str(tmp_path / "absent/games.db")))


async def test_a_full_file_refuses_changes_whole_until_a_game_is_deleted(path):
    async with opened(SqliteStore(path, max_bytes=400_000)) as store:
        assert store.fullness < 0.5
        games = await add_games(store, 20)
        move = following(games[0], "e2")
        with pytest.raises(StoreUnavailable, match="--max-data-file-mb"):
            await store.games.commit(move)
        assert (store.fullness, store.healthy) == (1, False)
        assert await store.games.etag(move.game_id) == "e1"
        for game in games[1:]:
            await store.games.delete(game.game_id, IdempotencyRecord(game.game_id, b""))
        assert await store.games.commit(move) is COMMITTED


async def test_expired_games_give_their_space_back(path, quick_upkeep):
    async with opened(SqliteStore(path)) as store:
        games = await add_games(store, 100)
        records = [IdempotencyRecord(str(number), bytes(900), 0) for number in range(300)]
        await asyncio.gather(*(store.restore(SavedRecord(5, record)) for record in records))
        assert len(all_bytes(path)) > 2_000_000
        ended = [following(game, "e2", expire_at=store.now()) for game in games]
        await asyncio.gather(*map(store.games.commit, ended))

        async def has_shrunk():
            return len(all_bytes(path)) < 200_000

        await until(has_shrunk)


async def test_no_trace_of_a_deleted_game_stays_in_any_file(path, quick_upkeep):
    async with opened(SqliteStore(path)) as store:
        game = creation(store, snapshot=b"Ada Lovelace", entries=[b"Ada Lovelace" * 500])
        await store.games.commit(game)
        await add_games(store, 5)
        await store.games.commit(following(game, "e2"))
        assert b"Lovelace" in all_bytes(path)
        await store.games.delete(game.game_id, IdempotencyRecord("deleted", b""))

        async def is_gone():
            return b"Lovelace" not in all_bytes(path)

        await until(is_gone)


async def test_a_commit_that_fails_takes_no_other_in_its_round_with_it(path):
    async with opened(SqliteStore(path)) as store:
        games = await add_games(store, 3)
        moves = [following(game, "e2") for game in games]
        moves[1].log_length = 0
        outcomes = await asyncio.gather(*map(store.games.commit, moves), return_exceptions=True)
        assert (outcomes[0], type(outcomes[1]), outcomes[2]) == (COMMITTED, StoreDamaged, COMMITTED)
        assert [await store.games.etag(game.game_id) for game in games] == ["e2", "e1", "e2"]


async def test_nothing_is_acknowledged_or_read_before_its_sync_and_a_stall_has_a_deadline(
    path, monkeypatch
):
    disk, commit = threading.Event(), Database._commit
    async with opened(SqliteStore(path)) as store:
        monkeypatch.setattr("cardtable.store.sqlite.database._STALL_SECONDS", 0.05)
        monkeypatch.setattr(Database, "_commit", lambda *given: disk.wait(60) and commit(*given))
        game = creation(store)
        for call in (store.games.commit(game), store.games.load(game.game_id)):
            with pytest.raises(StoreUnavailable, match="not answering"):
                await call
        monkeypatch.undo()
        disk.set()
        assert await eventually(store.games.commit, game) is COMMITTED


async def test_a_backup_taken_in_play_opens_with_every_acknowledged_commit(path):
    async with opened(SqliteStore(path)) as store:
        games = await add_games(store, 20)
        await asyncio.gather(asyncio.to_thread(back_up, path, f"{path}.bak"), add_games(store, 20))
    assert Path(f"{path}.bak").stat().st_mode & 0o777 == 0o600
    async with opened(SqliteStore(f"{path}.bak")) as store:
        assert [await store.games.etag(game.game_id) for game in games] == ["e1"] * 20


async def test_downtime_and_refused_writes_are_outages_that_outlast_a_restart(path, monkeypatch):
    async with opened(SqliteStore(path, max_bytes=400_000)) as store:
        await add_games(store, 1, due_at=store.now() + 500_000)
        started = await store.due.claim(5, 0, 0)
        assert started.outages == [(0, started.now)]
        await asyncio.sleep(0.005)
        before = await store.due.claim(5, 0, 0)
        games = await add_games(store, 20)
        with pytest.raises(StoreUnavailable):
            await store.due.claim(5, 0, 0)
        for game in games:
            await store.games.delete(game.game_id, IdempotencyRecord(game.game_id, b""))
        after = await store.due.claim(5, 0, 0)
        assert after.outages[-1].start <= before.now <= after.outages[-1].end == after.now
    monkeypatch.setattr("cardtable.store.sqlite.due.now", lambda: after.now + 60_000)
    async with opened(SqliteStore(path)) as store:
        outages = (await store.due.claim(5, 0, 0)).outages
        assert outages == with_outage(after.outages, after.now, after.now + 60_000)
