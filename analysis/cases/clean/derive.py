"""New columns, made from others as `data.derive` says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from analysis.cases.clean.matching import described, doubts, listed_doubts, match, never_occurs, suspect_measures
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import ABSENT, EXACT, TEXT, Array, Column, Fault, Origin
from analysis.cases.read.dates import calendar_parts
from analysis.cases.read.values import TRUTH
from analysis.errors import InputError
from analysis.results.schema.cases import ColumnDerived, ColumnTest, DerivationRule, Doubt
from analysis.study.conditions import Item
from analysis.study.data import Derivation, Rule
from analysis.study.text import fold

Tests = Mapping[str, Sequence[Item]]
Reader = Callable[[str, Sequence[Item]], Reading]
# Tests have three answers. In this order, `any` is their maximum and `all` their minimum.
_NO, _OPEN, _YES = 0, 1, 2


def derive(name: str, derivation: Derivation, read: Reader, origin: Origin) -> tuple[Column, ColumnDerived]:
    maker = _Maker(read, len(origin.lines))
    values, codes = maker.make(derivation)
    # Only `first` can pass on a number in a file's own text, whose decimal mark may still be open.
    passed_on = [read(rule.column, []).column for rule in derivation.first or [] if rule.column]
    marks = {part.decimal for column in passed_on for _, part in column.parts} or {EXACT}
    origin = replace(origin, decimal=marks.pop() if len(marks) == 1 else "?" if marks & {",", "?"} else "")
    column = Column(name, np.array(values, TEXT), codes.astype(np.int32), origin, faults=tuple(maker.faults))
    step = ColumnDerived(
        name=name,
        kind=derivation.kind,
        columns=derivation.operands,
        base=derivation.base if derivation.log else None,
        tests=_described(derivation.any or derivation.all or {}),
        rules=[
            DerivationRule(when=_described(rule.when or {}), value=rule.value, column=rule.column)
            for rule in derivation.first or []
        ],
        missing=int((column.values == ABSENT)[column.codes].sum()),
        passed_over=maker.passed_over,
        doubts=list(dict.fromkeys(maker.doubts)),
    )
    return column, step


def _described(tests: Tests) -> list[ColumnTest]:
    return [ColumnTest(column=column, values=described(items)) for column, items in tests.items()]


def _as_text(numbers: Array) -> tuple[list[str], Array]:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return [ABSENT if number != number else repr(number).removesuffix(".0") for number in distinct.tolist()], codes


class _Maker:
    """Makes one column's values and codes, and gathers the faults and doubts of the columns that it reads."""

    def __init__(self, read: Reader, rows: int):
        self._read, self._rows = read, rows
        self.faults: list[Fault] = []
        self.doubts: list[Doubt] = []
        self.passed_over = 0

    def make(self, how: Derivation) -> tuple[list[str], Array]:
        if how.year:
            return _as_text(calendar_parts(self._dates(how.year))[0])
        if how.log:
            return _as_text(self._logarithm(how.log, how.base))
        if how.days:
            start, end = map(self._dates, how.days)
            return _as_text(end - start)
        if how.years:
            (start_year, start_day), (end_year, end_day) = (calendar_parts(self._dates(name)) for name in how.years)
            return _as_text(end_year - start_year - (end_day < start_day))
        if how.combine:
            return self._combinations(how.combine)
        if how.first:
            return self._first(how.first)
        answers = self._answers(how.any or how.all or {}, no_matters=True)
        return ["no", ABSENT, "yes"], answers.max(axis=0) if how.any else answers.min(axis=0)

    def _dates(self, name: str) -> Array:
        reading = self._read(name, [])
        self.faults += reading.faults + reading.as_dates.faults
        self.doubts += listed_doubts(reading, suspect_measures(reading, dates=True))
        return reading.as_dates.values[reading.column.codes]

    def _logarithm(self, name: str, base: float) -> Array:
        reading = self._read(name, [])
        numbers = reading.as_numbers.values
        self.faults += reading.faults + reading.as_numbers.faults
        self.faults += reading.column.fault(
            numbers <= 0,
            f"has no logarithm. Leave such cases out with `keep: {{{name}: {{above: 0}}}}`, or, to keep them, "
            "band the column with `breaks`.",
        )
        self.doubts += listed_doubts(reading, suspect_measures(reading, dates=False))
        # Rounded, so that the logarithm of 1,000 is 3 and not just under it, on any processor.
        return np.round(np.log(np.where(numbers > 0, numbers, np.nan)) / np.log(base), 12)[reading.column.codes]

    def _spelt(self, name: str, needed: Array) -> tuple[list[str], Array]:
        """A column's values under their commonest spellings, and each row's index among them or −1."""
        reading = self._read(name, [])
        replace(reading, weights=reading.weights * needed).refuse_doubtful_na()
        self.faults += [replace(fault, rows=fault.rows & needed) for fault in reading.faults]
        present = replace(reading, weights=np.ones(self._rows)).present()
        index_of = {key: index for index, key in enumerate(present)}
        indices = np.array([index_of.get(key, -1) for key in reading.column.keys])
        return [spelling for spelling, _ in present.values()], indices[reading.column.codes]

    def _combinations(self, names: list[str]) -> tuple[list[str], Array]:
        spellings, indices = zip(*(self._spelt(name, np.ones(self._rows, bool)) for name in names), strict=True)
        self.doubts += [doubt for name in names for doubt in doubts(self._read(name, []), [])]
        distinct, codes = np.unique(np.column_stack(indices), axis=0, return_inverse=True)
        values = [
            ABSENT if -1 in row else " / ".join(spelt[index] for spelt, index in zip(spellings, row, strict=True))
            for row in distinct.tolist()
        ]
        return values, codes.ravel()

    def _answers(self, tests: Tests, no_matters: bool, needed: Array | bool = True) -> Array:
        """Each test's answer for each row. `no_matters` if a no and an open answer lead to different values."""
        answers = []
        for name, items in tests.items():
            reading = self._read(name, items)
            for value in (item for item in items if isinstance(item, str)):
                # A flag that is never raised is no slip.
                if not reading.matching([value]) and not (fold(value) in TRUTH and reading.truths):
                    raise InputError(never_occurs(reading, value, name))
            found = match(reading, items)
            faults = reading.faults + found.faults
            if no_matters:
                reading.refuse_doubtful_na()
                faults += reading.column.fault(
                    reading.doubtful_blanks(found.values),
                    "may mean no or unknown, since the column's other cells all pass this test. If it means no, "
                    f"write `{name}: {{not: {{blank: true}}}}`, or `not` with the code that the cells hold. "
                    "If it means unknown, list it under `data.missing`, a blank as {blank: true}.",
                )
            self.faults += [replace(fault, rows=fault.rows & needed) for fault in faults]
            self.doubts += doubts(reading, items)
            answers.append(np.select([found.values, reading.known], [_YES, _NO], _OPEN)[reading.column.codes])
        return np.array(answers)

    def _first(self, rules: list[Rule]) -> tuple[list[str], Array]:
        values, codes = [ABSENT], np.zeros(self._rows, int)
        left_open = np.zeros(self._rows, bool)
        for rule in rules:
            applies = codes == 0
            if rule.when:
                answer = self._answers(rule.when, rules[-1].catches_all, applies).min(axis=0)
                left_open |= applies & (answer == _OPEN)
                applies &= answer == _YES
            if rule.catches_all:
                # "Everyone else" must not take in those of whom nothing is known.
                applies &= ~left_open
            given, indices = self._spelt(rule.column, applies) if rule.column else ([rule.value or ""], np.array(0))
            if rule.when and rule.column:
                # The rule holds, so its value is the answer even where that is missing.
                given, indices = [*given, ABSENT], np.where(indices < 0, len(given), indices)
            codes = np.where(applies & (indices >= 0), len(values) + indices, codes)
            values += given
        self.passed_over = int((left_open & (np.array(values) != ABSENT)[codes]).sum())
        return values, codes
