"""The sampled fit: a model's draws, and the figures that they give for each quantity."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from analysis.fits import replicates, sampling
from analysis.fits.fit import Grouping, Joint, Prediction
from analysis.fits.quantities import Quantity
from analysis.fits.rates import Rates
from analysis.fits.summaries import Mixing, from_draws
from analysis.inference.diagnostics import TARGET_RHAT, Convergence, Draws, diagnose
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.estimates import Figures
from analysis.results.schema.guards import Diagnostics
from analysis.results.schema.kinds import FitKind, Kind

_QUANTITY_ESS, _LEAST_REFIT_ESS = 5_000, 150
# Adjusted rates cost one probability for each case, level and draw. Past this many they use fewer draws.
RATE_WORK = 1_500_000_000
FEWEST_RATE_DRAWS = 64


@dataclass(frozen=True)
class SampledFit:
    model: Model
    draws: Draws
    rate_work: int = RATE_WORK
    subsample_error: float | None = None
    diagnostics: Diagnostics | None = None
    _rates: dict[str, tuple[Array, float | None]] = field(default_factory=dict)
    _known: dict[object, tuple[Figures, Mixing]] = field(default_factory=dict)

    kind = FitKind.SAMPLED

    @property
    def coefficients(self) -> Array:
        return self.draws.coefficients

    @property
    def mean(self) -> Array:
        """Of the coefficients and any cluster effects."""
        return self.draws.parameters.mean(axis=(1, 2), dtype=float)

    @property
    def cluster_sds(self) -> dict[str, Array]:
        """Draws shaped (chain, draw), by what varies."""
        return dict(zip(self.model.cluster_sd_names, self.draws.cluster_sds, strict=True))

    def working(self, quantity: Quantity) -> Array:
        """A quantity's draws (chain, draw) on its working scale."""
        if quantity.row is not None:
            used = np.flatnonzero(quantity.row)
            return np.tensordot(quantity.row[used], self.coefficients[used], 1)
        if quantity.term not in self._rates:
            self._rates[quantity.term] = self._rates_of(Rates.of(self.model, quantity.term))
        return quantity.from_rates(self._rates[quantity.term][0])

    def _rates_of(self, rates: Rates) -> tuple[Array, float | None]:
        """Shaped (level, chain, draw), with the error of any subsample that they come from."""
        points, shape = self.draws.parameters, (rates.levels, CHAINS, -1)
        if found := rates.by_subsample(points.reshape(len(points), -1)):
            return found[0].reshape(shape), found[1]
        affordable = max(FEWEST_RATE_DRAWS, self.rate_work // (rates.work * CHAINS))
        points = points[..., :: max(1, points.shape[2] // affordable)]
        return rates.at(points.reshape(len(points), -1)).reshape(shape), None

    def _summary(self, quantity: Quantity) -> tuple[Figures, Mixing]:
        if quantity.key not in self._known:
            # The two directions of a contrast mirror each other exactly.
            if quantity.versus and (reverse := self._known.get(quantity.reversed().key)):
                return reverse[0].mirrored(), reverse[1]
            self._known[quantity.key] = from_draws(quantity.kind, self.working(quantity))
        return self._known[quantity.key]

    def __getitem__(self, quantity: Quantity) -> Figures:
        figures, errors = self._summary(quantity)[0], [self.subsample_error]
        errors += [self._rates[quantity.term][1]] if quantity.row is None else []
        known = [error for error in errors if error is not None]
        return figures.model_copy(update={"subsample_error": max(known)}) if known else figures

    def mixing(self, quantities: list[Quantity]) -> list[Mixing]:
        return [self._summary(quantity)[1] for quantity in quantities]

    def jointly(self, quantities: list[Quantity]) -> Joint:
        draws = np.array([self.working(quantity).ravel() for quantity in quantities])
        return Joint(draws.mean(axis=1), np.atleast_2d(np.cov(draws)), math.inf)

    def refit(self, model: Model, quantities: list[Quantity], rng: np.random.Generator) -> list[Figures]:
        return refit(model, quantities, rng)

    def with_prior_scaled(
        self, focus: str, factor: float, quantities: list[Quantity], rng: np.random.Generator, thorough: bool = False
    ) -> list[Figures]:
        terms = (replace(one, sd=factor * one.sd) if focus in one.variables else one for one in self.model.design.terms)
        return refit(self.model.with_priors(terms), quantities, rng, sampling.refit_length(self.model, thorough))

    def predicted_events(self, groupings: list[Grouping], rng: np.random.Generator) -> list[Prediction]:
        return replicates.predictions(self.model, self.coefficients.reshape(len(self.coefficients), -1), groupings, rng)

    def simulated(self, quantities: list[Quantity], per_chain: int, rng: np.random.Generator) -> Array:
        draws = self.draws.parameters
        return draws[..., np.linspace(0, draws.shape[2] - 1, per_chain).astype(int)]


def _sampled(
    model: Model, per_chain: int, shortfall: Callable[[SampledFit], float], rng: np.random.Generator
) -> tuple[SampledFit, sampling.Run]:
    """The fit that passed keeps the summaries by which it was judged."""
    passed = list[SampledFit]()

    def of_draws(draws: Draws) -> float:
        fit = SampledFit(model, draws)
        factor = shortfall(fit)
        passed[:] = [fit] if factor <= 1 else []
        return factor

    run = sampling.sample(model, per_chain, of_draws, rng)
    return replace(passed[0], subsample_error=run.subsample_error), run


def fit_in_full(model: Model, quantities: list[Quantity], rng: np.random.Generator) -> SampledFit:
    """Sample until the coefficients and every one of these quantities pass their checks."""
    latest: list[tuple[Convergence, list[Mixing]]] = []

    def shortfall(fit: SampledFit) -> float:
        log.info("Checking %s draws", f"{fit.coefficients[0].size:,}")
        checked = diagnose(fit.coefficients)
        if checked.shortfall > 1:
            return checked.shortfall
        mixing = fit.mixing(quantities)
        mixing += [from_draws(Kind.CLUSTER_SD, np.log(sd))[1] for sd in fit.cluster_sds.values()]
        latest[:] = [(checked, mixing)]
        return max(
            max(min(_QUANTITY_ESS, one.draws / 4) / one.ess, (one.rhat - 1) / (TARGET_RHAT - 1)) for one in mixing
        )

    fit, run = _sampled(model, sampling.full_length(model), shortfall, rng)
    checked, mixing = latest[0]
    diagnostics = Diagnostics(
        chains=CHAINS,
        draws=fit.coefficients[0].size,
        thinning=run.thinning,
        **run.settings,
        bulk_ess=checked.bulk_ess.min(),
        tail_ess=checked.tail_ess.min(),
        rhat=checked.rhat.max(),
        quantities=len(mixing),
        quantity_ess=min(one.ess for one in mixing),
        quantity_rhat=max(one.rhat for one in mixing),
    )
    return replace(fit, diagnostics=diagnostics)


def fit_briefly(
    model: Model, quantities: list[Quantity], rng: np.random.Generator, per_chain: int | None = None
) -> SampledFit:
    """A fresh fit, with as many draws as its size allows, checked on the quantities asked for."""
    length = per_chain or sampling.refit_length(model)
    wanted = max(_LEAST_REFIT_ESS, length * CHAINS / 12)
    return _sampled(model, length, lambda fit: wanted / min(one.ess for one in fit.mixing(quantities)), rng)[0]


def refit(
    model: Model, quantities: list[Quantity], rng: np.random.Generator, per_chain: int | None = None
) -> list[Figures]:
    fit = fit_briefly(model, quantities, rng, per_chain)
    return [fit[quantity] for quantity in quantities]
