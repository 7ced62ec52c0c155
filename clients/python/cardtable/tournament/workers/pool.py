"""Starts the workers, gives each set to the least busy, and fails if one of them dies."""

import asyncio
import itertools
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO, Self

from cardtable.tournament.errors import TournamentError
from cardtable.tournament.play import Assignment, Forfeit, OnForfeit, PlayedSet, Postponed
from cardtable.tournament.players.process import how_it_ended
from cardtable.tournament.players.protocol import STDERR_KEPT
from cardtable.tournament.players.roster import Setup
from cardtable.tournament.runner import PlaySet
from cardtable.tournament.workers.channel import Channel

# Enough for its bots to be stopped politely.
_STOP_SECONDS = 10


@asynccontextmanager
async def worker_pool(size: int, setup: Setup, on_forfeit: OnForfeit) -> AsyncIterator[PlaySet]:
    """The workers share out the setup's jobs and memory."""
    workers: list[_Worker] = []

    async def play_set(assignment: Assignment) -> PlayedSet | Postponed:
        return await min(workers, key=lambda worker: worker.load).play_set(assignment)

    try:
        for index in range(size):
            share = len(range(index, setup.jobs, size))
            memory = setup.memory_budget * share // setup.jobs
            workers.append(await _Worker.start(setup._replace(jobs=share, memory_budget=memory)))
        async with asyncio.TaskGroup() as tasks:
            listeners = [tasks.create_task(worker.listen(on_forfeit)) for worker in workers]
            yield play_set
            for listener in listeners:
                listener.cancel()
    finally:
        await asyncio.gather(*(worker.stop() for worker in workers))


class _Worker:
    def __init__(
        self, process: asyncio.subprocess.Process, channel: Channel, stderr: IO[bytes], jobs: int
    ) -> None:
        self._process = process
        self._channel = channel
        self._stderr = stderr
        self._jobs = jobs
        self._in_play: dict[int, asyncio.Future[PlayedSet | Postponed]] = {}
        self._tickets = itertools.count()

    @classmethod
    async def start(cls, setup: Setup) -> Self:
        ours, theirs = socket.socketpair()
        channel = await Channel.over(ours)
        channel.send(setup)
        stderr = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            # It stays in this process group, so that Ctrl-Z stops it too.
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", str(__package__)),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=stderr,
            )
        return cls(process, channel, stderr, setup.jobs)

    @property
    def load(self) -> float:
        return len(self._in_play) / self._jobs

    async def play_set(self, assignment: Assignment) -> PlayedSet | Postponed:
        ticket = next(self._tickets)
        self._in_play[ticket] = asyncio.Future()
        self._channel.send((ticket, assignment))
        try:
            return await self._in_play[ticket]
        except asyncio.CancelledError:
            self._channel.send((ticket, None))
            raise
        finally:
            del self._in_play[ticket]

    async def listen(self, on_forfeit: OnForfeit) -> None:
        async for message in self._channel.messages():
            if isinstance(message, Forfeit):
                on_forfeit(message)
                continue
            ticket, result = message
            if ticket in self._in_play and not self._in_play[ticket].cancelled():
                self._in_play[ticket].set_result(result)
        ending = how_it_ended(await self._wait())
        self._stderr.seek(0)
        last_words = self._stderr.read()[-STDERR_KEPT:].decode(errors="replace")
        raise TournamentError(
            f"A worker of the runner, process {self._process.pid}, died. {ending}\n"
            f"{last_words}".strip()
        )

    async def stop(self) -> None:
        self._channel.close()
        with self._stderr:
            await self._wait()

    async def _wait(self) -> int:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._process.wait(), _STOP_SECONDS)
        self._process.kill()
        return await self._process.wait()
