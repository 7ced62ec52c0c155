"""Structured logs: JSON lines, or readable ones on a terminal."""

import atexit
import logging
import os
import select
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TextIO

import grpc
import orjson
import structlog
from structlog.typing import EventDict, Processor

from cardtable.server.settings import Settings

_GATHER_SECONDS = 0.05
_FLUSH_SECONDS = 1.0
# About 5 MB.
_MAX_QUEUED_LINES = 20_000
# A pipe keeps a write of this size whole, so workers' lines do not mix.
_ATOMIC_BYTES = getattr(select, "PIPE_BUF", 4096)

# Lines that were lost, by cause, since the metrics last took them.
dropped = Counter[str]()


class LineWriter:
    """A structlog logger that never blocks: a log that cannot be written must not stop the games.

    A thread writes the lines, many at a time, since a write for each costs a tenth of a move.
    """

    def __init__(self, descriptor: int, is_shared: bool = False) -> None:
        self._descriptor = descriptor
        self._write_bytes = _ATOMIC_BYTES if is_shared else sys.maxsize
        self._lines = deque[bytes]()
        self._is_urgent = threading.Event()
        self._writing = threading.Lock()
        threading.Thread(target=self._write_forever, name="log", daemon=True).start()
        atexit.register(self.flush)

    def info(self, line: bytes | str) -> None:
        if len(self._lines) >= _MAX_QUEUED_LINES:
            dropped["stalled"] += 1
        elif isinstance(line, bytes):
            self._lines.append(line)
        else:
            self._lines.append(f"{line}\n".encode(errors="replace"))

    def warning(self, line: bytes | str) -> None:
        self.info(line)
        self._is_urgent.set()

    debug = info
    error = exception = critical = warning

    def flush(self) -> None:
        """Waits for the queued lines to be written, but not for long."""
        self._is_urgent.set()
        give_up_at = time.monotonic() + _FLUSH_SECONDS
        while (self._lines or self._writing.locked()) and time.monotonic() < give_up_at:
            time.sleep(0.001)

    def _write_forever(self) -> None:
        while True:
            self._is_urgent.wait(_GATHER_SECONDS)
            self._is_urgent.clear()
            with self._writing:
                self._write(b"".join([self._lines.popleft() for _ in range(len(self._lines))]))

    def _write(self, text: bytes) -> None:
        start = 0
        while start < len(text):
            end = text.rfind(b"\n", start, min(start + self._write_bytes, len(text))) + 1
            try:
                start += os.write(self._descriptor, text[start : end or None])
            except BlockingIOError:
                time.sleep(_GATHER_SECONDS)
            except OSError:
                dropped["failed"] += text.count(b"\n", start)
                return


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A gRPC write fails when its client has left, which is no fault of the server's.
        if record.exc_info and isinstance(record.exc_info[1], grpc.aio.InternalError):
            return
        level = logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING
        details: dict[str, Any] = {"exc_info": record.exc_info} if record.exc_info else {}
        structlog.get_logger().log(level, record.getMessage(), library=record.name, **details)


def _json_line(logger: Any, level: str, facts: EventDict) -> bytes:
    """Does the work of four of structlog's processors in half the time, as every move logs."""
    if "exc_info" in facts:
        facts = structlog.processors.format_exc_info(logger, level, facts)
    facts["level"], facts["timestamp"] = level, datetime.now(UTC)
    return orjson.dumps(facts, repr, orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)


def call_logger() -> Callable[[dict[str, Any]], None]:
    """Logs a `call` event at `info`. As JSON it skips structlog's costly dispatch."""
    log, config = structlog.get_logger().bind(), structlog.get_config()
    if config["processors"] != [_json_line] or not log.is_enabled_for(logging.INFO):
        return lambda facts: log.info("call", **facts)
    write = config["logger_factory"]().info

    def log_call(facts: dict[str, Any]) -> None:
        facts["event"] = "call"
        write(_json_line(None, "info", facts))

    return log_call


def is_for_people(settings: Settings, stream: TextIO) -> bool:
    return settings.log_format == "console" or (settings.log_format == "auto" and stream.isatty())


def start_logging(settings: Settings, stream: TextIO) -> LineWriter:
    writer = LineWriter(stream.fileno(), is_shared=settings.workers > 1)
    # Tracebacks are plain, since a rich one shows local variables, and so cards and tokens.
    processors: list[Processor]
    if is_for_people(settings, stream):
        processors = [
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%H:%M:%S", utc=False),
            structlog.dev.ConsoleRenderer(
                colors=stream.isatty() and not os.environ.get("NO_COLOR"),
                pad_event_to=0,
                sort_keys=False,
                repr_native_str=True,
                exception_formatter=structlog.dev.plain_traceback,
            ),
        ]
    else:
        processors = [_json_line]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        logger_factory=lambda *_: writer,
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_FromLibraries()], force=True)
    return writer
