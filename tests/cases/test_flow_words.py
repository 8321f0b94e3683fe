"""Each step from the files to the cases, as the report words it."""

import html
import re

import pytest
import support
from support import csv_text, record, words, write_study
from tallies import table
from writers import frame, workbook

import analysis
from analysis.report.exhibits.wording import phrases
from analysis.results.schema.cases import Blank, OtherThan, Range


def fit(folder, *arguments, **keys):
    return analysis.fit(write_study(folder, *arguments, **keys), challenges=False)


def steps(results):
    return [(next(iter(row.values())), row["Cases left"]) for row in support.table(results, "main-flow")]


@pytest.mark.parametrize(
    ("items", "text"),
    [
        ([Range(dates=False, at_least="-30", at_most="30")], "from −30 to 30"),
        ([Range(dates=False, at_least="0", below="5")], "at least 0 and below 5"),
        (["Life", Range(dates=False, above="120"), Blank()], "Life, above 120 or blank"),
        ([Range(dates=True, above="2019-01-01", at_most="2020-01-01")], "after 2019-01-01 and on or before 2020-01-01"),
        ([OtherThan(values=["Black", "White"])], "other than Black and White"),
    ],
)
def test_conditions_in_words(items, text):
    assert phrases().values(items) == text


def test_every_step_is_told(tmp_path):
    header = "case_id,rank,filed,born,race,origin,gun,bond,months"
    rows = [
        f"{n // 2},{n % 2},2020-01-0{n % 3 + 1},1990-01-02,{'BW'[n % 8 // 4]},{'HNNN '[n % 5]},{'YN'[n % 3 % 2]},"
        f"{n + 1},{[0, 5, 7][n % 3] if n != 7 else 999}"
        for n in range(40)
    ]
    for name, part in (("a.csv", rows[:20]), ("b.csv", rows[20:])):
        (tmp_path / name).write_text(table(header, *part))
    derive = {
        "group": {"first": [{"when": {"origin": "H"}, "value": "Hispanic"}, {"column": "race"}]},
        "size": {"log": "bond", "base": 10},
        "year": {"year": "filed"},
        "age": {"years": ["born", "filed"]},
        "lived": {"days": ["born", "filed"]},
        "both": {"combine": ["race", "origin"]},
        "grave": {"any": {"gun": "Y", "bond": {"above": 30}}},
    }
    data = {"file": ["a.csv", "b.csv"], "derive": derive, "keep": {"bond": {"to": 36}}, "id": "case_id"}
    data["as_is"] = {"months": 999}
    data["take"] = [{"highest": "rank"}, "first"]
    results = fit(tmp_path, None, data=data, outcome={"column": "months", "event": {"above": 0}})
    assert steps(results) == [
        ("Rows of 2 stacked files", "20"),
        ("bond is not at most 36", "18"),
        ("One row for each case_id: the highest rank, then the first", "18"),
        ("In all", "18"),
    ]
    assert words(results, "derived").split("The new column ")[1:] == [
        "“group” is “Hispanic” where origin is H; otherwise the value of race. "
        "In 8 rows, a missing value left one rule open, and a later rule decided. ",
        "“size” is the logarithm of bond, so a rise of 1 multiplies bond by 10. ",
        "“year” is the year of filed. ",
        "“age” is the number of whole years from born to filed. ",
        "“lived” is the number of days from born to filed. ",
        "“both” has a value for each combination of race and origin. It has no value in 8 rows. ",
        "“grave” is yes where gun is Y, or bond is above 30. It is no where none of that holds.",
    ]
    assert "“months: above 0”" in words(results, "main-overview")
    results.save(tmp_path / "results.json")
    assert analysis.load(tmp_path / "results.json").typed == results.typed


def test_hidden_rows_repeats_and_spared_cases_are_cautions(tmp_path):
    rows = [[n // 2, "AB"[n % 2], "MS" if n else None, n % 3 % 2] for n in range(12)]
    book = workbook({"Notes": [["x"]], "Cases": [["case_id", "group", "state", "y"], *rows]})
    book["Cases"].row_dimensions[3].hidden = True
    book.save(tmp_path / "c.xlsx")
    results = fit(tmp_path, None, {"group": "category", "state": "category"}, file="c.xlsx")
    assert support.table(results, "files")[0]["File"] == "c.xlsx, sheet “Cases”"
    assert "c.xlsx hides 1 of 12 rows from view" in words(results, "file-cautions")
    assert "12 rows have only 6 different values of case_id" in words(results, "main-cautions")
    assert "“state” is missing for 1 case. Since it is set aside, no case is dropped" in words(results, "main-cautions")


def test_events_out_of_a_total_give_the_odds_ratio_of_the_table(tmp_path):
    text, outcome = table("group,stops,searches", "A,1000,80", "B,2000,60"), {"events": "searches", "out_of": "stops"}
    results = fit(tmp_path, text, outcome=outcome, main={"focus": "group"})
    assert record(results, "odds_ratio", "mle", group="A")["estimate"] == pytest.approx((80 / 920) / (60 / 1940))
    assert steps(results) == [("Rows of cases.csv, each with its stops as cases", "3,000")]


def test_a_data_frame_gives_the_files_results_and_a_notebook_shows_them_as_text(tmp_path):
    label = "<b>$5 and $6</b>"
    rows = [["group", "y"], *[[label, 1]] * 30, *[[label, 0]] * 10, *[["B", 1]] * 10, *[["B", 0]] * 30]
    study = write_study(tmp_path, csv_text(rows), main={"focus": "group"}, synthetic=True)
    from_file = analysis.fit(study, challenges=False)
    (tmp_path / "cases.csv").unlink()
    results = analysis.fit(study, cases=frame(rows), challenges=False)
    assert results.typed.estimates == from_file.typed.estimates
    assert results.typed.provenance.data[0].sha256 == from_file.typed.provenance.data[0].sha256
    assert (steps(results), results.typed.provenance.settings["data"]) == ([("Rows of the DataFrame", "80")], {})
    shown = results._repr_html_()
    text = html.unescape(re.sub("<[^>]*>", "", shown))
    assert words(results, "main-findings") in text
    assert (label in text, "<b>" in shown, "<table>" in shown, "Simulated" in text) == (True, False, True, True)
    with pytest.raises(analysis.InputError, match="`cases` needs a study"):
        analysis.render(results, tmp_path / "site", cases=frame(rows))
