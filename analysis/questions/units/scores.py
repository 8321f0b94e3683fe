"""Each cluster's score test for a coefficient of its own on the first column, c, of a mixed model.

In the notation of `mixed`, cluster j's score is U_j = cᵀ(y − nπ) over its own rows. Its own coefficients take up part
of c, with weights a_j = C_j ZᵀWc, and the shared ones take up more:

    own variance   v_j = cᵀWc − a_jᵀ ZᵀWc,
    variance       V_j = v_j − e_jᵀ S⁻¹ e_j,   where e_j = XᵀWc − H_jᵀ a_j.

Fitted chances lie nearer to the outcomes than true ones do, so each case's part of the variance is divided by one less
its leverage, as in `ScoreTest`. The tails are by the saddlepoint.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from analysis.inference.counts import pearson_p
from analysis.inference.exact import saddlepoint_p
from analysis.inference.likelihood import Array, row_blocks
from analysis.questions.units.mixed import MixedFit

# Nearer than this many SDs, no test could survive the correction, and the normal tail will do.
_WORTH_A_SADDLEPOINT = 2.0
# Where V_j is at least this share of v_j, the other clusters' cases hardly shape the score's tails.
_MOSTLY_OWN = 0.9
# Below this share, and under one unit, what is left is the prior's: no other cluster has cases like these.
_LEAST_SHARE = 0.05
_LEAST_VARIANCE = 1e-6
_MOST_LEVERAGE = 0.9


@dataclass(frozen=True)
class Scores:
    """Each array has an entry for each cluster. Where `informed` is false, the rest mean nothing."""

    informed: Array
    excess: Array  # the coefficient, by one step, as a difference in chances
    error: Array  # its standard error
    p: Array
    spread_p: float  # that no cluster has a coefficient of its own

    @property
    def z(self) -> Array:
        return self.excess / self.error

    def or_weaker(self, other: "Scores", among: Array) -> "Scores":
        """For each of these clusters, the weaker of two tests. Two that point opposite ways show nothing."""
        weaker = among & (other.p > self.p)
        opposed = among & (self.excess * other.excess < 0)
        return Scores(
            informed=self.informed,
            excess=np.where(opposed, 0.0, np.where(weaker, other.excess, self.excess)),
            error=np.where(weaker, other.error, self.error),
            p=np.where(opposed, 1.0, np.where(weaker, other.p, self.p)),
            spread_p=self.spread_p,
        )


def scores(fit: MixedFit, step: float) -> Scores:
    """`step` is the least gap between two values that a score can take."""
    cases, curvature, (residuals, weights) = fit.cases, fit.curvature, fit.residuals_and_weights
    column, trials = cases.data.X[:, 0], cases.data.trials
    score = cases.totals(column * residuals)

    with_column = curvature.crossed[:, :, 0]  # ZᵀWc
    taken_up = curvature.own_regression[:, :, 0]  # a_j
    own_variance = with_column[:, 0] - (taken_up * with_column).sum(axis=1)
    whitened = (curvature.crossed[:, 0] - np.einsum("jz,jzx->jx", taken_up, curvature.crossed)) @ curvature.root
    variance = own_variance - (whitened**2).sum(axis=1)
    informed = variance > (_LEAST_SHARE * own_variance).clip(_LEAST_VARIANCE, 1)
    own_variance, variance = (np.where(informed, one, 1.0) for one in (own_variance, variance))

    left = column - cases.predictor(np.zeros_like(fit.beta), taken_up)
    parts = weights * left**2
    widening = 1 + cases.totals(parts * (1 / (1 - _leverage(fit)) - 1)) / own_variance
    sd = np.sqrt(variance * widening)

    p = np.where(informed, 2 * ndtr(-np.abs(score) / sd), 1.0)
    for cluster in np.flatnonzero(informed & (np.abs(score) > _WORTH_A_SADDLEPOINT * sd)):
        rows, own = cases.blocks[cluster], left
        if variance[cluster] < _MOSTLY_OWN * own_variance[cluster]:
            shared = curvature.root @ whitened[cluster]
            rows = slice(None)
            own = left * (cases.index == cluster) - cases.predictor(shared, -curvature.own_regression @ shared)
        p[cluster] = saddlepoint_p(own[rows], fit.eta[rows], trials[rows], score[cluster], sd[cluster] ** 2, step)

    kurtosis = cases.totals(parts * left**2 * (1 - 6 * weights / trials)) / own_variance**2
    squares, shares = score**2 / (own_variance * widening), variance / own_variance
    spread_p = pearson_p(squares @ informed, shares @ informed, kurtosis @ informed) if informed.sum() > 1 else 1.0
    # The average weight turns log odds into chances.
    size = cases.totals(trials * column**2)
    slope = np.divide(with_column[:, 0], size, out=np.ones(cases.count), where=informed)
    return Scores(informed, slope * score / variance, slope * sd / variance, p, spread_p)


def _leverage(fit: MixedFit) -> Array:
    """Of one case in each row: its weight, times the variance of its fitted log odds."""
    cases, curvature, variances = fit.cases, fit.curvature, np.empty(len(fit.eta))
    for cluster, rows in enumerate(cases.blocks):
        for block in row_blocks(rows.stop - rows.start, 16):
            X = cases.data.X[rows][block]
            Z = X[:, : fit.own.shape[1]]
            through_own = ((Z @ curvature.own_covariance[cluster]) * Z).sum(axis=1)
            through_beta = (((X - Z @ curvature.own_regression[cluster]) @ curvature.root) ** 2).sum(axis=1)
            variances[rows][block] = through_own + through_beta
    return np.minimum(variances * fit.residuals_and_weights[1] / cases.data.trials, _MOST_LEVERAGE)
