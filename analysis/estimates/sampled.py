"""The sampled posterior of a model: the headline fit, and the shorter refits that challenge it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.design import Model
from analysis.estimates.quantities import Quantity
from analysis.estimates.rates import Rates
from analysis.estimates.summaries import Mixing, Summary, from_draws
from analysis.inference import diagnostics
from analysis.inference.clusters import ClusterSampler
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array
from analysis.inference.sampler import LogisticSampler

# Adjusted rates cost one probability for each case, level and draw. Past this many they use fewer draws.
RATE_WORK = 1_500_000_000
FEWEST_RATE_DRAWS = 64
_QUANTITY_ESS = 5_000


def stream(seed: int, *purpose: object) -> np.random.Generator:
    """Random numbers that depend on the seed and the purpose alone, so that no result shifts another."""
    return np.random.default_rng([seed, zlib.crc32(repr(purpose).encode())])


@dataclass(frozen=True)
class Posterior:
    model: Model
    draws: Array  # (parameter, chain, draw): β, then any cluster effects, then their SDs

    @property
    def beta(self) -> Array:
        return self.draws[: len(self.model.design.columns)]

    @property
    def parameters(self) -> Array:
        return self.draws[: len(self.draws) - len(self.sigma)]

    @property
    def sigma(self) -> Array:
        scales = 0 if self.model.cluster is None else 1 + len(self.model.varying)
        return self.draws[len(self.draws) - scales :]

    def working(self, quantities: list[Quantity], rate_work: int = RATE_WORK) -> Iterator[Array]:
        """Each quantity's draws (chain, draw) on its working scale."""
        rates: dict[str, Array] = {}
        for quantity in quantities:
            if quantity.row is not None:
                used = np.flatnonzero(quantity.row)
                yield np.tensordot(quantity.row[used], self.beta[used], 1)
            else:
                if quantity.term not in rates:
                    rates[quantity.term] = self._rates(quantity.term, rate_work)
                yield quantity.from_rates(rates[quantity.term])

    def _rates(self, name: str, rate_work: int) -> Array:
        rates, length = Rates(self.model, name), self.draws.shape[2]
        affordable = max(FEWEST_RATE_DRAWS, rate_work // (rates.work * CHAINS))
        points = self.parameters[..., :: max(1, length // affordable)]
        return rates.at(points.reshape(len(points), -1)).reshape(rates.levels, CHAINS, -1)

    def summarise(self, quantities: list[Quantity]) -> tuple[list[Summary], list[Mixing]]:
        pairs = [from_draws(*pair) for pair in zip(quantities, self.working(quantities), strict=True)]
        return [summary for summary, _ in pairs], [mixing for _, mixing in pairs]


def _sampler(model: Model, rng: np.random.Generator, prior_sd: Array) -> diagnostics.Sampler:
    if model.clusters is None:
        return LogisticSampler(model.data, prior_sd, rng)
    return ClusterSampler(model.data, model.effects(model.values), model.clusters, prior_sd, rng)


def fit_headline(
    model: Model, quantities: list[Quantity], rng: np.random.Generator
) -> tuple[Posterior, list[Summary], dict[str, Any]]:
    """Sample until the coefficients and every reported quantity pass their checks."""
    sampler = _sampler(model, rng, model.design.prior_sd)
    found: dict[str, Any] = {}

    def shortfall(draws: Array) -> float:
        posterior = Posterior(model, draws)
        found["coefficients"] = checked = diagnostics.diagnose(posterior.beta)
        if checked.shortfall > 1:
            return checked.shortfall
        found["summaries"], mixing = posterior.summarise(quantities)
        found["mixing"] = mixing + [from_draws(quantities[0], np.sqrt(sd))[1] for sd in posterior.sigma]
        return max(
            max(min(_QUANTITY_ESS, m.draws / 4) / m.ess, (m.rhat - 1) / (diagnostics.TARGET_RHAT - 1))
            for m in found["mixing"]
        )

    draws, thin = diagnostics.sample_until(sampler, 500 if len(model.trials) < 100_000 else 250, shortfall)
    checked, mixing = found["coefficients"], found["mixing"]
    report = {
        "chains": CHAINS,
        "draws": draws[0].size,
        "thinning": thin,
        **sampler.settings,
        "bulk_ess": float(checked.bulk_ess.min()),
        "tail_ess": float(checked.tail_ess.min()),
        "rhat": float(checked.rhat.max()),
        "quantities": len(mixing),
        "quantity_ess": min(m.ess for m in mixing),
        "quantity_rhat": max(m.rhat for m in mixing),
    }
    return Posterior(model, draws), found["summaries"], report


def affordable_length(model: Model, thorough: bool = False) -> int:
    """The draws a chain that keep a refit quick. A `thorough` one of a small model takes many more."""
    # In units of one row of a model of ordinary width.
    columns = len(model.design.columns)
    rows = (len(model.trials) + 4 * columns) * max(1, columns // 50) * (1 if model.cluster is None else 12)
    length = 8 if rows > 200_000 else 32 if rows > 20_000 else int(np.clip(80_000 // rows, 64, 400))
    return length * (12 if thorough and rows < 200 else 4 if thorough and rows < 2_000 else 1)


def refit(
    model: Model,
    quantities: list[Quantity],
    rng: np.random.Generator,
    prior_sd: Array | None = None,
    per_chain: int | None = None,
) -> list[Summary]:
    """A fresh exact fit, with as many draws as its size allows, checked on the quantities asked for."""
    sampler = _sampler(model, rng, model.design.prior_sd if prior_sd is None else prior_sd)
    length = per_chain or affordable_length(model)
    summaries: list[Summary] = []

    def shortfall(draws: Array) -> float:
        summaries[:], mixing = Posterior(model, draws).summarise(quantities)
        return max(150, length * CHAINS / 12) / min(m.ess for m in mixing)

    diagnostics.sample_until(sampler, length, shortfall)
    return summaries
