"""What a finding may ask of a fit. Verdicts and challenges know this protocol, and neither way of fitting."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import chdtrc, fdtrc

from analysis.fits.quantities import Quantity
from analysis.inference.likelihood import Array
from analysis.model.model import Model
from analysis.results.schema.estimates import Figures
from analysis.results.schema.guards import Diagnostics
from analysis.results.schema.kinds import FitKind
from analysis.system.cores import Item, Result, map_in_parallel

_WORTH_THREADS = 2_000  # rows
_CELLS_TO_SHARE = 30_000_000  # the most that all cores may copy of a matrix


def stream(seed: int, *keys: str) -> np.random.Generator:
    """Random numbers that depend on the seed and the keys alone, so that no result shifts another."""
    return np.random.default_rng([seed, *(zlib.crc32(key.encode(errors="replace")) for key in keys)])


@dataclass(frozen=True)
class Joint:
    """Some quantities on their working scales, as one normal distribution or one Student's t."""

    mean: Array
    covariance: Array
    freedom: float

    @property
    def p(self) -> float:
        """Wald's test that they are all zero."""
        statistic, count = abs(float(self.mean @ np.linalg.lstsq(self.covariance, self.mean)[0])), len(self.mean)
        if math.isinf(self.freedom):
            return float(chdtrc(count, statistic))
        return float(fdtrc(count, self.freedom, statistic / count))


class Prediction(NamedTuple):
    """The events that a fit expects in a group of its cases, with their Monte Carlo error and a 95% range."""

    expected: float
    error: float
    lower: int
    upper: int


class Grouping(NamedTuple):
    groups: int
    group: Array  # of each row


class Fit(Protocol):
    """A refit's `rng` is for a fit that draws. A `thorough` one of those draws more, if it is small."""

    @property
    def kind(self) -> FitKind: ...

    @property
    def model(self) -> Model: ...

    @property
    def diagnostics(self) -> Diagnostics | None: ...

    def __getitem__(self, quantity: Quantity) -> Figures: ...

    def jointly(self, quantities: list[Quantity]) -> Joint: ...

    def refit(self, model: Model, quantities: list[Quantity], rng: np.random.Generator) -> list[Figures]:
        """Of a model with other cases, outcomes, controls or priors, fitted as this one was."""

    def with_prior_scaled(
        self, focus: str, factor: float, quantities: list[Quantity], rng: np.random.Generator, thorough: bool = False
    ) -> list[Figures]:
        """With the prior SDs of the focus, and of its interactions, multiplied."""

    def predicted_events(self, groupings: list[Grouping], rng: np.random.Generator) -> list[Prediction]:
        """For each group of each grouping, were the same cases decided again."""

    def simulated(self, quantities: list[Quantity], per_chain: int, rng: np.random.Generator) -> Array:
        """Draws of the coefficients (column, chain, draw), fit for these quantities, to combine with another fit's."""


def refit_each(model: Model, work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    """Refits of one model on as many cores as its copies leave room for.

    Those of a small model spend their time in the interpreter, where threads only hinder one another.
    """
    if len(model.trials) < _WORTH_THREADS:
        return list(map(work, items))
    return map_in_parallel(work, items, max(1, _CELLS_TO_SHARE // (len(model.trials) * model.design.width)))
