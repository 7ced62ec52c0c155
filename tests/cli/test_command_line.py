"""The command as a whole: help, subcommands, and the flags of `serve`."""

import subprocess
import sys

import pytest

from cardtable.cli.main import SUBCOMMANDS
from cardtable.server.flags import misspelt_variables
from cardtable.server.settings_command import settings_command
from tests.cli.command import run_here


@pytest.mark.parametrize("asked", ["--help", "-h", "help"])
def test_the_help_lists_every_subcommand(capsys, asked):
    status, out, _ = run_here(capsys, asked)
    assert status == 0
    assert all(f"\n  {name} " in out for name in SUBCOMMANDS)


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_every_subcommand_loads(capsys, name):
    status, out, _ = run_here(capsys, *name.split(), "-h")
    assert status == 0
    assert out.startswith(f"Usage: cardtable {name} [OPTIONS]")


def test_a_misspelt_subcommand_gets_a_suggestion(capsys):
    status, _, err = run_here(capsys, "srve")
    assert status == 2
    assert "Did you mean 'serve'" in err


@pytest.mark.slow
def test_serve_loads_no_other_subcommand():
    script = (
        "import atexit, sys; from cardtable.cli.main import main; "
        "atexit.register(lambda: print(*sys.modules)); main(['serve', '--workers=0'])"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    loaded = set(ended.stdout.split())
    assert "cardtable.server.serve" in loaded
    assert not loaded & {"scipy", "numba", "jinja2", "cardtable.tournament", "cardtable.client"}


def test_scipy_is_loaded_only_when_figures_are_worked_out():
    script = "import sys, cardtable.cli.bot, cardtable.cli.tournament; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "cardtable.tournament.stats.elo" in loaded
    assert not loaded & {"scipy.optimize", "scipy.sparse", "scipy.special", "numba"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--redis-pasword=hunter2", "did you mean --redis-password"),
        ("--max-memory-store-mb 64", "did you mean --max-data-file-mb"),
        ("--redis-pass hunter2", "no flag --redis-pass"),
        ("--api-keys one hunter2", "a value has no flag"),
        ("--api-keys --redis-password=hunter2", "--api-keys needs a value"),
        ("--redis-password -hunter2", "--redis-password=VALUE"),
    ],
)
def test_serve_refuses_stray_arguments_without_quoting_them(capsys, arguments, words):
    status, out, err = run_here(capsys, "serve", "--workers=0", *arguments.split())
    assert status == 2
    assert words in err
    assert "hunter2" not in out + err


def test_a_variable_that_is_no_setting_is_matched_with_the_likely_one(monkeypatch):
    for name in ("MAX_MEMORY_STORE_MB", "REDIS_URI", "HTTP_PORT", "SERVICE_HOST"):
        monkeypatch.setenv(f"CARDTABLE_{name}", "1")
    assert misspelt_variables() == {
        "CARDTABLE_MAX_MEMORY_STORE_MB": "CARDTABLE_MAX_DATA_FILE_MB",
        "CARDTABLE_REDIS_URI": "CARDTABLE_REDIS_URL",
    }


def test_only_the_flags_given_are_passed_on_and_the_last_of_a_kind_wins():
    given = {}
    arguments = ["--workers=2", "--workers", "-3", "--api-keys=", "--redis-password=-x"]
    settings_command(given.update)(arguments, standalone_mode=False)
    assert given == {"workers": "-3", "api_keys": "", "redis_password": "-x"}
