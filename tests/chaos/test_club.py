"""The short form of the example backend's part in `make chaos`."""

import pytest

from tests.chaos import faults
from tests.chaos.actor import Load
from tests.chaos.club import Club
from tests.chaos.players import Players
from tests.chaos.run import run_chaos
from tests.chaos.webhook import WebhookBackend
from tests.support.ports import wait_until

pytestmark = pytest.mark.slow


def test_each_result_counts_once_and_is_posted_though_backends_fail():
    def await_two_kills(rig, chance):
        wait_until(lambda: rig.actors[-1].counts["kills of the backend"] >= 2, "two kills", 120)

    def await_a_hang(rig, chance):
        wait_until(lambda: rig.actors[1].counts["restarts of the receiver"], "a restart", 120)

    struck = [faults.kill_a_replica, faults.drop_replies, await_two_kills, await_a_hang]
    load = Load(tables=1, bulk_tables=0, turn_seconds=60)
    report = run_chaos(
        "standalone",
        struck,
        100,
        load,
        actors=[Players, WebhookBackend, Club],
        replicas=2,
        retry_seconds=120,
    )
    assert report.problems == []
    assert min(report.counts["rated games"], report.counts["results posted"]) > 0
