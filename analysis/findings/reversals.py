"""A gap that reverses over a control or among the clusters, although the study states no such interaction.

A score test of each control's product with the focus points to the likely ones. Each of those is fitted, and judged as
a stated interaction would be, with a correction for every control and comparison. Only a reversal is kept: the finding
is a fair average of a gap that merely varies. A number is taken in bands, since a line through a gap that only fades
would cross zero. So is one whose stated interaction seems to reverse.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from analysis import policy
from analysis.findings.bands import Bands, numbered
from analysis.findings.guarded import GuardedFit
from analysis.findings.variation import Strata, Tested
from analysis.fits.jackknife import JackknifeFit
from analysis.model.design import Term
from analysis.model.encoders import Number, Predictor
from analysis.model.groups import is_constant_within
from analysis.model.model import ClusterRole, Model
from analysis.model.priors import added_term, loose_sd
from analysis.model.selection import room_in
from analysis.model.working import Statistic, WorkingModel, score_tests
from analysis.progress import log

_MOST_FITTED = 3


def unstated_tests(fit: GuardedFit) -> Iterator[tuple[Tested, float]]:
    """Each comparison over each likely control, with its corrected p-value."""
    model, stated = fit.model, {fit.focus, *fit.model.design.partners(fit.focus)}
    controls = {name: one for name, one in model.design.predictors.items() if name not in stated}
    bands = {name: Bands.of(model, one) for name, one in controls.items() if isinstance(one, Number)}
    controls |= {name: numbered(f":bands of {name}", one.index) for name, one in bands.items()}
    controls = {name: one for name, one in controls.items() if _has_room(fit, one)}
    if not controls:
        return
    log.info("%s: looking for a gap that reverses", fit.analysis)
    banded = {controls[name].variable: one.index for name, one in bands.items() if name in controls}
    model = replace(model, values=model.values | banded) if banded else model
    for name in _likely(fit, model, controls):
        for tested in _tests(fit, model, controls[name]):
            p = min(1.0, tested.p * len(controls) * len(fit.comparisons))
            yield replace(tested, number=(name, bands[name]) if name in bands else None), p


def in_bands(fit: GuardedFit, stated: Tested) -> Tested:
    """A stated interaction with a number, with bands in place of its line. Any other comes back as it is."""
    model, name = fit.model, stated.strata.partner
    if not isinstance(number := model.design.predictors[name], Number):
        return stated
    bands = Bands.of(model, number)
    category = numbered(f":bands of {name}", bands.index)
    terms = tuple(term for term in model.design.terms if not {fit.focus, name} <= set(term.variables))
    model = replace(
        model, design=replace(model.design, terms=terms), values=model.values | {category.variable: bands.index}
    )
    tested = next(one for one in _tests(fit, model, category) if one.strata.comparison == stated.strata.comparison)
    return replace(tested, number=(name, bands))


def opposed_clusters(fit: GuardedFit) -> list[tuple[int, int] | None]:
    """For each comparison, if it reverses: the numbers of clusters in which the rate is higher, and lower."""
    model, clusters, count = fit.model, fit.model.clusters, len(fit.comparisons)
    if not (clusters and 2 <= clusters.count < policy.FEW_CLUSTERS):
        return [None] * count
    category = numbered(":each cluster", clusters.index)
    if is_constant_within(clusters.index, model.values[fit.focus]) or not _has_room(fit, category):
        return [None] * count
    model = replace(model, values=model.values | {category.variable: clusters.index}, cluster_role=ClusterRole.CONTROL)
    found = (one.described(min(1.0, one.p * count), "higher", False) for one in _tests(fit, model, category))
    counted = ((one.varies, Counter(stratum.direction for stratum in one.strata)) for one in found)
    return [(n["higher"], n["lower"]) if varies and n["higher"] and n["lower"] else None for varies, n in counted]


def _has_room(fit: GuardedFit, control: Predictor) -> bool:
    return fit.model.design.predictors[fit.focus].width * control.width <= room_in(fit.model)


def _likely(fit: GuardedFit, model: Model, controls: dict[str, Predictor]) -> list[str]:
    outcome = WorkingModel.fit(fit.model.data, loose_sd(model.design), fit.model.mode.beta)
    focus = model.design.predictors[fit.focus]
    new = [name for name, one in controls.items() if one.variable not in model.design.predictors]
    terms: list[tuple[Term, ...]] = [(added_term(controls[name]),) for name in new]
    terms += [(*[added_term(one)] * (name in new), added_term(focus, one)) for name, one in controls.items()]
    scores = [statistic for (statistic,) in score_tests(model, fit.focus, [outcome], terms)]
    products = dict(zip(controls, scores[len(new) :], strict=True))
    # What bands add alone is no part of their product with the focus.
    for name, alone in zip(new, scores, strict=False):
        both = products[name]
        products[name] = Statistic(max(both.chi_squared - alone.chi_squared, 0), max(both.freedom - alone.freedom, 1))
    likely = [name for name, one in products.items() if one.log_p < math.log(policy.MODEST_P / len(controls))]
    return sorted(likely, key=lambda name: products[name].log_p)[:_MOST_FITTED]


def _tests(fit: GuardedFit, model: Model, control: Predictor) -> Iterator[Tested]:
    design = model.design
    if control.variable not in design.predictors:
        design = replace(design, predictors=design.predictors | {control.variable: control}).plus([added_term(control)])
    larger = model.varied(design=design.plus([added_term(design.predictors[fit.focus], control)]))
    refitted = JackknifeFit.of(larger, fit.focus, fit.guarded.inflation)
    for comparison in fit.comparisons:
        yield replace(Tested.of(Strata.of(larger, comparison, control.variable), refitted, []), is_stated=False)
