"""The check that keeps a verdict from being firmer than few events allow."""

import numpy as np

from analysis.estimates.findings.comparisons import Comparison
from analysis.inference.exact import ScoreTest, fisher_exact
from analysis.model.model import Model
from analysis.model.priors import loose_sd
from analysis.results.schema.findings import ExactCheck, Verdict


def exact_checks(model: Model, comparisons: list[Comparison], signs: list[int]) -> list[ExactCheck]:
    """Each tests that the focus makes no difference, among the cases of the two groups, given the controls."""
    name = comparisons[0].variable
    values, controls = model.values[name], ~model.design.involving(name)
    data, prior_sd = model.data.with_matrix(model.data.X[:, controls]), loose_sd(model.design)[controls]
    tests: dict[bytes, ScoreTest] = {}

    def check(comparison: Comparison, sign: int) -> ExactCheck:
        test = "saddlepoint"
        if comparison.names and controls.sum() == 1:
            first, second = comparison.counts(model)
            test, lean, p = "fisher", first[0] * second[1] - second[0] * first[1] + 0.0, fisher_exact(first, second)
        else:
            inside, others = comparison.members(values)
            rows = inside | others if comparison.names else np.ones(len(values), bool)
            column = inside.astype(float) if comparison.names else values
            # Every comparison with the rest has the same cases, and so the same model of no difference.
            if (key := np.packbits(rows).tobytes()) not in tests:
                tests.clear()
                tests[key] = ScoreTest(data if rows.all() else data.rows(rows), prior_sd)
            lean, p = tests[key](column[rows], np.diff(np.unique(column)).min())
            p = float(f"{p:.2g}")  # all that the approximation supports, and more would be an equation in a small group
        agrees = lean * sign > 0
        return ExactCheck(allows=Verdict.of_p(p, agrees), test=test, p=p, agrees=agrees)

    return [check(*pair) for pair in zip(comparisons, signs, strict=True)]
