"""Imports that skip a library's optional extras, to start sooner."""

import importlib
import sys


def import_without(module: str, extra: str) -> None:
    """Imports `module` as if the package `extra` were not installed. It can be imported later."""
    if extra in sys.modules:
        return
    # An entry of None makes the import fail, which the library takes for an absent extra.
    sys.modules[extra] = None  # type: ignore[assignment]
    try:
        importlib.import_module(module)
    finally:
        del sys.modules[extra]
