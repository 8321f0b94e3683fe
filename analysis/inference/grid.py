"""The exact posterior on a grid, for models with at most four identified directions.

The grid is a product of one-dimensional rules, dense at the centre and reaching 14 SDs out. It is turned
to an oblique angle, so that along any contrast its points take many distinct values and quantiles do not
come in steps. Coarse passes find its centre and shape, with no help from the sampler.

Along each axis z = 1.3 sinh u, with u evenly spaced, so a point stands for a volume in proportion to
Π cosh u. With γ = centre + scale z, its weight is that volume times the likelihood and the prior there. This
is the trapezoid rule in u, whose error falls exponentially with the number of points for a smooth density.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from analysis.inference.batch import checked_likelihood
from analysis.inference.likelihood import Array, Binomial, covariance_root, find_mode
from analysis.inference.subspace import Identified, identify

MOST_RANK = 4
MOST_PATTERNS = 25_000
_POINTS = {1: 20_000, 2: 100_000, 3: 250_000, 4: 600_000}
_WORK = 1_500_000_000
_REACH = 14


@dataclass(frozen=True)
class Grid:
    """β is one of `points`, by its weight, plus `free` z with z standard normal."""

    points: Array  # (column, point)
    weights: Array
    odd: Array  # the black squares of a chessboard: each colour is a coarser grid, to gauge the error by
    free: Array


def _rule(rank: int, size: int) -> tuple[Array, Array, Array]:
    """Nodes in standard units, the log of each one's volume, and its colour."""
    side = round(size ** (1 / rank))
    u = np.linspace(-1, 1, side) * np.arcsinh(_REACH / 1.3)
    nodes = np.stack(np.meshgrid(*[1.3 * np.sinh(u)] * rank, indexing="ij")).reshape(rank, -1)
    log_volume = reduce(np.add.outer, [np.log(np.cosh(u))] * rank).ravel()
    odd = reduce(np.add.outer, [np.arange(side)] * rank).ravel() % 2 == 1
    inside = (nodes**2).sum(axis=0) <= _REACH**2
    oblique, _ = np.linalg.qr(np.sin(np.arange(1, rank * rank + 1) ** 2).reshape(rank, rank))
    return oblique @ nodes[:, inside], log_volume[inside], odd[inside]


def _weigh(model: Identified, centre: Array, scale: Array, size: int) -> tuple[Array, Array, Array]:
    z, log_volume, odd = _rule(len(centre), size)
    probes = np.cos(np.arange(16 * len(centre)) ** 2).reshape(len(centre), -1)
    likelihood = checked_likelihood(model.data, centre, scale, probes, tolerance=0.003)
    gamma = centre[:, None] + scale @ z
    with np.errstate(over="ignore", invalid="ignore"):
        height = likelihood.values(z) - np.einsum("ij,ij->j", gamma, model.precision @ gamma) / 2 + log_volume
    weights = np.exp(height - height.max())
    return gamma, weights / weights.sum(), odd


def grid_posterior(data: Binomial, prior_sd: Array) -> Grid:
    model = identify(data, prior_sd)
    mode = find_mode(model.data, model.precision)
    centre, scale = mode.beta, covariance_root(mode.information + model.precision)
    size = min(_POINTS[len(centre)], _WORK // len(data.X))
    for _ in range(12):
        gamma, weights, _ = _weigh(model, centre, scale, size // 12)
        z = np.linalg.solve(scale, gamma - centre[:, None])
        shift = z @ weights
        spread = (z * weights) @ z.T - np.outer(shift, shift) + 1e-3 * np.eye(len(z))
        centre, scale = centre + scale @ shift, scale @ np.linalg.cholesky(spread)
        if np.abs(np.log(np.linalg.eigvalsh(spread))).max() < 0.3:
            break
    gamma, weights, odd = _weigh(model, centre, scale, size)
    kept = weights > 1e-7 / len(weights)
    return Grid(model.lift @ gamma[:, kept], weights[kept] / weights[kept].sum(), odd[kept], model.free)
