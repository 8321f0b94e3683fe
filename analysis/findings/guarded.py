"""The fit of a focus's guarded model, and the figures that are reported from it."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.errors import CheckFailed
from analysis.findings.comparisons import Comparison
from analysis.fits.choice import kind_for
from analysis.fits.fit import Fit, stream
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity, adjusted_rates, level_pairs, odds_ratios, rate_contrasts
from analysis.fits.sampled import SampledFit, fit_in_full
from analysis.inference.exact import rate_limits
from analysis.model import weighted
from analysis.model.encoders import Number
from analysis.model.guarded import Guarded
from analysis.model.imputation import Rows
from analysis.model.model import Model
from analysis.results.schema.estimates import Figures, Reason
from analysis.results.schema.guards import Change, CurveShape
from analysis.results.schema.kinds import FitKind, Kind
from analysis.study.models import Safeguard

_CURVE_POINTS = 41
_CURVE_RANGE = [0.025, 0.975]


def guarded_quantities(guarded: Guarded, comparisons: list[Comparison]) -> list[Quantity]:
    design, name = guarded.model.design, guarded.focus
    found = odds_ratios(design, name, level_pairs(design.predictors[name], all_pairs=True))
    found += adjusted_rates(design, name) + rate_contrasts(design, name)
    for comparison in comparisons:
        if comparison.against_rest:
            found += [comparison.difference().side_rates()[1], comparison.difference(), comparison.ratio()]
    return found


@dataclass(frozen=True)
class GuardedFit:
    analysis: str
    seed: int
    guarded: Guarded
    comparisons: list[Comparison]
    outside: Rows  # the cases that were left out for want of a value
    posterior: Fit
    stated: Fit  # the stated model, fitted in the same way

    @classmethod
    def of(
        cls,
        analysis: str,
        seed: int,
        guarded: Guarded,
        comparisons: list[Comparison],
        outside: Rows,
        sampled: SampledFit | None,
    ) -> "GuardedFit":
        """`sampled` is the stated model, whose draws serve where nothing was added. The jackknife is the fallback."""
        about, model, focus = (analysis, seed, guarded, comparisons, outside), guarded.model, guarded.focus
        if sampled and kind_for(guarded) is FitKind.SAMPLED:
            if not guarded.additions:
                shared = SampledFit(model, sampled.draws, subsample_error=sampled.subsample_error)
                return cls(*about, replace(sampled, diagnostics=None) if model is sampled.model else shared, sampled)
            with suppress(CheckFailed):
                rng = stream(seed, analysis, "guarded", focus)
                posterior = fit_in_full(model, guarded_quantities(guarded, comparisons), rng)
                if guarded.stated.design is not sampled.model.design:
                    sampled = fit_in_full(guarded.stated, [one.difference() for one in comparisons], rng)
                return cls(*about, posterior, sampled)
        jackknife = JackknifeFit.of(model, focus, guarded.inflation)
        return cls(*about, jackknife, JackknifeFit.of(guarded.stated, focus) if guarded.additions else jackknife)

    @property
    def model(self) -> Model:
        return self.guarded.model

    @property
    def focus(self) -> str:
        return self.guarded.focus

    def stream(self, *keys: str) -> np.random.Generator:
        return stream(self.seed, self.analysis, self.focus, *keys)

    def refit(self, model: Model, quantities: list[Quantity], *keys: str) -> list[Figures]:
        """The keys name the refit among random streams."""
        return self.posterior.refit(model, quantities, self.stream(*keys))

    def contrast(self, comparison: Comparison) -> Quantity:
        return comparison.contrast(self.model.design)

    @cached_property
    def _exact_limits(self) -> dict[int, tuple[float, float]]:
        """For each level whose cases all had one outcome."""
        if not (self.model.design.predictors[self.focus].levels and self.guarded.applies(Safeguard.EXACT_TEST)):
            return {}
        counts = enumerate(zip(*self.model.tally(self.focus), strict=True))
        return {level: rate_limits(events, cases) for level, (cases, events) in counts if events in (0, cases)}

    def reported(self, quantity: Quantity) -> Figures:
        """The posterior's figures, widened where a group's cases all had one outcome.

        The posterior of such a rate lies wherever the prior lets it run, and five of five would read as all but
        certain. Its interval is taken out to the exact limit, and a contrast's by the square-and-add rule
        (Zou and Donner 2008).
        """
        figures = self.posterior[quantity]
        if quantity.row is not None or not any(side in self._exact_limits for side in quantity.sides):
            return figures
        lower, _, upper = figures.span
        if quantity.kind is Kind.ADJUSTED_RATE:
            exact = self._exact_limits[quantity.sides[0]]  # type: ignore[index]
            # Only the limit that faces away from the cases' outcome says anything.
            limits = (min(lower, exact[0]), upper) if exact[0] else (lower, max(upper, exact[1]))
        else:
            scale, back = (math.log, math.exp) if quantity.kind.is_ratio else (float, float)
            spans = (self.reported(rate).span for rate in quantity.side_rates())
            (low, one, high), (least, other, most) = (map(scale, span) for span in spans)
            limits = (
                min(lower, back(one - other - math.hypot(one - low, most - other))),
                max(upper, back(one - other + math.hypot(high - one, other - least))),
            )
        return figures.model_copy(update={"lower": limits[0], "upper": limits[1]}).because(Reason.EXACT_LIMIT)

    def curves(self) -> list[CurveShape]:
        bent = (one.variables[0] for one in self.guarded.additions if one.kind in (Change.CURVE, Change.STEP))
        return [self._curve(name) for name in dict.fromkeys(bent)]

    def _curve(self, name: str) -> CurveShape:
        number, values = self.model.design.predictors[name], self.model.values[name]
        assert isinstance(number, Number)
        low, high = number.in_own_units(weighted.quantiles(values, self.model.trials, _CURVE_RANGE))
        if low == high:
            low, high = number.in_own_units(np.array([values.min(), values.max()]))
        # Rounded ends give away no case's own value.
        slack = (high - low) / 20
        grid = np.linspace(weighted.roundest(low, low + slack), weighted.roundest(high - slack, high), _CURVE_POINTS)

        def odds_ratios_along(posterior: Fit) -> list[Figures]:
            rows = posterior.model.design.rows([{name: step} for step in number.in_steps(grid)])
            points = zip(grid, rows - rows[_CURVE_POINTS // 2], strict=True)
            return [posterior[Quantity(Kind.ODDS_RATIO, name, {name: str(at)}, row=row)] for at, row in points]

        return CurveShape(
            variable=name,
            values=grid.tolist(),
            odds_ratios=odds_ratios_along(self.posterior),
            stated=odds_ratios_along(self.stated),
        )
