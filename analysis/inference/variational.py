"""A normal distribution that fits a posterior over its whole width, and not at its mode alone.

The normal N(m, Σ) nearest a log density f has E[∇f] = 0 and Σ⁻¹ = −E[∇²f], both under itself (Opper and Archambeau
2009). A row's term of f depends on β only through its η, so each expectation is a one-dimensional quadrature.
"""

import numpy as np
from scipy.special import expit

from analysis.inference.likelihood import Array, covariance_root, weighted_gram
from analysis.inference.subspace import Identified

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(5)


def refined(model: Identified, centre: Array, row_sds: Array) -> tuple[Array, Array]:
    """One Newton step towards that normal, from one that gives each row's η this SD. Returns m and a root of Σ."""
    data, eta = model.data, model.data.X @ centre
    mean_chance, mean_weight = np.zeros((2, len(eta)))
    for node, weight in zip(_NODES, _WEIGHTS / _WEIGHTS.sum(), strict=True):
        chance = expit(eta + node * row_sds)
        mean_chance += weight * chance
        mean_weight += weight * chance * (1 - chance)
    root = covariance_root(weighted_gram(data.X, data.trials * mean_weight) + model.precision)
    slope = (data.events - data.trials * mean_chance) @ data.X - model.precision @ centre + model.slope
    return centre + root @ (slope @ root), root
