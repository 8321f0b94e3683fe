"""Running a model's sampler until its draws will do, within a bound on effort."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from analysis import limits
from analysis.errors import CheckFailed
from analysis.fits.shortcut import Shortcut
from analysis.inference import diagnostics
from analysis.inference.cluster_sampler import ClusterSampler
from analysis.inference.diagnostics import Draw, Draws
from analysis.inference.sampler import LogisticSampler
from analysis.model.model import Model

_MANY_ROWS, _MUCH_WORK = 100_000, 200_000
# A model's work is counted in rows of a model of ordinary width without clusters.
_ORDINARY_WIDTH = 50
_ROWS_PER_COLUMN = 4  # the sampler's own cost, which even a model of few rows has
_CLUSTER_COST = 12
# The draws a chain for a refit: the first line whose work the model exceeds.
_SHORT_REFITS = ((_MUCH_WORK, 8), (20_000, 32))
# Below those, as many as this much work allows, within bounds.
_REFIT_WORK, _FEWEST_DRAWS, _MOST_DRAWS = 80_000, 64, 400
# The factor by which a thorough refit is longer: the first line whose work the model stays under.
_THOROUGH_REFITS = ((200, 12), (2_000, 4))
# Work times thinning, past which chains that mix badly are given up.
_MOST_EFFORT = 250_000


class Run(NamedTuple):
    draws: Draws
    thinning: int
    settings: dict[str, object]
    subsample_error: float | None = None


def sample(model: Model, per_chain: int, shortfall: Callable[[Draws], float], rng: np.random.Generator) -> Run:
    """Until the `shortfall` is at most 1: by way of a subsample if that passes its check, or else exactly."""
    with suppress(CheckFailed, np.linalg.LinAlgError):
        if shortcut := Shortcut.of(model, per_chain, rng):
            draws, thinning = diagnostics.sample_until(shortcut.draw, per_chain, shortfall)
            if used := shortcut.checked(draws):
                return Run(draws, thinning, shortcut.settings | {"subsample": used}, used.error)
    draw, settings = _exact_source(model, rng)
    most_thinning = min(diagnostics.MOST_THINNING, max(2, _MOST_EFFORT // _work(model)))
    return Run(*diagnostics.sample_until(draw, per_chain, shortfall, most_thinning), settings)


def _exact_source(model: Model, rng: np.random.Generator) -> tuple[Draw, dict[str, object]]:
    """A warmed-up source of draws, and its settings."""
    if model.has_effects:
        assert model.clusters
        clustered = ClusterSampler(model.data, model.effects(model.values), model.clusters, model.design.prior_sd, rng)
        return clustered.draw, clustered.settings
    plain = LogisticSampler(model.data, model.design.prior_sd, rng)
    return lambda length, thin: Draws.without_clusters(plain.draw(length, thin)), plain.settings


def has_too_many_effects(model: Model) -> bool:
    """For the sampler's memory."""
    if not (model.has_effects and model.clusters):
        return False
    return model.clusters.count > most_clusters(len(model.clusters.scales))


def most_clusters(effects_in_each: int) -> int:
    return min(limits.CLUSTER_EFFECTS // effects_in_each, limits.CLUSTER_EFFECT_PAIRS // effects_in_each**2)


def _work(model: Model) -> int:
    width = model.design.width
    work = (len(model.trials) + _ROWS_PER_COLUMN * width) * max(1, width // _ORDINARY_WIDTH)
    return work * (_CLUSTER_COST if model.has_effects else 1)


def full_length(model: Model) -> int:
    """The draws a chain that come before the first check of convergence."""
    return 250 if len(model.trials) >= _MANY_ROWS or _work(model) > _MUCH_WORK else 500


def refit_length(model: Model, thorough: bool = False) -> int:
    """The draws a chain that keep a refit quick. A `thorough` one of a small model takes many more."""
    work = _work(model)
    usual = min(_MOST_DRAWS, max(_FEWEST_DRAWS, _REFIT_WORK // work))
    length = next((draws for above, draws in _SHORT_REFITS if work > above), usual)
    return length * next((factor for below, factor in _THOROUGH_REFITS if thorough and work < below), 1)
