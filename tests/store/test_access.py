"""Getting into Redis: TLS, ACL users, and what is said when that fails."""

import uuid
from contextlib import closing
from dataclasses import replace

import pytest
import trustme
from structlog.testing import capture_logs

from cardtable.server.flags import WrongSetting, read_settings
from cardtable.store.base import StoreMisconfigured
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import COMMITTED, StoreContract, creation
from tests.store.stores import documented_acl, opened, refusal_of
from tests.support.games import Game
from tests.support.ports import free_port, wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.topologies import ask, says
from tests.support.wire import Rest

pytestmark = pytest.mark.xdist_group("redis access")


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A folder of certificates with their keys, each named after what it is for."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca")
    for name in ("127.0.0.1", "localhost", "node.test", "client"):
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(folder / name)
    trustme.CA().issue_cert("a").private_key_and_cert_chain_pem.write_to_path(folder / "stranger")
    return folder


def tls(pem, port, name):
    """As Redis has it by default, clients must show a certificate."""
    files = {"cert": name, "key": name, "ca-cert": "ca"}
    return f"tls-port {port}", *(f"tls-{kind}-file {pem / file}" for kind, file in files.items())


async def stores_a_game(target):
    async with opened(RedisStore(target)) as store:
        return await store.games.commit(creation(store)) is COMMITTED


class TestTlsWithTheDocumentedAcl(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def target(cls, pem):
        port, user = free_port(), documented_acl().replace("PASSWORD", "p@ss/word")
        with RedisProcess(*tls(pem, port, "127.0.0.1"), "user default off", user):
            url = f"rediss://cardtable:p%40ss%2Fword@127.0.0.1:{port}/3"
            yield replace(parse_url(url), ca_cert=pem / "ca", client_cert=pem / "client")

    @pytest.fixture
    def unopened(self, target):
        return RedisStore(target, f"cardtable:{uuid.uuid4().hex}")

    async def test_a_failure_to_get_in_is_explained(self, target):
        async def refusal(**changes):
            return await refusal_of(RedisStore(replace(target, **changes)))

        assert "not trusted" in await refusal(ca_cert=None)
        assert "password" in await refusal(password="wrong")
        assert "DB index" in await refusal(db=99)

    async def test_a_refused_handshake_is_explained(self, target, pem):
        async def complaint(**changes):
            """Redis's own reason stops the start, if it arrives ahead of the hang-up."""
            try:
                with capture_logs() as logs:
                    async with opened(RedisStore(replace(target, **changes))) as store:
                        assert not store.reached
                        return logs[0]["hint"]
            except StoreMisconfigured as error:
                return str(error)

        assert "client certificate" in await complaint(client_cert=None)
        assert "client certificate" in await complaint(client_cert=pem / "stranger")
        assert "rediss" in await complaint(tls=False)

    async def test_verifying_can_be_skipped_with_a_warning(self, target):
        with capture_logs() as logs:
            assert await stores_a_game(replace(target, ca_cert=None, skip_verify=True))
        assert "not verified" in logs[0]["event"]


async def test_a_cluster_that_names_its_nodes_by_address_may_have_certificates_for_names(pem):
    port, cluster = free_port(), ("cluster-enabled yes", f"cluster-port {free_port()}")
    config = (*tls(pem, port, "localhost"), "tls-cluster yes", "cluster-announce-ip 127.0.0.1")
    with RedisProcess(*cluster, *config) as node:
        assert ask(node, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        wait_until(lambda: says(node, "CLUSTER INFO", "cluster_state:ok"), "the cluster")

        def target(host):
            url = f"rediss+cluster://{host}:{port}"
            return replace(parse_url(url), ca_cert=pem / "ca", client_cert=pem / "client")

        assert await stores_a_game(target("localhost"))
        assert "not trusted" in await refusal_of(RedisStore(target("127.0.0.1")))

        # A node may also have a certificate of its own, for the name that it announces.
        assert ask(node, "CONFIG", "SET", "cluster-announce-hostname", "node.test")
        wait_until(lambda: b"node.test" in ask(node, "CLUSTER", "NODES"), "the name")
        known = target("localhost")
        assert await stores_a_game(known)
        files = ("tls-cert-file", str(pem / "node.test"), "tls-key-file", str(pem / "node.test"))
        assert ask(node, "CONFIG", "SET", *files)
        by_address = known.connection(known.seeds[0]._replace(host="127.0.0.1"))
        await by_address.connect()
        await by_address.disconnect()


@pytest.mark.slow
def test_a_server_reaches_sentinels_as_their_own_user_over_tls(pem):
    primary_port, sentinel_port = free_port(), free_port()
    watching = (f"sentinel monitor main 127.0.0.1 {primary_port} 1", "tls-replication yes")
    users = ("user default off", documented_acl("watcher"))
    with (
        RedisProcess(*tls(pem, primary_port, "localhost")),
        RedisProcess(
            *tls(pem, sentinel_port, "localhost"), *watching, *users, arguments=["--sentinel"]
        ),
        ServerProcess(
            redis_url=f"rediss+sentinel://localhost:{sentinel_port}/main",
            redis_sentinel_user="watcher",
            redis_sentinel_password="PASSWORD",
            redis_ca_cert=pem / "ca",
            redis_client_cert=pem / "client",
            redis_client_key=pem / "client",
        ) as server,
        closing(Rest(server)) as api,
    ):
        assert Game(api).step()["view"]["version"] == 2
        assert "denies" not in server.log_text()


@pytest.mark.parametrize(
    ("url", "flags", "named"),
    [
        ("redis", {"redis_client_cert": "client"}, "client-cert.*rediss"),
        ("redis", {"redis_skip_verify": "true"}, "skip-verify.*rediss"),
        ("rediss", {"redis_skip_verify": "true", "redis_ca_cert": "ca"}, "skip-verify.*ca-cert"),
        ("rediss", {"redis_client_key": "client"}, "client-key.*client-cert"),
        ("rediss", {"redis_client_cert": "ca"}, "client-cert.*match"),
        ("rediss", {"redis_client_cert": "client", "redis_client_key": "stranger"}, "match"),
        ("redis", {"redis_sentinel_user": "watcher"}, "sentinel-user.*sentinel://"),
    ],
)
def test_settings_that_do_not_go_together_are_named(pem, monkeypatch, url, flags, named):
    monkeypatch.chdir(pem)
    with pytest.raises(WrongSetting, match=named):
        read_settings({"redis_url": f"{url}://127.0.0.1", **flags})


@pytest.fixture
def user_with(shared_redis):
    """The target of a user who has the documented ACL, and then these rules."""
    name = uuid.uuid4().hex

    def target(rules):
        assert ask(shared_redis, "ACL", "SETUSER", name, *documented_acl().split()[2:], *rules)
        return parse_url(shared_redis.url.replace("//", f"//{name}:PASSWORD@"))

    yield target
    ask(shared_redis, "ACL", "DELUSER", name)


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        (["-info"], "denies INFO"),
        (["-@scripting"], "denies scripts"),
        (["-evalsha"], "denies scripts"),
        (["resetkeys", "~other:*"], "keys such as cardtable:"),
        (["-@sortedset"], "ZADD, ZRANGE"),
        (["-time"], "TIME"),
        (["-wait"], "WAIT"),
    ],
)
async def test_what_an_acl_denies_is_named(user_with, rules, named):
    assert named in await refusal_of(RedisStore(user_with(rules)))


@pytest.mark.parametrize("rule", ["resetchannels", "-@pubsub"])
async def test_denied_channels_are_named_and_games_go_on(user_with, rule):
    with capture_logs() as logs:
        async with opened(RedisStore(user_with([rule, "-wait"]), "cardtable:acl", 0)) as store:
            assert await store.games.commit(creation(store)) is COMMITTED
    assert [log["channels"] for log in logs if "denies" in log["event"]] == ["cardtable:acl:*"]
