"""How make looks after .venv. Stand-ins play other Pythons and pip, so nothing is installed."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.install.environments import CHECKOUT

pytestmark = pytest.mark.slow

# This interpreter, but reporting another version, and making venvs that are just itself.
STAND_IN = """#!{executable}
import pathlib, shutil, sys

sys.version_info, sys.version = {version}, "{version}"
match sys.argv[1:]:
    case ["-c", code]:
        exec(code)
    case ["-m", "venv", "--clear", folder]:
        shutil.rmtree(folder, ignore_errors=True)
        pathlib.Path(folder, "bin").mkdir(parents=True)
        pathlib.Path(folder, "bin/python").symlink_to(pathlib.Path(__file__).resolve())
        pathlib.Path(folder, "pyvenv.cfg").touch()
    case ["-m", "pip", *arguments]:
        print("pip", arguments[-1])
        sys.exit(arguments[-1] == "numba" and not {has_numba})
"""


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "scripts").mkdir()
    for name in ("Makefile", "pyproject.toml", "constraints.txt", "scripts/make-venv"):
        shutil.copy(CHECKOUT / name, tmp_path / name)
    return tmp_path


def python(clone, version, has_numba=True):
    path = clone / "python{}.{}".format(*version)
    path.write_text(
        STAND_IN.format(executable=sys.executable, version=version, has_numba=has_numba)
    )
    path.chmod(0o755)
    return f"PYTHON={path}"


def set_up(clone, *variables):
    command = ["make", "-s", ".venv/.run", *variables]
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("version", "fault"), [((2, 7), "too old"), ((3, 10), "too old"), ((3, 15), "too new")]
)
def test_an_unsuitable_python_is_named_before_anything_is_built(clone, version, fault):
    made = set_up(clone, python(clone, version))
    assert made.returncode != 0
    assert "is Python {}.{}, which is {}".format(*version, fault) in made.stderr
    assert not (clone / ".venv").exists()


def test_a_mistyped_python_is_named_and_the_venv_is_kept(clone):
    set_up(clone, python(clone, (3, 11)))
    assert "pyhton3 does not run" in set_up(clone, "PYTHON=pyhton3").stderr
    assert (clone / ".venv/.run").exists()


def test_only_another_interpreter_rebuilds_the_venv(clone):
    assert "pip ." in set_up(clone, python(clone, (3, 11))).stdout
    (clone / ".venv/leftover").touch()
    (clone / "alias").symlink_to("python3.11")
    for same in ([], [f"PYTHON={clone}/python3.11"], [f"PYTHON={clone}/alias"]):
        made = set_up(clone, *same)
        assert (made.returncode, made.stdout, made.stderr) == (0, "", "")

    assert "pip ." in set_up(clone, python(clone, (3, 14))).stdout
    assert not (clone / ".venv/leftover").exists()


def test_it_goes_on_without_numba_and_says_so(clone):
    made = set_up(clone, python(clone, (3, 14), has_numba=False))
    assert made.returncode == 0
    assert "search bots are left out" in made.stderr
