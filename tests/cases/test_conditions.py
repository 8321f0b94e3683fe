"""Ranges, `not` and `blank`, wherever values are listed, and the blanks that may mean no."""

import pytest
from support import cases_of
from tallies import refused, table, tally

BLANK = {"blank": True}
X = table("group,x,y", "A,-3,1", "B,0,0", "A,2.5,1", "B,3,0", "A,10,1", "B,,0")


def outcome(event, **more):
    return {"column": "x", "event": event, **more}


@pytest.mark.parametrize(
    ("items", "members"),
    [
        ({"from": -3, "to": 3}, [1, 1, 1, 1, 0]),
        ({"above": -3, "below": 3}, [0, 1, 1, 0, 0]),
        ({"above": 0}, [0, 0, 1, 1, 1]),
        ([{"below": 0}, 3, {"from": 10}], [1, 0, 0, 1, 1]),
        ({"not": [0, 10]}, [1, 0, 1, 1, 0]),
        ({"not": {"from": 0, "to": 3}}, [1, 0, 0, 0, 1]),
    ],
)
def test_one_grammar_everywhere(tmp_path, items, members):
    assert cases_of(tmp_path, X, outcome=outcome(items)).events.tolist() == members
    assert cases_of(tmp_path, X, {"x": {"type": "binary", "is": items}}).variables["x"].values.tolist() == members
    kept = cases_of(tmp_path, X, {"x": "number"}, data={"keep": {"x": items}}).variables["x"].values
    assert kept.tolist() == [x for x, member in zip([-3, 0, 2.5, 3, 10], members, strict=True) if member]
    derived = cases_of(tmp_path, X, {"d": "binary"}, data={"derive": {"d": {"all": {"x": items}}}})
    assert derived.variables["d"].values.tolist() == members


def test_levels_take_conditions_and_must_not_overlap_or_leave_gaps(tmp_path):
    def levels(**named):
        return {"x": {"type": "category", "levels": named}}

    found = cases_of(tmp_path, X, levels(Low={"below": 3}, Rest={"not": {"below": 3}}, Empty=BLANK))
    assert tally(found, "x") == {"Low": (2, 3), "Rest": (1, 2), "Empty": (0, 1)}
    assert "'3' is under both 'Low' and 'Top'" in refused(tmp_path, X, levels(Low={"to": 3}, Top={"from": 3}))
    assert "'3' is not under `levels`" in refused(tmp_path, X, levels(Low={"below": 3}, Top={"above": 3}))


def test_a_word_among_numbers_must_be_placed(tmp_path):
    text = table("group,x", "A,12", "A,240", "B,Life", "B,Fine")
    assert "line 4, column 'x': 'Life' is not a number" in refused(tmp_path, text, outcome=outcome({"from": 120}))
    placed = outcome([{"from": 120}, "Life"], non_event=[{"below": 120}, "Fine"])
    assert tally(cases_of(tmp_path, text, outcome=placed)) == {"A": (1, 2), "B": (1, 2)}


def test_a_cell_that_a_range_cannot_place_matters_only_in_rows_that_are_otherwise_kept(tmp_path):
    text = table("group,x,y", "A,1,1", "A,9,0", "B,few,0")
    assert "'few' is not a number" in refused(tmp_path, text, data={"keep": {"x": {"to": 5}}})
    assert len(cases_of(tmp_path, text, data={"keep": {"x": {"to": 5}}}, main={"keep": {"group": "A"}}).counts) == 1


def test_a_slip_under_not_is_refused(tmp_path):
    text = table("group,x,y", "Black,jail,1", "White,fine,0")
    assert "Did you mean 'White'?" in refused(tmp_path, text, data={"keep": {"group": {"not": "Whte"}}})
    assert "Did you mean 'fine'?" in refused(tmp_path, text, outcome=outcome({"not": "fien"}))


def test_a_quoted_comparison_is_told_how_to_be_a_range(tmp_path):
    assert "write {below: 3} in place of < 3" in refused(tmp_path, X, outcome=outcome("< 3"))
    assert "write {from: 3}" in refused(tmp_path, X, data={"keep": {"x": ">=3"}})


def test_a_likely_missing_code_that_not_gathers_into_a_level_is_recorded(tmp_path):
    text = table("group,y", "A,1", "B,0", ("Unknown,1", 2))
    levels = {"group": {"type": "category", "levels": {"A": "A", "Other": {"not": "A"}}}}
    (found,) = cases_of(tmp_path, text, levels).flow[2].doubts
    assert (found.column, found.value, found.cases) == ("group", "Unknown", 2)


def test_a_variables_missing_code_is_not_in_a_range(tmp_path):
    text, age = table("x,y", "17,1", "30,1", "40,0", "999,0"), {"x": {"type": "number", "missing": 999}}
    cases = cases_of(tmp_path, text, age, data={"keep": {"x": {"from": 18}}}, main={"focus": "x"})
    assert (cases.flow[1].cases, cases.incomplete.counts.sum(), cases.incomplete.other_levels) == (2, 1, {"x": 1})


@pytest.mark.parametrize(("nothing", "written", "no"), [("", "{blank: true}", BLANK), ("NULL", "NULL", "NULL")])
def test_a_tick_or_nothing_is_a_question(tmp_path, nothing, written, no):
    text = table("group,x,y", ("A,Y,1", 3), (f"A,{nothing},0", 7), "B,Y,0", (f"B,{nothing},1", 9))
    message = refused(tmp_path, text, outcome=outcome("Y"))
    assert f"write `non_event: {written}`. If it means unknown, write `missing: {written}`" in message
    assert tally(cases_of(tmp_path, text, outcome=outcome("Y", non_event=no))) == {"A": (3, 10), "B": (1, 10)}
    assert tally(cases_of(tmp_path, text, outcome=outcome("Y", missing=no))) == {"A": (3, 3), "B": (1, 1)}
    for variable in ("binary", "category", {"type": "binary", "is": "Y"}, {"type": "category", "levels": ["Y", "N"]}):
        assert f"is_not: {written}`" in refused(tmp_path, text, {"x": variable})
    assert "may mean no or unknown" in refused(tmp_path, text.replace("Y", "1"), {"x": "number"})
    control = {"x": {"type": "binary", "is": "Y", "is_not": no}}
    assert tally(cases_of(tmp_path, text, control), "x") == {"no": (9, 16), "yes": (3, 4)}


def test_amounts_or_blanks_are_the_same_question(tmp_path):
    text = table("group,x", "A,50", "A,", "B,200")
    assert "may mean no or unknown" in refused(tmp_path, text, outcome=outcome({"above": 0}))
    assert tally(cases_of(tmp_path, text, outcome=outcome({"not": BLANK}))) == {"A": (1, 2), "B": (1, 1)}
    assert tally(cases_of(tmp_path, text, outcome=outcome(BLANK))) == {"A": (1, 2), "B": (0, 1)}


def test_one_stacked_file_of_ticks_is_not_hidden_by_another(tmp_path):
    (tmp_path / "a.csv").write_text(table("group,y", "A,Y", "A,N"))
    (tmp_path / "b.csv").write_text(table("group,y", "B,Y", "B,"))
    assert "b.csv, line 3, column 'y': '' may mean no" in refused(tmp_path, None, data={"file": ["a.csv", "b.csv"]})


def test_a_row_that_a_join_misses_is_not_a_blank(tmp_path):
    (tmp_path / "j.csv").write_text(table("k,x", "1,Y", "2,"))
    data = {"join": [{"file": "j.csv", "left": "k", "right": "k"}]}
    control = {"x": {"type": "binary", "is": "Y", "is_not": BLANK}}
    cases = cases_of(tmp_path, table("k,y", "1,1", "2,0", "3,0"), control, data=data)
    assert tally(cases, "x") == {"no": (0, 1), "yes": (1, 1)}


def test_a_variable_that_is_set_aside_costs_no_case(tmp_path):
    # `flag` varies only among the cases that `state` would have removed.
    text = table("group,state,flag,y", "A,MS,0,1", "B,MS,0,0", "A,,1,0", "B,,0,1", "B,MS,,1", ",MS,0,1")
    cases = cases_of(tmp_path, text, {"group": "category", "state": "category", "flag": "binary"})
    assert tally(cases) == {"A": (1, 2), "B": (1, 2)}
    assert [(step.name, step.removed, step.spared) for step in cases.flow[2:]] == [
        ("group", 1, 0),
        ("state", 0, 2),
        ("flag", 1, 0),
    ]
    assert cases.incomplete.counts.sum() == 2


@pytest.mark.parametrize("code", ["(null)", "<NULL>", "\\N"])
def test_a_databases_null_is_missing(tmp_path, code):
    assert tally(cases_of(tmp_path, table("group,y", "A,1", "B,0", f"{code},1"))) == {"A": (1, 1), "B": (0, 1)}
