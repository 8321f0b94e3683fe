"""New columns, made from others as `data.derive` says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from analysis.cases.audit.blanks import one_sided_blanks
from analysis.cases.clean.matching import described, doubts, match, missing_words, never_occurs
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import ABSENT, EXACT, TEXT, Array, Column, Fault, Origin
from analysis.cases.read.dates import CENTURY_PROBLEM, calendar_parts, centuries_before
from analysis.cases.read.values import TRUTH
from analysis.errors import InputError
from analysis.results.schema.cases import ColumnDerived, ColumnTest, DerivationRule, Doubt
from analysis.study.conditions import Item, excluded_by, mentions_blank
from analysis.study.data import Derivation, Rule
from analysis.study.text import fold

Tests = Mapping[str, Sequence[Item]]
Reader = Callable[[str, Sequence[Item]], Reading]
# Tests have three answers. In this order, `any` is their maximum and `all` their minimum.
_NO, _OPEN, _YES = 0, 1, 2


def derive(name: str, derivation: Derivation, read: Reader, origin: Origin) -> tuple[Column, ColumnDerived]:
    maker = _Maker(read, len(origin.lines), derivation.blanks)
    values, codes = maker.make(derivation)

    def known_if_none() -> Array:
        return _has_value(*_Maker(read, len(origin.lines), "none").make(derivation))

    one_sided = one_sided_blanks(name, maker.tested, _has_value(values, codes), known_if_none)
    maker.faults += one_sided.faults if one_sided and not derivation.blanks else []
    # Only `first` passes on a file's own text, in which each file keeps its habits with dates and decimals.
    origin = replace(origin, decimal=EXACT)
    parts = tuple((share, part or origin) for share, part in maker.parts)
    column = Column(name, np.array(values, TEXT), codes.astype(np.int32), origin, None, parts, tuple(maker.faults))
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
        blanks_as_none=derivation.blanks == "none" or None,
        one_sided=one_sided.rows if one_sided else None,
    )
    return column, step


def _has_value(values: list[str], codes: Array) -> Array:
    return (np.array(values, TEXT) != ABSENT)[codes]


def _described(tests: Tests) -> list[ColumnTest]:
    return [ColumnTest(column=column, values=described(items)) for column, items in tests.items()]


def _as_text(numbers: Array) -> tuple[list[str], Array]:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return [ABSENT if number != number else repr(number).removesuffix(".0") for number in distinct.tolist()], codes


class _Maker:
    """Makes one column's values and codes, and gathers the faults and doubts of the columns that it reads."""

    def __init__(self, read: Reader, rows: int, blanks: str | None):
        self._read, self._rows, self._blanks = read, rows, blanks
        self.tested: list[tuple[Reading, Sequence[Item]]] = []
        self.parts: list[tuple[slice, Origin | None]] = []  # each file's share of the values that `first` passes on
        self.faults: list[Fault] = []
        self.doubts: list[Doubt] = []
        self.passed_over = 0

    def make(self, how: Derivation) -> tuple[list[str], Array]:
        if how.year:
            return _as_text(calendar_parts(self._dates(how.year))[0])
        if how.log:
            return _as_text(self._logarithm(how.log, how.base))
        if how.days:
            start, end = self._span(*how.days)
            return _as_text(end - start)
        if how.years:
            (start_year, start_day), (end_year, end_day) = map(calendar_parts, self._span(*how.years))
            return _as_text(end_year - start_year - (end_day < start_day))
        if how.combine:
            return self._combinations(how.combine)
        if how.first:
            return self._first(how.first)
        answers = self._answers(how.any or how.all or {}, no_matters=True)
        return ["no", ABSENT, "yes"], answers.max(axis=0) if how.any else answers.min(axis=0)

    def _dates(self, name: str) -> Array:
        reading = self._read(name, [])
        self.faults += reading.faults + reading.as_dates.faults + reading.code_faults(reading.codes(dates=True))
        return reading.as_dates.values[reading.column.codes]

    def _span(self, first: str, second: str) -> tuple[Array, Array]:
        """The second date settles the century of the first, as an arrest does that of a birth."""
        reading, end = self._read(first, []), self._dates(second)
        dates, column = reading.as_dates, reading.column
        start, doubtful = centuries_before(dates.values[column.codes], dates.short[column.codes], end)
        self.faults += reading.faults + [fault for fault in dates.faults if fault is not dates.open_century]
        self.faults += reading.code_faults(reading.codes(dates=True))
        self.faults += [Fault(column, doubtful, CENTURY_PROBLEM)] * bool(doubtful.any())
        return start, end

    def _logarithm(self, name: str, base: float) -> Array:
        reading = self._read(name, [])
        numbers = reading.as_numbers.values
        self.faults += reading.faults + reading.as_numbers.faults
        self.faults += reading.column.fault(
            numbers <= 0,
            f"has no logarithm. Leave such cases out with `keep: {{{name}: {{above: 0}}}}`, or, to keep them, "
            "band the column with `breaks`.",
        )
        self.faults += reading.code_faults(reading.codes())
        # Rounded, so that the logarithm of 1,000 is 3 and not just under it, on any processor.
        return np.round(np.log(np.where(numbers > 0, numbers, np.nan)) / np.log(base), 12)[reading.column.codes]

    def _checked(self, name: str, needed: Array | bool = True) -> Reading:
        reading = self._read(name, [])
        replace(reading, weights=reading.weights * needed).refuse_doubtful_na()
        self.faults += [replace(fault, rows=fault.rows & needed) for fault in reading.faults]
        return reading

    def _spelt(self, name: str) -> tuple[list[str], Array]:
        """A column's values under their commonest spellings, and each row's index among them or −1."""
        reading = self._checked(name)
        present = replace(reading, weights=np.ones(self._rows)).present()
        index_of = {key: index for index, key in enumerate(present)}
        indices = np.array([index_of.get(key, -1) for key in reading.column.keys])
        return [spelling for spelling, _ in present.values()], indices[reading.column.codes]

    def _passed_on(self, name: str, needed: Array, offset: int) -> tuple[list[str], Array]:
        """A column's values and codes as they are, so that what one file leaves open is not settled by another."""
        reading = self._checked(name, needed)
        column = reading.column
        self.parts += [(slice(share.start + offset, share.stop + offset), part) for share, part in column.parts]
        return np.where(reading.known, column.values, ABSENT).tolist(), column.codes

    def _combinations(self, names: list[str]) -> tuple[list[str], Array]:
        spellings, indices = zip(*map(self._spelt, names), strict=True)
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
                # A flag that is never raised is no slip, and nor is a word that another slot holds.
                slots = (self._read(other, listed) for other, listed in tests.items() if value in listed)
                if not any(slot.matching([value]) for slot in slots) and not (fold(value) in TRUTH and reading.truths):
                    raise InputError(never_occurs(reading, value, name))
            found = match(reading, items)
            faults = reading.faults + found.faults + reading.code_faults(found.codes)
            vague = missing_words(reading, items)
            faults += reading.code_faults(vague if no_matters else vague & found.values)
            if no_matters:
                reading.refuse_doubtful_na()
                self.tested.append((reading, items))
            if no_matters and not self._blanks:
                faults += reading.column.fault(
                    reading.doubtful_blanks(found.values),
                    "may mean no or unknown, since the column's other cells all pass this test. If it means no, "
                    "add `blanks: none` to the new column. If it means unknown, add `blanks: unknown`.",
                )
            self.faults += [replace(fault, rows=fault.rows & needed) for fault in faults]
            self.doubts += doubts(reading, items)
            answer = np.select([found.values, reading.known], [_YES, _NO], _OPEN)
            if self._blanks == "none":
                is_other = any(excluded_by(item) and not mentions_blank([item]) for item in items)
                answer[reading.blanks] = _YES if is_other else _NO
            answers.append(answer[reading.column.codes])
        return np.array(answers)

    def _first(self, rules: list[Rule]) -> tuple[list[str], Array]:
        values, codes = [ABSENT], np.zeros(self._rows, int)
        left_open = np.zeros(self._rows, bool)
        self.parts.append((slice(0, 1), None))
        for rule in rules:
            applies = codes == 0
            if rule.when:
                answer = self._answers(rule.when, rules[-1].catches_all, applies).min(axis=0)
                left_open |= applies & (answer == _OPEN)
                applies &= answer == _YES
            if rule.catches_all:
                # "Everyone else" must not take in those of whom nothing is known.
                applies &= ~left_open
            if rule.column:
                given, indices = self._passed_on(rule.column, applies, len(values))
                # If the rule has a test and that holds, its value is the answer even where it is missing.
                applies &= bool(rule.when) | _has_value(given, indices)
            else:
                given, indices = [rule.value or ""], np.array(0)
                self.parts.append((slice(len(values), len(values) + 1), None))
            codes = np.where(applies, len(values) + indices, codes)
            values += given
        self.passed_over = int((left_open & _has_value(values, codes)).sum())
        return values, codes
