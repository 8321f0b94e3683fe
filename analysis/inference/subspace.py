"""The directions of β that the data can inform.

With a column for every level, X has deficient rank. Choose a basis among its columns, so that
X = X[:, basis] A. The likelihood sees β only through γ = Aβ. Under the prior β ~ N(0, V), γ is
N(0, AVAᵀ), and given γ the rest of β keeps its Gaussian prior. So only γ needs a sampler or a grid.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from analysis.inference.likelihood import Array, Binomial, Matrix, Quadratic, columns_of, row_blocks

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Subspace:
    basis: Array  # (rank,) indices of columns
    combination: Array  # (rank, columns): A

    @property
    def rank(self) -> int:
        return len(self.basis)

    @property
    def dependent(self) -> Array:
        return np.setdiff1d(np.arange(self.combination.shape[1]), self.basis)

    def restrict(self, X: Matrix) -> Matrix:
        if self.rank == X.shape[1]:
            return X
        return X[:, self.basis] if sparse.issparse(X) else columns_of(X, self.basis)

    def unseen(self, rows: Array) -> Array:
        """The part of each row outside the row space of X: all zero when its contrast is estimable."""
        inside, outside = rows[:, self.basis], rows[:, self.dependent]
        weights = self.combination[:, self.dependent]
        excess = outside - inside @ weights
        rounding = 1e-7 * (np.abs(outside) + np.abs(inside) @ np.abs(weights))
        return np.where(np.abs(excess) > rounding, excess, 0.0)


def row_space(X: Matrix, among: list[int] | slice = slice(None)) -> Subspace:
    """Of X, or of some of its columns without a copy of them."""
    gram = ((X.T @ X).toarray() if sparse.issparse(X) else X.T @ X)[among][:, among]
    norms = np.sqrt(np.diag(gram))
    norms[norms == 0] = 1
    gram = gram / norms / norms[:, None]
    _, pivots, rank, _ = linalg.lapack.dpstrf(gram, tol=_TOLERANCE)
    basis, others = pivots[:rank] - 1, pivots[rank:] - 1
    combination = np.eye(len(gram))
    if len(others):
        weights = np.linalg.solve(gram[np.ix_(basis, basis)], gram[np.ix_(basis, others)])
        weights[np.abs(weights) < _TOLERANCE] = 0
        combination[np.ix_(basis, others)] = weights * norms[others] / norms[basis, None]
        # The Gram matrix squares the condition number, so each dependence is confirmed on X itself.
        null, within = np.zeros((X.shape[1], len(others))), np.arange(X.shape[1])[among]
        null[within[basis]], null[within[others]] = combination[np.ix_(basis, others)], -np.eye(len(others))
        misfit = sum(((X[rows] @ null) ** 2).sum(axis=0) for rows in row_blocks(X.shape[0], min(X.shape[1], 64)))
        independent = others[np.sqrt(misfit) > _TOLERANCE * norms[others]]
        combination[np.ix_(basis, independent)] = 0
        basis = np.concatenate([basis, independent])
    basis = np.sort(basis)
    return Subspace(basis, combination[basis])


@dataclass(frozen=True)
class Identified:
    """A model restated in γ. Then β = `lift` γ + `free` z, with z standard normal."""

    data: Binomial
    combination: Array  # A
    precision: Array  # of γ's prior
    lift: Array
    free: Array
    slope: Array  # of any quadratic beside the likelihood, whose curvature is then part of the precision
    start: Array | None  # for a search

    def coefficients(self, z: Array, centre: Array, scale: Array, rng: np.random.Generator, out: Array) -> None:
        """Fill `out` with draws of β, from draws of γ = `centre` + `scale` z. Each column is a draw."""
        mapping = np.column_stack([self.lift @ scale, self.free, self.lift @ centre])
        for part in row_blocks(z.shape[1], 64):
            noise = rng.standard_normal((self.free.shape[1], z[:, part].shape[1]))
            out[:, part] = mapping @ np.vstack([z[:, part], noise, np.ones(noise.shape[1])])


def identify(data: Binomial, prior_sd: Array, quadratic: Quadratic | None = None) -> Identified:
    space = row_space(data.X)
    rotation, triangle = np.linalg.qr((space.combination * prior_sd).T, mode="complete")
    standardise = np.linalg.inv(triangle[: space.rank].T)
    directions = prior_sd[:, None] * rotation
    seen = quadratic and quadratic.of_columns(space.basis)
    return Identified(
        data.with_matrix(space.restrict(data.X)),
        space.combination,
        standardise.T @ standardise + (seen.curvature if seen else 0),
        directions[:, : space.rank] @ standardise,
        directions[:, space.rank :],
        seen.slope if seen else np.zeros(space.rank),
        space.combination @ quadratic.centre if quadratic else None,
    )
