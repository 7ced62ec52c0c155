"""Writes the Python stubs beside the protos, or with --check says whether they are current."""

import sys
import tempfile
from pathlib import Path

from scripts.protoc import PROTOS, proto_files, run_protoc


def generate(out: Path) -> None:
    tools = Path(sys.executable).parent
    run_protoc(
        f"--plugin={tools / 'protoc-gen-mypy'}",
        f"--python_out={out}",
        f"--mypy_out=quiet:{out}",
        *proto_files(),
    )
    run_protoc(
        f"--plugin={tools / 'protoc-gen-mypy_grpc'}",
        f"--grpc_python_out={out}",
        f"--mypy_grpc_out=quiet:{out}",
        "cardtable/v1/game_service.proto",
    )


def stubs_in(root: Path) -> dict[Path, bytes]:
    found = [*root.glob("cardtable/**/*_pb2*.py"), *root.glob("cardtable/**/*_pb2*.pyi")]
    return {path.relative_to(root): path.read_bytes() for path in found}


def check() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        fresh, committed = stubs_in(Path(scratch)), stubs_in(PROTOS)
    stale = sorted(
        str(p) for p in fresh.keys() | committed.keys() if fresh.get(p) != committed.get(p)
    )
    if stale:
        sys.exit(f"Out of date; run `make generate`: {', '.join(stale)}")


if __name__ == "__main__":
    if "--check" in sys.argv:
        check()
    else:
        generate(PROTOS)
