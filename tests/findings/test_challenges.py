import math
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.genmod.families import Binomial
from support import (
    SIGMAS,
    SIMULATED_VARIABLES,
    agrees,
    counted,
    csv_text,
    details,
    finding,
    fit,
    record,
    simulated,
    table,
    words,
    write_study,
)

import analysis
from analysis.findings.challenges import recoding
from analysis.findings.challenges.omitted import e_value
from analysis.findings.challenges.unknowns import missing_bounds

FOCUS = {"focus": ["group"]}
groups = st.integers(1, 40).flatmap(lambda cases: st.tuples(st.integers(0, cases), st.just(cases)))


def on_grid(folder, cells, sd=2):
    return record(
        fit(folder, counted(cells), {"group": {"type": "category", "prior": sd}}), "odds_ratio", "grid", group="A"
    )


def as_found(folder, cells, columns=("group",), **main):
    """The finding's own odds ratio, in a study of these cases."""
    study = write_study(folder, counted(cells, columns), main=FOCUS | main)
    with patch("analysis.fits.stated.has_too_many_effects", return_value=True):
        return record(analysis.fit(study, challenges=False), "odds_ratio", "guarded", group="A", versus="B")


@given(groups, groups, st.integers(0, 4), st.integers(0, 4))
def test_missing_bounds_are_the_extremes_over_every_placement(first, second, events, others):
    first, second = ((had + 1, cases + 1) for had, cases in (first, second))
    ratios = [
        (first[0] + a) / (first[1] + a + b) / ((second[0] + c) / (second[1] + c + d))
        for a, c, b, d in product(range(events + 1), range(events + 1), range(others + 1), range(others + 1))
        if a + c <= events and b + d <= others
    ]
    bounds = missing_bounds(first, second, (events, others))
    assert (bounds.lower, bounds.upper) == pytest.approx((min(ratios), max(ratios)))


def test_the_adverse_share_is_where_the_exact_posterior_tips(tmp_path):
    """A has the lower rate, so the unknowns' 80 events go to it, and their 50 other cases to B."""
    answer = finding(fit(tmp_path, counted({"A": (200, 1000), "B": (280, 1000), "": (80, 130)}), main=FOCUS)).unknowns

    def upper_limit(tenths):
        return on_grid(tmp_path, {"A": (200 + 8 * tenths, 1000 + 8 * tenths), "B": (280, 1000 + 5 * tenths)})["upper"]

    truth = np.interp(1, [upper_limit(tenths) for tenths in range(3, 7)], [0.3, 0.4, 0.5, 0.6])
    assert 0.3 < truth < 0.6
    assert abs(answer.tipping_share - truth) < SIGMAS * answer.tipping_error < 0.1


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
    for point in finding(results).prior.own.curve[::3]:
        assert agrees(point.figures, "estimate", on_grid(tmp_path, cells, point.prior_sd)["estimate"])


def test_the_recoding_is_the_fewest_that_any_choice_achieves(tmp_path):
    results = fit(tmp_path, counted({"A": (20, 30), "B": (9, 45)}), main=FOCUS)
    found = record(results, "recoded_cases", group="A")["estimate"]

    def lowest_limit(recoded):
        choices = ({"A": (20 - lost, 30), "B": (9 + recoded - lost, 45)} for lost in range(recoded + 1))
        return min(on_grid(tmp_path, cells)["lower"] for cells in choices)

    assert lowest_limit(found) <= 1 < lowest_limit(found - 1)
    assert finding(results).recoding.refit.lower <= 1


def test_the_long_strides_of_a_large_study_recode_as_few_as_short_ones(tmp_path, monkeypatch):
    cases = csv_text(simulated(3, cases=30_000, effect=0.4))
    careful = record(fit(tmp_path, cases, SIMULATED_VARIABLES, main=FOCUS), "recoded_cases", group="B")
    monkeypatch.setattr(recoding, "_ALL_BUT_QUADRATIC", 0)
    quick = record(fit(tmp_path, cases, SIMULATED_VARIABLES, main=FOCUS), "recoded_cases", group="B")
    assert abs(quick["estimate"] - careful["estimate"]) <= quick["error"]["estimate"] + careful["error"]["estimate"]


def test_dropping_a_control_equals_declaring_the_smaller_model_which_then_counts_once(tmp_path):
    analyses = {
        "main": {"terms": list(SIMULATED_VARIABLES), **FOCUS},
        "smaller": {"terms": ["group", "age"], **FOCUS},
        "again": {"terms": list(SIMULATED_VARIABLES)[::-1]},
        "fewer_cases": {"terms": ["group", "age"], "keep": {"prior": 0}},
    }
    results = fit(tmp_path, csv_text(simulated(5)), SIMULATED_VARIABLES, analyses=analyses)
    answer = finding(results).models
    assert [(one.kind, one.name) for one in answer.models] == [
        ("finding", None),
        ("no_controls", None),
        ("without", "prior"),
        ("without", "age"),
        ("analysis", "fewer_cases"),
    ]
    assert (answer.agree, answer.others) == (4, 4)
    declared = record(results, "risk_difference", "guarded", "smaller", group="B")
    assert agrees(answer.models[2].difference, "estimate", declared["estimate"], 1e-6)


def test_the_range_over_clusters_equals_leaving_out_every_one(tmp_path):
    rng, cells = np.random.default_rng(7), {}
    for court in range(11):
        cells |= {(level, court): (int(rng.binomial(30, rate)), 30) for level, rate in [("A", 0.5), ("B", 0.25)]}
    results = fit(tmp_path, counted(cells, ["group", "court"]), main={"cluster": "court", **FOCUS})
    found = finding(results).clusters_left_out
    assert (found.holds, found.refitted + found.screened) == (True, 11)
    assert f"without any one of the other {found.screened} too" in words(results, "main-answer-influence")

    without = ({cell: counts for cell, counts in cells.items() if cell[1] != court} for court in range(11))
    every = [as_found(tmp_path, rest, ["group", "court"], cluster="court") for rest in without]
    assert found.lowest.estimate == pytest.approx(min(one["estimate"] for one in every), rel=1e-4)
    assert found.highest.estimate == pytest.approx(max(one["estimate"] for one in every), rel=1e-4)
    assert found.weakest.lower == pytest.approx(
        max(every, key=lambda one: math.log(one["upper"]) / math.log(one["lower"]))["lower"], rel=1e-3
    )


def test_findings_that_share_their_refits_each_get_their_own_range_over_clusters(tmp_path):
    rng, rates = np.random.default_rng(7), {"A": 0.8, "B": 0.35, "C": 0.05}
    cells = {(level, court): (int(rng.binomial(80, rates[level])), 80) for court in range(6) for level in rates}
    results = fit(tmp_path, counted(cells, ["group", "court"]), main={"cluster": "court", **FOCUS})
    frame = pd.DataFrame([(*cell, *counts) for cell, counts in cells.items()], columns=["group", "court", "y", "n"])
    without = (frame[frame.court != court] for court in range(6))
    every = [smf.glm("y + I(n - y) ~ 0 + group + C(court)", rest, family=Binomial()).fit().params for rest in without]
    findings = results.typed.details["main"].findings
    assert len(findings) == 3
    for one in findings:
        own = [beta[f"group[{one.at['group']}]"] - beta[f"group[{one.versus['group']}]"] for beta in every]
        ends = one.clusters_left_out.lowest.estimate, one.clusters_left_out.highest.estimate
        # The prior holds each back by a hundredth or two.
        assert np.log(ends) == pytest.approx([min(own), max(own)], rel=0.03)


@pytest.mark.parametrize("courts", [3, 40])
def test_a_finding_fails_without_the_one_cluster_that_carries_it(tmp_path, courts):
    """With many, the gap is only just established, and the others all help a little less than that one."""
    extra = [20] + [0] * 2 if courts == 3 else [4] + [1] * 24 + [0] * 15
    size = 60 if courts == 3 else 10
    cells = {(level, n): (size // 3 + more * (level == "A"), size) for n, more in enumerate(extra) for level in "AB"}
    results = fit(tmp_path, counted(cells, ["group", "county"]), main={"cluster": "county", **FOCUS})
    assert (finding(results).established, finding(results).clusters_left_out.holds) == (True, False)
    assert "fails once one particular county is left out" in words(results, "main-answer-influence")
    assert table(results, "summary")[0]["Without any one county"] == "fails"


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


OPPOSITE = {("A", "low"): (40, 400), ("B", "low"): (2, 50), ("A", "high"): (35, 50), ("B", "high"): (200, 400)}
SEVERITY = {"group": "category", "severity": "category"}


def test_unknowns_are_placed_against_the_adjusted_finding_and_the_raw_gap_supports_nothing(tmp_path):
    unknown = {("", "low"): (25, 25), ("", "high"): (0, 35)}
    results = fit(tmp_path, counted(OPPOSITE | unknown, SEVERITY), SEVERITY, main=FOCUS)
    by_hand = OPPOSITE | {("B", "low"): (27, 75), ("A", "high"): (35, 85)}
    truth = record(fit(tmp_path, counted(by_hand, SEVERITY), SEVERITY, main=FOCUS), "odds_ratio", "guarded", group="A")
    assert agrees(finding(results).unknowns.placements[-1].figures, "estimate", truth["estimate"], 1e-4)
    assert "60 cases were left out for an unknown group" in words(results, "main-answer-unknowns")
    assert "could undo it, and even reverse it" in words(results, "main-answer-unknowns")
    assert "runs the other way, so it gives the finding no support" in words(results, "main-answer-classical")


def test_unknown_outcomes_are_placed_too_and_those_without_a_cluster_are_said_not_to_be(tmp_path):
    known = counted({"A": (60, 100), "B": (20, 100)})
    results = fit(tmp_path, known + "A,,10\nB,,5\n", main=FOCUS)
    answer = finding(results).unknowns
    assert (answer.unknown_group, answer.unknown_outcome, answer.holds) == (0, 15, True)
    truth = on_grid(tmp_path, {"A": (60, 110), "B": (25, 105)})["estimate"]
    assert agrees(answer.placements[-1].figures, "estimate", truth)

    cells = {(level, court): (events, 50) for level, events in [("A", 35), ("B", 10)] for court in [1, 2, 3, 4, ""]}
    results = fit(tmp_path, counted(cells, ["group", "court"]), main={"cluster": "court", **FOCUS})
    assert "Not tested: 100 cases with no recorded cluster" in words(results, "main-answer-unknowns")
    assert table(results, "summary")[0]["Unknowns to tip (%)"] == "not tested"


def test_a_word_for_unknown_that_keep_drops_is_an_unknown(tmp_path):
    cells = {"A": (30, 50), "B": (10, 50), "C": (5, 9), "Unknown": (4, 12)}
    results = fit(tmp_path, counted(cells), data={"keep": {"group": ["A", "B"]}}, main=FOCUS)
    assert "12 cases were left out for an unknown group" in words(results, "main-answer-unknowns")
    assert "also leaves out 9 cases with another value" in words(results, "main-answer-unknowns")


def test_no_effect_reads_as_none(tmp_path):
    results = fit(tmp_path, counted({"A": (41, 200), "B": (38, 200)}), main=FOCUS)
    assert "do not establish that" in words(results, "main-findings")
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
    (severe,) = details(results)["findings"][0]["omitted"]["covariates"]
    assert (severe["group"], severe["outcome"]) == pytest.approx((40, 6))


@pytest.mark.parametrize(("curve", "waived", "missed"), [(0, "curves", []), (0.4, "curves", ["x"]), (0.4, [], [])])
def test_predictive_checks_catch_a_curve_that_is_fitted_as_a_line(tmp_path, curve, waived, missed):
    """The curve has no slope, and a strong control sets the bands of risk, so only bands of x can show it."""
    cells = {
        (level, x, z): (round(size / (1 + math.exp(2 - z - curve * x * x))), size)
        for level, x, z in product("AB", range(-2, 3), range(5))
        for size in [250 if (level == "A") == (abs(x) == 2) else 150]
    }
    variables = {"group": "category", "x": "number", "z": "category"}
    results = fit(tmp_path, counted(cells, variables), variables, main={"safeguards": waived, **FOCUS})
    assert results.typed.details["main"].guards["group"].fit.numbers_missed == missed
    assert ("wrong shape for “x”" in words(results, "main-answer-fit")) is bool(missed)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ({x: (int(x > 10), 1) for x in range(1, 21)}, "number"),
        ({"A": (50_000, 100_000), "B": (0, 100_000)}, "category"),
        ({"A": (1_500_000, 3_000_000), "B": (300_000, 3_000_000)}, "category"),
    ],
)
def test_recoding_lands_on_no_effect_under_separation_and_with_millions(tmp_path, cells, kind):
    refitted = details(fit(tmp_path, counted(cells), {"group": kind}, main=FOCUS))["findings"][0]["recoding"]["refit"]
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


@pytest.mark.parametrize(
    ("cells", "placed"),
    [
        ({"A": (200, 1000), "B": (50, 1000)}, {"A": (200, 1000), "B": (90, 1040)}),
        ({"A": (950, 1000), "B": (800, 1000)}, {"A": (950, 1040), "B": (800, 1000)}),
    ],
    ids=["rare outcome", "common outcome"],
)
def test_a_case_of_unknown_group_and_outcome_goes_where_it_does_most_harm(tmp_path, cells, placed):
    answer = finding(fit(tmp_path, counted(cells) + ",,40\n", main=FOCUS)).unknowns
    assert agrees(answer.placements[-1].figures, "estimate", as_found(tmp_path, placed)["estimate"], 1e-4)


def test_unknown_outcomes_are_placed_against_a_slope(tmp_path):
    cases = counted({0: (20, 100), 1: (60, 100)}) + "0,,10\n1,,30\n,1,7\n"
    answer = finding(fit(tmp_path, cases, {"group": "number"}, main=FOCUS)).unknowns
    by_hand = fit(tmp_path, counted({0: (30, 110), 1: (60, 130)}), {"group": "number"}, main=FOCUS)
    assert agrees(answer.placements[-1].figures, "estimate", record(by_hand, "odds_ratio", "guarded")["estimate"], 1e-4)
    assert (answer.unknown_outcome, answer.untested) == (40, 7)
