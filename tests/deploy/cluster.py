"""A real kube-apiserver on loopback. With no controllers or nodes, it runs no pods."""

import json
import secrets
import ssl
import subprocess
from contextlib import ExitStack, suppress

import httpx
import trustme

from tests.deploy.charts import helm
from tests.support.ports import free_port, wait_until
from tests.support.redis_process import find_program

NAMESPACE = "cards"
RESTRICTED = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def start(self):
        folder, token, authority = self._folder, secrets.token_hex(), trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        (folder / "tokens.csv").write_text(f"{token},tests,tests,system:masters\n")
        etcd, peers, port = f"http://127.0.0.1:{free_port()}", free_port(), free_port()
        self._spawn(
            "etcd",
            f"--listen-client-urls={etcd} --advertise-client-urls={etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{peers}",
            f"--initial-advertise-peer-urls=http://127.0.0.1:{peers}",
            f"--initial-cluster=default=http://127.0.0.1:{peers}",
        )
        server = self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={port}",
            "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none",
            "--tls-cert-file=server.pem --tls-private-key-file=server.pem",
            "--token-auth-file=tokens.csv --service-cluster-ip-range=10.0.0.0/24",
            "--service-account-issuer=tests --service-account-key-file=server.pem",
            "--service-account-signing-key-file=server.pem",
        )
        url = f"https://127.0.0.1:{port}"
        self.http = httpx.Client(
            base_url=url,
            headers={"authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=folder / "ca.pem"),
            trust_env=False,
            timeout=60,
        )
        self._write_kubeconfig(url, token)

        def is_ready():
            assert server.poll() is None, (folder / "kube-apiserver.log").read_text()
            with suppress(httpx.TransportError):
                return self.http.get("/readyz").is_success

        wait_until(is_ready, "the API server", timeout=180)
        self._create("/api/v1/namespaces", {"name": NAMESPACE, "labels": RESTRICTED})
        self._create(f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts", {"name": "default"})
        for kind in ("ServiceMonitor", "PrometheusRule"):
            self._define("monitoring.coreos.com", kind)
        for kind in ("HTTPRoute", "GRPCRoute"):
            self._define("gateway.networking.k8s.io", kind)
        self._define("gateway.envoyproxy.io", "BackendTrafficPolicy", "v1alpha1")

    def _spawn(self, program, *flags):
        with (self._folder / f"{program}.log").open("w") as log:
            command = [find_program(program), *" ".join(flags).split()]
            process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def _write_kubeconfig(self, url, token):
        cluster = {"server": url, "certificate-authority": "ca.pem"}
        config = {
            "clusters": [{"name": "tests", "cluster": cluster}],
            "users": [{"name": "tests", "user": {"token": token}}],
            "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
            "current-context": "tests",
        }
        (self._folder / "kubeconfig").touch(0o600)
        (self._folder / "kubeconfig").write_text(json.dumps(config))

    def _create(self, path, metadata, **fields):
        self.http.post(path, json={"metadata": metadata, **fields}).raise_for_status()

    def _define(self, group, kind, version="v1"):
        """Stands in for a kind that an add-on brings, with any `spec` allowed."""
        plural = f"{kind.lower()}s"
        anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": anything}}}
        spec = {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        }
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        annotations = {"api-approved.kubernetes.io": "unapproved, a stand-in"}
        self._create(path, {"name": f"{plural}.{group}", "annotations": annotations}, spec=spec)
        wait_until(lambda: self.http.get(f"/apis/{group}/{version}/{plural}").is_success, kind)

    def _path(self, version, kind):
        group = "/api/v1" if version == "v1" else f"/apis/{version}"
        resources = self.http.get(group).json()["resources"]
        plural = next(r["name"] for r in resources if r["kind"] == kind and "/" not in r["name"])
        return f"{group}/namespaces/{NAMESPACE}/{plural}"

    def objections(self, manifest):
        """The errors and warnings of a strict dry run, of the object and of a pod made from it."""
        strictly = {"dryRun": "All", "fieldValidation": "Strict"}
        path = self._path(manifest["apiVersion"], manifest["kind"])
        response = self.http.post(path, json=manifest, params=strictly)
        found = response.headers.get_list("warning")
        if not response.is_success:
            found.append(response.json()["message"])
        if template := manifest.get("spec", {}).get("template"):
            claims = [each["metadata"] for each in manifest["spec"].get("volumeClaimTemplates", [])]
            volumes = [{"name": claim["name"], "emptyDir": {}} for claim in claims]
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}}
            found += self.objections(pod | {"spec": {"volumes": volumes} | template["spec"]})
        return found

    def stored(self, version, kind, release):
        selector = {"labelSelector": f"app.kubernetes.io/instance={release}"}
        return self.http.get(self._path(version, kind), params=selector).json()["items"]

    def helm(self, *arguments):
        config = self._folder / "kubeconfig"
        return helm(*arguments, f"--kubeconfig={config}", f"--namespace={NAMESPACE}")
