"""Runs SQL in a thread of its own, so that the event loop never waits for the disk.

Jobs that gather while one round is out go in the next, where all the writes share one transaction
and so one sync.
"""

import asyncio
import math
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import structlog

from cardtable.runtime.supervisor import supervise
from cardtable.store.base import StoreDamaged, StoreUnavailable
from cardtable.store.sqlite import file

_log = structlog.get_logger()

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# While the disk has been silent for this long, calls are refused.
_STALL_SECONDS = 5.0
# How long after a refusal the store counts as unhealthy.
_CALM_SECONDS = 3.0
# The longest that the event loop stands still at a time for the thread's statements.
_PAUSE_SECONDS = 0.002
_MAX_PAUSES = 50


def now() -> int:
    return time.time_ns() // 1_000_000


class _Job(NamedTuple):
    # Takes the connection and then `arguments`. It may be run again after a rollback.
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    future: asyncio.Future[Any]
    # Called with the result, even if the caller has been cancelled.
    on_stored: Callable[[Any], None] | None = None


async def _stand_aside_for(running: Future[Any]) -> None:
    """Lets the thread have the GIL for a moment in each turn of the event loop.

    sqlite3 releases the GIL several times in each statement, and a busy loop would keep it for
    milliseconds each time.
    """
    for _ in range(_MAX_PAUSES):
        with suppress(TimeoutError):
            running.exception(_PAUSE_SECONDS)
            return
        await asyncio.sleep(0)


class Database:
    def __init__(self, path: str, max_bytes: int) -> None:
        self.is_open = False
        # The database's bytes, as of the last commit.
        self.size = 0
        # When a write was last refused, by `time.monotonic()`.
        self.refused_at = -math.inf
        self._path = path
        self._max_bytes = max_bytes
        self._reads: list[_Job] = []
        self._writes: list[_Job] = []
        self._has_jobs = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._at_close = ExitStack()

    @property
    def healthy(self) -> bool:
        return self.is_open and time.monotonic() - self.refused_at > _CALM_SECONDS

    async def open(self) -> None:
        try:
            await asyncio.wrap_future(self._thread.submit(self._connect))
        except BaseException:
            self._thread.shutdown(wait=False)
            raise
        self.is_open = True
        self._rounds = supervise("sqlite", self._run_rounds)

    async def close(self) -> None:
        """Finishes the jobs that it has been given."""
        self.is_open = False
        self._has_jobs.set()
        await self._rounds
        await asyncio.wrap_future(self._thread.submit(self._at_close.close))
        self._thread.shutdown()

    def read(
        self, function: Callable[[sqlite3.Connection, *Arguments], T], *arguments: *Arguments
    ) -> asyncio.Future[T]:
        """Runs outside any transaction, so it sees only what has been synced."""
        return self._add(self._reads, function, arguments)

    def select(self, query: str, *values: object) -> asyncio.Future[list[Any]]:
        """A read of one query's rows."""
        return self.read(lambda sql: sql.execute(query, values).fetchall())

    def write(
        self,
        function: Callable[[sqlite3.Connection, *Arguments], T],
        *arguments: *Arguments,
        past_cap: bool = False,
        on_stored: Callable[[T], None] | None = None,
    ) -> asyncio.Future[T]:
        """Runs atomically, and ends once it is synced. A full file refuses it unless `past_cap`."""
        if self.size >= self._max_bytes and not past_cap:
            raise self._refusal("The data file has reached --max-data-file-mb")
        return self._add(self._writes, function, arguments, on_stored)

    def _add(
        self,
        jobs: list[_Job],
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        on_stored: Callable[[Any], None] | None = None,
    ) -> asyncio.Future[Any]:
        if not self.is_open:
            raise StoreUnavailable("The data file is not open")
        future = asyncio.get_running_loop().create_future()
        jobs.append(_Job(function, arguments, future, on_stored))
        self._has_jobs.set()
        return future

    async def _run_rounds(self) -> None:
        while self.is_open or self._reads or self._writes:
            await self._has_jobs.wait()
            if self.is_open:
                self._has_jobs.clear()
            reads, writes = self._take_jobs()
            try:
                await self._run_round(reads, writes)
            except Exception:
                self._refuse(reads + writes, "The store met an error")
                raise

    def _take_jobs(self) -> tuple[list[_Job], list[_Job]]:
        jobs = self._reads, self._writes
        self._reads, self._writes = [], []
        return jobs

    async def _run_round(self, reads: list[_Job], writes: list[_Job]) -> None:
        jobs = reads + writes
        running = self._thread.submit(self._run_statements, reads, writes)
        await _stand_aside_for(running)
        found, written, has_changed = await self._result_of(running, jobs)
        self._settle(reads, found)
        if has_changed:
            written = await self._result_of(self._thread.submit(self._commit, written), jobs)
        self._settle(writes, written)

    async def _result_of(self, running: Future[T], jobs: list[_Job]) -> T:
        if not running.done():
            waiting, patience = asyncio.wrap_future(running), _STALL_SECONDS
            while not (await asyncio.wait([waiting], timeout=patience))[0]:
                patience = _STALL_SECONDS / 10
                for stalled in (jobs, *self._take_jobs()):
                    self._refuse(stalled, "The disk is not answering")
        return running.result()

    def _refuse(self, jobs: list[_Job], problem: str) -> None:
        for job in jobs:
            if not job.future.done():
                job.future.set_exception(self._refusal(problem))

    def _settle(self, jobs: list[_Job], outcomes: list[Any]) -> None:
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, Exception):
                if not job.future.done():
                    job.future.set_exception(self._explained(outcome))
                continue
            if not job.future.done():
                job.future.set_result(outcome)
            if job.on_stored:
                job.on_stored(outcome)

    def _explained(self, error: Exception) -> Exception:
        if file.is_damage(error) or isinstance(error, sqlite3.IntegrityError):
            _log.error("the data file is damaged", path=self._path, detail=str(error))
            return StoreDamaged(str(error))
        if isinstance(error, sqlite3.OperationalError):
            return self._refusal(f"The data file cannot be used just now: {error}")
        return error

    def _refusal(self, problem: str) -> StoreUnavailable:
        if self.healthy:
            _log.warning("store unavailable", problem=problem, path=self._path)
        self.refused_at = time.monotonic()
        return StoreUnavailable(problem)

    # The rest runs in the thread. An outcome is a job's result, or the exception that it met.

    def _connect(self) -> None:
        self._connection = self._at_close.enter_context(file.opened(self._path))
        self.size = file.size_in(self._connection)

    def _run_statements(
        self, reads: list[_Job], writes: list[_Job]
    ) -> tuple[list[Any], list[Any], bool]:
        """Their outcomes, and whether a transaction is left to commit."""
        connection = self._connection
        found, changes = [self._outcome_of(job) for job in reads], connection.total_changes
        written = self._run_writes(writes) if writes else []
        if connection.total_changes == changes:
            connection.rollback()
        return found, written, connection.in_transaction

    def _run_writes(self, jobs: list[_Job]) -> list[Any]:
        """Runs them again without any that fails, since savepoints would slow every write."""
        failures: dict[int, Exception] = {}
        while True:
            outcomes = []
            self._connection.execute("BEGIN")
            for number, job in enumerate(jobs):
                outcome = failures.get(number) or self._outcome_of(job)
                if isinstance(outcome, Exception) and number not in failures:
                    failures[number] = outcome
                    break
                outcomes.append(outcome)
            else:
                return outcomes
            self._connection.rollback()
            # Such as a full disk, which the others would meet too.
            if isinstance(outcome, sqlite3.OperationalError):
                return [outcome] * len(jobs)

    def _outcome_of(self, job: _Job) -> Any:
        try:
            return job.function(self._connection, *job.arguments)
        except Exception as error:
            return error

    def _commit(self, outcomes: list[Any]) -> list[Any]:
        try:
            self._connection.commit()
            self.size = file.size_in(self._connection)
        except sqlite3.Error as error:
            with suppress(sqlite3.Error):
                self._connection.rollback()
            return [error] * len(outcomes)
        return outcomes
