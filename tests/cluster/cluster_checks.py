"""`make test-cluster`: both charts, with their default values, on a cluster that runs pods."""

import os
from collections import Counter
from pathlib import Path

import pytest

from tests.cluster.namespace import TIMEOUT, Namespace
from tests.deploy.charts import DEPLOY, SERVICE, TOURNAMENT

HERE = Path(__file__).parent
TRANSPORTS = ("Rest", "Grpc", "Socket")


@pytest.fixture
def namespace():
    with Namespace(os.environ["CLUSTER_KUBECONFIG"], os.environ.get("CLUSTER_IMAGE", "")) as made:
        yield made


class Players:
    """players.py in a pod, which is like that of `helm test`."""

    def __init__(self, namespace):
        self._namespace = namespace
        (container,) = namespace.get("pod/cardtable-test")["spec"]["containers"]
        container["command"] = ["python3", "-c", (HERE / "players.py").read_text()]
        container["env"] += [
            {"name": "HTTP_ADDRESS", "value": "cardtable:8080"},
            {"name": "GRPC_ADDRESS", "value": "cardtable-headless:50051"},
        ]
        container["volumeMounts"] = [{"name": "tmp", "mountPath": "/tmp"}]
        spec = {"restartPolicy": "Never", "containers": [container]}
        namespace.create(
            "Pod", "players", spec=spec | {"volumes": [{"name": "tmp", "emptyDir": {}}]}
        )
        namespace.wait_until(lambda: self._phase() != "Pending", "the players' pod")

    def await_moves(self):
        """Returns once each transport has made some more."""
        goal = self._moves() + Counter(TRANSPORTS * 5)
        self._namespace.wait_until(lambda: self._moves() >= goal, "moves on every transport")

    def finish(self):
        self._namespace.kubectl("exec", "players", "--", "touch", "/tmp/stop")
        self._namespace.wait_until(lambda: self._phase() != "Running", "the last games")
        return self._moves()

    def _phase(self):
        return self._namespace.get("pod/players")["status"]["phase"]

    def _moves(self):
        has_failed, log = self._phase() == "Failed", self._namespace.kubectl("logs", "players")
        assert not has_failed, log[-4000:]
        return Counter(line for line in log.splitlines() if line in TRANSPORTS)


def await_rollout(namespace):
    def is_complete():
        pods = namespace.get("pods", "--selector=app.kubernetes.io/component=server")["items"]
        return len(pods) == 2 and not any("deletionTimestamp" in pod["metadata"] for pod in pods)

    namespace.wait_until(is_complete, "two replicas")
    namespace.kubectl("rollout", "status", "deployment/cardtable", TIMEOUT)
    namespace.wait_until(is_complete, "the old replicas to end")


def test_play_goes_on_through_a_rolling_restart_and_the_loss_of_redis(namespace):
    namespace.install("cardtable", SERVICE, {})
    await_rollout(namespace)
    assert "made a bid" in namespace.helm("test", "cardtable", "--logs")
    players = Players(namespace)
    players.await_moves()

    namespace.kubectl("rollout", "restart", "deployment/cardtable")
    await_rollout(namespace)
    players.await_moves()

    namespace.kubectl("delete", "pod", "cardtable-redis-0")
    players.await_moves()
    print(players.finish())
    pods = namespace.get("pods")["items"]
    assert not any(
        each["restartCount"] for pod in pods for each in pod["status"]["containerStatuses"]
    )


def test_a_tournament_of_two_shards_keeps_its_secret_from_a_bot(namespace):
    code = (HERE / "spy.py").read_text() + (
        DEPLOY / "../clients/examples/bots/starter.py"
    ).read_text()
    entries = {
        name: {"bot.toml": f'command = "python3 bot.py {name}"', "bot.py": code}
        for name in ("confined", "trusted")
    }
    config = 'game = "stortok"\nseats = 2\nsets = 4\ntrust = ["trusted"]\nstart_time = 120'
    namespace.install("cup", TOURNAMENT, {"config": config, "entries": entries, "shards": 2})

    def outcome():
        conditions = namespace.get("job/cup-1")["status"].get("conditions", [])
        return {each["type"] for each in conditions} & {"Complete", "Failed"}

    ended = namespace.wait_until(outcome, "the tournament")
    log = namespace.kubectl("logs", "--selector=job-name=cup-1", "--tail=-1")
    print(log)
    assert ended == {"Complete"}
    assert "/results/cup/merged" in log
    assert "forfeit" not in log.lower()
