"""Numbers as people write them. A mark that could mean two things is settled by evidence, or refused."""

import math
import re
from collections.abc import Iterable

import numpy as np

from analysis.cases.read.columns import EXACT, Array, Column, Measures
from analysis.cases.read.dates import looks_like_date
from analysis.study.text import fold

_SPACES = "[ '\u00a0\u202f\u2009’]"
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:\{other}|{_SPACES})\d{{3}})+)(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_PLAIN_CHARACTERS = "0123456789+-.eE "
_PROBLEM = (
    "is not a number. Write it in digits alone, with the column's one decimal mark, "
    "or list it under `missing` if it stands for a missing value."
)
_EITHER_PROBLEM = (
    "could be a number over a thousand or a decimal, and nothing in the column settles which. "
    "Set `data.decimal` to point or comma, or remove the thousands separators."
)
_DATE_PROBLEM = (
    "is a date, not a number. Make a number of it under `data.derive`, with `year`, `days` or `years`. "
    "In a range, write the ends as dates, such as 2020-01-31."
)


def _clean(cell: str) -> str:
    return cell.strip().replace("−", "-")


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that some cells prove to be the decimal one, if none proves the other."""
    proven = set()
    for cell in map(_clean, cells):
        readings = [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(cell)]
        if len(readings) == 1:
            proven.add(readings[0])
    return proven.pop() if len(proven) == 1 else ""


def plain_float(cell: str) -> float:
    try:
        return math.nan if cell.strip(_PLAIN_CHARACTERS) or "_" in cell else float(cell)
    except ValueError:
        return math.nan


def _written_float(cell: str, mark: str) -> float:
    if not _WRITTEN_WITH[mark].fullmatch(cell):
        return math.nan
    return float(re.sub(rf"[^\d{mark}eE+-]", "", cell).replace(",", "."))


def parse_numbers(column: Column, missing: set[str], declared: str = "", whole: bool = False) -> Measures:
    """Each value's number. Whatever is neither missing nor a number is a fault. `whole` if they are counts."""
    by_file = []
    for share, origin in column.parts:
        cells = column.values[share].tolist()
        if origin.decimal == EXACT:
            by_file.append(_parse(cells, missing, "", ""))
        else:
            of_file = _mark_among_counts(cells, origin.decimal) if whole else origin.decimal
            by_file.append(_parse(cells, missing, declared, of_file))
    numbers, absent, either = map(np.concatenate, zip(*by_file, strict=True))
    unreadable = ~absent & ~either & ~(np.abs(numbers) < 1e100)
    dated = any(map(looks_like_date, column.values[unreadable][:1].tolist()))
    faults = column.fault(either, _EITHER_PROBLEM) + column.fault(unreadable, _DATE_PROBLEM if dated else _PROBLEM)
    return Measures(np.where(absent | either | unreadable, np.nan, numbers), faults)


def _mark_among_counts(cells: list[str], of_file: str) -> str:
    """A count is whole, so 1,250 is over a thousand. But 1.000 is whole either way, and 1.250 may be a weight."""
    marked = [found for cell in cells if len(cell) > 4 and (found := _EITHER.fullmatch(_clean(cell)))]
    marks = {found[1] for found in marked}
    if of_file in (".", ",") or not marks:
        return of_file
    if len(marks) == 1 and of_file == "?" and not all(found[0].endswith("000") for found in marked):
        return "," if marks == {"."} else "."
    return "." if marks == {","} and not of_file else "?"


def _parse(cells: list[str], missing: set[str], declared: str, of_file: str) -> tuple[Array, Array, Array]:
    """One file's numbers, which of its cells are missing, and which could be either of two numbers."""
    numbers, either = np.array([plain_float(cell) for cell in cells]), np.zeros(len(cells), bool)
    codes = [code for code in map(plain_float, missing) if not math.isnan(code)]
    absent = np.isin(numbers, codes)
    written = {index: _clean(cells[index]) for index in np.flatnonzero(np.isnan(numbers)).tolist()}
    for index in [index for index, cell in written.items() if fold(cell) in missing]:
        absent[index] = True
        del written[index]

    if written or of_file in (",", "?") or declared == ",":
        present = [cell for cell, gone in zip(cells, absent, strict=True) if not gone]
        mark = declared or decimal_mark(present) or of_file
        if mark not in (".", ","):
            doubtful = ".," if mark == "?" else ","
            either = np.array([bool((m := _EITHER.fullmatch(_clean(cell))) and m[1] in doubtful) for cell in cells])
            either &= ~absent
        if mark == ",":
            written = {index: _clean(cell) for index, cell in enumerate(cells) if not absent[index]}
        for index, cell in written.items():
            numbers[index] = _written_float(cell, "," if mark == "," else ".")
        absent |= np.isin(numbers, codes)
    return numbers, absent, either
