"""What `make` would do, asked with --dry-run in a folder whose Pythons are stand-ins."""

import os
import shutil
import subprocess

import pytest
from processes import script
from support import ROOT


def python(path, version, supported=True):
    script(path, f'case "$2" in *print*) echo {version};; *) exit {int(not supported)};; esac')


@pytest.fixture
def make(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    python(tmp_path / ".venv" / "bin" / "python", "3.12")
    for name in ("pyproject.toml", "constraints.txt", ".venv/.ready"):
        (tmp_path / name).touch()

    def run(*arguments):
        # Without the variables of the `make` that may be running these tests.
        environment = {"PATH": os.environ["PATH"]}
        return subprocess.run(["make", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_a_browser_is_installed_only_on_request_as_ci_makes_it(make):
    (request,) = (line.split()[1:] for line in (ROOT / ".ci" / "run").read_text().splitlines() if line[:4] == "make")
    unasked = make("--dry-run", "test").stdout
    assert ("pytest" in unasked, "install-browser" in unasked) == (True, False)
    assert "install-browser" in make("--dry-run", *request).stdout
    assert " ".join(["make", *request]) in (ROOT / "README.md").read_text("utf-8")


def test_check_does_all_that_test_does_but_the_slow_tests(make):
    quick, whole = (make("--dry-run", target).stdout for target in ("check", "test"))
    assert all(step in quick for step in ("ruff check", "ruff format --check", "mypy", "pytest"))
    assert quick == whole.rstrip() + " -m 'not slow'\n"


@pytest.mark.parametrize(("version", "replaced"), [("3.12", False), ("3.13", True)])
def test_naming_another_python_replaces_the_environment(make, tmp_path, version, replaced):
    python(tmp_path / "named", version)
    assert ("venv --clear" in make("--dry-run", "setup", "PYTHON=./named").stdout) == replaced


def test_an_environment_from_an_unsupported_python_is_replaced(make, tmp_path):
    assert "venv --clear" not in make("--dry-run", "setup").stdout
    python(tmp_path / ".venv" / "bin" / "python", "3.9", supported=False)
    assert "venv --clear" in make("--dry-run", "setup").stdout


def test_an_unsupported_python_is_refused_before_anything_is_replaced(make, tmp_path):
    python(tmp_path / "old", "3.9", supported=False)
    done = make("setup", "PYTHON=./old")
    assert (done.returncode, "./old is not Python 3.11" in done.stderr, "--clear" in done.stdout) == (2, True, False)
