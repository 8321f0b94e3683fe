"""‘The model does not fit’: predictive checks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis import policy
from analysis.findings.guarded import GuardedFit
from analysis.fits.fit import Grouping
from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.challenges import FitAnswer, FitGroup

RISK_BANDS = 5
_MOST_CELLS = 60


def risk_bands(model: Model, X: Array) -> Array:
    return weighted.bands((X @ model.mode.beta).round(9), model.trials, RISK_BANDS)


def _groupings(model: Model) -> Iterator[tuple[list[dict[str, Any]], Array]]:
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


def answer(fit: GuardedFit) -> FitAnswer:
    """Events observed in each group, against those that the fit predicts."""
    log.info("%s: checking the fit", fit.analysis)
    model, groupings = fit.model, list(_groupings(fit.model))
    predictions = fit.posterior.predicted_events(
        [Grouping(len(names), group) for names, group in groupings], fit.stream("replicates")
    )
    observed = (
        np.concatenate([np.bincount(group, counts, len(names)) for names, group in groupings])
        for counts in (model.trials, model.events)
    )
    labels = [label for names, _ in groupings for label in names]
    return FitAnswer.of(
        [
            FitGroup(**label, **one._asdict(), cases=cases, events=events, outside=not one.lower <= events <= one.upper)
            for label, cases, events, one in zip(labels, *observed, predictions, strict=True)
            if cases
        ]
    )
