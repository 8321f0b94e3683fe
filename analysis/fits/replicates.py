"""Data sets drawn afresh from a posterior, as totals of events by group."""

import numpy as np
from scipy.special import expit

from analysis.fits.fit import Grouping, Prediction
from analysis.fits.summaries import TAIL
from analysis.inference.likelihood import Array, summed
from analysis.model.model import Model

_WORK, _FEWEST, _MOST = 4_000_000, 400, 4_000
# Up to this many cases a row, a uniform draw for each is quicker than a binomial one.
_ONE_BY_ONE = 6


def predictions(model: Model, draws: Array, groupings: list[Grouping], rng: np.random.Generator) -> list[Prediction]:
    """From draws of the coefficients, shaped (column, draw)."""
    count = min(_MOST, max(_FEWEST, _WORK // len(model.trials)))
    points = draws[:, np.linspace(0, draws.shape[1] - 1, count).astype(int)]
    return [
        Prediction(one.mean(), one.std() / np.sqrt(count), *np.quantile(one, [TAIL, 1 - TAIL], method="inverted_cdf"))
        for one in _events(model, points, groupings, int(rng.integers(2**63)))
    ]


def _events(model: Model, points: Array, groupings: list[Grouping], seed: int) -> Array:
    """Shaped (group, replicate), of a data set drawn at each point."""
    starts = np.cumsum([0, *(grouping.groups for grouping in groupings)])

    def of_rows(rows: slice) -> tuple[Array]:
        rng, trials, eta = np.random.default_rng([seed, rows.start]), model.trials[rows], model.data.X[rows] @ points
        cases = np.arange(len(trials))
        if trials.mean() <= _ONE_BY_ONE:
            cases = np.repeat(cases, trials.astype(int))
            with np.errstate(over="ignore"):
                one_in = 1 + np.exp(np.negative(eta, dtype=np.float32))[cases]
            events = np.less(rng.random(one_in.shape, np.float32), 1 / one_in, out=one_in)
        else:
            events = rng.binomial(trials[:, None].astype(np.int64), expit(eta)).astype(float)
        member = np.zeros((starts[-1], len(cases)), events.dtype)
        for start, grouping in zip(starts, groupings, strict=False):
            member[start + grouping.group[rows][cases], np.arange(len(cases))] = 1
        return ((member @ events).astype(float),)

    return summed(of_rows, len(model.trials), points.shape[1] // 4)[0]
