"""Draws for a model of very many rows, by way of a subsample, where a check shows its error to be the smaller."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from analysis.inference.diagnostics import Draw, Draws
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array, covariance_root
from analysis.inference.sampler import LogisticSampler
from analysis.inference.subsample import StandIn, Subsample, remainder_sizes
from analysis.model.model import Model
from analysis.results.schema.guards import Subsampled

# With fewer rows, exact sampling is quick enough.
FEWEST_ROWS = 10_000
# One draw in so many is tested against every row, within these bounds.
_DRAWS_PER_TEST, _FEWEST_TESTS, _MOST_TESTS = 64, 16, 256
_ROUGHEST = 0.05  # about the tolerance of the shortest refit

# Draws, their sampler's settings, and a check that gives None for draws that fail it.
Source = tuple[Draw, dict[str, object], Callable[[Draws], Subsampled | None]]


def tolerance(per_chain: int) -> float:
    """The Monte Carlo error of a mean, in posterior SDs, were the draws independent."""
    return 1 / math.sqrt(CHAINS * per_chain)


class Shortcut:
    def __init__(self, model: Model):
        self._data, self._prior_sd, self._mode = model.data, model.design.prior_sd, model.mode
        root = covariance_root(self._mode.information + np.diag(self._prior_sd**-2))
        self._sizes = remainder_sizes(self._data, self._mode.beta, root)
        self._by_length: dict[int, StandIn | None] = {}

    @classmethod
    def of(cls, model: Model) -> "Shortcut | None":
        if model.clusters or len(model.trials) < FEWEST_ROWS:
            return None
        return model.remembered(cls, lambda: cls(model))

    @cached_property
    def is_useful(self) -> bool:
        return Subsample.of(self._sizes, _ROUGHEST) is not None

    def _at_the_mode(self, per_chain: int) -> StandIn | None:
        if per_chain not in self._by_length:
            subsample = Subsample.of(self._sizes, tolerance(per_chain))
            self._by_length[per_chain] = StandIn.at(self._data, subsample, self._mode.beta) if subsample else None
        return self._by_length[per_chain]

    def source(self, per_chain: int, prior_sd: Array, events: Array | None, rng: np.random.Generator) -> Source | None:
        """A prior SD of zero drops its column, whose draws are then zero."""
        if not (first := self._at_the_mode(per_chain)):
            return None
        first = first if events is None else first.with_events(events)
        if not (stand_in := first.moved(prior_sd)):
            return None
        kept = prior_sd > 0
        data, tilt = stand_in.of_columns(kept)
        sampler = LogisticSampler(data, prior_sd[kept], rng, tilt)

        def draw(length: int, thin: int) -> Draws:
            coefficients = np.zeros((len(kept), CHAINS, length))
            coefficients[kept] = sampler.draw(length, thin)
            return Draws.without_clusters(coefficients)

        def check(draws: Draws) -> Subsampled | None:
            flat = draws.coefficients.reshape(len(kept), -1)
            tests = min(_MOST_TESTS, max(_FEWEST_TESTS, flat.shape[1] // _DRAWS_PER_TEST))
            with np.errstate(all="ignore"):
                error = stand_in.error(flat[:, np.linspace(0, flat.shape[1] - 1, tests).astype(int)])
            return Subsampled(rows=len(data.X), tests=tests, error=error) if error < tolerance(draws.length) else None

        return draw, sampler.settings, check
