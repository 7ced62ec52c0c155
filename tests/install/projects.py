"""What the three pyproject.toml files declare."""

import tomllib

from packaging.requirements import Requirement

from tests.install.environments import CHECKOUT

WHOLE = "."
SERVER_EXTRAS = ("search", "otel")
EXTRAS = (*SERVER_EXTRAS, "rl")


def project(folder):
    return tomllib.loads((CHECKOUT / folder / "pyproject.toml").read_text())["project"]


def requirements(folder):
    declared = project(folder)
    extras = declared.get("optional-dependencies", {})
    lines = declared["dependencies"] + [line for name in EXTRAS for line in extras.get(name, [])]
    return [Requirement(line) for line in lines]
