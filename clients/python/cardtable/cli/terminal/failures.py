"""How a command ends when something is wrong."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from cardtable.cli.terminal.text import safe
from cardtable.client import CardtableError, InvalidArgument
from cardtable.tournament.errors import BadInput

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_KEY_ADVICE = " This command reads the key from CARDTABLE_API_KEY."
_ADVICE = {"INVALID_API_KEY": _KEY_ADVICE, "BACKEND_ONLY": _KEY_ADVICE}


def complain(message: str) -> None:
    print(safe(message), file=sys.stderr)


def quieten_grpc() -> None:
    """Call it before the first channel opens. gRPC would print every failed TLS handshake."""
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")


@contextmanager
def explained() -> Iterator[None]:
    """Turns what can go wrong into one line and an exit status."""
    quieten_grpc()
    try:
        yield
    except BrokenPipeError:
        # Python would report it again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILED)
    except (BadInput, InvalidArgument) as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
    except CardtableError as error:
        complain(error.message + _ADVICE.get(error.reason, ""))
        sys.exit(FAILED)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(FAILED)
