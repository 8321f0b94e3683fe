"""‘Your prior did it’: refits under other priors, and the prior SD at which a finding tips."""

import math

import numpy as np
from scipy.interpolate import PchipInterpolator

from analysis.design import Design, Term
from analysis.estimates.challenges.findings import Finding, Headline, Margin, both_ways, direction_of
from analysis.estimates.quantities import Quantity, odds_ratios
from analysis.estimates.sampled import affordable_length, refit, stream
from analysis.estimates.summaries import Record, Summary
from analysis.inference.likelihood import Array

# The tighter set that Weiss et al. (1999, section 7) propose, with the focus in the place of race.
TIGHTER = {"intercept": 3.0, "important": 2.0, "exploratory": 1.0, "interaction": 0.3}
TIGHTER_FOCUS = 0.5
_MOST_HALVINGS = 24
_MOST_CONDITIONAL = 40


def _scaled(design: Design, name: str, factor: float) -> Array:
    return design.prior_sd * [factor if name in column.term.variables else 1 for column in design.columns]


def tighter_priors(design: Design, focus: tuple[str, ...]) -> Array:
    def tighter(term: Term) -> float:
        return min(term.sd, TIGHTER_FOCUS if term.name in focus else TIGHTER.get(term.group or "", term.sd))

    return np.array([tighter(column.term) for column in design.columns])


def contrasts_of(design: Design, name: str, findings: list[Finding]) -> list[Quantity]:
    """The findings' own contrasts and, if the variable interacts, its odds ratio at each partner's level."""
    own = [finding for finding in findings if finding.variable == name]
    conditional = odds_ratios(design, name, [finding.pair for finding in own]) if design.partners(name) else []
    # With numbers as its only partners, an odds ratio has the finding's own `at`, and so no record of its own.
    conditional = [quantity for quantity in conditional if quantity.at.keys() - {name}]
    return [finding.contrast(design) for finding in own] + conditional[:_MOST_CONDITIONAL]


def challenge_prior(headline: Headline, findings: list[Finding], seed: int) -> tuple[list[Record], list[Record]]:
    """For each contrast, its curve and its tighter-prior estimate; and the records of the tipping points."""
    model, label = headline.fitted.posterior.model, headline.fitted.name
    design, curves, found = model.design, [], []
    for name in model.focus:
        contrasts = contrasts_of(design, name, findings)
        tight = refit(model, contrasts, stream(seed, label, name, "tighter"), tighter_priors(design, model.focus))
        stated = next(term.sd for term in design.terms if term.variables == (name,))
        ladder = _Ladder(headline, name, contrasts, seed)
        ladder.descend()
        for index, contrast in enumerate(contrasts):
            tipping = ladder.tipping_point(index, stated)
            found += both_ways(contrast, "tipping_point", tipping)
            points = [
                {"prior_sd": stated * 2**rung, **ladder.fits[rung][index].fields()} for rung in sorted(ladder.fits)
            ]
            # What a prior SD of 1 on the variable implies for the log odds ratio, to word the tipping point by.
            row = (
                contrast.row
                if contrast.row is not None
                else odds_ratios(design, name, [(contrast.levels[0], contrast.levels[1])])[0].row
            )
            curves.append(
                contrast.identity
                | {"quantity": contrast.kind, "stated_sd": stated, "curve": points, "tighter": tight[index].fields()}
                | {"contrast_sd_per_unit": float(np.linalg.norm(row * design.prior_sd)) / stated}
            )
    return curves, found


class _Ladder:
    """Full refits with the variable's prior SDs multiplied by 2 to the power of each rung."""

    def __init__(self, headline: Headline, name: str, contrasts: list[Quantity], seed: int):
        self._fitted, self._name, self._contrasts, self._seed = headline.fitted, name, contrasts, seed
        self.fits: dict[float, list[Summary]] = {0: [headline[contrast] for contrast in contrasts]}
        self._thorough: set[float] = {0}

    def _climb(self, rung: float, thorough: bool = False) -> None:
        if rung not in (self._thorough if thorough else self.fits):
            if thorough:
                self._thorough.add(rung)
            model, rng = self._fitted.posterior.model, stream(self._seed, self._fitted.name, self._name, rung)
            self.fits[rung] = refit(
                model,
                self._contrasts,
                rng,
                _scaled(model.design, self._name, 2**rung),
                affordable_length(model, thorough),
            )

    def _margin(self, index: int, rung: float) -> Margin:
        return Margin.of(self._contrasts[index], self.fits[rung][index], direction_of(self.fits[0][index]))

    def _crossing(self, index: int) -> float | None:
        """The highest rung, from the stated prior down, whose interval includes no effect."""
        return max((rung for rung in self.fits if rung <= 0 and self._margin(index, rung).value <= 0), default=None)

    def descend(self) -> None:
        self._climb(1)
        indices = range(len(self._contrasts))
        for halvings in range(1, _MOST_HALVINGS + 1):
            self._climb(-halvings)
            if halvings >= 4 and all(self._crossing(index) is not None for index in indices):
                break
        for index in [*indices] * 3:
            # Halve the step that holds the crossing. Where the curve is flat there, draw more as well.
            if crossing := self._crossing(index):
                self._climb(math.floor(crossing) + 0.5)
                crossing = self._crossing(index) or crossing
                point = self.tipping_point(index, 1)
                if point.mcse and point.mcse["estimate"] > 0.03 * (point.estimate or 0) and len(self._thorough) < 6:
                    self._climb(crossing, thorough=True)
                    self._climb(crossing + 0.5, thorough=True)

    def tipping_point(self, index: int, stated: float) -> Summary:
        low = self._crossing(index)
        if low == 0:
            return Summary(note="There is none: the interval includes no effect under the stated prior already.")
        if low is None:
            return Summary(note="There is none: the interval excludes no effect under the tightest prior tried.")
        rungs = sorted(self.fits)
        high = rungs[rungs.index(low) + 1]
        curve = PchipInterpolator(rungs, [self._margin(index, rung).value for rung in rungs])
        between = np.linspace(low, high, 201)
        sd = stated * 2 ** float(np.interp(0, curve(between), between))
        # Noise in two near rungs can mimic a steep slope, so the gentler of two slopes sets the error.
        wide = max(low - 0.5, rungs[0]), min(high + 0.5, rungs[-1])
        slope = min(float(np.diff(curve(span))[0]) / (span[1] - span[0]) for span in ((low, high), wide))
        error = max(self._margin(index, rung).error for rung in (low, high)) / max(slope, 0.02)
        return Summary(sd, mcse={"estimate": sd * math.log(2) * math.hypot(error, 0.005)})
