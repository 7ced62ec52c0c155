"""Confines this process, and then becomes the bot.

Usage: python -I -S launcher.py RULESET_FD COMMAND...

The runner builds the rules with libraries. This only puts them in force, and imports next to
nothing, because it runs each time that a copy starts. It first waits for its seccomp filters on
stdin. By then the runner has added the rules that depend on this process's id.
"""

import _signal  # type: ignore[import-not-found]
import ctypes
import marshal
import os
import sys

LENGTH_BYTES = 4
CANNOT_START = 126

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2
_PR_SET_NO_NEW_PRIVS = 38
_LANDLOCK_RESTRICT_SELF = 446
_CAPABILITY_VERSION_3 = 0x20080522
_BYTES_PER_INSTRUCTION = 8


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _read(size: int) -> bytes:
    """Unbuffered, since what follows on stdin is for the bot."""
    data = b""
    while len(data) < size:
        data += os.read(0, size - len(data)) or sys.exit(CANNOT_START)
    return data


def _call(function: str, *arguments: object) -> None:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    if ctypes.CDLL(None, use_errno=True)[function](*words) != 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _confine(ruleset: int, filters: list[bytes]) -> None:
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # A runner that is root must not pass its capabilities on.
    _call("capset", (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)())
    _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    for program in filters:
        described = _Filter(len(program) // _BYTES_PER_INSTRUCTION, program)
        _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(described), 0, 0)


if __name__ == "__main__":
    try:
        _confine(int(sys.argv[1]), marshal.loads(_read(int.from_bytes(_read(LENGTH_BYTES)))))
        # Python ignores these, and the bot would inherit that.
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(number, _signal.SIG_DFL)
        os.execvp(sys.argv[2], sys.argv[2:])
    except OSError as error:
        print(f"{sys.argv[2]} could not be started: {error.strerror}.", file=sys.stderr)
        sys.exit(CANNOT_START)
