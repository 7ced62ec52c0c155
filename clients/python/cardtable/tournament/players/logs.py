"""The end of what each bot wrote to stderr, in a file of its own."""

import fcntl
from pathlib import Path

from cardtable.tournament.folder import LOGS, log_name

MAX_LOG_BYTES = 256 * 1024


class BotLog:
    """It stays in memory until play is over.

    Any process can see a file's size, so copies of a bot could signal through a growing log.
    """

    def __init__(self) -> None:
        self._kept = bytearray()

    def write(self, data: bytes) -> None:
        self._kept += data
        del self._kept[:-MAX_LOG_BYTES]

    def save(self, results: Path, bot_name: str) -> None:
        """Adds to what earlier runs and other workers have saved."""
        if not self._kept:
            return
        (results / LOGS).mkdir(mode=0o700, exist_ok=True)
        with (results / log_name(bot_name)).open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            whole = file.read() + self._kept
            file.truncate(0)
            file.write(whole[-MAX_LOG_BYTES:])
