"""One bot process and its pipes. However much it writes, little is kept."""

import asyncio
import errno
import os
import shlex
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self, cast

from cardtable.tournament.confinement.access import Access
from cardtable.tournament.confinement.sandbox import Sandbox, suspected_cause
from cardtable.tournament.confinement.usage import Usage, usage_of
from cardtable.tournament.players.base import Misbehaved
from cardtable.tournament.players.logs import BotLog
from cardtable.tournament.players.protocol import MAX_OUTPUT_BYTES, STDERR_KEPT, flooded
from cardtable.tournament.players.time_limit import TICK_SECONDS, TimeLimit
from cardtable.tournament.players.watchdog import Watchdog
from cardtable.tournament.specs import bot_environment

_STDOUT = 1
_OUR_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)
# How long a process has to end by itself, and then for its pipes to empty.
_GRACE_SECONDS = 2.0


class Program(NamedTuple):
    """How to start a copy of a bot."""

    name: str
    command: Sequence[str]
    folder: Path
    # None if it is trusted.
    access: Access | None


def how_it_ended(status: int) -> str:
    if status < 0:
        return f"It was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"It exited with status {status}."


class BotProcess(asyncio.SubprocessProtocol):
    _transport: asyncio.SubprocessTransport

    def __init__(self, name: str, sandbox: Sandbox | None, watchdog: Watchdog, log: BotLog) -> None:
        self._name = name
        self._sandbox = sandbox
        self._watchdog = watchdog
        self._log = log
        self._output = bytearray()
        self._allowance = MAX_OUTPUT_BYTES
        self._stderr = b""
        self._output_closed = False
        self._news = asyncio.Event()
        self._exited = asyncio.Event()
        self._drained = asyncio.Event()
        # The limit that it was killed for passing.
        self._breach: Misbehaved | None = None
        self.usage = Usage()
        # How long it has run since it was last measured.
        self._unmeasured_seconds = 0.0
        self._resumed_at = time.monotonic()

    @classmethod
    async def start(cls, program: Program, memory: int, watchdog: Watchdog, log: BotLog) -> Self:
        watchdog.start()
        sandbox = program.access and Sandbox(program.access, watchdog.scratch_root, memory)
        try:
            # A session of its own, so that whatever it starts can be paused and ended with it.
            _, process = await asyncio.get_running_loop().subprocess_exec(
                lambda: cls(program.name, sandbox, watchdog, log),
                *(sandbox.command(program.command) if sandbox else program.command),
                cwd=program.folder,
                env=bot_environment() | (sandbox.environment if sandbox else {}),
                pass_fds=[sandbox.ruleset_fd] if sandbox else [],
                start_new_session=True,
            )
        except OSError as error:
            if sandbox:
                sandbox.close()
            if error.errno in _OUR_SHORTAGES:
                raise
            raise Misbehaved("crash", f"It could not be started: {error.strerror}.") from None
        if sandbox:
            process.send(sandbox.seal(process.pid))
        return process

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def send(self, line: bytes) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(line)

    def begin_turn(self) -> None:
        self._resumed_at = time.monotonic()
        if self._sandbox:
            self._signal(signal.SIGCONT)

    def end_turn(self) -> None:
        """Pauses a confined bot. Raises `Misbehaved` if it has passed a limit."""
        if self._sandbox:
            self._signal(signal.SIGSTOP)
        self._allowance = MAX_OUTPUT_BYTES
        # Measuring costs more than a quick move, so short turns are added up first.
        self._unmeasured_seconds += time.monotonic() - self._resumed_at
        if self._unmeasured_seconds >= TICK_SECONDS:
            self.measure()
        if self._breach:
            raise self._breach

    def measure(self) -> tuple[float, bool]:
        """Enforces a confined bot's limits, and serves as a `Meter`."""
        before, now = self.usage, usage_of(self.pid)
        self.usage, self._unmeasured_seconds, self._resumed_at = now, 0, time.monotonic()
        if self._sandbox and (excess := self._sandbox.excess(now)):
            self._fail(Misbehaved("memory", f"{excess} {self._how_to_trust()}"))
        # Processes that come and go between two measurements would take their CPU time unseen.
        return now.cpu_seconds - before.cpu_seconds, now.wants_cpu and now.pids == before.pids

    def explained(self, detail: str) -> str:
        """Adds that confinement may be the cause of a fault, if its stderr suggests so."""
        cause = self._sandbox and suspected_cause(self.stderr)
        return f"{detail} {cause} {self._how_to_trust()}" if cause else detail

    async def read_line(self) -> bytes:
        """The next line that is not blank. Raises `Misbehaved`, or `EOFError` if there is none."""
        while True:
            if self._breach:
                raise self._breach
            while (end := self._output.find(b"\n")) >= 0:
                line = bytes(self._output[:end])
                del self._output[: end + 1]
                if line.strip():
                    return line
            if self._output_closed:
                raise EOFError
            self._news.clear()
            await self._news.wait()

    async def why_output_ended(self) -> str:
        await _briefly(self._exited)
        status = self._transport.get_returncode()
        if status is None:
            return "It closed its stdout."
        advice = "" if status else " It must go on reading until its stdin is closed."
        return how_it_ended(status) + advice

    @property
    def has_unread_output(self) -> bool:
        return bool(self._output.strip())

    async def finish(self) -> int | None:
        """Closes its stdin, and waits for its exit status."""
        self.begin_turn()
        self._stdin.close()
        await self._exited.wait()
        return self._transport.get_returncode()

    async def stop(self, *, politely: bool = False) -> None:
        try:
            if politely:
                with suppress(TimeoutError):
                    async with TimeLimit(_GRACE_SECONDS, self.measure):
                        await self.finish()
        finally:
            self._signal(signal.SIGKILL)
            await _briefly(self._drained)
            self._transport.close()
            if self._sandbox:
                self._sandbox.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        self.pid = self._transport.get_pid()
        self._watchdog.watch(self.pid)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != _STDOUT:
            self._stderr = (self._stderr + data)[-STDERR_KEPT:]
            self._log.write(data)
            return
        self._allowance -= len(data)
        if self._allowance < 0:
            self._fail(flooded())
        else:
            self._output += data
            self._news.set()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == _STDOUT:
            self._output_closed = True
            self._news.set()

    def process_exited(self) -> None:
        # Its children would keep the pipes open. Later, the group's id might be another's.
        self._signal(signal.SIGKILL)
        self._exited.set()
        self._watchdog.forget(self.pid)

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    def _how_to_trust(self) -> str:
        return f"To run it unconfined, give --trust {shlex.quote(self._name)}."

    def _fail(self, breach: Misbehaved) -> None:
        self._breach = self._breach or breach
        self._signal(signal.SIGKILL)
        self._news.set()

    def _signal(self, number: int) -> None:
        if not self._exited.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)


async def _briefly(event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with TimeLimit(_GRACE_SECONDS):
            await event.wait()
