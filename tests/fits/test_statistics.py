"""Small studies whose right answers can be worked out by hand."""

import math
import random

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from arviz_stats.base import array_stats
from scipy.special import expit
from support import (
    SIGMAS,
    SIMULATED_VARIABLES,
    agrees,
    counted,
    csv_text,
    details,
    fit,
    key_of,
    record,
    refusal,
    simulated,
    words,
)

FOCUS = {"focus": ["group"]}


def test_a_separated_variable_is_named_with_its_count(tmp_path):
    results = fit(tmp_path, counted({1: (2, 2), 0: (1, 4)}, ["x"]), {"x": "binary"})
    assert "x is yes (2 of 2)" in words(results, "main-cautions")
    assert record(results, "odds_ratio", "mle", x="yes")["estimate"] is None
    assert 1 < record(results, "odds_ratio", x="yes")["estimate"] < 100
    assert "prior" in record(results, "odds_ratio", x="yes")["note"]


def test_identical_columns_inform_only_their_sum(tmp_path):
    results = fit(tmp_path, counted({(1, 1): (30, 50), (0, 0): (10, 50)}, "ab"), {"a": "binary", "b": "binary"})
    assert "only the sum" in words(results, "main-cautions")
    assert record(results, "coefficient", "mle", term="a")["estimate"] is None
    assert record(results, "coefficient", term="a")["sd"] > 2**0.5 * 0.98


def test_a_category_nested_in_another_is_called_collinear(tmp_path):
    cells = {("a", "north"): (3, 20), ("b", "north"): (6, 20), ("c", "south"): (9, 20)}
    results = fit(tmp_path, counted(cells, ["county", "region"]), {"county": "category", "region": "category"})
    assert [note["variables"] for note in details(results)["notes"]] == [["county", "region"]]


def test_a_constant_covariate_is_set_aside_with_its_interactions(tmp_path):
    cases, variables = (
        counted({("A", 1): (3, 14), ("B", 1): (1, 14)}, ["group", "k"]),
        {"group": "category", "k": "binary"},
    )
    results = fit(tmp_path, cases, variables, main={"terms": ["group", "k", "group:k"], "focus": ["k"]})
    assert "set aside: “k”" in words(results, "main-cautions")
    assert record(results, "coefficient", term="k")["estimate"] is None
    assert details(results)["columns"] == 3


@pytest.mark.parametrize("events", [0, 1])
def test_one_outcome_for_all_claims_no_disparity(tmp_path, events):
    results = fit(tmp_path, counted({"A": (900 * events, 900), "B": (3 * events, 3)}), main=FOCUS)
    assert "can show no disparity" in words(results, "main-cautions")
    assert details(results)["findings"] == []


def test_the_two_directions_of_a_contrast_mirror_each_other(tmp_path):
    results = fit(tmp_path, counted({"A": (1, 8), "B": (5, 8)}), main=FOCUS)
    for method in ("mle", "approximate", "grid", "sampled"):
        for quantity, mirror in [
            ("odds_ratio", lambda x: 1 / x),
            ("risk_ratio", lambda x: 1 / x),
            ("risk_difference", lambda x: -x),
        ]:
            one, other = (record(results, quantity, method, group=level) for level in "AB")
            assert [one["estimate"], one["lower"]] == pytest.approx([mirror(other["estimate"]), mirror(other["upper"])])
            if method != "mle":
                assert (one["p_greater"] < 0.025) == (one["upper"] < (quantity != "risk_difference"))
    assert len(results.by_key) == len(results.document["estimates"])


def test_equal_strata_give_a_conditional_odds_ratio_and_marginal_rates(tmp_path):
    cells = {("A", 1): (9, 10), ("B", 1): (5, 10), ("A", 0): (5, 10), ("B", 0): (1, 10)}
    results = fit(tmp_path, counted(cells, ["group", "s"]), {"group": "category", "s": "binary"}, main=FOCUS)
    assert record(results, "odds_ratio", "mle", group="A")["estimate"] == pytest.approx(9)
    for level, rate in [("A", 0.7), ("B", 0.3)]:
        assert record(results, "adjusted_rate", "mle", group=level)["estimate"] == pytest.approx(rate)
        assert agrees(
            record(results, "adjusted_rate", group=level),
            "estimate",
            record(results, "adjusted_rate", "grid", group=level)["estimate"],
        )


def test_complete_separation_claims_no_certainty(tmp_path):
    text = words(fit(tmp_path, counted({"A": (15, 15), "B": (0, 21)}), main=FOCUS), "main-findings")
    assert "depends on the prior" in text
    assert not any(banned in text for banned in ("100%", "100.0", " inf", "0.00 ", "times as likely"))


def test_years_give_the_slope_of_zero_to_five(tmp_path):
    def slope(first):
        cases = counted({first + year: (events, 20) for year, events in enumerate([3, 4, 6, 9, 9, 12])}, ["year"])
        return record(fit(tmp_path, cases, {"year": "number"}), "coefficient", term="year")

    assert slope(1997)["estimate"] == pytest.approx(slope(0)["estimate"])


def test_an_empty_cell_rests_on_the_prior_and_the_grid_agrees(tmp_path):
    cells = {("A", "x"): (8, 30), ("A", "z"): (15, 30), ("B", "x"): (4, 30)}
    results = fit(
        tmp_path,
        counted(cells, ["group", "s"]),
        {"group": "category", "s": "category"},
        main={"terms": ["group", "s", "group:s"], **FOCUS},
    )
    assert "There is no case where group is B and s is z" in words(results, "main-cautions")
    assert record(results, "adjusted_rate", "mle", group="B")["estimate"] is None
    for one in results.document["estimates"]:
        if one["method"] == "grid":
            sampled = results.by_key[key_of(one | {"method": "sampled"})]
            assert all(
                agrees(sampled, name, one[name], 3 * one["mcse"][name]) for name in ("estimate", "lower", "upper")
            )


def test_every_kind_of_interaction_and_rate_equals_statsmodels(tmp_path):
    rows = simulated(1)
    terms = ["group", "prior", "age", "group:age", "group:prior", "prior:age"]
    results = fit(tmp_path, csv_text(rows), SIMULATED_VARIABLES, main={"terms": terms, "focus": ["group", "age"]})
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    frame["age"] = (frame.age - frame.age.median()) / 10
    theirs = smf.logit("y ~ group * age + group * prior + prior:age", frame).fit(disp=False)
    beta = theirs.params
    assert record(results, "odds_ratio", "mle", term="age", group="B", prior="yes")["estimate"] == pytest.approx(
        math.exp(beta["age"] + beta["group[T.B]:age"] + beta["prior:age"])
    )
    assert record(results, "odds_ratio", "mle", term="group", group="B", prior="no")["estimate"] == pytest.approx(
        math.exp(beta["group[T.B]"])
    )
    assert record(results, "probability", "mle", term="group", group="A")["estimate"] == pytest.approx(
        expit(beta["Intercept"])
    )
    raised = theirs.predict(frame.assign(age=frame.age + 1)).mean() - theirs.predict(frame).mean()
    assert record(results, "risk_difference", "mle", term="age")["estimate"] == pytest.approx(raised)

    def difference(parameters):
        shifted = smf.logit(
            "y ~ group * age + group * prior + prior:age", pd.concat([frame.assign(group=g) for g in "BA"])
        )
        return np.subtract(*expit(shifted.exog @ parameters).reshape(2, -1).mean(axis=1))

    gradient = (
        np.array([difference(beta.values + step) - difference(beta.values - step) for step in 1e-5 * np.eye(7)]) / 2e-5
    )
    found = record(results, "risk_difference", "mle", group="B")
    assert (found["estimate"], found["sd"]) == pytest.approx(
        (difference(beta.values), (gradient @ theirs.cov_params() @ gradient) ** 0.5), rel=1e-5
    )


def test_sampled_rates_are_the_average_over_cases_of_the_labelled_draws(tmp_path):
    rows = simulated(2)
    results = fit(tmp_path, csv_text(rows), SIMULATED_VARIABLES, main=FOCUS)
    frame, draws = pd.DataFrame(rows[1:], columns=rows[0]), results.draws("main")
    base = (draws.intercept + draws.group.sel(group_level="B")).values[..., None]
    eta = (
        base
        + draws.prior.values[..., None] * frame.prior.values
        + draws.age.values[..., None] * (frame.age - frame.age.median()).values / 10
    )
    assert record(results, "adjusted_rate", group="B")["estimate"] == pytest.approx(expit(eta).mean(), rel=1e-5)
    assert array_stats.ess(draws.prior.values, method="bulk") >= 10_000
    assert {"analysis", "quantity", "method", "estimate", "mcse"} <= set(results.estimates.columns)


def test_order_and_names_change_nothing(tmp_path):
    header, *rows = simulated(3)
    first = fit(tmp_path, csv_text([header, *rows]), SIMULATED_VARIABLES)
    random.Random(0).shuffle(rows)
    variables = dict(reversed(SIMULATED_VARIABLES.items())) | {
        "group": {"type": "category", "levels": {"Zed": ["B"], "A": ["A"]}}
    }
    second = fit(tmp_path, csv_text([row[::-1] for row in [header, *rows]]), variables)
    for method in ("mle", "approximate", "sampled"):
        one, other = record(first, "odds_ratio", method, group="B"), record(second, "odds_ratio", method, group="Zed")
        for figure in ("estimate", "lower", "upper"):
            error = math.hypot(one["mcse"][figure], other["mcse"][figure]) if one["mcse"] else 1e-7
            assert abs(one[figure] - other[figure]) < SIGMAS * error


def test_counts_and_rows_give_the_same_results(tmp_path):
    by_count = fit(tmp_path, counted({"A": (3, 4), "B": (1, 4)}))
    by_row = fit(tmp_path, "group,y\nA,1\nA,1\nA,1\nA,0\nB,1\nB,0\nB,0\nB,0\n")
    assert by_count.document["estimates"] == by_row.document["estimates"]


def test_at_center_and_an_analysiss_own_priors(tmp_path):
    variables = SIMULATED_VARIABLES | {
        "age": {"type": "number", "per": 10, "center": 30, "prior": "mine"},
        "court": "category",
    }
    results = fit(
        tmp_path,
        csv_text(simulated(4)),
        variables,
        priors={"mine": 3},
        main={"at": {"court": 7}, "priors": {"mine": 0.001}},
    )
    assert record(results, "probability", term="group", group="A")["held"] == {"court": "7"}
    assert details(results)["variables"]["age"]["center"] == 30
    assert agrees(record(results, "coefficient", term="age"), "sd", 0.001, 1e-6)
    assert "Did you mean" in refusal(tmp_path, None, variables, priors={"mine": 3}, main={"at": {"court": 111}})


def test_above_twelve_levels_only_a_focus_gets_all_pairs(tmp_path):
    cases = counted({f"g{level}": (level % 5 + 1, 20) for level in range(13)})
    for main, pairs in [({}, 12), (FOCUS, 78)]:
        estimates = fit(tmp_path, cases, main=main).estimates
        assert len(estimates.query("quantity == 'odds_ratio' and method == 'sampled'")) == 2 * pairs


def test_a_billion_cases_as_counts(tmp_path):
    results = fit(tmp_path, counted({"A": (10**8, 5 * 10**8), "B": (2 * 10**8, 5 * 10**8)}), main=FOCUS)
    assert agrees(record(results, "risk_difference", group="B"), "estimate", 0.2)
    assert agrees(record(results, "risk_difference", group="B"), "sd", math.sqrt((0.16 + 0.24) / 5e8))
    assert record(results, "recoded_cases", group="B")["estimate"] == pytest.approx(1e8, rel=0.03)


def test_monte_carlo_errors_are_the_spread_between_seeds(tmp_path):
    found = [
        record(fit(tmp_path, counted({"A": (3, 9), "B": (1, 12)}), seed=seed), "odds_ratio", group="A")
        for seed in range(40)
    ]
    for figure in ("estimate", "lower", "upper", "p_greater"):
        stated = np.mean([one["mcse"][figure] for one in found])
        assert np.std([one[figure] for one in found], ddof=1) / stated == pytest.approx(1, abs=4 / math.sqrt(2 * 39))
