"""Slow house bots, which think in other processes so that no other table waits."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from cardtable.bots.registry import house_bot
from cardtable.v1.view_pb2 import Move, View

# Short enough that a turn in the queue is made before its lease runs out.
_QUEUED_A_WORKER = 16


class Thinkers:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool: ProcessPoolExecutor | None = None
        self._thoughts: dict[tuple[str, str], asyncio.Future[bytes]] = {}

    @property
    def are_busy(self) -> bool:
        return len(self._thoughts) >= self._workers * _QUEUED_A_WORKER

    async def choose(self, game: str, bot: str, view: View, seed: int) -> Move:
        # A first move compiles the kernel and outlasts its lease, so it may be asked for twice.
        key = (view.game_id, view.etag)
        pool = self._pool = self._pool or ProcessPoolExecutor(
            self._workers, multiprocessing.get_context("spawn"), _prepare_worker
        )
        try:
            if key not in self._thoughts:
                job = partial(_think, game, bot, view.SerializeToString(), seed)
                self._thoughts[key] = asyncio.get_running_loop().run_in_executor(pool, job)
            return Move.FromString(await self._thoughts[key])
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = None
            raise
        finally:
            self._thoughts.pop(key, None)

    def close(self) -> None:
        if self._pool:
            # Another replica takes up an unfinished turn, so none is worth waiting for.
            for worker in multiprocessing.active_children():
                worker.kill()
            self._pool.shutdown(cancel_futures=True)


def _think(game: str, bot: str, view: bytes, seed: int) -> bytes:
    return house_bot(game, bot).choose(View.FromString(view), seed).SerializeToString()


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(19)
    if sys.platform == "linux":
        # Unlike a niced task, this leaves its core looking free to a server that wakes.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
