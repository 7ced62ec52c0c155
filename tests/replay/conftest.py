from functools import partial

import pytest

from tests.cli.command import run_here


@pytest.fixture
def replay(capsys, monkeypatch):
    monkeypatch.delenv("CARDTABLE_TOKEN", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return partial(run_here, capsys, "replay")
