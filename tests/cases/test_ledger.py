"""The numbers in the file, left out and counted, against pandas."""

import numpy as np
import pandas as pd
import pytest
import support
from support import cases_of, csv_text, words, write_study
from tallies import refused, table, tally, tally_of
from writers import WRITERS

import analysis
from analysis.cases.read import delimited
from analysis.results.schema.cases import Account, Kept


@pytest.mark.parametrize("seed", range(60))
def test_every_case_is_counted_or_lost_once(tmp_path, seed):
    rng = np.random.default_rng(seed)
    size, by_person, counted = rng.integers(80, 300), seed % 3 > 0, seed % 2
    frame = pd.DataFrame({"person": rng.integers(1, size // 2, size), "entry": rng.permutation(size)})
    choices = {"year": ["2019", "2020", "2021", ""], "court": ["N", "S", "S", ""], "age": ["20", "30", "40", ""]}
    for name, values in (choices | {"group": ["A", "A", "B", "B", ""], "y": ["0", "0", "1", "1", ""]}).items():
        frame[name] = rng.choice(values, size)
    frame["n"] = 1 + frame.person % 5 * counted
    data = {"keep": {"year": {"from": 2020}, "court": {"not": "N"}}} | ({"count": "n"} if counted else {})
    data |= {"id": "person", "take": {"highest": "entry"}} if by_person else {}
    cases = cases_of(tmp_path, frame.to_csv(index=False), data=data, main={"keep": {"age": {"to": 30}}})

    key, expected, left = "person" if by_person else "entry", [], frame
    for name, passing in (("year", ["2020", "2021"]), ("court", ["S"]), ("age", ["20", "30"])):
        if name == "age":
            left = left.sort_values("entry").drop_duplicates(key, keep="last")
        before, left = left, left[left[name].isin(passing)]
        lost = before[~before[key].isin(left[key])]
        expected.append(tuple(rows.drop_duplicates(key).n.sum() for rows in (lost, lost[lost[name] == ""])))
    complete, account = left[(left.group != "") & (left.y != "")], Account.of(cases.flow)
    assert [(step.lost, step.lost_unknown) for step in cases.flow if isinstance(step, Kept)] == expected
    assert (account.read, account.eligible) == (frame.drop_duplicates(key).n.sum(), left.n.sum())
    assert account.incomplete == left.n.sum() - complete.n.sum()
    assert {level: found for level, found in tally(cases).items() if found[1]} == tally_of(
        complete.astype({"y": int}), "n"
    )


def test_people_and_rows_in_words(tmp_path):
    rows = [f"{n},{year},{'AB'[n % 2]},{n % 3 % 2}" for n in range(1, 21) for year in (2020, 2021)]
    text = table("k,year,group,y", *rows, ("21,2020,A,1", 2), "22,,A,0", "23,,B,0")
    data = {"keep": {"year": {"not": 2020}}, "id": "k", "take": "first"}
    results = analysis.fit(write_study(tmp_path, text, data=data, unit=["person", "people"]), challenges=False)
    assert words(results, "main-counted") == (
        "Of 23 people in the file, 20 are counted. 21 further rows on the same people are set aside. "
        "The study leaves out 1 where year is 2020 and 2 where it is unknown."
    )
    assert [list(row.values())[1:] for row in support.table(results, "main-flow")[:2]] == [
        ["—", "44", "—", "23"],
        ["24", "20", "3", "20"],
    ]


def test_every_caution_of_the_ledger_is_worded(tmp_path):
    rows = [
        f"{k},{group},{y},{n}" for k, group, y, n in zip("aAbbcd??", "AAABABAB", "01101001", "2345*678", strict=True)
    ]
    data = {"id": "k", "take": "first", "missing": "*", "missing_in": {"k": "?"}}
    study = write_study(tmp_path, table("k,group,y,n", *rows), data=data, main={"focus": "group"})
    said = words(analysis.fit(study, challenges=False), "main-cautions")
    for sentence in (
        "1 row that the study keeps has no count",
        "2 rows have no known k",
        "are merged",
        "differ in group",
    ):
        assert sentence in said


HEADER = ["day", "offence", "group", "y"]


def page(number, first):
    cells = [[f"2020-0{number}-{n + 10}", ["Speeding", "No lights"][n % 2], "AB"[n % 2], n % 3 % 2] for n in range(12)]
    return [row[first:] for row in cells]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("padded", [True, False])
def test_a_printed_reports_headings_and_feet_are_not_cases(tmp_path, ending, first, padded):
    rows = []
    for number, station in enumerate(["Ash Police", "Birch Police", "Cedar Police"], 1):
        rows += [["Tickets by station", f"Run {number} May"], [station], HEADER[first:], *page(number, first)]
        rows += [["Subject to change"], [f"Page {number} of 3"]]
    WRITERS[ending](tmp_path / f"c.{ending}", [row + [""] * (4 - first - len(row)) * padded for row in rows])
    cases = cases_of(tmp_path, None, file=f"c.{ending}")
    assert (cases.flow[0].cases, tally(cases)) == (36, {"A": (6, 18), "B": (6, 18)})


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_sections_heading_is_no_case(tmp_path, monkeypatch, first, in_bulk):
    monkeypatch.setattr(delimited, "_WORTH_PANDAS", 0 if in_bulk else 10**9)
    rows = [HEADER[first:], *page(1, first) * 10, ["North District", "", "", ""][: 4 - first], *page(2, first)]
    assert cases_of(tmp_path, csv_text(rows)).flow[0].cases == 132


def test_a_case_of_which_little_is_known_is_still_a_case(tmp_path):
    names = [f"Name {letter},A,{n % 2}" for n, letter in enumerate("abcdefgh")]
    assert cases_of(tmp_path, table("who,group,y", "Name x,,", *names, "Name y,,", ",B,")).flow[0].cases == 11
    assert cases_of(tmp_path, table("group,x,y", ("A,1,1", 9), "Native American,,", "B,1,0")).flow[0].cases == 11
    assert "the row has 1 cells" in refused(tmp_path, table("who,group,y", *names, "Name z"))
