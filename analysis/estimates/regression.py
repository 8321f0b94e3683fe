"""One analysis, by every method that applies to it."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.selection import Cases
from analysis.design import Model
from analysis.errors import CheckFailed
from analysis.estimates import methods
from analysis.estimates.description import characteristics, describe_terms, describe_variables
from analysis.estimates.notes import data_notes
from analysis.estimates.quantities import Quantity, catalogue, level_pairs, odds_ratios
from analysis.estimates.sampled import Posterior, fit_headline, stream
from analysis.estimates.summaries import Record, Summary, from_draws, records
from analysis.inference import grid
from analysis.inference.approximate import approximate
from analysis.inference.mle import MaximumLikelihood, maximise
from analysis.progress import log
from analysis.study.models import Study

DEPENDS_ON_PRIOR = "Depends on the prior: the data alone give no finite estimate."
SET_ASIDE = "Set aside: the variable is the same for every case."
_DENSITY_BINS = 48


@dataclass(frozen=True)
class Fitted:
    name: str
    posterior: Posterior
    records: list[Record]
    details: Record


def fit_analysis(study: Study, name: str, cases: Cases, model: Model) -> Fitted:
    declared, quantities = study.analyses[name], catalogue(model)
    log.info("%s: maximum likelihood", name)
    fit: MaximumLikelihood | None
    try:
        fit = maximise(model.data, model.cluster)
        summaries = {"mle": methods.maximum_likelihood(model, fit, quantities)}
    except CheckFailed as failure:
        fit, summaries = None, {"mle": [Summary(note=f"Not available: {failure}.")] * len(quantities)}
    about_methods = _beside_the_sampler(model, fit, quantities, summaries, stream(study.seed, name, "methods"))

    log.info("%s: sampling", name)
    posterior, sampled, diagnostics = fit_headline(model, quantities, stream(study.seed, name))
    summaries["sampled"] = [
        replace(summary, note=DEPENDS_ON_PRIOR) if _depends_on_prior(quantity, classical) else summary
        for quantity, summary, classical in zip(quantities, sampled, summaries["mle"], strict=True)
    ]
    set_aside = [variable for variable in declared.variables if variable not in model.design.predictors]
    found = []
    for method, results in summaries.items():
        for quantity, summary in zip(quantities, results, strict=True):
            found += records(quantity, method, summary)
        for variable in set_aside:
            found += records(Quantity("coefficient", variable), method, Summary(note=SET_ASIDE))
    found += _cluster_sds(posterior)

    details = {
        "label": declared.label or name,
        "focus": list(model.focus),
        "patterns": len(model.trials),
        "columns": len(model.design.columns),
        "clusters": model.clusters.count if model.clusters else None,
        "flow": [step.model_dump() for step in cases.flow],
        "missingness": [row.model_dump() for row in cases.missingness],
        "variables": describe_variables(study, declared.variables, model),
        "terms": describe_terms(model),
        "characteristics": {variable: characteristics(model, variable) for variable in model.varying},
        "contrasts": sum(quantity.kind == "odds_ratio" for quantity in quantities),
        "notes": data_notes(cases, model, fit),
        "methods": about_methods,
        "diagnostics": diagnostics,
        "densities": _densities(posterior),
    }
    return Fitted(name, posterior, found, details)


def _beside_the_sampler(
    model: Model,
    fit: MaximumLikelihood | None,
    quantities: list[Quantity],
    summaries: dict[str, list[Summary]],
    rng: np.random.Generator,
) -> Record:
    """Add equation (2) and the grid to `summaries` where they apply, and say what was done."""
    rank = fit.identified.rank if fit else None
    about: Record = {"rank": rank, "separated_cases": int(model.trials[fit.separated].sum()) if fit else None}
    if model.cluster is not None:
        return about | {"approximate": None, "no_grid": "clusters"}
    beta_hat = fit.beta if fit and not fit.separated.any() else None
    normal = approximate(model.data, model.design.prior_sd, beta_hat)
    summaries["approximate"] = methods.approximate(model, normal, quantities, rng)
    about["approximate"] = {"at_mode": normal.at_mode, "eigenvalues": normal.weight_eigenvalues.tolist()}
    if rank is None or rank > grid.MOST_RANK:
        return about | {"no_grid": "rank"}
    if len(model.trials) > grid.MOST_PATTERNS:
        return about | {"no_grid": "patterns"}
    summaries["grid"] = methods.on_grid(model, grid.grid_posterior(model.data, model.design.prior_sd), quantities, rng)
    return about | {"no_grid": None}


def _depends_on_prior(quantity: Quantity, classical: Summary) -> bool:
    # A level's own coefficient never has an estimate, and the report says so once for all of them.
    structural = quantity.kind == "coefficient" and classical.note == methods.NOT_IDENTIFIED
    return classical.estimate is None and not structural


def _cluster_sds(posterior: Posterior) -> list[Record]:
    found = []
    for term, draws in zip(["intercept", *posterior.model.varying], posterior.sigma, strict=False):
        # Skewed like a ratio, so it is summarised as one: by its median.
        summary, _ = from_draws(Quantity("odds_ratio", term), np.log(draws))
        errors = {name: error for name, error in (summary.mcse or {}).items() if name != "p_greater"}
        found += records(Quantity("cluster_sd", term), "sampled", replace(summary, p_greater=None, mcse=errors))
    return found


def _densities(posterior: Posterior) -> list[Record]:
    """The prior SD and posterior histogram of the first few log odds ratios, focus variables first."""
    model, design = posterior.model, posterior.model.design
    chosen: list[Quantity] = []
    for name in model.focus or list(design.predictors)[:6]:
        predictor = design.predictors[name]
        chosen += odds_ratios(design, name, level_pairs(predictor, len(predictor.levels) < 4)[:6])
    densities = []
    for quantity, draws in zip(chosen[:6], posterior.working(chosen[:6]), strict=True):
        heights, edges = np.histogram(draws, _DENSITY_BINS, tuple(np.quantile(draws, [0.0005, 0.9995])), density=True)
        prior_sd = float(np.linalg.norm(quantity.row * design.prior_sd))
        span = {"from": float(edges[0]), "to": float(edges[-1])}
        densities.append(
            quantity.identity | span | {"quantity": "odds_ratio", "prior_sd": prior_sd, "heights": heights.tolist()}
        )
    return densities
