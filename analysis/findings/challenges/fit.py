"""‘The model does not fit’: posterior predictive checks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit

from analysis import policy
from analysis.findings.guarded import GuardedFit
from analysis.inference.likelihood import Array, summed
from analysis.model import weighted
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.challenges import FitAnswer, FitGroup

RISK_BANDS = 5
_REPLICATE_WORK, _FEWEST_REPLICATES, _MOST_REPLICATES = 4_000_000, 400, 4_000
_MOST_CELLS = 60
# Up to this many cases a row, a uniform draw for each is quicker than a binomial one.
_ONE_BY_ONE = 6

Grouping = tuple[list[dict[str, Any]], Array]


def risk_bands(model: Model, X: Array) -> Array:
    return weighted.bands((X @ model.mode.beta).round(9), model.trials, RISK_BANDS)


def _groupings(model: Model) -> Iterator[Grouping]:
    """Labels, with each row's group: by cell of the focus variables, by fitted risk, and by each number."""
    design = model.design
    foci = [name for name in model.focus if design.predictors[name].levels]
    crossable = np.prod([float(len(design.predictors[name].levels)) for name in foci]) <= _MOST_CELLS
    for names in [foci] if crossable and foci else [[name] for name in foci]:
        shape = [len(design.predictors[name].levels) for name in names]
        cells = [{"at": design.named(dict(zip(names, cell, strict=True)))} for cell in np.ndindex(*shape)]
        yield cells, np.ravel_multi_index([model.values[name] for name in names], shape)
    bands: dict[str | None, Array] = {None: risk_bands(model, model.data.X)}
    numbers = [name for name, predictor in design.predictors.items() if not predictor.levels]
    found = model.over_cases(
        lambda name: weighted.bands(model.values[name], model.trials, policy.MOST_VALUES_FREE), numbers
    )
    bands.update(zip(numbers, found, strict=True))
    for number, band in bands.items():
        yield [{"variable": number, "band": index + 1} for index in range(band.max() + 1)], band.astype(np.uint8)


def _replicated(fit: GuardedFit, groupings: list[Grouping], points: Array) -> Array:
    """The events (group, replicate) of a data set drawn at each point."""
    X, seed = fit.model.joint_data.X, int(fit.stream("replicates").integers(2**63))
    starts = np.cumsum([0, *(len(names) for names, _ in groupings)])

    def of_rows(rows: slice) -> tuple[Array]:
        rng, trials, eta = np.random.default_rng([seed, rows.start]), fit.model.trials[rows], X[rows] @ points
        cases = np.arange(len(trials))
        if trials.mean() <= _ONE_BY_ONE:
            cases = np.repeat(cases, trials.astype(int))
            with np.errstate(over="ignore"):
                one_in = 1 + np.exp(np.negative(eta, dtype=np.float32))[cases]
            events = np.less(rng.random(one_in.shape, np.float32), 1 / one_in, out=one_in)
        else:
            events = rng.binomial(trials[:, None].astype(np.int64), expit(eta)).astype(float)
        member = np.zeros((starts[-1], len(cases)), events.dtype)
        for start, (_, group) in zip(starts, groupings, strict=False):
            member[start + group[rows][cases], np.arange(len(cases))] = 1
        return ((member @ events).astype(float),)

    return summed(of_rows, len(fit.model.trials), points.shape[1] // 4)[0]


def answer(fit: GuardedFit) -> FitAnswer:
    """Events observed in each group, against those in data sets replicated from the posterior."""
    log.info("%s: checking the fit", fit.analysis)
    model, groupings = fit.model, list(_groupings(fit.model))
    flat = fit.posterior.draws.parameters.reshape(model.parameters, -1)
    replicates = min(_MOST_REPLICATES, max(_FEWEST_REPLICATES, _REPLICATE_WORK // len(model.trials)))
    replicated = _replicated(fit, groupings, flat[:, np.linspace(0, flat.shape[1] - 1, replicates).astype(int)])
    observed = (
        np.concatenate([np.bincount(group, counts, len(names)) for names, group in groupings])
        for counts in (model.trials, model.events)
    )
    groups, labels = [], [label for names, _ in groupings for label in names]
    for label, cases, events, counts in zip(labels, *observed, replicated, strict=True):
        if cases:
            lower, upper = np.quantile(counts, [0.025, 0.975], method="inverted_cdf")
            groups.append(
                FitGroup(
                    **label,
                    cases=cases,
                    events=events,
                    expected=counts.mean(),
                    error=counts.std() / np.sqrt(replicates),
                    lower=lower,
                    upper=upper,
                    outside=not lower <= events <= upper,
                )
            )
    return FitAnswer.of(groups)
