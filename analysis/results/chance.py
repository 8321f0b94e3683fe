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
from analysis.results.schema.challenges import FitGroup, UnknownsAnswer
from analysis.results.schema.document import Document
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import (
    ExactCheck,
    Finding,
    ImputedCheck,
    MultiplicityCheck,
    PosteriorCheck,
    Stratum,
    Variation,
)
from analysis.results.schema.guards import Diagnostics
from analysis.results.schema.kinds import Kind
from analysis.results.schema.regression import Density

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

    def field(self, theirs: Shape, ours: Shape, name: str, within: Within) -> bool | None:
        """Whether a field that rests on draws agrees, or None for a field that does not."""
        rule = _RULES.get((type(ours), name))
        if rule is None and within.rests_on_draws:
            rule = _OF_SAMPLED_FINDINGS.get((type(ours), name))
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


def _direction_is_a_toss_up(pair: _Pair) -> bool:
    """Whether a test agrees turns with the finding's direction, when that is a toss-up."""
    return pair.within.finding is not None and pair.within.finding.checks.posterior.certainty < 0.75


def _z(p: float) -> float:
    return -NormalDist().inv_cdf(min(max(p, 1e-300), 1) / 2)


def _p_from_draws(pair: _Pair) -> bool:
    """From the mean and SD of draws."""
    # Holm's correction magnifies the differences between large p-values.
    both_large = min(pair.first, pair.second) > policy.MODEST_P and _within_a_factor(pair.first, pair.second, 1.5)
    return 0 <= pair.first <= 1 and (
        both_large or abs(_z(pair.first) - _z(pair.second)) <= 0.1 + 0.05 * _z(pair.second)
    )


def _p_of_a_finding(pair: _Pair) -> bool:
    """It is the exact test's, unless the posterior's tails are the larger."""
    finding = pair.within.finding
    assert finding
    least = finding.checks.exact.p if finding.checks.exact else 0
    factor = 2 * (finding.checks.multiplicity.comparisons if finding.checks.multiplicity else 1)
    error = factor * _share_error(pair.first / factor, pair.second / factor)
    return least * (1 - 1e-3) <= pair.first <= 1 and pair.at_most(error)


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
    return bool(abs(pair.first - pair.second) <= bool(pair.ours.error) + pair.chance.critical * 4 * pair.ours.error)


def _converged(pair: _Pair) -> bool:
    return bool(0.99 < pair.first <= 1.01)


Rules = dict[tuple[type[Shape], str], Callable[[_Pair], bool]]
# These rest on draws only where the findings' fit is the sampled one.
_OF_SAMPLED_FINDINGS: Rules = {
    (PosteriorCheck, "certainty"): _certainty,
    (PosteriorCheck, "direction"): _direction,
    (ExactCheck, "agrees"): _direction_is_a_toss_up,
    (ImputedCheck, "agrees"): _direction_is_a_toss_up,
    (MultiplicityCheck, "uncorrected_p"): _p_of_a_finding,
    (MultiplicityCheck, "p"): _p_of_a_finding,
    (Finding, "p_value"): _p_of_a_finding,
    (Stratum, "p"): _p_from_draws,
    (Variation, "p"): _p_from_draws,
    (UnknownsAnswer, "tipping_share"): lambda pair: pair.at_most(2 * pair.ours.tipping_error),
    (UnknownsAnswer, "tipping_error"): lambda pair: _within_a_factor(pair.first, pair.second, _ROUGH**2),
}
_RULES: Rules = {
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
