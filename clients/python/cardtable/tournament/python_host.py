"""Runs a Python callable as a `cmd:` bot, so that it is isolated and restarted like any other.

Usage: python -P python_host.py MODULE:CALLABLE
"""

import importlib.util
import inspect
import json
import os
import random
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any


def import_file(path: Path) -> ModuleType:
    """That very file, even if it is called `random.py` or `bot.v2.py`."""
    sys.path.insert(0, str(path.parent.resolve()))
    name = path.stem if path.stem.isidentifier() and path.stem not in sys.modules else "__bot__"
    spec = importlib.util.spec_from_file_location(name, path.resolve())
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(target: str) -> Callable[..., Any]:
    module, _, attribute = target.rpartition(":")
    if module.endswith(".py"):
        loaded = import_file(Path(module).expanduser())
    else:
        sys.path.insert(0, str(Path.cwd()))
        loaded = importlib.import_module(module)
    found: Any = reduce(getattr, attribute.split("."), loaded)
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
