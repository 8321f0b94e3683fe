"""A logistic regression with cluster effects.

A case in cluster c has η = xβ + u[c] + Σ_f v_f[c, its level of f]. The u are N(0, σ_0²), each focus
variable's v_f are N(0, σ_f²), and every σ is half-normal(1). For a number, v_f[c] is a slope.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from analysis.inference.likelihood import Array, Binomial, Matrix
from analysis.inference.lone import LoneCases
from analysis.inference.subspace import Identified
from analysis.inference.walls import Wall

# Fewer clusters of one case than this do not hold σ back.
_FEWEST_LONE = 10


@dataclass(frozen=True)
class Clusters:
    """Each row's cluster. Effect j of cluster c is column j * count + c, with SD number `scales[j]`."""

    index: Array
    count: int
    scales: Array

    def effects(self, slots: list[Array], entries: list[Array] | None = None) -> Matrix:
        """The columns, given which effect of its cluster each row takes from each scale, and how much: by default 1."""
        columns = np.column_stack(slots) * self.count + self.index[:, None]
        amounts = np.ones(columns.size) if entries is None else np.column_stack(entries).ravel()
        starts = np.arange(0, columns.size + 1, len(slots))
        shape = (len(self.index), len(self.scales) * self.count)
        return sparse.csr_array((amounts, columns.ravel(), starts), shape=shape)

    def effect_sd(self, sigma: Array) -> Array:
        return np.repeat(sigma[self.scales], self.count, axis=0)


def joint_columns(X: Array, effects: Matrix) -> Matrix:
    return sparse.hstack([sparse.csr_array(X), effects], format="csr")


@dataclass(frozen=True)
class Target:
    """The posterior that the chains explore: that of γ, σ and the effects of all but the lone cases' clusters."""

    data: Binomial  # with the columns of γ
    effects: Matrix  # the columns of those effects
    precision: Array
    clusters: Clusters
    sampled: Array  # which of all the effects those are
    wall: Wall | None
    lone: LoneCases | None

    @classmethod
    def of(cls, model: Identified, effects: Matrix, clusters: Clusters, wall: Wall | None) -> "Target":
        data, index = model.data, clusters.index
        alone = (np.bincount(index, data.trials)[index] == 1) & (np.bincount(index)[index] == 1)
        if wall:
            alone &= ~wall.rows
        alone &= alone.sum() >= _FEWEST_LONE
        alone[0] &= not alone.all()  # so that no array is empty
        shared, renumbered = np.unique(index[~alone], return_inverse=True)
        sampled = (np.arange(len(clusters.scales))[:, None] * clusters.count + shared).ravel()
        scales = np.repeat(clusters.scales, clusters.count)
        return cls(
            data.rows(~alone) if alone.any() else data,
            effects[~alone][:, sampled],
            model.precision,
            Clusters(renumbered, len(shared), clusters.scales),
            sampled,
            wall and replace(wall, rows=wall.rows[~alone]),
            LoneCases(data.rows(alone), effects[alone], scales) if alone.any() else None,
        )

    def all_effects(self, gamma: Array, sampled: Array, sigma: Array, rng: np.random.Generator) -> Array:
        if self.lone is None:
            return sampled
        effects = self.lone.draw_effects(gamma, sigma, rng)
        effects[self.sampled] = sampled
        return effects
