"""Several replicas on one machine, sharing the ports."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import structlog

from cardtable.server.flags import WrongSetting
from cardtable.server.greeting import greet
from cardtable.server.listeners import bind
from cardtable.server.logs import LineWriter, start_logging
from cardtable.server.metrics import SHARED_FOLDER
from cardtable.server.process import run_replica
from cardtable.server.settings import Settings

_log = structlog.get_logger()

_EXIT_SECONDS = 5


def run_workers(settings: Settings, writer: LineWriter) -> int:
    """Returns the exit status. If one worker ends they all do, for a supervisor to restart."""
    context = multiprocessing.get_context("spawn")
    workers: list[BaseProcess] = []

    asked_to_stop = threading.Event()

    def on_signal(*_: object) -> None:
        asked_to_stop.set()
        stop_all()

    def stop_all() -> None:
        for worker in workers:
            worker.terminate()

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
    with ExitStack() as held:
        for name in ("grpc_port", "http_port", "metrics_port"):
            if getattr(settings, name) is None:
                continue
            # Unshared first, or another server's workers on the port would go unnoticed.
            with bind(settings, name) as probe:
                settings = settings.model_copy(update={name: probe.getsockname()[1]})
            held.enter_context(bind(settings, name, shared=True))
        os.environ[SHARED_FOLDER] = held.enter_context(tempfile.TemporaryDirectory())
        reports = []
        for _ in range(settings.workers):
            report, reporter = context.Pipe(duplex=False)
            with reporter:
                worker = context.Process(target=_work, args=(settings, reporter))
                worker.start()
                workers.append(worker)
            reports.append(report)
        try:
            outcomes = [report.recv() for report in reports]
            if problems := [outcome for outcome in outcomes if isinstance(outcome, str)]:
                raise SystemExit(f"cardtable serve: {problems[0]}")
            greet(settings, outcomes[0], writer)
            while not (asked_to_stop.is_set() or wait([w.sentinel for w in workers], timeout=1)):
                pass
        except EOFError:
            pass
        finally:
            stop_all()
            _join(workers, settings.drain_delay_seconds + settings.shutdown_grace_seconds)
    statuses = [worker.exitcode for worker in workers]
    if asked_to_stop.is_set() and set(statuses) <= {0, -signal.SIGTERM}:
        return 0
    _log.error("a worker failed", exit_statuses=statuses)
    return 1


def _join(workers: list[BaseProcess], grace_seconds: float) -> None:
    """Kills any worker that outstays its grace."""
    give_up_at = time.monotonic() + grace_seconds + _EXIT_SECONDS
    for worker in workers:
        worker.join(max(give_up_at - time.monotonic(), 0))
        worker.kill()
        worker.join()


def _work(settings: Settings, reporter: Connection) -> None:
    """Reports its addresses, or what is wrong."""
    writer = start_logging(settings, sys.stdout)
    parent = multiprocessing.parent_process()
    try:
        run_replica(settings, reporter.send, parent.join if parent else None)
    except WrongSetting as error:
        reporter.send(str(error))
    finally:
        # The supervisor signals every worker, even one that is on its way out.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        writer.flush()
