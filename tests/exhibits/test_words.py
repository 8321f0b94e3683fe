"""Sentences and tables on lopsided cases, where anything swapped, transposed or misscaled reads differently."""

import math
import re

import pytest
from support import counted, finding, fit, record, table, words

from analysis.report.exhibits.build import exhibits_of

FOCUS = {"focus": ["group"]}
WITH_SEVERITY = {"group": "category", "severity": "category"}
# A is the higher at each severity, and the lower overall.
REVERSED = {("A", "low"): (400, 4000), ("B", "low"): (20, 500), ("A", "high"): (350, 500), ("B", "high"): (2000, 4000)}


@pytest.fixture(scope="module")
def three_groups(tmp_path_factory):
    cells = {"A": (10_000, 100_000), "B": (100_000, 200_000), "C": (60_000, 300_000)}
    return fit(tmp_path_factory.mktemp("three"), counted(cells), main=FOCUS)


@pytest.fixture(scope="module")
def reversal(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("reversal"), counted(REVERSED, WITH_SEVERITY), WITH_SEVERITY, main=FOCUS)


def test_the_headline_gives_each_group_its_own_rate_and_counts(three_groups):
    first = exhibits_of(three_groups).texts["main-findings"][0]
    assert first.lead == "group: B against C."
    for sentence in [
        "is “B” had the outcome “y: 1” more often than cases where it is “C”. The evidence is clear.",
        "rate is 50.0% for cases whose “group” is “B” and 20.0% for cases whose “group” is “C”.",
        "The difference is 30.0 percentage points (95% interval 29.7 to 30.3), and the ratio of the rates is 2.50 (",
        "The odds ratio is 4.00 (",
        "The raw counts are 100,000 of 200,000 and 60,000 of 300,000.",
    ]:
        assert sentence in first.body


def test_the_pairwise_table_is_row_against_column(three_groups):
    rows = {row["group"]: row for row in table(three_groups, "main-pairs-group")}
    assert (rows["B"]["A"][:4], rows["A"]["B"][:5], rows["C"]["A"][:4]) == ("9.00", "0.111", "2.25")
    chances = {row["group"]: row for row in table(three_groups, "main-pair-chances-group")}
    assert (chances["B"]["A"], chances["A"]["B"]) == (">0.999", "<0.001")


def test_each_row_of_the_main_tables_holds_its_own_figures(three_groups):
    rates = [
        (row["Level"], row["Events"], row["Cases"], row["Raw rate (%)"]) for row in table(three_groups, "main-rates")
    ]
    assert rates == [
        ("A", "10,000", "100,000", "10.0"),
        ("B", "100,000", "200,000", "50.0"),
        ("C", "60,000", "300,000", "20.0"),
    ]
    for name in ("main-odds-ratios", "main-classical"):
        row = next(row for row in table(three_groups, name) if row["Comparison"] == "group: B against A")
        assert (row["Events"], row["Against"]) == ("100,000 of 200,000", "10,000 of 100,000")
    last = table(three_groups, "main-differences")[-1]
    assert (last["Comparison"], last["Difference (points)"], last["Risk ratio"]) == (
        "group: C against A",
        "10.0",
        "2.00",
    )


def test_a_lower_rate_is_called_lower_and_its_e_value_is_of_the_inverse(tmp_path):
    results = fit(tmp_path, counted({1: (10_000, 100_000), 0: (40_000, 100_000)}), {"group": "binary"}, main=FOCUS)
    assert "Cases with “group” had the outcome “y: 1” less often" in words(results, "main-findings")
    assert f"a risk ratio of {4 + math.sqrt(12):.2f} with both" in words(results, "main-answer-omitted")
    limit = 1 / record(results, "risk_ratio", "guarded", group="yes")["upper"]
    assert finding(results).omitted.e_value.lower == pytest.approx(limit + math.sqrt(limit * (limit - 1)))


def test_models_that_agree_are_counted_once_and_without_the_findings_own(reversal, tmp_path):
    assert table(reversal, "summary")[0]["Other models that agree"] == "0 of 1"
    assert "Its 95% interval lies below zero. So the conclusion depends" in words(reversal, "main-answer-model")
    assert "the direction reverses with adjustment" in words(reversal, "main-findings")

    variables = WITH_SEVERITY | {"noise": "binary", "more": "binary"}
    cells = {(*cell, noise, more): n for cell, n in REVERSED.items() for noise in (0, 1) for more in (0, 1)}
    results = fit(tmp_path, counted(cells, variables), variables, main=FOCUS)
    assert table(results, "summary")[0]["Other models that agree"] == "2 of 4"
    assert "lies above zero in 2, and below it in 2" in words(results, "main-answer-model")


def test_characteristics_and_bands_are_of_the_right_group(reversal):
    high = next(row for row in table(reversal, "main-characteristics-group") if "high" in row["Characteristic"])
    assert (high["A"], high["B"]) == ("11.1 / 500 of 4,500", "88.9 / 4,000 of 4,500")
    bands = [(row["Group"], row["Events"], row["Cases"]) for row in table(reversal, "main-overlap-group")]
    assert bands == [("A", "400", "4,000"), ("B", "20", "500"), ("A", "350", "500"), ("B", "2,000", "4,000")]


def test_the_distance_between_methods_is_in_posterior_sds(tmp_path):
    """With a prior that leaves the data no say, the posterior is that prior, and maximum likelihood log 4."""
    results = fit(tmp_path, counted({1: (500, 1000), 0: (200, 1000)}, ["x"]), {"x": {"type": "binary", "prior": 0.001}})
    upper_limit = math.log(4) + 1.96 * math.sqrt(1 / 500 + 1 / 500 + 1 / 200 + 1 / 800)
    printed = table(results, "main-methods")[-1]["Maximum likelihood"]
    assert float(printed.replace(",", "")) == pytest.approx(upper_limit / 0.001, rel=0.03)


def test_the_tighter_priors_are_the_papers(tmp_path):
    cells = counted({"A": (9, 12), "B": (2, 14)})
    results = fit(tmp_path, cells, main=FOCUS)
    by_hand = fit(tmp_path, cells, {"group": {"type": "category", "prior": 0.5}}, priors={"intercept": 3})
    truth, stated = (record(one, "odds_ratio", "grid", group="A")["estimate"] for one in (by_hand, results))
    printed = re.search(r"Under the tighter priors, the odds ratio is ([\d.]+)", words(results, "main-answer-prior"))
    assert stated > 3 * truth
    assert float(printed[1]) == pytest.approx(truth, abs=0.05 + 5 * finding(results).prior.own.tighter.mcse["estimate"])


def test_five_of_five_says_no_more_than_its_exact_limit(tmp_path):
    variables = {"group": {"type": "category", "prior": "important"}}
    results = fit(tmp_path, counted({"A": (5, 5), "B": (20, 100)}), variables, main=FOCUS)
    row = table(results, "main-rates")[0]
    assert (row["Level"], row["Its exact 95% interval"]) == ("A ‡", "47.8 to 100.0")
    assert row["95% interval"].startswith("48 to")
    assert record(results, "adjusted_rate", group="A")["lower"] > 0.7
    assert record(results, "adjusted_rate", "guarded", group="A")["lower"] == pytest.approx(0.025**0.2)
    assert record(results, "risk_difference", "guarded", group="A")["lower"] < 0.025**0.2 - 0.2
    assert "widened to its exact limit" in words(results, "main-findings")


def test_with_one_outcome_for_all_no_modelled_rate_is_printed(tmp_path):
    results = fit(tmp_path, counted({"A": (5, 5), "B": (7, 7)}), main=FOCUS)
    for name in ("main-rates", "main-probabilities"):
        assert "47.8 to 100.0" in table(results, name)[0].values()
        assert "95% interval" not in table(results, name)[0]


def test_a_numbers_contrast_stays_within_its_range(tmp_path):
    cells = {share: (round(4000 / (1 + math.exp(2 - 8 * share))), 4000) for share in (0.05, 0.15, 0.25, 0.35)}
    results = fit(tmp_path, counted(cells), {"group": "number"}, main=FOCUS)
    text, rates = words(results, "main-findings"), [events / cases for events, cases in cells.values()]
    assert "more often where “group” was higher" in text and "raised by 0.1, though not past the highest value" in text
    assert record(results, "odds_ratio", "guarded")["estimate"] == pytest.approx(math.exp(0.8), rel=0.01)
    assert record(results, "risk_difference", "guarded")["estimate"] == pytest.approx(
        (rates[-1] - rates[0]) / 4, abs=5e-4
    )
    assert record(results, "odds_ratio", "mle")["estimate"] == pytest.approx(math.exp(8), rel=0.01)


@pytest.mark.parametrize("cluster", [{}, {"cluster": "court"}])
@pytest.mark.parametrize(("value", "published"), [(999_999, True), (481_121, False)])
def test_a_far_value_is_fitted_and_pointed_out(tmp_path, caplog, cluster, value, published):
    cells = {(age, court): (age // 10 + court, 12) for age in range(20, 70, 10) for court in range(4)}
    results = fit(tmp_path, counted(cells | {(value, 0): (0, 1)}, ["age", "court"]), {"age": "number"}, main=cluster)
    assert "In 1 case, “age” lies far beyond" in words(results, "main-cautions")
    assert (str(value) in words(results, "main-cautions")) is published
    assert str(value) in caplog.text
    # That one case rules out every slope that the others point to.
    assert record(results, "coefficient", term="age")["upper"] < 1e-5


def test_a_numbers_two_rates_are_each_called_what_they_are(tmp_path):
    results = fit(tmp_path, counted({0: (10_000, 100_000), 1: (50_000, 100_000)}), {"group": "number"}, main=FOCUS)
    assert re.search(
        r"rate is 30\.0+% for the cases as they are, and 50\.0+% with each raised by 1", words(results, "main-findings")
    )


def test_the_summary_gives_the_e_value_of_the_limit(tmp_path):
    results = fit(tmp_path, counted({"A": (40, 100), "B": (10, 100)}), main=FOCUS)
    limit = record(results, "risk_ratio", "grid", group="A")["lower"]
    assert float(table(results, "summary")[0]["E-value of limit"]) == pytest.approx(
        limit + math.sqrt(limit * (limit - 1)), abs=0.2
    )


@pytest.fixture(scope="module")
def curved(tmp_path_factory):
    """Risk is 50% at both ends and 10% in the middle, for both groups. Some of A's other cases lack their age."""
    cells = {("A", 20): (2000, 4000), ("A", 40): (100, 1000), ("A", 60): (2000, 4000), ("A", ""): (0, 30)}
    cells |= {("B", 20): (500, 1000), ("B", 40): (400, 4000), ("B", 60): (500, 1000)}
    variables = {"group": "category", "age": "number"}
    return fit(tmp_path_factory.mktemp("curved"), counted(cells, variables), variables, main=FOCUS)


def test_the_tables_keep_the_stated_and_the_guarded_model_apart(curved):
    assert [round(float(row["Adjusted rate (%)"])) for row in table(curved, "main-rates")] == [37, 37]
    gaps = {
        row["Model"]: abs(round(float(row["Difference (points)"].split()[0].replace("−", "-"))))
        for row in table(curved, "main-guarded")
    }
    assert gaps == {"As stated": 22, "Guarded": 0}
    (checks,) = table(curved, "main-checks")
    assert checks["Stated model (certainty)"] == ">0.999 / clear"
    assert checks["Guarded model (certainty)"].endswith("no finding")


def test_the_tables_of_missing_values_and_of_fit_hold_the_right_counts(curved):
    missing = {row["Among"]: (row["Missing"], row["Cases"]) for row in table(curved, "main-missing")}
    assert (missing["With the outcome"], missing["Without the outcome"]) == (("0", "5,500"), ("30", "9,530"))
    first = table(curved, "main-fit")[0]
    assert (first["Group"], first["Cases"], first["Observed"]) == ("A", "9,000", "4,100")


def test_the_lowest_and_highest_without_a_cluster_stand_under_their_own_headings(tmp_path):
    cells = {
        (level, court): (events, 100) for court in range(6) for level, events in [("A", 50 + 6 * court), ("B", 20)]
    }
    results = fit(tmp_path, counted(cells, ["group", "court"]), main={"cluster": "court", **FOCUS})
    (row,) = table(results, "main-influence")
    lowest, fitted, highest = (
        float(row[name].split()[0]) for name in ("Lowest without one court", "As fitted", "Highest without one court")
    )
    assert lowest < fitted < highest
