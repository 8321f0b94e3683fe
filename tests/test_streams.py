import os
import subprocess
import sys
from pathlib import Path

import pytest
from processes import MAIN, finished
from support import counted, write_study

needs_a_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
PRINTING = [["fit", "study.yml"], ["fit", "study.yml", "--json", "-"], ["schema"], ["--help"]]


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path, counted({"Łódź": (30, 60), "−B": (12, 60)}), main={"focus": ["group"]})


@needs_a_full_device
@pytest.mark.parametrize("arguments", PRINTING, ids=" ".join)
def test_a_full_standard_output_is_named(arguments):
    with Path("/dev/full").open("w") as full:
        done = finished(*arguments, stdout=full)
    assert done.returncode == 2
    assert done.stderr.endswith("Standard output: No space left on device. Make room on that disk, and run again.\n")


@needs_a_full_device
def test_a_full_standard_error_does_not_change_the_status():
    with Path("/dev/full").open("w") as full:
        assert finished("fit", "absent.yml", stderr=full).returncode == 2


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_do_not_stop_the_work(closing):
    command = ["sh", "-c", f'"$0" -c "$1" fit study.yml --json results.json {closing}', sys.executable, MAIN]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, Path("results.json").exists()) == (0, True), done.stderr


@pytest.mark.parametrize("arguments", PRINTING, ids=" ".join)
def test_a_reader_that_has_gone_gets_no_complaint(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = finished(*arguments, stdout=writer)
    os.close(writer)
    assert done.returncode
    assert not any(word in done.stderr for word in ("Traceback", "Broken", "Exception"))


def test_redirected_output_is_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert all(label in finished("fit", "study.yml").stdout for label in ("Łódź", "−B"))
    assert "Łódź" in finished("fit", "Łódź.yml").stderr
