"""What one case is: repeated rows, several rows to a case, and several cases to a row."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases_of, counted, csv_text
from tallies import refused, table, tally
from writers import WRITERS

CASES = [[f"CA{n:02}", "AB"[n % 2], int(n % 5 == 0)] for n in range(20)]
ONCE = {"A": (2, 10), "B": (2, 10)}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "dta", "parquet"])
@pytest.mark.parametrize("name", ["case_id", "CaseNumber", "cr"])
def test_copies_of_whole_rows_are_refused_by_their_identifier(tmp_path, ending, name):
    file = f"c.{ending}"
    WRITERS[ending](tmp_path / file, [[name, "group", "y"], *CASES * 3])
    message = refused(tmp_path, None, file=file)
    assert f"in every column, {name!r} included. Of 60 rows, 40 are copies" in message
    assert tally(cases_of(tmp_path, None, file=file, data={"id": name, "take": "first"})) == ONCE
    assert cases_of(tmp_path, None, file=file, data={"take": "all"}).counts.sum() == 60


def test_files_that_overlap_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text(csv_text([["id", "group", "y"], *CASES[:12]]))
    (tmp_path / "b.csv").write_text(csv_text([["", "Y", "Group", "ID"], *([7, *row[::-1]] for row in CASES[11:])]))
    assert "b.csv, line 2 repeats a.csv, line 13" in refused(tmp_path, None, data={"file": ["a.csv", "b.csv"]})


def test_like_rows_are_no_copies_without_an_identifier_of_cases(tmp_path):
    rows = [[n % 13, *row[1:]] for n, row in enumerate(CASES * 20)]
    for name, main in (("trial_id", {}), ("age", {}), ("case_id", {"cluster": "case_id"})):
        assert cases_of(tmp_path, csv_text([[name, "group", "y"], *rows]), main=main).counts.sum() == 400
    assert cases_of(tmp_path, table("id,group,y", "1,A,1", (",B,0", 2), ("NULL,B,0", 2))).counts.sum() == 5


CHARGES = table(
    "case_id,rank,filed,group,y",
    "a,2,1/20/2020,A,0",
    "b,1,1/5/2020,B,1",
    "a,10,12/1/2019,A,1",
    "A ,,,A,0",
    "b,3,1/6/2020,B,0",
    "c,,,B,1",
)


@pytest.mark.parametrize(
    ("take", "events"),
    [
        ("first", [0, 1, 1]),
        ("last", [0, 0, 1]),
        ({"highest": "rank"}, [1, 0, 1]),
        ({"lowest": "rank"}, [0, 1, 1]),
        ({"lowest": "filed"}, [1, 1, 1]),
    ],
)
def test_take(tmp_path, take, events):
    cases = cases_of(tmp_path, CHARGES, data={"id": "case_id", "take": take})
    assert tally(cases) == {"A": (events[0], 1), "B": (events[1] + events[2], 2)}
    assert (cases.flow[1].step, cases.flow[1].removed, len(cases.incomplete.counts)) == ("take", 3, 0)


def test_a_repeated_identifier_is_refused_if_declared_and_recorded_if_not(tmp_path):
    message = refused(tmp_path, CHARGES, data={"id": "case_id"})
    assert "line 4, column 'case_id': 'a' is the same case as at cases.csv, line 2. Say which row" in message
    found = cases_of(tmp_path, CHARGES.replace("A ,", "a,")).flow[0].repeated
    assert (found.column, found.rows, found.distinct) == ("case_id", 6, 3)
    assert "line 7, column 'rank': '' identifies no case" in refused(
        tmp_path, CHARGES, data={"id": "rank", "keep": {"group": "B"}}
    )


def test_identifiers_that_a_spreadsheet_rounded_are_not_taken_for_one_case(tmp_path):
    text = table("id,group,y", "1.2E+15,A,1", "1.2E+15,B,0")
    assert "'1.2E+15' has lost digits" in refused(tmp_path, text, data={"id": "id", "take": "first"})


def test_a_tie_that_would_change_the_answer_needs_a_rule(tmp_path):
    text, data = table("k,rank,group,y", "a,1,A,1", "a,1,A,0", "b,1,B,0"), {"id": "k", "take": {"highest": "rank"}}
    assert "which differ in 'y'" in refused(tmp_path, text, data=data)
    assert tally(cases_of(tmp_path, text.replace("A,0", "A,1"), data=data))["A"] == (1, 1)
    assert tally(cases_of(tmp_path, text, data=data | {"take": [data["take"], "last"]}))["A"] == (0, 1)


def test_the_studys_keep_comes_before_take_and_an_analysiss_after(tmp_path):
    data, late = {"id": "case_id", "take": "first"}, {"keep": {"rank": {"from": 2}}}
    assert tally(cases_of(tmp_path, CHARGES, data=data | late)) == {"A": (0, 1), "B": (0, 1)}
    assert tally(cases_of(tmp_path, CHARGES, data=data, main=late)) == {"A": (0, 1)}


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1), st.sampled_from(["A", "B", "C", ""]), st.integers(0, 1)))
)
def test_each_case_is_complete_or_incomplete_or_of_another_level_just_once(tmp_path_factory, rows):
    rows = [(9, 0, "A", 1), (9, 1, "B", 0), (8, 0, "C", 0), *rows]
    frame = pd.DataFrame(rows, columns=["court", "no", "group", "y"])
    data = {"id": ["court", "no"], "take": "last", "keep": {"group": ["A", "B"]}}
    cases = cases_of(tmp_path_factory.mktemp("take"), frame.to_csv(index=False), data=data, main={"focus": "group"})
    preferred = frame.assign(tier=frame.group.map({"A": 2, "B": 2, "": 1, "C": 0})).sort_values("tier", kind="stable")
    one_each = preferred.drop_duplicates(["court", "no"], keep="last").sort_index()
    assert cases.events.tolist() == one_each.y[one_each.tier == 2].tolist()
    assert cases.incomplete.outcome.tolist() == one_each.y[one_each.tier == 1].tolist()
    assert cases.incomplete.other_levels == {"group": (one_each.tier == 0).sum()}


OUT_OF = {"events": "hits", "out_of": "stops"}


def test_events_out_of_a_total_are_the_same_as_a_table_of_counts(tmp_path):
    text = table("group,stops,hits", "A,1000,80", "B,2000,60", "C,5,0", ",10,4", "B,7,", "A,0,0")
    cases = cases_of(tmp_path, text, outcome=OUT_OF, main={"focus": "group"})
    long = cases_of(tmp_path, counted({"A": (80, 1000), "B": (60, 2000), "C": (0, 5)}))
    assert tally(cases) == tally(long) == {"A": (80, 1000), "B": (60, 2000), "C": (0, 5)}
    assert [(step.rows, step.cases) for step in cases.flow] == [(6, 3022), (5, 3015), (4, 3005)]
    rest = cases.incomplete
    assert list(zip(rest.variables["group"].values, rest.outcome, rest.counts, strict=True)) == [
        (-1, 1, 4),
        (-1, 0, 6),
        (1, -1, 7),
    ]
    assert [(one.level, one.cases, one.missing) for one in cases.missingness[:2]] == [
        ("no", 2871, {"group": 6}),
        ("yes", 144, {"group": 4}),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,5,6", "'6' is more than the row's 5 under 'stops'"),
        ("B,0,1", "'1' is more than the row's 0"),
        ("B,5,0.4", "'0.4' is not a count"),
        ("B,,1", "column 'stops': '' is not a count"),
        ("B,50,<5", "'<5' is not a number"),
    ],
)
def test_impossible_counts_are_refused(tmp_path, row, message):
    assert message in refused(tmp_path, table("group,stops,hits", "A,10,1", row), outcome=OUT_OF)
