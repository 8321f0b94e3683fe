"""‘The model does not fit’: posterior predictive checks, and how far the groups overlap."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from analysis.design import Model
from analysis.estimates.sampled import Posterior
from analysis.estimates.summaries import Record
from analysis.inference.likelihood import Array, Binomial, find_mode, row_blocks

BANDS = 5
_REPLICATE_WORK = 4_000_000
_MOST_CELLS = 60


def _bands(risk: Array, trials: Array) -> Array:
    """Up to five bands of about equal size, from low risk to high. Cases of equal risk stay together."""
    _, rank = np.unique(risk.round(9), return_inverse=True)
    sizes = np.bincount(rank, trials)
    band = (BANDS * (np.cumsum(sizes) - sizes / 2) / sizes.sum()).astype(int)
    return np.unique(band, return_inverse=True)[1][rank]


def _groupings(model: Model, risk: Array) -> list[tuple[list[Record], Array]]:
    """Ways to group the rows: by the cells of the focus variables, and by band of fitted risk."""
    design, groupings = model.design, []
    crossable = np.prod([float(len(design.predictors[name].levels)) for name in model.varying]) <= _MOST_CELLS
    for names in [model.varying] if crossable and model.varying else [[name] for name in model.varying]:
        shape = [len(design.predictors[name].levels) for name in names]
        labels: list[Record] = [
            {"at": design.named(dict(zip(names, cell, strict=True)))} for cell in np.ndindex(*shape)
        ]
        groupings.append((labels, np.ravel_multi_index([model.values[name] for name in names], shape)))
    bands = _bands(risk, model.trials)
    return [*groupings, ([{"band": band + 1} for band in range(bands.max() + 1)], bands)]


def predictive_checks(posterior: Posterior, centre: Array, rng: np.random.Generator) -> list[Record]:
    """Events observed in each group, against those in data sets replicated from the posterior."""
    model = posterior.model
    X, rows = model.joint_data.X, len(model.trials)
    groupings = _groupings(model, model.data.X @ centre)
    member = sparse.vstack(
        [
            sparse.csr_array((np.ones(rows), (group, np.arange(rows))), (len(labels), rows))
            for labels, group in groupings
        ],
        format="csc",
    )
    flat = posterior.parameters.reshape(len(posterior.parameters), -1)
    points = flat[:, np.linspace(0, flat.shape[1] - 1, int(np.clip(_REPLICATE_WORK // rows, 400, 4_000))).astype(int)]
    replicated = np.zeros((member.shape[0], points.shape[1]))
    for block in row_blocks(rows, 16):
        chance, trials = expit(X[block] @ points), model.trials[block, None].astype(np.int64)
        events = rng.random(chance.shape) < chance if (trials == 1).all() else rng.binomial(trials, chance)
        replicated += member[:, block] @ events
    checks = []
    labels = [label for grouping, _ in groupings for label in grouping]
    for label, cases, events, counts in zip(
        labels, member @ model.trials, member @ model.events, replicated, strict=True
    ):
        if cases:
            lower, upper = np.quantile(counts, [0.025, 0.975], method="inverted_cdf")
            checks.append(
                label
                | {"cases": int(cases), "events": int(events), "expected": float(counts.mean())}
                | {"error": float(counts.std() / np.sqrt(len(counts))), "lower": int(lower), "upper": int(upper)}
                | {"outside": not lower <= events <= upper}
            )
    return checks


def overlap(model: Model, name: str, centre: Array) -> Record:
    """The groups compared within bands of risk, and the share of cases for whom each level is a stretch."""
    design, predictor = model.design, model.design.predictors[name]
    others = np.array([name not in column.term.variables for column in design.columns])
    common = model.values | {name: np.full_like(model.values[name], predictor.held)}
    bands, group = _bands(design.matrix(common, len(model.trials)) @ centre, model.trials), model.values[name]
    shape = (bands.max() + 1, len(predictor.levels))
    cases, events = (
        np.bincount(bands * shape[1] + group, counts, shape[0] * shape[1]).astype(int).reshape(shape).tolist()
        for counts in (model.trials, model.events)
    )
    X, total = model.data.X[:, others], model.trials.sum()
    precision, extrapolated = np.diag(design.prior_sd[others] ** -2), []
    for level in range(shape[1]):
        members = model.trials * (group == level)
        propensity = expit(X @ find_mode(Binomial(X, members, model.trials), precision, tolerance=0.01).beta)
        rare = min(0.05, members.sum() / total / 4)
        extrapolated.append({"threshold": float(rare), "share": float(model.trials @ (propensity < rare) / total)})
    return {"cases": cases, "events": events, "extrapolated": extrapolated}
