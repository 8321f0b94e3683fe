"""Rows with a value far beyond all the others, such as an age of 999999.

Such a row is fitted perfectly on one side of a coefficient's zero and ruinously on the other, so it puts a sheer
wall in the posterior. No expansion of the likelihood sees a wall, and no number of steps gets a path past one.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from analysis.inference.likelihood import Array, Binomial, weighted_gram
from analysis.inference.sampler import LogisticSampler
from analysis.inference.subspace import Identified

# Even a very skewed number has no gap of this factor between neighbouring sizes in its upper half.
_JUMP = 30
STEPS_BESIDE_A_WALL = 3


def far_values(values: Array) -> Array:
    """Marks the values whose size jumps far above that of the next largest. They are centred already."""
    sizes = np.abs(values)
    distinct = np.unique(sizes[sizes > 0])
    upper = distinct[len(distinct) // 2 :]
    jumps = np.flatnonzero(upper[1:] > _JUMP * upper[:-1])
    return sizes > upper[jumps[0]] if len(jumps) else np.zeros(len(values), bool)


@dataclass(frozen=True)
class Wall:
    """A quadratic in γ that stands in for the far rows: what the other rows' expansion lacks of the posterior."""

    rows: Array
    precision: Array
    slope: Array

    @classmethod
    def of(cls, model: Identified, prior_sd: Array, data: Binomial, rng: np.random.Generator) -> "Wall | None":
        """Measured on the model without cluster effects, whose sampler finds its own way along a wall."""
        rows = np.any([far_values(column) for column in data.X.T], axis=0)
        if not rows.any():
            return None
        gamma = model.combination @ LogisticSampler(data, prior_sd, rng).draw(100).reshape(len(prior_sd), -1)
        mean, whole, near = gamma.mean(axis=1), np.linalg.inv(np.cov(gamma)), model.data.rows(~rows)
        residuals, weights = near.residuals_and_weights(near.X @ mean)
        shares, axes = linalg.eigh(whole - weighted_gram(near.X, weights) - model.precision, whole)
        # Directions in which the wall gives little of the precision show only sampling error.
        directions = whole @ axes
        precision = directions * np.where(shares > 0.2, shares, 0) @ directions.T
        return cls(rows, precision, (precision + model.precision) @ mean - near.X.T @ residuals)
