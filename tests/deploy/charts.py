"""Renders the charts, and reads a container's variables and arguments as a kubelet would."""

import base64
import json
import os
import subprocess
from pathlib import Path

import yaml

from tests.support.redis_process import find_program

DEPLOY = Path(__file__).parents[2] / "deploy"
SERVICE = DEPLOY / "helm" / "cardtable"
TOURNAMENT = DEPLOY / "helm" / "cardtable-tournament"


class HelmFailed(Exception):
    pass


def helm(*arguments, typed=""):
    # Never the cluster that the developer is logged in to.
    own = {k: v for k, v in os.environ.items() if not k.startswith("HELM_")}
    ended = subprocess.run(
        [find_program("helm"), *arguments],
        env=own | {"KUBECONFIG": os.devnull, "no_proxy": "127.0.0.1"},
        # Helm 4 can drop a last line that has no line end.
        input=f"{typed}\n",
        capture_output=True,
        text=True,
    )
    if ended.returncode:
        raise HelmFailed(ended.stderr + ended.stdout)
    return ended.stdout


def render(values, chart=SERVICE, release="cardtable"):
    """As on a cluster that has Envoy Gateway."""
    flags = ["--namespace=cards", "--values=-", "--api-versions=gateway.envoyproxy.io/v1alpha1"]
    text = helm("template", release, chart, *flags, typed=json.dumps(values))
    return list(filter(None, yaml.safe_load_all(text)))


def of_kind(manifests, kind):
    return [each for each in manifests if each["kind"] == kind]


def container(manifests, kind):
    (workload,) = of_kind(manifests, kind)
    return workload["spec"].get("template", workload)["spec"]["containers"][0]


def variables(manifests, kind):
    secrets = {each["metadata"]["name"]: each["data"] for each in of_kind(manifests, "Secret")}

    def value(entry):
        if source := entry.get("valueFrom", {}).get("secretKeyRef"):
            return base64.b64decode(secrets[source["name"]][source["key"]]).decode()
        return entry.get("value", "a-field-of-the-pod")

    return {entry["name"]: value(entry) for entry in container(manifests, kind)["env"]}


def secret(name, **texts):
    data = {key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}
    return {"kind": "Secret", "metadata": {"name": name}, "data": data}
