"""Whether the cases that share a label err together, so that their sum varies more than independent cases' would.

Each case has a score u, its pull on the estimate. With T_l the total for label l, the design effect is Σ T_l² / Σ u².
Its excess, D = Σ T_l² − Σ u², is the sum of products of two cases under one label, and has mean zero if they are
independent. With v, q and s a label's totals of u², u⁴ and u⁶, its next two cumulants are about

    κ₂ = 2 Σ (v² − q),    κ₃ = 8 Σ (v³ − 3 v q + 2 s),

and its tail is that of the chi-squared distribution which has them (Pearson 1959).
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from analysis.inference.likelihood import Array

_NORMAL = 1e6  # degrees of freedom


class DesignEffect(NamedTuple):
    size: float
    p: float


def design_effect(scores: Array, counts: Array, labels: Array) -> DesignEffect:
    """Each score is that of `counts` cases."""
    squares = scores**2
    T, v, q, s = (np.bincount(labels, counts * power) for power in (scores, squares, squares**2, squares**2 * squares))
    second, third = 2 * (v**2 - q).sum(), 8 * (v**3 - 3 * v * q + 2 * s).sum()
    if not second > 1e-9 * (v @ v):
        return DesignEffect(1.0, 1.0)
    freedom = min(8 * second**3 / max(third**2, 1e-300), _NORMAL)
    statistic = freedom + (T @ T - v.sum()) * math.sqrt(2 * freedom / second)
    return DesignEffect(float(T @ T / v.sum()), float(chdtrc(freedom, max(statistic, 0))))
