"""Turns portable functions into machine code with Numba. Only `search` modules import this."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from hashlib import sha256
from inspect import getfile, isfunction
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit, types
from numba.core.cgutils import false_bit
from numba.extending import intrinsic, overload, register_jitable

from cardtable.bots import portable
from cardtable.bots.portable import Function

# Nothing in a kernel allocates or divides by zero, so it can go without the checks for either.
# Inlining every call makes playouts about a third quicker.
_OPTIONS: Any = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "forceinline": True,
}


def kernel(function: Function) -> Function:
    """Makes an entry point from Python. It compiles at its first call and is then kept on disk."""
    while portable.FUNCTIONS:
        register_jitable(**_OPTIONS)(portable.FUNCTIONS.pop())
    # Numba's cache notices edits only to the entry point's own file. It is keyed by this name, so
    # adding a hash of all the bots' source makes any edit compile afresh.
    function.__qualname__ += "_" + _source_digest(function)
    try:
        return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:
        # No folder is writable, so each process compiles its own.
        return cast(Function, njit(nogil=True, **_OPTIONS)(function))


def records(*items: Any, length: int = 0) -> Any:
    """Copies dataclasses into an array that compiled code can use, with blanks up to `length`."""
    layout = _record_type(items[0].__class__)
    array = np.zeros(max(length, len(items)), layout)
    for index, item in enumerate(items):
        array[index] = tuple(getattr(item, name) for name in layout.names or ())
    return array


@cache
def _record_type(kind: type[Any]) -> np.dtype[np.void]:
    example = kind()
    layout = [
        (
            field.name,
            "f8" if field.type in (float, list[float]) else "i8",
            np.shape(getattr(example, field.name)),
        )
        for field in fields(kind)
    ]
    return np.dtype(layout, align=True)


def _source_digest(function: Callable[..., Any]) -> str:
    """A hash of the function's file and of each folder of bots that it imports from."""
    here = Path(__file__).parent
    imported = [value for value in function.__globals__.values() if isfunction(value)]
    folders = {here, *(Path(getfile(value)).parent for value in imported)}
    paths = [
        path for folder in folders if folder.is_relative_to(here) for path in folder.glob("*.py")
    ]
    sources = [path.read_bytes() for path in (Path(getfile(function)), *sorted(paths))]
    return sha256(b"".join(sources)).hexdigest()[:12]


def _compile_as(function: Callable[[int], int], emit: Callable[[Any, Any], Any]) -> None:
    """Has compiled code use an LLVM instruction in place of a Python function."""

    def instruction(_context: Any, cards: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, values: emit(builder, values[0])

    call: Any = intrinsic(instruction)
    overload(function, jit_options=_OPTIONS)(lambda cards: lambda cards: call(cards))


_compile_as(portable.count, lambda builder, cards: builder.ctpop(cards))
_compile_as(portable.lowest, lambda builder, cards: builder.cttz(cards, false_bit))
_compile_as(
    portable.highest,
    lambda builder, cards: builder.sub(cards.type(63), builder.ctlz(cards, false_bit)),
)
