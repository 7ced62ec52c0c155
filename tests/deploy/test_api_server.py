"""The charts against a real Kubernetes API server, in a "restricted" namespace."""

import re

import pytest
import yaml

from tests.deploy.charts import DEPLOY, SERVICE, TOURNAMENT, HelmFailed, container, of_kind, render
from tests.deploy.cluster import Cluster

pytestmark = [pytest.mark.toolchain, pytest.mark.xdist_group("kubernetes")]

ON, OFF = {"enabled": True}, {"enabled": False}
PLACEMENT = {
    "image": {"repository": "registry.example.com/cardtable", "digest": "sha256:" + "a" * 64},
    "imagePullSecrets": [{"name": "registry"}],
    "nodeSelector": {"pool": "games"},
    "tolerations": [{"key": "games", "operator": "Exists"}],
    "extraEnv": [{"name": "TZ", "value": "UTC"}],
}
ROUTE = ON | {"className": "edge", "tlsSecret": "edge", "annotations": {"a": "b"}}
EVERYTHING = PLACEMENT | {
    "settings": {
        "cors-origins": "*",
        "drain-delay-seconds": 2.5,
        "backend-webhooks": "a=https://a.test",
    },
    "podLabels": {"team": "cards"},
    "podAnnotations": {"a": "b"},
    "priorityClassName": "system-cluster-critical",
    "ingress": {name: ROUTE | {"host": f"{name}.example.com"} for name in ("http", "grpc")},
    "networkPolicy": ON,
    "probes": {"startup": {"failureThreshold": 300}},
    "backendWebhooks": {"existingSecret": "hooks"},
    "serviceMonitor": ON | {"labels": {"release": "prometheus"}},
    "prometheusRule": ON | {"labels": {"release": "prometheus"}},
    "grafanaDashboard": ON,
    "redis": {"bundled": {"storageClass": "fast", "existingSecret": "mine"}},
}
OWN_SECRETS = {
    "apiKeys": {"existingSecret": "keys"},
    "redis": {
        "external": {
            "existingSecret": "redis",
            "passwordKey": "password",
            "sentinelPasswordKey": "sentinel",
            "caCertKey": "ca.crt",
        }
    },
    "tls": {"existingSecret": "tls"},
    "settings": {"redis-wait-replicas": 1},
    "networkPolicy": ON | {"from": []},
    "serviceMonitor": ON | {"tlsConfig": {"serverName": "cardtable"}},
    "service": {"type": "LoadBalancer"},
}
MINIMAL = {
    "apiKeys": OFF,
    "autoscaling": OFF,
    "podDisruptionBudget": OFF,
    "replicaCount": 1,
    "topologySpreadConstraints": [],
    "resources": None,
    "redis": {"bundled": {"podSecurityContext": None}},
}
CONFIG = {"config": 'game = "spades"'}
SPREAD = {"existingClaim": "mine", "accessMode": "ReadWriteMany"}
BOTS = {"files": {"a.py": ""}, "entries": {"ada": {"bot.toml": "", "lib/ada.py": ""}}}
IN_THE_DOCS = re.findall(r"```yaml\n(.*?)```", (DEPLOY / "../docs/kubernetes.md").read_text(), re.S)
COMBINATIONS = {
    "the docs' examples": (yaml.safe_load("".join(IN_THE_DOCS)),),
    "defaults": ({},),
    "everything": (EVERYTHING,),
    "own secrets": (OWN_SECRETS,),
    "least": (MINIMAL,),
    "longest name": (EVERYTHING, SERVICE, "n" * 53),
    "tournament": (CONFIG, TOURNAMENT, "n" * 53),
    "tournament on many nodes": (
        CONFIG | PLACEMENT | BOTS | {"existingSecret": "mine", "results": SPREAD},
        TOURNAMENT,
    ),
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start()
        yield cluster


@pytest.mark.parametrize("name", COMBINATIONS)
def test_a_strict_dry_run_has_no_error_or_warning(cluster, name):
    manifests = render(*COMBINATIONS[name])
    assert any("template" in each.get("spec", {}) for each in manifests)
    assert [problem for each in manifests for problem in cluster.objections(each)] == []


@pytest.mark.parametrize(
    ("damage", "objection"),
    [({"readynessProbe": {}}, "unknown field"), ({"securityContext": {}}, "violates PodSecurity")],
)
def test_the_dry_run_can_fail(cluster, damage, objection):
    manifests = render({})
    container(manifests, "Deployment").update(damage)
    assert objection in str(cluster.objections(*of_kind(manifests, "Deployment")))


def secrets(cluster, release):
    return [each["data"] for each in cluster.stored("v1", "Secret", release)]


def test_an_upgrade_keeps_the_secrets_and_leaves_redis_running(cluster):
    assert "get secret up-cardtable-api-keys" in cluster.helm("install", "up", SERVICE)
    before = secrets(cluster, "up")
    assert len(before) == 2
    cluster.helm("upgrade", "up", SERVICE, "--set=image.tag=next,settings.max-watchers=5")
    assert secrets(cluster, "up") == before
    generations = [
        cluster.stored("apps/v1", kind, "up")[0]["metadata"]["generation"]
        for kind in ("Deployment", "StatefulSet")
    ]
    assert generations == [2, 1]
    cluster.helm("rollback", "up")
    assert secrets(cluster, "up") == before


def test_a_claim_that_cannot_change_is_explained(cluster):
    config, shared = "--set=config=sets=2", "--set=results.accessMode=ReadWriteMany"
    cluster.helm("install", "old", TOURNAMENT, config, shared)
    # No volume is ever bound here, as on a cluster with no shared storage.
    for asked in ([], ["--set=results.accessMode=ReadWriteOnce"]):
        with pytest.raises(HelmFailed, match="delete pvc old-tournament"):
            cluster.helm("upgrade", "old", TOURNAMENT, config, *asked)
    cluster.helm("upgrade", "old", TOURNAMENT, config, shared)


def test_a_tournament_can_be_extended_and_its_results_outlast_it(cluster):
    cluster.helm("install", "cup", TOURNAMENT, "--set=config=sets=2")
    before = secrets(cluster, "cup")
    cluster.helm("upgrade", "cup", TOURNAMENT, "--set=config=sets=4")
    assert [job["metadata"]["name"] for job in cluster.stored("batch/v1", "Job", "cup")] == [
        "cup-2"
    ]
    cluster.helm("uninstall", "cup")
    assert secrets(cluster, "cup") == before != []
    (claim,) = cluster.stored("v1", "PersistentVolumeClaim", "cup")
    assert claim["spec"]["accessModes"] == ["ReadWriteOnce"]
    assert "deletionTimestamp" not in claim["metadata"]
