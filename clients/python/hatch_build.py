"""Takes the generated code from the checkout's protos/. An sdist has its own copy already."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeProtos(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not Path(self.root, "PKG-INFO").exists():
            build_data["force_include"]["../../protos/cardtable/v1"] = "cardtable/v1"
