"""Whether a gap varies, or reverses, over a variable that the focus interacts with."""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis import policy
from analysis.findings.bands import Bands
from analysis.findings.comparisons import Comparison
from analysis.fits.fit import Fit, Joint
from analysis.fits.quantities import Quantity
from analysis.inference.exact import holm
from analysis.inference.likelihood import Array
from analysis.model.encoders import Number
from analysis.model.model import Model
from analysis.results.schema.findings import Direction, Stratum, Variation
from analysis.results.schema.kinds import Kind


@dataclass(frozen=True)
class Strata:
    """A comparison's log odds ratio at each level of one partner, or at a low and a high value of it."""

    comparison: Comparison
    partner: str
    values: list[str | float]
    quantities: list[Quantity]

    @classmethod
    def of(cls, model: Model, comparison: Comparison, partner: str) -> "Strata":
        design, predictor = model.design, model.design.predictors[partner]
        values: list[str | float] = list(predictor.levels)
        settings: list[float] = list(range(len(values)))
        if isinstance(predictor, Number):
            own = model.values[partner]
            ends = np.clip(predictor.median + 1.5 * predictor.spread * np.array([-1, 1]), own.min(), own.max())
            decimals = 1 - math.floor(math.log10(predictor.per * predictor.spread))
            rounded = predictor.in_own_units(ends).round(decimals)
            values, settings = rounded.tolist(), predictor.in_steps(rounded).tolist()
        # Interactions join two variables only, so each other partner adds its own average to every stratum.
        others = (other for other in design.partners(comparison.variable) if other != partner)
        offset = sum(_average_row(model, comparison, other) - comparison.row(design, {}) for other in others)
        rows = (comparison.row(design, {partner: setting}) + offset for setting in settings)
        quantities = [
            Quantity(
                Kind.ODDS_RATIO, comparison.variable, {"stratum": str((comparison.names, partner, index))}, row=row
            )
            for index, row in enumerate(rows)
        ]
        return cls(comparison, partner, values, quantities)

    @property
    def tests(self) -> list[list[Quantity]]:
        """Groups of quantities to be tested against zero: the steps between the strata, and then each stratum."""
        steps = np.diff([one.row for one in self.quantities], axis=0)
        return [[replace(self.quantities[0], row=step) for step in steps], *([one] for one in self.quantities)]


def _average_row(model: Model, comparison: Comparison, name: str) -> Array:
    predictor = model.design.predictors[name]
    if isinstance(predictor, Number):
        return comparison.row(model.design, {name: predictor.mean})
    shares = model.tally(name)[0] / model.trials.sum()
    return shares @ [comparison.row(model.design, {name: level}) for level in range(len(shares))]


@dataclass(frozen=True)
class Tested:
    """Where there are imputations, each p-value is the larger of theirs and the complete cases'."""

    strata: Strata
    fit: Fit
    p: float
    p_each: Array
    is_stated: bool = True
    number: tuple[str, Bands] | None = None  # the variable, if the strata are its bands

    @classmethod
    def of(cls, strata: Strata, fit: Fit, imputed: list[Joint]) -> "Tested":
        """`imputed` is empty, or has a pooled estimate for each of the strata's `tests`."""
        runs = [one for one in ([fit.jointly(test) for test in strata.tests], imputed) if one]
        each = [holm([joint.p for joint in run[1:]]) for run in runs]
        signs = [np.sign([joint.mean.item() for joint in run[1:]]) for run in runs]
        p_each = np.where(signs[0] == signs[-1], np.max(each, axis=0), 1)
        return cls(strata, fit, max(run[0].p for run in runs), p_each)

    def described(self, p: float, direction: Direction, established: bool) -> Variation:
        """`p` has its correction, and the rest is of the finding."""
        model, comparison, partner, strata = self.fit.model, self.strata.comparison, self.strata.partner, []
        for level, (value, quantity) in enumerate(zip(self.strata.values, self.strata.quantities, strict=True)):
            events = cases = None
            if comparison.names and isinstance(value, str):
                events, cases = zip(*comparison.counts(model, model.values[partner] == level), strict=True)
            figures, own_p = self.fit[quantity], self.p_each[level]
            side = Stratum.direction_of(figures, own_p)
            strata.append(Stratum(value=value, odds_ratio=figures, p=own_p, direction=side, events=events, cases=cases))
        # A stated interaction's counts are published with its term. No other's may give a few people's outcomes away.
        if not self.is_stated and any(min(one.cases) < policy.FEWEST_TO_DESCRIBE for one in strata if one.cases):
            strata = [one.model_copy(update={"events": None, "cases": None}) for one in strata]
        if self.number:
            partner, bands = self.number
            strata = [one.model_copy(update={"band": ends}) for one, ends in zip(strata, bands.ends, strict=True)]
        return Variation.of(partner, p, strata, direction, established)
