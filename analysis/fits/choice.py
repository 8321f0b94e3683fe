"""Which fit serves a finding."""

import numpy as np

from analysis import policy
from analysis.model.guarded import Guarded
from analysis.model.model import Model
from analysis.results.schema.kinds import FitKind
from analysis.study.models import Safeguard


def kind_for(guarded: Guarded) -> FitKind:
    """Sampling is kept for few events, where the prior shapes the answer and no normal curve describes it."""
    model = guarded.model
    if model.is_clustered or guarded.inflation > 1:
        return FitKind.JACKKNIFE
    is_as_stated = set(guarded.waived) == set(Safeguard)
    return FitKind.SAMPLED if is_as_stated or has_few_events(model, guarded.focus) else FitKind.JACKKNIFE


def has_few_events(model: Model, focus: str) -> bool:
    """Of the rarer outcome, in any group. A number's cases count as two groups."""
    if not model.design.predictors[focus].levels:
        return bool(min(model.events.sum(), (model.trials - model.events).sum()) < 2 * policy.PLENTY_OF_EVENTS)
    cases, events = model.tally(focus)
    return bool(np.minimum(events, cases - events).min() < policy.PLENTY_OF_EVENTS)
