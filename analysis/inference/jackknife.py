"""Equation (2) for a focus's coefficients, with a covariance that does not trust the model.

Expand the log likelihood about the posterior mode, with weights Q and information XᵀQX. Give the focus's coefficients
b a wide prior, keep the controls' priors, and call the precision of them all P. Then H = XᵀQX + P, and one Newton step
gives the estimate b̂ and its residuals r. Leaving out cluster c moves the coefficients by another such step,

    δ_c = −(H − X_cᵀ Q_c X_c)⁻¹ X_cᵀ r_c,

and over G clusters the covariance of b̂ is the block for b of

    M = (G − 1)/G Σ δ_c δ_cᵀ + H⁻¹ P H⁻¹.

The sum is CV3 (MacKinnon, Nielsen and Webb 2023), or HC3 if each case is its own cluster. The second term is what the
priors leave open. Were the model right, M would be H⁻¹. It stands in the paper's equation (2) as in Müller (2013).
With V the variance that turns the wide prior into the stated one,

    E[b] = W b̂,    Var[b] = W M,    W = (M⁻¹ + V⁻¹)⁻¹ M⁻¹ = V (V + M)⁻¹.

The controls follow b along their regression on it, and keep the model's own covariance about that.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.inference.likelihood import (
    Array,
    Binomial,
    Mode,
    covariance_root,
    group_totals,
    row_variances,
    weighted_gram,
)

_CELLS_AT_ONCE = 2**20
# Keeps a step finite where one cluster alone informs a coefficient and its prior is lost in the rounding.
_ONE = 1 + 1e-12


@dataclass(frozen=True)
class Expansion:
    """The fit under the wide prior."""

    data: Binomial
    own: Array  # the positions of b
    beta: Array
    root: Array  # of H⁻¹
    residuals: Array
    weights: Array
    wide_sd: Array  # of b
    left_by_priors: Array  # b's block of H⁻¹ P H⁻¹
    influence: Array  # X H⁻¹, for b: how far one more event in each row moves it
    follow: Array  # (column, b): how every coefficient moves with b
    controls_root: Array  # (column, control): of their covariance given b

    @classmethod
    def at(cls, data: Binomial, mode: Mode, prior_sd: Array, own: Array) -> "Expansion":
        """`mode` is under the stated priors, and `prior_sd` has the wide ones in their place."""
        precision, controls = prior_sd**-2, np.setdiff1d(np.arange(len(prior_sd)), own)
        curvature = mode.information + np.diag(precision)
        root = covariance_root(curvature)
        residuals, weights = data.residuals_and_weights(data.X @ mode.beta)
        step = root @ (root.T @ (residuals @ data.X - precision * mode.beta))
        response = root @ root[own].T
        controls_root = np.zeros((len(prior_sd), len(controls)))
        if len(controls):
            controls_root[controls] = covariance_root(curvature[np.ix_(controls, controls)])
        return cls(
            data=data,
            own=own,
            beta=mode.beta + step,
            root=root,
            residuals=residuals - weights * (data.X @ step),
            weights=weights,
            wide_sd=prior_sd[own],
            left_by_priors=response.T * precision @ response,
            influence=data.X @ response,
            follow=np.eye(len(prior_sd))[:, own] - controls_root @ (controls_root.T @ curvature[:, own]),
            controls_root=controls_root,
        )

    def by_the_model(self) -> Array:
        """M as the paper has it. Where a group has no events, its residuals vanish, and only this shows the doubt."""
        return self.root[self.own] @ self.root[self.own].T

    def by_cases(self, weight_each: Array | float = 1.0) -> Array:
        """M from leaving out each case. Those of a row have its weight, and differ only in their outcomes."""
        events, trials = self.data.events, self.data.trials
        chance = (events - self.residuals) / trials
        squares = weight_each * (events * (1 - chance) ** 2 + (trials - events) * chance**2)
        leverage = row_variances(self.data.X, self.root) * self.weights / trials * weight_each
        return weighted_gram(self.influence, squares / (_ONE - leverage) ** 2) + self.left_by_priors

    def by_clusters(self, steps: Array) -> Array:
        return (len(steps) - 1) / len(steps) * steps.T @ steps + self.left_by_priors

    def steps(self, cluster: Array) -> Array:
        """δ_c for b, shaped (cluster, b), given each row's cluster from 0 up.

        With R a root of H⁻¹, Z = Q^½ X R and s_c = Rᵀ X_cᵀ r_c, the step is −R (I − Z_cᵀ Z_c)⁻¹ s_c. For a cluster of
        few rows, Woodbury's identity makes that inverse I + Z_cᵀ (I − Z_c Z_cᵀ)⁻¹ Z_c, which is the smaller problem.
        """
        X, width = self.data.X, len(self.root)
        scores = group_totals(X, self.residuals, cluster, cluster.max() + 1)
        steps = np.empty((len(scores), len(self.own)))
        for clusters, rows in _of_equal_size(cluster, width):
            Z = (X[rows.ravel()] @ self.root).reshape(*rows.shape, width) * np.sqrt(self.weights[rows])[..., None]
            s, size = (scores[clusters] @ self.root)[..., None], rows.shape[1]
            if size < width:
                whitened = s + Z.mT @ np.linalg.solve(_ONE * np.eye(size) - Z @ Z.mT, Z @ s)
            else:
                whitened = np.linalg.solve(_ONE * np.eye(width) - Z.mT @ Z, s)
            steps[clusters] = -whitened[..., 0] @ self.root[self.own].T
        return steps

    def information_by(self, cluster: Array, contrast: Array) -> Array:
        """Each cluster's part in the variance that the model gives a contrast of b."""
        return np.bincount(cluster, self.weights * (self.influence @ contrast) ** 2)

    def weight_matrix(self, M: Array, prior_sd: Array) -> Array:
        """W, under these prior SDs for b."""
        V = np.diag(1 / (prior_sd**-2 - self.wide_sd**-2))
        return np.linalg.solve(V + M, V).T


def _of_equal_size(cluster: Array, width: int) -> Iterator[tuple[Array, Array]]:
    """Batches of clusters that have one number of rows, with those rows shaped (cluster, row)."""
    sizes, order = np.bincount(cluster), np.argsort(cluster, kind="stable")
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes).tolist():
        alike, at_once = np.flatnonzero(sizes == size), max(1, _CELLS_AT_ONCE // (size * width))
        for first in range(0, len(alike), at_once):
            clusters = alike[first : first + at_once]
            yield clusters, order[starts[clusters, None] + np.arange(size)]


def degrees_of_freedom(total: Array | float, of_squares: Array | float) -> Array:
    """Satterthwaite's, from the sum of the clusters' information and of its squares. G equal ones give G − 1."""
    return np.maximum(np.square(total) / np.maximum(of_squares, 1e-300) - 1, 1)
