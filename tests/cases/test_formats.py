"""Every format, and what each can hide."""

import datetime
import gzip
import hashlib

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from support import cases_of, csv_text, write_study
from tallies import refused, table, tally
from writers import WRITERS, frame, ods, workbook, zipped

from analysis import InputError, limits
from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.study.loader import load_study

ROWS = [["group", "size", "y"], ["Doña", 1.5, 1], ["Lea", 1200, 0], ["Doña", -3, 0], ["Lea", 1.234, 1], ["Lea", 4, 1]]
BOTH = {"group": "category", "size": "number"}


def steps_of(folder, *arguments, **keys):
    return load_source(load_study(write_study(folder, *arguments, **keys))).steps


@pytest.mark.parametrize("ending", WRITERS)
def test_each_listed_format_gives_the_cases(tmp_path, ending):
    WRITERS[ending](tmp_path / f"c.{ending}", ROWS)
    cases = cases_of(tmp_path, None, BOTH, file=f"c.{ending}")
    assert tally(cases) == {"Doña": (1, 2), "Lea": (2, 3)}
    assert cases.variables["size"].values == pytest.approx([1.5, 1200, -3, 1.234, 4])


@pytest.mark.parametrize("ending", ["xlsx", "dta", "parquet"])
def test_a_decimal_comma_does_not_touch_a_stored_number(tmp_path, ending):
    WRITERS[ending](tmp_path / f"c.{ending}", ROWS)
    cases = cases_of(tmp_path, None, BOTH, file=f"c.{ending}", data={"decimal": "comma"})
    assert cases.variables["size"].values[3] == 1.234


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods", "dta", "sav", "zsav", "sas7bdat", "xpt", "parquet", "zip"])
def test_a_misnamed_file_is_called_what_it_is(tmp_path, ending):
    WRITERS[ending](tmp_path / f"c.{ending}", ROWS)
    assert f"Rename it to end in .{ending}." in refused(tmp_path, (tmp_path / f"c.{ending}").read_bytes())


@pytest.mark.parametrize("ending", ["ods", "dta", "parquet"])
def test_a_closing_row_of_totals_is_no_case_in_any_format(tmp_path, ending):
    WRITERS[ending](tmp_path / f"c.{ending}", [*ROWS, ["Total", 1203.734, 1]])
    assert "'Total' marks a row of totals" in refused(tmp_path, None, {"size": "number"}, file=f"c.{ending}")


def test_text_named_as_a_workbook(tmp_path):
    assert "this is text, and not a workbook" in refused(tmp_path, csv_text(ROWS), file="c.xls")


def test_an_archive_must_hold_one_table_within_the_limit(tmp_path, monkeypatch):
    zipped(tmp_path / "c.zip", {"a.csv": "x", "b.csv": "x"})
    assert "holds 'a.csv', 'b.csv'" in refused(tmp_path, None, file="c.zip")
    packed = gzip.compress(b"group,y\n" + b"A,1\n" * 1_000)
    assert "cannot be unpacked" in refused(tmp_path, packed[:-9], file="c.csv.gz")
    monkeypatch.setattr(limits, "FILE_BYTES", 2_000)
    assert "unpacked, it is past the limit of 2,000" in refused(tmp_path, packed, file="c.csv.gz")


def test_a_named_encoding(tmp_path):
    text = "group,y\nМосква,1\nКиїв,0\n"
    assert list(tally(cases_of(tmp_path, text.encode("cp1251"), data={"encoding": "cp1251"}))) == ["Київ", "Москва"]
    assert "line 2: this is not utf-8 text" in refused(tmp_path, text.encode("cp1251"), data={"encoding": "utf-8"})


def test_bytes_in_parquet_are_text(tmp_path):
    pd.DataFrame({"group": [b"Black", "Doña".encode()], "y": [1, 0]}).to_parquet(tmp_path / "c.parquet")
    assert tally(cases_of(tmp_path, None, file="c.parquet")) == {"Black": (1, 1), "Doña": (0, 1)}


@pytest.mark.parametrize("variable", ["number", "category"])
def test_an_error_cell_is_never_missing_unless_the_study_says_so(tmp_path, variable):
    workbook({"Cases": [*ROWS, ["Lea", "#DIV/0!", 1], ["Lea", "#N/A", 1]]}).save(tmp_path / "c.xlsx")
    message = refused(tmp_path, None, {"size": variable}, file="c.xlsx")
    assert "row 7, column 'size': '#DIV/0!' is a spreadsheet's error" in message
    assert len(cases_of(tmp_path, None, {"size": variable}, file="c.xlsx", data={"missing": "#DIV/0!"}).counts) == 5


@pytest.mark.parametrize(
    ("rows", "place"),
    [
        ([*ROWS, ["Lea", "=1+1", 1]], "row 7, column 'size'"),
        ([[], *([None, None, *row] for row in [*ROWS, ["Lea", "=1+1", 1]])], "row 8, column 'size'"),
        ([*ROWS, ["=A2", "=B2", "=C2"]], "row 7, column 'group'"),
    ],
)
def test_a_formula_with_no_saved_value_is_refused(tmp_path, rows, place):
    workbook({"Notes": [["x"]], "Cases": rows}).save(tmp_path / "c.xlsx")
    assert f"{place}: the cell holds a formula with no saved value" in refused(tmp_path, None, BOTH, file="c.xlsx")


def test_a_placeholder_zero_is_no_saved_value_but_a_result_is(tmp_path):
    def save(*results):
        with xlsxwriter.Workbook(tmp_path / "c.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["size", "y"])
            for row, result in enumerate(results, 1):
                sheet.write_formula(row, 0, "=1+1", None, result)
                sheet.write(row, 1, row % 2)

    save(0, 0)
    assert "no saved value" in refused(tmp_path, None, {"size": "number"}, file="c.xlsx")
    save(0, 2)
    assert cases_of(tmp_path, None, {"size": "number"}, file="c.xlsx").variables["size"].values.tolist() == [0, 2]


def test_a_formula_in_a_column_that_is_not_used_does_not_matter(tmp_path):
    workbook({"Cases": [*ROWS, ["Lea", "=1+1", 1]]}).save(tmp_path / "c.xlsx")
    assert tally(cases_of(tmp_path, None, file="c.xlsx"))["Lea"] == (3, 4)


def test_what_an_open_document_can_hide(tmp_path):
    failed = (
        b'<table:table-cell table:formula="of:=1/0" office:value-type="string" office:string-value="" '
        b'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'
    )
    for cell, message in ((failed, "'#DIV/0!' is a"), (b'<table:table-cell table:formula="of:=1"/>', "the cell holds")):
        ods(tmp_path / "c.ods", [*ROWS, ["Lea", cell, 1]])
        assert f"row 7, column 'size': {message}" in refused(tmp_path, None, BOTH, file="c.ods")
    merged = b'<table:table-cell table:number-rows-spanned="2" office:value-type="string"><text:p>X</text:p></table:table-cell>'  # noqa: E501
    ods(tmp_path / "c.ods", [*ROWS, [merged, 1, 1], [b"<table:covered-table-cell/>", 1, 0]], hidden=[2, 3])
    assert tally(cases_of(tmp_path, None, file="c.ods"))["X"] == (1, 2)
    assert steps_of(tmp_path, None, file="c.ods")[0].hidden == 2


def test_hidden_sheets_are_passed_over_and_hidden_rows_are_counted(tmp_path):
    book = workbook({"Old": ROWS[:3], "Cases": [["A title"], *ROWS]})
    book["Old"].sheet_state, book.active = "hidden", 1
    for row in (1, 4, 5):
        book["Cases"].row_dimensions[row].hidden = True
    book.save(tmp_path / "c.xlsx")
    (step,) = steps_of(tmp_path, None, file="c.xlsx")
    assert (step.sheet, step.file_rows, step.hidden) == ("Cases", 5, 2)
    book["Cases"]["A2"] = "grp"
    book.save(tmp_path / "c.xlsx")
    assert "'Old', is hidden" in refused(tmp_path, None, file="c.xlsx")
    assert steps_of(tmp_path, None, file="c.xlsx", data={"sheet": "Old"})[0].file_rows == 2


def test_a_stata_year_is_a_number_and_a_stata_day_a_date(tmp_path):
    days = pd.to_datetime(["2019-01-01", "2021-01-01"])
    cases = pd.DataFrame({"year": days, "day": days, "y": [0, 1]})
    cases.to_stata(tmp_path / "c.dta", convert_dates={"year": "ty", "day": "td"})
    variables, data = {"year": "number", "again": "number"}, {"derive": {"again": {"year": "day"}}}
    found = cases_of(tmp_path, None, variables, file="c.dta", data=data).variables
    assert found["year"].values.tolist() == found["again"].values.tolist() == [2019, 2021]


def test_a_value_that_the_file_calls_missing_is_not_a_blank(tmp_path):
    cases = pd.DataFrame({"group": list("AABB"), "y": [1, np.nan, 9, 1]})
    pyreadstat.write_sav(cases, tmp_path / "c.sav", missing_ranges={"y": [9]})
    pyreadstat.write_dta(cases.assign(y=[1, np.nan, "a", 1]), tmp_path / "c.dta", missing_user_values={"y": ["a"]})
    outcome = {"column": "y", "event": 1, "non_event": {"blank": True}}
    for file in ("c.sav", "c.dta"):
        assert tally(cases_of(tmp_path, None, file=file, outcome=outcome)) == {"A": (1, 2), "B": (1, 1)}, file


def test_files_are_stacked_by_name_and_each_keeps_its_own_habits(tmp_path):
    (tmp_path / "a.csv").write_text('group,size,y\nA,"1,200",1\nB,2.5,0\n')
    (tmp_path / "b.csv").write_text("A title\nY;Size;other;Group\n1;1,200;x;b\n0;2,5;x;B\n")
    WRITERS["dta"](tmp_path / "c.dta", [["y", "group", "size"], [1, "A", 1.234]])
    data = {"file": ["a.csv", "b.csv", "c.dta"]}
    cases = cases_of(tmp_path, None, BOTH, data=data)
    assert tally(cases) == {"A": (2, 2), "B": (1, 3)}
    assert cases.variables["size"].values.tolist() == [1200, 2.5, 1.2, 2.5, 1.234]
    assert [(step.file, step.file_rows) for step in steps_of(tmp_path, None, data=data)] == [
        ("a.csv", 2),
        ("b.csv", 2),
        ("c.dta", 1),
    ]
    (tmp_path / "b.csv").write_text("y,size,group\n1,1,A\n1,few,A\n")
    assert "b.csv, line 3, column 'size': 'few'" in refused(tmp_path, None, BOTH, data=data)


def test_a_column_that_one_stacked_file_renames(tmp_path):
    (tmp_path / "a.csv").write_text(table("race,y", "A,1"))
    (tmp_path / "b.csv").write_text(table("Race2,y", "B,0"))
    data = {"file": ["a.csv", "b.csv"]}
    message = refused(tmp_path, None, {"race": "category"}, data=data)
    assert "b.csv has no column 'race', though another of the files has. Did you mean 'Race2'?" in message
    data["derive"] = {"group": {"first": [{"column": "race"}, {"column": "race2"}]}}
    assert tally(cases_of(tmp_path, None, data=data)) == {"A": (1, 1), "B": (0, 1)}


def test_a_stack_is_held_to_the_limit_as_a_whole(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(table("group,y", ("A,1", 3)))
    assert steps_of(tmp_path, None, data={"file": ["a.csv", "b.csv"]})[1].same_as == "a.csv"
    monkeypatch.setattr(limits, "ROWS", 5)
    assert "its 6 rows are past the limit" in refused(tmp_path, None, data={"file": ["a.csv", "b.csv"]})


STUDY = {
    "title": "A made-up study",
    "outcome": {"column": "y", "event": True},
    "variables": {"group": {"type": "category"}, "size": {"type": "number"}},
    "analyses": {"main": {"terms": ["group", "size"]}},
}


@pytest.mark.parametrize(
    "change",
    [
        lambda cases: cases,
        lambda cases: cases.convert_dtypes(),
        lambda cases: cases.convert_dtypes(dtype_backend="pyarrow"),
        lambda cases: cases.astype({"group": "category", "size": "float32", "y": bool}),
        lambda cases: cases.astype(object).set_index("group"),
        lambda cases: cases.assign(id=range(6), notes=[[1]] * 6, day=datetime.date(2020, 1, 1))[::-1],
    ],
)
def test_a_data_frame_stands_in_for_the_file(change):
    given = change(frame([*ROWS, [None, None, 1]]))
    before = given.copy()
    cases = select_all(load_source(load_study(STUDY, cases=given)))["main"]
    assert tally(cases) == {"Doña": (1, 2), "Lea": (2, 3)}
    assert sorted(cases.variables["size"].values) == [-3, 1.234, 1.5, 4, 1200]
    assert given.equals(before)


def test_a_data_frame_has_the_hash_of_its_csv_file():
    source = load_source(load_study(STUDY | {"data": {"file": "not here.csv"}}, cases=frame(ROWS[:2])))
    assert list(source.hashes.values()) == [hashlib.sha256("group,size,y\nDoña,1.5,1\n".encode()).hexdigest()]
    with pytest.raises(InputError, match="must be a pandas DataFrame, not a list"):
        load_source(load_study(STUDY, cases=ROWS))


def years(folder, file, **data):
    cases = cases_of(folder, None, {"x": "number"}, file=file, data={"derive": {"x": {"year": "day"}}, **data})
    return cases.variables["x"].values.tolist()


@pytest.mark.parametrize("write", [pyreadstat.write_xport, pyreadstat.write_sas7bdat])
@pytest.mark.parametrize(
    ("shown_as", "unit"),
    [("MONYY7.", 1), ("WORDDATE18.", 1), ("MMDDYYS10.", 1), ("DATE9.", 1), ("DATETIME20.", 86_400)],
)
def test_sas_dates(tmp_path, write, shown_as, unit):
    file = "c.xpt" if write is pyreadstat.write_xport else "c.sas7bdat"
    cases = pd.DataFrame({"day": np.array([-1, 21_612, np.nan]) * unit, "y": [0, 1, 1]})
    write(cases, tmp_path / file, variable_format={"day": shown_as})
    assert years(tmp_path, file) == [1959, 2019]


def test_one_impossible_spss_date_matters_only_where_it_is_used(tmp_path):
    seconds = (datetime.date(2019, 3, 4) - datetime.date(1582, 10, 14)).days * 86_400
    cases = pd.DataFrame({"day": [seconds, seconds, 9e14], "group": list("AAB"), "y": [0, 1, 1]})
    pyreadstat.write_sav(cases, tmp_path / "c.sav", variable_format={"day": "DATE11"})
    assert len(cases_of(tmp_path, None, file="c.sav").rows) == 3
    assert years(tmp_path, "c.sav", keep={"group": "A"}) == [2019, 2019]
    with pytest.raises(InputError, match="row 3, column 'day': '900000000000000' is not a date"):
        years(tmp_path, "c.sav")


def test_the_last_day_of_a_parquet_calendar(tmp_path):
    cases = pd.DataFrame({"day": np.array(["2019-03-04", "9999-12-31"], "datetime64[us]"), "y": [0, 1]})
    cases.to_parquet(tmp_path / "c.parquet", use_deprecated_int96_timestamps=True)
    assert years(tmp_path, "c.parquet", as_is={"day": "9999-12-31"}) == [2019, 9999]


@pytest.mark.parametrize(
    ("name", "encoding", "data"), [("Doña", "cp1252", {}), ("Київ", "cp1251", {"encoding": "cp1251"})]
)
def test_a_sas_transport_file_in_another_encoding(tmp_path, name, encoding, data):
    WRITERS["xpt"](tmp_path / "c.xpt", [["group", "y"], ["QQQQ", 1], ["A", 0]])
    content = (tmp_path / "c.xpt").read_bytes().replace(b"QQQQ", name.encode(encoding))
    assert list(tally(cases_of(tmp_path, content, file="c.xpt", data=data))) == ["A", name]


def test_a_workbook_with_a_password(tmp_path):
    content = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1_016) + "EncryptedPackage".encode("utf-16-le")
    assert "this workbook has a password" in refused(tmp_path, content, file="c.xlsx")


@pytest.mark.parametrize(("ending", "unchecked"), [("xls", True), ("xlsb", True), ("xlsx", None), ("ods", None)])
def test_a_format_that_keeps_hidden_rows_from_view_is_noted(tmp_path, ending, unchecked):
    WRITERS[ending](tmp_path / f"c.{ending}", ROWS)
    assert steps_of(tmp_path, None, file=f"c.{ending}")[0].unchecked is unchecked
