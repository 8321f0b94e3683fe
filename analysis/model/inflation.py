"""How far many controls for few cases inflate an odds ratio.

Each control is fitted a little to the noise, which stretches every coefficient. With h a case's leverage among the
controls, averaged by weight, a log odds ratio at the mode lies about 1 / (1 − h) times too far from no effect. For
matched pairs h is a half, and this is the familiar squaring of the odds ratio. The fitted rates still add up to the
observed ones, so the gap between them is not inflated, and is left alone.
"""

import numpy as np

from analysis import policy
from analysis.inference.likelihood import columns_of, covariance_root, row_variances
from analysis.model.model import Model
from analysis.results.schema.guards import Addition, Change


def inflation(model: Model, focus: str) -> list[Addition]:
    design, information = model.design, model.mode.information
    controls = np.flatnonzero(~design.involving(focus))
    # The leverages sum to less than the columns, and no case weighs over a quarter. The intercept's information is the
    # cases' whole weight.
    if len(controls) < 2 or len(controls) / (4 * information[0, 0]) < policy.LEAST_LEVERAGE:
        return []
    weights = model.data.residuals_and_weights(model.data.X @ model.mode.beta)[1]
    root = covariance_root(information[np.ix_(controls, controls)] + np.diag(design.prior_sd[controls] ** -2))
    leverage = row_variances(columns_of(model.data.X, controls), root) * weights / model.trials
    # The intercept's own leverage is that of a model with no controls, which is left as it is.
    mean = weights @ leverage / weights.sum() - 1 / model.trials.sum()
    if mean < policy.LEAST_LEVERAGE:
        return []
    return [Addition(kind=Change.DEFLATED_ODDS, variables=[focus], value=round(1 / (1 - mean), 2))]
