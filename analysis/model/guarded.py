"""The guarded model of one focus: the stated one, with what the cases show that it needs."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from analysis import policy
from analysis.model import weighted
from analysis.model.design import Term
from analysis.model.encoders import CLUSTER, Category, Curve, Factor, Number, Predictor
from analysis.model.groups import BY_CLUSTER, ClusterLevel, GroupMean, is_constant_within
from analysis.model.inflation import inflation
from analysis.model.like_cases import compare_like_cases
from analysis.model.model import ClusterRole, Model
from analysis.model.priors import added_term, least_sd
from analysis.model.selection import Stage, select
from analysis.model.twins import compare_twins
from analysis.results.schema.guards import Addition, Change
from analysis.study.models import Safeguard

# A prior this near the floor is left alone, so that a standardised number does not cost a second fit.
_NEAR_ENOUGH = 0.9


@dataclass(frozen=True)
class Guarded:
    as_declared: dict[str, Predictor]
    stated: Model  # with its clusters treated as the guarded model treats them, and with any larger rise
    model: Model
    focus: str
    stages: list[Stage]
    candidates: int
    waived: Collection[Safeguard]

    @property
    def additions(self) -> list[Addition]:
        return [addition for stage in self.stages for addition in stage.additions]

    def applies(self, safeguard: Safeguard) -> bool:
        return safeguard not in self.waived

    @property
    def inflation(self) -> float:
        return next((one.value or 1 for one in self.additions if one.kind is Change.DEFLATED_ODDS), 1.0)


def guard(stated: Model, focus: str, waived: Collection[Safeguard]) -> Guarded:
    """Any other focus counts as a control."""
    model, stages = stated.without_effects(_cluster_role(stated, focus, waived)), list[Stage]()

    def extend(more: list[Stage]) -> None:
        nonlocal model
        # A stage holds a copy of its model, which keeps no matrix.
        stages.extend(Stage(replace(stage.model), stage.additions) for stage in more if stage.additions)
        model = more[-1].model if more else model

    if Safeguard.RANGE not in waived:
        extend([Stage(*_larger_rise(model, focus))])
    start = model
    for safeguard, step in (
        (Safeguard.RANGE, _rise_within_range),
        (Safeguard.PRIORS, _wider_priors),
        (Safeguard.CURVES, _curves_in_partners),
        (Safeguard.CLUSTER_MEANS, _within_clusters),
    ):
        if safeguard not in waived:
            extend([Stage(*step(model, focus))])
    offered = {Change.CURVE: Safeguard.CURVES, Change.COMBINATION: Safeguard.COMBINATIONS}
    if _has_small_mixed_clusters(model, focus):
        offered[Change.CLUSTER_MEAN] = Safeguard.CLUSTER_MEANS
    selection = select(model, focus, {kind for kind, safeguard in offered.items() if safeguard not in waived})
    extend(selection.stages)
    if Safeguard.COMBINATIONS not in waived:
        extend(compare_like_cases(model, focus, stated.design, selection.working))
        extend(compare_twins(model, focus))
    if Safeguard.PRIORS not in waived:
        extend([Stage(model, inflation(model, focus))])
    return Guarded(stated.design.predictors, start, model, focus, stages, selection.candidates, waived)


def _restated(model: Model, number: Number, per: float) -> Model:
    """With the number counted in steps of another size."""
    stretch = number.per / per
    in_steps = {name: getattr(number, name) * stretch for name in ("mean", "median", "spread", "ceiling")}
    design = model.design.swapped({number: replace(number, per=per, **in_steps)})
    return replace(
        model, design=design, values=model.values | {number.variable: model.values[number.variable] * stretch}
    )


def _larger_rise(model: Model, focus: str) -> tuple[Model, list[Addition]]:
    """A rise of one dollar gives a gap of nothing. The priors are stretched with it, so the model is the same."""
    number = model.design.predictors[focus]
    if not isinstance(number, Number):
        return model, []
    quartiles = weighted.quantiles(model.values[focus], model.trials, [0.25, 0.75])
    if (between := np.ptp(quartiles) or number.spread) < policy.SMALLEST_RISE:
        return model, []
    per = weighted.round_step(number.per * between)
    model = _restated(model, number, per)
    terms = (
        replace(one, sd=one.sd * per / number.per) if focus in one.variables else one for one in model.design.terms
    )
    model = replace(model, design=replace(model.design, terms=tuple(terms)))
    return model, [Addition(kind=Change.LARGER_RISE, variables=[focus], value=per)]


def _rise_within_range(model: Model, focus: str) -> tuple[Model, list[Addition]]:
    """No case is raised past the highest value, and a rise that would take most of them there is made smaller."""
    number, values = model.design.predictors[focus], model.values[focus]
    if not isinstance(number, Number):
        return model, []
    span, closest = np.ptp(values), np.diff(np.unique(values)).min()
    fits = span >= 2 or closest > 1 - 1e-9
    per = number.per if fits else weighted.round_step(number.per * max(span / 3, closest))
    capped = replace(number, ceiling=values.max())
    model = _restated(replace(model, design=model.design.swapped({number: capped})), capped, per)
    return model, [] if per == number.per else [Addition(kind=Change.SMALLER_RISE, variables=[focus], value=per)]


def _is_sparse(model: Model, term: Term) -> bool:
    """Whether the term is a category of many small levels, each of which an ordinary prior would hold well back."""
    levels = len(model.design.predictors[term.variables[0]].levels) if len(term.variables) == 1 else 0
    return levels >= policy.SPARSE_LEVELS and model.trials.sum() <= policy.SPARSE_LEVEL_CASES * levels


def _wider_priors(model: Model, focus: str) -> tuple[Model, list[Addition]]:
    terms, additions = [], []
    for term in model.design.terms:
        floor = policy.SPARSE_CONTROL_SD if _is_sparse(model, term) else least_sd(model.design, term)
        if focus not in term.variables and term.sd < _NEAR_ENOUGH * floor:
            term = replace(term, sd=float(f"{floor:.2g}"), group=None)
            additions.append(Addition(kind=Change.WIDER_PRIOR, variables=list(term.variables), value=term.sd))
        terms.append(term)
    return model.with_priors(terms) if additions else model, additions


def _curves_in_partners(model: Model, focus: str) -> tuple[Model, list[Addition]]:
    """The focus's interaction with a number would take up a curve in it, and so hide the curve from selection."""
    numbers = (name for name in model.design.partners(focus) if isinstance(model.design.predictors[name], Number))
    names = [name for name in numbers if len(np.unique(model.values[name])) > 2]
    curves = [added_term(Curve.of(name, model.values[name], model.trials)) for name in names]
    larger = replace(model, design=model.design.plus(curves)) if names else model
    return larger, [Addition(kind=Change.CURVE, variables=[name]) for name in names]


def _varies_within_clusters(model: Model, focus: str) -> bool:
    if not model.clusters:
        return False
    return not is_constant_within(model.clusters.index, model.values[focus])


def _cluster_role(model: Model, focus: str, waived: Collection[Safeguard]) -> ClusterRole:
    """Clusters can be a mere control only if the groups are compared within them."""
    if not (model.clusters and _varies_within_clusters(model, focus)) or Safeguard.CLUSTER_MEANS in waived:
        return ClusterRole.SAMPLE
    are_these_alone = model.clusters.count < policy.FEWEST_CLUSTERS_TO_GENERALISE or Safeguard.CLUSTER_GAPS in waived
    return ClusterRole.CONTROL if are_these_alone else ClusterRole.SAMPLE


def _has_small_mixed_clusters(model: Model, focus: str) -> bool:
    if not (model.clusters and _varies_within_clusters(model, focus)) or _has_cluster_levels(model):
        return False
    sizes = np.bincount(model.clusters.index, model.trials)
    return weighted.median(sizes, sizes) <= policy.SMALL_CLUSTER


def _has_cluster_levels(model: Model) -> bool:
    """Whether some term gives each cluster a level, as when the cluster is a term too."""
    factors = [term.factors[0] for term in model.design.terms if len(term.factors) == 1]
    return any(
        isinstance(one, ClusterLevel)
        or (isinstance(one, Category) and is_constant_within(model.values[one.variable], model.values[CLUSTER]))
        for one in factors
    )


def _within_clusters(model: Model, focus: str) -> tuple[Model, list[Addition]]:
    """Groups are compared within clusters alone: by a level for each of a few, or else by their mean of the focus.

    A focus that belongs to the cluster, as a defendant's race does to a trial, can only be compared between them.
    """
    if not (model.clusters and _varies_within_clusters(model, focus)) or _has_cluster_levels(model):
        return model, []
    factor: Factor
    if model.clusters.count < policy.FEW_CLUSTERS:
        factor, addition = ClusterLevel(CLUSTER, np.unique(model.values[CLUSTER])), Change.CLUSTER_LEVEL
    else:
        mean = GroupMean.of(model.design.predictors[focus], BY_CLUSTER, model.values, model.trials)
        if np.abs(mean.means).max() < 1e-9 * mean.scale:
            return model, []
        factor, addition = mean, Change.CLUSTER_MEAN
    larger = replace(model, design=model.design.plus([added_term(factor)]))
    return larger, [Addition(kind=addition, variables=[focus])]
