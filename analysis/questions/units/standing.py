"""Which clusters stand out, and whether they differ at all.

A flag names a real person, so it rests on tests whose error rate is known, and not on a shrunk estimate. Each cluster's
rate, and each of its gaps, gets a score test against a model that holds all that is innocent (see `nulls`).

1. Each cluster weighs the controls in its own way, by as much as the cases show they do. For a gap there is a floor
   to that, since one cluster may be alone in it. For a rate, a floor would excuse any with an unusual mix of cases.
2. A rate is also tested with all weighing them alike: it must differ on the cases that the cluster did have.
3. One that stands out pulls the average away from everyone else, so the others are tested again without it.

The weakest test decides. Holm's correction covers every cluster's rate and gaps together.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from analysis import policy
from analysis.findings.comparisons import Comparison
from analysis.inference.counts import fisher_tails
from analysis.inference.exact import holm
from analysis.inference.likelihood import Array
from analysis.model.model import Model
from analysis.questions.units import nulls
from analysis.questions.units.mixed import MixedFit
from analysis.questions.units.scores import Scores, scores
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.findings import Verdict
from analysis.results.schema.units import Spreading, Standing

_FIRST_GUESS_OF_SD = 0.3


def spreads(guarded: Model, comparisons: list[Comparison], names: list[str], listed: Array) -> list[Spreading]:
    families: dict[Comparison | None, Scores] = {None: _tested(nulls.for_rates(guarded, comparisons))}
    for pair in comparisons:
        if (gaps := _tested(nulls.for_gap(guarded, pair))).informed.sum() > 1:
            families[pair] = gaps
    informed = np.array([one.informed for one in families.values()])
    corrected = _corrected(np.array([one.p for one in families.values()]), informed)

    rate = guarded.events.sum() / guarded.trials.sum()
    unit_sd = math.sqrt(rate * (1 - rate))
    sds_to_flag = -float(ndtri(policy.FLAG_P / 2 / max(1, informed.sum())))
    found = []
    for (comparison, tests), own_p in zip(families.items(), corrected, strict=True):
        standings = [
            _standing(guarded, comparison, tests, cluster, names[cluster], own_p[cluster], unit_sd)
            for cluster in np.flatnonzero(listed).tolist()
        ]
        # The better of two tests, at twice its p-value: that of their spread, and that of the furthest.
        p = min(1.0, 2 * len(families) * tests.spread_p, 2 * own_p.min())
        gap = comparison and Contrast(**comparison.difference().identity)
        funnel = sds_to_flag * unit_sd
        found.append(Spreading(gap=gap, p=p, verdict=Verdict.of_p(p), funnel=funnel, standings=standings))
    return found


def _corrected(p: Array, informed: Array) -> Array:
    corrected = np.ones(p.shape)
    corrected[informed] = holm(p[informed].tolist())
    return corrected


def _tested(null: nulls.Null) -> Scores:
    alike = MixedFit.of(null.cases, np.tile(null.own_sd, (null.cases.count, 1)))
    fits = [_weighing_in_their_own_ways(alike, null), *([alike] if null.alike_too else [])]
    tests, set_aside = _weakest(fits, null.step), np.zeros(null.cases.count, bool)
    while True:
        standing_out = (_corrected(tests.p, tests.informed) < policy.FLAG_P) & ~set_aside
        furthest = _furthest(tests.z * standing_out)
        if not (standing_out & ~furthest).any():
            return replace(tests, excess=tests.excess / null.scale, error=tests.error / null.scale)
        set_aside |= furthest
        fits = [fit.with_sd(_freeing(fit.own_sd, set_aside)).at_mode() for fit in fits]
        among_the_rest = _weakest(fits, null.step)
        tests = tests.or_weaker(among_the_rest, among=among_the_rest.informed & ~set_aside)


def _weighing_in_their_own_ways(alike: MixedFit, null: nulls.Null) -> MixedFit:
    """By how much is judged with the tested coefficient free, so that a real excess is not taken for weighing."""
    count, leading = alike.own_sd.shape
    guessed = np.column_stack([alike.own_sd, np.full((count, len(null.terms)), _FIRST_GUESS_OF_SD)])
    free = alike.with_sd(_freeing(guessed, np.ones(count, bool))).with_estimated_sd(null.terms)
    own_sd = np.column_stack([alike.own_sd, free.own_sd[:, leading:].clip(null.least_sd)])
    return free.with_sd(own_sd).at_mode()


def _freeing(own_sd: Array, clusters: Array) -> Array:
    """These clusters get their own coefficient on the tested column."""
    freed = own_sd.copy()
    freed[clusters, 0] = policy.OWN_RATE_SD
    return freed


def _weakest(fits: list[MixedFit], step: float) -> Scores:
    weakest, *others = (scores(fit, step) for fit in fits)
    for other in others:
        weakest = replace(
            weakest.or_weaker(other, among=other.informed),
            informed=weakest.informed & other.informed,
            spread_p=max(weakest.spread_p, other.spread_p),
        )
    return weakest


def _furthest(z: Array) -> Array:
    """Marks the furthest, and those on its side that are at least half as far. Any that it pulls go the other way."""
    peak = z[np.abs(z).argmax()]
    return z * peak >= peak**2 / 2


def _standing(
    model: Model, comparison: Comparison | None, tests: Scores, cluster: int, name: str, p: float, unit_sd: float
) -> Standing:
    assert model.clusters
    own, informed = model.clusters.index == cluster, tests.informed[cluster]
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
