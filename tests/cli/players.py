"""Real `cardtable play` processes, on a pipe or a terminal."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
import threading
from contextlib import suppress

from tests.support.ports import wait_until

_ESCAPES = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|[78])|\r")


class Player:
    def __init__(self, *arguments, window=None, env=()):
        """`window` is the rows and columns of a terminal; without it, there are pipes."""
        if window:
            self._screen, output = pty.openpty()
            fcntl.ioctl(output, termios.TIOCSWINSZ, struct.pack("4H", *window, 0, 0))
            keys, self._keys = os.dup(output), os.dup(self._screen)
        else:
            (self._screen, output), (keys, self._keys) = os.pipe(), os.pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "cardtable.cli", "play", *map(str, arguments)],
            env={"TERM": "xterm-256color", "PYTHONUTF8": "1", **dict(env)},
            stdin=keys,
            stdout=output,
            stderr=output,
        )
        os.close(keys)
        os.close(output)
        self.raw, self._seen = b"", 0
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    @property
    def text(self):
        return _ESCAPES.sub("", self.raw.decode(errors="replace"))

    def type(self, *lines):
        os.write(self._keys, "".join(f"{line}\n" for line in lines).encode())

    def expect(self, pattern):
        """Waits for it to appear after what was last expected."""

        def search():
            has_ended = not self._reader.is_alive()
            found = re.compile(pattern).search(self.text, self._seen)
            assert found or not has_ended, self.text
            return found

        found = wait_until(search, pattern, 120)
        self._seen = found.end()
        return found

    def end_input(self):
        if self._keys is not None:
            os.close(self._keys)
        self._keys = None

    def wait(self):
        self.process.wait(120)
        self._reader.join()
        assert "Traceback" not in self.text, self.text
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.end_input()
        os.close(self._screen)

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._screen, 1 << 16):
                self.raw += data
