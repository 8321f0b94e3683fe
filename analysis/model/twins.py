"""Comparing each case only with those whose controls are identical, where most cases have such a twin.

Real controls act together in many small ways, of which none is strong enough to be selected, and which together can
make a gap. Among twins no model of the controls is needed. So this is not put to a test: it is done wherever it could
move the focus.
"""

from dataclasses import replace

import numpy as np

from analysis import policy
from analysis.model.groups import GroupMean, Key, varies_within
from analysis.model.model import Model
from analysis.model.priors import added_term, loose_sd
from analysis.model.selection import Stage, room_in
from analysis.model.working import WorkingModel, reach_of
from analysis.results.schema.guards import Addition, Change


def compare_twins(model: Model, focus: str) -> list[Stage]:
    predictor, controls = model.design.predictors[focus], [name for name in model.design.predictors if name != focus]
    if len(controls) < 2 or predictor.width > room_in(model):
        return []
    keys, shared = tuple(Key((name,)) for name in controls), [model.values[name] for name in controls]
    mean, group = GroupMean.with_groups(predictor, keys, shared, model.values, model.trials)
    is_mixed = varies_within(group, model.values[focus])
    if model.trials @ is_mixed[group] <= policy.TWINNED_SHARE * model.trials.sum():
        return []
    numbers = (model.values[name] for name in controls if not model.design.predictors[name].levels)
    are_few = model.trials.sum() < policy.TWINS_IN_A_NUMBER * len(mean.means)
    if are_few and any(len(np.unique(values)) > policy.MOST_VALUES_FREE for values in numbers):
        return []
    larger = replace(model, design=model.design.plus([added_term(mean)]))
    before = WorkingModel.fit(model.data, loose_sd(model.design), model.mode.beta)
    after = WorkingModel.fit(larger.data, loose_sd(larger.design), before.beta)
    if reach_of(model.design, focus, before, after) < policy.LEAST_MOVE:
        return []
    return [Stage(larger, [Addition(kind=Change.TWINS, variables=controls)])]
