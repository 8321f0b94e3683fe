"""What the guarded model adds to the stated one, and why."""

from enum import StrEnum, auto
from typing import Literal

from analysis.results.schema.base import Shape, optional
from analysis.results.schema.challenges import FitAnswer, OverlapAnswer
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import FitKind


class Change(StrEnum):
    WIDER_PRIOR = auto()
    DEFLATED_ODDS = auto()
    CURVE = auto()
    STEP = auto()
    COMBINATION = auto()
    LIKE_CASES = auto()
    LIKE_CASES_BY_CLUSTER = auto()
    LIKE_SCORES = auto()
    TWINS = auto()
    CLUSTER_MEAN = auto()
    CLUSTER_LEVEL = auto()
    UNNAMED_CLUSTER = auto()
    SMALLER_RISE = auto()
    LARGER_RISE = auto()
    # These two come only from format 2.
    TIGHTER_PRIOR = auto()
    CLUSTER_GAP = auto()


class Addition(Shape):
    """One way in which the guarded model differs from the stated one."""

    kind: Change
    """A `like_` kind compares the focus within like cases. `tighter_prior` and `cluster_gap` are from format 2."""
    variables: list[str]
    """Those that it concerns. The intercept has none."""
    column: str | None = optional()
    """For `unnamed_cluster`: the unused column whose cases are not independent."""
    value: float | None = optional()
    """The new prior SD, the value at which a step begins, the new rise, or the divisor of the log odds ratios."""
    needed_by: Literal["outcome", "focus", "both"] | None = optional()
    """For a term that was selected, the model that showed the need."""
    p: float | None = optional()
    """The p-value by which it was selected."""


class CurveShape(Shape):
    """The odds at each value of a control, against those at the middle of the range shown."""

    variable: str
    """The control."""
    values: list[float]
    """Evenly spaced, over the range that holds most cases."""
    odds_ratios: list[Figures]
    """In the guarded model."""
    stated: list[Figures]
    """In the stated model."""


class Subsampled(Shape):
    """A subsample of the rows that stood in for them all, beyond the quadratic part of their log likelihood."""

    rows: int
    """Its size."""
    tests: int
    """The draws at which it was tested against every row."""
    error: float
    """The SD of its error in the log density. It bounds the error of a mean, in posterior SDs."""


class Diagnostics(Shape):
    """The sampler's checks."""

    chains: int
    """The number of chains."""
    draws: int
    """The draws kept, over all chains."""
    thinning: int
    """The iterations for each draw kept."""
    steps: int
    """The steps of each path. Zero means independent proposals."""
    precision: Literal["single", "double"]
    """Of the arithmetic."""
    subsample: Subsampled | None = optional()
    """Where one stood in for the rows."""
    bulk_ess: float
    """The least over the coefficients."""
    tail_ess: float
    """Likewise."""
    rhat: float
    """The largest rank-normalised split R-hat over the coefficients."""
    quantities: int
    """The number of reported quantities that were checked."""
    quantity_ess: float
    """Their least ESS."""
    quantity_rhat: float
    """Their largest plain split R-hat."""


class Guard(Shape):
    """The guarded model of one focus. Any other focus counts as a control in it."""

    fitted_by: FitKind = FitKind.SAMPLED
    """The fit that its findings and their refits come from."""
    these_clusters_only: bool = False
    """Whether the clusters are only a control, so that the findings say nothing of others."""
    searched_for_clusters: bool = False
    """Whether the unused columns were searched for clusters that the study does not name."""
    dominant_cluster: float | None = None
    """The share of the cases that one cluster has, if that is most of them."""
    additions: list[Addition] = []
    """Empty if it is the stated model."""
    candidates: int = 0
    """The terms that selection had to choose from, at its start."""
    rise: float | None = None
    """For a number, the rise that its `guarded` records stand for."""
    capped: bool = False
    """Whether that rise stops at the highest value recorded."""
    chosen: bool = False
    """Whether the study lists the comparisons, under `compare`."""
    curves: list[CurveShape] = []
    """For each control that was given a curve or a step."""
    diagnostics: Diagnostics | None = None
    """Null for the jackknife, and where it shares the stated model's draws."""
    fit: FitAnswer | None = None
    """Null if the challenges were not run."""
    overlap: OverlapAnswer | None = None
    """Null for a number, and without controls."""

    @property
    def changes(self) -> list[Addition]:
        """The additions that can move the gap. The others restate it, or its uncertainty."""
        others = Change.LARGER_RISE, Change.SMALLER_RISE, Change.DEFLATED_ODDS, Change.UNNAMED_CLUSTER
        return [one for one in self.additions if one.kind not in others]

    @property
    def unnamed_clusters(self) -> list[str]:
        return [one.column for one in self.additions if one.column]

    def has(self, change: str) -> bool:
        return any(one.kind == change for one in self.additions)
