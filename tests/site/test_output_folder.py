"""Putting a finished site into the output folder. The sites here are a few made-up files."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from processes import finished
from sites import files_of

from analysis import InputError
from analysis.report.site.output import MANIFEST, refuse_foreign, replace_output

# Between the two, a file becomes a folder, a folder a file, and one of each goes.
EARLIER = {"index.html": "1", "report.pdf": "1", "tables/a.csv": "1", "gone/deep/b": "1", "x": "1", "y/z": "1"}
LATER = {"index.html": "2", "report.pdf": "2", "tables/c.csv": "2", "x/z": "2", "y": "2" * 5_000}
REPLACE = """
import sys, pathlib
from analysis.report.site.output import replace_output
replace_output(*map(pathlib.Path, sys.argv[1:]))
"""


def written(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def everything_in(folder):
    return files_of(folder), sorted(path.relative_to(folder) for path in folder.rglob("*"))


@pytest.fixture
def out(tmp_path):
    replace_output(written(tmp_path / "earlier", EARLIER), tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def site(tmp_path):
    return written(tmp_path / "later", LATER)


def test_the_folder_itself_is_kept_with_its_mode(site, out, monkeypatch):
    out.chmod(0o700)
    before = out.stat()
    monkeypatch.chdir(out)
    replace_output(site, Path())
    assert (out.stat().st_ino, out.stat().st_mode) == (before.st_ino, before.st_mode)
    assert everything_in(Path.cwd()) == everything_in(site)


def test_a_new_folder_does_not_take_the_private_permissions_of_the_build(site, tmp_path):
    for path in [site, *site.rglob("*")]:
        path.chmod(0o700)
    replace_output(site, tmp_path / "a" / "b")
    ordinary = written(tmp_path / "ordinary", LATER)
    for name in ("", "tables", "index.html"):
        assert (tmp_path / "a" / "b" / name).stat().st_mode == (ordinary / name).stat().st_mode


def test_what_a_host_or_a_system_keeps_there_is_left_alone(site, out):
    theirs = {"CNAME": "example.org", ".git/HEAD": "ref", ".gitignore": "x", "lost+found/1": "", "gone/.DS_Store": ""}
    written(out, theirs)
    for _ in range(2):
        replace_output(site, out)
        assert files_of(out) == files_of(site) | {name: text.encode() for name, text in theirs.items()}


def test_a_mount_point_can_be_the_output(site, tmp_path):
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    (out := tmp_path / "disk").mkdir()
    if not shutil.which("unshare") or subprocess.run([*unshare, f"mount -t tmpfs none {out}"], check=False).returncode:
        pytest.skip("this system does not let a test mount a disk of its own")
    steps = 'mount -t tmpfs none "$3"; "$0" -c "$1" "$2" "$3"; "$0" -c "$1" "$2" "$3"; diff -r "$2" "$3"'
    assert subprocess.run([*unshare, steps, sys.executable, REPLACE, site, out], check=False).returncode == 0


def test_a_copy_that_runs_out_of_room_changes_nothing(site, out, tmp_path):
    before = everything_in(out)
    for folder in (out, tmp_path / "new"):
        done = finished(site, folder, code=REPLACE, largest_file=1_000)
        assert f"InputError: {folder}: File too large. Make room" in done.stderr
    assert everything_in(out) == before
    assert not (tmp_path / "new").exists()


def fail_at(step, patch, error, for_good=False):
    replace, steps = os.replace, itertools.count()

    def failing(source, target):
        if (now := next(steps)) == step or (for_good and now > step):
            raise error
        replace(source, target)

    patch.setattr(os, "replace", failing)


@pytest.mark.parametrize("step", range(len(EARLIER) + len(LATER) + 1))
@pytest.mark.parametrize("error", [OSError(5, "Input/output error"), KeyboardInterrupt()], ids=["failed", "stopped"])
def test_a_swap_that_stops_at_any_step_is_undone(site, out, monkeypatch, step, error):
    before = everything_in(out)
    fail_at(step, monkeypatch, error)
    with pytest.raises(InputError if isinstance(error, OSError) else KeyboardInterrupt):
        replace_output(site, out)
    assert everything_in(out) == before


@pytest.mark.parametrize("step", range(len(EARLIER) + len(LATER) + 1))
def test_a_swap_that_could_not_be_undone_is_undone_by_the_next_render(site, out, monkeypatch, step):
    before = everything_in(out)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        fail_at(step, patch, KeyboardInterrupt(), for_good=True)
        replace_output(site, out)
    refuse_foreign(out)
    assert everything_in(out) == before


def test_a_manifest_cannot_reach_outside_the_folder(site, out, tmp_path):
    written(tmp_path, {"mine.txt": "mine"})
    with (out / MANIFEST).open("a") as manifest:
        manifest.write(f"../mine.txt\n{tmp_path}/mine.txt\n")
    replace_output(site, out)
    assert (tmp_path / "mine.txt").read_text() == "mine"


def test_a_workbook_that_is_open_in_excel_is_to_be_closed(out):
    written(out, {"~$tables.xlsx": ""})
    with pytest.raises(InputError, match=r"~\$tables.xlsx: Excel or Word .* Close it"):
        refuse_foreign(out)


def test_a_pdf_that_windows_holds_open_is_to_be_closed(out, monkeypatch):
    class InUse(PermissionError):
        winerror = 32

    def rename(source, _target):
        if Path(source).name == "report.pdf":
            raise InUse(13, "The process cannot access the file")

    monkeypatch.setattr(os, "rename", rename)
    with pytest.raises(InputError, match=r"report.pdf: another program has this file open. Close it"):
        refuse_foreign(out)


def test_a_folder_that_cannot_be_made_is_refused_before_the_build(out):
    with pytest.raises(InputError, match=r"index.html: this is a file"):
        refuse_foreign(out / "index.html" / "deeper")
