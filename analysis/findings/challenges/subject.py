"""What every challenge is given, and the one measure of whether a finding survives a refit."""

import math
from dataclasses import dataclass

from analysis.findings.comparisons import Comparison
from analysis.findings.guarded import GuardedFit
from analysis.fits.posterior import Posterior
from analysis.fits.quantities import Quantity
from analysis.fits.summaries import Z_95
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import Finding


@dataclass(frozen=True)
class Subject:
    """One finding."""

    comparison: Comparison
    finding: Finding
    contrast: Quantity


@dataclass(frozen=True)
class Hearing:
    """The findings of one focus in one analysis."""

    fit: GuardedFit
    subjects: list[Subject]
    other_levels: int  # the cases that a `keep` removed for their level of the focus
    # Every analysis of the study, this one too: its stated model, and its guarded one if it has this focus.
    analyses: dict[str, tuple[Posterior, GuardedFit | None]]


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
