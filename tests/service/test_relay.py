"""Runs the relay's checks in a process of their own.

grpc.aio has one poller for a whole process, and other tests leave their event loops bound to it.
"""

import subprocess
import sys
from pathlib import Path


def test_the_relay():
    checks = Path(__file__).with_name("relay_checks.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(checks)]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
