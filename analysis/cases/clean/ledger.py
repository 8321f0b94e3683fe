"""The count of the rows and the cases that each step removes."""

from collections.abc import Callable

import numpy as np

from analysis.cases.clean.one_row import RowChooser
from analysis.cases.read.columns import Array
from analysis.errors import InputError
from analysis.results.schema.cases import CasesLost, FlowStep, Start


class Ledger:
    def __init__(self, counts: Array):
        self._counts, self.rows = counts, np.ones(len(counts), bool)
        self.steps: list[FlowStep] = []
        self.restrict(self.rows, Start)

    def restrict(self, rows: Array, step: Callable[..., FlowStep], **about: object) -> None:
        removed, self.rows = self.rows & ~rows, self.rows & rows
        self.steps.append(
            step(
                removed_rows=int(removed.sum()),
                removed=int(self._counts @ removed),
                rows=int(self.rows.sum()),
                cases=int(self._counts @ self.rows),
                **about,
            )
        )

    def note_at_start(self, **about: object) -> None:
        self.steps[0] = self.steps[0].model_copy(update=about)

    def cases_lost(self, chooser: RowChooser, passing: Array, unknown: Array) -> CasesLost | None:
        """What a filter is about to cost where a case has several rows: it loses only those with no row left."""
        cases, removed = chooser.identity.cases, self.rows & ~passing
        lost = chooser.preferred(removed & ~np.isin(cases, cases[self.rows & passing]))
        if lost.sum() == removed.sum():
            return None
        return CasesLost(
            removed=int(self._counts @ lost),
            unknown=int(self._counts @ (lost & np.isin(cases, cases[removed & unknown]))),
            further_rows=int(removed.sum() - lost.sum()),
        )

    def require_cases(self, cause: str) -> None:
        if not self.steps[-1].cases:
            raise InputError(f"no case is left: the last {self.steps[-1].removed:,} were removed {cause}")
