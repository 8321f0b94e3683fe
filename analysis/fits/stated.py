"""The stated model of one analysis, by every method that applies to it."""

from dataclasses import dataclass

import numpy as np

from analysis.errors import CheckFailed
from analysis.fits import methods
from analysis.fits.fit import stream
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity, Recorder, level_pairs, odds_ratios
from analysis.fits.sampled import SampledFit, fit_in_full
from analysis.fits.sampling import has_too_many_effects
from analysis.fits.summaries import from_draws
from analysis.inference import grid
from analysis.inference.approximate import approximate
from analysis.inference.mle import MaximumLikelihood, maximise
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.estimates import Estimate, Figures, Reason
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.regression import Density, EquationTwo, Methods, distances

_DENSITY_BINS = 48
_MOST_DENSITIES = 6


@dataclass(frozen=True)
class StatedFit:
    posterior: SampledFit | None  # None if it could not be sampled in reasonable effort
    classical: MaximumLikelihood | None
    records: list[Estimate]
    methods: Methods


def fit_stated(
    model: Model, quantities: list[Quantity], set_aside: list[str], record: Recorder, seed: int
) -> StatedFit:
    name, rng = record.analysis, stream(seed, record.analysis, "methods")
    log.info("%s: maximum likelihood", name)
    fit: MaximumLikelihood | None
    try:
        fit = maximise(model.data, model.clusters.index if model.clusters else None)
        found = {Method.MLE: methods.maximum_likelihood(model, fit, quantities)}
    except CheckFailed:
        fit, found = None, {Method.MLE: [Figures(quantity=q.kind).because(Reason.NOT_CONVERGED) for q in quantities]}

    equation_two = None
    if not model.clusters:
        normal = approximate(model.data, model.design.prior_sd, fit.beta if fit and not fit.separated.any() else None)
        found[Method.APPROXIMATE] = methods.approximate(model, normal, quantities, rng)
        equation_two = EquationTwo.of(normal.at_mode, normal.weight_eigenvalues.tolist())
    if not (no_grid := _why_no_grid(model, fit)):
        points = grid.grid_posterior(model.data, model.design.prior_sd)
        found[Method.GRID] = methods.on_grid(model, points, quantities, rng)

    log.info("%s: sampling", name)
    if posterior := sampled_within_reason(model, quantities, stream(seed, name)):
        found[Method.SAMPLED] = [posterior[quantity] for quantity in quantities]
    elif model.clusters:
        found[Method.APPROXIMATE] = _by_the_jackknife(model, quantities)
    headline = Method.SAMPLED if posterior else Method.APPROXIMATE
    found[headline] = list(map(marked, found[headline], found[Method.MLE]))

    records = []
    for method, results in found.items():
        for quantity, figures in zip(quantities, results, strict=True):
            records += record(quantity, method, figures)
        for variable in set_aside:
            nothing = Figures(quantity=Kind.COEFFICIENT).because(Reason.SET_ASIDE)
            records += record(Quantity(Kind.COEFFICIENT, variable), method, nothing)
    for term, draws in posterior.cluster_sds.items() if posterior else ():
        records += record(
            Quantity(Kind.CLUSTER_SD, term), Method.SAMPLED, from_draws(Kind.CLUSTER_SD, np.log(draws))[0]
        )
    about = Methods(
        rank=fit.identified.rank if fit else None,
        separated_cases=int(model.trials[fit.separated].sum()) if fit else None,
        approximate=equation_two,
        no_grid=no_grid,
        not_sampled=None if posterior else "clusters" if has_too_many_effects(model) else "effort",
        distances=distances(records),
    )
    return StatedFit(posterior, fit, records, about)


def sampled_within_reason(model: Model, quantities: list[Quantity], rng: np.random.Generator) -> SampledFit | None:
    try:
        return None if has_too_many_effects(model) else fit_in_full(model, quantities, rng)
    except (CheckFailed, np.linalg.LinAlgError):
        return None


def _by_the_jackknife(model: Model, quantities: list[Quantity]) -> list[Figures]:
    """Equation (2) with no cluster effects, and a covariance from leaving out each cluster."""
    fits = {name: JackknifeFit.of(model.without_effects(), name) for name in (None, *model.focus)}
    return [fits[one.term if one.row is None else None][one] for one in quantities]


def _why_no_grid(model: Model, fit: MaximumLikelihood | None) -> str | None:
    if model.clusters:
        return "clusters"
    if fit is None or fit.identified.rank > grid.MOST_RANK:
        return "rank"
    return "patterns" if len(model.trials) > grid.MOST_PATTERNS else None


def marked(sampled: Figures, classical: Figures) -> Figures:
    """Says so if a figure depends on the prior, because maximum likelihood has none."""
    # A level's own coefficient never has an estimate, and the report says so once for all of them.
    structural = sampled.quantity is Kind.COEFFICIENT and classical.reason is Reason.NOT_IDENTIFIED
    finite = classical.estimate is not None or classical.reason is Reason.NO_SPREAD
    return sampled if finite or structural else sampled.because(Reason.DEPENDS_ON_PRIOR)


def densities(posterior: SampledFit) -> list[Density]:
    """The prior SD and posterior histogram of the first few log odds ratios, focus variables first."""
    model, design = posterior.model, posterior.model.design
    chosen: list[Quantity] = []
    for name in model.focus or list(design.predictors)[:_MOST_DENSITIES]:
        predictor = design.predictors[name]
        chosen += odds_ratios(design, name, level_pairs(predictor, len(predictor.levels) < 4)[:_MOST_DENSITIES])
    found = []
    for quantity in chosen[:_MOST_DENSITIES]:
        draws = posterior.working(quantity)
        heights, edges = np.histogram(draws, _DENSITY_BINS, tuple(np.quantile(draws, [0.0005, 0.9995])), density=True)
        prior_sd = np.linalg.norm(quantity.row * design.prior_sd)
        found.append(
            Density(**quantity.identity, start=edges[0], end=edges[-1], heights=heights.tolist(), prior_sd=prior_sd)
        )
    return found
