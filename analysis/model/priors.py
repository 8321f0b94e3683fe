"""Priors that do not depend on the units of a number."""

import math

from analysis import policy
from analysis.inference.likelihood import Array
from analysis.model.design import Design, Term
from analysis.model.encoders import Factor, Number

# Times the least prior SD of a control: so wide that a fit under it is all but maximum likelihood.
_LOOSENESS = 5


def least_sd(design: Design, term: Term) -> float:
    """The tightest prior that leaves a control free. The intercept must make up for a number centred far away."""
    if term.factors:
        return policy.LEAST_CONTROL_SD / term.scale
    offsets = (one.median / one.spread for one in design.predictors.values() if isinstance(one, Number))
    return policy.LEAST_CONTROL_SD * math.hypot(1, *offsets)


def loose_sd(design: Design) -> Array:
    """For the fits that choose terms and give p-values, which must stay finite under separation."""
    return _LOOSENESS * design.by_column(least_sd(design, term) for term in design.terms)


def added_term(*factors: Factor) -> Term:
    return Term(factors, policy.ADDED_SD / math.prod(factor.scale for factor in factors))
