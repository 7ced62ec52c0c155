"""Runs `buf lint` on an image built by protoc, so that the imports need no download."""

import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.protoc import PROTOS, proto_files, run_protoc


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch) / "protos.binpb"
        run_protoc("--include_imports", "--include_source_info", f"-o{image}", *proto_files())
        buf = PROTOS / "node_modules" / ".bin" / "buf"
        command = [buf, "lint", image, "--config", PROTOS / "buf.yaml", "--path", "cardtable"]
        return subprocess.run([str(word) for word in command], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
