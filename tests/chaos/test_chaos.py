"""The short form of `make chaos`, and proof that its checker can fail."""

import shutil
from pathlib import Path

import pytest

import cardtable.store
from cardtable.v1.event_pb2 import Update
from cardtable.v1.record_pb2 import Record
from tests.chaos import faults
from tests.chaos.actor import Load
from tests.chaos.ledger import Acknowledged, Ledger, record_problems
from tests.chaos.run import run_chaos

# Turns are long, since a busy machine may hold up the players themselves.
LIGHT = Load(tables=6, bulk_tables=2, turn_seconds=60)
SHORT_RUNS = {
    "data-file": [faults.kill_a_replica, faults.fill_the_disk],
    "standalone": [
        faults.kill_a_replica,
        faults.cut_connections,
        faults.flush_scripts,
        faults.fill_memory,
        faults.drop_replies,
        faults.black_hole_connections,
        faults.restart_redis_from_its_file,
    ],
    "sentinel": [faults.kill_the_primary, faults.fail_over_while_the_primary_runs],
    "cluster": [faults.move_slots],
}


@pytest.mark.slow
@pytest.mark.parametrize("topology", SHORT_RUNS)
def test_failures_lose_no_move(topology):
    report = run_chaos(topology, SHORT_RUNS[topology], 500, LIGHT, replicas=2, retry_seconds=120)
    assert report.problems == []
    assert min(report.counts["races"], report.counts["cancelled calls"]) > 0
    assert len(report.faults) == len(SHORT_RUNS[topology])


@pytest.mark.slow
def test_a_rolling_restart_gives_sdk_callers_no_error():
    report = run_chaos("standalone", [faults.restart_each_replica], 200, LIGHT._replace(tables=3))
    assert report.problems == []


@pytest.mark.slow
def test_the_checker_fails_when_the_compare_and_set_is_taken_out(tmp_path):
    store = shutil.copytree(Path(cardtable.store.__file__).parent, tmp_path / "cardtable/store")
    script = store / "redis/scripts/commit.lua"
    comparison = "if (redis.call('HGET', game, 'etag') or '') ~= expected then"
    assert comparison in script.read_text()
    # The last writer wins, and leaves a game that is sound in itself.
    overwrite = "redis.call('LTRIM', log, 0, log_length - 1)\nif false then"
    script.write_text(script.read_text().replace(comparison, overwrite))
    report = run_chaos(
        "standalone",
        [faults.flush_scripts],
        500,
        LIGHT._replace(tables=8, bulk_tables=0),
        replicas=1,
        # With no cache, only a true race can overwrite a move.
        env={"PYTHONPATH": str(tmp_path), "CARDTABLE_CACHE_GAMES": "0"},
    )
    assert any(problem.startswith("lost: Acknowledged") for problem in report.problems)


def test_the_ledger_names_each_kind_of_problem():
    history = [Update(version=n, etag=f"e{n}", events=[{"seat": 0}]) for n in (1, 2, 3)]
    moves = [Acknowledged(2, 0, "up"), Acknowledged(3, 0, "up")]
    watched = [(1, "e1"), (2, "e2"), (3, "e3")]

    def kinds(*facts):
        problems = Ledger("game", *facts).problems(["up", "up"], history)
        return [problem.partition(":")[0] for problem in problems]

    assert kinds(moves, watched, {"game"}) == []
    assert kinds([*moves, Acknowledged(3, 0, "AS")], watched) == ["lost"]
    assert kinds(moves[:1], watched) == ["doubled"]
    assert kinds(moves, watched[::2]) == kinds(moves, watched * 2) == ["stream"]
    assert kinds(moves, watched, {"game", "other"}) == ["crossed"]


def test_a_record_shows_a_lost_or_doubled_move_and_a_forfeit():
    def kinds(moves, reason="END_REASON_RESIGNATION"):
        problems = record_problems(["3", "AS"], Record(moves=moves, result={"reason": reason}))
        return [problem.partition(":")[0] for problem in problems]

    assert kinds("3 AS") == []
    assert kinds("3") == kinds("3 KS") == kinds("AS 3") == ["lost"]
    assert kinds("3 3 AS") == ["doubled"]
    assert kinds("3 AS", "END_REASON_TIMEOUT") == ["forfeit"]
