"""The cases that an analysis loses for want of a value."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from analysis.cases.clean.filters import Filter, unknown_rows
from analysis.cases.clean.one_row import RowChooser
from analysis.cases.clean.outcomes import Outcomes
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array
from analysis.cases.read.values import Decoded


@dataclass(frozen=True)
class Incomplete:
    """The rows left out for want of a value, which the safeguards impute and the challenges place.

    A missing value is NaN or −1. Levels and clusters are numbered as among the complete cases.
    """

    variables: dict[str, Decoded]
    outcome: Array
    counts: Array
    clusters: Array | None
    rows: Array  # of the file
    # False for a row that only a `keep` on the outcome or a focus removed, because its value there is unknown.
    kept: Array
    # For each focus: the cases of known level that a `keep` on its column removed.
    other_levels: dict[str, int]


class Eligibility:
    """Who would be in the analysis if the outcome and each focus were always known."""

    def __init__(
        self,
        source: Source,
        focus: list[str],
        filters: list[Filter],
        chooser: RowChooser | None,
        taken: Array,
        reached: Array | bool = True,
    ):
        study = source.study_file.study
        self._source, self._filters, self._chooser, self._taken = source, filters, chooser, taken
        self._reached = reached
        self._focus = {name: study.column_of(name) for name in focus}
        subjects = [(column, study.variables[name].missing) for name, column in self._focus.items()]
        subjects += [(source.outcome.read_from, source.outcome.missing)] * bool(source.outcome.read_from)
        # For each filter: the rows that fail it only because the outcome or a focus is unknown.
        self._unknown = [np.zeros(source.sheet.rows, bool) for _ in filters]
        for unknown, keep in zip(self._unknown, filters, strict=True):
            for column, codes in subjects:
                if self._is_about(keep, column):
                    own = source.sheet[keep.column] is source.sheet[column]
                    unknown |= ~keep.rows & unknown_rows(source, keep, codes if own else [])

    def _is_about(self, keep: Filter, column: str) -> bool:
        """Whether the filter reads nothing but this column, or what this column is derived from."""
        return self._source.roots(keep.column) <= self._source.roots(column)

    def _passing(self, of_data: bool, ignoring: str | None) -> Array:
        masks = (
            keep.rows | unknown
            for keep, unknown in zip(self._filters, self._unknown, strict=True)
            if keep.of_data == of_data and not (ignoring and self._is_about(keep, ignoring))
        )
        return reduce(np.logical_and, masks, self._source.counts > 0)

    def rows(self, ignoring: str | None = None) -> Array:
        """The eligible rows, or those that would be without the filters on one column."""
        rows = self._passing(True, ignoring)
        if self._chooser:
            # A case that the filters keep is not also counted through another of its rows.
            taken = self._chooser.one_for_each_other_case(self._passing(True, None), self._taken)
            rows &= self._chooser.one_for_each_other_case(rows, taken) if ignoring else taken
        return rows & self._passing(False, ignoring) & self._reached

    def incomplete(
        self, complete: Array, outcomes: Outcomes, variables: dict[str, Decoded], clusters: Decoded | None
    ) -> Incomplete:
        source, eligible = self._source, self.rows()
        entries = (eligible & ~complete)[outcomes.rows] & (outcomes.counts > 0)
        rows = np.arange(source.sheet.rows)[outcomes.rows][entries]

        def without_unknown(column: str, values: Array, levels: tuple[str, ...]) -> Array:
            pairs = zip(self._filters, self._unknown, strict=True)
            hidden = [unknown[rows] for keep, unknown in pairs if self._is_about(keep, column)]
            return np.where(np.any(hidden, axis=0), -1 if levels else np.nan, values)

        column_of = source.study_file.study.column_of
        return Incomplete(
            variables={
                name: Decoded(without_unknown(column_of(name), one.values[rows], one.levels), one.levels)
                for name, one in variables.items()
            },
            outcome=without_unknown(
                source.outcome.read_from, outcomes.decoded.values[entries], outcomes.decoded.levels
            ),
            counts=outcomes.counts[entries],
            clusters=clusters.values[rows] if clusters else None,
            rows=rows,
            kept=reduce(np.logical_and, (keep.rows[rows] for keep in self._filters), np.ones(len(rows), bool)),
            other_levels={
                name: int(source.counts @ (self.rows(ignoring=column) & ~eligible))
                for name, column in self._focus.items()
            },
        )
