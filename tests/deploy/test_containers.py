"""What the manifests would run, run as plain processes."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import trustme
import yaml

from tests.deploy.charts import DEPLOY, TOURNAMENT, container, of_kind, render, secret, variables
from tests.support.games import Game
from tests.support.redis_process import RedisProcess, find_program
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest, refusal

pytestmark = pytest.mark.toolchain

DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


def test_the_default_pods_play_a_game_and_redis_keeps_it(tmp_path):
    manifests = render({"settings": {"max-live-games": 2_000_000, "heartbeat-seconds": 0.5}})
    password = variables(manifests, "StatefulSet")["REDISCLI_AUTH"]
    here = {"$(REDISCLI_AUTH)": password, "/data": str(tmp_path)}
    arguments = [here.get(each, each) for each in container(manifests, "StatefulSet")["args"]]
    environment = variables(manifests, "Deployment")
    assert environment["CARDTABLE_REDIS_URL"] == "redis://cardtable-redis:6379"
    with (
        RedisProcess(arguments=arguments) as redis,
        ServerProcess(env=environment, redis_url=redis.url) as server,
    ):
        client = redis.client(password=password, decode_responses=True)
        assert client.config_get(*DURABLE) == DURABLE
        api = Rest(server)
        assert refusal(api.call, "NewGame", spades={}).reason == "INVALID_API_KEY"
        assert "result" in Game(api, key=environment["CARDTABLE_API_KEYS"]).play()
        for name in ("startupProbe", "livenessProbe", "readinessProbe"):
            path = container(manifests, "Deployment")[name]["httpGet"]["path"]
            assert api.http.get(path).status_code == 200
        helm_test = variables(manifests, "Pod") | {"SERVER_URL": server.http_url}
        command = [sys.executable, *container(manifests, "Pod")["command"][1:]]
        assert subprocess.run(command, env=helm_test).returncode == 0
        assert subprocess.run(command, env=helm_test | {"CARDTABLE_API_KEYS": "no"}).returncode == 1
        assert [line for line in server.logs() if line["level"] != "info"] == []
    assert (tmp_path / "appendonlydir").is_dir()


def test_a_pod_serves_tls_with_the_operators_own_redis_and_keys(tmp_path):
    certificate = trustme.CA().issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "tls.crt")
    certificate.private_key_pem.write_to_path(tmp_path / "tls.key")
    manifests = render(
        {
            "apiKeys": {"existingSecret": "mine", "existingSecretKey": "keys"},
            "redis": {"external": {"existingSecret": "mine", "passwordKey": "password"}},
            "tls": {"existingSecret": "tls"},
        }
    )
    assert of_kind(manifests, "StatefulSet") == of_kind(manifests, "Secret") == []
    mounts = container(manifests, "Deployment")["volumeMounts"]
    mounted = next(mount["mountPath"] for mount in mounts if mount["name"] == "tls")
    with RedisProcess("requirepass p@ss") as redis:
        manifests.append(secret("mine", url=redis.url, password="p@ss", keys="old,new\n"))
        given = variables(manifests, "Deployment")
        environment = {name: text.replace(mounted, str(tmp_path)) for name, text in given.items()}
        with ServerProcess(env=environment) as server:
            assert server.http_url.startswith("https:")
            assert Game(Rest(server), key="new").step()["events"]


def test_the_redis_ha_values_give_a_redis_that_is_accepted_without_a_warning():
    config = yaml.safe_load((DEPLOY / "redis-ha-values.yaml").read_text())["redis"]["config"]
    lines = [f"{name} {value}" for name, value in config.items()]
    with (
        RedisProcess("appendonly no", "maxmemory-policy volatile-lru", *lines) as redis,
        ServerProcess(redis_url=redis.url) as server,
    ):
        assert Game(Rest(server)).step()["events"]
        assert [line for line in server.logs() if line["level"] != "info"] == []


STARTER = (DEPLOY.parent / "clients/examples/bots/starter.py").read_text()


@pytest.fixture
def start_pod(tmp_path):
    """Starts one of the two pods of a tournament, whose results go to `tmp_path / "out"`."""
    (tmp_path / "cardtable-entrypoint").symlink_to(Path(sys.executable).with_name("cardtable"))
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    config = 'game = "stortok"\nseats = 2\nsets = 4\nbots = ["me=python:bot.py:choose"]'

    def start(index, bot=STARTER, job="first"):
        entry = {"bot.toml": 'command = "python3 ada.py"', "ada.py": STARTER}
        values = {"config": config, "files": {"bot.py": bot}, "entries": {"ada": entry}}
        manifests = render(values | {"shards": 2}, TOURNAMENT)
        given, working = (Path(tempfile.mkdtemp(dir=tmp_path)) for _ in range(2))
        volumes = of_kind(manifests, "Job")[0]["spec"]["template"]["spec"]["volumes"]
        for item in volumes[0]["configMap"]["items"]:
            (given / item["path"]).parent.mkdir(parents=True, exist_ok=True)
            (given / item["path"]).write_text(
                of_kind(manifests, "ConfigMap")[0]["data"][item["key"]]
            )
        own = {"PATH": path, "GIVEN": str(given), "RESULTS": str(tmp_path / "out")}
        own |= {"JOB_COMPLETION_INDEX": str(index), "JOB_UID": job}
        own |= {"CARDTABLE_TOURNAMENT_SECRET": "the same for every pod"}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command, environment = container(manifests, "Job")["command"], variables(manifests, "Job")
        return subprocess.Popen(command, cwd=working, env=environment | own, **output)

    return start


def output_of(pod, status=0):
    output, _ = pod.communicate()
    assert pod.returncode == status, output
    return output


def test_a_pod_that_cannot_write_to_the_volume_fails_the_job_and_says_why(start_pod, tmp_path):
    (tmp_path / "out").touch()
    assert "fsGroup" in output_of(start_pod(0), status=2)


def test_the_chown_container_makes_the_results_folder_for_the_pods_user(tmp_path):
    values = {"config": "a", "results": {"chown": True}}
    values["podSecurityContext"] = {"runAsUser": os.getuid() or 1_000_680_000}
    (job,) = of_kind(render(values, TOURNAMENT), "Job")
    (init,) = job["spec"]["template"]["spec"]["initContainers"]
    environment = {each["name"]: each["value"] for each in init["env"]}
    subprocess.run(init["command"], env=environment | {"RESULTS": tmp_path / "cup"}, check=True)
    assert (tmp_path / "cup").stat().st_uid == values["podSecurityContext"]["runAsUser"]


def test_the_jobs_pods_play_their_shards_merge_them_and_start_again_for_an_edited_bot(
    start_pod, tmp_path
):
    output_of(start_pod(1))
    assert not (tmp_path / "out/merged").exists()
    for twin in [start_pod(0), start_pod(0)]:
        output_of(twin)
    standings = json.loads((tmp_path / "out/merged/standings.json").read_text())
    assert (standings["complete"], standings["sets"]) == (True, 4)
    assert [bot["forfeits"] for bot in standings["bots"]] == [0, 0]

    edited = STARTER + "# Edited.\n"
    assert "starts again" in output_of(start_pod(0, edited, job="second"))
    assert not (tmp_path / "out/merged").exists()
    output_of(start_pod(1, edited, job="second"))
    old, new = (
        tmp_path / f"out/{name}/tournament.json" for name in ("before-revision-1/merged", "merged")
    )
    assert old.read_text() != new.read_text()


def test_the_compose_file_needs_a_key_and_its_services_play_a_game(tmp_path):
    def resolve(**environment):
        command = [find_program("docker-compose"), "-f", DEPLOY / "compose.yaml", "config"]
        own = {"HOME": str(tmp_path), **environment}
        return subprocess.run([*command, "--format=json"], env=own, capture_output=True, text=True)

    assert "CARDTABLE_API_KEYS" in resolve().stderr
    services = json.loads(resolve(CARDTABLE_API_KEYS="key").stdout)["services"]
    given = {name: value for name, value in services["cardtable"]["environment"].items() if value}
    with (
        RedisProcess(arguments=services["redis"]["command"][1:]) as redis,
        ServerProcess(env=given, redis_url=redis.url) as server,
    ):
        assert redis.client(decode_responses=True).config_get(*DURABLE) == DURABLE
        assert Game(Rest(server), key="key").step()["events"]
