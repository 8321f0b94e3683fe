"""A large file read in bulk gives what it would give row by row, or is left to be read so."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import InputError
from analysis.cases.read import bulk, delimited
from analysis.cases.read.layout import HEADER_SEARCH, Needs

TEXTS = ["1", "01", "1.0", "", " ", " a", "a ", "é", "Ã©", "NA", "True", "eight ch", "nine char", "#x", "\\", "'"]
QUOTED = ['"a,b"', '"a\nb"', '"a\r\nb"', '"a""b"', '""', '"1"']
ODD = ['a"b', '"a"b', ' "a"', '"', "a,b", "\n", "\r", "Total", "id", "\x1a", "Page 2"]


def rows_of(cells):
    return st.lists(st.lists(st.sampled_from(cells), min_size=3, max_size=3).map(",".join), min_size=1, max_size=8)


def read(text, in_bulk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_WORTH_PANDAS", 0 if in_bulk else len(text))
        patch.setattr(bulk, "_BLOCK", 300)
        try:
            sheet = delimited.read_delimited(text, "cases.csv", Needs(frozenset(["group", "y"])))
        except InputError as error:
            return str(error)
    columns = [sheet[name] for name in ("group", "y")]
    cells = [column.values[column.codes].tolist() for column in columns]
    prints = sheet.fingerprints and {name: one.tolist() for name, one in sheet.fingerprints.identifiers.items()}
    return cells, columns[0].origin.lines.tolist(), sheet.skipped, prints


def file_of(rows, newline="\n", end="\n"):
    usual = [f"{n},{'AB'[n % 2]},{n % 3}" for n in range(HEADER_SEARCH + 5)]
    return newline.join(["A title", "id,group,y", *usual, *rows]) + end


@settings(max_examples=300)
@given(rows_of(TEXTS + QUOTED) | rows_of(TEXTS + ODD), st.sampled_from(["\n", "\r\n"]), st.text("\n", max_size=3))
def test_both_ways_give_one_sheet_or_one_message(rows, newline, end):
    text = file_of(rows, newline, end)
    assert read(text, True) == read(text, False)


def test_a_regular_file_is_not_read_row_by_row(monkeypatch):
    monkeypatch.delattr(delimited, "assemble")
    (groups, outcomes), lines, *_ = read(file_of(['x,"a,\nb",01', "y,é,1"]), True)
    assert (groups[-2:], outcomes[-2:], lines[-1] - lines[-2]) == (["a,\nb", "é"], ["01", "1"], 2)
