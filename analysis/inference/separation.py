"""Separation: cases whose outcome some combination of columns predicts perfectly.

Let s_i be +1 for a row of events alone and −1 for a row of non-events alone. A direction d separates if
s_i x_i·d ≥ 0 on those rows and x_i·d = 0 on the mixed ones. The likelihood then rises for ever along d,
and the rows with s_i x_i·d > 0 are fitted perfectly (Albert and Anderson 1984; Clarkson and Jennrich 1991).
"""

import numpy as np

from analysis.inference.likelihood import Array, Binomial, find_mode
from analysis.inference.subspace import row_space


def outcome_signs(data: Binomial) -> Array:
    return (data.events == data.trials).astype(float) - (data.events == 0)


def separated_rows(data: Binomial, suspects: Array) -> Array:
    """Which of the `suspects` are separated, given that the other rows are not. X has full rank."""
    separated = np.zeros(len(suspects), bool)
    if not suspects.any():
        return separated
    # A separating direction is invisible to the other rows, so only what they cannot see matters.
    margins = row_space(data.X[~suspects]).unseen(data.X[suspects]) * outcome_signs(data)[suspects, None]
    seen = margins.any(axis=1)
    if seen.any():
        margins = margins[seen] / np.maximum(np.abs(margins).max(axis=0), 1e-300)
        separated[np.flatnonzero(suspects)[seen]] = _can_be_positive(margins)
    return separated


def _can_be_positive(margins: Array) -> Array:
    """The rows that some d with margins·d ≥ 0 makes positive."""
    # Usually one direction serves them all, and a logistic fit finds it without a linear programme.
    ones = np.ones(len(margins))
    direction = find_mode(Binomial(margins, ones, ones), 1e-8 * np.eye(margins.shape[1]), steps=40).beta
    if (margins @ direction > 1).all():
        return ones.astype(bool)

    from scipy import optimize, sparse

    rows, width = margins.shape
    solution = optimize.linprog(
        np.concatenate([np.zeros(width), -ones]),
        A_ub=sparse.hstack([sparse.csr_array(-margins), sparse.eye_array(rows)]),
        b_ub=np.zeros(rows),
        bounds=[(None, None)] * width + [(0, 1)] * rows,
    )
    return solution.x[width:] > 0.5 if solution.success else np.zeros(rows, bool)


def perfectly_fitted(data: Binomial) -> Array:
    """Rows that a fit under an almost flat prior predicts almost perfectly: the likely separated ones."""
    spread = np.einsum("ij,ij->j", data.X, data.X) / len(data.X)
    beta = find_mode(data, np.diag(1e-8 * spread), tolerance=0.05, steps=40).beta
    return outcome_signs(data) * (data.X @ beta) > 8
