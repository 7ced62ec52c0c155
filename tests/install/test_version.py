"""The version is the one in the root's pyproject.toml. Every other copy is checked against it."""

import json
import re
import tomllib

import pytest
import yaml

from tests.install.environments import CHECKOUT

READERS = {".toml": tomllib.loads, ".json": json.loads, ".yaml": yaml.safe_load}
COPIES = [
    ("service/pyproject.toml", ["project", "version"]),
    ("clients/python/pyproject.toml", ["project", "version"]),
    ("clients/typescript/package.json", ["version"]),
    ("clients/typescript/package-lock.json", ["version"]),
    ("clients/web/package-lock.json", ["packages", "../typescript", "version"]),
    ("deploy/helm/cardtable/Chart.yaml", ["version"]),
    ("deploy/helm/cardtable/Chart.yaml", ["appVersion"]),
    ("deploy/helm/cardtable-tournament/Chart.yaml", ["version"]),
    ("deploy/helm/cardtable-tournament/Chart.yaml", ["appVersion"]),
    ("service/cardtable/api/static/openapi.json", ["info", "version"]),
]


def read(name, keys):
    path = CHECKOUT / name
    value = READERS[path.suffix](path.read_text())
    for key in keys:
        value = value[key]
    return value


VERSION = read("pyproject.toml", ["project", "version"])


@pytest.mark.parametrize(("name", "keys"), COPIES)
def test_every_copy_of_the_version_is_the_same(name, keys):
    assert read(name, keys) == VERSION


def test_the_changelog_opens_with_this_version():
    assert re.findall(r"^## (\S+)", (CHECKOUT / "CHANGELOG.md").read_text(), re.M)[0] == VERSION


def test_the_docs_tag_the_image_as_the_charts_expect():
    tags = re.findall(r"cardtable:(\d+\.[\d.]+)", (CHECKOUT / "docs/kubernetes.md").read_text())
    assert set(tags) == {VERSION}
