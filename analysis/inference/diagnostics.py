"""Convergence checks, and sampling that goes on until they pass (Vehtari et al. 2021)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from analysis.errors import CheckFailed
from analysis.inference.likelihood import Array
from analysis.system.cores import map_in_parallel

TARGET_ESS = 10_000
TARGET_RHAT = 1.01
MOST_THINNING = 24
BATCHES_PER_CHAIN = 4


@dataclass(frozen=True)
class Draws:
    """Each array is shaped (column, chain, draw)."""

    coefficients: Array
    cluster_sds: Array
    # All that the linear predictor is made of: the coefficients and any cluster effects. Where the effects are many,
    # only evenly spaced draws are kept.
    parameters: Array

    @classmethod
    def without_clusters(cls, coefficients: Array) -> "Draws":
        return cls(coefficients, coefficients[:0], coefficients)

    @property
    def length(self) -> int:
        return int(self.coefficients.shape[2])

    def followed_by(self, more: "Draws") -> "Draws":
        coefficients = np.concatenate([self.coefficients, more.coefficients], axis=2)
        if not len(self.cluster_sds):
            return Draws.without_clusters(coefficients)
        sds = np.concatenate([self.cluster_sds, more.cluster_sds], axis=2)
        return Draws(coefficients, sds, np.concatenate([self.parameters, more.parameters], axis=2))


Draw = Callable[[int, int], Draws]  # given the draws for each chain, and the thinning


@dataclass(frozen=True)
class Convergence:
    """One value for each column."""

    bulk_ess: Array
    tail_ess: Array
    rhat: Array

    @property
    def shortfall(self) -> float:
        """How many times longer the chains should be: at most 1 when they have converged."""
        factors = [TARGET_ESS / self.bulk_ess, TARGET_ESS / self.tail_ess, (self.rhat - 1) / (TARGET_RHAT - 1)]
        return float(np.nan_to_num(np.max(factors), nan=np.inf))


@lru_cache(maxsize=4)
def _normal_scores(size: int) -> Array:
    return ndtri((np.arange(1, size + 1) - 3 / 8) / (size + 1 / 4))


def _rank_normalised(values: Array) -> Array:
    scores = np.empty(values.size)
    scores[np.argsort(values, axis=None)] = _normal_scores(values.size)
    return scores.reshape(values.shape)


def diagnose(draws: Array) -> Convergence:
    """Rank-normalised split R-hat, and bulk and tail ESS, of draws shaped (column, chain, draw).

    These are ArviZ's figures, and are tested against them. Importing it would take a third of a small fit.
    """

    def one_column(values: Array) -> tuple[float, float, float]:
        scores = _rank_normalised(values)
        folded = _rank_normalised(np.abs(values - np.median(values)))
        tail_ess = min(effective_size(scores <= limit) for limit in ndtri([0.05, 0.95]))
        return effective_size(scores), tail_ess, max(split_rhat(scores), split_rhat(folded))

    return Convergence(*np.array(map_in_parallel(one_column, list(draws)), float).T)


def effective_size(values: Array) -> float:
    """For a mean, from split chains and Geyer's initial monotone sequence. Lags are computed only as far as it runs."""
    half = values.shape[1] // 2
    chains = np.vstack([values[:, :half], values[:, -half:]], dtype=float)
    means = chains.mean(axis=1)
    chains -= means[:, None]

    def covariance(lag: int) -> float:
        return np.einsum("ij,ij->", chains[:, lag:], chains[:, : half - lag]) / chains.size

    within = covariance(0) * half / (half - 1)
    if not (whole := within * (half - 1) / half + means.var(ddof=1)) > 0:
        return float(chains.size)
    time, least, even = -1.0, math.inf, 1.0
    for lag in range(1, half - 3, 2):
        if (pair := even + 1 - (within - covariance(lag)) / whole) <= 0:
            break
        least = min(least, pair)
        time, even = time + 2 * least, 1 - (within - covariance(lag + 1)) / whole
    return chains.size / max(time + max(even, 0), 1 / math.log10(chains.size))


def batch_means(values: Array) -> Array:
    """Means of consecutive stretches of each chain. They are long enough to be nearly independent."""
    chains, length = values.shape
    batches = BATCHES_PER_CHAIN if length >= 200 else 1
    return values[:, : length - length % batches].reshape(chains * batches, -1).mean(axis=1)


def error_of_mean(values: Array) -> float:
    """The Monte Carlo standard error of the mean of values shaped (chain, draw)."""
    means = batch_means(values)
    return float(means.std(ddof=1) / math.sqrt(len(means)))


def split_rhat(values: Array) -> float:
    half = values.shape[1] // 2
    pieces = values[:, : 2 * half].reshape(-1, half)
    within = pieces.var(axis=1, ddof=1).mean()
    return math.sqrt((half - 1) / half + pieces.mean(axis=1).var(ddof=1) / within) if within > 0 else 1.0


def sample_until(
    draw: Draw, per_chain: int, shortfall: Callable[[Draws], float], most_thinning: int = MOST_THINNING
) -> tuple[Draws, int]:
    """Draw until `shortfall` of the draws is at most 1. Returns the draws and their thinning."""
    thin, draws = 1, draw(per_chain, 1)
    for _ in range(8):
        factor = shortfall(draws)
        if factor <= 1:
            return draws, thin
        needed = 1.15 * factor * draws.length
        if needed <= 2.5 * per_chain:
            draws = draws.followed_by(draw(math.ceil(needed) - draws.length, thin))
        elif thin < most_thinning:
            # Thinning keeps the memory, and the cost of every summary, at what an easy run needs.
            thin = math.ceil(min(most_thinning, thin * needed / per_chain))
            del draws  # before as many again are made
            draws = draw(per_chain, thin)
        else:
            break
    raise CheckFailed(
        "the sampler did not converge within its limit on effort. "
        "Tighter priors, fewer terms, or a larger `per` for numbers will make the posterior easier to explore."
    )
