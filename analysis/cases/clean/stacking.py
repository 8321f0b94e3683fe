"""Several case files as one, matched by column name."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from analysis.cases.read.columns import ABSENT, TEXT, Coding, Column, Fingerprints, Origin, Sheet
from analysis.cases.read.layout import refuse_size
from analysis.errors import suggest
from analysis.study.text import fold


def stack(sheets: list[Sheet]) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    marks = {sheet.origin.decimal for sheet in sheets}
    lines = np.concatenate([sheet.origin.lines for sheet in sheets])
    decimal = marks.pop() if len(marks) == 1 else "?"
    origin = Origin("the stack of case files", lines, decimal=decimal, stacked=tuple(one.origin for one in sheets))
    refuse_size(origin.file, len(lines))
    names = {key: column.name for sheet in reversed(sheets) for key, column in sheet.columns.items()}
    stacked = Sheet(
        origin,
        header=list(dict.fromkeys(name for sheet in sheets for name in sheet.header)),
        columns={key: _stacked_column(name, sheets, origin) for key, name in names.items()},
        fingerprints=_stacked_fingerprints(sheets),
        whole=all(sheet.whole for sheet in sheets),
    )
    for sheet in sheets:
        stacked.repeated |= sheet.repeated
        for key in names.keys() - sheet.columns.keys():
            stacked.partial[key] = (
                f"{sheet.origin.file} has no column {names[key]!r}, though another of the files has. "
                f"{suggest(names[key], filter(None, sheet.header))}"
            )
    return stacked


def _stacked_column(name: str, sheets: list[Sheet], origin: Origin) -> Column:
    parts = [
        sheet.columns.get(fold(name))
        or Column(name, np.array([ABSENT], TEXT), np.zeros(sheet.rows, np.int32), sheet.origin)
        for sheet in sheets
    ]
    starts = [0, *accumulate(len(part.values) for part in parts)]
    column = Column(
        name,
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=False)]),
        origin,
        stacked=tuple((slice(*starts[index : index + 2]), part.origin) for index, part in enumerate(parts)),
    )
    if not any(part.coding for part in parts):
        return column
    codings = [part.coding or Coding(part.values, np.full(len(part.values), "", TEXT)) for part in parts]
    stored, labels = (np.concatenate([getattr(one, side) for one in codings]) for side in ("stored", "labels"))
    # A file that holds bare codes takes the others' labels, for each code on which they agree.
    shown: dict[str, set[str]] = {}
    for code, value in zip(stored[labels != ""].tolist(), column.values[labels != ""].tolist(), strict=True):
        shown.setdefault(fold(code), set()).add(value)
    values = column.values.copy()
    for index in np.flatnonzero(labels == "").tolist():
        if len(agreed := shown.get(fold(stored[index]), set())) == 1:
            values[index] = min(agreed)
    return replace(column, values=values, coding=Coding(stored, labels))


def _stacked_fingerprints(sheets: list[Sheet]) -> Fingerprints | None:
    nothing = [np.zeros(sheet.rows, np.int64) for sheet in sheets]
    prints = [sheet.fingerprints or Fingerprints(zeros.copy, {}) for sheet, zeros in zip(sheets, nothing, strict=True)]
    by_key = [{fold(name): found for name, found in one.identifiers.items()} for one in prints]
    names = {fold(name): name for one in reversed(prints) for name in one.identifiers}
    identifiers = {
        name: np.concatenate([own.get(key, zeros) for own, zeros in zip(by_key, nothing, strict=True)])
        for key, name in names.items()
    }
    return Fingerprints(lambda: np.concatenate([one.rows() for one in prints]), identifiers) if identifiers else None
