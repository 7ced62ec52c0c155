"""The three pyproject.toml files agree with each other, with the pins and with the code."""

import ast
import sys
from functools import cache
from importlib.metadata import packages_distributions

import pytest
from packaging.utils import canonicalize_name

from tests.install.environments import CHECKOUT, SDK, SERVER
from tests.install.projects import SERVER_EXTRAS, WHOLE, project, requirements

FOLDERS = {
    SDK: [
        "clients/python/cardtable/client",
        "clients/python/cardtable/tournament/connect.py",
        "protos/cardtable/v1",
    ],
    SERVER: ["service/cardtable", "protos/cardtable"],
    WHOLE: ["clients/python/cardtable", "service/cardtable", "protos/cardtable"],
}
# Modules whose first name does not tell which requirement brings them.
BROUGHT_BY = {
    "google.api": "googleapis-common-protos",
    "google.protobuf": "protobuf",
    "google.rpc": "googleapis-common-protos",
    "hiredis": "redis",
    "llvmlite": "numba",
    "opentelemetry.exporter": "opentelemetry-exporter-otlp-proto-grpc",
    "opentelemetry": "opentelemetry-sdk",
    "pydantic_core": "pydantic",
}
USED_FOR_ITS_FILES = {WHOLE: {"grpcio-tools"}}

installed_packages = cache(packages_distributions)


def imported_modules(folder):
    for path in CHECKOUT.glob(folder if folder.endswith(".py") else f"{folder}/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def requirement_for(module):
    for prefix, name in BROUGHT_BY.items():
        if f"{module}.".startswith(f"{prefix}."):
            return name
    return canonicalize_name(installed_packages()[module.split(".")[0]][0])


@pytest.mark.parametrize("folder", [SDK, SERVER])
def test_a_light_package_asks_for_the_same_versions_as_the_whole(folder):
    light, whole = project(folder), project(WHOLE)
    assert set(light["dependencies"]) <= set(whole["dependencies"])
    assert light["requires-python"] == whole["requires-python"]


def test_the_server_has_the_same_extras_as_the_whole():
    whole = project(WHOLE)["optional-dependencies"]
    assert project(SERVER)["optional-dependencies"] == {name: whole[name] for name in SERVER_EXTRAS}


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS)
def test_a_package_requires_exactly_what_it_imports(folder):
    needed = {
        requirement_for(module)
        for source in FOLDERS[folder]
        for module in imported_modules(source)
        if module.split(".")[0] not in {"cardtable", *sys.stdlib_module_names}
    }
    declared = {canonicalize_name(each.name) for each in requirements(folder)}
    assert declared == needed | USED_FOR_ITS_FILES.get(folder, set())


def test_every_requirement_is_pinned_within_its_range():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    for requirement in requirements(WHOLE):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
