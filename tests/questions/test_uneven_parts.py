"""Shares whose parts differ by more than chance."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from calibration.questions import parts_study
from scipy import stats
from support import record, table, words

import analysis

DAYS = [15, 45, 20, 33, 18, 36, 24, 25] * 5


def fit(counts, sizes, shares=0.3):
    return analysis.fit(**parts_study(counts, np.broadcast_to(sizes, len(counts)), shares))


def first(results):
    return results.typed.details["shares"].findings[0]


def overall(results, quantity):
    (one,) = (one for one in results.typed.estimates if (one.quantity, one.at) == (quantity, {"group": "a"}))
    return one


def answers(results):
    return dict(row.values() for row in table(results, "objections"))


def test_equal_parts_get_the_f_test_of_a_quasi_binomial_model():
    found, outcomes = first(fit(DAYS, 100)), np.column_stack([DAYS, 100 - np.array(DAYS)])
    model = sm.GLM(outcomes, np.ones(40), sm.families.Binomial()).fit()
    scale = model.pearson_chi2 / 39
    drop = 2 * (model.llf - stats.binom.logpmf(DAYS, 100, 0.3).sum())
    assert found.uneven.design_effect == pytest.approx(scale)
    assert found.p_value == pytest.approx(stats.f.sf(drop / scale, 1, 39))
    assert found.p_value == pytest.approx(stats.ttest_1samp(DAYS, 30).pvalue, rel=0.15)
    assert found.two_sided_p == pytest.approx(stats.binomtest(1_080, 4_000, 0.3).pvalue)


def test_the_page_says_that_the_parts_differ_and_what_that_leaves():
    results = fit(DAYS, 100)
    assert words(results, "headline").endswith("were under- or over-represented overall.")
    assert (
        "Their share differs by “part”, more than chance would usually make it (p < 0.001). So the cases are not one "
        "random draw, and standard deviations overstate the evidence. With that variation allowed for, no overall "
        "disparity is established. One is established in some part taken alone."
    ) in words(results, "lead")
    assert answers(results)["Could it be chance?"].startswith("Yes: p = 0.0")
    assert answers(results)["Could it be chance?"].endswith("allowing for the variation by “part”.")
    assert "Apart from the variation by “part”, they treat" in words(results, "limits")


@pytest.mark.parametrize("counts", [[50, 130], [20, 150], [40, 170, 90], [30, 160, 170, 165], [5, 170, 160, 165, 150]])
def test_a_huge_shortfall_in_each_of_a_few_parts_stays_a_finding(counts):
    results = fit(counts, 1_000)
    assert first(results).uneven and first(results).conclusion == "lower"
    assert "The finding stands with that variation allowed for." in words(results, "lead")


def test_a_shortfall_in_one_part_of_two_is_no_overall_finding():
    assert first(fit([100, 295], 1_000)).conclusion is None


def test_parts_that_are_alike_leave_the_exact_test_and_its_words():
    results, test = fit([24, 22, 25], 100), stats.binomtest(71, 300, 0.3)
    assert (first(results).uneven, first(results).p_value) == (None, pytest.approx(test.pvalue))
    assert overall(results, "share").span[::2] == pytest.approx(tuple(test.proportion_ci()))
    assert "variation" not in words(results, "lead") + words(results, "limits") + str(answers(results))


def test_parts_that_differ_only_as_their_populations_do_are_alike():
    assert first(fit([80, 450, 170], 1_000, [0.1, 0.5, 0.2])).uneven is None


@pytest.mark.parametrize("seed", range(3))
def test_every_overall_interval_agrees_with_the_p_value(seed):
    rng, uneven = np.random.default_rng(seed), 0
    for parts in (2, 2, 3, 3, 5, 5, 12, 12):
        sizes, shares = rng.integers(50, 2_000, parts), rng.uniform(0.1, 0.6, parts)
        results = fit(rng.binomial(sizes, shares * rng.uniform(0.2, 1.1) * rng.uniform(0.6, 1.4, parts)), sizes, shares)
        found = first(results)
        side = {None: 0, "lower": -1, "higher": 1}[found.conclusion]
        disparity, ratio = overall(results, "absolute_disparity"), overall(results, "risk_ratio")
        assert (disparity.lower > 0) - (disparity.upper < 0) == side == (ratio.lower > 1) - (ratio.upper < 1)
        uneven += bool(found.uneven)
    assert uneven > 4


@pytest.mark.parametrize(("counts", "size"), [(DAYS, 100), ([50, 130], 1_000)])
def test_a_population_at_the_intervals_limit_has_a_p_value_of_five_per_cent(counts, size):
    limit = overall(fit(counts, size), "share").upper
    assert first(fit(counts, size, limit)).p_value == pytest.approx(0.05)


def test_a_rate_by_head_is_widened_too():
    given = parts_study(DAYS, [100] * 40, 0.3)
    given["study"]["shares"]["population"] = {"a": 30_000, "b": 70_000}
    results = analysis.fit(**given)
    share = record(results, "share", "exact", "shares", group="a")
    assert overall(results, "rate_by_head").upper == pytest.approx(1_000 * share["upper"] * 4_000 / 30_000)


def test_unknowns_are_counted_against_the_finding_with_the_variation_allowed_for():
    given = parts_study(DAYS, [100] * 40, 0.31)
    assert first(analysis.fit(**given)).established
    given["cases"] = pd.concat([given["cases"], pd.DataFrame({"group": [None], "part": "p0", "n": 70})])
    assert stats.binomtest(1_150, 4_070, 0.31).pvalue < 0.001
    assert answers(analysis.fit(**given))["Could those of unknown group change it?"] == "Yes. The 70 could undo it."


@pytest.mark.parametrize(
    ("counts", "sizes"),
    [([0, 500], 500), ([0, 0], 50), ([1, 0, 1], 1), ([0, 1], [10**9, 1]), ([10**10, 2 * 10**10], 10**11)],
)
def test_extreme_counts_give_a_page(counts, sizes):
    results = fit(counts, sizes)
    lower, share, upper = overall(results, "share").span
    assert 0 <= lower <= share <= upper <= 1
    assert table(results, "shares") and table(results, "ratios")
