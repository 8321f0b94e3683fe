"""‘Your prior did it’: refits under other priors, and the prior SD at which a finding tips."""

import math
from dataclasses import replace

import numpy as np

from analysis.findings.challenges.subject import FocusFindings, Margin, Subject, sign_of
from analysis.findings.guarded import GuardedFit
from analysis.fits.fit import refit_each
from analysis.fits.quantities import Quantity
from analysis.inference.interpolation import monotone_cubic
from analysis.model.design import Design, Term
from analysis.progress import log
from analysis.results.schema.challenges import PriorAnswer, PriorCurve, PriorPoint
from analysis.results.schema.estimates import Figures, Reason
from analysis.results.schema.kinds import Kind

# The tighter set that Weiss et al. (1999, section 7) propose, with the focus in the place of race.
TIGHTER = {"intercept": 3.0, "important": 2.0, "exploratory": 1.0, "interaction": 0.3}
TIGHTER_FOCUS = 0.5
_FEWEST_HALVINGS, _MOST_HALVINGS = 4, 24
_MOST_CONDITIONAL = 40
_MOST_THOROUGH = 6
_WANTED_ERROR = 0.03  # of a tipping point, relative to it
_INTERPOLATION_ERROR = 0.005  # in rungs


def tighter_priors(design: Design, focus: tuple[str, ...]) -> list[Term]:
    """What the safeguards widened or added belongs to no group, and stays as it is."""

    def tighter(term: Term) -> float:
        return min(term.sd, TIGHTER_FOCUS if term.name in focus else TIGHTER.get(term.group or "", term.sd))

    return [replace(term, sd=tighter(term)) for term in design.terms]


def _conditional(design: Design, subject: Subject) -> list[Quantity]:
    """With numbers as its only partners, an odds ratio has the finding's own `at`, and so no record of its own."""
    return [one for one in subject.comparison.odds_ratios(design) if one.at.keys() - {one.term}]


def answers(findings: FocusFindings) -> list[PriorAnswer]:
    fit, design = findings.fit, findings.fit.model.design
    log.info("%s: refitting under other priors", fit.analysis)
    entries = [(subject, subject.contrast) for subject in findings.subjects]
    entries += [(subject, one) for subject in findings.subjects for one in _conditional(design, subject)][
        :_MOST_CONDITIONAL
    ]
    contrasts = [contrast for _, contrast in entries]
    # A gap that is established only in some strata is defended there alone.
    defended = [
        subject.finding.established or (one is not subject.contrast and subject.finding.varies)
        for subject, one in entries
    ]
    tight = fit.refit(fit.model.with_priors(tighter_priors(design, fit.model.focus)), contrasts, "tighter")
    stated = next(term.sd for term in design.terms if term.variables == (fit.focus,))
    ladder = _Ladder(fit, contrasts, [findings.judged[contrast] for contrast in contrasts])
    ladder.descend([index for index, wanted in enumerate(defended) if wanted])

    def curve(index: int) -> PriorCurve:
        subject, contrast = entries[index]
        row = subject.comparison.row(design, {}) if contrast.row is None else contrast.row
        return PriorCurve(
            **contrast.identity,
            stated_sd=stated,
            curve=[PriorPoint(prior_sd=stated * 2**r, figures=ladder.fits[r][index]) for r in sorted(ladder.fits)],
            tighter=tight[index],
            tipping_point=ladder.tipping_point(index, stated, defended[index]),
            contrast_sd_per_unit=np.linalg.norm(row * design.prior_sd) / stated / fit.guarded.inflation,
        )

    found = []
    for subject in findings.subjects:
        own, *conditional = (curve(index) for index, entry in enumerate(entries) if entry[0] is subject)
        found.append(PriorAnswer(own=own, conditional=conditional))
    return found


class _Ladder:
    """Refits with the focus's prior SDs multiplied by 2 to the power of each rung."""

    def __init__(self, fit: GuardedFit, contrasts: list[Quantity], as_fitted: list[Figures]):
        self._fit, self._contrasts = fit, contrasts
        self.fits: dict[float, list[Figures]] = {0: as_fitted}
        self._thorough: set[float] = {0}

    def _refit_at(self, *rungs: float, thorough: bool = False) -> None:
        fit, done = self._fit, self._thorough if thorough else self.fits
        wanted = [rung for rung in rungs if rung not in done]

        def at_rung(rung: float) -> list[Figures]:
            rng = fit.stream("prior", f"{rung:g}")
            return fit.posterior.with_prior_scaled(fit.focus, 2.0**rung, self._contrasts, rng, thorough)

        self.fits.update(zip(wanted, refit_each(fit.model, at_rung, wanted), strict=True))
        if thorough:
            self._thorough.update(wanted)

    def _margin(self, index: int, rung: float) -> Margin:
        return Margin.of(self.fits[rung][index], sign_of(self.fits[0][index]))

    def _crossing(self, index: int) -> float | None:
        """The highest rung, from the stated prior down, whose interval includes no effect."""
        return max((rung for rung in self.fits if rung <= 0 and not self._margin(index, rung).holds), default=None)

    def descend(self, indices: list[int]) -> None:
        """Until these contrasts have tipped, and it is known well enough where."""
        self._refit_at(1, *range(-1, -_FEWEST_HALVINGS - 1, -1))
        for halvings in range(1, _MOST_HALVINGS + 1):
            self._refit_at(-halvings)
            if halvings >= _FEWEST_HALVINGS and all(self._crossing(index) is not None for index in indices):
                break
        for index in indices * 3:
            # Halve the step that holds the crossing. Where the curve is flat there, draw more as well.
            if crossing := self._crossing(index):
                self._refit_at(math.floor(crossing) + 0.5)
                crossing = self._crossing(index) or crossing
                point = self.tipping_point(index, 1)
                rough = point.error_of("estimate") > _WANTED_ERROR * (point.estimate or 0)
                if rough and len(self._thorough) < _MOST_THOROUGH:
                    self._refit_at(crossing, crossing + 0.5, thorough=True)

    def tipping_point(self, index: int, stated: float, defended: bool = True) -> Figures:
        low, none = self._crossing(index), Figures(quantity=Kind.TIPPING_POINT)
        if low == 0:
            return none.because(Reason.NEVER_CLEAR)
        if not defended or low is None:
            return none.because(Reason.NEVER_TIPS if defended else Reason.NO_FINDING)
        rungs = sorted(self.fits)
        high = rungs[rungs.index(low) + 1]
        curve = monotone_cubic(rungs, [self._margin(index, rung).value for rung in rungs])
        between = np.linspace(low, high, 201)
        sd = stated * 2 ** float(np.interp(0, curve(between), between))
        # Noise in two near rungs can mimic a steep slope, so the gentler of two slopes sets the error.
        wide = max(low - 0.5, rungs[0]), min(high + 0.5, rungs[-1])
        slope = min(float(np.diff(curve(span))[0]) / (span[1] - span[0]) for span in ((low, high), wide))
        error = max(self._margin(index, rung).error for rung in (low, high)) / max(slope, 0.02)
        errors = {"estimate": sd * math.log(2) * math.hypot(error, _INTERPOLATION_ERROR)}
        return Figures(quantity=Kind.TIPPING_POINT, estimate=sd, **{"mcse" if error else "error": errors})
