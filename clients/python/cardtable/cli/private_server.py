"""A server of a command's own, for when the user names none."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class PrivateServer(NamedTuple):
    grpc_address: str
    http_url: str


@contextmanager
def private_server(*flags: str) -> Iterator[PrivateServer]:
    """Runs an in-memory server on free loopback ports, unless `flags` say otherwise.

    It ends with this process, however that ends.
    """
    # The user's settings are for their real server.
    environment = {k: v for k, v in os.environ.items() if not k.upper().startswith("CARDTABLE_")}
    command = [sys.executable, "-P", "-m", "cardtable.server.private", *flags]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            # Ctrl-C is for the command, which may still need its server to wind up.
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout is not None
        addresses = process.stdout.readline()
        if not addresses:
            errors.seek(0)
            raise SystemExit(f"The private server did not start: {errors.read().strip()}")
        # Leaving the block closes the server's stdin, which stops it, and waits for it.
        yield PrivateServer(**json.loads(addresses))
