import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from support import SIGMAS, SIMULATED_VARIABLES, agrees, counted, csv_text, details, fit, record, simulated, words

from analysis.cases.selection import select_all
from analysis.cases.source import load_source
from analysis.design import build_model
from analysis.estimates.challenges import counts
from analysis.estimates.challenges.omitted import e_value
from analysis.estimates.quantities import odds_ratios
from analysis.estimates.sampled import refit
from analysis.study.loader import load_study

FOCUS = {"focus": ["group"]}
groups = st.integers(1, 40).flatmap(lambda cases: st.tuples(st.integers(0, cases), st.just(cases)))


def on_grid(folder, cells, sd=2):
    return record(
        fit(folder, counted(cells), {"group": {"type": "category", "prior": sd}}), "odds_ratio", "grid", group="A"
    )


def test_fishers_test_on_a_known_table():
    assert counts.fisher_exact((5, 7), (1, 25)) == pytest.approx(0.00059, abs=5e-6)


@given(groups, groups, st.sampled_from([1, 1, 500]))
def test_fishers_test_equals_scipy(first, second, times):
    first, second = ((events * times, cases * times) for events, cases in (first, second))
    table = [[events, cases - events] for events, cases in (first, second)]
    assert counts.fisher_exact(first, second) == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6, abs=1e-250)


@given(groups, groups, st.integers(0, 4), st.integers(0, 4))
def test_missing_bounds_are_the_extremes_over_every_placement(first, second, events, others):
    first, second = ((had + 1, cases + 1) for had, cases in (first, second))
    ratios = [
        (first[0] + a) / (first[1] + a + b) / ((second[0] + c) / (second[1] + c + d))
        for a, c, b, d in product(range(events + 1), range(events + 1), range(others + 1), range(others + 1))
        if a + c <= events and b + d <= others
    ]
    bounds = counts.missing_bounds(first, second, (events, others))
    assert (bounds.lower, bounds.upper) == pytest.approx((min(ratios), max(ratios)))


def test_the_adverse_share_is_where_the_chi_squared_test_tips():
    share = counts.adverse_assignment((20, 100), (60, 100), (80, 50))["tipping_share"]
    table = [[60, 40 + 50 * share], [20 + 80 * share, 80]]
    assert stats.chi2_contingency(table, correction=False).pvalue == pytest.approx(0.05)


def test_unknowns_count_even_where_keep_dropped_them(tmp_path):
    cells = {"A": (30, 50), "B": (10, 50), "C": (5, 9), "": (4, 10), "?": (1, 3)}
    results = fit(tmp_path, counted(cells), data={"keep": {"group": ["A", "B"]}, "missing": "?"}, main=FOCUS)
    assert record(results, "missing_bounds", group="A")["lower"] == pytest.approx((30 / 58) / (15 / 55))


@given(st.floats(1, 100))
def test_a_confounder_as_strong_as_the_e_value_explains_the_ratio_exactly(ratio):
    assert e_value(ratio) ** 2 / (2 * e_value(ratio) - 1) == pytest.approx(ratio)


def test_the_tipping_point_and_the_curve_agree_with_the_exact_grid(tmp_path):
    cells = {"A": (30, 60), "B": (12, 60)}
    results = fit(tmp_path, counted(cells), main=FOCUS)
    truth = optimize.brentq(lambda sd: on_grid(tmp_path, cells, sd)["lower"] - 1, 0.05, 1, xtol=2e-4)
    assert agrees(record(results, "tipping_point", group="A"), "estimate", truth, 2e-4)
    (prior,) = details(results)["challenges"]["priors"]
    for point in prior["curve"][::3]:
        assert agrees(point, "estimate", on_grid(tmp_path, cells, point["prior_sd"])["estimate"])


def test_the_recoding_is_the_fewest_that_any_choice_achieves(tmp_path):
    results = fit(tmp_path, counted({"A": (20, 30), "B": (9, 45)}), main=FOCUS)
    found = record(results, "recoded_cases", group="A")["estimate"]

    def lowest_limit(recoded):
        choices = ({"A": (20 - lost, 30), "B": (9 + recoded - lost, 45)} for lost in range(recoded + 1))
        return min(on_grid(tmp_path, cells)["lower"] for cells in choices)

    assert lowest_limit(found) <= 1 < lowest_limit(found - 1)
    assert details(results)["findings"][0]["recoded_refit"]["lower"] <= 1


def test_dropping_a_control_equals_declaring_the_smaller_model(tmp_path):
    analyses = {"main": {"terms": list(SIMULATED_VARIABLES), **FOCUS}, "smaller": {"terms": ["group", "age"]}}
    rows = details(fit(tmp_path, csv_text(simulated(5)), SIMULATED_VARIABLES, analyses=analyses))["findings"][0][
        "specifications"
    ]
    by_name = {row["name"]: row for row in rows}
    assert [row["kind"] for row in rows] == ["stated", "no_controls", "without", "without", "analysis"]
    assert agrees(
        by_name["prior"], "estimate", by_name["smaller"]["estimate"], SIGMAS * by_name["smaller"]["mcse"]["estimate"]
    )


def test_the_range_over_clusters_equals_leaving_out_every_one(tmp_path):
    rng, cells = np.random.default_rng(7), {}
    for court in range(11):
        cells |= {(level, court): (int(rng.binomial(30, rate)), 30) for level, rate in [("A", 0.5), ("B", 0.25)]}
    cases = counted(cells, ["group", "court"])
    found = details(fit(tmp_path, cases, main={"cluster": "court", **FOCUS}))["findings"][0]["clusters_left_out"]
    assert found["refitted"] == 6

    study = load_study(tmp_path / "study.yml")
    model = build_model(study, "main", select_all(load_source(study))["main"])
    contrast = odds_ratios(model.design, "group", [(0, 1)])
    every = [
        refit(model.subset(model.cluster != court), contrast, rng, per_chain=300)[0].estimate for court in range(11)
    ]
    assert agrees(found["lowest"], "estimate", min(every))
    assert agrees(found["highest"], "estimate", max(every))


def test_a_few_large_clusters_converge(tmp_path):
    rates = {("A", 1): 260, ("B", 1): 130, ("A", 2): 330, ("B", 2): 240, ("A", 3): 200, ("B", 3): 60}
    results = fit(
        tmp_path,
        counted({cell: (events, 600) for cell, events in rates.items()}, ["group", "court"]),
        main={"cluster": "court", **FOCUS},
    )
    assert details(results)["diagnostics"]["quantity_rhat"] <= 1.01
    assert agrees(record(results, "adjusted_rate", group="A"), "estimate", 790 / 1800, 0.002)
    assert "Few clusters" in words(results, "main-cautions")


def test_no_effect_reads_as_none(tmp_path):
    results = fit(tmp_path, counted({"A": (41, 200), "B": (38, 200)}), main=FOCUS)
    assert "do not establish a difference" in words(results, "main-findings")
    assert "There is no tipping point" in words(results, "main-answer-prior")
    assert record(results, "tipping_point", group="A")["estimate"] is None
    assert (
        record(results, "recoded_cases", group="A")["estimate"],
        record(results, "e_value", group="A")["lower"],
    ) == (0, 1)


def test_simulated_data_with_no_effect_rarely_gives_a_finding(tmp_path):
    rng, verdicts = np.random.default_rng(8), []
    for _ in range(30):
        cells = {level: (int(rng.binomial(150, 0.3)), 150) for level in "AB"}
        verdicts.append(details(fit(tmp_path, counted(cells), main=FOCUS))["findings"][0]["verdict"])
    assert sum(verdict != "inconclusive" for verdict in verdicts) <= stats.binom.ppf(0.999, 30, 0.05)


def test_a_confounded_gap_reads_as_not_established(tmp_path):
    cells = {("A", 1): (240, 400), ("B", 1): (6, 10), ("A", 0): (10, 100), ("B", 0): (49, 490)}
    results = fit(tmp_path, counted(cells, ["group", "severe"]), {"group": "category", "severe": "binary"}, main=FOCUS)
    assert "raw gap is not established" in words(results, "main-findings")
    assert "depends on the model" in words(results, "main-answer-model")
    assert "“B” extrapolates for 41%" in words(results, "main-answer-overlap")
    (severe,) = details(results)["findings"][0]["covariates"]
    assert (severe["group"], severe["outcome"]) == pytest.approx((40, 6))


@pytest.mark.parametrize(("curve", "missed"), [(lambda x: 0.4 * x, False), (lambda x: 0.4 * x + 0.4 * x * x - 1, True)])
def test_predictive_checks_catch_a_curve_fitted_as_a_line(tmp_path, curve, missed):
    cells = {(level, x): (round(300 / (1 + math.exp(-curve(x)))), 300) for level in "AB" for x in range(-2, 3)}
    results = fit(tmp_path, counted(cells, ["group", "x"]), {"group": "category", "x": "number"}, main=FOCUS)
    assert any(check["outside"] for check in details(results)["challenges"]["predictive"]) is missed


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ({x: (int(x > 10), 1) for x in range(1, 21)}, "number"),
        ({"A": (50_000, 100_000), "B": (0, 100_000)}, "category"),
        ({"A": (1_500_000, 3_000_000), "B": (300_000, 3_000_000)}, "category"),
    ],
)
def test_recoding_lands_on_no_effect_under_separation_and_with_millions(tmp_path, cells, kind):
    refitted = details(fit(tmp_path, counted(cells), {"group": kind}, main=FOCUS))["findings"][0]["recoded_refit"]
    assert refitted["lower"] <= 1 <= refitted["upper"]


def test_a_focus_that_interacts_with_a_number_says_where_its_odds_ratio_holds(tmp_path):
    cells = {("A", 0): (10, 100), ("B", 0): (50, 100), ("A", 1): (50, 100), ("B", 1): (10, 100)}
    variables = {"group": "category", "x": {"type": "number", "center": 0}}
    results = fit(tmp_path, counted(cells, ["group", "x"]), variables, main={"terms": [*variables, "group:x"], **FOCUS})
    assert len(results.by_key) == len(results.document["estimates"])
    assert ", where x is 0." in words(results, "main-findings")
    assert "There is no tipping point" in words(results, "main-answer-prior")


def test_a_confounder_that_separates_the_outcome_is_the_strongest(tmp_path):
    by_z = {("A", 1): (40, 80), ("B", 1): (5, 20), ("A", 0): (0, 20), ("B", 0): (0, 80)}
    cells = {(*cell, noise): counts for cell, counts in by_z.items() for noise in (0, 1)}
    variables = {"group": "category", "z": "binary", "noise": "binary"}
    assert "“z”, has ratios" in words(
        fit(tmp_path, counted(cells, variables), variables, main=FOCUS), "main-answer-omitted"
    )
