"""What is left of a disparity once the parts of a study, such as its days or counties, differ by more than chance.

The cases are then no single random draw: each part has its own share, and their average strays further than a binomial
count would. Part k has n_k cases, of which x_k are the group's. With π_k its population's share, moved on the log odds
until the expected counts add up to the actual, and h_k its share of the variances n_k π_k (1 − π_k),

    Q = Σ (x_k − n_k π_k)² / (n_k π_k (1 − π_k))     Pearson's test of whether the K parts differ,
    ρ = (Q − K + 1) / Σ (n_k − 1)(1 − h_k)           the correlation of two cases in one part,
    φ = 1 + ρ Σ (n_k − 1) h_k                        the design effect.

An overall share θ is then rejected by the better of two tests.

1. The root of its binomial deviance over φ is referred to Student's t on K − 1 degrees of freedom.
2. With few parts, that test allows for variation of any size, and no shortfall passes it. So θ is also rejected if
   every part lies far to one side of it. If parts vary with at most an SD of τ on the log odds, and q is the chance
   that one would lie as far as the nearest does, then p = 2qᵐ for m parts.

The interval holds each θ that is not rejected, so it agrees with the p-value.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri, rel_entr, stdtr, stdtrit

from analysis import policy
from analysis.inference.counts import pearson_p
from analysis.inference.likelihood import Array
from analysis.results.schema.shares import Unevenness

_FURTHEST_LOG_ODDS = 35.0


@dataclass(frozen=True)
class Parts:
    """One group's cases. The arrays have an entry for each part that holds any case."""

    counts: Array
    sizes: Array
    shares: Array  # of each part's population
    cases: float  # overall, with any whose part is unknown
    total: float
    benchmark: float

    def with_more(self, more: int, of_the_group: int) -> "Parts":
        """With more cases, spread over the parts as the others are."""
        spread = self.sizes / self.total
        counts, sizes = self.counts + of_the_group * spread, self.sizes + more * spread
        return replace(self, counts=counts, sizes=sizes, cases=self.cases + of_the_group, total=self.total + more)

    @cached_property
    def unevenness(self) -> Unevenness | None:
        """None unless the parts differ by more than chance."""
        parts, count = len(self.sizes), self.counts.sum()
        if parts < 2 or not 0 < count < self.sizes.sum() or self.sizes.max() <= 1:
            return None
        log_odds, reach = logit(self.shares), 2 * _FURTHEST_LOG_ODDS
        chances = expit(log_odds + brentq(lambda move: self.sizes @ expit(log_odds + move) - count, -reach, reach))
        variances = self.sizes * chances * (1 - chances)
        weights = variances / variances.sum()
        pearson = float(((self.counts - self.sizes * chances) ** 2 / variances).sum())
        kurtosis = ((1 - weights) ** 2 * (1 / variances - 6 / self.sizes)).sum()
        p = pearson_p(pearson, parts - 1, max(0, kurtosis))
        correlation = min(1, (pearson - parts + 1) / ((self.sizes - 1) @ (1 - weights)))
        if p >= policy.UNEVEN_P or correlation <= 0:
            return None
        return Unevenness(p=p, design_effect=1 + correlation * (self.sizes - 1) @ weights)

    def p_value(self) -> float:
        """Of the benchmark. It is zero where the parts are alike, since the exact test then decides alone."""
        if not self.unevenness:
            return 0.0
        by_spread = 2 * stdtr(len(self.sizes) - 1, -self._t(logit(self.benchmark)))
        side = 1 if self.cases >= self.benchmark * self.total else -1
        offsets, sds = self._offsets
        by_nearest = 2 * ndtr(-side * offsets / sds).max() ** self._counted
        return float(min(1, by_spread, by_nearest))

    def widened(self, lower: float, upper: float) -> tuple[float, float]:
        """These 95% limits of the overall share, moved out to where neither test rejects it."""
        if not self.unevenness:
            return lower, upper
        return min(lower, self._limit(-1)), max(upper, self._limit(1))

    def _limit(self, side: int) -> float:
        tail, (offsets, sds) = policy.MODEST_P / 2, self._offsets
        critical, end = -stdtrit(len(self.sizes) - 1, tail), side * _FURTHEST_LOG_ODDS

        def beyond(log_odds: float) -> float:
            return self._t(log_odds) - critical

        by_spread = brentq(beyond, logit(self.cases / self.total), end) if beyond(end) > 0 else end
        past_every_part = (side * offsets - ndtri(tail ** (1 / self._counted)) * sds).max()
        by_nearest = logit(self.benchmark) + side * past_every_part
        return float(expit(side * min(side * by_spread, side * by_nearest)))

    def _t(self, log_odds: float) -> float:
        """The size of the first test's statistic, for an overall share with these log odds."""
        assert self.unevenness
        expected = self.total * expit(np.array([log_odds, -log_odds]))
        deviance = 2 * rel_entr([self.cases, self.total - self.cases], expected).sum()
        return math.sqrt(max(0, deviance) / self.unevenness.design_effect)

    @cached_property
    def _offsets(self) -> tuple[Array, Array]:
        """Each part's log odds less its population's, and how far the widest variation and chance would move that."""
        ours, others = self.counts + 0.5, self.sizes - self.counts + 0.5
        return np.log(ours / others) - logit(self.shares), np.sqrt(policy.WIDEST_PART_SD**2 + 1 / ours + 1 / others)

    @property
    def _counted(self) -> int:
        return min(len(self.sizes), policy.MOST_PARTS_COUNTED)
