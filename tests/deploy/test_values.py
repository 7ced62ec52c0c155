"""Mistakes in the values, and facts that the charts repeat from the code."""

import json

import pytest

from cardtable.server.settings import Settings
from tests.deploy.charts import SERVICE, HelmFailed, of_kind, render

SET_BY_THE_CHART = {
    "metrics_port",
    "grpc_port",
    "http_port",
    "tls_cert",
    "tls_key",
    "api_keys",
    "redis_url",
}
SET_BY_THE_CHART |= {"redis_password", "redis_sentinel_password", "redis_ca_cert"}
SET_BY_THE_CHART |= {"redis_client_cert", "redis_client_key", "backend_keys", "backend_keys_file"}
SET_BY_THE_CHART |= {"backend_webhook_secrets"}
# The chart always uses Redis.
SET_BY_THE_CHART |= {"data_file", "max_data_file_mb"}
ROUTE = {"enabled": True, "host": "a.b", "parentRefs": [{"name": "public"}]}


def test_the_schema_has_every_setting():
    schema = json.loads((SERVICE / "values.schema.json").read_text())
    listed = {name.replace("-", "_") for name in schema["properties"]["settings"]["properties"]}
    assert listed == Settings.model_fields.keys() - SET_BY_THE_CHART


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"replicas": 3}, "replicas"),
        ({"settings": {"max-wachers": 3}}, "max-wachers"),
        ({"settings": {"cors-origins": ""}}, "cors-origins"),
        ({"settings": {"api-keys": "in-the-clear"}}, "api-keys"),
        ({"settings": {"redis-wait-replicas": 1}}, "has no replicas"),
        ({"probes": {"startup": {"failureTreshold": 9}}}, "failureTreshold"),
        ({"apiKeys": {"enabled": None}}, "enabled"),
        ({"redis": {"external": {"passwordKey": "password"}}}, "external.existingSecret"),
        ({"ingress": {"http": {"enabled": True}}}, "ingress.http.host"),
        ({"gateway": {"grpc": {"enabled": True, "host": "a.b"}}}, "gateway.grpc.parentRefs"),
        ({"gateway": {"http": ROUTE, "grpc": ROUTE}}, "must differ"),
        ({"tls": {"existingSecret": "tls"}, "serviceMonitor": {"enabled": True}}, "tlsConfig"),
    ],
)
def test_a_mistake_is_named(values, named):
    with pytest.raises(HelmFailed, match=named):
        render(values)


@pytest.mark.toolchain
def test_redis_s_client_certificate_is_mounted_where_its_variables_point():
    external = {"existingSecret": "redis", "clientCertKey": "cert", "clientKeyKey": "key"}
    (deployment,) = of_kind(render({"redis": {"external": external}}), "Deployment")
    pod = deployment["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    (volume,) = (each for each in pod["volumes"] if each["name"] == "redis-ca")
    (mount,) = (each for each in container["volumeMounts"] if each["name"] == "redis-ca")
    keys = {f"{mount['mountPath']}/{i['path']}": i["key"] for i in volume["secret"]["items"]}
    variables = {each["name"]: each.get("value") for each in container["env"]}
    assert keys[variables["CARDTABLE_REDIS_CLIENT_CERT"]] == "cert"
    assert keys[variables["CARDTABLE_REDIS_CLIENT_KEY"]] == "key"


@pytest.mark.toolchain
def test_no_service_that_can_be_published_has_the_metrics_port():
    manifests = render({"service": {"type": "LoadBalancer"}, "serviceMonitor": {"enabled": True}})
    (monitor,) = of_kind(manifests, "ServiceMonitor")
    (scraped,) = (
        service
        for service in of_kind(manifests, "Service")
        if any(port["targetPort"] == "metrics" for port in service["spec"]["ports"])
    )
    assert scraped["spec"]["clusterIP"] == "None"
    assert (
        monitor["spec"]["selector"]["matchLabels"].items() <= scraped["metadata"]["labels"].items()
    )


@pytest.mark.toolchain
def test_each_route_gets_envoy_s_policy_unless_that_is_turned_off():
    gateway = {"http": ROUTE, "grpc": ROUTE | {"host": "c.d"}}
    manifests = render({"gateway": gateway})
    routes = {(m["kind"], m["metadata"]["name"]) for m in manifests if m["kind"].endswith("Route")}
    targets = [each["spec"]["targetRefs"][0] for each in of_kind(manifests, "BackendTrafficPolicy")]
    assert {(target["kind"], target["name"]) for target in targets} == routes != set()
    assert not of_kind(
        render({"gateway": gateway | {"envoyConnections": 0}}), "BackendTrafficPolicy"
    )


@pytest.mark.toolchain
def test_backends_keys_are_mounted_so_that_a_change_reaches_running_pods():
    values = {"backendKeys": {"existingSecret": "clubs", "existingSecretKey": "all"}}
    (deployment,) = of_kind(render(values), "Deployment")
    pod = deployment["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    (volume,) = (each for each in pod["volumes"] if each["name"] == "backend-keys")
    (mount,) = (each for each in container["volumeMounts"] if each["name"] == "backend-keys")
    (item,) = volume["secret"]["items"]
    assert (volume["secret"]["secretName"], item["key"]) == ("clubs", "all")
    assert "subPath" not in mount
    path = f"{mount['mountPath']}/{item['path']}"
    assert {"name": "CARDTABLE_BACKEND_KEYS_FILE", "value": path} in container["env"]


@pytest.mark.toolchain
def test_a_pod_has_time_to_drain_and_no_service_links():
    settings = {"drain-delay-seconds": 10.5, "shutdown-grace-seconds": 60}
    (deployment,) = of_kind(render({"settings": settings}), "Deployment")
    pod = deployment["spec"]["template"]["spec"]
    assert pod["terminationGracePeriodSeconds"] > 70.5
    assert pod["enableServiceLinks"] is False
