"""Files as people save them: the same cases as the clean file, or an error that names the place."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases_of, csv_text, fit, refusal, run, write_study
from writers import workbook

import analysis
from analysis import limits

ROWS = [["county", "size", "flag", "y"]] + [
    [county, size, flag, y]
    for county, size, flag, y in [
        ("Doña Ana", 1.5, 1, 1),
        ("Lea", 2.25, 0, 0),
        ("Doña Ana", 1200, 0, 0),
        ("Lea", -3, 1, 1),
        ("Lea", 4, 1, 0),
        ("Doña Ana", 6, 0, 1),
    ]
]
CLEAN = csv_text(ROWS)
VARIABLES = {"county": "category", "size": "number", "flag": "binary"}


def contents(cases):
    return cases.events.tolist(), {name: (one.levels, one.values.tolist()) for name, one in cases.variables.items()}


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons and thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ñ", "n\u0303", 1),
    "title rows": "Cases, by county\ncounty\nExported 2020,,,\n\n" + CLEAN,
    "blank rows": each_line(lambda line: line + "\n\n,,,"),
    "trailing empty columns": each_line(lambda line: line + ",,"),
    "an unnamed index": each_line(lambda line: ("," if line.startswith("county") else "7,") + line),
    "a repeated header": CLEAN.replace("Lea,4", "county,size,flag,y\nLea,4"),
    "a repeated header in capitals": CLEAN.replace("Lea,4", "County,Size,Flag,Y\nLea,4"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "everything quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "spellings of a level": CLEAN.replace("Lea,4", " LEA\u00a0,4"),
    "a stray full stop": CLEAN.replace("Lea,4", "Lea.,4"),
    "full-width letters": CLEAN.replace("Lea,4", "Ｌｅａ,4"),
    "spellings of a header": CLEAN.replace("county,size", " County ,SIZE"),
    "spellings of yes": CLEAN.replace(",1,1\n", ",TRUE,1.0\n", 1)
    .replace(",1,1\n", ",Yes,true\n")
    .replace(",0,0\n", ",n,No\n", 1),
    "thousands settled by a decimal": CLEAN.replace("1200", '"1,200"'),
    "a true minus sign": CLEAN.replace("-3", "−3"),
    "an exponent": CLEAN.replace("1200", "1.2E+03"),
    "a twin column": each_line(lambda line: line + "," + line.split(",")[0].upper()),
    "a stray byte": each_line(lambda line: line + ",Á").encode() + b"\n,,,,\xa0",
    "a stray byte after a byte-order mark": ('"county"' + CLEAN[6:]).encode("utf-8-sig") + b"\xa0",
    "one row in another encoding": CLEAN.encode().replace("ñ".encode(), b"\xf1", 1),
    "accents garbled by an earlier export": CLEAN.replace("ñ", "Ã±", 1),
    "much punctuation": each_line(lambda line: line + ",§¶•–—…“”‘’†‡"),
    "an unused repeated column": each_line(lambda line: line + ",note,note")
    .replace("1,note,note", "1,a,b")
    .replace("0,note,note", "0,a,b"),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return contents(cases_of(tmp_path_factory.mktemp("clean"), CLEAN, VARIABLES))


def test_the_clean_file_is_read_rightly(clean):
    assert clean == (
        [True, False, False, True, False, True],
        {
            "county": (("Doña Ana", "Lea"), [0, 1, 0, 1, 1, 0]),
            "size": ((), [1.5, 2.25, 1200, -3, 4, 6]),
            "flag": (("no", "yes"), [1, 0, 0, 1, 1, 0]),
        },
    )


@pytest.mark.parametrize("how", SAVED)
def test_the_same_as_the_clean_file(tmp_path, clean, how):
    assert contents(cases_of(tmp_path, SAVED[how], VARIABLES)) == clean


def test_every_format_gives_the_same_estimates_and_keeps_value_labels(tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype({"size": "float32"})
    coded, labels = frame.assign(county=(frame.county == "Lea") + 1), {"county": {1: "Doña Ana", 2: "Lea"}}
    messy = [["A title"], [], *([None, *row, None] for row in ROWS[:3]), [], *([None, *row] for row in ROWS[3:])]
    workbook({"Read me": [["Notes"]], "Empty": [], "Cases": messy}).save(tmp_path / "c.xlsx")
    coded.to_stata(tmp_path / "c.dta", value_labels=labels, version=118, write_index=False)
    pyreadstat.write_sav(coded, tmp_path / "c.sav", variable_value_labels=labels)
    frame.astype({"county": "category", "flag": bool}).to_parquet(tmp_path / "c.parquet")
    truth = fit(tmp_path, CLEAN, VARIABLES).document["estimates"]
    for file in ("c.xlsx", "c.dta", "c.sav", "c.parquet"):
        assert fit(tmp_path, None, VARIABLES, file=file).document["estimates"] == truth, file


def test_cells_merged_down_a_column_fill_their_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        [],
        [None, "A title"],
        [None, "group", "y"],
        [None, "A", 1],
        [None, None, 0],
        [None, "B", 1],
        [None, None, 1],
    ]:
        book.active.append(row)
    for cells in ("B2:C2", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "c.xlsx")
    assert cases_of(tmp_path, None, file="c.xlsx").variables["group"].values.tolist() == [0, 0, 1]


def test_workbook_errors_name_the_sheet_and_the_row(tmp_path):
    workbook({"2019": ROWS, "2020": [[], [], *ROWS, ["Lea", "12 years", 1, 1]]}).save(tmp_path / "c.xlsx")
    assert "'2019', '2020'. Name one" in refusal(tmp_path, None, VARIABLES, file="c.xlsx")
    assert "no sheet '2021'" in refusal(tmp_path, None, VARIABLES, file="c.xlsx", data={"sheet": 2021})
    assert "row 10, column 'size': '12 years'" in refusal(
        tmp_path, None, VARIABLES, file="c.xlsx", data={"sheet": 2020}
    )


@pytest.mark.parametrize("file", ["c.xlsx", "c.dta", "c.sav", "c.parquet", "c.csv"])
def test_a_damaged_file_is_the_users_error(tmp_path, file):
    result = run("fit", write_study(tmp_path, bytes(range(256)) * 4, VARIABLES, file=file))
    assert (result.exit_code, result.stderr.splitlines()[-1][: len(file)]) == (2, file)


WHOLE = CLEAN.replace("1.5", "1").replace("2.25", "2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WHOLE.replace("1200", '"1,234"'), "line 4, column 'size': '1,234' could be"),
        (WHOLE.replace(",", ";").replace("1200", "1.234"), "line 4, column 'size': '1.234' could be"),
        (CLEAN.replace("1200", '"1,25"'), "line 4, column 'size': '1,25' is not a number"),
        *(
            (CLEAN.replace("1200", cell), f"line 4, column 'size': '{cell}' is not")
            for cell in ("12 years", "$5", "5%", "inf", "1e999", "1_0")
        ),
        (CLEAN.replace("Lea,2.25", '"Le\na",2.25').replace("1200", "x"), "line 5, column 'size'"),
        (CLEAN + "Total,1210.75,3,3\n", "line 8, column 'county': 'Total' marks a row of totals"),
        (CLEAN.replace("Lea,4", "Subtotal,5,,\nLea,4"), "line 6, column 'county': 'Subtotal'"),
        (
            CLEAN.replace("Lea,4,1,0", "Lea,4,1"),
            "line 6: the row has 3 cells where the header has 4: it ends at '1', before column 'y'",
        ),
        (CLEAN.replace("Lea,4", "Lea, North,4"), "line 6: the row has 5 cells"),
        (CLEAN.replace("Lea,4", '"Lea,4'), "line 6: a quotation mark is not closed"),
        (
            each_line(lambda line: line + "," + line.split(",")[0].replace("Lea", "Eddy")),
            "in positions 1 and 5, which differ in line 3",
        ),
        (CLEAN.replace("Lea,4,1", "Lea,4,2"), "line 6, column 'flag': '2' is not 1/0"),
        (CLEAN.replace("county", "conty"), "no column 'county'. Did you mean 'conty'?"),
        ("", "the file is empty"),
        ("\n\n", "the file is empty"),
        ("county,size,flag,y\n", "a header but no row"),
    ],
    ids=lambda value: "" if "\n" in value else value[:40],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    assert message in refusal(tmp_path, text, VARIABLES)


@pytest.mark.parametrize(("decimal", "value"), [("point", 1234), ("comma", 1.234)])
def test_the_study_can_settle_a_decimal_mark(tmp_path, decimal, value):
    cases = cases_of(tmp_path, WHOLE.replace("1200", '"1,234"'), VARIABLES, data={"decimal": decimal})
    assert cases.variables["size"].values[2] == value


@pytest.mark.parametrize("text", ["group,y\nTotal,1\nPartial,0\nTotal,0\n", "y,group\n1,Total\n0,Partial\n"])
def test_total_is_a_level_only_if_the_study_says_so(tmp_path, text):
    assert "line 2, column 'group': 'Total' marks a row of totals" in refusal(tmp_path, text)
    named = {"group": {"type": "category", "levels": ["Partial", "Total"]}}
    assert cases_of(tmp_path, text, named).variables["group"].values[0] == 1


def test_a_cell_cannot_slip_under_a_trailing_comma(tmp_path):
    assert "'5' lies past the last column" in refusal(tmp_path, "y,x,\n1,1,5\n0,2,\n", {"x": "number"})


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_are_read_in_any_convention(tmp_path_factory, cents, marks):
    rows = [["x", "y"]] + [[f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)), 1] for value in cents]
    found = cases_of(tmp_path_factory.mktemp("numbers"), csv_text(rows), {"x": "number"}).variables["x"].values
    assert found == pytest.approx(np.array(cents) / 100)


@given(st.text(alphabet='group,y;\t"\r\n 10.ñ', max_size=40))
def test_any_text_is_read_or_refused_but_never_crashes(tmp_path_factory, body):
    try:
        cases = cases_of(tmp_path_factory.mktemp("fuzz"), "group,y\n" + body)
    except analysis.InputError as error:
        assert "cases.csv" in str(error) or "study.yml" in str(error)
    else:
        assert len(cases.events) == cases.flow[-1].rows > 0


def test_sizes_past_the_limits_are_refused(tmp_path):
    assert "limit of 5,000,000" in refusal(tmp_path, "group,y\n" + "A,1\n" * (limits.ROWS + 1))
    assert "limit of 5,000" in refusal(tmp_path, "group,y" + ",x" * limits.FILE_COLUMNS + "\nA,1\n")
    identifiers = csv_text([["group", "other", "y"], *((f"id{row}", row % 40, row % 2) for row in range(5_000))])
    assert "'group' has 5,000 different values" in refusal(tmp_path, identifiers)
    wide = csv_text([["group", "other", "y"], *((row % 70, row % 41, row % 2) for row in range(5_000))])
    assert "limit of 60" in refusal(tmp_path, wide, main={"focus": "group"})
    both = {"group": "category", "other": "category"}
    assert "'group:other'" in refusal(tmp_path, wide, both, main={"terms": [*both, "group:other"]})
    with (tmp_path / "cases.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    assert "limit of 1,000,000,000" in refusal(tmp_path, None)


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    """This looks more like Windows-1252 to the detector, and is past mending once read as that."""
    assert set(cases_of(tmp_path, "group,y\n" + "A,1\n⅓,0\n" * 30).variables["group"].levels) == {"A", "⅓"}
