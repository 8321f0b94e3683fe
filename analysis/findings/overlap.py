"""The check that the controls leave two groups something in common to be compared on."""

import numpy as np

from analysis.findings.comparisons import Comparison
from analysis.inference.likelihood import Binomial, weighted_gram
from analysis.model import weighted
from analysis.model.model import Model
from analysis.model.priors import loose_sd
from analysis.model.working import WorkingModel, controls_of
from analysis.results.schema.findings import OverlapCheck


def overlap_checks(model: Model, comparisons: list[Comparison]) -> list[OverlapCheck | None]:
    """The variance of the focus given the controls, as a share of its whole variance."""
    name = comparisons[0].variable
    controls, values = controls_of(model.design, name), model.values[name]
    if len(controls.terms) < 2:
        return [None] * len(comparisons)
    X = controls.matrix(model.values, len(values))

    def check(comparison: Comparison) -> OverlapCheck:
        if not comparison.names:
            scaled = X * loose_sd(controls)
            slopes = np.linalg.lstsq(weighted_gram(scaled, model.trials), model.trials * values @ scaled)[0]
            left, whole = (weighted.mean_and_sd(x, model.trials)[1] for x in (values - scaled @ slopes, values))
            return OverlapCheck.of((left / whole) ** 2, (left / whole) ** 2 * model.trials.sum())
        inside, others = comparison.members(values)
        data = Binomial(X, model.trials * inside, model.trials)
        data = data if (inside | others).all() else data.rows(inside | others)
        overall = data.events.sum() / data.trials.sum()
        variance = WorkingModel.fit(data, loose_sd(controls)).weights.sum()
        return OverlapCheck.of(variance / (data.events.sum() * (1 - overall)), 4 * variance)

    return [check(comparison) for comparison in comparisons]
