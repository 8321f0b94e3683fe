"""Clusters that the study does not name, reversals and bends that it does not state, and twins."""

import math
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from statsmodels.stats.contingency_tables import StratifiedTable
from support import counted, finding, record, table, words, write_study

import analysis
from analysis import limits
from analysis.inference.design_effect import design_effect

FOCUS = {"focus": "group"}
JURORS = {"group": {"type": "category", "describe": "{} jurors"}}


def quick(folder, cases, variables=JURORS, seed=1, **main):
    study = write_study(folder, cases, variables, main=FOCUS | main, seed=seed, data={"take": "all"})
    return analysis.fit(study, challenges=False)


def expected(log_odds, cases):
    return round(cases / (1 + math.exp(-log_odds))), cases


def additions(results):
    return [one.kind for one in results.typed.details["main"].guards["group"].additions]


@given(st.lists(st.tuples(st.floats(-1, 1), st.integers(1, 3), st.integers(0, 4)), min_size=2, max_size=12))
def test_a_design_effect_is_the_same_from_counts_as_from_the_cases_written_out(rows):
    scores, counts, labels = (np.array(one) for one in zip(*rows, strict=True))
    scores = scores.round(2)
    written_out = design_effect(np.repeat(scores, counts), np.ones(counts.sum()), np.repeat(labels, counts))
    assert design_effect(scores, counts, labels) == pytest.approx(written_out, abs=1e-6)


@pytest.mark.parametrize("labels", [8, 40, 300])
def test_its_p_value_is_small_no_more_often_than_it_says(labels):
    rng, runs = np.random.default_rng(labels), 2_000
    p = [
        design_effect(
            rng.choice([-1, 1], 600) * ((rng.random(600) < 0.2) - 0.2), np.ones(600), rng.integers(labels, size=600)
        ).p
        for _ in range(runs)
    ]
    assert stats.binom.ppf(0.001, runs, 0.035) <= (np.array(p) < 0.05).sum() <= stats.binom.ppf(0.999, runs, 0.05)


@pytest.fixture(scope="module")
def trials():
    """Each trial has one group, and they differ widely. A's happen to be a little the harsher."""
    rates = np.repeat(np.linspace(0.15, 0.75, 12), 2) + np.tile([0.1, 0], 12)
    rows = [["AB"[n % 2], n, int(case < 50 * rate)] for n, rate in enumerate(rates) for case in range(50)]
    frame = pd.DataFrame(rows, columns=["group", "zq", "y"])
    return frame.assign(
        day=np.random.default_rng(0).integers(30, size=len(frame)), again=frame.zq.mask(frame.index % 9 == 0)
    )


def test_an_unused_column_of_clusters_gives_what_naming_it_would_and_is_named(tmp_path, trials):
    results, named = (quick(tmp_path, trials.to_csv(index=False), **main) for main in ({}, {"cluster": "zq"}))
    gaps = [record(one, "risk_difference", "guarded", group="A") for one in (results, named)]
    assert gaps[0]["upper"] == pytest.approx(gaps[1]["upper"], rel=1e-3)
    assert (finding(results).stated.allows, finding(results).verdict) == ("clear", "inconclusive")
    assert results.typed.details["main"].guards["group"].unnamed_clusters == ["zq"]
    assert "once cases with the same “zq” are not taken as independent" in words(results, "lead")
    assert "Cases with the same “zq” are not independent" in words(results, "counted")
    assert "independent of the others" not in words(results, "limits")
    assert additions(named) == []
    assert finding(quick(tmp_path, trials.to_csv(index=False), safeguards="unnamed_clusters")).verdict == "clear"


def test_blanks_in_it_and_incomplete_cases_do_not_hide_it(tmp_path, trials):
    rng = np.random.default_rng(1)
    cases = trials.drop(columns="again").assign(male=rng.integers(2, size=len(trials)))
    cases = cases.assign(zq=cases.zq.mask(rng.random(len(cases)) < 0.3), male=cases.male.mask(cases.index % 20 == 0))
    study = write_study(
        tmp_path, cases.to_csv(index=False), JURORS | {"male": "binary"}, main=FOCUS, data={"take": "all"}
    )
    found = finding(analysis.fit(study))
    assert (found.verdict, found.checks.imputed.allows) == ("inconclusive", "inconclusive")


def test_a_file_too_large_to_search_is_not_said_to_have_been(tmp_path, trials, monkeypatch):
    study = write_study(tmp_path, trials[["group", "y", "day"]].to_csv(index=False), main=FOCUS, data={"take": "all"})
    assert "No column of the records shows" in words(analysis.fit(study), "main-answer-clusters")
    monkeypatch.setattr(limits, "SEARCHED_CELLS", 10)
    assert "That was not tested" in words(analysis.fit(study), "main-answer-clusters")


@pytest.mark.parametrize("follows", [0, 1])
def test_a_column_that_follows_from_the_outcome_is_no_cluster(tmp_path, follows):
    """Only the cases of one outcome have a term, which is longer for one group, and each outcome has its own codes."""
    rng = np.random.default_rng(0)
    group = rng.random(3_000) < 0.5
    y = (rng.random(3_000) < 0.35 + 0.3 * group) * 1
    columns = {
        "code": 6 * y + rng.integers(6, size=3_000),
        "term": np.where(y == follows, rng.integers(1, 11, 3_000) + 4 * group, np.nan),
    }
    cases = pd.DataFrame({"group": np.where(group, "A", "B"), "y": y, **columns})
    assert additions(quick(tmp_path, cases.to_csv(index=False))) == []


@pytest.mark.parametrize(("first", "second"), ["AB", "BA"])
def test_a_reversal_that_the_study_does_not_state_is_on_the_first_page(tmp_path, first, second):
    cells = {
        (first, 2018): (400, 500),
        (second, 2018): (250, 500),
        (first, 2019): (300, 500),
        (second, 2019): (350, 500),
    }
    variables = JURORS | {"year": "category"}
    results = quick(tmp_path, counted(cells, variables), variables)
    assert words(results, "headline").startswith(f"On average, {first} jurors")
    assert words(results, "lead").endswith(
        f"The gap reverses with year. The rate for {first} jurors is the higher where that is 2018 (80.0% against "
        "50.0%), but the lower where it is 2019 (60.0% against 70.0%)."
    )
    assert finding(quick(tmp_path, counted(cells, variables), variables, safeguards="combinations")).variation == []


def test_one_that_cancels_out_over_a_number_is_found_and_one_that_only_varies_is_not_listed(tmp_path):
    variables = JURORS | {"age": "number"}

    def found(gap):
        cells = {
            (level, age): expected(gap(age) * (level == "A"), 300) for level, age in product("AB", range(20, 61, 5))
        }
        return quick(tmp_path, counted(cells, variables), variables)

    cancelling = found(lambda age: (age - 40) / 20)
    assert not finding(cancelling).established and "The gap reverses with age" in words(cancelling, "lead")
    assert "That the gap differs is unlikely to be chance" in table(cancelling, "objections")[0]["Answer"]
    assert finding(found(lambda age: (age - 15) / 30)).variation == []


def test_a_reversal_pays_for_every_control_that_was_tried(tmp_path):
    def p_value(controls):
        names = [f"x{n}" for n in range(controls)]
        cells = {
            (level, *held): (round((0.5 + 0.08 * (-1) ** (held[0] + (level == "A"))) * size), size)
            for level, held in product("AB", product((0, 1), repeat=controls))
            for size in [800 // 2**controls]
        }
        variables = JURORS | dict.fromkeys(names, "binary")
        return finding(quick(tmp_path, counted(cells, variables), variables)).variation[0].p

    assert p_value(3) / p_value(1) == pytest.approx(3, rel=0.25)


def test_a_small_cell_of_such_a_reversal_keeps_its_counts_to_itself(tmp_path):
    cells = {("A", 1): (400, 500), ("B", 1): (250, 500), ("A", 2): (200, 500), ("B", 2): (350, 500)}
    variables = JURORS | {"year": "category"}
    results = quick(tmp_path, counted(cells | {("A", 3): (1, 1), ("B", 3): (20, 40)}, variables), variables)
    assert [(one.value, one.cases) for one in finding(results).variation[0].strata] == [("1", None), ("2", None)]


def test_a_u_shaped_focus_gets_its_rates_and_no_bound(tmp_path):
    cells = {20: (300, 600), 30: (120, 600), 40: (60, 600), 50: (150, 600), 60: (288, 600)}
    results = quick(tmp_path, counted(cells), {"group": {"type": "number", "label": "age"}})
    assert words(results, "lead").endswith(
        "The rate does not follow age in a straight line. From its lowest band to its highest, cut at 30, 40, 50 and "
        "60, the rates are 50.0%, 20.0%, 10.0%, 25.0% and 48.0%."
    )
    assert "very likely under" not in words(results, "lead") and "on average" in words(results, "headline")
    straight = {age: expected((age - 40) / 100, 600) for age in cells}
    assert finding(quick(tmp_path, counted(straight), {"group": "number"})).bend is None


@pytest.mark.parametrize("cases", [8, 80])
def test_a_gap_is_for_a_rise_that_matters_whatever_the_units(tmp_path, cases):
    """The prior for each dollar is the one for each thousand, so the two are one model."""
    cells = {income: expected((income - 50) / 100, cases) for income in range(10, 91, 10)}
    dollars = counted({1000 * income: counts for income, counts in cells.items()})
    first = quick(tmp_path, dollars, {"group": {"type": "number", "prior": 2e-5}})
    second = quick(tmp_path, counted(cells), {"group": {"type": "number", "prior": 0.02}})
    assert [one.typed.details["main"].guards["group"].rise for one in (first, second)] == [20_000, 20]
    gaps = [record(one, "risk_difference", "guarded") for one in (first, second)]
    assert gaps[0]["upper"] == pytest.approx(gaps[1]["upper"], rel=0.01) and gaps[0]["upper"] > 0.05
    assert record(first, "odds_ratio", "mle")["estimate"] < 1.0001


def test_where_most_cases_have_a_twin_they_are_compared_with_it(tmp_path):
    """In each cell the groups fare alike. The cells' leanings are too slight and too many to be selected."""
    rng, cells, tables = np.random.default_rng(0), {}, []
    for held in product((0, 1), repeat=5):
        is_harsh = rng.random() < 0.5
        sizes = (20, 10) if is_harsh else (10, 20)
        tables.append([[size * (5 if is_harsh else 4) // 10, size * (5 if is_harsh else 6) // 10] for size in sizes])
        cells |= {(level, *held): (row[0], sum(row)) for level, row in zip("AB", tables[-1], strict=True)}
    variables = JURORS | {f"x{n}": "binary" for n in range(5)}
    results = quick(tmp_path, counted(cells, variables), variables, compare={"group": ["A", "B"]})
    assert additions(results) == ["twins"]
    odds = record(results, "odds_ratio", "guarded", group="A")["estimate"]
    assert odds == pytest.approx(StratifiedTable(tables).oddsratio_pooled, abs=0.005)
    assert record(results, "odds_ratio", "mle", group="A")["estimate"] > 1.05
    assert "so that cases are compared only with others identical in 5 characteristics" in words(results, "counted")


def test_a_term_that_could_not_move_the_focus_is_not_added(tmp_path):
    """The curve is unmistakable, but both groups have the same ages."""
    cells = {(level, age): expected(-2 + (age - 40) ** 2 / 150, 300) for level, age in product("AB", range(20, 61, 5))}
    variables = JURORS | {"age": "number"}
    assert additions(quick(tmp_path, counted(cells, variables), variables)) == []


@pytest.mark.parametrize(("first", "second"), ["AB", "BA"])
def test_the_first_page_and_the_declaration_say_what_was_changed_and_what_it_did(tmp_path, first, second):
    sizes = {first: (300, 100, 300), second: (100, 500, 100)}
    cells = {
        (level, age): (round(size * (rate - 0.1 * (level == first))), size)
        for level in "AB"
        for age, rate, size in zip((20, 40, 60), (0.7, 0.2, 0.7), sizes[level], strict=True)
    }
    variables, filing = (
        JURORS | {"age": "number"},
        {"court": "A court", "caption": "A v. B", "declarant": "The declarant"},
    )
    results = analysis.fit(write_study(tmp_path, counted(cells, variables), variables, main=FOCUS, filing=filing))
    # By hand, 370 of 700 against 240 of 700.
    said = r"was changed, so that “age” may act in a curve. Unchanged, it gives a gap of (\S+) points the other way"
    for place in ("counted", "declaration2"):
        assert float(re.search(said, words(results, place))[1]) == pytest.approx(100 * 130 / 700, abs=0.15)
    assert f"{second} jurors had the outcome “y: 1” more often" in words(results, "headline")


def test_with_matched_pairs_the_gap_is_the_raw_one_and_the_odds_ratio_is_not_squared(tmp_path):
    pairs = [(1, 0)] * 60 + [(0, 1)] * 20 + [(1, 1)] * 30 + [(0, 0)] * 90
    cells = {(level, f"pair {n}"): (y, 1) for n, pair in enumerate(pairs) for level, y in zip("AB", pair, strict=True)}
    variables = JURORS | {"pair": "category"}
    results = quick(tmp_path, counted(cells, variables), variables)
    gap = record(results, "risk_difference", "guarded", group="A")
    assert gap["estimate"] == pytest.approx(40 / 200, abs=0.015)
    assert gap["sd"] >= math.sqrt(80 - 40**2 / 200) / 200  # McNemar's
    odds = record(results, "odds_ratio", "guarded", group="A")
    # With one of two cases' weight taken by their pair's own level, the leverage nears a half.
    assert 1.75 < results.typed.details["main"].guards["group"].additions[-1].value <= 2
    assert 1 < odds["lower"] < 60 / 20 < odds["upper"] < (60 / 20) ** 2


@pytest.mark.parametrize("pair", ["AB", "BA"])
def test_the_interval_holds_the_gap_with_the_incomplete_cases_brought_back(tmp_path, pair):
    """A's true rate is 40% and B's 30%. A's cases without the outcome are the ones that lack their record."""
    cells = {("A", record): (200, 350) for record in (0, 1)} | {("B", record): (150, 500) for record in (0, 1)}
    variables = JURORS | {"record": "binary"}
    results = quick(
        tmp_path, counted(cells | {("A", ""): (0, 300)}, variables), variables, compare={"group": list(pair)}
    )
    gap, mirror = (record(results, "risk_difference", "guarded", group=level) for level in "AB")
    assert gap["estimate"] == pytest.approx(4 / 7 - 0.3, abs=0.002)
    assert gap["lower"] == pytest.approx(0.1 - 1.96 * math.sqrt((0.24 + 0.21) / 1000), abs=0.002)
    assert mirror["upper"] == -gap["lower"]


@pytest.mark.parametrize("order", [("adams", "baker"), ("baker", "adams")])
def test_an_analysis_of_as_many_cases_is_not_taken_for_the_same_one(tmp_path, order):
    cells = {("A", "adams"): (70, 100), ("B", "adams"): (30, 100), ("A", "baker"): (30, 100), ("B", "baker"): (70, 100)}
    cells |= {("A", "cole"): (80, 100), ("B", "cole"): (40, 100)}
    analyses = {"main": {"terms": "group", **FOCUS}} | {
        name: {"terms": "group", "keep": {"county": name}, **FOCUS} for name in order
    }
    results = analysis.fit(write_study(tmp_path, counted(cells, ["group", "county"]), JURORS, analyses=analyses))
    assert (finding(results).models.agree, finding(results).models.oppose) == (1, 1)
    assert words(results, "others").startswith(
        "Another analysis, “baker”, of 200 cases, makes no adjustment. A jurors had the outcome “y: 1” less often"
    )


def test_a_gap_that_fades_with_a_number_is_not_said_to_reverse(tmp_path):
    variables = JURORS | {"age": "number"}
    cells = {
        (level, age): expected(3 * (level == "A") * (age < 25) - 1, 200)
        for level, age in product("AB", range(18, 68, 5))
    }
    found = finding(quick(tmp_path, counted(cells, variables), variables))
    assert found.established and found.variation == []
    (stated,) = finding(
        quick(tmp_path, counted(cells, variables), variables, terms=[*variables, "group:age"])
    ).variation
    assert stated.varies and not stated.reverses and stated.strata[0].band == (None, 28)


@pytest.mark.parametrize(("first", "second"), ["AB", "BA"])
def test_one_that_reverses_at_both_ends_of_a_number_is_given_in_bands(tmp_path, first, second):
    variables = JURORS | {"age": "number"}
    cells = {(first, age): (60 if age in (20, 60) else 140, 200) for age in range(20, 61, 10)}
    cells |= {(second, age): (100, 200) for age in range(20, 61, 10)}
    results = quick(tmp_path, counted(cells, variables), variables, compare={"group": [first, second]})
    assert words(results, "lead").endswith(
        "but the lower where it is under 30 (30.0% against 50.0%) or 60 or more (30.0% against 50.0%)."
    )
    assert [row["Where"] for row in table(results, "main-variation")][-2:] == ["from 50 to under 60", "60 or more"]


@pytest.mark.parametrize(("pair", "higher", "lower"), [("AB", "2 counties", 1), ("BA", "1 county", 2)])
def test_a_reversal_among_the_clusters_is_counted_and_names_none(tmp_path, pair, higher, lower):
    def fitted(gaps):
        cells = {("A", county): (150 + gap, 300) for county, gap in gaps.items()}
        cells |= {("B", county): (150, 300) for county in gaps}
        main = {"cluster": "county", "compare": {"group": list(pair)}}
        return quick(tmp_path, counted(cells, ["group", "county"]), **main)

    results = fitted({"Adams": 90, "Baker": 80, "Clark": -60, "Drew": 0})
    assert f"for {pair[0]} jurors is the higher in {higher}, and the lower in {lower}." in words(results, "lead")
    assert "On average" in words(results, "headline") and "Clark" not in str(results.document)
    assert "Unchanged, and with no effect for each county, it gives" in words(results, "counted")
    assert finding(fitted({"Adams": 90, "Baker": 80, "Clark": -5})).opposed_clusters is None


@pytest.mark.parametrize("slope", [0.3, -0.3])
def test_the_interval_for_a_skewed_number_holds_the_gap_of_its_curve(tmp_path, slope):
    bail = np.exp(8 + 1.5 * stats.norm.ppf(np.linspace(0.005, 0.995, 40))).round()
    cells = {amount: expected(slope * (math.log(amount) - 8), 30) for amount in bail}
    results = quick(tmp_path, counted(cells), {"group": "number"})
    raised = np.minimum(bail + results.typed.details["main"].guards["group"].rise, bail.max())
    truth = np.mean(expit(slope * (np.log(raised) - 8)) - expit(slope * (np.log(bail) - 8)))
    gap = record(results, "risk_difference", "guarded")
    assert abs(truth - gap["estimate"]) > 3 * gap["sd"]
    assert gap["lower"] < truth < gap["upper"] and gap["lower"] * gap["upper"] > 0


def test_trials_that_are_pure_in_their_outcomes_or_very_large_are_still_clusters(tmp_path):
    sizes, is_harsh = [500] + [30] * 39, [n % 2 == 0 if n < 24 else n % 4 < 2 for n in range(40)]
    cells = {("AB"[n % 2], n): (size * is_harsh[n], size) for n, size in enumerate(sizes)}
    assert additions(quick(tmp_path, counted(cells, ["group", "zq"]))) == ["unnamed_cluster"]


def test_a_column_pays_for_every_other_that_was_tried(tmp_path, trials):
    """Its cases agree a little more than chance would have them."""
    rng = np.random.default_rng(0)
    cases = trials[["group", "zq"]].assign(y=(trials.index % 50 < 25 + np.tile([5, 5, -5, -5], 6).repeat(50)) * 1)
    alone = quick(tmp_path, cases.to_csv(index=False)).typed.details["main"].guards["group"].additions
    idle = {f"x{n}": rng.permutation(trials.index % 50) for n in range(math.ceil(0.1 / alone[0].p))}
    assert (
        "zq"
        not in quick(tmp_path, cases.assign(**idle).to_csv(index=False))
        .typed.details["main"]
        .guards["group"]
        .unnamed_clusters
    )


def test_a_reversal_pays_for_every_comparison_too(tmp_path):
    cells = {("A", 1): (230, 400), ("B", 1): (170, 400), ("A", 2): (170, 400), ("B", 2): (230, 400)}
    cells, variables = cells | {("C", 1): (200, 400), ("C", 2): (200, 400)}, JURORS | {"year": "category"}
    every, one = (
        quick(tmp_path, counted(cells, variables), variables, **main)
        for main in ({}, {"compare": {"group": ["A", "B"]}})
    )
    least = min(found.p for finding in every.typed.details["main"].findings for found in finding.variation)
    assert least / finding(one).variation[0].p == pytest.approx(3, rel=0.01)


def test_an_analysis_that_differs_only_by_its_clusters_is_another_model(tmp_path):
    cells = {(level, county): (30 + 30 * (level == "A") + county, 100) for level, county in product("AB", range(6))}
    analyses = {"main": {"terms": "group", **FOCUS}, "grouped": {"terms": "group", "cluster": "county", **FOCUS}}
    results = analysis.fit(write_study(tmp_path, counted(cells, ["group", "county"]), JURORS, analyses=analyses))
    assert finding(results).models.others == 1
