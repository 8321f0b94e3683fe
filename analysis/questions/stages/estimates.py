"""The chance of passing every stage, and each stage's part in the gap between two groups.

With every case of the first stage given level l, the chance of passing all the stages is the mean of Π_k p_k(l, x).
A later stage's controls may be recorded only for those who reach it, so that mean is taken as Π_k r_k(l), where

    r_k(l) = Σ w_i p_k(l, x_i) / Σ w_i   over the cases of stage k,        w_i = Π_{j<k} p_j(l, x_i) / p_j(own, x_i).

The weights turn those who did reach stage k into those who would have (Robins 1986). The stages' likelihoods and
priors are separate, so their draws are independent and may be paired in any way.

To split the gap, the second group is given the first one's rates one stage at a time, in order.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from analysis.cases.clean.selection import Cases
from analysis.findings.comparisons import Comparison
from analysis.fits.fit import Fit, stream
from analysis.fits.quantities import Quantity, Recorder
from analysis.fits.summaries import from_draws
from analysis.inference.diagnostics import error_of_mean
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array, distinct_rows, row_blocks
from analysis.model.stated import values_of
from analysis.results.schema.estimates import Estimate, Figures
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.stages import STAGE
from analysis.study.text import fold

# Probabilities to compute, which sets the draws for each chain within these bounds.
_WORK, _FEWEST_DRAWS, _MOST_DRAWS = 100_000_000, 8, 500


@dataclass(frozen=True)
class Stage:
    name: str
    cases: Cases
    posterior: Fit

    def level(self, focus: str, name: str) -> int | None:
        predictor = self.posterior.model.design.predictors.get(focus)
        levels = [fold(level) for level in predictor.levels] if predictor else []
        return levels.index(fold(name)) if fold(name) in levels else None

    def draws(self, focus: str, names: list[str], per_chain: int, seed: int) -> Array:
        """Of its coefficients, shaped (column, draw), for comparing these levels."""
        first, *others = (self.level(focus, name) or 0 for name in names)
        gaps = [Comparison.of(self.posterior.model, focus, first, other).difference() for other in others]
        draws = self.posterior.simulated(gaps, per_chain, stream(seed, self.name, "stages"))
        return draws.reshape(len(draws), -1)


def stage_rates(stages: list[Stage], focus: str, levels: list[str], seed: int) -> Array:
    """r_k(l), shaped (stage, level, chain, draw)."""
    patterns = [_patterns(stages[: count + 1]) for count in range(len(stages))]
    work = (len(levels) + 1) * CHAINS * sum(len(counts) * len(values) for values, _, counts in patterns)
    length = min(_MOST_DRAWS, max(_FEWEST_DRAWS, _WORK // work))
    points = [stage.draws(focus, levels, length, seed) for stage in stages]
    rates = np.zeros((len(stages), len(levels), CHAINS * length))
    for last, (values, counted, counts) in enumerate(patterns):
        totals = np.zeros_like(rates[last])
        for rows in row_blocks(len(counts), CHAINS * length // 16):

            def chances(stage: int, level: str | None, values: list = values, rows: slice = rows) -> Array:
                own = {name: column[rows] for name, column in values[stage].items()}
                if level is not None:
                    own[focus] = np.full_like(own[focus], stages[stage].level(focus, level))
                return expit(stages[stage].posterior.model.design.matrix(own, len(own[focus])) @ points[stage])

            as_they_were = [chances(stage, None) for stage in range(last)]
            for index, level in enumerate(levels):
                weights = counts[rows, None]
                for stage, own_chances in enumerate(as_they_were):
                    weights = weights * np.where(counted[stage][rows, None], chances(stage, level) / own_chances, 1)
                rates[last, index] += (weights * chances(last, level)).sum(axis=0)
                totals[index] += weights.sum(axis=0)
        rates[last] /= totals
    return rates.reshape(len(stages), len(levels), CHAINS, length).clip(1e-300, 1 - 1e-16)


def _patterns(stages: list[Stage]) -> tuple[list[dict[str, Array]], list[Array], Array]:
    """The last stage's distinct cases: their values at each stage, whether each stage counted them, and their number.

    A case that an earlier stage dropped for a missing value takes no weight from it.
    """
    rows, values, counted = stages[-1].cases.rows, [], []
    for stage in stages:
        entries = np.searchsorted(stage.cases.rows, rows).clip(max=len(stage.cases.rows) - 1)
        counted.append(stage.cases.rows[entries] == rows)
        own = values_of(stage.posterior.model.design.predictors, stage.cases)
        values.append({name: column[entries] for name, column in own.items()})
    first, group = distinct_rows([*counted, *(column for own in values for column in own.values())], len(rows))
    values = [{name: column[first] for name, column in own.items()} for own in values]
    return values, [marks[first] for marks in counted], np.bincount(group, stages[-1].cases.counts)


def level_records(rates: Array, stages: list[str], focus: str, level: str, record: Recorder) -> Iterator[Estimate]:
    """From one level's rates, shaped (stage, chain, draw)."""
    passing = logit(np.cumprod(rates, axis=0).clip(1e-300))
    about = [Quantity(Kind.PASSING_RATE, focus, {focus: level, STAGE: stage}) for stage in stages]
    for one, draws in [
        *zip(about, passing, strict=True),
        (Quantity(Kind.ADJUSTED_RATE, focus, {focus: level}), passing[-1]),
    ]:
        yield record.one_way(one, Method.GUARDED, from_draws(one.kind, draws)[0])


def pair_records(
    first: Array, second: Array, stages: list[str], pair: Quantity, record: Recorder
) -> Iterator[Estimate]:
    """The difference comes first."""
    steps = np.array([first[:count].prod(axis=0) * second[count:].prod(axis=0) for count in range(len(stages) + 1)])
    whole, steps = steps[-1] - steps[0], steps.clip(1e-300)
    for kind, draws in ((Kind.RISK_DIFFERENCE, whole), (Kind.RISK_RATIO, np.log(steps[-1] / steps[0]))):
        yield from record(Quantity(kind, pair.term, pair.at, pair.versus), Method.GUARDED, from_draws(kind, draws)[0])
    for stage, part in zip(stages, np.diff(steps, axis=0), strict=True):
        for figures in (from_draws(Kind.STAGE_CONTRIBUTION, part)[0], _share(part, whole)):
            about = Quantity(figures.quantity, pair.term, pair.at | {STAGE: stage}, pair.versus)
            yield record.one_way(about, Method.GUARDED, figures)


def _share(part: Array, whole: Array) -> Figures:
    """The estimate is a ratio of means, so that the shares add up to 1. The ratio itself has no mean."""
    spread, share = from_draws(Kind.STAGE_SHARE, part / whole)[0], part.mean() / whole.mean()
    errors = {name: spread.error_of(name) for name in ("lower", "upper")}
    errors["estimate"] = error_of_mean(part - share * whole) / abs(whole.mean())
    return Figures(quantity=Kind.STAGE_SHARE, estimate=share, lower=spread.lower, upper=spread.upper, mcse=errors)
