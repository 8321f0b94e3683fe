"""Tests and intervals that stay true with few events."""

import math

import numpy as np
from scipy.special import betaincinv, expit, ndtr

from analysis.inference.likelihood import Array, Binomial, covariance_root, find_mode, row_variances


def rate_limits(events: int, cases: int) -> tuple[float, float]:
    """The 95% interval of Clopper and Pearson (1934)."""
    lower = betaincinv(events, cases - events + 1, 0.025) if events else 0
    return float(lower), float(betaincinv(events + 1, cases - events, 0.975) if events < cases else 1)


class ScoreTest:
    """Whether a column g adds to a logistic model, with the tails that the cases' own chances give it.

    With π the chances under the model and g̃ the part of g that its columns do not explain, the score is
    T = Σ g̃_i (y_i − n_i π_i). With few events T is far from normal, so its tails come from the saddlepoint
    approximation to that sum of binomials (Dey et al. 2017). Two corrections bring it to the exact conditional
    test: half a step for continuity, and a variance divided by one less each case's leverage, which for
    strata is the variance of Mantel and Haenszel (1959).
    """

    def __init__(self, data: Binomial, prior_sd: Array):
        precision = np.diag(prior_sd**-2)
        mode = find_mode(data, precision, tolerance=1e-5)
        self._data, self._eta = data, data.X @ mode.beta
        self._residuals, self._weights = data.residuals_and_weights(self._eta)
        self._root = covariance_root(mode.information + precision)
        leverage = row_variances(data.X, self._root) * self._weights / data.trials
        self._leverage = np.minimum(leverage, 1 - 1e-9)

    def __call__(self, column: Array, step: float) -> tuple[float, float]:
        """The score and its two-sided p-value. `step` is the least gap between two of the column's values."""
        X = self._data.X
        own = column - X @ (self._root @ (self._root.T @ (X.T @ (self._weights * column))))
        score, variance = float(own @ self._residuals), self._weights @ (own**2 / (1 - self._leverage))
        return score, saddlepoint_p(own, self._eta, self._data.trials, score, variance, step)


def saddlepoint_p(own: Array, eta: Array, trials: Array, score: float, variance: float, step: float) -> float:
    """The two-sided p-value of a score that has the shape of Σ own_i (y_i − n_i π_i), and this variance."""
    plain_variance = trials @ (own**2 * expit(eta) * expit(-eta))
    if abs(score) <= step / 2 or plain_variance <= 0:
        return 1.0
    # The other tail begins at the first value that the score can take beyond the mirror of this one.
    mirror = math.ceil(2 * abs(score) / step - 1e-6) * step - abs(score)
    shrink = math.sqrt(plain_variance / variance)
    tails = ((np.sign(score) * own, abs(score)), (-np.sign(score) * own, mirror))
    return min(1.0, sum(_upper_tail(side, eta, trials, (start - step / 2) * shrink) for side, start in tails))


def _upper_tail(own: Array, eta: Array, trials: Array, reach: float) -> float:
    """P(T ≥ reach), by the formula of Barndorff-Nielsen (1986)."""
    chance = expit(eta)
    z = reach / math.sqrt(trials @ (own**2 * chance * expit(-eta)))
    if not 0.1 < z < 40:  # the formula is singular at the centre, and far out the tail is nothing either way
        return float(ndtr(-z))
    if reach >= (1 - 1e-9) * (trials @ np.maximum(own * (1 - chance), -own * chance)):
        return 0.0
    # The saddlepoint tilts each chance until the mean score is `reach`: a logistic fit with one column.
    low, high, tilt = 0.0, math.inf, z * z / reach
    for _ in range(200):
        tilted = expit(eta + tilt * own)
        excess, variance = trials @ (own * (tilted - chance)) - reach, trials @ (own**2 * tilted * (1 - tilted))
        if abs(excess) < 1e-7 * reach:
            break
        low, high = (low, tilt) if excess > 0 else (tilt, high)
        newton = tilt - excess / max(variance, 1e-300)
        tilt = newton if low < newton < min(high, 4 * tilt) else min((low + high) / 2, 4 * tilt)
    cumulant = trials @ (np.logaddexp(0, eta + tilt * own) - np.logaddexp(0, eta) - tilt * own * chance)
    w, v = math.sqrt(max(2 * (tilt * reach - cumulant), 1e-12)), tilt * math.sqrt(max(variance, 1e-300))
    # Near the end of the score's range the formula breaks down, and Chernoff's bound is the better.
    return min(float(ndtr(-w - math.log(v / w) / w)), math.exp(-w * w / 2))


def holm(p_values: list[float]) -> list[float]:
    """Corrected so that the chance of any false rejection stays at its level (Holm 1979)."""
    order, corrected = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()
