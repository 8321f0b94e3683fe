"""Stata's and SPSS's codes and labels."""

import pandas as pd
import pyreadstat
import pytest
from support import cases_of
from tallies import refused, tally


@pytest.fixture(params=["dta", "sav"])
def save(request, tmp_path):
    def save(columns, labels, name="c"):
        write = pyreadstat.write_dta if request.param == "dta" else pyreadstat.write_sav
        write(pd.DataFrame(columns), tmp_path / f"{name}.{request.param}", variable_value_labels=labels)
        return f"{name}.{request.param}"

    return save


def outcome(event):
    return {"column": "y", "event": event}


def test_a_code_never_stands_for_the_opposite_label(tmp_path, save):
    file = save({"group": ["A"] * 4, "y": [1, 2, 2, 2]}, {"y": {1: "No", 2: "Yes"}})
    message = refused(tmp_path, None, file=file, outcome=outcome(1))
    assert "'1' could mean 'No' or 'Yes'" in message
    assert "'Yes' (code 2; 3), 'No' (code 1; 1)" in message
    for event, events in ((2, 3), ("yes", 3), ("TRUE", 3), ("No", 1)):
        assert tally(cases_of(tmp_path, None, file=file, outcome=outcome(event))) == {"A": (events, 4)}


@pytest.mark.parametrize("labels", [{0: "No", 1: "Yes"}, {0: "Life", 1: "Death"}, {1: "Death"}, {0: "No"}])
def test_a_code_names_its_value(tmp_path, save, labels):
    file = save({"group": ["A"] * 4, "y": [1, 0, 0, 0]}, {"y": labels})
    assert tally(cases_of(tmp_path, None, file=file)) == {"A": (1, 4)}


def test_a_binary_goes_by_its_labels_and_never_merges_two_codes(tmp_path, save):
    columns, binary = {"group": [1, 2, 2], "y": [1, 0, 0]}, {"group": "binary"}
    file = save(columns, {"group": {1: "No", 2: "Yes"}})
    assert tally(cases_of(tmp_path, None, binary, file=file)) == {"no": (1, 1), "yes": (0, 2)}
    assert "is not 1/0" in refused(tmp_path, None, binary, file=save(columns, {"group": {2: "Yes"}}))


@pytest.mark.parametrize("code", [8, "Declined"])
def test_missing_keep_and_levels_take_a_code_or_a_label(tmp_path, save, code):
    file = save({"group": [1, 2, 8], "y": [1, 0, 0]}, {"group": {1: "Black", 2: "White", 8: "Declined"}})
    expected = {"Black": (1, 1), "White": (0, 1)}
    assert tally(cases_of(tmp_path, None, {"group": {"type": "category", "missing": code}}, file=file)) == expected
    assert tally(cases_of(tmp_path, None, file=file, data={"missing": code})) == expected
    assert tally(cases_of(tmp_path, None, file=file, data={"keep": {"group": {"not": code}}})) == expected
    levels = {"group": {"type": "category", "levels": {"B": 1, "Rest": ["White", code]}}}
    assert tally(cases_of(tmp_path, None, levels, file=file)) == {"B": (1, 1), "Rest": (0, 2)}


def test_two_codes_with_one_label_stay_apart(tmp_path, save):
    file = save({"group": [3, 7, 9], "y": [1, 0, 0]}, {"group": {3: "Smith", 7: "Smith", 9: "Jones"}})
    cases = cases_of(tmp_path, None, file=file, main={"cluster": "group"})
    assert (list(tally(cases)), len(set(cases.clusters))) == (["Jones", "Smith (3)", "Smith (7)"], 3)
    for value, kept in (("Smith", 2), (7, 1), ("Smith (7)", 1)):
        assert len(cases_of(tmp_path, None, file=file, data={"keep": {"group": value}}).counts) == kept


@pytest.mark.parametrize(
    ("codes", "labels", "numbers"),
    [
        ([0, 2, 5], {0: "None", 5: "5 or more"}, [0, 2, 5]),
        ([1, 2, 3], {1: "2019", 2: "2020", 3: "2024"}, [2019, 2020, 2024]),
        ([20, 50, 90], {90: "90 or older"}, [20, 50, 90]),
        ([1, 2, 7], {7: "N/A"}, [1, 2]),
    ],
)
def test_a_labelled_number(tmp_path, save, codes, labels, numbers):
    file = save({"x": codes, "y": [1, 0, 0]}, {"x": labels})
    assert cases_of(tmp_path, None, {"x": "number"}, file=file).variables["x"].values.tolist() == numbers


@pytest.mark.parametrize(("code", "label"), [(8, "Refused"), (996, "Life"), (-1, "DK/Refused"), (-2, "Sin dato")])
def test_a_code_that_is_no_amount_is_not_taken_for_one(tmp_path, save, code, label):
    file = save({"x": [1, 12, code], "y": [1, 0, 0]}, {"x": {code: label}})
    assert f"{label!r} labels a code that does not seem" in refused(tmp_path, None, {"x": "number"}, file=file)
    assert len(cases_of(tmp_path, None, {"x": {"type": "number", "missing": code}}, file=file).counts) == 2


@pytest.mark.parametrize("keys", [("3", "9"), ("Smith", "Jones")])
def test_a_labelled_key_joins_by_code_or_by_label(tmp_path, save, keys):
    file = save({"judge": [3, 9, 9], "y": [1, 0, 0]}, {"judge": {3: "Smith", 9: "Jones"}})
    (tmp_path / "j.csv").write_text("who,group\n{},A\n{},B\n".format(*keys))
    data = {"join": [{"file": "j.csv", "left": "judge", "right": "who"}]}
    assert tally(cases_of(tmp_path, None, file=file, data=data)) == {"A": (1, 1), "B": (0, 2)}


def test_stacked_files_that_number_their_labels_differently(tmp_path, save):
    columns = {"group": [1, 2, 2], "y": [1, 0, 0]}
    files = [save(columns, {"group": dict(enumerate(order, 1))}, order) for order in ("BW", "WB")]
    assert tally(cases_of(tmp_path, None, data={"file": files})) == {"B": (1, 3), "W": (1, 3)}
    assert "'1' could mean 'B' or 'W'" in refused(tmp_path, None, data={"file": files, "keep": {"group": 1}})
    (tmp_path / "bare.csv").write_text("group,y\n1,1\n")
    assert tally(cases_of(tmp_path, None, data={"file": [files[0], "bare.csv"]})) == {"B": (2, 2), "W": (0, 2)}
