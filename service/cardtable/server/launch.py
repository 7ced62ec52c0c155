"""The first code that the `cardtable` command runs. It imports little, so that it runs early."""

import gc
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from cardtable.runtime.imports import import_without


class Subcommand(NamedTuple):
    # MODULE:NAME of a function, or of an app from `new_app`. It is imported only to be run.
    target: str
    summary: str


SERVE = Subcommand(
    "cardtable.server.serve:serve", "Serve the gRPC and REST APIs and the web table."
)
STORE = Subcommand("cardtable.server.store_command:app", "Back up or move the stored games.")


def launch(
    subcommands: Mapping[str, Subcommand], distribution: str, arguments: Sequence[str]
) -> None:
    with _starting_server() if arguments and arguments[0] == "serve" else nullcontext():
        from cardtable.server.command_line import run

        run(subcommands, distribution, arguments)


@contextmanager
def _starting_server() -> Iterator[None]:
    """Covers the time until the replica has its own signal handlers and collector settings."""
    # A container's first process never gets a signal that it has no handler for. The exit is
    # immediate, since nothing is open yet and an import could swallow a SystemExit.
    earlier_handler = signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    if hasattr(signal, "pthread_sigmask"):
        # The image's entry point blocks it, to keep one that comes while Python itself starts.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    # Imports make many objects and little garbage.
    gc.disable()
    # structlog would load Rich, for tracebacks that we never use.
    import_without("structlog", extra="rich")
    try:
        yield
    finally:
        gc.enable()
        signal.signal(signal.SIGTERM, earlier_handler)
