"""Running `cardtable` subcommands."""

import importlib
from typing import NamedTuple


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def run_here(capsys, command, *arguments):
    """In this process, which is quicker, for commands that read no input."""
    status = 0
    try:
        importlib.import_module(f"cardtable.cli.{command}").main(list(map(str, arguments)))
    except SystemExit as stop:
        status = stop.code
    return Outcome(status, *capsys.readouterr())
