"""The binomial likelihood with a logit link, and its mode under a Gaussian prior.

Row i holds n_i cases with covariates x_i, of which y_i had the event. With η = Xβ and π = expit(η),

    log L = Σ y_i η_i − n_i log(1 + exp η_i),   score = Xᵀ(y − nπ),   information = XᵀQX,

where Q is diagonal with entries n_i π_i (1 − π_i).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit

from analysis.inference.cores import run_in_parallel

Array = np.ndarray[Any, Any]
Matrix = Any  # a NumPy array, or a SciPy sparse array in models with cluster effects

NEWTON_STEPS = 200
_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Binomial:
    """`events[i]` of `trials[i]` cases with covariates `X[i]` had the event."""

    X: Matrix
    events: Array
    trials: Array

    def rows(self, chosen: Array | slice) -> "Binomial":
        return Binomial(self.X[chosen], self.events[chosen], self.trials[chosen])

    def with_matrix(self, X: Matrix) -> "Binomial":
        return Binomial(X, self.events, self.trials)

    def log_likelihood(self, eta: Array) -> Any:
        """At one vector of linear predictors, or at each column of a matrix of them."""
        # Every term is negative, so nothing cancels however large the counts are.
        surplus = np.maximum(eta, 0)
        shared = self.trials @ np.log1p(np.exp(-np.abs(eta)))
        return -(shared + self.events @ (surplus - eta) + (self.trials - self.events) @ surplus)

    def residuals_and_weights(self, eta: Array) -> tuple[Array, Array]:
        """y − nπ and the diagonal of Q, both accurate when π is near 0 or 1."""
        chance, complement = expit(eta), expit(-eta)
        residuals = self.events * complement - (self.trials - self.events) * chance
        return residuals, self.trials * chance * complement


@dataclass(frozen=True)
class Mode:
    beta: Array
    information: Matrix  # of the likelihood alone
    converged: bool


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows small enough that a block of `width` columns stays in the cache."""
    size = max(64, _BLOCK_CELLS // max(width, 1))
    return (slice(start, start + size) for start in range(0, rows, size))


def weighted_gram(X: Matrix, weights: Array) -> Matrix:
    """Xᵀ diag(weights) X, without a weighted copy of the whole of X."""
    if sparse.issparse(X):
        return X.T @ X.multiply(weights[:, None])

    def over(blocks: list[slice]) -> Array:
        scaled = (X[rows] * np.sqrt(weights[rows, None]) for rows in blocks)
        return sum((block.T @ block for block in scaled), np.zeros((X.shape[1], X.shape[1])))

    blocks = list(row_blocks(len(X), min(X.shape[1], 64)))
    return np.add(*run_in_parallel(over, blocks[::2], blocks[1::2])) if len(blocks) > 4 else over(blocks)


def row_variances(X: Array, root: Array) -> Array:
    """The variance of each row's linear predictor, if `root` is a root of the coefficients' covariance."""
    return np.concatenate([((X[rows] @ root) ** 2).sum(axis=1) for rows in row_blocks(*X.shape)])


def solve_positive(matrix: Matrix, right: Array) -> Array:
    if sparse.issparse(matrix):
        return sparse.linalg.splu(sparse.csc_array(matrix)).solve(right)
    return linalg.cho_solve(linalg.cho_factor(matrix, check_finite=False), right, check_finite=False)


def covariance_root(precision: Array) -> Array:
    """A matrix R with R Rᵀ = precision⁻¹."""
    return linalg.lapack.dtrtri(np.linalg.cholesky(precision), lower=True)[0].T


def find_mode(
    data: Binomial, precision: Matrix, start: Array | None = None, tolerance: float = 1e-7, steps: int = NEWTON_STEPS
) -> Mode:
    """Maximise log L − βᵀ precision β / 2 by Newton's method with a line search.

    It has converged when a full step moves no linear predictor by more than `tolerance`, and spans
    under a tenth of a standard error. A test on the score alone would not do: under separation the score
    vanishes while each step still moves η by about 1.
    """
    beta = np.zeros(data.X.shape[1]) if start is None else start
    eta = data.X @ beta
    height = data.log_likelihood(eta) - beta @ (precision @ beta) / 2
    for _ in range(steps):
        residuals, weights = data.residuals_and_weights(eta)
        information = weighted_gram(data.X, weights)
        score = data.X.T @ residuals - precision @ beta
        try:
            step = solve_positive(information + precision, score)
        except linalg.LinAlgError:
            break
        move = data.X @ step
        if np.abs(move).max(initial=0) < tolerance and step @ score < 0.01:
            return Mode(beta + step, information, True)
        for length in 0.5 ** np.arange(50):
            tried = beta + length * step
            reached = data.log_likelihood(eta + length * move) - tried @ (precision @ tried) / 2
            if reached >= height - 1e-13 * abs(height):
                break
        beta, eta, height = tried, eta + length * move, reached
    return Mode(beta, information, False)


def row_digests(columns: list[Array], rows: int) -> Array:
    """A 64-bit hash of each row."""
    digest = np.zeros(rows, np.uint64)
    for column in columns:
        digest ^= (column + 0.0).view(np.uint64)
        digest ^= digest >> np.uint64(31)
        digest *= np.uint64(0x9E3779B97F4A7C15)
    return digest


def distinct_rows(columns: list[Array], rows: int) -> tuple[Array, Array]:
    """One representative of each distinct row, and each row's group.

    A hash only brings equal rows together: they merge on exact equality. The groups come in an order
    that does not depend on the order of the rows.
    """
    digest = row_digests(columns, rows)
    order = np.argsort(digest)
    starts = np.ones(rows, bool)
    starts[1:] = np.diff(digest[order]) != 0
    tied = np.flatnonzero(~starts)
    later, earlier = order[tied], order[tied - 1]
    differs = np.zeros(len(tied), bool)
    for column in columns:
        differs |= column[later] != column[earlier]
    starts[tied[differs]] = True
    group = np.empty(rows, np.intp)
    group[order] = np.cumsum(starts) - 1
    return order[starts], group


def collapse(data: Binomial) -> Binomial:
    """Merge cases that share their covariates, and drop rows that hold no case."""
    if not data.trials.all():
        data = data.rows(data.trials > 0)
    first, group = distinct_rows(list(data.X.T), len(data.X))
    return Binomial(data.X[first], np.bincount(group, data.events), np.bincount(group, data.trials))
