"""Every reported quantity, each written once as a function of the coefficients.

A quantity has a working scale on which it is nearly normal and no effect is zero: log odds for
coefficients, odds ratios and probabilities; the logit, difference or log ratio of adjusted rates.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice, product
from typing import Any

import numpy as np
from scipy.special import expit

from analysis import limits
from analysis.design import Design, Model, Predictor
from analysis.errors import InputError
from analysis.inference.likelihood import Array

RATIOS = ("odds_ratio", "risk_ratio")
CHANCES = ("probability", "adjusted_rate")
MOST_LEVELS_FOR_ALL_PAIRS = 12
# A number's two adjusted rates: as the cases are, and with each raised by `per`.
NUMBER_STATES = ("observed", "raised")


@dataclass(frozen=True, eq=False)
class Quantity:
    kind: str
    term: str
    at: dict[str, str] = field(default_factory=dict)
    versus: dict[str, str] = field(default_factory=dict)
    held: dict[str, str] | None = None
    row: Array | None = None  # if it is linear in β on its working scale
    levels: tuple[int, ...] = ()  # the level or pair of levels of `term` that it concerns

    def from_rates(self, rates: Array) -> Array:
        """The working value, given the adjusted rate of each level of `term` along the first axis."""
        first, second = rates[self.levels[0]], rates[self.levels[-1]]
        if self.kind == "adjusted_rate":
            return np.log(first / (1 - first))
        return first - second if self.kind == "risk_difference" else np.log(first / second)

    def gradient(self, rates: Array, jacobian: Array) -> Array:
        """Of the working value, given the rates' own. A complex step differentiates without rounding."""
        return self.from_rates(rates[:, None] + 1e-100j * jacobian).imag * 1e100

    def natural(self, working: Any) -> Any:
        if self.kind in RATIOS:
            return np.exp(np.clip(working, -700, 700))
        return expit(working) if self.kind in CHANCES else working

    @property
    def identity(self) -> dict[str, Any]:
        return {"term": self.term, "at": self.at, "versus": self.versus}

    def reversed(self) -> "Quantity":
        row = None if self.row is None else -self.row
        versus = {self.term: self.at[self.term]}
        return replace(self, at=self.at | self.versus, versus=versus, row=row, levels=self.levels[::-1])


def level_pairs(predictor: Predictor, all_pairs: bool) -> list[tuple[int, int]]:
    """One direction of each comparison: yes against no, a rise against none, or level against level."""
    if predictor.kind != "category":
        return [(1, 0)]
    indices = range(len(predictor.levels))
    if all_pairs:
        return list(combinations(indices, 2))
    return [(level, predictor.held) for level in indices if level != predictor.held]


def _sides(
    design: Design, name: str, pair: tuple[int, int], given: dict[str, int]
) -> tuple[dict[str, str], dict[str, str]]:
    return design.named({name: pair[0], **given}), design.named({name: pair[1]})


def _cells(design: Design, names: list[str]) -> Iterator[dict[str, int]]:
    sizes = [len(design.predictors[name].levels) or 1 for name in names]
    return (dict(zip(names, cell, strict=True)) for cell in product(*map(range, sizes)))


def odds_ratios(design: Design, name: str, pairs: list[tuple[int, int]]) -> list[Quantity]:
    """For each pair, one at every combination of the levels of the variable's partners."""
    wanted = ((pair, given) for given in _cells(design, design.partners(name)) for pair in pairs)
    cases = list(islice(wanted, limits.CONTRASTS + 1))
    if len(cases) > limits.CONTRASTS:
        raise InputError(
            f"{name!r} has more odds ratios than the limit of {limits.CONTRASTS:,}, "
            "one for each level of its partners. Give it fewer interactions, or gather levels."
        )
    first, second = (design.rows([{name: pair[side], **given} for pair, given in cases]) for side in (0, 1))
    return [
        Quantity("odds_ratio", name, *_sides(design, name, pair, given), row=row, levels=pair)
        for (pair, given), row in zip(cases, first - second, strict=True)
    ]


def rate_contrast(design: Design, kind: str, name: str, pair: tuple[int, int]) -> Quantity:
    at, versus = _sides(design, name, pair, {})
    return Quantity(kind, name, at, versus, levels=pair)


def _probabilities(design: Design, names: tuple[str, ...]) -> Iterator[Quantity]:
    others = {name: p.held for name, p in design.predictors.items() if p.kind == "category" and name not in names}
    cells = list(_cells(design, list(names)))
    for cell, row in zip(cells, design.rows(cells), strict=True):
        yield Quantity("probability", ":".join(names), design.named(cell), held=design.named(others), row=row)


def catalogue(model: Model) -> list[Quantity]:
    """All the quantities of an analysis, with one direction of each contrast."""
    design = model.design
    quantities = [
        Quantity("coefficient", column.term.name or "intercept", design.named(column.levels), row=row)
        for column, row in zip(design.columns, np.eye(len(design.columns)), strict=True)
    ]
    for name, predictor in design.predictors.items():
        all_pairs = name in model.focus or len(predictor.levels) <= MOST_LEVELS_FOR_ALL_PAIRS
        quantities += odds_ratios(design, name, level_pairs(predictor, all_pairs))
    for term in design.terms[1:]:
        if all(design.predictors[name].levels for name in term.variables):
            quantities += _probabilities(design, term.variables)
    for name in model.focus:
        predictor = design.predictors[name]
        for index, level in enumerate(predictor.levels or NUMBER_STATES):
            quantities.append(Quantity("adjusted_rate", name, {name: level}, levels=(index,)))
        for kind, pair in product(("risk_difference", "risk_ratio"), level_pairs(predictor, True)):
            quantities.append(rate_contrast(design, kind, name, pair))
    return quantities
