"""Whether the outcome follows a focus number in a straight line. A slope says nothing of a U, and bounds no gap."""

from typing import NamedTuple

import numpy as np

from analysis import policy
from analysis.findings.bands import Bands, numbered
from analysis.findings.guarded import GuardedFit
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity, adjusted_rates
from analysis.model.design import Design
from analysis.model.encoders import Curve, Number
from analysis.model.model import Model
from analysis.model.priors import added_term
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import Bend
from analysis.results.schema.kinds import Kind
from analysis.study.models import Safeguard


class Curved(NamedTuple):
    """What a spline in the focus shows. A curve too faint to be established can still move the gap far."""

    gap: Figures | None = None
    bend: Bend | None = None


def curved(fit: GuardedFit) -> Curved:
    model, number, values = fit.model, fit.model.design.predictors[fit.focus], fit.model.values[fit.focus]
    if not (isinstance(number, Number) and fit.guarded.applies(Safeguard.CURVES)) or len(np.unique(values)) < 3:
        return Curved()
    curve = added_term(Curve.of(fit.focus, values, model.trials))
    refitted = JackknifeFit.of(model.varied(design=model.design.plus([curve])), fit.focus)
    rows = np.eye(refitted.model.design.width)[refitted.model.design.layout[curve]]
    p = refitted.jointly([Quantity(Kind.COEFFICIENT, fit.focus, row=row) for row in rows]).p
    gap = refitted[fit.comparisons[0].difference()]
    return Curved(gap, _in_bands(model, number, p) if p <= policy.VARIATION_P else None)


def _in_bands(model: Model, number: Number, p: float) -> Bend:
    focus, bands = number.variable, Bands.of(model, number)
    category, controls = numbered(focus, bands.index), model.design.without([focus])
    design = Design(controls.predictors | {focus: category}, (*controls.terms, added_term(category)))
    banded = JackknifeFit.of(model.varied(design=design, values=model.values | {focus: bands.index}), focus)
    return Bend(p=p, cuts=bands.cuts, rates=[banded[rate] for rate in adjusted_rates(design, focus)])
