"""Which of the guarded model's additions account for a verdict that differs from the stated model's."""

import math
from dataclasses import replace

import numpy as np

from analysis import policy
from analysis.findings.comparisons import Comparison
from analysis.fits.normal import Normal
from analysis.model.guarded import Guarded
from analysis.model.model import Model
from analysis.results.schema.guards import Addition

# Clusters' SDs are held at about their prior median, so that the answer does not depend on the draws.
_CLUSTER_SD = 0.7


def moved_by(stated: Model, guarded: Guarded, comparison: Comparison) -> list[Addition]:
    """As they were added, those that moved the contrast furthest in units of its SD."""

    def standardised(model: Model) -> float:
        model = replace(model)  # a copy, so that its matrix is not kept
        normal = Normal.of(model, np.full(1 + len(model.varying), _CLUSTER_SD), np.zeros(1))
        value, gradient = normal.linearised(comparison.contrast(model.design, guarded.typical))
        return value / math.sqrt(gradient @ normal.times_covariance(gradient))

    moves = np.abs(np.diff([standardised(model) for model in (stated, *(stage.model for stage in guarded.stages))]))
    telling = moves >= policy.TELLING_MOVE * moves.max(initial=0)
    return [one for stage, counts in zip(guarded.stages, telling, strict=True) if counts for one in stage.additions]
