"""A gap that reverses over a control, although the study states no interaction with it.

A score test of each control's product with the focus points to the likely ones. Each of those is fitted, and judged as
a stated interaction would be, with a correction for every control and comparison. Only a reversal is kept: the finding
is a fair average of a gap that merely varies.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analysis import policy
from analysis.findings.guarded import GuardedFit
from analysis.findings.variation import Strata, Tested
from analysis.fits.jackknife import JackknifeFit
from analysis.model.design import Term
from analysis.model.encoders import Curve, Number, Predictor
from analysis.model.model import Model
from analysis.model.priors import added_term, loose_sd
from analysis.model.selection import room_in
from analysis.model.working import WorkingModel, score_tests
from analysis.progress import log

_MOST_FITTED = 3


def unstated_tests(fit: GuardedFit) -> Iterator[tuple[Tested, float]]:
    """Each comparison over each likely control, with its corrected p-value."""
    model, focus = fit.model, fit.model.design.predictors[fit.focus]
    stated = {fit.focus, *model.design.partners(fit.focus)}
    controls = [one for name, one in model.design.predictors.items() if name not in stated]
    controls = [one for one in controls if focus.width * one.width <= room_in(model)]
    if not controls:
        return
    log.info("%s: looking for a gap that reverses", fit.analysis)
    outcome = WorkingModel.fit(model.data, loose_sd(model.design), model.mode.beta)
    scores = score_tests(model, fit.focus, [outcome], [(added_term(focus, control),) for control in controls])
    log_p = np.array([statistic.log_p for (statistic,) in scores])
    likely = [index for index in np.argsort(log_p) if log_p[index] < math.log(policy.MODEST_P / len(controls))]
    for control in (controls[index] for index in likely[:_MOST_FITTED]):
        larger = model.varied(design=model.design.plus([*_own_curve(model, control), added_term(focus, control)]))
        refitted = JackknifeFit.of(larger, fit.focus, fit.guarded.inflation)
        for comparison in fit.comparisons:
            tested = Tested.of(Strata.of(larger, comparison, control.variable), refitted, [])
            yield replace(tested, is_stated=False), min(1.0, tested.p * len(controls) * len(fit.comparisons))


def _own_curve(model: Model, control: Predictor) -> list[Term]:
    """For a number that lacks one, since the product would take it up."""
    values, factors = model.values[control.variable], (one for term in model.design.terms for one in term.factors)
    has_curve = any(isinstance(one, Curve) and one.variable == control.variable for one in factors)
    if has_curve or not isinstance(control, Number) or len(np.unique(values)) < 3:
        return []
    return [added_term(Curve.of(control.variable, values, model.trials))]
