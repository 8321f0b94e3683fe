import os
import signal

import pytest
import sites
from processes import PATIENCE, finished, stand_in_quarto, started
from support import ROOT, counted, run, write_study

import analysis
from analysis.report.tables.downloads import write_workbook

CELLS = {"A": (30, 60), "B": (12, 60)}


def test_a_new_render_has_new_numbers_and_no_stale_page(tmp_path):
    out = analysis.render(write_study(tmp_path, counted(CELLS), main={"focus": ["group"]}), tmp_path / "out", to="html")
    before = analysis.load(out / "results.json").document
    assert (out / "challenges-main.html").exists()
    assert not (out / "report.pdf").exists()
    sites.assert_no_broken_link(out)
    analysis.render(write_study(tmp_path, counted(CELLS | {"B": (13, 60)})), out, to="pdf", paper="a4")
    after = analysis.load(out / "results.json").document
    assert after["provenance"]["data"] != before["provenance"]["data"]
    assert "13 of 60" in "".join(sites.pdf_pages(out)).replace("\u00a0", " ")
    assert not list(out.rglob("*.html"))


@pytest.mark.parametrize("out", [".", "mine", "mine/notes.txt"])
def test_a_folder_of_the_users_own_is_refused(tmp_path, out):
    study = write_study(tmp_path, counted(CELLS))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("mine")
    (tmp_path / "mine" / ".skeptic-files").write_text("index.html\n")
    before = sites.files_of(tmp_path)
    assert run("render", study, "--out", tmp_path / out).exit_code == 2
    assert sites.files_of(tmp_path) == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_an_interrupted_render_leaves_the_earlier_output_and_no_litter(tmp_path, monkeypatch, number):
    study, out, scratch = write_study(tmp_path, counted(CELLS)), tmp_path / "out", tmp_path / "scratch"
    for folder in (out, scratch):
        folder.mkdir()
    (out / "index.html").write_text("earlier")
    (out / ".skeptic-files").write_text("index.html\n")
    # It makes a temporary file, says when it has started, and then waits.
    slow = stand_in_quarto(tmp_path, f"mktemp; echo $$ > {tmp_path}/started; exec sleep 600")
    os.mkfifo(tmp_path / "started")
    monkeypatch.setenv("SKEPTIC_QUARTO", str(slow))
    monkeypatch.setenv("TMPDIR", str(scratch))
    with started("render", study, "--out", out, "--to", "html") as process:
        quarto = int((tmp_path / "started").read_text())
        process.send_signal(number)
        assert process.wait(PATIENCE) == 128 + number
    assert ((out / "index.html").read_text(), list(scratch.iterdir())) == ("earlier", [])
    with pytest.raises(ProcessLookupError):
        os.kill(quarto, 0)


@pytest.mark.parametrize("room", [2_000, 400_000], ids=["for the theme", "for the fonts"])
def test_a_temporary_folder_with_no_room_is_named(tmp_path, monkeypatch, room):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    done = finished("render", write_study(tmp_path, counted(CELLS)), "--out", tmp_path / "out", largest_file=room)
    assert done.returncode == 2
    assert all(text in done.stderr for text in (str(tmp_path), "File too large. Make room")), done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cases.csv", "study.yml"]


def test_a_workbook_that_cannot_be_written_fails_as_any_other_file_does(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_workbook({}, "Title", tmp_path / "absent" / "tables.xlsx")


def test_a_label_that_no_font_can_print_is_named(tmp_path):
    result = run(
        "render",
        write_study(tmp_path, counted({"A\U0010fffd": (3, 9), "B": (1, 9)})),
        "--out",
        tmp_path / "out",
        "--to",
        "pdf",
    )
    assert (result.exit_code, "'A\\U0010fffd' (U+10FFFD)" in result.stderr) == (2, True), result.stderr


def test_a_jury_study_gets_its_report(tmp_path):
    out = analysis.render(ROOT / "data" / "flowers" / "study.yml", tmp_path / "out")
    assert sites.assert_pdf_holds_every_table(out) == 7
    sites.assert_no_broken_link(out)


def test_each_page_keeps_its_own_footnotes_and_links_in_the_pdf(tmp_path):
    study = write_study(tmp_path, counted(CELLS), pages=["a.qmd", "more/b.qmd"])
    (tmp_path / "more").mkdir()
    (tmp_path / "a.qmd").write_text("One[^1], and [on](more/b.qmd).\n\n[^1]: First note.\n")
    (tmp_path / "more" / "b.qmd").write_text("Two[^1].\n\n[^1]: Second note.\n")
    out = analysis.render(study, tmp_path / "out", trust=True)
    assert all(note in "".join(sites.pdf_pages(out)) for note in ("First note", "Second note"))
    sites.assert_no_broken_link(out)
    for page, address in [("a.qmd", "a"), ("more/b.qmd", "b")]:
        (tmp_path / page).write_text(f"[Here][1].\n\n[1]: https://example.org/{address}\n")
    with pytest.raises(analysis.InputError, match="link label"):
        analysis.render(study, out, trust=True)
