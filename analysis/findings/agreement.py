"""One p-value for each comparison, and intervals that agree with it."""

import math

import numpy as np
from scipy.special import ndtri

from analysis import policy
from analysis.findings.comparisons import Comparison
from analysis.findings.guarded import GuardedFit
from analysis.fits.fit import Fit
from analysis.fits.quantities import Quantity, natural
from analysis.fits.summaries import Z_95
from analysis.model.priors import loose_sd
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import ExactCheck, PosteriorCheck, Verdict

# A share of draws says nothing of a tail that is under this many of its Monte Carlo errors.
_RESOLVED = 5


def measures(fit: Fit, comparison: Comparison) -> list[Quantity]:
    """The gap first. They can differ a little in certainty, and then the weakest decides."""
    return [comparison.difference(), comparison.ratio(), comparison.contrast(fit.model.design)]


def posterior_check(fit: Fit, comparison: Comparison) -> PosteriorCheck:
    return PosteriorCheck.of(*(fit[quantity] for quantity in measures(fit, comparison)))


def complete_case_p(fit: GuardedFit, comparison: Comparison, exact: ExactCheck | None) -> float:
    """The weaker of the exact test and the fit's own tails, unless it is the prior alone that holds those back."""
    quantities = measures(fit.posterior, comparison)
    figures = [fit.reported(quantity) for quantity in quantities]
    if exact is None:
        return max(_two_tails(figures), 2 * figures[0].error_of("p_greater"))
    exact_p = exact.p if exact.agrees or exact.p >= policy.MODEST_P else 1.0
    p = max(exact_p, _two_tails(figures))
    if exact.allows is Verdict.CLEAR and Verdict.of_p(p) is Verdict.INCONCLUSIVE:
        design = fit.model.design
        widening = (loose_sd(design) / design.prior_sd)[design.involving(fit.focus)].max()
        loosened = fit.posterior.with_prior_scaled(fit.focus, widening, quantities, fit.stream("loosened"))
        if Verdict.of_p(unheld := max(exact_p, _two_tails(loosened))) is Verdict.CLEAR:
            return unheld
    return p


def _two_tails(figures: list[Figures]) -> float:
    tail = 1 - PosteriorCheck.of(*figures).certainty
    return min(1.0, 2 * tail) if tail > _RESOLVED * max(one.error_of("p_greater") for one in figures) else 0.0


def agreeing(figures: Figures, p: float) -> Figures:
    """Where the p-value establishes nothing, the nearer limit goes at least as far as its test would put it.

    That limit is Miettinen's (1976). It is held to about the estimate's mirror, as the formula fails for a large p.
    """
    if p < policy.MODEST_P:
        return figures
    lower, estimate, upper = figures.span
    working = math.log(estimate) if figures.quantity.is_ratio else estimate
    z = np.clip(-ndtri(p / 2), 1, Z_95 - 1e-6)
    limit = float(natural(figures.quantity, working * (1 - Z_95 / z)))
    return figures.model_copy(update={"lower": min(lower, limit), "upper": max(upper, limit)})


def spanning(figures: Figures, other: Figures) -> Figures:
    """With its interval widened to hold another's. Its limits are then no surer than that one's."""
    (lower, _, upper), (least, _, most) = figures.span, other.span
    errors = {name: other.error_of(name) for name in ("lower", "upper")}
    return figures.model_copy(update={"lower": min(lower, least), "upper": max(upper, most), "error": errors})


def reaching(gap: Figures, other: Figures) -> Figures:
    """Like `spanning`, for a gap that has no say in the verdict. It takes no limit across zero."""
    (lower, _, upper), (least, _, most) = gap.span, other.span
    limits = lower if least <= 0 < lower else min(lower, least), upper if upper < 0 <= most else max(upper, most)
    return gap.model_copy(update={"lower": limits[0], "upper": limits[1]})
