"""Runs the protoc that grpcio-tools ships on this project's protos."""

import subprocess
import sys
from pathlib import Path

from google.api import http_pb2

PROTOS = Path(__file__).resolve().parent.parent / "protos"
# googleapis-common-protos installs its .proto files beside its modules.
GOOGLE_PROTOS = Path(http_pb2.__file__).parents[2]


def proto_files(folder: str = "cardtable") -> list[str]:
    return sorted(
        path.relative_to(PROTOS).as_posix() for path in (PROTOS / folder).rglob("*.proto")
    )


def run_protoc(*arguments: str) -> None:
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}", f"-I{GOOGLE_PROTOS}"]
    subprocess.run([*command, *arguments], check=True)
