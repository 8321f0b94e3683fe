"""A report built from `results.json` alone."""

import json

import pytest
import sites
from support import ROOT, counted, run, write_study

import analysis
from analysis.questions import fitting


def test_stored_results_give_the_same_site_with_no_data_and_no_fit(tmp_path, monkeypatch):
    cells = {(level, age): (5 + (age - 3) ** 2 * 8, 90) for level in "AB" for age in range(1, 6)} | {
        ("A", 3): (75, 400)
    }
    variables = {"group": "category", "age": "number"}
    study = write_study(tmp_path, counted(cells, variables), variables, main={"focus": ["group"]}, paper="a4")
    first = analysis.render(study, tmp_path / "first")
    (tmp_path / "cases.csv").unlink()
    study.unlink()
    monkeypatch.setattr(fitting, "fit_study", pytest.fail)
    assert run("render", first / "results.json", "--out", tmp_path / "second").exit_code == 0
    assert sites.files_of(tmp_path / "second") == sites.files_of(first)
    assert (first / "figures" / "main-curve-group-age.svg").exists()


def test_results_of_format_1_render_and_say_so(tmp_path):
    site = analysis.render(ROOT / "tests" / "results" / "format-1" / "rich" / "results.json", tmp_path / "out", "html")
    assert "made before the safeguards existed" in (site / "index.html").read_text("utf-8")


def test_results_of_format_2_render_and_say_so(tmp_path):
    site = analysis.render(ROOT / "tests/results/format-2/clustered/results.json", tmp_path / "out", "html")
    assert any("made by an earlier release" in page.read_text("utf-8") for page in site.rglob("methods.html"))


def test_results_that_lack_a_record_are_the_users_error(tmp_path, florida):
    records = [one for one in florida.document["estimates"] if one["quantity"] != "risk_ratio"]
    (tmp_path / "edited.json").write_text(json.dumps(florida.document | {"estimates": records}))
    result = run("render", tmp_path / "edited.json", "--out", tmp_path / "out")
    assert (result.exit_code, "do not hang together" in result.stderr) == (2, True)
