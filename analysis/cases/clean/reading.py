"""One column as a study reads it: which values are missing, which a name stands for, and their numbers or dates."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analysis.cases.audit.codes import MISSING_WORD, likely_codes, placeholder_dates
from analysis.cases.read.columns import ABSENT, UNSAVED_FORMULA, Array, Column, Fault, Measures, refuse_faults
from analysis.cases.read.dates import Dates, DateStyle, parse_dates
from analysis.cases.read.labels import labelled_numbers, other_names
from analysis.cases.read.numbers import parse_numbers
from analysis.cases.read.values import MISSING_CODES, TRUTH
from analysis.errors import InputError
from analysis.study.text import fold

NOT_A_COUNT = (
    "is not a count. A count is a whole number: 0, 1, 2 and so on. If it is masked or unknown, list it under "
    "`data.missing`."
)
_SHORT_CODE = re.compile(r"[A-Z/]{1,4}")
_ERROR_CELL = re.compile(r"#(div/0!|name\?|getting_data|[a-z]+!)")


def as_written(cell: str) -> str:
    """A cell as a study file would name it."""
    cell = cell.strip()
    return "{blank: true}" if not cell else cell if re.fullmatch(r"-?\w[\w ./-]*", cell) else json.dumps(cell)


def as_listed(cells: Iterable[str]) -> str:
    first, *others = dict.fromkeys(map(as_written, cells))
    return f"[{', '.join([first, *others[:20]])}]" if others else first


@dataclass(frozen=True)
class Reading:
    """One column, read for the cases that an analysis keeps. Faults in other rows do not matter."""

    column: Column
    weights: Array  # cases in each row; 0 for a row that is not kept
    declared_missing: frozenset[str] = frozenset()
    named: frozenset[str] = frozenset()  # values that the study names in this column
    decimal: str = ""
    date_style: DateStyle = field(default_factory=DateStyle)
    as_is: frozenset[str] = frozenset()  # values that the study says are no codes
    computed: bool = False  # whether its values were worked out, and so are no codes either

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

    @cached_property
    def blanks(self) -> Array:
        """Marks the blanks, or NULLs, that the study has not called missing."""
        return self.column.having(self.missing - self.keys_of(self.declared_missing) - {ABSENT})

    def doubtful_blanks(self, yes: Array) -> Array:
        """Marks the blanks, or NULLs, of any file in which every other value is a yes: they may be its noes."""
        doubtful = np.zeros(len(yes), bool)
        for share, _ in self.column.parts:
            if yes[share].any() and not (self.known & ~yes)[share].any():
                doubtful[share] = self.blanks[share]
        return doubtful

    @cached_property
    def as_numbers(self) -> Measures:
        if self.column.coding:
            return labelled_numbers(
                self.column, self.column.coding, self.missing | {""}, self.keys_of(self.as_is), self.decimal
            )
        return parse_numbers(self.column, self.missing | {""}, self.decimal)

    @cached_property
    def as_dates(self) -> Dates:
        return parse_dates(self.column, self.column.having(self.missing | {""}), self.date_style)

    def numbers(self) -> Array:
        """Each row's number, or NaN."""
        self.check(self.as_numbers.faults)
        return self.as_numbers.values[self.column.codes]

    @cached_property
    def _unmentioned(self) -> Array:
        return self.known & ~self.column.having(self.keys_of(self.named | self.as_is))

    def codes(self, dates: bool = False, cuts: Sequence[float] = ()) -> Array:
        """Marks the numbers or dates that seem to stand for "not known". The whole column is the evidence."""
        if self.computed:
            return np.zeros(len(self.column.values), bool)
        rows = np.bincount(self.column.codes, minlength=len(self.column.values))
        if dates:
            return placeholder_dates(self.as_dates.values, rows) & self._unmentioned
        numbers = self.as_numbers.values
        # A study that cuts at zero has zero in mind.
        meant = (numbers == 0) & any(0 <= cut <= 1 for cut in cuts)
        return likely_codes(numbers, rows, slips=True) & self._unmentioned & ~meant

    def missing_words(self) -> Array:
        """Marks words such as Unknown that the study does not mention."""
        words = np.array([not key[-1:].isdigit() and bool(MISSING_WORD.fullmatch(key)) for key in self.column.keys])
        return words & self._unmentioned

    def code_faults(self, codes: Array) -> list[Fault]:
        """For values that would be taken as real where that could change a count."""
        if not codes.any():
            return []
        listed = f"{{{self.column.name}: {as_listed(self.column.values[codes].tolist())}}}"
        return self.column.fault(
            codes,
            "looks like a missing code, and would be taken as a real value. Under `data`, write "
            f"`missing_in: {listed}` if it means unknown, or `as_is: {listed}` if it is real.",
        )

    @cached_property
    def as_counts(self) -> Measures:
        """NaN where a count is missing, or is a fault."""
        column = self.column
        found = (
            self.as_numbers if column.coding else parse_numbers(column, self.missing | {""}, self.decimal, whole=True)
        )
        numbers = found.values
        impossible = (numbers < 0) | (numbers % 1 > 0)
        faults = self.faults + found.faults + column.fault(impossible, NOT_A_COUNT)
        return Measures(np.where(impossible, np.nan, numbers), faults)


def read_counts(column: Column) -> Array:
    """Of a column in which every row must have one."""
    reading = Reading(column, np.ones(len(column.codes)))
    reading.check(reading.as_counts.faults + column.fault(~reading.known, NOT_A_COUNT))
    return reading.as_counts.values[column.codes]
