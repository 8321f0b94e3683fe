"""A file's columns as text, before anything is made of them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from analysis.errors import InputError, suggest
from analysis.study.text import fold, tidy

Array = np.ndarray[Any, Any]
TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class Origin:
    """Where a column's rows came from, for messages."""

    file: str
    lines: Array
    unit: str = "line"
    # "." or "," if the file shows its decimal mark, "?" if even a point may separate thousands.
    decimal: str = ""


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`. Work on values is then done once for many rows."""

    name: str
    values: Array
    codes: Array
    origin: Origin

    @cached_property
    def keys(self) -> list[str]:
        values = self.values.tolist()
        folded = {value: fold(value) for value in set(values)}
        return [folded[value] for value in values]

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
            commonest, so_far = found.get(fold(spelling), (spelling, 0))
            found[fold(spelling)] = commonest, so_far + cases
        return found

    def error(self, rows: Array, problem: str) -> InputError:
        """An error about the first of the marked rows."""
        row, origin, others = int(np.argmax(rows)), self.origin, int(rows.sum()) - 1
        cell = str(self.values[self.codes[row]])[:80]
        more = f" ({others:,} more rows have a like fault.)" if others else ""
        return InputError(
            f"{origin.file}, {origin.unit} {origin.lines[row]}, column {self.name!r}: {cell!r} {problem}{more}"
        )

    def taken(self, rows: Array, origin: Origin) -> "Column":
        """The column at other rows, blank where a row is −1."""
        codes = np.where(rows < 0, len(self.values), self.codes[rows]).astype(np.int32)
        return replace(self, values=np.append(self.values, np.array([""], TEXT)), codes=codes, origin=origin)


@dataclass
class Sheet:
    origin: Origin
    header: list[str]
    columns: dict[str, Column]  # by folded name; only those that were asked for
    skipped: int = 0  # title rows, blank rows and repeats of the header
    sha256: str = ""
    repeated: dict[str, str] = field(default_factory=dict)  # folded name to the message if it is used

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
