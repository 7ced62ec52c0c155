"""`cardtable store`, and the copy between stores."""

import asyncio
import uuid
from contextlib import closing

import pytest
import structlog
from typer.testing import CliRunner

from cardtable.server.store_command import app
from cardtable.store.backends import IndexRemoval
from cardtable.store.due import Outage
from cardtable.store.games import IdempotencyRecord
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from cardtable.store.sqlite.store import SqliteStore
from cardtable.store.transfer import (
    CopyFailed,
    SavedGame,
    SavedHeartbeat,
    SavedRecord,
    SavedWebhookCursor,
    copy_store,
)
from tests.backends.support import Backend, ids, key_of, kind_of, seats
from tests.store.backend_contract import listed, notices_in
from tests.store.commits import creation, following
from tests.store.stores import opened
from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.topologies import Cluster
from tests.support.wire import Rest


def redis_store(url):
    return RedisStore(parse_url(url), uuid.uuid4().hex)


async def contents(store):
    """Without what rightly differs: records' lifetimes, and the remains of expired games."""
    items = []
    async for item in store.export():
        if isinstance(item, SavedRecord):
            items.append((item.shard, *item.record[:2]))
        elif not isinstance(item, SavedGame) or item.expire_at > store.now():
            items.append(item)
    return sorted(map(repr, items))


async def assert_round_trip_keeps_everything(redis_url):
    async with (
        opened(SqliteStore()) as first,
        opened(redis_store(redis_url)) as second,
        opened(SqliteStore()) as third,
    ):
        commits = [
            creation(first, 0, entries=[b"%d" % n for n in range(9000)], parts={"deck:1": b"\0"}),
            creation(first, 63, live=False, idempotency=IdempotencyRecord("created:1", b"v")),
            creation(first, 21, due_at=first.now() + 9000),
            listed(first, b"n1", b"n2", entries=["a", "b"], shard=42),
            listed(first, expire_at=first.now() - 1),
        ]
        await asyncio.gather(*map(first.games.commit, commits))
        await first.restore(SavedWebhookCursor("a", "cursor"))
        assert await copy_store(first, second) == {"games": 4, "notices": 2}
        assert await copy_store(second, third) == {"games": 4, "notices": 2}
        assert await contents(first) == await contents(second) == await contents(third)
        assert len(await contents(first)) == 8
        # A game that expired while the servers were stopped still gets its notice.
        assert await third.backends.unlist_expired(commits[-1].game_id, IndexRemoval("a", b"gone"))
        assert await notices_in(third) == [b"v1 gone"]
        with pytest.raises(CopyFailed, match="already holds"):
            await copy_store(first, second)


async def test_a_round_trip_through_redis_keeps_everything(shared_redis):
    await assert_round_trip_keeps_everything(shared_redis.url)


@pytest.mark.slow
async def test_a_round_trip_through_a_cluster_keeps_everything():
    with Cluster() as cluster:
        await assert_round_trip_keeps_everything(cluster.settings["redis_url"])


async def test_a_copy_fails_if_a_server_is_still_changing_its_source(shared_redis):
    async with opened(redis_store(shared_redis.url)) as source, opened(SqliteStore()) as target:
        game, commit = creation(source), target.games.commit
        await source.games.commit(game)

        async def commit_during_a_move(copied):
            await source.games.commit(following(game, "e2"))
            return await commit(copied)

        target.games.commit = commit_during_a_move
        with pytest.raises(CopyFailed, match="FROM changed"):
            await copy_store(source, target)


def store_command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    structlog.reset_defaults()
    assert isinstance(result.exception, SystemExit | None)
    return result.output


@pytest.mark.slow
def test_games_tokens_and_cursors_go_on_after_a_copy_each_way(shared_redis, tmp_path):
    first, last, prefix = tmp_path / "first.db", tmp_path / "last.db", uuid.uuid4().hex
    keys = {"backend_keys": f"club={key_of('club')}"}
    with ServerProcess(data_file=first, **keys) as server, closing(Rest(server)) as api:
        club = Backend(api, "club")
        game = club.new_game(seats=seats(*"abcd"), notifyTurns=True)
        assert len(club.news()) == 2
        assert "another server is using" in store_command("copy", first, shared_redis.url)
        assert "Backed up" in store_command("backup", first, tmp_path / "backup.db")
        assert "File exists" in store_command("backup", first, tmp_path / "backup.db")

    for source, target, settings in [
        (first, shared_redis.url, {"redis_url": shared_redis.url, "redis_prefix": prefix}),
        (shared_redis.url, last, {"data_file": last}),
    ]:
        assert "Games copied: 1." in store_command("copy", source, target, "--redis-prefix", prefix)
        with ServerProcess(**settings, **keys) as server, closing(Rest(server)) as club.api:
            game.play(3)
            assert list(map(kind_of, club.news())) == ["turn"] * 3
            assert ids(club.games(playerId="c")) == [game.id]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["copy", "absent.db", "new.db"], "there is no file absent.db"),
        (["copy", ":memory:", "new.db"], "keeps nothing"),
        (["copy", "http://:hunter2@127.0.0.1", "new.db"], "FROM: "),
        (["backup", "absent.db", "new.db"], "No such file"),
    ],
)
def test_a_wrong_argument_is_named_and_makes_no_file(tmp_path, monkeypatch, arguments, named):
    monkeypatch.chdir(tmp_path)
    output = store_command(*arguments)
    assert (named in output, "hunter2" in output, list(tmp_path.iterdir())) == (True, False, [])


@pytest.mark.parametrize("to_redis", [True, False])
async def test_the_time_since_the_servers_stopped_is_an_outage_after_a_copy(
    shared_redis, tmp_path, to_redis
):
    path, prefix = str(tmp_path / "games.db"), uuid.uuid4().hex
    stores = [lambda: SqliteStore(path), lambda: RedisStore(parse_url(shared_redis.url), prefix)]
    old, new = stores if to_redis else reversed(stores)
    async with opened(old()) as source, opened(new()) as target:
        stopped_at = source.now() - 600_000
        earlier = Outage(stopped_at - 9000, stopped_at - 4000)
        await source.games.commit(creation(source, 7, due_at=source.now() + 9000))
        await source.restore(SavedHeartbeat(stopped_at, [earlier]))
        await copy_store(source, target)
    async with opened(new()) as target:
        claim = await target.due.claim(7, 0, 0)
        assert claim.outages == [earlier, Outage(stopped_at, claim.now)]


async def test_a_game_that_expires_during_a_copy_is_left_out():
    async with opened(SqliteStore()) as source:
        games = [creation(source), creation(source)]
        for game in games:
            await source.games.commit(game)
        items = source.export()
        assert (await anext(items)).game_id == games[0].game_id
        await source.games.commit(following(games[1], "e2", expire_at=1))
        assert await source.games.purge_expired()
        assert [item async for item in items] == []


@pytest.mark.slow
def test_a_copy_is_refused_while_an_idle_server_uses_its_redis(shared_redis, tmp_path):
    path, url, prefix = tmp_path / "games.db", shared_redis.url, uuid.uuid4().hex

    def copy(source, target):
        return store_command("copy", source, target, "--redis-prefix", prefix)

    with ServerProcess(redis_url=url, redis_prefix=prefix):
        wait_until(lambda: "FROM: a server is using" in copy(url, path), "a refusal")
        # Channels are shared by a Redis's databases, but this is another store.
        assert "Games copied: 0." in copy(f"{url}/1", path)
        assert "TO: a server is using" in copy(path, url)
    assert "check --redis-prefix" in copy(url, path)


async def test_games_can_be_copied_out_of_a_full_redis(tmp_path):
    with RedisProcess() as redis:
        async with opened(RedisStore(parse_url(redis.url))) as source:
            await source.games.commit(creation(source))
        redis.client().config_set("maxmemory", 1)
        output = await asyncio.to_thread(store_command, "copy", redis.url, tmp_path / "games.db")
        assert "Games copied: 1." in output
