"""Left joins, many to one, with an account of what matched."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np

from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array, Column, Sheet
from analysis.cases.read.values import MISSING_CODES, TRUTH
from analysis.errors import InputError
from analysis.results.schema.cases import Disagreement, FileJoined
from analysis.study.data import Join
from analysis.study.text import fold


def join_onto(cases: Sheet, other: Sheet, join: Join, missing: frozenset[str]) -> FileJoined:
    """Add the other file's columns to `cases`, and return the step for the case flow."""
    left, right = cases[join.left], other[join.right]
    if fold(join.left) in cases.partial:
        raise InputError(cases.partial[fold(join.left)])
    rows = _matching_rows(left, right, missing)
    matched = rows >= 0
    if not matched.any():
        raise InputError(
            f"no value of {left.name!r} (such as {left.values[left.codes[0]]!r}) occurs in {other.origin.file}'s "
            f"{right.name!r} (such as {right.values[right.codes[0]]!r}). Check that these are the matching keys."
        )
    cases.unmatched[other.origin.file] = ~matched
    origin = replace(other.origin, lines=other.origin.lines[rows])
    prefix, disagreements = PurePath(join.file.removesuffix(".gz").removesuffix(".zip")).stem, []
    for key, column in other.columns.items():
        joined, qualified = column.taken(rows, origin), f"{prefix}.{column.name}"
        if key not in cases.columns:
            name = column.name
        else:
            name = qualified
            ours, is_key = cases.columns[key], key in (fold(join.left), fold(join.right))
            if not is_key and (
                differing := min(_disagreeing(ours, joined), _disagreeing(ours.by_code(), joined.by_code()))
            ):
                disagreements.append(Disagreement(column=column.name, rows=differing))
        cases.header.append(name)
        for alias in {fold(name), fold(qualified)}:
            cases.columns.setdefault(alias, replace(joined, name=name))
            if key in other.repeated:
                cases.repeated[alias] = other.repeated[key]
    return FileJoined(
        file=other.origin.file,
        left=left.name,
        right=right.name,
        file_rows=other.rows,
        skipped=other.skipped,
        matched=int(matched.sum()),
        unmatched=int((~matched).sum()),
        unused=other.rows - len(np.unique(rows[matched])),
        disagreements=disagreements,
        sheet=other.title,
        hidden=other.hidden,
        unchecked=other.unchecked or None,
    )


def _matching_rows(left: Column, right: Column, missing: frozenset[str]) -> Array:
    """For each case, its row of the other file or −1."""

    def rows_by(ours: Column, theirs: Column) -> Array:
        row_of = _row_of_each_key(Reading(theirs, np.ones(len(theirs.codes)), missing))
        return np.array([row_of.get(key, -1) for key in ours.keys])[ours.codes]

    Reading(left, np.ones(len(left.codes)), missing).check()
    by_label = rows_by(left, right)
    # Two files that both have labels may each have numbered them in its own way.
    if bool(left.coding) == bool(right.coding):
        return by_label
    by_code = rows_by(left.by_code(), right.by_code())
    if (torn := (by_label >= 0) & (by_code >= 0) & (by_label != by_code)).any():
        raise left.error(
            torn, f"matches one row of {right.origin.file} by its label, and another by its code. Join on another key."
        )
    return by_code if (by_code >= 0).sum() > (by_label >= 0).sum() else by_label


def _row_of_each_key(reading: Reading) -> dict[str, int]:
    reading.check()
    column, missing, row_of = reading.column, reading.missing, dict[str, int]()
    for row, code in enumerate(column.codes.tolist()):
        key = column.keys[code]
        if key not in missing and row_of.setdefault(key, row) != row:
            raise column.error(
                np.arange(len(column.codes)) == row,
                f"repeats the key on {column.origin.unit} {column.origin.lines[row_of[key]]}, so a case would "
                "match two rows. Remove the repeat, or join on a column that identifies each row.",
            )
    return row_of


def _disagreeing(first: Column, second: Column) -> int:
    """The rows where both have a value, and the values differ."""
    numbering: dict[str, int] = dict.fromkeys(MISSING_CODES, -1)

    def numbered(column: Column) -> Array:
        return np.array([numbering.setdefault(TRUTH.get(key, key), len(numbering)) for key in column.keys])[
            column.codes
        ]

    ours, theirs = numbered(first), numbered(second)
    return int(((ours != theirs) & (ours >= 0) & (theirs >= 0)).sum())
