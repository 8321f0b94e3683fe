"""Tests and intervals that stay true with few events."""

import math

import numpy as np
from scipy.special import betaincinv, expit, ndtr

from analysis.inference.likelihood import Array, Binomial, covariance_root, find_mode, row_variances

Group = tuple[int, int]  # events, cases


def rate_limits(events: int, cases: int) -> tuple[float, float]:
    """The 95% interval of Clopper and Pearson (1934)."""
    lower = betaincinv(events, cases - events + 1, 0.025) if events else 0
    return float(lower), float(betaincinv(events + 1, cases - events, 0.975) if events < cases else 1)


def fisher_exact(first: Group, second: Group) -> float:
    """The two-sided p-value: the chance, given the margins, of a table no likelier than this one.

    The hypergeometric mass is built from ratios of neighbours, over the 40 SDs each way that hold all of it,
    so that counts in the billions neither overflow nor take long.
    """
    drawn, events, total = first[1], first[0] + second[0], first[1] + second[1]
    mean = drawn * events / total
    reach = 40 * math.sqrt(mean * (1 - events / total) * (1 - drawn / total)) + 400
    low, high = max(0, events - second[1], int(mean - reach)), min(drawn, events, int(mean + reach))
    if not low <= first[0] <= high:
        return 0.0
    k = np.arange(low, high, dtype=float)
    steps = np.log((events - k) * (drawn - k) / ((k + 1) * (second[1] - events + k + 1)))
    log_mass = np.concatenate([[0], np.cumsum(steps)])
    mass = np.exp(log_mass - log_mass.max())
    return min(1.0, float(mass[log_mass <= log_mass[first[0] - low] + 1e-7].sum() / mass.sum()))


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
        self._root = covariance_root(mode.information + precision)
        self._residuals, self._weights = data.residuals_and_weights(self._eta)
        self._leverage = np.minimum(row_variances(data.X, self._root) * self._weights / data.trials, 1 - 1e-9)

    def __call__(self, column: Array, step: float) -> tuple[float, float]:
        """The score and its two-sided p-value. `step` is the least gap between two of the column's values."""
        X = self._data.X
        own = column - X @ (self._root @ (self._root.T @ (X.T @ (self._weights * column))))
        score, parts = float(own @ self._residuals), self._weights * own**2
        if abs(score) <= step / 2 or parts.sum() <= 0:
            return score, 1.0
        # The other tail begins at the first value that the score can take beyond the mirror of this one.
        mirror = math.ceil(2 * abs(score) / step - 1e-6) * step - abs(score)
        shrink = math.sqrt(parts.sum() / (parts / (1 - self._leverage)).sum())
        tails = ((np.sign(score) * own, abs(score)), (-np.sign(score) * own, mirror))
        return score, min(1.0, sum(self._upper_tail(side, (start - step / 2) * shrink) for side, start in tails))

    def _upper_tail(self, own: Array, reach: float) -> float:
        """P(T ≥ reach), by the formula of Barndorff-Nielsen (1986)."""
        trials, eta = self._data.trials, self._eta
        chance, z = expit(eta), reach / math.sqrt(self._weights @ own**2)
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
