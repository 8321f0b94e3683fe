"""‘The groups are not alike’: how they compare among cases of similar risk, and where a rate extrapolates."""

import numpy as np
from scipy.special import expit

from analysis import policy
from analysis.findings.challenges.model_fit import risk_bands
from analysis.findings.guarded import GuardedFit
from analysis.inference.likelihood import Binomial, find_mode
from analysis.model.working import controls_of
from analysis.results.schema.challenges import Extrapolation, OverlapAnswer


def answer(fit: GuardedFit) -> OverlapAnswer | None:
    model, design = fit.model, fit.model.design
    predictor, group, controls = design.predictors[fit.focus], model.values[fit.focus], controls_of(design, fit.focus)
    if not (predictor.levels and controls.predictors):
        return None
    common = model.values | {fit.focus: np.full_like(group, predictor.held)}
    bands = risk_bands(model, design.matrix(common, len(group)))
    shape = (bands.max() + 1, len(predictor.levels))
    cases, events = (
        np.bincount(bands * shape[1] + group, counts, shape[0] * shape[1]).astype(int).reshape(shape).tolist()
        for counts in (model.trials, model.events)
    )
    X, precision, total = controls.matrix(model.values, len(group)), np.diag(controls.prior_sd**-2), model.trials.sum()
    extrapolated, log_odds = [], np.empty(0)
    for index, level in enumerate(predictor.levels):
        members = model.trials * (group == index)
        if index and len(predictor.levels) == 2:
            log_odds = -log_odds
        else:
            log_odds = X @ find_mode(Binomial(X, members, model.trials), precision, tolerance=0.01).beta
        rare = min(policy.RARE_CHANCE, members.sum() / total / 4)
        extrapolated.append(
            Extrapolation(level=level, threshold=rare, share=model.trials @ (expit(log_odds) < rare) / total)
        )
    return OverlapAnswer.of(cases, events, extrapolated)
