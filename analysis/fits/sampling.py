"""Sampling a model: the full fit, and the shorter refits that challenge it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from analysis.errors import CheckFailed
from analysis.fits.posterior import ClusterSDs, Posterior
from analysis.fits.quantities import Quantity
from analysis.fits.shortcut import Shortcut
from analysis.fits.summaries import Mixing, from_draws
from analysis.inference import diagnostics
from analysis.inference.cluster_sampler import ClusterSampler
from analysis.inference.diagnostics import Draw, Draws
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array
from analysis.inference.sampler import LogisticSampler
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.estimates import Figures
from analysis.results.schema.guards import Diagnostics
from analysis.results.schema.kinds import Kind
from analysis.system.cores import Item, Result, map_in_parallel

_QUANTITY_ESS = 5_000
_LEAST_REFIT_ESS = 150
_MANY_ROWS = 100_000

# A model's work is counted in rows of a model of ordinary width without clusters.
_ORDINARY_WIDTH = 50
_ROWS_PER_COLUMN = 4  # the sampler's own cost, which even a model of few rows has
_CLUSTER_COST = 12
# The draws a chain for a refit: the first line whose work the model exceeds.
_SHORT_REFITS = ((200_000, 8), (20_000, 32))
# Below those, as many as this much work allows, within bounds.
_REFIT_WORK, _FEWEST_DRAWS, _MOST_DRAWS = 80_000, 64, 400
# In cells of a matrix: what a cluster effect takes while it is sampled, and the most that all cores may copy.
_CELLS_PER_EFFECT, _CELLS_TO_SHARE = 900, 30_000_000
_WORTH_THREADS = 2_000
# The factor by which a thorough refit is longer: the first line whose work the model stays under.
_THOROUGH_REFITS = ((200, 12), (2_000, 4))


def _exact_source(
    model: Model, prior_sd: Array, rng: np.random.Generator, near: ClusterSDs | None
) -> tuple[Draw, dict[str, object]]:
    """A warmed-up source of draws, and its settings."""
    if model.clusters:
        names = model.cluster_sd_names
        sds = np.array([near[name] for name in names]) if near and near.keys() >= set(names) else None
        clustered = ClusterSampler(model.data, model.effects(model.values), model.clusters, prior_sd, rng, sds)
        return clustered.draw, clustered.settings
    plain = LogisticSampler(model.data, prior_sd, rng)
    return lambda length, thin: Draws.without_clusters(plain.draw(length, thin)), plain.settings


@dataclass(frozen=True)
class Variant:
    """A model with other priors or outcomes, or without some variables."""

    prior_sd: Array | None = None
    events: Array | None = None
    without: Collection[str] = ()

    def of(self, model: Model) -> Model:
        model = model if self.events is None else replace(model, events=self.events)
        return model.without(self.without) if self.without else model

    def all_prior_sds(self, model: Model) -> Array:
        """With zero for the columns that are left out."""
        dropped = model.design.by_column(bool(set(self.without) & set(term.sources)) for term in model.design.terms)
        return (model.design.prior_sd if self.prior_sd is None else self.prior_sd) * ~dropped


AS_IT_IS = Variant()
Run = tuple[Posterior, int, dict[str, object]]  # with its thinning and its sampler's settings


def _run(
    model: Model,
    variant: Variant,
    per_chain: Callable[[Model], int],
    shortfall: Callable[[Posterior], float],
    rng: np.random.Generator,
    near: ClusterSDs | None,
) -> Run:
    """Sample until the `shortfall` is at most 1: by way of a subsample if that passes its check, or else exactly."""

    def until_enough(model: Model, draw: Draw) -> tuple[Posterior, int]:
        latest = list[Posterior]()

        def of_draws(draws: Draws) -> float:
            latest[:] = [Posterior(model, draws)]
            if (factor := shortfall(latest[0])) > 1:
                latest.clear()
            return factor

        thin = diagnostics.sample_until(draw, per_chain(model), of_draws)[1]
        return latest[0], thin

    if shortcut := Shortcut.of(model):
        with suppress(CheckFailed, np.linalg.LinAlgError):
            if source := shortcut.source(per_chain(model), variant.all_prior_sds(model), variant.events, rng):
                draw, settings, check = source
                posterior, thin = until_enough(model, draw)
                if found := check(posterior.draws):
                    return posterior.marked(found.error), thin, settings | {"subsample": found}
    model = variant.of(model)
    prior_sd = model.design.prior_sd if variant.prior_sd is None else variant.prior_sd
    draw, settings = _exact_source(model, prior_sd, rng, near)
    return *until_enough(model, draw), settings


def fit_in_full(
    model: Model, quantities: list[Quantity], rng: np.random.Generator, near: ClusterSDs | None = None
) -> tuple[Posterior, Diagnostics]:
    """Sample until the coefficients and every one of these quantities pass their checks.

    The clusters' SDs from a model that is `near` this one shorten the warm-up.
    """
    passed: list[tuple[diagnostics.Convergence, list[Mixing]]] = []

    def shortfall(posterior: Posterior) -> float:
        log.info("Checking %s draws", f"{posterior.coefficients[0].size:,}")
        checked = diagnostics.diagnose(posterior.coefficients)
        if checked.shortfall > 1:
            return checked.shortfall
        mixing = posterior.mixing(quantities)
        mixing += [from_draws(Kind.CLUSTER_SD, np.log(sd))[1] for sd in posterior.cluster_sds.values()]
        passed[:] = [(checked, mixing)]
        return max(
            max(min(_QUANTITY_ESS, one.draws / 4) / one.ess, (one.rhat - 1) / (diagnostics.TARGET_RHAT - 1))
            for one in mixing
        )

    posterior, thin, settings = _run(model, AS_IT_IS, _full_length, shortfall, rng, near)
    checked, mixing = passed[0]
    return posterior, Diagnostics(
        chains=CHAINS,
        draws=posterior.coefficients[0].size,
        thinning=thin,
        **settings,
        bulk_ess=checked.bulk_ess.min(),
        tail_ess=checked.tail_ess.min(),
        rhat=checked.rhat.max(),
        quantities=len(mixing),
        quantity_ess=min(one.ess for one in mixing),
        quantity_rhat=max(one.rhat for one in mixing),
    )


def _full_length(model: Model) -> int:
    """The draws a chain that come before the first check of convergence."""
    return 250 if len(model.trials) >= _MANY_ROWS or _work(model) > _SHORT_REFITS[0][0] else 500


def _work(model: Model) -> int:
    width = model.design.width
    work = (len(model.trials) + _ROWS_PER_COLUMN * width) * max(1, width // _ORDINARY_WIDTH)
    return work * (_CLUSTER_COST if model.clusters else 1)


def affordable_length(model: Model, thorough: bool = False) -> int:
    """The draws a chain that keep a refit quick. A `thorough` one of a small model takes many more."""
    work = _work(model)
    usual = min(_MOST_DRAWS, max(_FEWEST_DRAWS, _REFIT_WORK // work))
    length = next((draws for above, draws in _SHORT_REFITS if work > above), usual)
    return length * next((factor for below, factor in _THOROUGH_REFITS if thorough and work < below), 1)


def fit_briefly(
    model: Model,
    quantities: list[Quantity],
    rng: np.random.Generator,
    variant: Variant = AS_IT_IS,
    per_chain: int | None = None,
    near: ClusterSDs | None = None,
) -> Posterior:
    """A fresh fit, with as many draws as its size allows, checked on the quantities asked for."""

    def length(fitted: Model) -> int:
        return per_chain or affordable_length(fitted)

    def shortfall(posterior: Posterior) -> float:
        wanted = max(_LEAST_REFIT_ESS, length(posterior.model) * CHAINS / 12)
        return wanted / min(one.ess for one in posterior.mixing(quantities))

    return _run(model, variant, length, shortfall, rng, near)[0]


def refit(
    model: Model,
    quantities: list[Quantity],
    rng: np.random.Generator,
    variant: Variant = AS_IT_IS,
    per_chain: int | None = None,
) -> list[Figures]:
    posterior = fit_briefly(model, quantities, rng, variant, per_chain)
    return [posterior[quantity] for quantity in quantities]


@dataclass
class Refits:
    """A series of brief fits, each of which warms up from the clusters' SDs of the one before. One thread's own."""

    model: Model
    quantities: list[Quantity]
    near: ClusterSDs

    def __call__(
        self,
        rng: np.random.Generator,
        variant: Variant = AS_IT_IS,
        per_chain: int | None = None,
        cases: Model | None = None,
    ) -> list[Figures]:
        """Of a variant of the model, or of the model with other `cases`."""
        posterior = fit_briefly(cases or self.model, self.quantities, rng, variant, per_chain, self.near)
        self.near = posterior.cluster_sds
        return [posterior[quantity] for quantity in self.quantities]


def side_by_side(model: Model, work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    """Refits of one model on as many cores as its copies leave room for.

    Those of a small model spend their time in the interpreter, where threads only hinder one another.
    """
    if len(model.trials) < _WORTH_THREADS and not model.clusters:
        return list(map(work, items))
    shortcut, copied = Shortcut.of(model), len(model.trials) * model.design.width + _CELLS_PER_EFFECT * model.parameters
    return map_in_parallel(work, items, max(_CELLS_TO_SHARE // copied, 2 if shortcut and shortcut.is_useful else 1))
