"""What every challenge is given, and the one measure of whether a finding survives a refit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from analysis.findings.comparisons import Comparison
from analysis.findings.guarded import GuardedFit
from analysis.findings.verdicts import Judged
from analysis.fits.fit import Fit
from analysis.fits.quantities import Quantity
from analysis.fits.summaries import Z_95
from analysis.model.model import Model
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import Finding
from analysis.results.schema.kinds import OutcomeKind


@dataclass(frozen=True)
class Subject:
    """One finding."""

    comparison: Comparison
    finding: Finding
    contrast: Quantity


@dataclass(frozen=True)
class Analysis:
    """One of the study's analyses that has the same outcome, and the focus among its variables."""

    stated: Model
    cases: bytes  # a digest of which cases it has
    fit: Fit  # of its guarded model, if the focus is its own too
    figures: Callable[[Quantity], Figures]  # as its own tables print them


@dataclass(frozen=True)
class FocusFindings:
    """The findings of one focus in one analysis."""

    judged: Judged
    outcome: OutcomeKind
    other_levels: int  # the cases that a `keep` removed for their level of the focus
    analyses: dict[str, Analysis]  # this one too

    @property
    def fit(self) -> GuardedFit:
        return self.judged.fit

    @cached_property
    def subjects(self) -> list[Subject]:
        pairs = zip(self.fit.comparisons, self.judged.findings, strict=True)
        return [Subject(comparison, finding, self.fit.contrast(comparison)) for comparison, finding in pairs]


@dataclass(frozen=True)
class Margin:
    """How far a ratio's interval stands clear of no effect, in standard deviations: negative if it does not."""

    value: float
    error: float

    @classmethod
    def of(cls, figures: Figures, sign: int) -> "Margin":
        lower, _, upper = figures.span
        sd = math.log(upper / lower) / (2 * Z_95) or 1e-12
        limit, name = (lower, "lower") if sign > 0 else (upper, "upper")
        return cls(sign * math.log(limit) / sd, figures.error_of(name) / limit / sd)

    @property
    def holds(self) -> bool:
        return self.value > 0


def sign_of(ratio: Figures) -> int:
    return 1 if ratio.span[1] >= 1 else -1
