import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.rates import confint_poisson, confint_poisson_2indep
from support import ROOT, csv_text, record, run, table, words

import analysis


def study(folder, rows, population, **shares):
    (folder / "cases.csv").write_text(csv_text([["race", "place", "n"], *rows]))
    data = {"file": str(folder / "cases.csv"), "count": "n", **shares.pop("data", {})}
    return {
        "title": "Made up",
        "unit": "juror",
        "data": data,
        "shares": {"variable": "race", "population": population, **shares},
    }


def fit(*arguments, **shares):
    return analysis.fit(study(*arguments, **shares), trust=True)


def findings(results):
    return results.typed.details["shares"].findings


POOL = [["Black", "x", 20], ["White", "x", 180]]


def test_castaneda_gives_the_courts_figures():
    results, at = analysis.fit(ROOT / "data" / "castaneda" / "study.yml"), {"group": "Mexican-American"}
    found = findings(results)[0]
    assert (round(found.expected), found.verdict, found.direction) == (688, "clear", "lower")
    assert (
        found.one_sided_p == pytest.approx(stats.binom.cdf(339, 870, 0.791), rel=1e-9, abs=0) and found.p_value < 1e-140
    )
    figures = {
        "standard_deviations": (339 - 870 * 0.791) / math.sqrt(870 * 0.791 * 0.209),
        "share": 339 / 870,
        "absolute_disparity": 339 / 870 - 0.791,
        "comparative_disparity": 339 / 870 / 0.791 - 1,
        "risk_ratio": 339 / 0.791 / (531 / 0.209),
    }
    assert {name: record(results, name, "exact", **at)["estimate"] for name in figures} == pytest.approx(figures)
    assert words(results, "headline").startswith("Mexican-Americans were under-represented")
    assert "about 688, so the count is 349 short: 29 standard deviations" in words(results, "lead")
    assert "only as good as that benchmark" in str(table(results, "objections"))


@pytest.mark.parametrize(
    "population",
    [{"Black": 0.25}, {"Black": 25, "White": 75}, {"black": "25%", "WHITE": "75 %"}, {"Black": 5_000, "White": 15_000}],
)
def test_every_way_to_give_a_population_has_scipys_test_and_interval(tmp_path, population):
    results, test = fit(tmp_path, POOL, population), stats.binomtest(20, 200, 0.25)
    assert (findings(results)[0].expected, findings(results)[0].p_value) == pytest.approx(
        (50, test.pvalue), rel=1e-9, abs=0
    )
    share = record(results, "share", "exact", race="Black")
    assert (share["lower"], share["upper"]) == pytest.approx(tuple(test.proportion_ci()))
    assert "Black jurors were under-represented" in words(results, "headline")


def test_rates_by_head_have_statsmodels_intervals(tmp_path):
    results = fit(tmp_path, POOL, {"White": 9_000, "Black": 4_000})
    rate, ratio = (record(results, name, "exact", race="Black") for name in ("rate_by_head", "risk_ratio"))
    assert (rate["lower"], rate["upper"]) == pytest.approx(confint_poisson(20, 4, method="exact-c"))
    low, high = stats.binomtest(20, 200).proportion_ci()
    assert (ratio["lower"], ratio["upper"]) == pytest.approx((9 / 4 * low / (1 - low), 9 / 4 * high / (1 - high)))
    assert ratio["upper"] == pytest.approx(confint_poisson_2indep(20, 4, 180, 9, method="score")[1], rel=0.02)
    assert "White jurors were over-represented" in words(results, "headline")


def test_places_with_their_own_populations_show_no_disparity_that_is_only_their_mix(tmp_path):
    rows = [["Black", "city", 60], ["White", "city", 40], ["Black", "hills", 85], ["White", "hills", 815]]
    populations = {"city": {"Black": 0.6, "White": 0.4}, "hills": {"Black": 0.1, "White": 0.9}}
    results = fit(tmp_path, rows, populations, by="place")
    mass = np.convolve(stats.binom.pmf(range(101), 100, 0.6), stats.binom.pmf(range(901), 900, 0.1))
    found = findings(results)[0]
    assert (found.expected, found.one_sided_p, found.verdict) == (150, pytest.approx(mass[:146].sum()), "inconclusive")
    assert record(results, "standard_deviations", "exact", race="Black")["estimate"] == pytest.approx(
        -5 / math.sqrt(105)
    )
    assert [(row["Count"], row["Expected"]) for row in table(results, "within")[::2]] == [("60", "60"), ("85", "90")]


def test_several_groups_get_holms_correction(tmp_path):
    counts, population = {"Asian": 12, "Black": 64, "White": 124}, {"Asian": 0.1, "Black": 0.25, "White": 0.65}
    found = findings(fit(tmp_path, [[race, "x", n] for race, n in counts.items()], population))
    asian, black, white = (stats.binomtest(counts[race], 200, population[race]).pvalue for race in counts)
    assert black < 0.05 < 3 * black < 2 * asian < white
    assert [one.two_sided_p for one in found] == pytest.approx([asian, black, white])
    assert [one.p_value for one in found] == pytest.approx([2 * asian, 3 * black, white])
    assert {one.verdict for one in found} == {"inconclusive"}


@pytest.mark.parametrize("groups", [("Black", "White"), ("White", "Black")])
def test_places_get_holms_correction_with_two_groups_as_one_test(tmp_path, groups):
    counts = {"North": 15, "South": 40}
    rows = [[race, place, n] for place, k in counts.items() for race, n in zip(groups, (k, 100 - k), strict=True)]
    within = (
        fit(tmp_path, rows, dict(zip(groups, (0.25, 0.75), strict=True)), by="place").typed.details["shares"].within
    )
    north, south = (stats.binomtest(k, 100, 0.25).pvalue for k in counts.values())
    assert 2 * south < north
    assert {(one.at["place"], one.at["race"]): one.p_value for one in within} == pytest.approx(
        {(place, race): p for place, p in (("North", north), ("South", 2 * south)) for race in groups}
    )


def test_a_group_that_is_wholly_shut_out_and_the_unknowns_are_counted(tmp_path):
    results = fit(tmp_path, [["White", "x", 60], ["", "x", 30]], {"Black": 0.3, "White": 0.7})
    assert (findings(results)[0].cases, findings(results)[0].one_sided_p) == (0, pytest.approx(0.7**60))
    assert "Yes. The 30 could undo it." in str(table(results, "objections"))
    assert "Of 90 jurors in the file, 60 are counted" in words(results, "counted")
    assert "No. It stands with all 2" in str(table(fit(tmp_path, [*POOL, ["", "x", 2]], {"Black": 0.3}), "objections"))


@pytest.mark.parametrize(
    ("population", "more", "message"),
    [
        ({"Blak": 0.25, "White": 0.75}, {}, "No case has 'Blak', which may be a slip"),
        ({"Blak": 0.25}, {}, "which the population lacks"),
        ({"Black": 45.5, "White": 53}, {}, "leave out 1.5% of the population"),
        ({"Black": 45, "White": 65}, {}, "add up to 110"),
        ({"Black": 0.5, "White": 0.6}, {}, "add up to 1.1"),
        ({"Black": 0, "White": 1}, {}, "greater than 0"),
        ({"Black": 5_000}, {}, "some cases have 'White'"),
        ({"y": {"Black": 0.3}}, {"by": "place"}, "no population for 'x'"),
        ({"x": {"Black": 0.3}}, {}, "with `by`"),
        ({"Black": 0.3, "White": 0.7}, {"data": {"keep": {"race": "White"}}}, "`keep` leaves no case of 'Black'"),
    ],
)
def test_a_population_that_is_in_doubt_is_refused(tmp_path, population, more, message):
    with pytest.raises(analysis.InputError, match=message):
        fit(tmp_path, POOL, population, **more)


def test_verify_and_diff_cover_it(tmp_path):
    path, saved = ROOT / "data" / "castaneda" / "study.yml", tmp_path / "results.json"
    analysis.fit(path).save(saved)
    assert run("verify", path, saved).exit_code == 0
    (tmp_path / "edited.json").write_text(saved.read_text().replace('"clear"', '"modest"'))
    assert run("verify", path, tmp_path / "edited.json").exit_code == 1
    assert "lower (clear) → lower (modest)" in run("diff", saved, tmp_path / "edited.json").stdout


def test_a_case_of_no_known_place_counts_overall(tmp_path):
    rows = [["Black", "North", 50], ["Black", "", 100], ["White", "North", 100], ["White", "South", 50]]
    results = fit(tmp_path, rows, {"Black": "50%", "White": "50%"}, by="place")
    assert [(one.cases, one.total, one.verdict) for one in findings(results)] == [(150, 300, "inconclusive")] * 2
    assert "just what a random draw would give" in words(results, "lead")
    assert "leaves out 100 jurors" in table(results, "objections")[-1]["Answer"]


def test_a_weighted_benchmark_says_so_and_names_a_place_with_no_case(tmp_path):
    population = {"x": {"Black": 3_000, "White": 7_000}, "South": {"Black": 9_000, "White": 1_000}}
    lead = words(fit(tmp_path, POOL, population, by="place"), "lead")
    assert "30.0% of the population where they arose" in lead and "No juror comes from South" in lead


def test_a_missing_code_does_not_take_the_rest_of_the_population(tmp_path):
    with pytest.raises(analysis.InputError, match="'Unknown' would stand for the rest"):
        fit(tmp_path, [*POOL, ["Unknown", "x", 80]], {"Black": "20%", "White": "40%"})
