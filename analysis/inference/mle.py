"""Maximum likelihood that says what it cannot estimate.

Separated rows are fitted perfectly in the limit and carry no information, so the estimate comes from the
remaining rows. A contrast is estimable and finite exactly when it lies in those rows' row space.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtri, stdtrit

from analysis.errors import CheckFailed
from analysis.inference.likelihood import Array, Binomial, covariance_root, find_mode
from analysis.inference.separation import outcome_signs, perfectly_fitted, separated_rows
from analysis.inference.subspace import Subspace, row_space

_MOST_CONE_TESTS = 2_000


@dataclass(frozen=True)
class MaximumLikelihood:
    beta: Array  # one maximiser: zero outside the basis of `finite`
    covariance: Array  # M on that basis, or its cluster-robust form
    identified: Subspace  # what all the rows can see
    finite: Subspace  # what the rows that are not separated can see
    separated: Array
    escapes: Array  # each separated row's signed part outside `finite`
    critical: float  # the multiple of a standard error in a 95% interval

    def limits(self, rows: Array) -> Array:
        """Each row's linear predictor as the likelihood nears its supremum: finite, ±inf, or NaN if open."""
        eta, unseen = rows @ self.beta, self.finite.unseen(rows)
        drifting = unseen.any(axis=1)
        if drifting.any():
            directions, which = np.unique(_unit_rows(unseen[drifting]), axis=0, return_inverse=True)
            ends = [self._limit_along(row) for row in directions] if len(directions) <= _MOST_CONE_TESTS else None
            eta[drifting] = np.nan if ends is None else np.array(ends)[which]
        return eta

    def _limit_along(self, direction: Array) -> float:
        """A positive mix of separated rows goes where they go. Nothing else is bound to."""
        for sign in (1, -1):
            if (self.escapes == sign * direction).all(axis=1).any():
                return sign * np.inf
        if 1 < len(self.escapes) <= _MOST_CONE_TESTS:
            from scipy.optimize import nnls

            for sign in (1, -1):
                if nnls(self.escapes.T, sign * direction)[1] < 1e-7:
                    return sign * np.inf
        return np.nan


def _unit_rows(rows: Array) -> Array:
    return np.round(rows / np.abs(rows).max(axis=1, keepdims=True, initial=1e-300), 10) + 0.0


def maximise(data: Binomial, clusters: Array | None = None) -> MaximumLikelihood:
    """Fit, with cluster-robust errors if each row's cluster is given."""
    identified = row_space(data.X)
    full_rank = data.with_matrix(identified.restrict(data.X))
    separated = np.zeros(len(data.X), bool)
    finite, overlapping = identified, full_rank
    mode = find_mode(full_rank, np.zeros((finite.rank, finite.rank)), steps=12)
    # A converged fit proves that its rows are not separated. The cheap search for those that are comes
    # first, and the one over all rows only if the fit then still fails.
    for find_suspects in (perfectly_fitted, lambda rows: outcome_signs(rows) != 0):
        if mode.converged:
            break
        separated = separated_rows(full_rank, find_suspects(full_rank))
        overlapping = data.rows(~separated)
        finite = row_space(overlapping.X)
        overlapping = overlapping.with_matrix(finite.restrict(overlapping.X))
        mode = find_mode(overlapping, np.zeros((finite.rank, finite.rank)), steps=30)
    if not mode.converged:
        raise CheckFailed("maximum likelihood did not converge, because some columns are nearly collinear")

    root = covariance_root(mode.information) if finite.rank else mode.information
    covariance, critical = root @ root.T, float(ndtri(0.975))
    if clusters is not None:
        groups = int(clusters.max()) + 1
        covariance = _sandwich(overlapping, mode.beta, covariance, clusters[~separated], groups)
        critical = float(stdtrit(groups - 1, 0.975))
    embed = np.eye(data.X.shape[1])[:, finite.basis]
    escapes = finite.unseen(data.X[separated]) * outcome_signs(data)[separated, None]
    return MaximumLikelihood(
        beta=embed @ mode.beta,
        covariance=embed @ covariance @ embed.T,
        identified=identified,
        finite=finite,
        separated=separated,
        escapes=np.unique(_unit_rows(escapes), axis=0),
        critical=critical,
    )


def _sandwich(data: Binomial, beta: Array, bread: Array, clusters: Array, groups: int) -> Array:
    """The cluster-robust covariance, with the small-sample factor G/(G − 1) × (N − 1)/(N − k)."""
    residuals, _ = data.residuals_and_weights(data.X @ beta)
    rows = np.arange(len(clusters))
    influence = sparse.csr_array((residuals, (clusters, rows)), shape=(groups, len(rows))) @ data.X @ bread
    cases = data.trials.sum()
    return groups / (groups - 1) * (cases - 1) / max(cases - len(beta), 1) * influence.T @ influence
