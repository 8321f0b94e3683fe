"""A file's columns as text, before anything is made of them."""

from collections import Counter
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from analysis.errors import InputError, suggest
from analysis.study.text import fold, tidy

Array = np.ndarray[Any, Any]
TEXT = np.dtypes.StringDType()

# Stands where there is no cell, as in a row that a join did not match. Unlike a blank, it is always missing.
ABSENT = "(no value)"
UNSAVED_FORMULA = "#UNSAVED FORMULA"
EXACT = "exact"


@dataclass(frozen=True)
class Origin:
    """Where a column's rows came from, for messages."""

    file: str
    lines: Array
    unit: str = "line"
    # "." or "," if the file shows its decimal mark, "?" if even a point may separate thousands,
    # and EXACT if the values were never text.
    decimal: str = ""
    stacked: tuple["Origin", ...] = ()  # the files whose rows follow one another, if there are several

    def place(self, row: int) -> str:
        for part in self.stacked:
            if row < len(part.lines):
                return part.place(row)
            row -= len(part.lines)
        return f"{self.file}, {self.unit} {self.lines[row]}"


@dataclass(frozen=True)
class Coding:
    """For each value of a labelled column: the code that the file stores, and its label or else nothing."""

    stored: Array
    labels: Array


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`. Work on values is then done once for many rows."""

    name: str
    values: Array
    codes: Array
    origin: Origin
    coding: Coding | None = None
    stacked: tuple[tuple[slice, Origin], ...] = ()  # each file's share of `values`, if there are several
    faults: tuple["Fault", ...] = ()  # of the columns that this one was derived from

    @cached_property
    def keys(self) -> list[str]:
        values = self.values.tolist()
        folded = {value: fold(value) for value in set(values)}
        return [folded[value] for value in values]

    @property
    def parts(self) -> tuple[tuple[slice, Origin], ...]:
        """Each file has its own habits, so what one leaves open is never settled by another."""
        return self.stacked or ((slice(0, len(self.values)), self.origin),)

    def having(self, keys: Container[str]) -> Array:
        """Marks the values that have these keys."""
        return np.array([key in keys for key in self.keys], bool)

    def numbered(self) -> Array:
        """For each row, a number that it shares with the rows of the same key."""
        number: dict[str, int] = {}
        return np.array([number.setdefault(key, len(number)) for key in self.keys])[self.codes]

    def by_code(self) -> "Column":
        """The column without its labels."""
        return replace(self, values=self.coding.stored, coding=None) if self.coding else self

    def tally(self, weights: Array) -> Array:
        """The cases that hold each value."""
        return np.bincount(self.codes, weights, len(self.values))

    def spellings(self, weights: Array) -> dict[str, tuple[str, int]]:
        """For each key that some case holds, its commonest spelling and its number of cases."""
        counts: Counter[str] = Counter()
        tally = self.tally(weights)
        for value, cases in zip(self.values[tally > 0].tolist(), tally[tally > 0].tolist(), strict=True):
            counts[tidy(value)] += int(cases)
        found: dict[str, tuple[str, int]] = {}
        for spelling, cases in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            commonest, so_far = found.get(fold(spelling), (spelling or "(blank)", 0))
            found[fold(spelling)] = commonest, so_far + cases
        return found

    def cell(self, rows: Array) -> str:
        """That of the first marked row, cut short for a message."""
        return str(self.values[self.codes[np.argmax(rows)]])[:80]

    def error(self, rows: Array, problem: str, count_others: bool = True) -> InputError:
        """An error about the first of the marked rows."""
        row, others, cell = int(np.argmax(rows)), (int(rows.sum()) - 1) * count_others, self.cell(rows)
        shown = "the cell" if cell == UNSAVED_FORMULA else repr(cell)
        more = f" ({others:,} more {'rows have' if others > 1 else 'row has'} a like fault.)" if others else ""
        return InputError(f"{self.origin.place(row)}, column {self.name!r}: {shown} {problem}{more}")

    def fault(self, values: Array, problem: str) -> list["Fault"]:
        """The fault of the marked values, if there are any."""
        return [Fault(self, values[self.codes], problem)] if values.any() else []

    def taken(self, rows: Array, origin: Origin) -> "Column":
        """The column at other rows, absent where a row is −1."""
        codes = np.where(rows < 0, len(self.values), self.codes[rows]).astype(np.int32)
        coding = self.coding and Coding(_plus(self.coding.stored, ABSENT), _plus(self.coding.labels, ""))
        origin = replace(origin, decimal=self.origin.decimal)
        return Column(self.name, _plus(self.values, ABSENT), codes, origin, coding)


def _plus(values: Array, last: str) -> Array:
    return np.append(values, np.array([last], TEXT))


@dataclass(frozen=True)
class Fault:
    """Cells that cannot be read. They matter only if an analysis keeps their rows, which is known later."""

    column: Column
    rows: Array
    problem: str


def refuse_faults(faults: Iterable[Fault], rows: Array) -> None:
    for fault in faults:
        if (faulty := fault.rows & rows).any():
            raise fault.column.error(faulty, fault.problem)


@dataclass(frozen=True)
class Measures:
    """A number for each of a column's values, or NaN. A date is its ordinal day."""

    values: Array
    faults: list[Fault]


@dataclass(frozen=True)
class Fingerprints:
    """Hashes, by which repeats are found without keeping the text of every column."""

    rows: Callable[[], Array]  # asked for only if an identifier repeats, since it may take every column
    identifiers: dict[str, Array]  # of each column that may identify cases; 0 where it is missing


@dataclass
class Sheet:
    origin: Origin
    header: list[str]
    columns: dict[str, Column]  # by folded name; only those that were asked for
    skipped: int = 0  # titles, headings, blank rows and repeats of the header
    sha256: str = ""
    repeated: dict[str, str] = field(default_factory=dict)  # folded name to the message if it is used
    partial: dict[str, str] = field(default_factory=dict)  # likewise, for a column that a stacked file lacks
    unmatched: dict[str, Array] = field(default_factory=dict)  # for each joined file, the rows that it has no row for
    title: str | None = None  # among a workbook's sheets
    hidden: int = 0
    unchecked: bool = False  # whether its format keeps hidden rows from being seen
    fingerprints: Fingerprints | None = None
    whole: bool = False  # whether every column was read

    @property
    def rows(self) -> int:
        return len(self.origin.lines)

    def problem_with(self, name: str) -> str | None:
        if fold(name) in self.repeated:
            return self.repeated[fold(name)]
        if fold(name) not in self.columns:
            return f"{self.origin.file} has no column {name!r}. {suggest(name, filter(None, self.header))}"
        return None

    def __getitem__(self, name: str) -> Column:
        if problem := self.problem_with(name):
            raise InputError(problem)
        return self.columns[fold(name)]
