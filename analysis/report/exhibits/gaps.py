"""A finding's two rates and their gap, printed for one sentence, in which they have to agree with one another."""

import math
from dataclasses import dataclass

from analysis.report.exhibits.numbers import decimals_for, estimate, fixed, share, supported
from analysis.report.exhibits.view import AnalysisView
from analysis.report.tables.model import Cell
from analysis.results.lookup import Records
from analysis.results.schema.estimates import Contrast, Estimate, Figures
from analysis.results.schema.findings import Finding
from analysis.results.schema.guards import Change
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.measure import Measure

# A ratio is a median and the rates are means, so they can differ. It is printed beside them only within this share.
_RATIO_SLACK = 0.05


@dataclass(frozen=True)
class Gap:
    """In the outcome's measure. `size`, `least` and `most` are in the finding's direction, and so have no sign."""

    first: Cell
    second: Cell
    difference: Cell
    size: Cell
    adds_up: bool  # whether the printed rates differ by the printed size
    least: Cell
    most: Cell
    bound: Cell  # on the size in either direction
    ratio_agrees: bool

    @property
    def rates(self) -> tuple[Cell, Cell]:
        return self.first, self.second

    @classmethod
    def of(cls, a: AnalysisView, f: Finding) -> "Gap":
        return cls.between(a.records, f, a.rates(f), f.sign, a.measure)

    @classmethod
    def between(cls, records: Records, about: Contrast, rates: list[Estimate], sign: int, measure: Measure) -> "Gap":
        (one, other), gap, ratio = rates, records[Kind.RISK_DIFFERENCE, about], records[Kind.RISK_RATIO, about]
        factor = measure.factor
        decimals = min(estimate(figures).decimals or 0 for figures in (one, other, gap))
        first, second = (share(rate.span[1], factor, decimals=decimals) for rate in (one, other))
        size = round(factor * abs(gap.span[1]), decimals)
        printed = [round(factor * rate.span[1], decimals) for rate in (one, other)]
        of_printed = printed[0] / printed[1] if printed[1] else math.inf
        return cls(
            first,
            second,
            fixed(factor * gap.span[1], decimals),
            fixed(size, decimals),
            math.isclose(abs(printed[0] - printed[1]), size, abs_tol=1e-12),
            *_limits(gap if sign > 0 else gap.mirrored(), factor),
            _bound(gap, factor),
            abs(of_printed - ratio.span[1]) <= _RATIO_SLACK * ratio.span[1],
        )


def _limits(gap: Figures, factor: int) -> tuple[Cell, Cell]:
    """To a digit or two of their distance, but never so roughly that the nearer reads as zero."""
    lower, _, upper = (factor * value for value in gap.span)
    decimals = max(0, decimals_for((upper - lower) / 3, 1))
    decimals = supported(decimals, factor * max(map(gap.error_of, ("lower", "upper"))))
    decimals = max(decimals, 0, decimals_for(lower, 1) if lower > 0 else 0)
    return fixed(lower, min(decimals, 9)), fixed(upper, min(decimals, 9))


def _bound(gap: Figures, factor: int) -> Cell:
    """Rounded up."""
    furthest = factor * max(-gap.span[0], gap.span[2])
    decimals = min(9, max(0, decimals_for(furthest, 1)))
    return fixed(math.ceil(furthest * 10**decimals) / 10**decimals, decimals)


@dataclass(frozen=True)
class StatedGap:
    size: Cell
    is_reversed: bool  # against the finding's
    is_pooled: bool  # over the study's clusters, as a plain refit would be


def stated_gap(a: AnalysisView, f: Finding) -> StatedGap | None:
    """The stated model's, where it is for the same rise. Format 2 kept it only as a record."""
    guard = a.details.guards[f.term]
    gap = f.stated_figures[0] if f.stated_figures else a.records.get(Kind.RISK_DIFFERENCE, f, Method.SAMPLED)
    if not gap or guard.has(Change.SMALLER_RISE):
        return None
    size = estimate(gap.mirrored() if gap.span[1] < 0 else gap)
    return StatedGap(
        size, gap.span[1] * f.sign < 0 < float(size.numbers[0]), bool(f.stated_figures and a.details.clusters)
    )
