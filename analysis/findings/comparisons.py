"""Which comparisons get a finding, in which direction, and the quantities that measure each."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis import policy
from analysis.fits.quantities import Quantity, Side, odds_ratios
from analysis.fits.rates import Rates
from analysis.inference.counts import Group
from analysis.inference.likelihood import Array
from analysis.model.design import Design
from analysis.model.encoders import Category
from analysis.model.model import Model
from analysis.model.stated import level_index
from analysis.results.schema.kinds import Kind
from analysis.study.models import Study
from analysis.study.text import fold

THE_REST = "the rest"


@dataclass(frozen=True)
class Comparison:
    """One level of a focus against another or against the rest, or a rise in a focus number."""

    variable: str
    sides: tuple[int, Side]
    names: tuple[str, ...]  # of the two sides; a number has none

    @classmethod
    def of(cls, model: Model, variable: str, first: int, second: int | None) -> "Comparison":
        """Without a `second`, against the other levels, each weighted by its cases."""
        levels = model.design.predictors[variable].levels
        if second is not None:
            return cls(variable, (first, second), (levels[first], levels[second]) if levels else ())
        others, name = model.tally(variable)[0] * (np.arange(len(levels)) != first), THE_REST
        while fold(name) in map(fold, levels):
            name += " together"
        return cls(variable, (first, tuple((others / others.sum()).tolist())), (levels[first], name))

    @property
    def against_rest(self) -> bool:
        return not isinstance(self.sides[1], int)

    @property
    def keys(self) -> tuple[str, ...]:
        """Name it among random streams."""
        return self.variable, *self.names

    def within(self, model: Model) -> "Comparison | None":
        """The same comparison in another model, if that has the levels."""
        if self.variable not in model.design.predictors:
            return None
        levels = [fold(level) for level in model.design.predictors[self.variable].levels]
        wanted = [fold(name) for name in self.names[: 1 if self.against_rest else 2]]
        if not set(wanted) <= set(levels):
            return None
        first, *second = [levels.index(name) for name in wanted] or [1, 0]
        return Comparison.of(model, self.variable, first, second[0] if second else None)

    def of_rates(self, kind: Kind) -> Quantity:
        at, versus = ({self.variable: name} for name in self.names) if self.names else ({}, {})
        return Quantity(kind, self.variable, at, versus, sides=self.sides)

    def difference(self) -> Quantity:
        return self.of_rates(Kind.RISK_DIFFERENCE)

    def ratio(self) -> Quantity:
        return self.of_rates(Kind.RISK_RATIO)

    def odds_ratios(self, design: Design) -> list[Quantity]:
        first, second = self.sides
        return odds_ratios(design, self.variable, [(first, second)]) if isinstance(second, int) else []

    def contrast(self, design: Design) -> Quantity:
        """What decides the verdict and is challenged: the odds ratio, or the risk ratio if there is no single one."""
        if self.against_rest or design.partners(self.variable):
            return self.ratio()
        return self.odds_ratios(design)[0]

    def row(self, design: Design, given: Mapping[str, float]) -> Array:
        """Of the log odds ratio, with other variables at these values or else held."""
        first, second = self.sides
        weights = {second: 1.0} if isinstance(second, int) else dict(enumerate(second))
        rows = design.rows([{**given, self.variable: level} for level in (first, *weights)])
        return rows[0] - np.array(list(weights.values())) @ rows[1:]

    def members(self, values: Array) -> tuple[Array, Array]:
        """Marks the rows on each side, given the focus's values."""
        first, second = self.sides
        return values == first, values == second if isinstance(second, int) else (values != first) & (values >= 0)

    def counts(self, model: Model, among: Array | bool = True) -> tuple[Group, Group]:
        first, second = (
            (int(model.events @ (side & among)), int(model.trials @ (side & among)))
            for side in self.members(model.values[self.variable])
        )
        return first, second


def by_falling_rate(model: Model, name: str) -> list[str]:
    """A focus's levels, folded, with the highest adjusted rate first."""
    rates = Rates.of(model, name).with_gradients(model.mode.beta)[0].round(9)
    levels = model.design.predictors[name].levels
    return [fold(levels[index]) for index in np.argsort(-rates, kind="stable")] if levels else []


def comparisons(study: Study, analysis: str, model: Model, name: str, order: list[str]) -> list[Comparison]:
    """Those that the study asks for, or else all of them, with levels in the report's `order`."""
    predictor = model.design.predictors[name]
    if wanted := study.analyses[analysis].compare.get(name):
        place = ("analyses", analysis, "compare", name)
        pairs = ([level_index(predictor.levels, level, place) for level in pair] for pair in wanted)
        return [Comparison.of(model, name, first, second) for first, second in pairs]
    if not isinstance(predictor, Category):
        return [Comparison.of(model, name, 1, 0)]
    ranked = sorted(range(len(predictor.levels)), key=lambda index: order.index(fold(predictor.levels[index])))
    if len(ranked) > policy.MOST_LEVELS_FOR_PAIRS:
        return [Comparison.of(model, name, level, None) for level in ranked]
    return [Comparison.of(model, name, *pair) for pair in combinations(ranked, 2)]
