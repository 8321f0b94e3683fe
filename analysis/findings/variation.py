"""Whether a gap varies, or reverses, over a variable that the study lets the focus interact with."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from analysis.findings.comparisons import Comparison
from analysis.findings.imputed import Pooled
from analysis.fits.posterior import Posterior
from analysis.fits.quantities import Quantity
from analysis.fits.summaries import from_draws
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
        return cls(comparison, partner, values, [Quantity(Kind.ODDS_RATIO, comparison.variable, row=r) for r in rows])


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
    draws: Array  # (stratum, chain, draw)
    p: float
    p_each: Array

    @classmethod
    def of(cls, strata: Strata, posterior: Posterior, imputed: Pooled | None) -> "Tested":
        draws = np.array([posterior.working(quantity) for quantity in strata.quantities])
        flat = draws.reshape(len(draws), -1)
        normals = [(flat.mean(axis=1), np.cov(flat))] + ([(imputed.mean, imputed.covariance)] if imputed else [])
        each = [holm((2 * ndtr(-np.abs(mean) / np.sqrt(np.diag(cov)))).tolist()) for mean, cov in normals]
        agree = normals[0][0] * normals[-1][0] > 0
        return cls(
            strata, draws, max(_p_of_equality(*one) for one in normals), np.where(agree, np.max(each, axis=0), 1)
        )

    def described(self, model: Model, p: float, direction: Direction, established: bool) -> Variation:
        """`p` has its correction, and the rest is of the finding."""
        comparison, partner, strata = self.strata.comparison, self.strata.partner, []
        for level, (value, draws, own_p) in enumerate(zip(self.strata.values, self.draws, self.p_each, strict=True)):
            events = cases = None
            if comparison.names and isinstance(value, str):
                events, cases = zip(*comparison.counts(model, model.values[partner] == level), strict=True)
            figures = from_draws(Kind.ODDS_RATIO, draws)[0]
            side = Stratum.direction_of(figures, own_p)
            strata.append(Stratum(value=value, odds_ratio=figures, p=own_p, direction=side, events=events, cases=cases))
        return Variation.of(partner, p, strata, direction, established)


def _p_of_equality(mean: Array, covariance: Array) -> float:
    steps = np.diff(np.eye(len(mean)), axis=0)
    gaps = steps @ mean
    return float(chdtrc(len(gaps), gaps @ np.linalg.lstsq(steps @ covariance @ steps.T, gaps)[0]))
