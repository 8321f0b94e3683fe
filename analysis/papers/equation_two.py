"""Where equation (2) needs care, and why every level gets a column: each shown by computation."""

from itertools import combinations

import numpy as np

from analysis.fits.quantities import odds_ratios
from analysis.fits.summaries import from_normal, from_weights
from analysis.inference.approximate import Approximation, approximate, weight_matrix
from analysis.inference.grid import grid_posterior
from analysis.inference.likelihood import Binomial
from analysis.inference.mle import maximise
from analysis.model.model import Model
from analysis.papers.schema import Baselines, Norm, Rank, Separation
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind

# A made-up example: a small group with no events, beside a large group.
_SEPARATED = Binomial(np.array([[1.0, 0.0], [1.0, 1.0]]), np.array([163.0, 0.0]), np.array([400.0, 15.0]))
_PRIOR_SD = np.array([50.0, 2.0])
_DIVERGED = -25.0  # about where common software stops and reports convergence


def separation() -> Separation:
    def figures(normal: Approximation) -> Figures:
        return from_normal(Kind.COEFFICIENT, normal.mean[1], float(np.linalg.norm(normal.root[1])))

    grid = grid_posterior(_SEPARATED, _PRIOR_SD)
    diverged = maximise(_SEPARATED).beta + np.array([0, _DIVERGED])
    return Separation(
        events=_SEPARATED.events.tolist(),
        cases=_SEPARATED.trials.tolist(),
        prior_sd=_PRIOR_SD[1],
        stopped_at=_DIVERGED,
        diverged=figures(approximate(_SEPARATED, _PRIOR_SD, diverged)),
        at_mode=figures(approximate(_SEPARATED, _PRIOR_SD, None)),
        exact=from_weights(Kind.COEFFICIENT, grid.points[1], grid.weights, grid.odd),
    )


def deficient_rank(model: Model) -> Rank:
    """Two maximisers far apart, put through equation (2) exactly as it is printed, over all the columns."""
    data, fit = model.data, maximise(model.data)
    _, Q = data.residuals_and_weights(data.X @ fit.beta)
    W = weight_matrix(data.X.T @ (data.X * Q[:, None]), np.diag(model.design.prior_sd**-2))
    shift = 10 * np.linalg.svd(fit.identified.combination)[2][-1]
    change = float(np.abs(W @ shift).max())
    return Rank(
        columns=len(W),
        rank=fit.identified.rank,
        distance=float(np.linalg.norm(shift)),
        change_in_mean=change,
        negligible=change < 1e-6,
    )


def norm_claim() -> Norm:
    M, prior_sd, r = np.array([[1, 0.9], [0.9, 1]]), np.array([50.0, 1.0]), np.array([3.0, -1.0])
    W = weight_matrix(np.linalg.inv(M), np.diag(prior_sd**-2))
    return Norm(
        correlation=M[0, 1],
        prior_sd=prior_sd.tolist(),
        r=r.tolist(),
        eigenvalues=sorted(np.linalg.eigvals(W).real.tolist()),
        plain=[float(np.linalg.norm(vector)) for vector in (r, W @ r)],
        scaled=[float(np.linalg.norm(vector / prior_sd)) for vector in (r, W @ r)],
    )


def baseline_imbalance(model: Model, name: str) -> list[Baselines]:
    """The prior SD of each log odds ratio, with a column for every level and with each level as the baseline."""
    design = model.without(set(model.design.predictors) - {name}).design
    levels, rows = design.predictors[name].levels, []
    for quantity in odds_ratios(design, name, list(combinations(range(len(levels)), 2))):
        terms = quantity.row * design.prior_sd
        baselines = {level: float(np.linalg.norm(np.delete(terms, 1 + index))) for index, level in enumerate(levels)}
        rows.append(Baselines(**quantity.identity, every_level=np.linalg.norm(terms), baseline=baselines))
    return rows
