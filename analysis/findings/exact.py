"""The check that keeps a verdict from being firmer than few events allow, and the exact test across clusters."""

import numpy as np

from analysis.findings.comparisons import Comparison
from analysis.inference.counts import fisher_tails, stratified_tails
from analysis.inference.exact import ScoreTest
from analysis.inference.likelihood import Array, columns_of, distinct_rows
from analysis.model import weighted
from analysis.model.model import Model
from analysis.model.priors import loose_sd
from analysis.results.schema.findings import AcrossClusters, ExactCheck, Verdict

_BANDS = 5  # of a number that the focus interacts with
_MOST_WEIGHT = 10  # times the least


def _weightings(model: Model, name: str, inside: Array, others: Array) -> list[Array]:
    """The first group's indicator and, with interactions, the same weighted to test the gap averaged over all cases.

    The plain one is the stronger test of a constant gap, but it counts most the strata where the groups are even, and
    a finding averages over all cases. The weights do not involve the outcome.
    """
    partners = model.design.partners(name)
    if not partners:
        return [inside.astype(float)]
    keys = [
        model.values[one]
        if model.design.predictors[one].levels
        else weighted.bands(model.values[one], model.trials, _BANDS)
        for one in partners
    ]
    stratum = distinct_rows(keys, len(inside))[1]
    everyone, first, second = (np.bincount(stratum, model.trials * rows) for rows in (1, inside, others))
    weights = everyone * (1 / np.maximum(first, 1) + 1 / np.maximum(second, 1))
    return [inside.astype(float), inside * np.minimum(weights / weights.min(), _MOST_WEIGHT)[stratum]]


def _least_step(column: Array, comparison: Comparison) -> float:
    """What the correction for continuity is half of."""
    return 1.0 if comparison.names else float(np.diff(np.unique(column)).min())


def exact_checks(model: Model, comparisons: list[Comparison], signs: list[int]) -> list[ExactCheck]:
    """Each tests that the focus makes no difference, among the cases of the two groups, given the controls."""
    name = comparisons[0].variable
    values, controls = model.values[name], np.flatnonzero(~model.design.involving(name))
    data, prior_sd = model.data.with_matrix(columns_of(model.data.X, controls)), loose_sd(model.design)[controls]
    tests: dict[bytes, ScoreTest] = {}

    def check(comparison: Comparison, sign: int) -> ExactCheck:
        test = "saddlepoint"
        if comparison.names and len(controls) == 1:
            first, second = comparison.counts(model)
            test, lean = "fisher", first[0] * second[1] - second[0] * first[1] + 0.0
            p = fisher_tails(first, second).two_sided
        else:
            inside, others = comparison.members(values)
            rows = inside | others if comparison.names else np.ones(len(values), bool)
            columns = _weightings(model, name, inside, others) if comparison.names else [values]
            # Every comparison with the rest has the same cases, and so the same model of no difference.
            if (key := np.packbits(rows).tobytes()) not in tests:
                tests.clear()
                tests[key] = ScoreTest(data if rows.all() else data.rows(rows), prior_sd)
            tested = [tests[key](column[rows], _least_step(column, comparison)) for column in columns]
            lean, p = min(tested, key=lambda one: (one[0] * sign <= 0, one[1]))
            p = min(1.0, p * len(tested))  # Bonferroni's price for the choice
            p = float(f"{p:.2g}")  # all that the approximation supports, and more would be an equation in a small group
        agrees = lean * sign > 0
        return ExactCheck(allows=Verdict.of_p(p, agrees), test=test, p=p, agrees=agrees)

    return [check(*pair) for pair in zip(comparisons, signs, strict=True)]


def across_clusters(model: Model, comparison: Comparison) -> AcrossClusters | None:
    if not model.clusters:
        return None
    sides, index = comparison.members(model.values[comparison.variable]), model.clusters.index
    counts = np.array(
        [[np.bincount(index, column * side) for column in (model.events, model.trials)] for side in sides]
    )
    events, cases = counts.sum(axis=0)
    telling = counts[:, 1].all(axis=0) & (events > 0) & (events < cases)
    if not telling.any():
        return None
    tails = stratified_tails(counts[..., telling].astype(int).transpose(2, 0, 1).tolist())
    direction = "higher" if tails.higher else "lower"
    return AcrossClusters(
        clusters=telling.sum(), direction=direction, one_sided_p=tails.one_sided, two_sided_p=tails.two_sided
    )
