"""‘You left something out’: E-values (VanderWeele and Ding 2017), beside the measured covariates."""

import math

import numpy as np

from analysis import policy
from analysis.findings.challenges.subject import FocusFindings, sign_of
from analysis.findings.comparisons import Comparison
from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.model import Model
from analysis.results.schema.challenges import Covariate, OmittedAnswer
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind


def answers(findings: FocusFindings) -> list[OmittedAnswer]:
    fit, found = findings.fit, []
    for subject in findings.subjects:
        ratio = findings.judged[subject.comparison.ratio()]
        ratio = ratio if sign_of(ratio) > 0 else ratio.mirrored()
        covariates = covariate_strengths(fit.model, subject.comparison)
        found.append(OmittedAnswer(ratio=ratio, e_value=e_values(ratio), covariates=covariates))
    return found


def e_value(risk_ratio: float) -> float:
    """For a risk ratio oriented to exceed 1. One that does not needs no confounding at all."""
    return risk_ratio + math.sqrt(risk_ratio) * math.sqrt(risk_ratio - 1) if risk_ratio > 1 else 1.0


def e_values(ratio: Figures) -> Figures:
    """For the estimate and, as `lower`, for the limit nearer to no effect."""
    values, errors = {}, {}
    for name in ("estimate", "lower"):
        point, error = getattr(ratio, name), ratio.error_of(name)
        values[name], errors[name] = e_value(point), (e_value(point + 2 * error) - e_value(point - 2 * error)) / 4
    return Figures(quantity=Kind.E_VALUE, **values, mcse=errors if ratio.mcse else None)


def covariate_strengths(model: Model, comparison: Comparison) -> list[Covariate]:
    """Each covariate's risk ratios with the group and with the outcome, on the E-value's own scale.

    A category is split as each level against the rest, and a number at its median. The split whose two
    ratios could explain away the most is the one given.
    """
    if not comparison.names:
        return []
    groups = comparison.members(model.values[comparison.variable])
    by_group = [[counts * group for group in groups] for counts in (model.trials, model.events)]

    def strongest_split(name: str) -> Covariate | None:
        values, levels = model.values[name], len(model.design.predictors[name].levels)
        splits = (values if levels else values > weighted.median(values, model.trials)).astype(np.intp)
        cases, events = (np.array([np.bincount(splits, one, levels or 2) for one in counts]) for counts in by_group)
        options = filter(None, (_strength(name, cases, events, level) for level in range(levels or 2)))
        return max(options, key=lambda option: option.bias, default=None)

    others = [name for name in model.design.predictors if name != comparison.variable]
    return sorted(filter(None, model.over_cases(strongest_split, others)), key=lambda strength: -strength.bias)


def _strength(name: str, cases: Array, events: Array, level: int) -> Covariate | None:
    """From counts shaped (group, level). The outcome's ratio is Mantel and Haenszel's, within the groups."""
    total, inside, had = cases.sum(axis=1), cases[:, level], events[:, level]
    outside, others_had = total - inside, events.sum(axis=1) - had
    terms = np.array([(had * outside / total).sum(), (others_had * inside / total).sum()])
    if min(inside.sum(), outside.sum()) < policy.SPARSE_CASES:
        return None
    # A ratio to zero marks the strongest confounders of all, so it is made finite and not passed over.
    terms, inside = (counts + 0.5 * (not counts.all()) for counts in (terms, inside))
    group, outcome = (float(pair.max() / pair.min()) for pair in (inside / total, terms))
    return Covariate(variable=name, group=group, outcome=outcome, bias=group * outcome / (group + outcome - 1))
