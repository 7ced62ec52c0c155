"""A namespace of a test's own, on the cluster that `make test-cluster` was given."""

import json
import secrets
import subprocess
import time

from tests.deploy.charts import helm
from tests.deploy.cluster import RESTRICTED
from tests.support.redis_process import find_program

# Enough for a node that is emulated.
PATIENCE_SECONDS = 900
TIMEOUT = f"--timeout={PATIENCE_SECONDS}s"


class Namespace:
    def __init__(self, kubeconfig, image):
        self.name = f"cardtable-test-{secrets.token_hex(4)}"
        self._flags = [f"--kubeconfig={kubeconfig}", f"--namespace={self.name}"]
        repository, _, tag = image.rpartition(":")
        self._image = {"image": {"repository": repository, "tag": tag}} if image else {}

    def __enter__(self):
        self.create("Namespace", self.name, labels=RESTRICTED)
        return self

    def __exit__(self, *_):
        # Pytest shows this if the test has failed.
        print(self.kubectl("get", "pods,events"))
        self.kubectl("delete", "namespace", self.name, TIMEOUT)

    def kubectl(self, *arguments, typed=""):
        command = [find_program("kubectl"), *self._flags, *arguments]
        ended = subprocess.run(command, input=typed, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    def helm(self, *arguments, typed=""):
        return helm(*arguments, *self._flags, TIMEOUT, typed=typed)

    def install(self, release, chart, values):
        """Installs or upgrades. Only the image and `values` differ from the chart's defaults."""
        given = json.dumps(self._image | values)
        self.helm("upgrade", "--install", release, chart, "--values=-", typed=given)

    def create(self, kind, name, labels=None, **fields):
        manifest = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": labels}}
        self.kubectl("create", "--filename=-", typed=json.dumps(manifest | fields))

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))

    def wait_until(self, condition, what):
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < give_up_at, f"gave up waiting for {what}"
            time.sleep(3)
        return found
