"""Structured logs: JSON lines, or readable ones on a terminal."""

import asyncio
import atexit
import logging
import os
import select
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TextIO

import orjson
import structlog
from structlog.typing import EventDict, Processor

from cardtable.server.settings import Settings

_FLUSH_SECONDS = 0.05
# A pipe keeps a write of this size whole, so workers' lines do not mix.
_ATOMIC_BYTES = getattr(select, "PIPE_BUF", 4096)


class LineWriter:
    """A structlog logger that gathers lines, since a write for each costs a tenth of a move."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._lines: list[bytes] = []
        atexit.register(self.flush)

    def info(self, line: bytes | str) -> None:
        self._lines.append(
            line if isinstance(line, bytes) else f"{line}\n".encode(errors="replace")
        )
        if len(self._lines) == 1:
            try:
                asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self.flush)
            except RuntimeError:
                self.flush()

    def warning(self, line: bytes | str) -> None:
        self.info(line)
        self.flush()

    debug = info
    error = exception = critical = warning

    def flush(self) -> None:
        lines, self._lines = self._lines, []
        text, start = b"".join(lines), 0
        # A log that cannot be written must not stop the games.
        with suppress(OSError):
            while start < len(text):
                end = text.rfind(b"\n", start, start + _ATOMIC_BYTES) + 1 or len(text)
                start += os.write(self._descriptor, text[start:end])


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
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
    writer = LineWriter(stream.fileno())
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
