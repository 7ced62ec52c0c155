"""A server for one command. It prints its addresses as a JSON line, and ends when stdin does."""

import json
import os
import sys

from cardtable.server.flags import WrongSetting, read_settings
from cardtable.server.logs import start_logging
from cardtable.server.process import run_replica
from cardtable.server.replica import Addresses
from cardtable.server.settings_command import settings_command
from cardtable.store.sqlite.file import IN_MEMORY

_DEFAULTS = {
    "grpc_port": 0,
    "http_port": 0,
    "log_level": "warning",
    "shutdown_grace_seconds": 2,
    "data_file": IN_MEMORY,
    "max_data_file_mb": 1024,
}


def _serve(flags: dict[str, str]) -> None:
    try:
        settings = read_settings(_DEFAULTS | flags)
        start_logging(settings, sys.stderr)
        run_replica(settings, _announce, _await_end_of_input)
    except WrongSetting as error:
        sys.exit(str(error))


def _announce(addresses: Addresses) -> None:
    print(
        json.dumps({"grpc_address": addresses.grpc_address, "http_url": addresses.http_url}),
        flush=True,
    )


def _await_end_of_input() -> None:
    # Not through sys.stdin, whose lock a blocked thread would hold while Python exits.
    while os.read(0, 1024):
        pass


if __name__ == "__main__":
    settings_command(_serve)()
