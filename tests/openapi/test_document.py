"""The OpenAPI document is valid, and a real server keeps to it."""

import json
import os
import subprocess
import sys

import httpx
import pytest

from cardtable.api.methods import METHODS
from tests.support.games import BOT, Game
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


KEY = "a-backend-key-for-the-schema"


@pytest.fixture(scope="module")
def server():
    with ServerProcess(backend_keys=f"club={KEY}") as process:
        yield process


@pytest.fixture(scope="module")
def document(server):
    return httpx.get(f"{server.http_url}/openapi.json", trust_env=False, timeout=60).json()


def operations(document):
    return {
        each["operationId"]: each for path in document["paths"].values() for each in path.values()
    }


def test_it_has_every_rest_call(document):
    assert operations(document).keys() == {name for name in METHODS if METHODS[name].http_path}


def test_its_example_games_can_be_created(document, server):
    content = operations(document)["NewGame"]["requestBody"]["content"]["application/json"]
    examples = content["examples"].values()
    games = [Game(Rest(server), example["value"], key=KEY) for example in examples]
    assert {game.created["view"]["status"] for game in games} == {
        "GAME_STATUS_PLAYING",
        "GAME_STATUS_WAITING",
    }


@pytest.mark.toolchain
def test_it_passes_the_validator(document):
    from openapi_spec_validator import OpenAPIV31SpecValidator

    assert list(OpenAPIV31SpecValidator(document).iter_errors()) == []


class Checked(Rest):
    """Holds each answer to its schema, with no field that the schema lacks."""

    def __init__(self, server, document):
        super().__init__(server)
        self.called = set()
        self._operations = operations(document)
        self._components = json.loads(json.dumps(document["components"]))
        for schema in self._components["schemas"].values():
            schema.setdefault("additionalProperties", False)

    def call(self, name, /, *arguments, **fields):
        return self.check(name, super().call(name, *arguments, key=KEY, **fields))

    def check(self, name, answer):
        from jsonschema_rs import Draft202012Validator

        (media,) = self._operations[name]["responses"]["200"]["content"].values()
        schema = (media.get("schema") or media["x-event-data"]) | {"components": self._components}
        Draft202012Validator(schema, validate_formats=True).validate(answer)
        self.called.add(name)
        return answer


@pytest.mark.toolchain
@pytest.mark.parametrize("rules", [{"spades": {"maxHands": 1}}, {"stortok": {"deals": 1}}])
def test_every_answer_in_a_whole_game_fits_its_schema(document, server, rules):
    """Generated requests seldom get far into a game."""
    api = Checked(server, document)
    api.call("ListRules")
    table = {"seats": [{}, {"open": True}, {}, BOT], "clock": {"bank": "600s"}, "seed": "schema"}
    options = {"allowHints": True, "allowRematch": True, "notifyTurns": True, "paused": True}
    game = Game(api, rules, labels={"room": "1"}, **table, **options)
    game.join(name="Bo")
    game.call("PauseGame", paused=False)
    game.call("GetHint", game.tokens[0])
    for away in (True, False):
        game.call("SetAway", seat=0, away=away)
    game.call("RenewWatchToken")
    api.call("ListGames")
    game.call("ReplaceSeat", game.host, seat=2, **BOT)
    game.tokens = game.tokens[:2]
    assert "result" in game.play()
    game.view(0, scoreSheet=True)
    game.history(game.tokens[0])
    for update in game.watch(game.tokens[0], fromStart=True):
        api.check("Watch", update)
    game.call("GetRecord", game.host, seating=True)
    game.call("ExpandRecord", game.host)
    api.call("EndGame", gameId=game.call("Rematch", game.tokens[0])["gameId"])
    game.call("DeleteGame", game.host)
    api.call("ListNotices")
    resigned = Game(api, rules)
    resigned.call("Resign", resigned.tokens[0])
    assert operations(document).keys() - api.called <= {"Bid"}


@pytest.mark.toolchain
def test_generated_requests_get_no_5xx_and_nothing_off_the_schema(shared_redis, tmp_path):
    with ServerProcess(redis_url=shared_redis.url, redis_prefix="generated") as server:
        api = Rest(server)
        # A game for each call, so that requests get past GAME_NOT_FOUND and the token.
        config = []
        for name, method in METHODS.items():
            if "{game_id}" not in (method.http_path or ""):
                continue
            seats = [{}, {"open": True} if name == "JoinGame" else BOT, BOT, BOT]
            game = Game(api, {"stortok" if name == "Play" else "spades": {}}, seats=seats, seed="s")
            if name in ("Watch", "ListUpdates", "GetRecord"):
                # Those of a running game would wait for news.
                game.call("Resign", game.tokens[0])
            token = (
                game.host if name in ("GetRecord", "DeleteGame", "ReplaceSeat") else game.tokens[0]
            )
            config += [
                "[[operations]]",
                f'include-operation-id = "{name}"',
                f'parameters.gameId = "{game.id}"',
                f'parameters."body.inviteCode" = "{game.invite}"' if name == "JoinGame" else "",
                f'headers = {{ Authorization = "Bearer {token}" }}',
            ]
        (tmp_path / "schemathesis.toml").write_text("\n".join(config))
        examples = os.environ.get("FUZZ_EXAMPLES", "15")
        flags = f"--seed 1 --max-examples {examples} --checks {CHECKS} --generation-database none"
        flags += " --phases examples,coverage,fuzzing --suppress-health-check all --no-color"
        command = [sys.executable, "-m", "schemathesis.cli", "run", *flags.split()]
        ended = subprocess.run(
            [*command, "--request-timeout", "60", f"{server.http_url}/openapi.json"],
            cwd=tmp_path,
            env=os.environ | {"no_proxy": "127.0.0.1"},
            capture_output=True,
            text=True,
        )
        print(ended.stdout, ended.stderr)
        assert ended.returncode == 0
        calls = [line for line in server.logs() if "method" in line]
    succeeded = {line["method"] for line in calls if line["code"] == "OK"}
    assert succeeded >= {"GetView", "ListUpdates", "GetRecord", "Bid", "JoinGame", "DeleteGame"}
    assert len(calls) > 300
