"""The matrix-weighted approximate posterior: equation (2) of Weiss, Berk, Li and Farrell-Ross (1999).

With the prior β ~ N(0, V), the maximum likelihood estimate β̂ and its covariance M = (XᵀQX)⁻¹,

    E[β | Y] ≈ W β̂,    Var[β | Y] ≈ (M⁻¹ + V⁻¹)⁻¹,    W = (M⁻¹ + V⁻¹)⁻¹ M⁻¹.

M does not exist when X has deficient rank, but M⁻¹ = XᵀQX does, and W β̂ is the same for every maximiser
β̂. So everything here starts from M⁻¹, which is never inverted.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from analysis.errors import CheckFailed
from analysis.inference.likelihood import Array, Binomial, covariance_root, find_mode, weighted_gram
from analysis.inference.subspace import Identified, identify


@dataclass(frozen=True)
class Approximation:
    mean: Array
    root: Array  # root @ root.T is the covariance
    weight_eigenvalues: Array  # of W, largest first
    at_mode: bool  # whether it was expanded at the posterior mode, for want of β̂


def weight_matrix(M_inverse: Array, V_inverse: Array) -> Array:
    return np.linalg.solve(M_inverse + V_inverse, M_inverse)


def equation_two(model: Identified, beta_hat: Array, M_inverse: Array) -> Approximation:
    """Evaluated over the identified directions. In the others W is zero, and the prior stands."""
    V_inverse = model.precision
    W = weight_matrix(M_inverse, V_inverse)
    return _for_all_columns(model, W @ beta_hat, M_inverse, at_mode=False)


def at_posterior_mode(model: Identified) -> Approximation:
    """Under separation there is no β̂, and equation (2) at any large one merely gives back the prior."""
    mode = find_mode(model.data, model.precision, tolerance=1e-6)
    if not mode.converged:
        raise CheckFailed("the search for the posterior mode did not converge")
    return _for_all_columns(model, mode.beta, mode.information, at_mode=True)


def _for_all_columns(model: Identified, mean: Array, M_inverse: Array, at_mode: bool) -> Approximation:
    root = covariance_root(M_inverse + model.precision)
    # W is similar to this symmetric matrix, so its eigenvalues are real and lie in [0, 1).
    eigenvalues = np.clip(linalg.eigvalsh(root.T @ M_inverse @ root)[::-1], 0, 1)
    return Approximation(
        model.lift @ mean,
        np.hstack([model.lift @ root, model.free]),
        np.concatenate([eigenvalues, np.zeros(model.free.shape[1])]),
        at_mode,
    )


def approximate(data: Binomial, prior_sd: Array, beta_hat: Array | None) -> Approximation:
    """Equation (2) at any maximiser `beta_hat`, or its counterpart at the posterior mode if there is none."""
    model = identify(data, prior_sd)
    if beta_hat is None:
        return at_posterior_mode(model)
    _, Q = data.residuals_and_weights(data.X @ beta_hat)
    return equation_two(model, model.combination @ beta_hat, weighted_gram(model.data.X, Q))
