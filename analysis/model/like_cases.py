"""A last safeguard, for controls that act in a way that no curve or product can follow.

A grid of guidelines, a count of points, or each county's own view of each offence leaves groups of like cases
whose outcomes and whose mix of the focus both depart from the model. Then the gap between the groups differs from
the gap within them, and the score test of the groups' mean of the focus shows it (Hausman 1978). With that mean
added, the focus is compared within them.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from analysis import policy
from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.design import Design
from analysis.model.encoders import CLUSTER, Number
from analysis.model.groups import BY_CLUSTER, Grouped, GroupMean, Key, Score
from analysis.model.model import Model
from analysis.model.priors import added_term, loose_sd
from analysis.model.selection import Stage, room_in, strongest
from analysis.model.working import WorkingModel, controls_of, fit_working_models, score_tests
from analysis.results.schema.guards import Addition, Change

_MOST_ADDED, _MOST_TRIED = 3, 5
_MOST_PAIRED = 8  # controls with more than two values
# A number with more values than this is cut into bands when it is crossed with something else.
_MOST_EXACT_VALUES, _BANDS = 60, 10
_SCORE_BANDS = 20


def compare_like_cases(model: Model, focus: str, stated: Design, working: list[WorkingModel] | None) -> list[Stage]:
    """`working` are this model's, if they have been fitted."""
    predictor = model.design.predictors[focus]
    if len(model.design.predictors) < 2 or room_in(model) < _MOST_ADDED * predictor.width:
        return []
    working = working or fit_working_models(model, focus)
    groupings = _groupings(model, focus, stated, working)
    keys = list({key: None for keys in groupings for key in keys})
    shared = dict(zip(keys, model.over_cases(lambda key: key.of(model.values), keys), strict=True))

    def mean_within(keys: tuple[Key, ...]) -> tuple[GroupMean, Array] | None:
        mean, group = GroupMean.with_groups(predictor, keys, [shared[key] for key in keys], model.values, model.trials)
        return (mean, group) if len(mean.means) * policy.LEAST_LIKE_CASES <= model.trials.sum() else None

    found = {f":group {n}": pair for n, pair in enumerate(model.over_cases(mean_within, groupings)) if pair}
    grouped = replace(model, values={name: group for name, (_, group) in found.items()})
    offers, stages = [Grouped(name, mean) for name, (mean, _) in found.items()], list[Stage]()
    threshold = math.log(policy.SELECTION_P / max(len(offers), 1))
    outcome = working[0]
    while offers and len(stages) < _MOST_ADDED:
        log_p = [
            one.log_p for (one,) in score_tests(grouped, focus, [outcome], [(added_term(offer),) for offer in offers])
        ]
        for best in (index for index in np.argsort(log_p)[:_MOST_TRIED] if log_p[index] < threshold):
            larger = replace(model, design=model.design.plus([added_term(offers[best].mean)]))
            refitted = WorkingModel.fit(larger.data, loose_sd(larger.design), outcome.beta)
            if _move_in_sds(model.design, focus, outcome, refitted) >= policy.LEAST_LIKE_CASES_MOVE:
                break
        else:
            break
        model, outcome, mean = larger, refitted, offers.pop(best).mean
        if isinstance(mean.keys[0], Score):
            kind = Change.LIKE_SCORES
        else:
            kind = Change.LIKE_CASES_BY_CLUSTER if BY_CLUSTER[0] in mean.keys else Change.LIKE_CASES
        added = Addition(kind=kind, variables=list(mean.shared), needed_by="outcome", p=math.exp(log_p[best]))
        stages.append(Stage(replace(model), [added]))
    return stages


def _move_in_sds(design: Design, focus: str, before: WorkingModel, after: WorkingModel) -> float:
    """The furthest that a level's log odds, against the mean of the levels, or a number's slope moves."""
    rows = design.rows([{focus: level} for level in range(len(design.predictors[focus].levels) or 2)])
    rows -= rows.mean(axis=0)
    moves = rows @ (after.beta[: design.width] - before.beta)
    return float(np.max(np.abs(moves) / np.linalg.norm(rows @ before.root, axis=1)))


def _banded(key: Key, model: Model, bands: int) -> Key:
    edges = weighted.quantiles(key.position(model.values), model.trials, np.arange(1, bands) / bands)
    return replace(key, edges=np.unique(edges))


def _groupings(model: Model, focus: str, stated: Design, working: list[WorkingModel]) -> list[tuple[Key, ...]]:
    """Each control, pairs of them, all of them, and bands of their scores; and the first two within each cluster."""
    plain = replace(model, design=Design(model.design.predictors, model.design.terms[: len(stated.terms)]))
    if plain.design.width < model.design.width:
        working = fit_working_models(plain, focus)
    names = strongest(plain, focus, working)
    distinct = {name: len(np.unique(model.values[name])) for name in names}
    keys = {name: Key((name,)) for name in names}
    numbers = [name for name in names if isinstance(model.design.predictors[name], Number)]
    crossed = keys | {
        name: _banded(keys[name], model, _BANDS) for name in numbers if distinct[name] > _MOST_EXACT_VALUES
    }
    # Two yes/no controls, and any one alone, are covered by their own terms and their product.
    rich = [name for name in names if distinct[name] > 2][:_MOST_PAIRED]
    found: list[tuple[str, ...]] = [(name,) for name in rich]
    found += [pair for pair in combinations(dict.fromkeys(names[:_MOST_PAIRED] + rich), 2) if set(pair) & set(rich)]
    found += [tuple(some) for some in (names, [name for name in names if name not in numbers]) if len(some) > 2]
    groupings = [tuple((keys if len(some) == 1 else crossed)[name] for name in some) for some in dict.fromkeys(found)]
    if len(names) > 1:
        groupings += [(_banded(score, model, _SCORE_BANDS),) for score in _scores(plain, focus, working)]
    if CLUSTER in model.values:
        within = [(name,) for name in names[:_MOST_PAIRED]] + [tuple(names)] * (len(names) > 1)
        groupings += [(*BY_CLUSTER, *(crossed[name] for name in some)) for some in within]
    return groupings


def _scores(model: Model, focus: str, working: list[WorkingModel]) -> Iterator[Score]:
    """The controls' part in the log odds of the outcome, and in those of the focus."""
    controls = [one for name, one in model.design.predictors.items() if name != focus]

    def weights(design: Design, beta: Array) -> dict[str, Array]:
        return {term.variables[0]: beta[own] for term, own in design.layout.items() if len(term.factors) == 1}

    for design, fit in zip((model.design, controls_of(model.design, focus)), working, strict=False):
        by_name = weights(design, fit.beta)
        yield Score(
            tuple(one.variable for one in controls), parts=tuple((one, by_name[one.variable]) for one in controls)
        )
