"""The confinement of one copy of a bot."""

import marshal
import os
import re
import resource
import secrets
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, Ruleset, Scope

from cardtable.tournament.confinement import launcher, syscalls
from cardtable.tournament.confinement.access import Access
from cardtable.tournament.confinement.usage import Usage, memory_of
from cardtable.tournament.players.base import in_units

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFS.READ_DIR
_MOST_PROCESSES, _MOST_THREADS = 64, 1024
_MOST_OPEN_FILES = 4096
_MOST_SCRATCH_FILES = 10_000
# What programs print when the sandbox refuses them something.
_SIGNS_OF_REFUSAL = re.compile(
    "permission denied|not permitted|function not implemented|EACCES|EPERM|AccessDenied"
    "|in name resolution|EAI_AGAIN|UnknownHost|unable to open database|readonly database",
    re.IGNORECASE,
)
# A library that a bot may not read looks to it like one that is not installed.
_SIGNS_OF_HIDDEN_LIBRARY = re.compile(
    "No module named|MODULE_NOT_FOUND|ClassNotFoundException|error while loading shared"
)


def why_unavailable() -> str | None:
    """Why this system cannot confine a bot, if it cannot."""
    if sys.platform != "linux" or os.uname().machine not in ("x86_64", "aarch64"):
        return "that takes Linux, on x86-64 or ARM64"
    try:
        syscalls.libseccomp()
    except (RuntimeError, OSError):
        return "libseccomp is not installed (the package libseccomp2 on Debian and Ubuntu)"
    with suppress(OSError):
        if landlockpy.supported():
            return None
    return "Landlock, which came with Linux 5.13, is missing, switched off or blocked"


def suspected_cause(stderr: str) -> str | None:
    """How confinement may have made a bot fail, if its stderr suggests that it did."""
    if _SIGNS_OF_REFUSAL.search(stderr):
        return (
            "It seems to have been refused something. It is confined, so it can read only the "
            "system and its own folder, write only in $TMPDIR, and reach no network or other "
            "process."
        )
    if _SIGNS_OF_HIDDEN_LIBRARY.search(stderr):
        return "It lacks a library. It is confined, so it finds only the system's and its folder's."
    return None


class Sandbox:
    """Start `command()` with `ruleset_fd` open, and write what `seal()` returns to its stdin."""

    def __init__(self, access: Access, scratch_root: Path, memory: int) -> None:
        self._memory = memory
        # No bot may list the root, so none can find another's folder.
        self._scratch = scratch_root / secrets.token_hex(16)
        self._scratch.mkdir()
        self._rules = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
        self._rules.allow_path(self._scratch, self._rules.handled_fs)
        self._rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        for path in access.readable:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._rules.allow_path(path, _READ_FOLDER if path.is_dir() else _READ_FILE)
        for path in access.listable:
            with suppress(FileNotFoundError, PermissionError):
                self._rules.allow_path(path, AccessFS.READ_DIR)
        self.ruleset_fd = self._rules.fileno()
        self.environment = dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME"), str(self._scratch))

    def command(self, bot: Sequence[str]) -> list[str]:
        return [sys.executable, "-I", "-S", launcher.__file__, str(self.ruleset_fd), *bot]

    def seal(self, pid: int) -> bytes:
        """Adds what depends on the process's id. The launcher waits for the result."""
        filters = syscalls.filters(None if Scope.SIGNAL in self._rules.scoped else pid)
        with self._rules:
            self._rules.allow_path(f"/proc/{pid}", AccessFS.READ_FILE | AccessFS.READ_DIR)
        _lower_limit(pid, resource.RLIMIT_CORE, 0)
        _lower_limit(pid, resource.RLIMIT_FSIZE, self._memory)
        _lower_limit(pid, resource.RLIMIT_NOFILE, _MOST_OPEN_FILES)
        # If the machine runs out of memory, the kernel kills a bot and not the runner.
        with suppress(OSError):
            Path(f"/proc/{pid}/oom_score_adj").write_text("1000")
        data = marshal.dumps(filters)
        return len(data).to_bytes(launcher.LENGTH_BYTES) + data

    def excess(self, usage: Usage) -> str | None:
        """Which limit the bot has passed, if any."""
        if len(usage.pids) > _MOST_PROCESSES or usage.threads > _MOST_THREADS:
            return f"It had over {_MOST_PROCESSES} processes or {_MOST_THREADS:,} threads."
        # Its files count as memory, which is where many systems keep /tmp.
        if (scratch := self._scratch_bytes()) is None:
            return f"It had over {_MOST_SCRATCH_FILES:,} scratch files, or an unreadable folder."
        if scratch + memory_of(usage, self._memory - scratch) > self._memory:
            return f"It used more than the {in_units(self._memory)} of --bot-memory."
        return None

    def _scratch_bytes(self) -> int | None:
        """The size of its files. None if they are too many, or it has hidden some from us."""
        total, count, folders = 0, 0, [str(self._scratch)]
        while folders:
            try:
                with os.scandir(folders.pop()) as children:
                    for child in children:
                        if (count := count + 1) > _MOST_SCRATCH_FILES:
                            return None
                        total += child.stat(follow_symlinks=False).st_blocks * 512
                        folders += [child.path] * child.is_dir(follow_symlinks=False)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return None
        return total

    def close(self) -> None:
        self._rules.close()
        try:
            self._scratch.rmdir()
        except OSError:
            # Unlike shutil.rmtree, this copes with any depth. The watchdog removes what is left.
            subprocess.run(["rm", "-rf", "--", self._scratch], capture_output=True, check=False)


def _lower_limit(pid: int, kind: int, most: int) -> None:
    _, hard = resource.prlimit(pid, kind)
    limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.prlimit(pid, kind, (limit, limit))
