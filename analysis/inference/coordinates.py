"""Coordinates w in which a model with clusters is nearly standard normal, whatever its clusters' SDs σ are.

Write γ for the identified part of β, e for the effects and Λ for their prior precision, which σ sets. A Gaussian
approximation to the likelihood gives the log density sᵀθ − θᵀHθ / 2 in θ = (γ, e), with

    H = | A  Bᵀ    |        s = (a, b),        D block diagonal by cluster.
        | B  D + Λ |,

With C Cᵀ = (D + Λ)⁻¹, eliminating e leaves γ the precision S = A − Bᵀ C Cᵀ B and the slope t = a − Bᵀ C Cᵀ b.

To factor S at every σ would cost more than all else. So γ = γ̄ + Qy, where γ̄ is its mean at a typical σ, and the axes Q
make S diagonal both there and at a second σ. At any other σ, only S's diagonal d in those axes is used:

    y = t / d + w_γ / √d,        e = C (Cᵀ(b − Bγ) + w_e).

The density of (w, σ) is the true one of (θ, σ) times the Jacobian, det C / ∏√d. That holds for any approximation
and any axes, so they affect speed alone. In every array the last axis is the chain.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from analysis.inference.batch import BatchLikelihood
from analysis.inference.clusters import Target
from analysis.inference.hamiltonian import products, squares
from analysis.inference.likelihood import Array, covariance_root, row_blocks, weighted_gram

# Eliminating the effects of a cluster with more information than this cancels too many digits for single precision.
_MOST_FOR_SINGLE = 1_000
# The second σ has the first SD up and each other down by its own factor, to tell apart the axes that each one widens.
_FIRST_SD_FACTOR = 1.3


class EffectRoot:
    """C for each cluster and chain. Effects are shaped (effect, cluster, chain).

    A case takes one level's effect, so D is diagonal among the `levels` of a focus. Those are eliminated first,
    which leaves C diagonal but for a full column for each other effect: with one focus, just the intercept.
    """

    _BY_CHAIN = ("_diagonal", "columns", "variances", "log_determinant")

    def __init__(self, blocks: Array, levels: slice, sd: Array):
        self._levels, self._others = levels, np.delete(np.arange(len(blocks)), levels)
        others, sd = self._others, sd.astype(blocks.dtype)[:, None]
        shared = blocks[levels][:, others]
        kept = 1 / (1 + np.einsum("iicn->icn", blocks[levels, levels]) * sd[levels] ** 2)
        self.variances = kept * sd[levels] ** 2
        self._diagonal = np.sqrt(self.variances)
        pull = shared * self.variances[:, None]
        left = blocks[others][:, others] - np.einsum("licn,ljcn->ijcn", shared, pull)
        inverse, log_determinant = _inverse_cholesky(left * (sd[others, None] * sd[others]))
        self.columns = np.empty((len(blocks), *inverse.shape[1:]), blocks.dtype)
        self.columns[others] = root = inverse.transpose(1, 0, 2, 3) * sd[others, None]
        np.einsum("licn,ijcn->ljcn", pull, -root, out=self.columns[levels])
        # That of C over the prior's SDs, which the prior's own constant cancels.
        self.log_determinant = log_determinant + np.log(kept).sum(axis=(0, 1), dtype=float) / 2

    def adopt(self, other: "EffectRoot", chains: Array) -> None:
        for name in self._BY_CHAIN:
            setattr(self, name, np.where(chains, getattr(other, name), getattr(self, name)))

    def times(self, effects: Array) -> Array:
        product = np.einsum("ijcn,jcn->icn", self.columns, effects[self._others])
        product[self._levels] += self._diagonal * effects[self._levels]
        return product

    def transposed_times(self, effects: Array) -> Array:
        product = np.empty_like(effects)
        np.multiply(self._diagonal, effects[self._levels], out=product[self._levels])
        product[self._others] = np.einsum("ijcn,icn->jcn", self.columns, effects)
        return product


def _inverse_cholesky(blocks: Array) -> tuple[Array, Array]:
    """L⁻¹ for each I + block = LLᵀ, and each chain's sum of log det L⁻¹. Overwrites `blocks`.

    Row operations over all blocks at once are many times faster than LAPACK on thousands of tiny ones.
    """
    inverse = np.zeros_like(blocks)
    log_determinant = np.zeros(blocks.shape[-1])
    for j in range(len(blocks)):
        pivot = 1 / np.sqrt(1 + blocks[j, j])
        inverse[j, j] = 1
        inverse[j, : j + 1] *= pivot
        below = blocks[j, j + 1 :] * pivot
        blocks[j + 1 :, j + 1 :] -= below[:, None] * below
        inverse[j + 1 :, : j + 1] -= below[:, None] * inverse[j, : j + 1]
        log_determinant += np.log(pivot).sum(axis=0, dtype=float)
    return inverse, log_determinant


def _expansion(target: Target, theta: Array) -> tuple[Array, Array, Array]:
    """(A a), (B b) and D, from the log likelihood's mean slope and curvature over the points `theta`."""
    data, effects, p = target.data, target.effects, len(target.precision)
    residuals, weights = data.events.copy(), np.empty_like(data.events)
    for rows in row_blocks(len(weights), 4):
        chance = expit(data.X[rows] @ theta[:p] + effects[rows] @ theta[p:])
        residuals[rows] -= data.trials[rows] * chance.mean(axis=1)
        weights[rows] = data.trials[rows] * (chance * (1 - chance)).mean(axis=1)
    if target.wall:
        residuals[target.wall.rows] = weights[target.wall.rows] = 0
    centre = theta.mean(axis=1, dtype=float)
    slopes = residuals + weights * (data.X @ centre[:p] + effects @ centre[p:])
    corner = np.column_stack([weighted_gram(data.X, weights) + target.precision, slopes @ data.X])
    if target.wall:
        corner += np.column_stack([target.wall.precision, target.wall.slope])
    weighted = effects.T @ sparse.diags_array(weights)
    within, k, count = sparse.coo_array(weighted @ effects), len(target.clusters.scales), target.clusters.count
    blocks = np.zeros((k, k, count, 1))
    blocks[within.row // count, within.col // count, within.row % count, 0] = within.data
    return corner, np.column_stack([weighted @ data.X, slopes @ effects]), blocks


class GaussianApproximation:
    """The quadratic that fits the log likelihood about the points `theta`, restated in y."""

    def __init__(self, target: Target, theta: Array, sigma: Array, single: bool):
        self.target, scales, p = target, target.clusters.scales, len(target.precision)
        most = np.flatnonzero(scales == np.bincount(scales).argmax())
        self._levels = slice(most[0], most[-1] + 1)
        corner, border, self._blocks = _expansion(target, theta)
        lone = target.lone.quadratic(theta[:p], sigma) if target.lone else np.zeros_like(corner)

        def eliminated(at: Array) -> Array:
            """(S t) at one σ. The slope rides along as a last column."""
            whitened = self.root_at(at).transposed_times(border.reshape(len(scales), -1, p + 1)).reshape(border.shape)
            powers = np.append(np.full(p, 2), 1)
            return corner + lone * self._flattening(at) ** powers - whitened[:, :-1].T @ whitened

        typical = np.median(sigma, axis=1, keepdims=True)
        factors = _FIRST_SD_FACTOR ** np.append(1.0, -np.arange(1, len(sigma)))
        here, there = eliminated(typical), eliminated(typical * factors[:, None])
        root = covariance_root(here[:, :-1])
        self.turn = np.linalg.eigh(root.T @ there[:, :-1] @ root)[1]
        self.centre, self.axes = root @ (root.T @ here[:, -1:]), root @ self.turn

        def along_the_axes(matrix: Array) -> Array:
            return np.einsum("ij,ij->j", self.axes, matrix @ self.axes)[:, None]

        self._least = along_the_axes(target.precision)
        self._own = along_the_axes(corner[:, :-1]), self.axes.T @ (corner[:, -1:] - corner[:, :-1] @ self.centre)
        self._lone = along_the_axes(lone[:, :-1]), self.axes.T @ lone[:, -1:], self.axes.T @ lone[:, :-1] @ self.centre
        self.dtype: Any = np.float32 if single and self._blocks.max() < _MOST_FOR_SINGLE else np.float64
        self._blocks = self._blocks.astype(self.dtype)
        self.border = (border[:, :-1] @ self.axes).astype(self.dtype)
        self.effect_slope = (border[:, -1:] - border[:, :-1] @ self.centre).astype(self.dtype)
        by_effect = self.border.reshape(len(scales), -1, p)
        self._by_cluster = np.ascontiguousarray(by_effect.transpose(1, 2, 0))
        self._level_squares = by_effect[self._levels].reshape(-1, p).T ** 2

    def _flattening(self, sigma: Array) -> Array | float:
        """κ: the lone cases' share of the quadratic is one in κγ."""
        return self.target.lone.flattening(sigma) if self.target.lone else 0.0

    def root_at(self, sigma: Array) -> EffectRoot:
        return EffectRoot(self._blocks, self._levels, sigma[self.target.clusters.scales])

    def marginal(self, sigma: Array, root: EffectRoot) -> tuple[Array, Array]:
        """d and t, for each chain."""
        kappa, (curvature, slope, offset), chains = self._flattening(sigma), self._lone, sigma.shape[1]
        precision = self._own[0] + kappa**2 * curvature - self._level_squares @ root.variances.reshape(-1, chains)
        for column in root.columns.transpose(1, 2, 0, 3):
            for clusters in row_blocks(len(column), len(precision) * chains):
                whitened = self._by_cluster[clusters] @ column[clusters]
                precision -= np.einsum("cin,cin->in", whitened, whitened)
        effect_slope = np.repeat(self.effect_slope, chains, axis=1).reshape(len(self._blocks), -1, chains)
        explained = self.border.T @ root.times(root.transposed_times(effect_slope)).reshape(-1, chains)
        return np.maximum(precision, self._least), self._own[1] + kappa * (slope - kappa * offset) - explained


class Coordinates:
    """The map from w to θ at each chain's own σ, and the log density's remainder from the standard normal in w."""

    _BY_CHAIN = ("sigma", "_effect_precision", "_mean", "_spread", "_constant")

    def __init__(self, approximation: GaussianApproximation, likelihood: BatchLikelihood, sigma: Array):
        self._approximation, self._likelihood, self.sigma = approximation, likelihood, sigma
        clusters = approximation.target.clusters
        self._shape = len(clusters.scales), clusters.count, sigma.shape[1]
        self._effect_precision = (sigma[clusters.scales, None] ** -2).astype(approximation.dtype)
        self._root = approximation.root_at(sigma)
        precision, slope = approximation.marginal(sigma, self._root)
        self._mean, self._spread = slope / precision, precision**-0.5
        self._constant = self._root.log_determinant + np.log(self._spread).sum(axis=0) - squares(sigma) / 2

    def adopt(self, other: "Coordinates", chains: Array) -> None:
        self._root.adopt(other._root, chains)
        for name in self._BY_CHAIN:
            setattr(self, name, np.where(chains, getattr(other, name), getattr(self, name)))

    def parameters(self, w: Array) -> tuple[Array, Array]:
        """γ and the effects."""
        approximation, p = self._approximation, len(self._mean)
        y = self._mean + self._spread * w[:p]
        pulls = approximation.effect_slope - approximation.border @ y.astype(approximation.dtype)
        whitened = self._root.transposed_times(pulls.reshape(self._shape))
        whitened += w[p:].reshape(self._shape)
        return approximation.centre + approximation.axes @ y, self._root.times(whitened).reshape(pulls.shape)

    def __call__(self, w: Array, value: bool, gradient: bool) -> tuple[Array, Array]:
        approximation, target, p = self._approximation, self._approximation.target, len(self._mean)
        gamma, effects = self.parameters(w)
        height, ascent = self._likelihood(np.concatenate([gamma, effects], dtype=w.dtype), value, True)
        gamma_prior, shrinkage = target.precision @ gamma, effects.reshape(self._shape) * self._effect_precision
        on_gamma = ascent[:p] - gamma_prior
        if target.lone:
            lone_height, lone_ascent = target.lone(gamma, self.sigma)
            height, on_gamma = height + lone_height, on_gamma + lone_ascent
        if value:
            penalty = products(gamma, gamma_prior) + products(effects, shrinkage.reshape(effects.shape))
            height = height + self._constant + (squares(w) - penalty) / 2
        on_effects = self._root.transposed_times(np.subtract(ascent[p:].reshape(self._shape), shrinkage, out=shrinkage))
        through_effects = approximation.border.T @ self._root.times(on_effects).reshape(effects.shape)
        remainder = np.empty_like(w)
        remainder[:p] = w[:p] + self._spread * (approximation.axes.T @ on_gamma - through_effects)
        np.add(w[p:], on_effects.reshape(effects.shape), out=remainder[p:])
        return height, remainder
