"""A model's draws, and the figures that they give for each quantity."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from analysis.fits.quantities import Quantity
from analysis.fits.rates import Rates
from analysis.fits.summaries import Mixing, from_draws
from analysis.inference.diagnostics import Draws
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array
from analysis.model.model import Model
from analysis.results.schema.estimates import Figures

# Adjusted rates cost one probability for each case, level and draw. Past this many they use fewer draws.
RATE_WORK = 1_500_000_000
FEWEST_RATE_DRAWS = 64

ClusterSDs = dict[str, Array]  # draws shaped (chain, draw), by what varies


def stream(seed: int, *keys: str) -> np.random.Generator:
    """Random numbers that depend on the seed and the keys alone, so that no result shifts another."""
    return np.random.default_rng([seed, *(zlib.crc32(key.encode(errors="replace")) for key in keys)])


@dataclass(frozen=True)
class Posterior:
    model: Model
    draws: Draws
    rate_work: int = RATE_WORK
    subsample_error: float | None = None
    _rates: dict[tuple[str, bool], tuple[Array, float | None]] = field(default_factory=dict)
    _known: dict[object, tuple[Figures, Mixing]] = field(default_factory=dict)

    def marked(self, subsample_error: float) -> "Posterior":
        return replace(self, subsample_error=subsample_error)

    @property
    def coefficients(self) -> Array:
        return self.draws.coefficients

    @property
    def mean(self) -> Array:
        """Of the coefficients and any cluster effects."""
        return self.draws.parameters.mean(axis=(1, 2), dtype=float)

    @property
    def cluster_sds(self) -> ClusterSDs:
        return dict(zip(self.model.cluster_sd_names, self.draws.cluster_sds, strict=True))

    @property
    def median_cluster_sds(self) -> Array:
        return np.array([np.median(draws) for draws in self.cluster_sds.values()])

    def working(self, quantity: Quantity) -> Array:
        """A quantity's draws (chain, draw) on its working scale."""
        if quantity.row is not None:
            used = np.flatnonzero(quantity.row)
            return np.tensordot(quantity.row[used], self.coefficients[used], 1)
        if (key := (quantity.term, quantity.typical)) not in self._rates:
            self._rates[key] = self._rates_of(Rates.of(self.model, *key))
        return quantity.from_rates(self._rates[key][0])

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
        errors += [self._rates[quantity.term, quantity.typical][1]] if quantity.row is None else []
        known = [error for error in errors if error is not None]
        return figures.model_copy(update={"subsample_error": max(known)}) if known else figures

    def mixing(self, quantities: list[Quantity]) -> list[Mixing]:
        return [self._summary(quantity)[1] for quantity in quantities]
