"""Which of the guarded model's additions account for a verdict that differs from the stated model's."""

import math
from dataclasses import replace

import numpy as np

from analysis import policy
from analysis.findings.comparisons import Comparison
from analysis.fits.jackknife import JackknifeFit
from analysis.model.guarded import Guarded
from analysis.model.model import Model
from analysis.results.schema.guards import Addition


def moved_by(guarded: Guarded, comparison: Comparison) -> list[Addition]:
    """As they were added, those that moved the contrast furthest in units of its SD. No draw decides that."""

    def standardised(model: Model) -> float:
        model = replace(model)  # a copy, so that its matrix is not kept
        joint = JackknifeFit.of(model, guarded.focus).jointly([comparison.contrast(model.design)])
        return joint.mean.item() / math.sqrt(joint.covariance.item())

    models = (guarded.stated, *(stage.model for stage in guarded.stages))
    moves = np.abs(np.diff([standardised(model) for model in models]))
    large = moves >= policy.NAMED_MOVE * moves.max(initial=0)
    return [one for stage, counts in zip(guarded.stages, large, strict=True) if counts for one in stage.additions]
