"""Values, joins, filters, and the account of every row."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases_of, counted, csv_text, fit, record, refusal, words

TWO = {"A": (3, 4), "B": (1, 4)}


def column(values, name="group"):
    return csv_text([[name, "y"], *((value, index % 2) for index, value in enumerate(values))])


@pytest.mark.parametrize(
    ("yes", "no", "event"),
    [
        (1, 0, 1),
        ("TRUE", "FALSE", "TRUE"),
        ("TRUE", "FALSE", 1),
        ("struck", "kept", "Struck"),
        ("No", "Yes", "No"),
        (0, 1, 0),
    ],
)
def test_the_odds_ratio_is_nine_however_the_outcome_is_written(tmp_path, yes, no, event):
    rows = [["group", "y"]] + [["A", yes]] * 3 + [["A", no], ["B", yes]] + [["B", no]] * 3
    results = fit(tmp_path, csv_text(rows), outcome={"column": "y", "event": event})
    assert record(results, "odds_ratio", "mle", group="A")["estimate"] == pytest.approx(9)


def test_a_stray_outcome_lists_the_values_with_counts(tmp_path):
    text = csv_text([["group", "y"]] + [["A", "Death"]] * 3 + [["B", "Life"]] * 2 + [["B", "Deth"]])
    for more in ({}, {"non_event": "Life"}):
        message = refusal(tmp_path, text, outcome={"column": "y", "event": "Death", **more})
        assert "line 7" in message
        assert "'Death' (3), 'Life' (2), 'Deth' (1)" in message
    assert "Did you mean 'Death'" in refusal(tmp_path, text, outcome={"column": "y", "event": "Deaths"})


def test_a_misspelt_event_is_not_taken_for_no_events(tmp_path):
    text = "group,y\nA,Death\nB,Life\n"
    assert "'Death'" in refusal(tmp_path, text, outcome={"column": "y", "event": "Deth", "non_event": "Life"})
    assert "never occurs" in refusal(tmp_path, "group,y\nA,Death\nB,Death\n", outcome={"column": "y", "event": "Deth"})
    assert "never occurs" in refusal(tmp_path, "group,y\nA,1\nB,1\n", outcome={"column": "y", "event": "Death"})


@pytest.mark.parametrize(
    ("values", "variable", "levels", "codes"),
    [
        (["black", "Black", " BLACK ", "Black", "White"], {}, ("Black", "White"), [0, 0, 0, 0, 1]),
        (["10", "2", "2.0", "010"], {}, ("2", "010", "10"), [2, 0, 0, 1]),
        (["010", "10"], {"levels": ["10", "010"]}, ("10", "010"), [1, 0]),
        (["None", "Unknown", "", "NA", "n/a", "NaN", "NULL", "#N/A", "."], {}, ("None", "Unknown"), [0, 1]),
        (["B", "NA", "W"], {"levels": ["B", "W", "NA"]}, ("B", "W", "NA"), [0, 2, 1]),
        (["B", "NA", "W"], {"missing": "NA"}, ("B", "W"), [0, 1]),
        (["a", "b", "c"], {"levels": {"Other": ["c", "A"], "Bee": "b"}}, ("Other", "Bee"), [0, 1, 0]),
        (
            [17.9, 18, 64, 65, 99],
            {"breaks": [18, 65], "missing": 99},
            ("under 18", "18 to under 65", "65 and over"),
            [0, 1, 1, 2],
        ),
        ([1, 30], {"breaks": [18], "levels": ["young", "old"]}, ("young", "old"), [0, 1]),
        (["F", "m", "M"], {"type": "binary", "is": "M"}, ("no", "yes"), [0, 1, 1]),
        (["a", "b", "c"], {"type": "binary", "is": ["a", "c"], "is_not": "b"}, ("no", "yes"), [1, 0, 1]),
        ([5, "-99.0", 7], {"type": "number", "missing": -99}, (), [5, 7]),
    ],
)
def test_values_become_levels(tmp_path, values, variable, levels, codes):
    decoded = cases_of(tmp_path, column(values), {"group": {"type": "category"} | variable}).variables["group"]
    assert (decoded.levels, decoded.values.tolist()) == (levels, codes)


@pytest.mark.parametrize(
    ("values", "variable", "message"),
    [
        (["B", "W", "NA"], {}, "Native American"),
        (["B", "W", "NA"], {"type": "binary", "is": "B"}, "Native American"),
        (["Black", "Whte"], {"levels": ["Black", "White"]}, "'Whte' is not under `levels`. Did you mean 'White'?"),
        (["a", "b", "c"], {"type": "binary", "is": "a"}, "neither `is` nor `is_not`"),
        (["", ""], {}, "removed because 'group' is missing"),
    ],
)
def test_doubtful_values_are_refused(tmp_path, values, variable, message):
    assert message in refusal(tmp_path, column(values), {"group": {"type": "category"} | variable})


def test_likely_missing_codes_are_pointed_out(tmp_path):
    assert "“Unknown” of “group” (2 cases)" in words(
        fit(tmp_path, column(["None", "None", "Unknown", "Unknown"])), "main-cautions"
    )
    assert "“999”" in words(fit(tmp_path, column([20, 31, 45, 999, 50]), {"group": "number"}), "main-cautions")


def test_counts(tmp_path):
    assert cases_of(tmp_path, counted(TWO | {"C": (0, 0)})).counts.sum() == 8
    for bad in ("-1", "2.5", "", "many"):
        assert f"line 2, column 'n': '{bad}' is not a" in refusal(tmp_path, f"group,y,n\nA,1,{bad}\nB,0,1\n")


def test_keep_errors_name_the_step(tmp_path):
    text = "group,place,y\nAlpha,x,1\nBeta,z,0\n"
    assert "data.keep.group: 'Alpah' never occurs in this column. Did you mean 'Alpha'?" in refusal(
        tmp_path, text, data={"keep": {"group": "Alpah"}}
    )
    assert "main.keep.place: no case is left" in refusal(
        tmp_path, text, data={"keep": {"group": "Alpha"}}, main={"keep": {"place": "z"}}
    )


def test_faults_in_rows_that_are_not_kept_do_not_matter(tmp_path):
    cases = cases_of(tmp_path, "x,use,y\n1,a,1\n2,a,0\nsome,b,perhaps\n", {"x": "number"}, data={"keep": {"use": "a"}})
    assert cases.variables["x"].values.tolist() == [1, 2]


def test_the_outcome_cannot_predict_itself(tmp_path):
    assert "outcome's own column" in refusal(tmp_path, counted(TWO), {"again": {"type": "binary", "column": "Y"}})


JOIN = {"join": [{"file": "trials.csv", "left": "trial", "right": "id"}]}
JURORS = "id,trial,year,y\n1,7,1990,1\n2,7.0,1990,0\n3,8,1990,1\n4,,1990,0\n5,9,1990,0\n"


def test_a_join_matches_keys_and_accounts_for_both_files(tmp_path):
    (tmp_path / "trials.csv").write_text("id,group,year\n7,A,1990\n8,B,1991\n,C,1990\n,C,1990\n10,D,1990\n")
    variables = {"group": "category", "when": {"type": "category", "column": "trials.year"}}
    results = fit(tmp_path, JURORS, variables, data=JOIN, main={"focus": ["when"]})
    step = results.document["files"][1]
    assert [step[key] for key in ("file_rows", "matched", "unmatched", "unused")] == [5, 3, 2, 3]
    assert results.document["details"]["main"]["variables"]["when"]["levels"] == ["1990", "1991"]
    assert "column “year”, and they disagree in 1 of 3" in words(results, "file-cautions")


@pytest.mark.parametrize(
    ("trials", "variable", "message"),
    [
        ("id,group\n7,A\n8,B\n7.0,C\n", "category", "line 4, column 'id': '7.0' repeats the key on line 2"),
        ("id,group\n007,A\n", "category", "no value of 'trial'"),
        ("id,group\n8,1\n7,few\n", "number", "trials.csv, line 3, column 'group': 'few'"),
    ],
)
def test_a_bad_join_is_refused(tmp_path, trials, variable, message):
    (tmp_path / "trials.csv").write_text(trials)
    assert message in refusal(tmp_path, JURORS, {"group": variable}, data=JOIN)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["A", "B", ""]), st.sampled_from("xz"), st.sampled_from(["1", "0", ""]), st.integers(0, 9)
        )
    )
)
def test_the_flow_accounts_for_every_row_and_case(tmp_path_factory, rows):
    rows = [("A", "x", "1", 1), ("B", "x", "0", 1), *rows]
    cases = cases_of(
        tmp_path_factory.mktemp("flow"), csv_text([["group", "place", "y", "n"], *rows]), data={"keep": {"place": "x"}}
    )
    assert sum(step.removed_rows for step in cases.flow) + cases.flow[-1].rows == len(rows)
    assert sum(step.removed for step in cases.flow) + cases.counts.sum() == sum(row[3] for row in rows)
    assert cases.counts.sum() == sum(n for group, place, y, n in rows if group and place == "x" and y)


@pytest.mark.parametrize(("values", "kept"), [(["Y", "Yes", "1", "No", "Pending"], 3), (["Y", "Yes", "1", "2"], 1)])
def test_spellings_of_yes_match_beside_a_stray_word_but_not_among_codes(tmp_path, values, kept):
    assert len(cases_of(tmp_path, column(values), data={"keep": {"group": "Yes"}}).counts) == kept


def test_a_missing_code_is_not_a_key(tmp_path):
    (tmp_path / "trials.csv").write_text("id,group\n7,A\n8,B\n9,B\n")
    assert len(cases_of(tmp_path, JURORS, data=JOIN | {"missing": 9}).counts) == 3
