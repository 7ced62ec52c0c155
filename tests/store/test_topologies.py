"""The store's contract on Sentinel, Cluster, Valkey, and over TLS as an ACL user."""

import re
import uuid
from dataclasses import replace
from pathlib import Path

import pytest
import trustme

from cardtable.store.base import StoreMisconfigured, StoreUnavailable
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import COMMITTED, StoreContract, creation
from tests.support.lossy_proxy import LossyProxy
from tests.support.ports import free_port
from tests.support.redis_process import RedisProcess
from tests.support.topologies import Cluster, Sentinel

# Each class starts its Redis once, so xdist keeps a class on one worker.
pytestmark = pytest.mark.xdist_group("topologies")


def store_at(redis_url, redis_wait_replicas=0):
    return RedisStore(parse_url(redis_url), uuid.uuid4().hex, redis_wait_replicas)


async def refusal_of(store):
    with pytest.raises(StoreMisconfigured) as caught:
        await store.open(print)
    return str(caught.value)


class TestSentinel(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def topology(cls):
        with Sentinel() as topology:
            yield topology

    @pytest.fixture
    def unopened(self, topology):
        return store_at(**topology.settings)

    async def test_a_commit_is_not_acknowledged_until_enough_replicas_have_it(self, topology):
        store = store_at(topology.settings["redis_url"], redis_wait_replicas=3)
        await store.open(print)
        commit = creation(store)
        # Nor is a repeat of it, or a call that only read it.
        for call in (store.commit(commit), store.commit(commit), store.confirm(commit.game_id)):
            with pytest.raises(StoreUnavailable):
                await call
        await store.close()

    async def test_a_wrong_url_is_explained(self, topology):
        assert "redis+sentinel://" in await refusal_of(store_at(topology.sentinels[0].url))
        assert "'other'" in await refusal_of(
            store_at(topology.settings["redis_url"][:-4] + "other")
        )


class TestCluster(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def topology(cls):
        with Cluster() as topology:
            yield topology

    @pytest.fixture
    def unopened(self, topology):
        return store_at(**topology.settings)

    async def test_a_wrong_url_is_explained(self, topology):
        assert "redis+cluster://" in await refusal_of(store_at(topology.nodes[0].url))


@pytest.mark.toolchain
class TestValkey(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def valkey(cls):
        with RedisProcess(program="valkey-server") as valkey:
            yield valkey

    @pytest.fixture
    def unopened(self, valkey):
        return store_at(valkey.url)


class TestTlsWithTheDocumentedAcl(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def target(cls, tmp_path_factory):
        folder, authority, port = tmp_path_factory.mktemp("tls"), trustme.CA(), free_port()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            folder / "redis.pem"
        )
        manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
        (user,) = re.findall("^user cardtable .*", manual, re.MULTILINE)
        with RedisProcess(
            f"tls-port {port}",
            f"tls-cert-file {folder}/redis.pem",
            f"tls-key-file {folder}/redis.pem",
            "tls-auth-clients no",
            "user default off",
            user.replace("PASSWORD", "p@ss/word"),
        ):
            url = f"rediss://cardtable:p%40ss%2Fword@127.0.0.1:{port}/3"
            yield replace(parse_url(url), ca_cert=folder / "ca.pem")

    @pytest.fixture
    def unopened(self, target):
        return RedisStore(target, f"cardtable:{uuid.uuid4().hex}")

    async def test_an_untrusted_certificate_or_a_wrong_password_is_explained(self, target):
        assert "not trusted" in await refusal_of(RedisStore(replace(target, ca_cert=None)))
        assert "password" in await refusal_of(RedisStore(replace(target, password="wrong")))


async def test_a_commit_whose_reply_is_lost_is_reported_as_committed(shared_redis):
    with LossyProxy(shared_redis.port) as proxy:
        store = store_at(f"redis://127.0.0.1:{proxy.port}")
        await store.open(print)
        commit, proxy.replies_to_drop = creation(store), 1
        assert await store.commit(commit) is COMMITTED
        assert proxy.replies_to_drop == 0
        assert await store.read(commit.game_id, 0, 9) == (b"s1", [b"l1"])
        await store.close()
