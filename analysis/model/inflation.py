"""A tighter prior on the focus, where many controls for few events would inflate its odds ratio.

Integrating the controls out of the posterior weights it by |I|^(−1/2), where I is their information, while
conditioning them away would weight it by |I|^(1/2) (Cox and Reid 1987). Along the focus's log odds ratio, log |I|
has a curvature of about −2h times the focus's own information, where h is a case's leverage among the controls,
averaged by weight. So the posterior lies 1 + 2h times too far from no effect, and a prior with that precision
takes it back. For matched pairs h is a half, and this is the familiar squaring of the odds ratio.
"""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from analysis import policy
from analysis.inference.likelihood import columns_of, covariance_root, row_variances, weighted_gram
from analysis.model.model import Model
from analysis.model.working import WorkingModel
from analysis.results.schema.guards import Addition, Change


def offset_inflation(model: Model, focus: str) -> tuple[Model, list[Addition]]:
    """Clusters and interactions leave no one information to measure the prior by."""
    design = model.design
    if model.clusters or design.partners(focus) or len(design.predictors) < 2:
        return model, []
    # The leverages sum to less than the columns, and no case weighs over a quarter. The intercept's information is the
    # cases' whole weight.
    if design.width / (2 * model.mode.information[0, 0]) < policy.LEAST_INFLATION:
        return model, []
    fit, own = WorkingModel.fit(model.data, design.prior_sd, model.mode.beta), design.involving(focus)
    controls = columns_of(model.data.X, np.flatnonzero(~own))
    root = covariance_root(weighted_gram(controls, fit.weights) + np.diag(design.prior_sd[~own] ** -2))
    leverage = row_variances(controls, root) * fit.weights / model.trials
    # The intercept's own leverage is that of a model with no controls, which is left as it is.
    excess = 2 * (fit.weights @ leverage / fit.weights.sum() - 1 / model.trials.sum())
    if excess < policy.LEAST_INFLATION:
        return model, []
    rows = fit.root[own]
    # Each of a category's two levels has a column, so a column gets half of a contrast's variance.
    variances = [((first - second) ** 2).sum() / 2 for first, second in combinations(rows, 2)] or [(rows**2).sum()]
    term = next(term for term in design.terms if term.variables == (focus,))
    tighter = replace(term, sd=float(f"{1 / math.sqrt(term.sd**-2 + excess / np.median(variances)):.2g}"), group=None)
    terms = tuple(tighter if other is term else other for other in design.terms)
    addition = Addition(kind=Change.TIGHTER_PRIOR, variables=[focus], value=tighter.sd)
    return model.with_priors(terms), [addition]
