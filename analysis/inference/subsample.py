"""The likelihood of very many rows, by way of a few (Quiroz, Kohn, Villani and Tran 2019).

About a centre c, write row i's log likelihood as its quadratic expansion q_i and a remainder r_i. The q_i add up to one
quadratic, which a single pass gives. The r_i are of the third order in the row's shift δ_i = x_i·(β − c), and so tiny
that a subsample S estimates their sum:

    log L ≈ Σ q_i + Σ_S r_i / π_i = Σ_S (q_i + r_i) / π_i + (Σ q_i − Σ_S q_i / π_i).

That is an ordinary likelihood, of weighted rows, plus a quadratic. A row is taken with a chance π_i in proportion
to the likely size of its remainder, so the rows of a rare group are all kept as they are.

If this log density errs with an SD of ε over the posterior, no mean is off by more than about ε of its SD.
`SubsampledLikelihood.error` measures ε against every row, at some of the draws.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from analysis.inference.likelihood import Array, Binomial, Quadratic, row_variances, summed

# The SD of r_i is at most this times w_i |1 − 2π| SD(δ_i)³, since that of a normal's cube is √15.
_THIRD_ORDER = 15**0.5 / 6
# The share of the tolerance that a subsample is sized for.
_AIM = 0.5
# A larger share of the rows saves too little to pay for the check.
_LARGEST_SHARE = 1 / 3
_FEWEST_ROWS = 500


def systematic(chances: Array) -> tuple[Array, Array]:
    """Rows taken with these chances, and the weight of each. The rows are in no order, so no draw is needed."""
    chances = np.minimum(chances, 1)
    rows = np.flatnonzero((np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0) | (chances == 1))
    return rows, 1 / chances[rows]


def remainder_sizes(data: Binomial, beta: Array, root: Array) -> Array:
    variance, chance = row_variances(data.X, root), expit(data.X @ beta)
    # The second term allows for the fourth order, and the last factor for a row near separation.
    slope = np.abs(1 - 2 * chance) + np.sqrt(variance)
    weights = data.trials * chance * (1 - chance)
    return _THIRD_ORDER * weights * slope * variance**1.5 * np.exp(np.minimum(variance, 50))


@dataclass(frozen=True)
class Subsample:
    rows: Array
    weights: Array

    @classmethod
    def of(cls, sizes: Array, tolerance: float) -> "Subsample | None":
        """With chances λ times the sizes, the error's variance is at most the sum of the sizes over λ."""
        budget = (_AIM * tolerance) ** 2
        # Rows from 1 / λ up are sure to be taken, and add no error. So the smallest are left to chance, while they fit.
        rising = np.sort(sizes)
        left = max(1, int(np.searchsorted(np.cumsum(rising) * rising, budget)))
        factor = max(rising[:left].sum() / budget, 1 / rising[left] if left < len(rising) else 0)
        rows, weights = systematic(factor * sizes + _FEWEST_ROWS / len(sizes))
        return cls(rows, weights) if len(rows) <= _LARGEST_SHARE * len(sizes) else None

    def taken_from(self, data: Binomial) -> Binomial:
        part = data.rows(self.rows)
        return Binomial(part.X, part.events * self.weights, part.trials * self.weights)


@dataclass(frozen=True)
class SubsampledLikelihood:
    whole: Binomial
    subsample: Subsample
    data: Binomial
    quadratic: Quadratic

    @classmethod
    def at(cls, whole: Binomial, subsample: Subsample, centre: Array) -> "SubsampledLikelihood":
        data = subsample.taken_from(whole)
        (score, information), (own_score, own_information) = (one.expansion(centre) for one in (whole, data))
        curvature = information - own_information
        return cls(whole, subsample, data, Quadratic(curvature, score - own_score + curvature @ centre, centre))

    def error(self, points: Array) -> float:
        """The SD, over these points, of the true log likelihood less this one."""
        X, centre = self.whole.X, self.quadratic.centre
        shifts = np.column_stack([points - centre[:, None], centre])
        counts = self.whole.trials.copy()
        counts[self.subsample.rows] -= self.data.trials

        def beyond_the_slope(rows: slice) -> tuple[Array]:
            """Σ n (log(1 + exp(η + δ)) − log(1 + exp η) − π δ), in a form that keeps its digits in single precision."""
            both = shifts.T @ X[rows].T
            eta = both[-1]
            chance = expit(-np.abs(eta)).astype(np.float32)
            delta = np.multiply(both[:-1], np.where(eta > 0, -1, 1), dtype=np.float32).clip(max=80)
            terms = np.expm1(delta)
            terms *= chance
            np.log1p(terms, out=terms)
            terms -= np.multiply(delta, chance, out=delta)
            return (terms @ counts[rows],)

        (true,) = summed(beyond_the_slope, len(X), shifts.shape[1])
        return float(np.std(true - np.einsum("ij,ij->j", shifts, self.quadratic.curvature @ shifts)[:-1] / 2))
