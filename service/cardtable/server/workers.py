"""Several replicas on one machine, sharing both ports."""

import multiprocessing
import os
import signal
import sys
import tempfile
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


def run_workers(settings: Settings, writer: LineWriter) -> int:
    """Returns the exit status. If one worker ends they all do, for a supervisor to restart."""
    context = multiprocessing.get_context("spawn")
    workers: list[BaseProcess] = []

    def stop_all(*_: object) -> None:
        for worker in workers:
            worker.terminate()

    with ExitStack() as held:
        for name in ("grpc_port", "http_port"):
            # Unshared first, or another server's workers on the port would go unnoticed.
            with bind(settings, name) as probe:
                settings = settings.model_copy(update={name: probe.getsockname()[1]})
            held.enter_context(bind(settings, name, shared=True))
        os.environ[SHARED_FOLDER] = held.enter_context(tempfile.TemporaryDirectory())
        reports = []
        for _ in range(settings.workers):
            report, reporter = context.Pipe(duplex=False)
            with reporter:
                workers.append(context.Process(target=_work, args=(settings, reporter)))
                workers[-1].start()
            reports.append(report)
        signal.signal(signal.SIGTERM, stop_all)
        signal.signal(signal.SIGINT, stop_all)
        try:
            outcomes = [report.recv() for report in reports]
            if problems := [outcome for outcome in outcomes if isinstance(outcome, str)]:
                raise SystemExit(f"cardtable serve: {problems[0]}")
            greet(settings, outcomes[0], writer)
            wait([worker.sentinel for worker in workers])
        except EOFError:
            pass
        finally:
            stop_all()
            for worker in workers:
                worker.join()
    failures = [w.exitcode for w in workers if w.exitcode not in (0, -signal.SIGTERM)]
    if failures:
        _log.error("a worker failed", exit_statuses=failures)
    return 1 if failures else 0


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
