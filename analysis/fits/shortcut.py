"""Draws for a model of very many rows, by way of a subsample, where a check shows its error to be the smaller."""

import math

import numpy as np

from analysis.inference.diagnostics import Draws
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import covariance_root
from analysis.inference.sampler import LogisticSampler
from analysis.inference.subsample import Subsample, SubsampledLikelihood, remainder_sizes
from analysis.model.model import Model
from analysis.results.schema.guards import Subsampled

# With fewer rows, exact sampling is quick enough.
FEWEST_ROWS = 10_000
# One draw in so many is tested against every row, within these bounds.
_DRAWS_PER_TEST, _FEWEST_TESTS, _MOST_TESTS = 64, 16, 256


def tolerance(per_chain: int) -> float:
    """The Monte Carlo error of a mean, in posterior SDs, were the draws independent."""
    return 1 / math.sqrt(CHAINS * per_chain)


class Shortcut:
    def __init__(self, model: Model, subsample: Subsample, rng: np.random.Generator):
        self._likelihood = SubsampledLikelihood.at(model.data, subsample, model.mode.beta)
        self._sampler = LogisticSampler(self._likelihood.data, model.design.prior_sd, rng, self._likelihood.quadratic)
        self.settings = self._sampler.settings

    @classmethod
    def of(cls, model: Model, per_chain: int, rng: np.random.Generator) -> "Shortcut | None":
        if model.has_effects or len(model.trials) < FEWEST_ROWS:
            return None
        root = covariance_root(model.mode.information + np.diag(model.design.prior_sd**-2))
        subsample = Subsample.of(remainder_sizes(model.data, model.mode.beta, root), tolerance(per_chain))
        return cls(model, subsample, rng) if subsample else None

    def draw(self, length: int, thin: int) -> Draws:
        return Draws.without_clusters(self._sampler.draw(length, thin))

    def checked(self, draws: Draws) -> Subsampled | None:
        """None for draws that fail the test against every row."""
        flat = draws.coefficients.reshape(len(draws.coefficients), -1)
        tests = min(_MOST_TESTS, max(_FEWEST_TESTS, flat.shape[1] // _DRAWS_PER_TEST))
        with np.errstate(all="ignore"):
            error = self._likelihood.error(flat[:, np.linspace(0, flat.shape[1] - 1, tests).astype(int)])
        rows = len(self._likelihood.data.X)
        return Subsampled(rows=rows, tests=tests, error=error) if error < tolerance(draws.length) else None
