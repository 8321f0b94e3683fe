"""Which clusters stand out, and whether they differ at all.

A flag names a real person, so it rests on a test whose error rate is known, and not on a shrunk estimate. Each
cluster gets a score test against a model in which all clusters are alike, with saddlepoint tails, and Holm's correction
covers every test together. The model for a gap lets each cluster keep its own rate.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import gammaincc, ndtr, ndtri

from analysis import policy
from analysis.findings.comparisons import Comparison
from analysis.fits.normal import Normal
from analysis.inference.counts import fisher_tails
from analysis.inference.exact import ScoreTest, holm
from analysis.inference.likelihood import Array
from analysis.model.model import Model
from analysis.model.priors import loose_sd
from analysis.questions.regression.description import withheld_groups
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.findings import Verdict
from analysis.results.schema.units import Spreading, Standing

# Nearer than this many SDs, no test could survive the correction, and the normal tail will do.
_WORTH_A_SADDLEPOINT = 2.0
# Of each cluster's own rate in the model for a gap: wide, so that it is hardly shrunk.
_OWN_RATE_SD = 3.0
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True)
class _Tests:
    """One for each cluster. Where `informed` is false, the rest means nothing."""

    comparison: Comparison | None
    informed: Array
    excess: Array
    error: Array
    p: Array
    spread_p: float

    @classmethod
    def of(cls, model: Model, test: ScoreTest, column: Array, step: float, comparison: Comparison | None) -> "_Tests":
        assert model.clusters
        index, count = model.clusters.index, model.clusters.count
        columns = sparse.csc_array((column, (np.arange(len(index)), index)), (len(index), count))
        score, variance, unadjusted, fourth = test.moments(columns)
        informed = variance > _LEAST_VARIANCE
        sd, p = np.sqrt(variance.clip(_LEAST_VARIANCE)), np.ones(count)
        p[informed] = 2 * ndtr(-np.abs(score / sd)[informed])
        for cluster in np.flatnonzero(informed & (np.abs(score) > _WORTH_A_SADDLEPOINT * sd)):
            p[cluster] = test(column * (index == cluster), step)[1]
        # Pearson's statistic, referred to the gamma distribution with its own mean and variance.
        score, variance, unadjusted, fourth, whole = (
            *(x[informed] for x in (score, variance, unadjusted, fourth)),
            score,
        )
        mean = (variance / unadjusted).sum()
        spread = max(2 * mean + (fourth / unadjusted**2).sum(), mean)
        pearson = (score**2 / unadjusted).sum()
        spread_p = float(gammaincc(mean**2 / spread, pearson * mean / spread)) if informed.sum() > 1 else 1.0
        size = np.bincount(index, model.trials * column**2).clip(_LEAST_VARIANCE)
        return cls(comparison, informed, whole / size, sd / size, p, spread_p)


def spreads(guarded: Model, comparisons: list[Comparison], names: list[str], listed: Array) -> list[Spreading]:
    alike = replace(guarded, design=guarded.design.without_cluster_means(), varying=())
    families = [_Tests.of(alike, ScoreTest(alike.data, loose_sd(alike.design)), np.ones(len(alike.trials)), 1, None)]
    families += [one for one in _gap_tests(alike, comparisons) if one.informed.sum() > 1]
    tested = np.array([one.informed for one in families])
    corrected = np.ones(tested.shape)
    corrected[tested] = holm(np.array([one.p for one in families])[tested].tolist())
    rate = guarded.events.sum() / guarded.trials.sum()
    unit_sd, reach = math.sqrt(rate * (1 - rate)), -float(ndtri(policy.FLAG_P / 2 / max(1, tested.sum())))
    found = []
    for tests, own_p in zip(families, corrected, strict=True):
        p = min(1.0, 2 * min(len(families) * tests.spread_p, own_p.min()))
        hidden = _too_few(guarded, tests.comparison, listed)
        standings = [
            one.without_counts() if hidden[c] else one
            for c in np.flatnonzero(listed).tolist()
            for one in [_standing(guarded, tests, c, names[c], own_p[c], unit_sd)]
        ]
        gap = tests.comparison and Contrast(**tests.comparison.difference().identity)
        found.append(Spreading(gap=gap, p=p, verdict=Verdict.of_p(p), funnel=reach * unit_sd, standings=standings))
    return found


def _too_few(model: Model, comparison: Comparison | None, listed: Array) -> Array:
    """Marks the clusters whose counts by group would give away a few people's outcomes, alone or by subtraction."""
    assert model.clusters
    hidden = ~listed
    for members in comparison.members(model.values[comparison.variable]) if comparison and comparison.names else ():
        sizes = np.bincount(model.clusters.index, model.trials * members)
        hidden = hidden | withheld_groups(sizes)
    return hidden


def _gap_tests(alike: Model, comparisons: list[Comparison]) -> list[_Tests]:
    assert alike.clusters
    if not comparisons:
        return []
    index, start = alike.clusters.index, np.zeros(alike.design.width)
    eta = alike.joint_data.X @ Normal.of(alike, np.array([_OWN_RATE_SD]), start, tolerance=1e-7).mode
    weights = alike.data.residuals_and_weights(eta)[1]
    # What fitting its cluster's own rate takes from each case's variance.
    leverage = weights / alike.trials / (np.bincount(index, weights) + _OWN_RATE_SD**-2)[index]
    test, found = ScoreTest(alike.data, loose_sd(alike.design), eta, leverage), []
    for comparison in comparisons:
        values = alike.values[comparison.variable]
        first, second = comparison.members(values)
        column, inside = (first * 1.0, first | second) if comparison.names else (values, np.ones(len(values), bool))
        centre = np.bincount(index, weights * inside * column) / np.bincount(index, weights * inside).clip(1e-300)
        step = 1.0 if comparison.names else float(np.diff(np.unique(values)).min())
        found.append(_Tests.of(alike, test, (column - centre[index]) * inside, step, comparison))
    return found


def _standing(model: Model, tests: _Tests, cluster: int, name: str, p: float, unit_sd: float) -> Standing:
    assert model.clusters
    own, comparison, informed = model.clusters.index == cluster, tests.comparison, tests.informed[cluster]
    groups = [(int(model.events @ own), int(model.trials @ own))]
    if comparison and comparison.names:
        groups = list(comparison.counts(model, own))
    tails = fisher_tails(*groups) if groups[1:] and informed else None
    return Standing(
        name=name,
        events=[events for events, _ in groups],
        cases=[cases for _, cases in groups],
        excess=tests.excess[cluster] if informed else None,
        effective_cases=(unit_sd / tests.error[cluster]) ** 2 if informed else None,
        p=p if informed else None,
        flagged=None if p >= policy.FLAG_P else "higher" if tests.excess[cluster] > 0 else "lower",
        one_sided_p=tails and tails.one_sided,
        two_sided_p=tails and tails.two_sided,
    )
