"""One row for each case: chosen as `data.id` and `data.take` say, or else checked for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.cases.audit.identifiers import copied_rows, repeated_identifier
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array, Column, Fault, refuse_faults
from analysis.cases.read.dates import looks_like_date
from analysis.errors import InputError
from analysis.results.schema.cases import Choice, RepeatedIdentifier
from analysis.study.data import Extreme
from analysis.study.text import fold

_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d\d")


@dataclass(frozen=True)
class Taking:
    source: Source

    @property
    def choices(self) -> list[Choice]:
        return [
            Choice(rule=rule)
            if isinstance(rule, str)
            else Choice(rule="highest" if rule.highest else "lowest", column=rule.column)
            for rule in self.source.data.take
        ]

    @cached_property
    def _identity(self) -> tuple[Array, Array]:
        """Each row's case as a number, and whether the row has an identifier at all."""
        cases, identified = np.zeros(self.source.sheet.rows, np.int64), np.zeros(self.source.sheet.rows, bool)
        for name in self.source.data.id or []:
            reading = self.source.reading(name)
            known = ~reading.rows_with(reading.missing | {""})
            part = np.where(known, reading.column.numbered() + 1, 0)
            cases = np.unique(cases * (part.max() + 1) + part, return_inverse=True)[1]
            identified |= known
        return cases, identified

    @cached_property
    def _ranks(self) -> tuple[list[Array], list[Fault]]:
        """For each rule, a number that is lowest in the row that it prefers. A missing value comes last."""
        ranks, faults = [], []
        for rule in self.source.data.take:
            if isinstance(rule, Extreme):
                reading = self.source.measured(rule.column)
                dated = any(map(looks_like_date, reading.column.values[reading.known][:20].tolist()))
                measures = reading.as_dates if dated else reading.as_numbers
                signed = -measures.values if rule.highest else measures.values
                ranks.append(np.nan_to_num(signed, nan=np.inf)[reading.column.codes])
                faults += reading.faults + measures.faults
            else:
                ranks.append(np.arange(self.source.sheet.rows) * (-1 if rule == "last" else 1))
        return ranks, faults

    def _in_order(self, rows: Array) -> tuple[Array, Array]:
        """The marked rows, case by case with the preferred first, and for each the position of its case's first."""
        among, cases = np.flatnonzero(rows), self._identity[0]
        order = among[np.lexsort([*(rank[among] for rank in reversed(self._ranks[0])), cases[among]])]
        starts = np.diff(cases[order], prepend=-1) != 0
        return order, np.flatnonzero(starts)[np.cumsum(starts) - 1]

    def _marked(self, rows: Array) -> Array:
        return np.bincount(rows, minlength=self.source.sheet.rows) > 0

    def one_each(self, rows: Array, deciding: list[Column]) -> Array:
        """The row of each case among `rows`. Rows that tie must agree in the `deciding` columns."""
        names = self.source.data.id or []
        label = self.source.sheet[names[0]]
        for name in names:
            column = self.source.sheet[name]
            rounded = np.array([bool(_ROUNDED.fullmatch(key)) for key in column.keys])
            problem = "has lost digits, as a long identifier does in a spreadsheet. Export the column again, as text."
            refuse_faults(self.source.reading(name).faults + column.fault(rounded, problem), rows)
        if (nameless := rows & ~self._identity[1]).any():
            raise label.error(
                nameless,
                "identifies no case. Fill it in, or leave such rows out with "
                f"`keep: {{{label.name}: {{not: {{blank: true}}}}}}`.",
            )
        order, leaders = self._in_order(rows)
        best, repeats = order[leaders], leaders != np.arange(len(order))
        if repeats.any() and not self.source.data.take:
            raise self._repeat(
                label,
                order[repeats],
                best[repeats],
                "Say which row stands for a case with `take`: first, last, {highest: column} or {lowest: column}.",
            )
        refuse_faults(self._ranks[1], self._marked(np.concatenate([order[repeats], best[repeats]])))
        tied = repeats & np.all([rank[order] == rank[best] for rank in self._ranks[0]], axis=0)
        for column in deciding if tied.any() else ():
            values = column.numbered()
            if (differing := tied & (values[order] != values[best])).any():
                raise self._repeat(
                    label,
                    order[differing],
                    best[differing],
                    f"`take` cannot choose between the two rows, which differ in {column.name!r}. "
                    "Add a rule to break ties, as in [{highest: column}, first].",
                )
        return self._marked(best)

    def _repeat(self, label: Column, rows: Array, originals: Array, remedy: str) -> InputError:
        original = label.origin.place(int(originals[np.argmin(rows)]))
        return label.error(self._marked(rows), f"is the same case as at {original}. {remedy}")

    def one_for_each_other_case(self, rows: Array, taken: Array) -> Array:
        """`taken`, and among `rows` the preferred row of each case that it lacks."""
        cases = self._identity[0]
        order, leaders = self._in_order(rows & self._identity[1] & ~np.isin(cases, cases[taken]))
        return taken | self._marked(order[leaders])


def check_repeats(source: Source, kept: Array) -> RepeatedIdentifier | None:
    """In a study that does not say what a case is, refuse copies of rows, and return any identifier that repeats."""
    study, prints, place = source.study_file.study, source.sheet.fingerprints, source.sheet.origin.place
    if not prints or source.data.id or source.data.take:
        return None
    groupings = {fold(analysis.cluster_column or "") for analysis in study.analyses.values()}
    groupings |= {fold(study.column_of(name)) for name in study.variables}
    identifiers = {name: found for name, found in prints.identifiers.items() if fold(name) not in groupings}
    prints, join_keys = replace(prints, identifiers=identifiers), {fold(join.left) for join in source.data.join}
    rows = kept & (source.counts > 0)
    if found := copied_rows(prints, rows, join_keys):
        name, copies, original = found
        raise InputError(
            f"{place(int(np.argmax(copies)))} repeats {place(original)} in every column, {name!r} included. "
            f"Of {rows.sum():,} rows, {copies.sum():,} {'are copies' if copies.sum() > 1 else 'is a copy'}. "
            f"To count each case once, add `id: {name}` and `take: first` under `data`. "
            "If every row is a case of its own, add `take: all`."
        )
    return repeated_identifier(prints, rows, join_keys)
