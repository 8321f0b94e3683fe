import os

import numpy as np
import openpyxl
import pytest
from pypdf import PdfReader
from scipy.special import expit
from support import csv_text, run, write_study

import analysis
from analysis.questions.similar.assembly import similar_cases
from analysis.report.exhibits.annex import annex_exhibits
from analysis.study.loader import load_study

VARIABLES = {"group": {"type": "category", "describe": "{} people"}, "age": "number", "armed": "binary"}


def rows_with(outcome=lambda y: y):
    rng, size = np.random.default_rng(0), 3_000
    first, age, armed = rng.random(size) < 0.5, rng.integers(20, 60, size), rng.integers(2, size=size)
    y = rng.random(size) < expit(-2 + 1.5 * first + 0.05 * (age - 40) + armed)
    rows = [[f"P{n}", "A" if first[n] else "B", age[n], armed[n], outcome(int(y[n]))] for n in range(size)]
    return [*rows, ["=open", "B", 50, 1, ""], ["old", "B", 95, 0, 1], ["vague", "A", "", 1, 0]]


def study_of(folder, rows):
    cases = csv_text([["id", *VARIABLES, "y"], *rows])
    return write_study(folder, cases, VARIABLES, data={"id": "id"}, main={"focus": "group"})


def annex(folder, case, rows=None):
    return similar_cases(load_study(study_of(folder, rows or rows_with())), [case], None, 5)[1]


def test_an_open_case_gets_its_chances_and_every_tie_whatever_their_outcomes(tmp_path):
    found, flipped = annex(tmp_path, "=open"), annex(tmp_path, "=open", rows_with(lambda y: 1 - y))
    assert found.subject.outcome is None
    for group, other, truth in zip(found.groups, flipped.groups, expit([1.0, -0.5]), strict=True):
        twins = [row for row in rows_with()[:-3] if row[1:4] == [group.level, 50, 1]]
        assert [case.identifier for case in group.cases] == [row[0] for row in twins] and len(twins) > 5
        assert [case.identifier for case in other.cases] == [row[0] for row in twins]
        assert (group.events, group.close) == (sum(row[4] for row in twins), len(twins))
        assert abs(group.chance.estimate - truth) < 3.5 * group.chance.sd


def test_a_case_is_not_its_own_comparator_and_one_with_none_near_is_told_so(tmp_path):
    found = annex(tmp_path, "OLD")
    assert {case.values["age"] for group in found.groups for case in group.cases} == {59}
    assert found.groups[0].cases[0].distance == pytest.approx((95 - 59) / found.scales["age"])
    out = analysis.similar(tmp_path / "study.yml", "old", tmp_path / "annex.pdf")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(out).pages]
    assert all("CONFIDENTIAL" in page for page in pages)
    assert pages[0].count("None of them is close") == 2 and "No outcome plays any part" in " ".join(pages)
    assert out.stat().st_mode & 0o077 == 0 or os.name == "nt"
    assert analysis.similar(tmp_path / "study.yml", "P1", out) == out


@pytest.mark.parametrize("groups", ["AB", "BA"])
def test_the_close_are_counted_apart_from_the_rest_of_the_most_similar(tmp_path, groups):
    """Each group has five who are like the subject but for arms, which alone put a case too far to be close."""
    arms_and_outcomes = ([(1, 1), (1, 0), (0, 1), (0, 1), (0, 1)], [(1, 1), (1, 1), (1, 0), (1, 0), (0, 1)])
    people = [(group, 30, *one) for group, five in zip(groups, arms_and_outcomes, strict=True) for one in five]
    people += [(group, 60, 0, n % 3 == 0) for group in groups for n in range(20)]
    rows = [[f"P{n}", *one[:3], int(one[3])] for n, one in enumerate(people)] + [["open", "A", 30, 1, ""]]
    results, found = similar_cases(load_study(study_of(tmp_path, rows)), ["open"], None, 5)
    counts = {one.level: (len(one.cases), one.events, one.close, one.close_events) for one in found.groups}
    assert counts == {groups[0]: (5, 4, 2, 1), groups[1]: (5, 3, 4, 2)}
    assert {one.text for one in annex_exhibits(results, found, 5).texts["nearest"]} == {
        f"Among {groups[0]} people, 4 of the 5 most similar had the outcome “y: 1”. Only 2 are close, of whom 1 did.",
        f"Among {groups[1]} people, 3 of the 5 most similar had the outcome “y: 1”. Only 4 are close, of whom 2 did.",
    }


def test_a_missing_control_is_not_compared_and_gives_no_chance(tmp_path):
    found = annex(tmp_path, "vague")
    assert (found.lacking, [group.chance for group in found.groups]) == (["age"], [None, None])


def test_the_workbook_is_marked_and_keeps_text_as_text(tmp_path):
    study = study_of(tmp_path, rows_with())
    for _ in range(2):
        assert run("similar", study, "--case", "=open", "--out", tmp_path / "annex.xlsx").exit_code == 0
    book = openpyxl.load_workbook(tmp_path / "annex.xlsx")
    assert all("Confidential" in sheet["A1"].value for sheet in book)
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert "=open" in [cell.value for cell in cells] and "f" not in {cell.data_type for cell in cells}


@pytest.mark.parametrize(
    ("case", "out", "message"),
    [
        ("nobody", "a.xlsx", "No case has 'nobody' under 'id'"),
        ("P1", "a.csv", "a .pdf or an .xlsx"),
        ("P1", "site/tables/a.xlsx", "inside the site"),
        ("P1", "mine.xlsx", "is no annex"),
    ],
)
def test_it_never_enters_a_site_or_replaces_another_file(tmp_path, case, out, message):
    (tmp_path / "site" / "tables").mkdir(parents=True)
    (tmp_path / "site" / ".skeptic-files").touch()
    openpyxl.Workbook().save(tmp_path / "mine.xlsx")
    study, before = study_of(tmp_path, rows_with()), (tmp_path / "mine.xlsx").read_bytes()
    result = run("similar", study, "--case", case, "--out", tmp_path / out)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert (tmp_path / "mine.xlsx").read_bytes() == before and not list(tmp_path.rglob("a.*"))
