"""The short form of the example backend's part in `make chaos`."""

import pytest

from tests.chaos import faults
from tests.chaos.actor import Load
from tests.chaos.club import Club
from tests.chaos.players import Players
from tests.chaos.run import run_chaos
from tests.support.ports import wait_until

pytestmark = pytest.mark.slow


def test_each_result_counts_once_though_the_backend_is_killed():
    def await_two_kills(rig, chance):
        wait_until(lambda: rig.actors[-1].counts["kills of the backend"] >= 2, "two kills", 120)

    struck = [faults.kill_a_replica, faults.drop_replies, await_two_kills]
    load = Load(tables=1, bulk_tables=0, turn_seconds=60)
    report = run_chaos(
        "standalone", struck, 100, load, actors=[Players, Club], replicas=2, retry_seconds=120
    )
    assert report.problems == []
    assert report.counts["rated games"] > 0
