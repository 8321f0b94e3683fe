"""One column as a study reads it: which values are missing, which a name stands for, and their numbers or dates."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.cases.read.columns import ABSENT, UNSAVED_FORMULA, Array, Column, Fault, Measures, refuse_faults
from analysis.cases.read.dates import parse_dates
from analysis.cases.read.labels import labelled_numbers, other_names
from analysis.cases.read.numbers import parse_numbers
from analysis.cases.read.values import MISSING_CODES, TRUTH
from analysis.errors import InputError
from analysis.study.text import fold

_SHORT_CODE = re.compile(r"[A-Z/]{1,4}")
_ERROR_CELL = re.compile(r"#(div/0!|name\?|getting_data|[a-z]+!)")


@dataclass(frozen=True)
class Reading:
    """One column, read for the cases that an analysis keeps. Faults in other rows do not matter."""

    column: Column
    weights: Array  # cases in each row; 0 for a row that is not kept
    declared_missing: frozenset[str] = frozenset()
    named: frozenset[str] = frozenset()  # values that the study names in this column
    decimal: str = ""
    date_order: str = ""

    @cached_property
    def _other_names(self) -> dict[str, set[str]]:
        return other_names(self.column)

    def keys_of(self, names: Iterable[str]) -> set[str]:
        """These folded names, and the keys whose code or label is among them."""
        return {key for name in names for key in (name, *self._other_names.get(name, ()))}

    @cached_property
    def missing(self) -> set[str]:
        return (self.keys_of(MISSING_CODES | self.declared_missing) - self.keys_of(self.named)) | {ABSENT}

    @cached_property
    def known(self) -> Array:
        """Marks the values that are not missing."""
        return ~self.column.having(self.missing)

    @cached_property
    def held(self) -> Array:
        """Marks the values that some kept case has."""
        return self.column.tally(self.weights) > 0

    @cached_property
    def faults(self) -> list[Fault]:
        """What is wrong whatever the column is used for."""
        values, accepted = self.column.values, self.missing | self.named
        errors = np.strings.startswith(values, "#")
        errors[errors] = [bool(_ERROR_CELL.fullmatch(key)) and key not in accepted for key in map(fold, values[errors])]
        return [
            *self.column.faults,
            *self.column.fault(
                values == UNSAVED_FORMULA,
                "holds a formula with no saved value. Open it in a spreadsheet program, recalculate and save.",
            ),
            *self.column.fault(errors, "is a spreadsheet's error. Mend its formula, or list it under `missing`."),
        ]

    def check(self, faults: Iterable[Fault] = ()) -> None:
        refuse_faults([*self.faults, *faults], self.weights > 0)

    def present(self) -> dict[str, tuple[str, int]]:
        return {key: found for key, found in self.column.spellings(self.weights).items() if key not in self.missing}

    @cached_property
    def _known_keys(self) -> set[str]:
        return set(self.column.keys) - self.missing

    @cached_property
    def truths(self) -> dict[str, str]:
        """The keys that spell yes or no, if 1, TRUE and Yes name each other in this column."""
        truths = {key: TRUTH[key] for key in self._known_keys & TRUTH.keys()}
        # A stray word such as Pending does not change that. Other numbers or letters make it a column of codes.
        if not truths or any(len(key) == 1 or key.isdigit() for key in self._known_keys - TRUTH.keys()):
            return {}
        # Nor can the label Yes be the same value as an unlabelled 1 beside it.
        codes = [self._other_names.get(key) for key in truths]
        merges_codes = self.column.coding and not self.column.stacked and len(codes) > len(set(truths.values()))
        return {} if merges_codes else truths

    def matching(self, values: Iterable[str]) -> set[str]:
        """The column's keys that these values name."""
        found: set[str] = set()
        for value in values:
            name = fold(value)
            named = self.keys_of([name]) & self._known_keys
            alike = {key for key, truth in self.truths.items() if truth == TRUTH.get(name)}
            if name in self._other_names and name not in self._known_keys:
                self._refuse_two_meanings(value, named, alike)
            found |= named | alike
        return found

    def _refuse_two_meanings(self, value: str, named: set[str], alike: set[str]) -> None:
        assert self.column.coding
        labels = self.column.coding.labels
        meanings = {fold(label): str(label) for label in labels[self.column.having(named | alike)] if label}
        if len(meanings) > 1:
            first, second, *_ = meanings.values()
            raise InputError(
                f"{value!r} could mean {first!r} or {second!r} in column {self.column.name!r}, whose values are "
                f"{self.listing()}. Write the label that you mean."
            )

    def rows_with(self, keys: set[str]) -> Array:
        return self.column.having(keys)[self.column.codes]

    def refuse(self, values: Array, problem: str) -> InputError:
        return self.column.error(values[self.column.codes] & (self.weights > 0), problem)

    def listing(self) -> str:
        found = sorted(self.present().items(), key=lambda item: -item[1][1])
        coding = self.column.coding
        pairs = zip(self.column.keys, coding.stored, coding.labels, strict=True) if coding else ()
        code_of = {key: f"code {code}; " for key, code, label in pairs if label}
        more = f" and {len(found) - 15:,} more" if len(found) > 15 else ""
        return ", ".join(f"{text[:60]!r} ({code_of.get(key, '')}{n:,})" for key, (text, n) in found[:15]) + more

    def refuse_doubtful_na(self) -> None:
        if "na" in self.named | self.declared_missing or "na" not in self.column.keys:
            return
        others = self.present()
        codes = [spelling for spelling, _ in others.values() if _SHORT_CODE.fullmatch(spelling)]
        spelled = self.column.spellings(self.weights).get("na", ("", 0))[0]
        if spelled == "NA" and 2 * len(codes) >= max(len(others), 1) and not others.keys() <= TRUTH.keys():
            raise self.refuse(
                self.column.having({"na"}),
                f"may mean missing or, among codes such as {codes[0]!r}, Native American. "
                "List NA under `missing`, or name it as a value, for instance under `levels`.",
            )

    def doubtful_blanks(self, yes: Array) -> Array:
        """Marks the blanks, or NULLs, of any file in which every other value is a yes: they may be its noes."""
        undeclared = self.column.having(self.missing - self.keys_of(self.declared_missing) - {ABSENT})
        doubtful = np.zeros(len(yes), bool)
        for share, _ in self.column.parts:
            if yes[share].any() and not (self.known & ~yes)[share].any():
                doubtful[share] = undeclared[share]
        return doubtful

    @cached_property
    def as_numbers(self) -> Measures:
        if self.column.coding:
            return labelled_numbers(self.column, self.column.coding, self.missing | {""}, self.decimal)
        return parse_numbers(self.column, self.missing | {""}, self.decimal)

    @cached_property
    def as_dates(self) -> Measures:
        return parse_dates(self.column, self.column.having(self.missing | {""}), self.date_order)

    def numbers(self) -> Array:
        """Each row's number, or NaN."""
        self.check(self.as_numbers.faults)
        return self.as_numbers.values[self.column.codes]

    def counts(self, may_be_missing: bool = False) -> Array:
        counts = self.numbers()
        fine = ((counts >= 0) & (counts == np.round(counts))) | (np.isnan(counts) & may_be_missing)
        if (faulty := ~fine & (self.weights > 0)).any():
            raise self.column.error(faulty, "is not a count. A count is a whole number: 0, 1, 2 and so on.")
        return counts


def read_counts(column: Column, decimal: str = "") -> Array:
    return Reading(column, np.ones(len(column.codes)), decimal=decimal).counts()
