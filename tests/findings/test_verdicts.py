"""Each check on a verdict, on cases where it alone decides."""

import math
import re
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import SIGMAS, agrees, counted, finding, fit, key_of, record, refusal, run, table, words, write_study

import analysis
from analysis.findings.imputed import Pooled
from analysis.fits.fit import Joint
from analysis.results.schema.findings import Verdict
from analysis.results.schema.kinds import Kind

FOCUS = {"focus": ["group"]}


def expected(log_odds, cases):
    return round(cases / (1 + math.exp(-log_odds))), cases


def quick(folder, cells, variables=None, **main):
    columns = [*(variables or ["group"]), *filter(None, [main.get("cluster")])]
    return analysis.fit(write_study(folder, counted(cells, columns), variables, main=FOCUS | main), challenges=False)


@pytest.mark.parametrize(("z", "verdict"), [(1.8, "inconclusive"), (2.08, "modest"), (2.4, "modest"), (2.8, "clear")])
@pytest.mark.parametrize("safeguards", [True, False])
def test_the_thresholds_are_those_of_the_95_and_99_per_cent_intervals(tmp_path, z, verdict, safeguards):
    excess = round(z * math.sqrt(2 * 0.25 * 100_000))
    results = quick(tmp_path, {"A": (50_000 + excess, 100_000), "B": (50_000, 100_000)}, safeguards=safeguards)
    assert finding(results).verdict == verdict
    phrase = {"inconclusive": "do not establish", "modest": "the evidence is modest", "clear": "The evidence is clear"}
    assert phrase[verdict] in words(results, "main-findings")


def test_p_values_have_the_same_thresholds():
    assert [Verdict.of_p(p) for p in (0.009, 0.011, 0.049, 0.051)] == ["clear", "modest", "modest", "inconclusive"]
    assert Verdict.of_p(0.0001, agrees=False) == "inconclusive"


def by_court(gaps, cases=500):
    return {
        (level, male, court): expected(-1 + gap * (level == "A"), cases)
        for level, male, (court, gap) in product("AB", (0, 1), enumerate(gaps))
    }


BY_SEX = {"group": "category", "male": "binary"}


@pytest.mark.parametrize("interaction", [[], ["group:male"]])
def test_a_gap_that_the_clusters_do_not_share_is_no_finding_and_the_doubt_is_named(tmp_path, interaction):
    """Overall the gap is enormous, but two of the five courts show it and three run the other way."""
    results = quick(
        tmp_path, by_court([2.5, 1.5, -0.5, -0.4, -0.1]), BY_SEX, cluster="court", terms=[*BY_SEX, *interaction]
    )
    found, gap = finding(results), record(results, "risk_difference", "guarded", group="A")
    assert found.checks.exact.p < 1e-9 and found.p_value > 0.2
    assert found.verdict == "inconclusive" and gap["lower"] < 0 < gap["estimate"]
    for name in ("lead", "main-findings"):
        assert "would show a gap, but it is not steady enough from one court to another" in words(results, name)


def test_a_gap_that_rests_on_one_cluster_says_so(tmp_path):
    cells = {("A", 0): (1500, 3000), ("B", 0): (750, 3000)}
    cells |= {(level, county): (2 + county % 3, 10) for county in range(1, 10) for level in "AB"}
    results = quick(tmp_path, cells, cluster="county")
    assert "One county has 97% of the cases, so the records say little of counties in general" in words(results, "lead")


@pytest.mark.parametrize(("courts", "waived"), [(2, []), (4, []), (6, ["cluster_gaps"])])
def test_under_five_clusters_are_a_control_and_the_finding_is_about_them(tmp_path, courts, waived):
    cells = by_court([0.9, -0.3] * (courts // 2))
    results = quick(tmp_path, cells, BY_SEX, cluster="court", safeguards=waived)
    variables = BY_SEX | {"court": "category"}
    as_a_term = record(quick(tmp_path, cells, variables), "risk_difference", "mle", group="A")
    gap = record(results, "risk_difference", "guarded", group="A")
    assert (gap["estimate"], gap["sd"]) == pytest.approx((as_a_term["estimate"], as_a_term["sd"]), rel=0.02)
    assert finding(results).verdict == "clear"
    assert f"This is about these {courts} courts, and says nothing of others" in words(results, "counted")


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.sampled_from([3, 8, 40]), st.sampled_from([2, 30]))
def test_the_gap_the_p_value_and_the_verdict_agree_and_every_table_repeats_them(tmp_path_factory, seed, courts, size):
    """The effect is such that about half the data sets give a finding."""
    rng, cases = np.random.default_rng(seed), size * 240 // courts
    cells = {
        (level, court): (int(rng.binomial(cases, 0.1 + 0.06 / math.sqrt(size) * (level == "A"))), cases)
        for level, court in product("AB", range(courts))
    }
    study = write_study(
        tmp_path_factory.mktemp("agree"), counted(cells, ["group", "court"]), main=FOCUS | {"cluster": "court"}
    )
    with patch("analysis.fits.stated.has_too_many_effects", return_value=True):
        results = analysis.fit(study)
    found, at = finding(results), {"group": finding(results).at["group"]}
    assert found.verdict == Verdict.of_p(found.p_value)
    for quantity, none in (("risk_difference", 0), ("risk_ratio", 1), ("odds_ratio", 1)):
        figures = record(results, quantity, "guarded", **at)
        assert (figures["lower"] > none) is found.established
    gap = table(results, "main-differences")[0]
    assert table(results, "summary")[0]["Difference (points)"].startswith(gap["Difference (points)"] + " / ")
    assert (
        found.models.models[0].difference.span
        == results.by_key[key_of(record(results, "risk_difference", "guarded", **at))].span
    )


def test_few_events_are_no_firmer_than_fishers_test(tmp_path):
    cells = {"A": (100, 1000), "B": (0, 21)}
    found = finding(results := quick(tmp_path, cells))
    assert found.p_value == pytest.approx(stats.fisher_exact([[100, 900], [0, 21]]).pvalue)
    assert (found.stated.allows, found.verdict, found.limited_by) == ("modest", "inconclusive", "exact")
    assert "shows a modest gap. The gap is not established by Fisher's exact test" in words(results, "main-findings")
    assert finding(quick(tmp_path, cells, safeguards="exact_test")).verdict == "modest"


AGES = {"group": "category", "age": "number"}
# Risk is U-shaped in age, and A's cases lie at the two ends. At each age the groups fare alike.
CURVED = {
    (level, age): expected(-2 + (age - 40) ** 2 / 150, 300 if (level == "A") == (abs(age - 40) > 9) else 100)
    for level, age in product("AB", range(20, 61, 5))
}


def test_a_gap_that_a_curve_explains_disappears_and_the_finding_says_why(tmp_path):
    results = fit(tmp_path, counted(CURVED, AGES), AGES, main=FOCUS)
    assert finding(results).verdict == "inconclusive"
    assert "The model as stated shows a clear gap. The gap disappears once “age” may act in a curve." in words(
        results, "main-findings"
    )
    assert record(results, "odds_ratio", "guarded", group="A")["estimate"] == pytest.approx(1, abs=0.03)
    assert record(results, "odds_ratio", group="A")["estimate"] > 1.8
    assert table(results, "main-additions")[0]["Addition"] == "A curve in “age”"
    assert table(results, "summary")[0].get("Tipping prior SD") is None
    (curve,) = results.typed.details["main"].guards["group"].curves
    middle = curve.values[len(curve.values) // 2]
    for age, odds in zip(curve.values, curve.odds_ratios, strict=True):
        assert odds.lower <= math.exp(((age - 40) ** 2 - (middle - 40) ** 2) / 150) <= odds.upper
    assert curve.odds_ratios[0].lower > 3 > curve.stated[0].upper


def test_waiving_the_safeguards_gives_the_stated_verdict_and_is_disclosed(tmp_path):
    results = quick(tmp_path, CURVED, AGES, safeguards=False)
    assert (finding(results).verdict, finding(results).departure) == ("clear", None)
    guarded, sampled = (record(results, "odds_ratio", method, group="A") for method in ("guarded", "sampled"))
    assert guarded == sampled | {"method": "guarded"}
    assert re.search("Safeguards waived.*curves in numbers", words(results, "main-findings"))


def test_a_gap_that_a_curve_hides_appears(tmp_path):
    cells = {
        (level, age): expected(-2 + (age - 40) ** 2 / 150 + 0.75 * (level == "B"), cases)
        for (level, age), (_, cases) in CURVED.items()
    }
    results = quick(tmp_path, cells, AGES)
    assert (finding(results).at, finding(results).verdict) == ({"group": "B"}, "clear")
    assert "as stated establishes no gap. The gap appears once “age” may act" in words(results, "main-findings")


def test_groups_that_a_control_tells_apart_cannot_be_compared(tmp_path):
    cells = {("A" if grade > 4 else "B", grade): expected(-2 + (grade > 4), 400) for grade in range(10)}
    results = fit(tmp_path, counted(cells, AGES), AGES, main=FOCUS)
    assert (finding(results).verdict, finding(results).limited_by) == ("inconclusive", "overlap")
    assert "cannot be compared" in words(results, "main-findings")
    assert "estimated rate" not in words(results, "main-findings")
    assert "Adjusted rate (%)" not in table(results, "main-rates")[0]


def test_a_gap_made_by_dropping_cases_disappears_once_they_are_imputed(tmp_path):
    """Everyone has a rate of 30%. Of A's cases without the outcome, half lack their record."""
    cells = {
        ("A", 0): (150, 325),
        ("A", 1): (150, 325),
        ("A", ""): (0, 350),
        ("B", 0): (150, 500),
        ("B", 1): (150, 500),
    }
    results = quick(tmp_path, cells, {"group": "category", "record": "binary"})
    check = finding(results).checks.imputed
    assert (finding(results).verdict, finding(results).checks.posterior.allows, check.cases) == (
        "inconclusive",
        "clear",
        350,
    )
    assert finding(results).p_value > 0.9
    half_width = 1.96 * math.sqrt(2 / 300 + 2 / 700)
    assert np.log(check.figures.span) == pytest.approx([-half_width, 0, half_width], abs=0.005)
    assert "not established once the 350 cases with a missing control are brought back" in words(
        results, "main-findings"
    )


def test_imputing_keeps_a_confounders_ties_to_the_group_and_the_outcome(tmp_path):
    """Half of every cell lacks the confounder, and the true odds ratio is 2."""
    full = {
        (level, z): expected(-2 + 2.5 * z + math.log(2) * (level == "A"), 4000 if (level == "A") == z else 1000)
        for level in "AB"
        for z in (0, 1)
    }
    blank = {(level, ""): tuple(np.add(full[level, 0], full[level, 1]).tolist()) for level in "AB"}
    figures = finding(quick(tmp_path, full | blank, {"group": "category", "z": "binary"})).checks.imputed.figures
    assert agrees(figures, "estimate", 2, rounding=0.01)
    assert math.log(figures.upper / figures.lower) > 0.8 * 2 * 1.96 * 0.045


def test_a_gap_that_only_imputing_shows_is_mentioned_but_is_no_finding(tmp_path):
    cells = {(level, record): (150, 500) for level in "AB" for record in (0, 1)} | {("A", ""): (400, 400)}
    results = quick(tmp_path, cells, {"group": "category", "record": "binary"}, compare={"group": ["A", "B"]})
    assert finding(results).verdict == "inconclusive"
    assert (
        "A gap does show once the 400 cases with a missing control are brought back: the odds ratio is then 2.3"
        in words(results, "main-findings")
    )


def test_a_gap_that_the_prior_holds_back_says_so(tmp_path):
    results = quick(tmp_path, {"A": (40, 50), "B": (10, 50)}, {"group": {"type": "category", "prior": 0.02}})
    assert finding(results).verdict == "inconclusive"
    assert "prior is skeptical enough to hold it back" in words(results, "main-findings")


@pytest.mark.parametrize(("mixed", "verdict"), [(400, "clear"), (60, "inconclusive")])
def test_a_thin_overlap_gives_a_finding_only_if_it_holds_enough_cases(tmp_path, mixed, verdict):
    cells = {("A", "north"): (5000, 10_000), ("B", "south"): (2000, 10_000)}
    cells |= {("A", "centre"): (mixed * 3 // 5, mixed), ("B", "centre"): (mixed // 5, mixed)}
    results = quick(tmp_path, cells, {"group": "category", "district": "category"})
    assert finding(results).verdict == verdict
    assert ("rates below extrapolate" in words(results, "main-findings")) is (verdict == "clear")


def test_a_gap_between_cells_that_is_absent_within_them_disappears(tmp_path):
    """Too many cells for a product. In each the groups fare alike, and harsh cells hold more of A."""
    harsh = np.random.default_rng(0).random((30, 8)) < 0.5
    cells = {
        (level, county, offence): (size * (3 if is_harsh else 1) // 5, size)
        for (county, offence), is_harsh in np.ndenumerate(harsh)
        for level in "AB"
        for size in [15 if (level == "A") == is_harsh else 5]
    }
    results = quick(tmp_path, cells, dict.fromkeys(("group", "county", "offence"), "category"))
    assert "gap disappears once cases are compared only with others alike in “" in words(results, "main-findings")
    assert agrees(record(results, "odds_ratio", "guarded", group="A"), "estimate", 1, rounding=0.01)


def test_small_strata_do_not_inflate_the_odds_ratio(tmp_path):
    """Strata of four cases a group, in the proportions that an odds ratio of 4 gives."""
    tables = [
        (a, b)
        for a, b in product(range(5), repeat=2)
        for _ in range(round(90 * stats.binom.pmf(a, 4, 2 / 3) * stats.binom.pmf(b, 4, 1 / 3)))
    ]
    cells = {(level, n): (events, 4) for n, pair in enumerate(tables) for level, events in zip("AB", pair, strict=True)}
    results = quick(tmp_path, cells, {"group": "category", "stratum": "category"})
    truth = sum(a * (4 - b) for a, b in tables) / sum(b * (4 - a) for a, b in tables)  # Mantel and Haenszel's
    stated, guarded = (
        record(results, "odds_ratio", method, group="A")["estimate"] for method in ("sampled", "guarded")
    )
    assert math.log(stated / truth) > 0.25
    assert abs(math.log(guarded / truth)) < 0.1


def test_clusters_that_do_not_differ_are_not_taken_for_separation(tmp_path):
    cells = {(level, court): (events, 500) for level, events in [("A", 400), ("B", 100)] for court in range(3)}
    assert "depends on the prior" not in words(quick(tmp_path, cells, cluster="court"), "main-findings")


FIVE = {"Black": (112, 400), "White": (76, 400), "Hispanic": (115, 500), "Asian": (70, 300), "Other": (69, 300)}


def test_a_pair_among_five_levels_is_found_and_pays_for_all_ten(tmp_path):
    results = quick(tmp_path, FIVE)
    findings = results.typed.details["main"].findings
    (found,) = (one for one in findings if one.established)
    assert (len(findings), found.at, found.versus, found.verdict) == (
        10,
        {"group": "Black"},
        {"group": "White"},
        "modest",
    )
    assert found.p_value == pytest.approx(10 * stats.fisher_exact([[112, 288], [76, 324]]).pvalue)
    assert "only modest once it is counted as one of 10 comparisons" in words(results, "main-findings")
    assert "No difference is established in the other 9 comparisons" in words(results, "main-findings")


def test_compare_chooses_the_findings_and_their_direction(tmp_path):
    results = quick(tmp_path, FIVE, compare={"group": [["white", "Black"]]})
    assert (finding(results).at, finding(results).direction, finding(results).verdict) == (
        {"group": "White"},
        "lower",
        "clear",
    )
    message = refusal(tmp_path, counted(FIVE), main=FOCUS | {"compare": {"group": [["Blak", "White"]]}})
    assert "analyses.main.compare.group" in message and "Did you mean 'Black'?" in message


def test_above_six_levels_each_is_compared_with_the_rest(tmp_path):
    cells = {f"g{n}": (20 * (n + 1), 200 * (n + 1)) for n in range(7)} | {"the rest": (60, 200)}
    results = fit(tmp_path, counted(cells), main=FOCUS)
    first, *others = results.typed.details["main"].findings
    assert (first.at, first.versus, first.verdict) == ({"group": "the rest"}, {"group": "the rest together"}, "clear")
    assert (first.raw.events, first.raw.cases, len(others)) == ((60, 560), (200, 5600), 7)
    assert not any(one.established for one in others)
    assert "and 10.0% for other cases" in words(results, "main-findings")
    assert len(results.by_key) == len(results.typed.estimates)


def test_one_order_of_levels_serves_every_analysis(tmp_path):
    cells = {("A", 0): (40, 400), ("B", 0): (2, 50), ("A", 1): (35, 50), ("B", 1): (200, 400)}
    variables = {"group": "category", "z": "binary"}
    analyses = {"raw": {"terms": ["group"], **FOCUS}, "adjusted": {"terms": ["group", "z"], **FOCUS}}
    results = fit(tmp_path, counted(cells, variables), variables, analyses=analyses)
    found = [(finding(results, name).at["group"], finding(results, name).direction) for name in analyses]
    assert found == [("A", "lower"), ("A", "higher")]


@pytest.mark.parametrize(
    ("last", "sentence"),
    [
        ((50, 130), "varies by “era”, and reverses where that is 2006 (50 of 200 for A ones; 130 of 200 for B ones)"),
        ((180, 40), "varies by “era”: the odds ratio runs from"),
        ((120, 80), None),
    ],
)
def test_a_gap_that_varies_or_reverses_says_so(tmp_path, last, sentence):
    by_era = dict.fromkeys(range(2001, 2006), (120, 80)) | {2006: last}
    cells = {
        (level, era): (events, 200) for era, pair in by_era.items() for level, events in zip("AB", pair, strict=True)
    }
    variables = {"group": {"type": "category", "describe": "{} ones"}, "era": "category"}
    text = words(quick(tmp_path, cells, variables, terms=[*variables, "group:era"]), "main-findings")
    assert sentence in text if sentence else "varies" not in text


def test_a_gap_that_cancels_out_over_a_number_is_not_read_as_none(tmp_path):
    cells = {
        (level, age): expected((age - 40) / 15 * (level == "A"), 200) for level in "AB" for age in range(20, 61, 10)
    }
    results = quick(tmp_path, cells, AGES, terms=[*AGES, "group:age"])
    assert "do not establish that, on average," in words(results, "main-findings")
    assert "varies by “age”, and reverses" in words(results, "main-findings")


def test_without_the_challenges_the_estimates_and_verdicts_are_the_same(tmp_path):
    study = write_study(tmp_path, counted(CURVED | {("A", ""): (5, 9)}, AGES), AGES, main=FOCUS)
    whole, sooner = analysis.fit(study), analysis.fit(study, challenges=False)
    assert all(whole.by_key[key] == record for key, record in sooner.by_key.items())
    assert (finding(sooner).checks, finding(sooner).prior) == (finding(whole).checks, None)
    assert "Tipping" not in run("fit", study, "--no-challenges").stdout


def test_the_rest_are_weighted_by_their_cases(tmp_path):
    cells = {f"g{n}": (500, 1000) for n in range(6)} | {"large": (1000, 20_000), "one": (900, 1000)}
    results = quick(tmp_path, cells)
    assert record(results, "risk_difference", "guarded", versus="the rest", group="one")["estimate"] == pytest.approx(
        0.9 - 4000 / 26_000, abs=0.002
    )


def test_the_exact_test_weighs_strata_as_the_finding_does(tmp_path):
    """The gap is in the large stratum, where A is rare. Where the groups are even, it leans a little the other way."""
    cells = {("A", "x"): (60, 100), ("B", "x"): (2000, 5000), ("A", "z"): (380, 1000), ("B", "z"): (400, 1000)}
    variables = {"group": "category", "era": "category"}
    found = finding(quick(tmp_path, cells, variables, terms=[*variables, "group:era"]))
    assert (found.at, found.verdict) == ({"group": "A"}, "clear")


def test_each_stratum_has_its_own_counts(tmp_path):
    cells = {(level, era): (10 * era + 5 * (level == "A"), 100 + era) for level in "AB" for era in (1, 2, 3)}
    variables = {"group": "category", "era": "category"}
    rows = table(quick(tmp_path, cells, variables, terms=[*variables, "group:era"]), "main-variation")
    assert [(row["Where"], row["Events"], row["Against"]) for row in rows[:2]] == [
        ("1", "15 of 101", "10 of 101"),
        ("2", "25 of 102", "20 of 102"),
    ]


def test_the_imputed_check_pays_for_every_comparison_too(tmp_path):
    cells = {(level, record): (events // 2, cases // 2) for level, (events, cases) in FIVE.items() for record in (0, 1)}
    results = quick(tmp_path, cells | {("Other", ""): (1, 4)}, {"group": "category", "record": "binary"})
    (found,) = (
        one
        for one in results.typed.details["main"].findings
        if (one.at["group"], one.versus["group"]) == ("Black", "White")
    )
    lower, estimate, _ = np.log(found.checks.imputed.figures.span)
    assert found.checks.imputed.p == pytest.approx(
        10 * 2 * stats.norm.sf(1.96 * estimate / (estimate - lower)), rel=0.02
    )


@pytest.mark.parametrize(("between", "unsteadiness"), [(0.01, 0), (1e-6, 0.3)])
def test_a_pooled_limits_stated_error_is_its_spread_over_runs(between, unsteadiness):
    rng, runs = np.random.default_rng(0), []
    for _ in range(800):
        values, within = rng.normal(1, between**0.5, (50, 1)), 0.04 * rng.lognormal(0, unsteadiness, (50, 1, 1))
        runs.append(
            Pooled([Joint(*pair, math.inf) for pair in zip(values, within, strict=True)]).figures(Kind.ODDS_RATIO)
        )
    stated = np.mean([one.mcse["upper"] for one in runs])
    assert stated == pytest.approx(np.std([one.upper for one in runs]), rel=SIGMAS / math.sqrt(2 * 800))


def test_imputations_are_pooled_by_rubins_rules():
    pooled = Pooled([Joint(np.array([1 + step * 0.08**0.5]), np.array([[0.1]]), math.inf) for step in range(-2, 3)])
    total = 0.1 + 1.2 * 0.2
    assert pooled.joint.p == pytest.approx(2 * stats.t.sf(1 / math.sqrt(total), 4 * (1 + 0.1 / 0.24) ** 2))
