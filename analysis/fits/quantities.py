"""Every reported quantity, each written once as a function of the coefficients.

A quantity has a working scale on which it is nearly normal and no effect is zero: log odds for
coefficients, odds ratios and probabilities; the logit, difference or log ratio of adjusted rates.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.special import expit

from analysis import limits
from analysis.errors import InputError
from analysis.inference.likelihood import Array
from analysis.model.design import Design
from analysis.model.encoders import Category, Predictor
from analysis.model.model import Model
from analysis.results.schema.estimates import Contrast, Estimate, Figures, rate_at
from analysis.results.schema.kinds import Kind, Method

MOST_LEVELS_FOR_ALL_PAIRS = 12
# A number's two adjusted rates: as the cases are, and with each raised by `per`.
NUMBER_STATES = ("observed", "raised")

# A level's index, or the weight of each level in a pool of them.
Side = int | tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Quantity:
    kind: Kind
    term: str
    at: dict[str, str] = field(default_factory=dict)
    versus: dict[str, str] = field(default_factory=dict)
    held: dict[str, str] | None = None
    row: Array | None = None  # if it is linear in β on its working scale
    sides: tuple[Side, ...] = ()  # the one or two of `term` that it concerns

    def from_rates(self, rates: Array) -> Array:
        """The working value, given the adjusted rate of each level of `term` along the first axis."""
        first, *second = (rates[side] if isinstance(side, int) else np.tensordot(side, rates, 1) for side in self.sides)
        if not second:
            return np.log(first / (1 - first))
        return np.log(first / second[0]) if self.kind.is_ratio else first - second[0]

    def linearised(self, rates: Array, jacobian: Array) -> tuple[float, Array]:
        """The working value and its gradient, given the rates' own. A complex step differentiates without rounding."""
        return float(self.from_rates(rates)), self.from_rates(rates[:, None] + 1e-100j * jacobian).imag * 1e100

    @cached_property
    def key(self) -> object:
        return self.kind, self.term, frozenset(self.at.items()), frozenset(self.versus.items())

    @property
    def identity(self) -> dict[str, Any]:
        return {"term": self.term, "at": self.at, "versus": self.versus}

    def side_rates(self) -> list["Quantity"]:
        """The two adjusted rates that a contrast of levels compares."""
        names = self.at[self.term], self.versus[self.term]
        return [
            Quantity(
                Kind.ADJUSTED_RATE,
                self.term,
                rate_at(self.term, name, None if isinstance(side, int) else other),
                sides=(side,),
            )
            for side, name, other in zip(self.sides, names, names[::-1], strict=True)
        ]

    def reversed(self) -> "Quantity":
        row = None if self.row is None else -self.row
        versus = {self.term: self.at[self.term]}
        return replace(self, at=self.at | self.versus, versus=versus, row=row, sides=self.sides[::-1])


def natural(kind: Kind, working: Any) -> Any:
    """From the working scale to the one that is reported."""
    if kind.is_ratio:
        return np.exp(np.clip(working, -700, 700))
    return expit(working) if kind.is_chance else working


@dataclass(frozen=True)
class Recorder:
    """Makes the records of one analysis."""

    analysis: str
    synthetic: bool

    def one_way(self, about: Quantity | Contrast, method: Method, figures: Figures) -> Estimate:
        own = {"held": about.held} if isinstance(about, Quantity) else {}
        fields = vars(figures) | about.identity | own
        return Estimate(analysis=self.analysis, method=method, synthetic=self.synthetic or None, **fields)

    def __call__(self, quantity: Quantity, method: Method, figures: Figures) -> list[Estimate]:
        """The record of a quantity, and for a contrast that of its reverse too."""
        reverse = [self.one_way(quantity.reversed(), method, figures.mirrored())] if quantity.versus else []
        return [self.one_way(quantity, method, figures), *reverse]


def level_pairs(predictor: Predictor, all_pairs: bool) -> list[tuple[int, int]]:
    """One direction of each comparison: yes against no, a rise against none, or level against level."""
    if not isinstance(predictor, Category):
        return [(1, 0)]
    indices = range(len(predictor.levels))
    if all_pairs:
        return list(combinations(indices, 2))
    return [(level, predictor.held) for level in indices if level != predictor.held]


def _cells(design: Design, names: list[str]) -> Iterator[dict[str, int]]:
    sizes = [len(design.predictors[name].levels) or 1 for name in names]
    return (dict(zip(names, cell, strict=True)) for cell in product(*map(range, sizes)))


def odds_ratios(design: Design, name: str, pairs: list[tuple[int, int]]) -> list[Quantity]:
    """For each pair, one at every combination of the levels of the variable's partners."""
    partners = design.partners(name)
    if len(pairs) * math.prod(len(design.predictors[other].levels) or 1 for other in partners) > limits.CONTRASTS:
        raise InputError(
            f"{name!r} has more odds ratios than the limit of {limits.CONTRASTS:,}, "
            "one for each level of its partners. Give it fewer interactions, or gather levels."
        )
    cases = [(pair, given) for given in _cells(design, partners) for pair in pairs]
    first, second = (design.rows([{name: pair[side], **given} for pair, given in cases]) for side in (0, 1))
    return [
        Quantity(
            Kind.ODDS_RATIO,
            name,
            design.named({name: pair[0], **given}),
            design.named({name: pair[1]}),
            row=row,
            sides=pair,
        )
        for (pair, given), row in zip(cases, first - second, strict=True)
    ]


def adjusted_rates(design: Design, name: str) -> list[Quantity]:
    levels = design.predictors[name].levels or NUMBER_STATES
    return [Quantity(Kind.ADJUSTED_RATE, name, {name: level}, sides=(index,)) for index, level in enumerate(levels)]


def rate_contrasts(design: Design, name: str) -> list[Quantity]:
    pairs = level_pairs(design.predictors[name], all_pairs=True)
    return [
        Quantity(kind, name, design.named({name: pair[0]}), design.named({name: pair[1]}), sides=pair)
        for kind, pair in product((Kind.RISK_DIFFERENCE, Kind.RISK_RATIO), pairs)
    ]


def _probabilities(design: Design, names: tuple[str, ...]) -> Iterator[Quantity]:
    others = {name: p.held for name, p in design.predictors.items() if isinstance(p, Category) and name not in names}
    cells = list(_cells(design, list(names)))
    for cell, row in zip(cells, design.rows([*cells]), strict=True):
        yield Quantity(Kind.PROBABILITY, ":".join(names), design.named(cell), held=design.named(others), row=row)


def catalogue(model: Model) -> list[Quantity]:
    """All the quantities of a stated model, with one direction of each contrast."""
    design = model.design
    columns = ((term.name, levels) for term in design.terms for levels in term.column_levels)
    quantities = [
        Quantity(Kind.COEFFICIENT, *column, row=row) for column, row in zip(columns, np.eye(design.width), strict=True)
    ]
    for name, predictor in design.predictors.items():
        all_pairs = name in model.focus or len(predictor.levels) <= MOST_LEVELS_FOR_ALL_PAIRS
        quantities += odds_ratios(design, name, level_pairs(predictor, all_pairs))
    for term in design.terms[1:]:
        if all(design.predictors[name].levels for name in term.variables):
            quantities += _probabilities(design, term.variables)
    for name in model.focus:
        quantities += adjusted_rates(design, name) + rate_contrasts(design, name)
    return quantities
