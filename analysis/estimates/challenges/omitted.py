"""‘You left something out’: E-values (VanderWeele and Ding 2017), beside the measured covariates."""

import math
from dataclasses import replace

import numpy as np

from analysis.design import Model, weighted_median
from analysis.estimates.challenges.findings import Finding, direction_of
from analysis.estimates.summaries import Record, Summary
from analysis.inference.likelihood import Array

_FEWEST_CASES = 10


def e_value(risk_ratio: float) -> float:
    """For a risk ratio oriented to exceed 1. One that does not needs no confounding at all."""
    return risk_ratio + math.sqrt(risk_ratio) * math.sqrt(risk_ratio - 1) if risk_ratio > 1 else 1.0


def e_values(ratio: Summary) -> Summary:
    """For the estimate and, as `lower`, for the limit nearer to no effect."""
    ratio = ratio if direction_of(ratio) > 0 else ratio.mirrored(ratio=True)
    assert ratio.mcse
    values, errors = {}, {}
    for name in ("estimate", "lower"):
        point, error = getattr(ratio, name), ratio.mcse[name]
        values[name], errors[name] = (e_value(point), (e_value(point + 2 * error) - e_value(point - 2 * error)) / 4)
    return replace(Summary(mcse=errors), **values)  # type: ignore[arg-type]


def covariate_strengths(model: Model, finding: Finding) -> list[Record]:
    """Each covariate's risk ratios with the group and with the outcome, on the E-value's own scale.

    A category is split as each level against the rest, and a number at its median. The split whose two
    ratios could explain away the most is the one given.
    """
    predictors, strengths = model.design.predictors, []
    if not predictors[finding.variable].levels:
        return []
    groups = [model.values[finding.variable] == level for level in finding.pair]
    for name, predictor in predictors.items():
        if name == finding.variable:
            continue
        values = model.values[name]
        splits = values if predictor.levels else (values > weighted_median(values, model.trials)).astype(int)
        size = len(predictor.levels) or 2
        cases, events = (
            np.array([np.bincount(splits, counts * group, size) for group in groups])
            for counts in (model.trials, model.events)
        )
        options = [found for level in range(size) if (found := _strength(cases, events, level))]
        best = max(options, key=lambda option: option["bias"], default=dict.fromkeys(("group", "outcome", "bias")))
        strengths.append({"variable": name, **best})
    return strengths


def _strength(cases: Array, events: Array, level: int) -> dict[str, float] | None:
    """From counts shaped (group, level). The outcome's ratio is Mantel and Haenszel's, within the groups."""
    total, inside, had = cases.sum(axis=1), cases[:, level], events[:, level]
    outside, others_had = total - inside, events.sum(axis=1) - had
    terms = np.array([(had * outside / total).sum(), (others_had * inside / total).sum()])
    if min(inside.sum(), outside.sum()) < _FEWEST_CASES:
        return None
    # A ratio to zero marks the strongest confounders of all, so it is made finite and not passed over.
    terms, inside = (counts + 0.5 * (not counts.all()) for counts in (terms, inside))
    group, outcome = (float(pair.max() / pair.min()) for pair in (inside / total, terms))
    return {"group": group, "outcome": outcome, "bias": group * outcome / (group + outcome - 1)}
