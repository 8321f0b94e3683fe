"""The real check of the method: does it recover known effects from many simulated data sets?

Covariates are resampled from the race analysis, and outcomes drawn afresh, with no balancing.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from analysis.fits.fit import stream
from analysis.fits.methods import maximum_likelihood
from analysis.fits.quantities import Quantity, level_pairs, odds_ratios
from analysis.fits.sampled import refit
from analysis.inference.likelihood import Array
from analysis.inference.mle import maximise
from analysis.model.model import Model
from analysis.papers.schema import Averaged, Performance, Recovery
from analysis.papers.simulation import intercept_for
from analysis.results.schema.estimates import Figures

DATA_SETS = 100
_DRAWS_PER_CHAIN = 24


def true_coefficients(model: Model, settings: dict[str, Any]) -> Array:
    variables = {name: variable for block in settings["blocks"] for name, variable in block["variables"].items()}
    beta = []
    for term in model.design.terms:
        variable = variables.get(term.name, {"effect": 0})
        for cell in (":".join(levels.values()) for levels in term.column_levels):
            beta.append(
                variable["effect"][variable["levels"].index(cell)] if "levels" in variable else variable["effect"]
            )
    return np.array(beta, float)


def _log_figures(summaries: list[Figures]) -> Array:
    return np.log(np.array([(s.estimate, s.lower, s.upper) for s in summaries], float))


def recovery(
    model: Model, beta: Array, cases: int, rate: float, seed: int, data_sets: int = DATA_SETS
) -> list[Recovery]:
    design, rng = model.design, stream(seed, "recovery", str(cases))
    quantities: list[Quantity] = []
    for name, predictor in design.predictors.items():
        quantities += odds_ratios(design, name, level_pairs(predictor, all_pairs=True))
    truth = np.array([quantity.row for quantity in quantities]) @ beta
    eta = model.data.X @ beta
    chance = expit(eta + intercept_for(rate, np.repeat(eta, model.trials.astype(int))))
    fits = []
    for _ in range(data_sets):
        trials = rng.multinomial(cases, model.trials / model.trials.sum())
        drawn = replace(model, focus=(), events=rng.binomial(trials, chance).astype(float), trials=trials.astype(float))
        drawn = drawn.subset(trials > 0)
        skeptical = refit(drawn, quantities, rng, per_chain=_DRAWS_PER_CHAIN)
        fits.append(
            [_log_figures(skeptical), _log_figures(maximum_likelihood(drawn, maximise(drawn.data), quantities))]
        )
    figures: Array = np.array(fits)  # (data set, method, contrast, figure)
    is_race = np.array([bool(design.partners(quantity.term)) for quantity in quantities])
    return [
        Recovery(
            cases=cases,
            rate=rate,
            contrasts=label,
            count=chosen.sum(),
            data_sets=data_sets,
            **_performance(figures[:, :, chosen], truth[chosen]),
        )
        for label, chosen in (("race", is_race), ("strong", ~is_race))
    ]


def _mean_of(values: Array, counted: Array) -> Averaged:
    """A mean over the counted entries, with its standard error. Data sets are the independent units."""
    totals, counts = np.where(counted, values, 0).sum(axis=1), counted.sum(axis=1)
    mean = totals.sum() / counts.sum()
    return Averaged(mean, np.std(totals - mean * counts, ddof=1) * np.sqrt(len(counts)) / counts.sum())


def _performance(figures: Array, truth: Array) -> dict[str, Performance]:
    """Errors are compared only where maximum likelihood has an estimate, which flatters it."""
    exists, found = np.isfinite(figures[..., 0]), {}
    for index, method in enumerate(("skeptical", "mle")):
        estimate, lower, upper = np.moveaxis(figures[:, index], -1, 0)
        squared, squared_error = _mean_of((estimate - truth) ** 2, exists[:, 1])
        found[method] = Performance(
            exists=_mean_of(exists[:, index], np.ones_like(exists[:, index])),
            coverage=_mean_of((lower <= truth) & (truth <= upper), exists[:, index]),
            error=Averaged(squared**0.5, squared_error / 2 / squared**0.5),
        )
    return found
