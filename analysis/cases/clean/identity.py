"""Which rows are one case, by `data.id`. Where that could merge different people, the study is asked."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.cases.audit import merges
from analysis.cases.clean.reading import Reading, as_written
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array, Column, Fault, refuse_faults
from analysis.results.schema.cases import Conflict, LetterCase
from analysis.study.text import fold

_LOST_DIGITS = "has lost digits, as a long identifier does when stored as a number. Export the column again, as text."
# Two people drawn at random differ in their group about twice as often as this, and one person's rows seldom do.
_DIFFERENT_PEOPLE = 0.2


@dataclass(frozen=True)
class _Placeholders:
    column: Column
    rows: Array


def _combined(parts: list[Array]) -> Array:
    cases = np.zeros(len(parts[0]), np.int64)
    for part in parts:
        cases = np.unique(cases * (part.max() + 1) + part, return_inverse=True)[1]
    return cases


class Identity:
    """`cases` numbers each row's case. A row with no identifier, or a doubtful one, has a number to itself."""

    def __init__(self, source: Source):
        self._source = source
        self._readings = [source.reading(name) for name in source.data.id or []]
        self._known = [~reading.rows_with(reading.missing | {""}) for reading in self._readings]
        parts = zip(self._readings, self._known, strict=True)
        self._folded = _combined([np.where(known, one.column.numbered() + 1, 0) for one, known in parts])
        self._as_written = self._folded
        self._case_fault: list[Fault] = []
        self._spelt_two_ways = np.zeros(source.sheet.rows, bool)
        self._settle_letter_case()
        # These the study has declared to be cases of their own.
        self.unidentified = np.any([self._declared_missing(one) for one in self._readings], axis=0)
        self._nameless = ~np.any(self._known, axis=0) & ~self.unidentified
        self._placeholders = list(self._find_placeholders())
        doubtful = np.any([self._nameless, *(found.rows for found in self._placeholders)], axis=0)
        self.identified = ~doubtful
        own_numbers = self._as_written.max() + 1 + np.arange(source.sheet.rows)
        self.cases = np.where(doubtful | self.unidentified, own_numbers, self._as_written)

    def _declared_missing(self, reading: Reading) -> Array:
        return reading.rows_with(reading.keys_of(self._source.missing_in(reading.column.name)))

    def _conflicts(self, cases: Array, rows: Array) -> Iterator[tuple[str, Array]]:
        """Each focus's column, and the cases whose marked rows differ in it."""
        for name in self._source.focus_columns if rows.any() else ():
            reading = self._source.measured(name)
            known = reading.known[reading.column.codes]
            yield reading.column.name, merges.disagreeing(cases, reading.column.numbered(), rows & known)

    def _in_conflict(self, cases: Array, rows: Array) -> Array:
        return np.isin(cases, [case for _, found in self._conflicts(cases, rows) for case in found.tolist()])

    def _settle_letter_case(self) -> None:
        found = [(reading.column, *merges.letter_variants(reading.column)) for reading in self._readings]
        if not (varying := [(column, ways, deliberate) for column, ways, deliberate in found if ways.any()]):
            return
        cased = _combined([self._folded, *(ways[column.codes] for column, ways, _ in varying)])
        colliding = merges.disagreeing(self._folded, cased, np.any(self._known, axis=0))
        self._spelt_two_ways = rows = np.isin(self._folded, colliding)
        declared = self._source.data.id_case
        # Rows of one spelling that differ among themselves say nothing about the other spelling.
        apart = self._in_conflict(self._folded, rows) & ~np.isin(
            self._folded, self._folded[self._in_conflict(cased, rows)]
        )
        differ = len(np.unique(self._folded[apart])) > _DIFFERENT_PEOPLE * len(colliding)
        if declared == "matters" or (differ and not declared):
            self._as_written = cased
        elif not declared and (column := next((column for column, _, deliberate in varying if deliberate), None)):
            problem = (
                "differs from another identifier in its capitals alone. Under `data`, write `id_case: matters` if "
                "they are different cases, or `id_case: ignored` if they are one."
            )
            self._case_fault = [Fault(column, rows, problem)]

    def _find_placeholders(self) -> Iterator[_Placeholders]:
        cases = self._as_written
        shared = (np.bincount(cases)[cases] > 1) & ~self.unidentified & ~self._nameless
        if not shared.any():
            return
        many, heaped = (rows & shared for rows in merges.excess_rows(cases))
        finest = max(self._readings, key=lambda reading: len(set(reading.column.keys)))
        for reading, known in zip(self._readings, self._known, strict=True):
            column = reading.column
            rows = merges.placeholders(column, column.tally(shared) > 0)[column.codes] | ~known
            if reading is finest and many.any():
                # In a run of serial numbers, 0 is a placeholder only if it has too many rows.
                is_zero = np.array([not key.strip("0") for key in column.keys])[column.codes]
                rows |= (many & is_zero) | self._in_conflict(cases, heaped)
            if (rows := rows & shared & ~reading.rows_with(reading.keys_of(reading.as_is))).any():
                yield _Placeholders(column, rows)

    def check(self, rows: Array) -> None:
        """Refuse whatever could make one case of different people among these rows."""
        shared = rows & (np.bincount(self._as_written, rows)[self._as_written] > 1) & ~self.unidentified
        for reading in self._readings:
            column = reading.column
            refuse_faults(reading.faults + column.fault(merges.in_scientific_form(column), _LOST_DIGITS), rows)
            if shared.any() and not reading.as_is:
                refuse_faults(column.fault(merges.rounded(column), _LOST_DIGITS), shared)
        if (nameless := rows & self._nameless).any():
            column = self._readings[0].column
            raise column.error(nameless, f"identifies no case. Fill it in. {self._remedies(column, nameless)}")
        for found in self._placeholders:
            if (merged := found.rows & shared).any():
                column, numbers = found.column, found.column.numbered()
                merged &= numbers == numbers[np.argmax(merged)]
                written = as_written(column.cell(merged))
                raise column.error(
                    merged,
                    f"is shared by {merged.sum():,} rows, and is likely a code for an unknown identifier, so they "
                    f"may be different cases. {self._remedies(column, merged)} If it is a real identifier, write "
                    f"`as_is: {{{column.name}: {written}}}`.",
                    count_others=False,
                )
        refuse_faults(self._case_fault, shared)

    @staticmethod
    def _remedies(column: Column, rows: Array) -> str:
        written = as_written(column.cell(rows))
        return (
            f"To count each such row as a case of its own, write `missing_in: {{{column.name}: {written}}}` under "
            f"`data`. To leave them out, write `keep: {{{column.name}: {{not: {written}}}}}`."
        )

    def letter_case(self, rows: Array) -> LetterCase | None:
        """What was made of identifiers that differ only in their capitals, if the study did not say."""
        if self._source.data.id_case or not (rows & self._spelt_two_ways).any():
            return None
        identifiers = len(np.unique(self._folded[rows & self._spelt_two_ways]))
        return LetterCase(identifiers=identifiers, merged=self._as_written is self._folded)

    def conflict(self, rows: Array) -> Conflict | None:
        shared = rows & (np.bincount(self.cases, rows)[self.cases] > 1)
        ranked = {fold(rule.column) for rule in self._source.data.take if not isinstance(rule, str)}
        found = (one for one in self._conflicts(self.cases, shared) if fold(one[0]) not in ranked)
        return next((Conflict(column=name, cases=len(cases)) for name, cases in found if len(cases)), None)
