"""How far two honest runs may differ, for each field that rests on random draws. Every other must agree."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from statistics import NormalDist
from typing import Any

from analysis import policy
from analysis.results.implied import Within
from analysis.results.schema.base import Shape
from analysis.results.schema.challenges import ClustersAnswer, FitGroup, UnknownsAnswer
from analysis.results.schema.document import Document
from analysis.results.schema.estimates import Contrast, Figures
from analysis.results.schema.findings import (
    ExactCheck,
    Finding,
    ImputedCheck,
    MultiplicityCheck,
    OverlapCheck,
    PosteriorCheck,
    Stratum,
    Variation,
)
from analysis.results.schema.guards import Diagnostics
from analysis.results.schema.kinds import Kind
from analysis.results.schema.regression import Density
from analysis.study.models import Safeguard

# The chance that two honest runs are said to differ, over all their figures together.
FALSE_ALARM = 1e-3
ROUNDING = 1e-6
# The effective draws behind a share of draws, at the least.
_FEWEST_DRAWS = 8_000
# A stated error, or an effort, is itself a rough figure: it may differ by this factor.
_ROUGH = 5
# A searched-for figure's error is rougher still, since it comes from a slope between two noisy refits.
_SEARCHED = (Kind.TIPPING_POINT, Kind.RECODED_CASES)


def critical_value(document: Document) -> float:
    """Bonferroni's, widened as Student's t is, because each error is itself estimated from 64 chains."""
    # The figures among the details are about as many again as the records', in a small study.
    figures = 500 + sum(len(record.mcse or ()) for record in document.estimates)
    z = NormalDist().inv_cdf(1 - FALSE_ALARM / 2 / figures)
    return z + (z**3 + z) / (4 * 63)


def equal(first: Any, second: Any, rounding: float = ROUNDING) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=rounding, abs_tol=rounding / 1e3)
    return bool(first == second)


def is_small_error(error: float | None) -> bool:
    """Of a subsample. Whether one passes its check is itself a matter of chance, so a run may have none."""
    return error is None or 0 <= error < 0.05


def _within_a_factor(first: float, second: float, factor: float = _ROUGH) -> bool:
    return first <= factor * second + 1e-12 and second <= factor * first + 1e-12


def _share_error(first: float, second: float) -> float:
    """Of the difference of two shares of draws. Near 0 or 1 the error seen in one run says little."""
    return math.sqrt((min(first + second, 2 - first - second) + 1 / _FEWEST_DRAWS) / _FEWEST_DRAWS)


@dataclass(frozen=True)
class Chance:
    critical: float
    trust_first: bool  # whether the first run's own errors count

    def allowance(self, theirs: Figures, ours: Figures, name: str) -> float:
        """The largest honest gap in one figure: of its logarithm, for a ratio."""
        relative = ours.quantity.is_ratio and name != "p_greater"
        errors = [
            (one.mcse or {}).get(name, 0.0) / ((getattr(one, name) or 1) if relative else 1)
            for one in (theirs if self.trust_first else ours, ours)
        ]
        error = math.hypot(*errors)
        if name == "p_greater" and error:
            error = max(error, _share_error(theirs.p_greater or 0, ours.p_greater or 0))
        return self.critical * error + ROUNDING * ((1 if relative else abs(getattr(ours, name))) + 1e-3)

    def excess(self, theirs: Figures, ours: Figures, name: str) -> float:
        """The gap in one figure, in multiples of what chance allows."""
        before, after = getattr(theirs, name), getattr(ours, name)
        relative = ours.quantity.is_ratio and name != "p_greater"
        if before == after:
            return 0
        if before is None or after is None or (relative and min(before, after) <= 0):
            return math.inf
        return (abs(math.log(before / after)) if relative else abs(before - after)) / self.allowance(theirs, ours, name)

    def errors_agree(self, theirs: Figures, ours: Figures) -> bool:
        first, second = theirs.mcse or {}, ours.mcse or {}
        if first.keys() != second.keys():
            return False
        if ours.quantity in _SEARCHED:
            return all(_within_a_factor(first[name], second[name], _ROUGH**2) for name in second)
        # The error of a share of draws, or of an E-value at its floor of 1, jumps from nothing.
        floors = {"p_greater": 2e-3} | (dict.fromkeys(second, 0.05) if ours.quantity is Kind.E_VALUE else {})
        return all(_within_a_factor(*(one[name] + floors.get(name, 0) for one in (first, second))) for name in second)

    def near_no_effect(self, figures: Figures) -> bool:
        """Whether chance alone could carry a limit of a ratio across 1."""
        return any(
            abs(math.log(getattr(figures, name))) < self.allowance(figures, figures, name)
            for name in ("lower", "upper")
        )

    def equally_clear(self, theirs: Figures, ours: Figures) -> bool:
        """Whether two ratios stand equally far from 1, each in the width of its own interval."""
        widths = [math.log(one.span[2] / one.span[0]) or 1e-12 for one in (theirs, ours)]
        first, second = (math.log(one.span[2] * one.span[0]) / w for one, w in zip((theirs, ours), widths, strict=True))
        lower, upper = (self.allowance(theirs, ours, name) for name in ("lower", "upper"))
        return abs(first - second) <= math.hypot((1 + second) * lower, (1 - second) * upper) / widths[1]

    def field(self, theirs: Shape, ours: Shape, name: str, within: Within) -> bool | None:
        """Whether a field that rests on draws agrees, or None for a field that does not."""
        rule = _RULES.get((type(ours), name))
        first, second = getattr(theirs, name), getattr(ours, name)
        if isinstance(ours, Diagnostics) and name == "subsample":
            return is_small_error(first and first.error)
        if rule is None or first is None or second is None:
            return None
        return first == second or rule(_Pair(first, second, theirs, ours, self, within))


@dataclass(frozen=True)
class _Pair:
    """One field's two values, with the parts that hold them. `within` is the second run's."""

    first: Any
    second: Any
    theirs: Any
    ours: Any
    chance: Chance
    within: Within

    def at_most(self, error: float) -> bool:
        return bool(abs(self.first - self.second) <= self.chance.critical * error + ROUNDING)


def _rough(pair: _Pair) -> bool:
    return _within_a_factor(pair.first, pair.second)


def _certainty(pair: _Pair) -> bool:
    return 0 <= pair.first <= 1 and pair.at_most(_share_error(pair.first, pair.second))


def _direction(pair: _Pair) -> bool:
    """A direction is a toss-up when neither side has more than about half of the posterior."""
    return bool(max(pair.theirs.certainty, pair.ours.certainty) < 0.75)


def _turned(pair: _Pair) -> bool:
    """Whether a test agrees turns with the finding's direction, when that is a toss-up."""
    return pair.within.finding is not None and pair.within.finding.checks.posterior.certainty < 0.75


def _z(p: float) -> float:
    return -NormalDist().inv_cdf(min(max(p, 1e-300), 1) / 2)


def _p_from_a_normal(pair: _Pair) -> bool:
    """From the mean and SD of draws or, far more roughly, of imputations."""
    imputed = pair.within.finding is not None and pair.within.finding.checks.imputed is not None
    slack, part = (0.6, 0.35) if imputed else (0.1, 0.05)
    # Holm's correction magnifies the differences between large p-values.
    both_large = min(pair.first, pair.second) > policy.MODEST_P and _within_a_factor(
        pair.first, pair.second, 3 if imputed else 1.5
    )
    return 0 <= pair.first <= 1 and (
        both_large or abs(_z(pair.first) - _z(pair.second)) <= slack + part * _z(pair.second)
    )


def _p_of_a_finding(pair: _Pair) -> bool:
    """It involves the posterior's tail only with clusters or an interaction, or without the exact test."""
    details, finding = pair.within.details, pair.within.finding
    assert finding
    if isinstance(pair.ours, Finding) and pair.theirs.checks.imputed and pair.ours.checks.imputed:
        # Where it is the imputed check's, that is compared in its own place.
        floor, our_floor = pair.theirs.checks.imputed.p_in_support, pair.ours.checks.imputed.p_in_support
        if pair.first <= floor or pair.second == our_floor:
            return bool(pair.first == floor or (pair.first > floor and (our_floor == 1 or _p_from_a_normal(pair))))
    crossed = any(len(term.variables) > 1 and finding.term in term.variables for term in details.terms)
    if not (details.clusters or crossed or Safeguard.EXACT_TEST in details.waived):
        return equal(pair.first, pair.second, 1e-3)
    several = finding.checks.multiplicity
    factor = 2 * (several.comparisons if several else 1)
    return 0 <= pair.first <= 1 and pair.at_most(factor * _share_error(pair.first / factor, pair.second / factor))


def _firmer(pair: _Pair) -> bool:
    """It turns with the verdict, or where the clusters at hand put the gap right at a threshold."""
    about = Contrast(**pair.ours.identity)
    records = (one for one in pair.within.document.estimates if one.analysis == pair.within.analysis)
    gap = [one for one in records if one.quantity is Kind.RISK_DIFFERENCE and one.identity == about.identity][-1]
    certainty = max(gap.p_greater or 0, 1 - (gap.p_greater or 0))
    near = any(
        abs(certainty - mark) < pair.chance.critical * _share_error(certainty, mark)
        for mark in (policy.MODEST, policy.CLEAR)
    )
    return bool(pair.within.details.clusters and (near or pair.theirs.verdict != pair.ours.verdict))


def _histogram(pair: _Pair) -> bool:
    """It must have an area of 1, and much the same mass below every edge."""

    def edges(density: Density) -> list[tuple[float, float]]:
        width = (density.end - density.start) / max(len(density.heights), 1)
        return [(density.start + width * i, width * below) for i, below in enumerate(accumulate([0, *density.heights]))]

    theirs, ours = edges(pair.theirs), edges(pair.ours)
    for place, mass in theirs:
        before = max((below for edge, below in ours if edge <= place), default=0)
        if not before - 0.02 < mass < min((below for edge, below in ours if edge >= place), default=1) + 0.02:
            return False
    return equal(float(theirs[-1][1]), 1.0)


def _replicated_limit(pair: _Pair) -> bool:
    """A 2.5% quantile's error is under three times the mean's, and it moves in whole events."""
    return bool(abs(pair.first - pair.second) <= 1 + pair.chance.critical * 4 * pair.ours.error)


def _converged(pair: _Pair) -> bool:
    return bool(0.99 < pair.first <= 1.01)


_RULES: dict[tuple[type[Shape], str], Callable[[_Pair], bool]] = {
    (PosteriorCheck, "certainty"): _certainty,
    (PosteriorCheck, "direction"): _direction,
    (ExactCheck, "agrees"): _turned,
    (ExactCheck, "p"): lambda pair: equal(pair.first, pair.second, 1e-3),
    (ImputedCheck, "agrees"): lambda pair: _turned(pair) or min(pair.theirs.p, pair.ours.p) > 0.3,
    **{(OverlapCheck, name): lambda pair: equal(pair.first, pair.second, 1e-3) for name in ("share", "cases")},
    (ImputedCheck, "p"): _p_from_a_normal,
    (MultiplicityCheck, "uncorrected_p"): _p_of_a_finding,
    (MultiplicityCheck, "p"): _p_of_a_finding,
    (Finding, "p_value"): _p_of_a_finding,
    (Finding, "firmer_in_these_clusters"): _firmer,
    (Stratum, "p"): _p_from_a_normal,
    (Variation, "p"): _p_from_a_normal,
    (ClustersAnswer, "refitted"): lambda pair: 8 < (pair.within.details.clusters or 0) >= pair.first > 0,
    (UnknownsAnswer, "tipping_share"): lambda pair: pair.at_most(2 * pair.ours.tipping_error),
    (UnknownsAnswer, "tipping_error"): lambda pair: _within_a_factor(pair.first, pair.second, _ROUGH**2),
    (FitGroup, "expected"): lambda pair: pair.at_most(2 * pair.ours.error),
    (FitGroup, "error"): _rough,
    (FitGroup, "lower"): _replicated_limit,
    (FitGroup, "upper"): _replicated_limit,
    (Density, "start"): _histogram,
    (Density, "end"): _histogram,
    (Density, "heights"): _histogram,
    **{(Diagnostics, name): _rough for name in ("draws", "bulk_ess", "tail_ess", "quantity_ess")},
    # One slow visit to a tail can send an honest run from no thinning to the most.
    (Diagnostics, "thinning"): lambda pair: _within_a_factor(pair.first, pair.second, _ROUGH**2),
    (Diagnostics, "steps"): lambda pair: _within_a_factor(pair.first + 1, pair.second + 1),
    (Diagnostics, "rhat"): _converged,
    (Diagnostics, "quantity_rhat"): _converged,
}
