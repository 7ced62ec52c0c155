"""Mistakes in the values, and facts that the charts repeat from the code."""

import json

import pytest

from cardtable.server.settings import Settings
from tests.deploy.charts import DEPLOY, SERVICE, HelmFailed, of_kind, render

STATIC = DEPLOY.parent / "service/cardtable/api/static"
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


def ingress_paths():
    (ingress,) = of_kind(render({"ingress": {"http": {"enabled": True, "host": "a.b"}}}), "Ingress")
    return {each["path"]: each["pathType"] for each in ingress["spec"]["rules"][0]["http"]["paths"]}


def gateway_paths():
    (route,) = of_kind(render({"gateway": {"http": ROUTE}}), "HTTPRoute")
    api, pages = route["spec"]["rules"]
    assert api["timeouts"] == {"request": "0s"}
    return {m["path"]["value"]: m["path"]["type"] for m in api["matches"] + pages["matches"]}


@pytest.mark.toolchain
@pytest.mark.parametrize("routed_paths", [ingress_paths, gateway_paths])
def test_the_routes_reach_every_page_but_not_the_metrics(routed_paths):
    routes = routed_paths().items()

    def is_routed(path):
        return any(path == to if kind == "Exact" else path.startswith(to) for to, kind in routes)

    files = [f"/{file.relative_to(STATIC)}" for file in STATIC.rglob("*.*")]
    pages = [file.removeprefix("/web").removesuffix("index.html") for file in files]
    calls = ["/v1/games", "/cardtable.v1.GameService/Watch"]
    assert [page for page in pages + calls if not is_routed(page)] == []
    assert not is_routed("/metrics")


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
