import ntpath
import shlex
import subprocess
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, counted, run, write_study

import analysis
from analysis.system.portable import command_line, path_from


@pytest.mark.parametrize("name", ["my study.yml", "O'Brien.yml", "a&b (2).yml", "a,b.yml"])
def test_an_awkward_name_gets_the_double_quotes_that_every_shell_knows(name):
    assert command_line(["skeptic", "render", name, "--trust"]) == f'skeptic render "{name}" --trust'


@given(st.lists(st.text("a é$`\\!\"'%&;*~#\n"), min_size=1))
def test_sh_reads_back_the_same_words(words):
    said = subprocess.run(["sh", "-c", f"printf '%s\\0' {command_line(words)}"], capture_output=True, check=True)
    assert said.stdout.decode().split("\0")[:-1] == words == shlex.split(command_line(words))


def test_a_file_on_another_drive_gets_its_whole_path(monkeypatch):
    class OnWindows(PureWindowsPath):
        def resolve(self):
            return self

    monkeypatch.setattr("analysis.system.portable.relpath", ntpath.relpath)
    monkeypatch.setattr("analysis.system.portable.Path", OnWindows)
    assert path_from(OnWindows(r"C:\work\study"), OnWindows(r"D:\data\cases.csv")) == "D:/data/cases.csv"
    assert path_from(OnWindows(r"C:\work\study"), OnWindows(r"C:\work\cases.csv")) == "../cases.csv"


def test_a_checkout_on_windows_has_the_same_bytes(tmp_path):
    files = {"study.yml": b"a\nb\n", "page.qmd": b"a\nb\n", "unix.csv": b"a\nb\n", "excel.csv": b"a\r\nb\r\n"}
    for name, content in (files | {".gitattributes": (ROOT / ".gitattributes").read_bytes()}).items():
        (tmp_path / name).write_bytes(content)
    steps = "git init -q; git config core.autocrlf true; git add -A; git checkout-index -a --prefix=copy/"
    subprocess.run(["sh", "-ec", steps], cwd=tmp_path, check=True)
    assert {name: (tmp_path / "copy" / name).read_bytes() for name in files} == files


def test_the_commands_that_init_and_the_results_give_are_portable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path, counted({"A": (30, 60), "B": (12, 60)}))
    advice = run("init", "cases.csv", "--outcome", "y", "--event", 1, "--out", "my study.yml").stdout
    assert 'skeptic render "my study.yml"' in advice
    assert analysis.fit("my study.yml").document["provenance"]["command"] == 'skeptic render "my study.yml"'
