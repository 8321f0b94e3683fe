"""A logistic model in which each cluster has its own coefficients on the first few columns.

With Z those columns of X, the cases of cluster j have

    η = Xβ + Z u_j,   β ~ N(0, P⁻¹),   u_j ~ N(0, D_j),

where D_j is diagonal. A zero in it gives the cluster no coefficient of its own there. The clusters meet only through β,
so Newton's method eliminates each u_j in turn. With W the binomial weights of its cases,

    H_j = ZᵀWX,   C_j = (ZᵀWZ + D_j⁻¹)⁻¹,   S = XᵀWX + P − Σ H_jᵀ C_j H_j,

and S⁻¹ is the covariance of β. A step takes time in proportion to the rows, however many the clusters.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from analysis.inference.likelihood import NEWTON_STEPS, Array, Binomial, covariance_root, weighted_gram

# Of twice the rise in log posterior that a step promises. No score is then out by more than a hundredth of its SD.
_TOLERANCE = 1e-4
_SD_UPDATES = 7


@dataclass(frozen=True)
class Clustered:
    """Rows in order of their clusters, some of which may have none."""

    data: Binomial
    prior_sd: Array  # of β
    index: Array  # each row's cluster
    count: int

    @cached_property
    def blocks(self) -> list[slice]:
        """Each cluster's rows."""
        return [slice(*ends) for ends in pairwise(np.searchsorted(self.index, np.arange(self.count + 1)))]

    def totals(self, values: Array) -> Array:
        return np.bincount(self.index, values, self.count)

    def predictor(self, beta: Array, own: Array) -> Array:
        """Xβ + Z u_j, for `own` shaped (cluster, column of Z)."""
        X, eta = self.data.X, self.data.X @ beta
        for rows, coefficients in zip(self.blocks, own, strict=True):
            eta[rows] += X[rows, : len(coefficients)] @ coefficients
        return eta


@dataclass(frozen=True)
class Curvature:
    crossed: Array  # each H_j
    own_covariance: Array  # each C_j
    own_regression: Array  # each C_j H_j: how far u_j falls back as β rises
    root: Array  # of S⁻¹


@dataclass(frozen=True)
class MixedFit:
    cases: Clustered
    own_sd: Array  # the roots of each D_j, shaped (cluster, column of Z)
    beta: Array
    own: Array  # each u_j

    @classmethod
    def of(cls, cases: Clustered, own_sd: Array) -> "MixedFit":
        return cls(cases, own_sd, np.zeros(len(cases.prior_sd)), np.zeros(own_sd.shape)).at_mode()

    def with_sd(self, own_sd: Array) -> "MixedFit":
        """A start for another model, in which Z may have more columns or fewer."""
        own, shared = np.zeros(own_sd.shape), min(own_sd.shape[1], self.own.shape[1])
        own[:, :shared] = self.own[:, :shared]
        return replace(self, own_sd=own_sd, own=own * (own_sd > 0))

    @cached_property
    def eta(self) -> Array:
        return self.cases.predictor(self.beta, self.own)

    @cached_property
    def residuals_and_weights(self) -> tuple[Array, Array]:
        return self.cases.data.residuals_and_weights(self.eta)

    @cached_property
    def curvature(self) -> Curvature:
        X, weights, width = self.cases.data.X, self.residuals_and_weights[1], self.own.shape[1]
        crossed = np.array([(X[rows, :width].T * weights[rows]) @ X[rows] for rows in self.cases.blocks])
        # In units of the prior SDs, so that one of zero needs no division.
        scales = self.own_sd[:, :, None]
        triangles = np.linalg.cholesky(scales * crossed[:, :, :width] * scales.mT + np.eye(width))
        own_root = scales * np.linalg.inv(triangles).mT
        # By way of the roots, S keeps its digits where huge clusters absorb nearly all of XᵀWX.
        whitened = own_root.mT @ crossed
        own_covariance, own_regression = own_root @ own_root.mT, own_root @ whitened
        stacked = whitened.reshape(-1, X.shape[1])
        absorbed = stacked.T @ stacked
        precision = weighted_gram(X, weights) - absorbed + np.diag(self.cases.prior_sd**-2)
        return Curvature(crossed, own_covariance, own_regression, covariance_root(precision))

    @property
    def _own_precision(self) -> Array:
        return np.where(self.own_sd > 0, self.own_sd, np.inf) ** -2

    @cached_property
    def _log_posterior(self) -> float:
        penalty = ((self.beta / self.cases.prior_sd) ** 2).sum() + (self.own**2 * self._own_precision).sum()
        return float(self.cases.data.log_likelihood(self.eta) - penalty / 2)

    def stepped(self) -> "MixedFit":
        """After one step of Newton's method, with a line search. At the mode, it is this very fit."""
        X, residuals, curvature = self.cases.data.X, self.residuals_and_weights[0], self.curvature
        score = residuals @ X - self.beta / self.cases.prior_sd**2
        own_score = np.array([residuals[rows] @ X[rows, : self.own.shape[1]] for rows in self.cases.blocks])
        own_score -= self.own * self._own_precision
        left = score - np.einsum("jz,jzx->x", own_score, curvature.own_regression)
        step = curvature.root @ (curvature.root.T @ left)
        own_step = np.einsum("jyz,jz->jy", curvature.own_covariance, own_score) - curvature.own_regression @ step
        if step @ score + (own_step * own_score).sum() < _TOLERANCE:
            return self
        for length in 0.5 ** np.arange(30):
            tried = replace(self, beta=self.beta + length * step, own=self.own + length * own_step)
            if tried._log_posterior > self._log_posterior:
                return tried
        return self  # what is left to gain is lost in rounding

    def at_mode(self) -> "MixedFit":
        fit = self
        for _ in range(NEWTON_STEPS):
            last, fit = fit, fit.stepped()
            if fit is last:
                break
        return fit

    def with_estimated_sd(self, terms: Array) -> "MixedFit":
        """With one SD for each of `terms`, which numbers the last columns of Z. Those before keep theirs.

        Each variance becomes the sum of its squared coefficients over their degrees of freedom (Schall 1991).
        """
        fit, free = self, slice(self.own.shape[1] - len(terms), None)
        for _ in range(_SD_UPDATES if len(terms) else 0):
            curvature, fit = fit.curvature, fit.stepped()
            through_beta = ((curvature.own_regression @ curvature.root) ** 2).sum(axis=2)
            variances = np.einsum("jzz->jz", curvature.own_covariance) + through_beta
            freedom = (1 - variances * fit._own_precision).sum(axis=0)
            squares, freedom = (np.bincount(terms, one[free]) for one in ((fit.own**2).sum(axis=0), freedom))
            own_sd = fit.own_sd.copy()
            own_sd[:, free] = np.sqrt(squares / freedom.clip(1e-9))[terms].clip(1e-3, None)
            fit = fit.with_sd(own_sd)
        return fit
