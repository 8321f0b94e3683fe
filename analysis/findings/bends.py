"""Whether the outcome follows a focus number in a straight line. A slope says nothing of a U, and bounds no gap."""

import numpy as np

from analysis import policy
from analysis.findings.guarded import GuardedFit
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity, adjusted_rates
from analysis.model import weighted
from analysis.model.design import Design
from analysis.model.encoders import Category, Curve, Number
from analysis.model.priors import added_term
from analysis.results.schema.findings import Bend
from analysis.results.schema.kinds import Kind

_BANDS = 5


def bend(fit: GuardedFit) -> Bend | None:
    """Tested by a spline, and shown as the adjusted rates in some bands."""
    model, number, values = fit.model, fit.model.design.predictors[fit.focus], fit.model.values[fit.focus]
    if not isinstance(number, Number) or len(np.unique(values)) < 3:
        return None
    curve = added_term(Curve.of(fit.focus, values, model.trials))
    curved = model.varied(design=model.design.plus([curve]))
    rows = np.eye(curved.design.width)[curved.design.layout[curve]]
    p = JackknifeFit.of(curved, fit.focus).jointly([Quantity(Kind.COEFFICIENT, fit.focus, row=row) for row in rows]).p
    if p > policy.VARIATION_P:
        return None

    band, own_units = weighted.bands(values, model.trials, _BANDS), number.in_own_units(values).round(9)
    cuts = [weighted.roundest(own_units[band == n].max(), own_units[band == n + 1].min()) for n in range(band.max())]
    category = Category(fit.focus, tuple(map(str, range(band.max() + 1))))
    controls = model.design.without([fit.focus])
    design = Design(controls.predictors | {fit.focus: category}, (*controls.terms, added_term(category)))
    banded = JackknifeFit.of(model.varied(design=design, values=model.values | {fit.focus: band}), fit.focus)
    return Bend(p=p, cuts=cuts, rates=[banded[rate] for rate in adjusted_rates(design, fit.focus)])
