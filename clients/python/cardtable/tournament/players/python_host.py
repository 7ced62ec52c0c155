"""Runs a Python callable as a `cmd:` bot, so that it is isolated and restarted like any other.

Usage: python -m cardtable.tournament.players.python_host MODULE:CALLABLE
"""

import importlib
import inspect
import json
import os
import random
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any


def load(target: str) -> Callable[..., Any]:
    module, _, attribute = target.rpartition(":")
    folder = Path()
    if module.endswith(".py"):
        folder, module = Path(module).parent, Path(module).stem
    sys.path.insert(0, str(folder.resolve()))
    found: Any = reduce(getattr, attribute.split("."), importlib.import_module(module))
    if not callable(found):
        raise TypeError(f"{attribute} is not callable")
    choose: Callable[..., Any] = found
    return choose


def as_json(value: Any) -> Any:
    """Numbers from NumPy and its like, as Python's own."""
    return value.item() if hasattr(value, "item") else repr(value)


def serve(target: str) -> None:
    # The bot's prints go to stderr, where they cannot be taken for answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    choose = load(target)
    wants_table = "table" in inspect.signature(choose).parameters
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message["type"] != "move":
            continue
        random.seed(message["random"])
        move = choose(message["view"], **({"table": message["table"]} if wants_table else {}))
        if not isinstance(move, dict):
            sys.exit(f'{target} returned {move!r}. Return a dict, such as {{"card": "AS"}}.')
        print(json.dumps(move | {"id": message["id"]}, default=as_json), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
