"""The alert rules and the dashboard, against promtool and a real server's metrics."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from google.rpc import code_pb2

from cardtable.api.methods import METHODS
from cardtable.v1.errors_pb2 import ErrorReason
from tests.deploy.charts import SERVICE, of_kind, render
from tests.support.games import Game
from tests.support.metrics import samples
from tests.support.ports import free_port
from tests.support.redis_process import find_program
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest, refusal

RULES = yaml.safe_load((SERVICE / "files/alerts.yaml").read_text())["groups"][0]["rules"]
PANELS = json.loads((SERVICE / "files/dashboard.json").read_text())["panels"]
PANEL_QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]
FROM_PROMETHEUS = {"namespace", "job", "instance"}
LABEL_VALUES = {"reason": ErrorReason.keys(), "code": code_pb2.Code.keys(), "method": METHODS}


def promtool(*arguments):
    ended = subprocess.run([find_program("promtool"), *arguments], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def test_every_query_names_metrics_and_labels_that_a_server_has():
    webhook = {"backend_webhooks": f"a=http://127.0.0.1:{free_port()}"}
    webhook["backend_webhook_secrets"] = f"a=whsec_{'A' * 32}"
    with ServerProcess(api_keys="key", backend_keys="a=other", **webhook) as server:
        game = Game(Rest(server), key="key")
        game.step()
        refusal(game.call, "GetView", "wrong")
        labels = {"up": set()} | {sample.name: set(sample.labels) for sample in samples(server)}
    for query in [*PANEL_QUERIES, *(rule["expr"] for rule in RULES)]:
        selectors = re.findall(r"(\w+){(.*?)}", query, re.DOTALL)
        assert selectors, query
        grouped = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
        for metric, matchers in selectors:
            matched = dict(re.findall(r'(\w+)=~?"(.*?)"', matchers))
            assert (grouped | matched.keys()) - FROM_PROMETHEUS <= labels[metric], query
            for label in matched.keys() - FROM_PROMETHEUS:
                assert set(matched[label].split("|")) <= set(LABEL_VALUES[label]), query


@pytest.mark.toolchain
def test_the_charts_rules_and_dashboard_pass_promtool(tmp_path):
    on = {"enabled": True}
    manifests = render({"prometheusRule": on, "grafanaDashboard": on}, release="blue")
    assert (
        json.loads(of_kind(manifests, "ConfigMap")[0]["data"]["cardtable.json"])["panels"] == PANELS
    )
    (group,) = of_kind(manifests, "PrometheusRule")[0]["spec"]["groups"]
    assert all('namespace="cards", job="blue-cardtable"' in rule["expr"] for rule in group["rules"])
    for number, query in enumerate(PANEL_QUERIES):
        group["rules"].append(
            {"record": f"p{number}", "expr": query.replace("$__rate_interval", "5m")}
        )
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [group]}))
    promtool("check", "rules", tmp_path / "rules.yaml")


@pytest.mark.toolchain
def test_each_alert_fires_when_it_should_and_not_before():
    cases = Path(__file__).with_name("alert_cases.yaml")
    assert set(re.findall(r'alertname="(\w+)"', cases.read_text())) == {r["alert"] for r in RULES}
    promtool("test", "rules", cases)
