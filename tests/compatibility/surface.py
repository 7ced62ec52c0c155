"""What programs can rely on today, as lines of text with one fact each.

An addition only adds lines, so a released line that is missing is a break.
"""

import inspect
import io
import json
import os
import re
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
import yaml

from cardtable import client, rl
from cardtable.api.errors import http_code, status_name
from cardtable.bots import registry, warm_up
from cardtable.cli.main import main
from cardtable.engine import arguments, errors, match, moves, records
from cardtable.server.settings import Settings
from cardtable.v1.errors_pb2 import ErrorReason

ROOT = Path(__file__).parents[2]
RELEASED = Path(__file__).parent / "released"

COMMANDS = (
    "serve",
    "play",
    "play join",
    "replay",
    "tournament",
    "tournament merge",
    "bot check",
    "bot connect",
    "protos",
)
# What the docs show, besides the SDK.
LIBRARY = {
    arguments: ["as_dict", "read_view"],
    errors: ["Refusal"],
    match: ["Match"],
    moves: ["legal_moves"],
    records: ["BadRecord", "replay", "verify"],
    registry: ["HouseBot", "available_bots", "house_bot"],
    rl: rl.__all__,
    warm_up: ["main"],
}


def routes():
    document = json.loads((ROOT / "service/cardtable/api/static/openapi.json").read_text())
    for path, operations in document["paths"].items():
        for verb, operation in operations.items():
            route = f"{verb.upper()} {path}"
            yield f"{route} is {operation['operationId']}"
            for parameter in operation["parameters"]:
                if reference := parameter.get("$ref"):
                    parameter = document["components"]["parameters"][reference.split("/")[-1]]
                yield f"{route} takes {parameter['name']} in {parameter['in']}"
    yield from (f"schema {name}" for name in document["components"]["schemas"])


def error_reasons():
    for reason in ErrorReason.keys()[1:]:
        yield f"{reason} is {status_name(reason)}, HTTP {http_code(reason)}"


def flags():
    """Read from `--help`, as a user would, so that the command-line library is free to change."""
    for command in COMMANDS:
        text = _help(command)
        yield from (f"{command} reads {name}" for name in _client_variables(text))
        # An entry begins with its flags, and goes on over lines that are indented further.
        for entry in re.findall(r"^ {1,6}(-.*(?:\n {7,}\S.*)*)", text, re.MULTILINE):
            heading = re.split(r"\s{2,}(?!-)", entry)[0]
            default = re.search(r"[Dd]efault:\s+(\S+?)(?:\.0)?(?:[;\]]|\.(?:\s|$))", entry)
            for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", heading):
                yield f"{command} {flag}"
                if default:
                    yield f"{command} {flag} = {default[1]}"


def _help(command):
    with (
        patch.dict(os.environ, COLUMNS="200", NO_COLOR="1"),
        redirect_stdout(io.StringIO()) as shown,
        pytest.raises(SystemExit, match="0"),
    ):
        main([*command.split(), "--help"])
    return shown.getvalue()


def _client_variables(text):
    return set(re.findall(r"CARDTABLE_[A-Z_]+", text)) - _server_variables().keys()


def _server_variables():
    prefix = "CARDTABLE_"
    return {prefix + name.upper(): field.default for name, field in Settings.model_fields.items()}


def variables():
    return (f"{name} = {default}" for name, default in _server_variables().items())


def chart_values():
    for chart in (ROOT / "deploy/helm").iterdir():
        yield from _defaults(chart.name, yaml.safe_load((chart / "values.yaml").read_text()))
        yield from _allowed(chart.name, json.loads((chart / "values.schema.json").read_text()))


def _defaults(path, value):
    if isinstance(value, dict):
        yield path
        for key, inner in value.items():
            yield from _defaults(f"{path}.{key}", inner)
    else:
        yield f"{path} = {json.dumps(value, sort_keys=True)}"


def _allowed(path, schema):
    yield from (f"{path} may be {json.dumps(choice)}" for choice in schema.get("enum", ()))
    for key, inner in schema.get("properties", {}).items():
        yield f"{path}.{key} may be set"
        yield from _allowed(f"{path}.{key}", inner)


def python_names():
    # Attributes that `__init__` sets show only on an instance.
    samples = [match.Match("spades"), client.CardtableError(""), errors.Refusal("GAME_OVER", "")]
    instances = {type(sample): sample for sample in samples}
    for module, names in {client: client.__all__, **LIBRARY}.items():
        for name in names:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            yield path
            if inspect.isclass(value):
                yield from _members(path, value, instances.get(value, value))
            else:
                yield from _parameters(path, value)


def _members(path, cls, instance):
    yield from _parameters(path, cls.__init__)
    if issubclass(cls, Exception):
        bases = (base.__name__ for base in cls.__mro__[1:-2])
        yield from (f"{path} is caught as {base}" for base in bases)
    for name in {*dir(instance), *getattr(cls, "__dataclass_fields__", ())} - {*dir(Exception)}:
        if not name.startswith("_") or re.fullmatch("__a?(enter|exit)__", name):
            yield f"{path}.{name}"
            if not name.startswith("_"):
                yield from _parameters(f"{path}.{name}", getattr(cls, name, None))


def _parameters(path, function):
    if not inspect.isfunction(function):
        return
    required = []
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, each in enumerate(parameters, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{path}({each.name}) at {position}"
        if each.default is each.empty:
            required.append(each.name)
        else:
            yield f"{path}({each.name}={each.default!r})"
    yield f"{path} needs only ({', '.join(required)})"
    # Giving a required parameter a default breaks no caller.
    names = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
    if names[: len(required)] == required:
        for count in range(len(required), len(names)):
            yield f"{path} needs only ({', '.join(names[: count + 1])})"


def typescript_names():
    sources = ROOT / "clients/typescript/src"
    exports = re.findall(
        r'^export (type )?\{([^}]*)\} from "\./(.*)\.js"', (sources / "index.ts").read_text(), re.M
    )
    for only_types, names, module in exports:
        source = (sources / f"{module}.ts").read_text()
        for is_type, name in re.findall(r"(type )?(?:\w+ as )?(\w+)", names):
            yield name
            if not (only_types or is_type):
                yield f"{name} is a value"
            yield from (f"{name}.{member}" for member in _typescript_members(name, source))


def _typescript_members(name, source):
    body = re.search(rf"^export (?:class|interface) {name}\b[^{{]*{{$(.*?)^}}", source, re.M | re.S)
    member = r"^(?:  (?:\w+ )*|    readonly )(\w+)\??(?:[(:<]| =)"
    return set(re.findall(member, body[1] if body else "", re.M)) - {"constructor"}


SURFACES = {
    surface.__name__: surface
    for surface in (
        routes,
        error_reasons,
        flags,
        variables,
        chart_values,
        python_names,
        typescript_names,
    )
}


def released(name):
    return set((RELEASED / f"{name}.txt").read_text().splitlines())


def add_to_released():
    for name, surface in SURFACES.items():
        path = RELEASED / f"{name}.txt"
        path.touch()
        path.write_text("".join(f"{line}\n" for line in sorted(released(name).union(surface()))))


if __name__ == "__main__":
    add_to_released()
