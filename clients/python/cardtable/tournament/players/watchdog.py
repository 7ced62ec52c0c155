"""Kills bots that this process leaves behind, even if it gets no chance to do so itself."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

# Each line lists the live groups, and the input ends when this process does. It is a shell so that
# it costs next to nothing, and outlives a sweep of every Python process.
_SCRIPT = """
trap '' HUP INT TERM
groups=
while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -s KILL -- $groups
rmdir -- "$0" || { chmod -R u+rwx -- "$0"; rm -rf -- "$0"; }
"""
_UNLISTABLE = 0o300


class Watchdog:
    # Holds the bots' scratch folders, and is deleted when the bots are gone.
    scratch_root: Path

    def __init__(self) -> None:
        self._groups: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Call it before starting a bot. It does nothing the second time."""
        if self._shell is not None:
            return
        self.scratch_root = Path(tempfile.mkdtemp(prefix="cardtable-bots-"))
        self.scratch_root.chmod(_UNLISTABLE)
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, self.scratch_root],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def watch(self, process_group: int) -> None:
        self._groups.add(process_group)
        self._report()

    def forget(self, process_group: int) -> None:
        self._groups.discard(process_group)
        self._report()

    def close(self) -> None:
        shell, self._shell = self._shell, None
        if shell is not None:
            shell.communicate()

    def _report(self) -> None:
        if self._shell and self._shell.stdin:
            line = " ".join(f"-{group}" for group in self._groups)
            with suppress(BrokenPipeError):
                self._shell.stdin.write(f"{line}\n".encode())
