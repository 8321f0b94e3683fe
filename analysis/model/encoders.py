"""One encoder for each kind of factor. A term's columns are the products of its factors' columns.

Every level of a category has a column, and so has every cell of an interaction. No level is a baseline,
so the prior treats all groups alike (Weiss et al. 1999, section 4).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis import policy
from analysis.inference.likelihood import Array, row_blocks
from analysis.model import weighted

# Each variable's level index, or its number in units of `per` from its centre.
Values = Mapping[str, Array]
# The key of each row's cluster among the values. No variable's name can hold a colon.
CLUSTER = ":cluster"
# The start of that of its cluster in a column that the study does not name, and that of each of its cases' weight.
UNNAMED_CLUSTER, WEIGHT = ":unnamed cluster ", ":weight"

# Harrell's (2015, section 2.4.6) knots for a spline with five.
_KNOTS = [0.05, 0.275, 0.5, 0.725, 0.95]


def unnamed_cluster(column: str) -> str:
    return UNNAMED_CLUSTER + column


@dataclass(frozen=True, eq=False)
class Factor(ABC):
    variable: str

    @property
    def sources(self) -> tuple[str, ...]:
        """The study's variables that it is made from."""
        return (self.variable,)

    @property
    def width(self) -> int:
        return 1

    @property
    def scale(self) -> float:
        """The size of a telling change in its columns, which priors that ignore units are measured by."""
        return 1.0

    @property
    def is_of_cluster(self) -> bool:
        """Whether it depends on the case's cluster."""
        return False

    @abstractmethod
    def columns(self, values: Values) -> Array:
        """Shaped (row, width). Columns are few and long, so they are quickest to make and use if stored whole."""


@dataclass(frozen=True, eq=False)
class Predictor(Factor):
    """A variable as the study declares it."""

    levels: tuple[str, ...] = ()
    held: int = 0  # the value at which probability tables hold it

    def columns(self, values: Values) -> Array:
        return values[self.variable][:, None]


class Binary(Predictor):
    pass


class Category(Predictor):
    @property
    def width(self) -> int:
        return len(self.levels)

    def columns(self, values: Values) -> Array:
        return (np.arange(self.width)[:, None] == values[self.variable]).T


@dataclass(frozen=True, eq=False)
class Number(Predictor):
    center: float = 0.0
    per: float = 1.0
    # These four are in units of `per` from the centre, as the values are.
    mean: float = 0.0
    median: float = 0.0
    spread: float = 1.0
    ceiling: float = math.inf  # past which adjusted rates raise no case

    @property
    def scale(self) -> float:
        return self.spread

    def in_own_units(self, values: Array) -> Array:
        return self.center + self.per * values

    def in_steps(self, numbers: Array) -> Array:
        return (numbers - self.center) / self.per


@dataclass(frozen=True, eq=False)
class Step(Factor):
    """Whether a number has reached some value."""

    cut: float

    def columns(self, values: Values) -> Array:
        return values[self.variable][:, None] >= self.cut


@dataclass(frozen=True, eq=False)
class Curve(Factor):
    """What a natural cubic spline adds to a straight line, as uncorrelated columns of unit variance.

    With a knot at each of a number's values, the spline can take any height at each.
    """

    knots: Array
    log_from: tuple[float, float] | None  # the least value and an offset, if it is laid on a logarithm
    mixing: Array

    @classmethod
    def of(cls, variable: str, values: Array, weights: Array) -> "Curve":
        distinct, log_from = np.unique(values), None
        if len(distinct) <= policy.MOST_VALUES_FREE:
            knots = distinct
        else:
            mean, sd = weighted.mean_and_sd(values, weights)
            standard = (values - mean) / sd
            if weights @ (standard**2 * standard) > policy.SKEWED * weights.sum():
                above = values > distinct[0]
                offset = weighted.quantiles(values[above] - distinct[0], weights[above], _KNOTS[:1])[0]
                log_from = float(distinct[0]), float(offset)
            knots = np.unique(weighted.quantiles(values, weights, _KNOTS))
            if len(knots) < len(_KNOTS):  # many cases share a value
                knots = np.quantile(distinct, _KNOTS)
        roots = np.sqrt(weights / weights.sum())[:, None]
        blocks = (_spline_basis(values[rows], knots, log_from) * roots[rows] for rows in row_blocks(len(values), 8))
        # The blocks' triangles have the same factor as the whole basis, which is large.
        basis = np.vstack([np.linalg.qr(block, mode="r") for block in blocks])
        # After a QR factoring, each later column is uncorrelated with the constant and the straight line.
        inverse = np.linalg.pinv(np.linalg.qr(basis, mode="r"), rcond=1e-12)
        return cls(variable, knots, log_from, inverse[:, 2:])

    @property
    def width(self) -> int:
        return self.mixing.shape[1]

    def columns(self, values: Values) -> Array:
        return (self.mixing.T @ _spline_basis(values[self.variable], self.knots, self.log_from).T).T


def _spline_basis(values: Array, knots: Array, log_from: tuple[float, float] | None) -> Array:
    """A constant, the straight line, and then the rest (Hastie, Tibshirani and Friedman 2009, equation 5.4)."""

    def position(x: Array) -> Array:
        return x if log_from is None else np.log(np.maximum(x - log_from[0], 0) + log_from[1])

    first, last = position(knots[[0, -1]])
    at, marks = (position(values) - first) / (last - first), (position(knots[:-1, None]) - first) / (last - first)
    # The difference of cubes, factored so that it keeps its digits far beyond the last knot.
    past, beyond = np.maximum(at - marks, 0), np.maximum(at - 1, 0)
    cubics = np.where(beyond > 0, past**2 + past * beyond + beyond**2, past**2 * past / (1 - marks))
    line = (values - knots[0]) / (knots[-1] - knots[0])
    return np.vstack([np.ones(len(at)), line, *([at] if log_from else []), cubics[:-1] - cubics[-1]]).T
