"""Numbers as people write them. A mark that could mean two things is settled by evidence, or refused."""

import math
import re
from collections.abc import Iterable

import numpy as np

from analysis.cases.columns import Array, Column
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


def _plain_float(cell: str) -> float:
    try:
        return math.nan if cell.strip(_PLAIN_CHARACTERS) or "_" in cell else float(cell)
    except ValueError:
        return math.nan


def _written_float(cell: str, mark: str) -> float:
    if not _WRITTEN_WITH[mark].fullmatch(cell):
        return math.nan
    return float(re.sub(rf"[^\d{mark}eE+-]", "", cell).replace(",", "."))


def read_numbers(column: Column, rows: Array, missing: set[str], declared: str = "") -> Array:
    """Each row's number, or NaN. Among the marked `rows`, whatever is not missing must be a number."""
    cells = column.values.tolist()
    numbers = np.array([_plain_float(cell) for cell in cells])
    codes = [code for code in map(_plain_float, missing) if not math.isnan(code)]
    absent = np.isin(numbers, codes)
    written = {index: _clean(cells[index]) for index in np.flatnonzero(np.isnan(numbers)).tolist()}
    for index in [index for index, cell in written.items() if fold(cell) in missing]:
        absent[index] = True
        del written[index]

    if written or column.origin.decimal in (",", "?") or declared == ",":
        present = [cell for cell, gone in zip(cells, absent, strict=True) if not gone]
        mark = declared or decimal_mark(present) or column.origin.decimal
        if mark not in (".", ","):
            doubtful = ".," if mark == "?" else ","
            either = np.array([bool((m := _EITHER.fullmatch(_clean(cell))) and m[1] in doubtful) for cell in cells])
            if (faulty := (either & ~absent)[column.codes] & rows).any():
                raise column.error(
                    faulty,
                    "could be a number over a thousand or a decimal, and nothing in the column settles which. "
                    "Set `data.decimal` to point or comma, or remove the thousands separators.",
                )
        if mark == ",":
            written = {index: _clean(cell) for index, cell in enumerate(cells) if not absent[index]}
        for index, cell in written.items():
            numbers[index] = _written_float(cell, "," if mark == "," else ".")
        absent |= np.isin(numbers, codes)

    unreadable = ~absent & ~(np.abs(numbers) < 1e100)
    if (faulty := unreadable[column.codes] & rows).any():
        raise column.error(
            faulty,
            "is not a number. Write it in digits alone, with the column's one decimal mark, "
            "or list it under `missing` if it stands for a missing value.",
        )
    return np.where(absent | unreadable, np.nan, numbers)[column.codes]


def read_counts(column: Column, declared: str = "") -> Array:
    counts = read_numbers(column, np.ones(len(column.codes), bool), {""}, declared)
    if (faulty := ~((counts >= 0) & (counts == np.round(counts)))).any():
        raise column.error(faulty, "is not a count. A count is a whole number: 0, 1, 2 and so on.")
    return counts
