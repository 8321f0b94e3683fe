"""The binomial likelihood with a logit link, and its mode under a Gaussian prior.

Row i holds n_i cases with covariates x_i, of which y_i had the event. With η = Xβ and π = expit(η),

    log L = Σ y_i η_i − n_i log(1 + exp η_i),   score = Xᵀ(y − nπ),   information = XᵀQX,

where Q is diagonal with entries n_i π_i (1 − π_i).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from analysis.system.cores import run_in_parallel

Array = np.ndarray[Any, Any]
Matrix = Any  # a NumPy array, or a SciPy sparse array in models with cluster effects

NEWTON_STEPS = 200
# With this many times its columns in rows, a search starts from the mode of a part of them.
_ROWS_PER_COLUMN, _PART = 1_000, 16
_BLOCK_CELLS = 2**16
_WIDE = 150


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
        with np.errstate(over="ignore", divide="ignore"):
            odds = np.exp(eta)
            chance, complement = 1 / (1 + 1 / odds), 1 / (1 + odds)
        residuals = self.events * complement - (self.trials - self.events) * chance
        return residuals, self.trials * chance * complement

    def expansion(self, beta: Array) -> tuple[Array, Matrix]:
        """The score and the information, in one pass over the rows."""

        def of_rows(rows: slice) -> tuple[Array, Array]:
            part = self.rows(rows)
            residuals, weights = part.residuals_and_weights(part.X @ beta)
            return residuals @ part.X, _gram(part.X, weights)

        return summed(of_rows, len(self.trials), _gram_width(self.X))  # type: ignore[return-value]


@dataclass(frozen=True)
class Quadratic:
    """slope·β − βᵀ curvature β / 2, to be added to a log likelihood. It was made to be used near `centre`."""

    curvature: Array
    slope: Array
    centre: Array

    def of_columns(self, kept: Array) -> "Quadratic":
        return Quadratic(self.curvature[np.ix_(kept, kept)], self.slope[kept], self.centre[kept])


@dataclass(frozen=True)
class Mode:
    beta: Array
    information: Matrix  # of the likelihood alone
    converged: bool


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows small enough that a block of `width` columns stays in the cache."""
    size = max(64, _BLOCK_CELLS // max(width, 1))
    return (slice(start, start + size) for start in range(0, rows, size))


def summed(work: Callable[[slice], tuple[Array, ...]], rows: int, width: int) -> tuple[Array, ...]:
    """The totals of what `work` gives for each block of rows, from two cores if there are many."""

    def over(blocks: list[slice]) -> list[Array]:
        totals = list(work(blocks[0]))
        for block in blocks[1:]:
            for total, part in zip(totals, work(block), strict=True):
                total += part
        return totals

    blocks = list(row_blocks(rows, width)) or [slice(0, 0)]
    if len(blocks) <= 4:
        return tuple(over(blocks))
    return tuple(map(np.add, *run_in_parallel(over, blocks[::2], blocks[1::2])))


def for_each_block(work: Callable[[slice], None], rows: int, width: int) -> None:
    summed(lambda block: work(block) or (), rows, width)  # type: ignore[func-returns-value]


def columns_of(X: Array, chosen: Array) -> Array:
    """A copy of the columns at these positions, made on both cores."""
    part = np.empty((len(X), len(chosen)))

    def fill(rows: slice) -> None:
        part[rows] = X[rows].take(chosen, axis=1)

    for_each_block(fill, len(X), _gram_width(X))
    return part


def compacted(X: Matrix) -> Matrix:
    """As a sparse matrix, if it is wide and nearly all zeros, as a category of many levels makes it."""
    if sparse.issparse(X) or X.shape[1] < _WIDE or np.count_nonzero(X[:: 1 + len(X) // 64], 1).mean() > X.shape[1] / 25:
        return X
    present = X != 0
    starts = np.append(0, np.cumsum(np.count_nonzero(present, axis=1)))
    rows, columns = np.divmod(np.flatnonzero(present), X.shape[1])
    return sparse.csr_array((X[rows, columns], columns, starts), shape=X.shape)


def _gram_width(X: Array) -> int:
    """Blocks of some thousands of rows keep the interpreter's share of the time small."""
    return min(X.shape[1], 16)


def _gram(X: Array, weights: Array) -> Array:
    scaled = compacted(X) * np.sqrt(weights[:, None])
    return (scaled.T @ scaled).toarray() if sparse.issparse(scaled) else scaled.T @ scaled


def weighted_gram(X: Matrix, weights: Array) -> Matrix:
    """Xᵀ diag(weights) X, without a weighted copy of the whole of X."""
    if sparse.issparse(X):
        return X.T @ X.multiply(weights[:, None])
    return summed(lambda rows: (_gram(X[rows], weights[rows]),), len(X), _gram_width(X))[0]


def row_variances(X: Matrix, root: Array) -> Array:
    """The variance of each row's linear predictor, if `root` is a root of the coefficients' covariance."""
    variances = np.empty(X.shape[0])

    def fill(rows: slice) -> None:
        whitened = X[rows] @ root
        variances[rows] = np.einsum("ij,ij->i", whitened, whitened)

    for_each_block(fill, X.shape[0], _gram_width(X))
    return variances


def group_totals(X: Array, weights: Array, group: Array, count: int) -> Array:
    """The weighted sum of each group's rows, shaped (group, column)."""
    return sparse.csc_array((weights, group, np.arange(len(group) + 1)), (count, len(group))) @ X


def solve_positive(matrix: Matrix, right: Array) -> Array:
    if sparse.issparse(matrix):
        return sparse.linalg.splu(sparse.csc_array(matrix)).solve(right)
    return linalg.cho_solve(linalg.cho_factor(matrix, check_finite=False), right, check_finite=False)


def covariance_root(precision: Array) -> Array:
    """A matrix R with R Rᵀ = precision⁻¹."""
    return linalg.lapack.dtrtri(np.linalg.cholesky(precision), lower=True)[0].T


def find_mode(
    data: Binomial,
    precision: Matrix,
    start: Array | None = None,
    tolerance: float = 1e-7,
    steps: int = NEWTON_STEPS,
    slope: Array | float = 0.0,
) -> Mode:
    """Maximise log L − βᵀ precision β / 2 + slope·β by Newton's method with a line search.

    It has converged when a full step moves no linear predictor by more than `tolerance`, and spans
    under a tenth of a standard error. A test on the score alone would not do: under separation the score
    vanishes while each step still moves η by about 1.
    """
    beta = _first_guess(data, precision) if start is None else start
    eta = data.X @ beta
    height = data.log_likelihood(eta) - beta @ (precision @ beta / 2 - slope)
    for _ in range(steps):
        if sparse.issparse(data.X):
            residuals, weights = data.residuals_and_weights(eta)
            score, information = data.X.T @ residuals, weighted_gram(data.X, weights)
        else:
            score, information = data.expansion(beta)
        score = score - precision @ beta + slope
        try:
            step = solve_positive(information + precision, score)
        except linalg.LinAlgError:
            break
        move = data.X @ step
        if np.abs(move).max(initial=0) < tolerance and step @ score < 0.01:
            return Mode(beta + step, information, True)
        for length in 0.5 ** np.arange(50):
            tried = beta + length * step
            reached = data.log_likelihood(eta + length * move) - tried @ (precision @ tried / 2 - slope)
            if reached >= height - 1e-13 * abs(height):
                break
        beta, eta, height = tried, eta + length * move, reached
    return Mode(beta, information, False)


def _first_guess(data: Binomial, precision: Matrix) -> Array:
    rows, width = data.X.shape
    if rows < _ROWS_PER_COLUMN * max(width, 20) or sparse.issparse(data.X):
        return np.zeros(width)
    part = data.rows(np.arange(0, rows, _PART))
    # A mild prior keeps a level that is rare in the part from running off.
    steadying = np.diag(np.abs(part.X).max(axis=0) ** 2 + 1e-300) / 100
    return find_mode(part, precision / _PART + steadying, tolerance=0.1).beta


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
