"""One row for each case, chosen as `data.take` says."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.cases.clean.identity import Identity
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array, Column, Fault, refuse_faults
from analysis.cases.read.dates import looks_like_date
from analysis.errors import InputError
from analysis.results.schema.cases import Choice
from analysis.study.data import Extreme


@dataclass(frozen=True)
class RowChooser:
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
    def identity(self) -> Identity:
        return Identity(self.source)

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
                # A code at the losing end comes last, as a missing value would.
                codes = reading.codes(dated)
                winning = codes & (signed < np.nanmax(signed[~codes], initial=-np.inf))
                faults += reading.faults + measures.faults + reading.code_faults(winning)
            else:
                ranks.append(np.arange(self.source.sheet.rows) * (-1 if rule == "last" else 1))
        return ranks, faults

    def _in_order(self, rows: Array) -> tuple[Array, Array]:
        """The marked rows, case by case with the preferred first, and for each the position of its case's first."""
        among, cases = np.flatnonzero(rows), self.identity.cases
        order = among[np.lexsort([*(rank[among] for rank in reversed(self._ranks[0])), cases[among]])]
        starts = np.diff(cases[order], prepend=-1) != 0
        return order, np.flatnonzero(starts)[np.cumsum(starts) - 1]

    def _marked(self, rows: Array) -> Array:
        return np.bincount(rows, minlength=self.source.sheet.rows) > 0

    def preferred(self, rows: Array) -> Array:
        """The row of each case among `rows`, with no checks."""
        order, leaders = self._in_order(rows)
        return self._marked(order[leaders])

    def one_each(self, rows: Array, deciding: list[Column]) -> Array:
        """The row of each case among `rows`. Rows that tie must agree in the `deciding` columns."""
        label = self.source.sheet[(self.source.data.id or [])[0]]
        self.identity.check(rows)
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
        cases = self.identity.cases
        return taken | self.preferred(rows & self.identity.identified & ~np.isin(cases, cases[taken]))
