import json
import ssl
import uuid
from contextlib import ExitStack

import pytest
import trustme

from cardtable.server.flags import WrongSetting
from cardtable.server.settings import Settings
from cardtable.server.webhooks import read_webhooks
from cardtable.tables.backends.webhook_receiver import Receiver
from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.v1.backend_pb2 import Notice
from tests.backends.support import ids, key_of, kind_of, seats
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.webhook_receiver import HANG, SECRET, WebhookReceiver

OLD_SECRET = "whsec_" + "A" * 32


@pytest.fixture
def receivers(cleanup):
    return {name: cleanup.enter_context(WebhookReceiver()) for name in ("club", "rival")}


@pytest.fixture(params=["redis", "data file"])
def settings(request, receivers, shared_redis):
    store = {"redis_url": shared_redis.url, "redis_prefix": uuid.uuid4().hex}
    return {
        "backend_keys": ",".join(f"{name}={key_of(name)}" for name in receivers),
        "backend_webhooks": ",".join(f"{name}={each.url}" for name, each in receivers.items()),
        "backend_webhook_secrets": f"club={OLD_SECRET},club={SECRET},rival={SECRET}",
        **(store if request.param == "redis" else {}),
    }


def await_notices(receiver, count):
    wait_until(lambda: len(receiver.taken) >= count, f"{count} notices")
    return receiver.taken


def by_game(notices):
    return sorted(notices, key=lambda notice: notice["gameId"])


@pytest.mark.slow
def test_a_failing_receiver_delays_only_its_backend_and_gets_all_after_a_restart(
    settings, receivers, backend_on
):
    ours, theirs = receivers.values()
    with ServerProcess(**settings) as server:
        club, rival = (backend_on(server, name=name) for name in receivers)
        club.new_game()
        await_notices(ours, 1)
        ours.status = 307
        for _ in range(12):
            game = club.new_game(seats=seats(*"abcd"), notifyTurns=True)
            game.play(2)
            game.call("Resign", game.tokens[0])
        assert ids([rival.new_game()]) == ids(await_notices(theirs, 1))
        labels = {"backend": "club", "outcome": "failed"}
        wait_until(lambda: metric(server, "cardtable_webhook_posts_total", **labels), "a failure")
        assert metric(server, "cardtable_webhook_lag_seconds", backend="club") > 0
        assert "redirects are not followed" in server.log_text()
        expected = club.news()

        assert server.stop() == 0
        ours.status = 200
        server.start()
        assert by_game(await_notices(ours, len(expected))) == by_game(expected)
        wait_until(lambda: not metric(server, "cardtable_webhook_lag_seconds"), "no lag")
        assert ({path for path, _ in ours.posts}, ours.forged) == ({"/notices"}, 0)
        assert len({message_id for _, message_id in ours.posts}) == len(expected)
        assert SECRET not in server.log_text() and "Traceback" not in server.log_text()


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["redis"], indirect=True)
def test_one_replica_posts_and_another_takes_over_when_it_is_killed(
    settings, receivers, backend_on
):
    with ServerProcess(**settings) as first, ExitStack() as stack:
        games = [backend_on(first, name="club").new_game()]
        await_notices(receivers["club"], 1)
        second = stack.enter_context(ServerProcess(**settings))
        club = backend_on(second, name="club")
        games += [club.new_game(), club.new_game()]
        await_notices(receivers["club"], 3)
        assert metric(second, "cardtable_webhook_posts_total", backend="club") == 0
        first.kill()
        games.append(club.new_game())
        wait_until(lambda: games[-1].id in ids(receivers["club"].taken), "the other replica")
        assert set(ids(receivers["club"].taken)) == set(ids(games))
        assert ids(receivers["club"].taken).count(games[0].id) == 1


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["data file"], indirect=True)
def test_notices_dropped_before_delivery_are_reported_and_later_ones_arrive(
    settings, receivers, backend_on
):
    ours = receivers["club"]
    ours.status = 500
    with ServerProcess(**settings, notice_ttl_seconds=2) as server:
        club = backend_on(server, name="club")
        game = club.new_game()
        wait_until(lambda: ours.posts, "a post")
        game.call("EndGame")
        wait_until(lambda: not club.call("ListNotices")["notices"], "the notices to be dropped")
        ours.status = 200
        wait_until(lambda: metric(server, "cardtable_webhook_gaps_total"), "the gap")
        game.call("DeleteGame")
        assert list(map(kind_of, await_notices(ours, 2))) == ["started", "deleted"]


async def test_a_post_has_a_deadline_and_its_problem_holds_no_url(monkeypatch):
    monkeypatch.setattr("cardtable.tables.backends.webhook_receiver._POST_SECONDS", 0.2)
    with WebhookReceiver() as endpoint:
        endpoint.status = HANG
        receiver = Receiver(f"{endpoint.url}?key=hunter2", [b"thirty-two bytes for a signature"])
        assert await receiver.post(Notice(started={})) == "no answer in 0.2 s"
    refused = await receiver.post(Notice(started={}))
    assert refused and "hunter2" not in refused
    await receiver.close()


@pytest.mark.parametrize("is_trusted", [True, False])
async def test_an_https_receiver_needs_a_trusted_certificate(tmp_path, monkeypatch, is_trusted):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with WebhookReceiver(tls=tls) as endpoint:
        receiver = Receiver(endpoint.url, [b"thirty-two bytes for a signature"])
        problem = await receiver.post(Notice(started={}))
        await receiver.close()
    assert ("CERTIFICATE_VERIFY_FAILED" in problem, bool(endpoint.taken)) == (
        not is_trusted,
        is_trusted,
    )


def read(urls, secrets):
    settings = Settings(backend_webhooks=urls, backend_webhook_secrets=secrets)
    return read_webhooks(settings, BackendKeys({"key": "club"}))


def test_the_settings_are_read_as_people_write_them():
    url = "https://club.example/in?a=1,2"
    for secret in (SECRET, SECRET.removeprefix("whsec_"), SECRET.rstrip("=")):
        (webhook,) = read(json.dumps([f"club={url}"]), f"club={secret}\n")
        assert (webhook.url, webhook.secrets) == (url, (b"thirty-two bytes for a signature",))


@pytest.mark.parametrize(
    ("urls", "secrets", "named"),
    [
        ("club=https://a.example", None, "needs a secret"),
        ("club=https://a.example", "club=hunter2", "base64"),
        ("club=https://a.example", "club=whsec_AAAA", "at least 16"),
        ("club=ftp://hunter2.example", f"club={SECRET}", "must be like"),
        ("club=hunter2.example/in", f"club={SECRET}", "must be like"),
        ("https://hunter2.example", f"club={SECRET}", "NAME=URL"),
        ("club=https://a.example,club=https://b.example", f"club={SECRET}", "twice"),
        ("", f"club={SECRET}", "empty"),
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(urls, secrets, named):
    with pytest.raises(WrongSetting, match=named) as caught:
        read(urls, secrets)
    assert "hunter2" not in str(caught.value)
