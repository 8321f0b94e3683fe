"""The first page, on lopsided cases: what was found, among whom, who was left out, and what could explain it."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FLORIDA, counted, csv_text, fit, refusal, run, table, words, write_study

import analysis
from analysis.report.exhibits.build import exhibits_of
from analysis.report.exhibits.numbers import interval
from analysis.results.schema.estimates import Figures
from analysis.results.schema.naming import Noun

FOCUS = {"focus": ["group"]}
STRUCK = {"unit": "juror", "outcome": {"column": "y", "event": 1, "label": "struck"}}
JURORS = {"group": {"type": "category", "describe": "{} jurors"}}
LOPSIDED = counted({"Tall": (3_000, 30_000), "Short": (5_000, 10_000)})
JARGON = r"posterior|odds|guarded|\bSD\b|E-value|cluster|study file|no effect|interval includes|\bprior\b|_"


def answers(results):
    return {row["Objection"]: row["Answer"] for row in table(results, "objections")}


def test_florida_reads_as_a_witness_would_say_it():
    results = analysis.fit(FLORIDA)
    assert words(results, "headline") == (
        "Defendants with White victims were sentenced to death more often than defendants with Black victims."
    )
    assert words(results, "lead") == (
        "Of 515 defendants with White victims, 64 were sentenced to death (12.4%). Of 159 defendants with Black "
        "victims, 4 were (2.5%). Allowing for the defendant's race, the rates are 14.5% and 1.8%: a gap of 12.7 "
        "points, and very likely between 8 and 17. The evidence is clear."
    )
    assert words(results, "counted") == (
        "All 674 defendants in the file are counted. Only the defendant's race was allowed for."
    )
    assert "Only something at least five times as common" in answers(results)["Could something unrecorded explain it?"]
    # The raw counts run the other way, so this one is not true without its condition.
    assert words(results, "others").startswith("Allowing for the victim's race, Black defendants were sentenced")
    printed = run("fit", FLORIDA).stdout
    assert len(printed.splitlines()) < 30
    assert not re.search(JARGON, printed)


def test_a_lower_rate_is_less_often_and_its_gap_has_no_sign(tmp_path):
    results = fit(tmp_path, LOPSIDED, JURORS, main=FOCUS | {"compare": {"group": ["Tall", "Short"]}}, **STRUCK)
    assert words(results, "headline") == "Tall jurors were struck less often than Short jurors."
    assert re.fullmatch(
        r"Of 30,000 Tall jurors, 3,000 were struck \(10.0%\)\. Of 10,000 Short jurors, 5,000 were \(50.0%\)\. .* "
        r"10.0% and 50.0%: a gap of 40.0 points, and very likely between 39.0 and 41.0\. The evidence is clear\.",
        words(results, "lead"),
    )
    lines = exhibits_of(results).figures["lead"].lines
    assert [(line.label, line.value, line.span and round(line.span[1], 2)) for line in lines] == [
        ("Tall jurors", "", None),
        ("Observed", "10.0%", 0.1),
        ("Estimated", "10.0%", 0.1),
        ("Short jurors", "", None),
        ("Observed", "50.0%", 0.5),
        ("Estimated", "50.0%", 0.5),
    ]


@pytest.mark.parametrize(
    ("variable", "keys", "headline"),
    [
        ({}, {}, "Cases whose “group” is “Short” had the outcome “y: 1” more often than cases where it is “Tall”."),
        ({"label": "Race"}, STRUCK, "Short jurors were struck more often than Tall jurors."),
        ({"label": "Juror's sex"}, STRUCK, "Short jurors were struck more often than Tall jurors."),
        ({"label": "Victim's race"}, STRUCK, "Jurors where the victim's race is Short were struck more often than"),
        ({"describe": {"short": "the short", "Tall": "the tall"}}, STRUCK, "The short were struck more often than the"),
        ({"type": "binary", "is": "Short", "label": "Low"}, STRUCK, "Jurors with “Low” were struck more often than"),
        ({"type": "binary", "is": "Tall", "describe": "giants"}, STRUCK, "Giants were struck less often than other ju"),
        ({"label": "age"}, STRUCK | {"unit": "person"}, "People whose age is Short were struck more often"),
    ],
)
def test_groups_are_named_from_what_the_study_gives(tmp_path, variable, keys, headline):
    study = write_study(tmp_path, LOPSIDED, {"group": {"type": "category"} | variable}, main=FOCUS, **keys)
    assert words(analysis.fit(study, challenges=False), "headline").startswith(headline)


def test_plurals_and_the_nouns_that_columns_suggest():
    forms = [["county"], ["attorney"], ["search"], ["young person"], ["alumnus", "alumni"]]
    assert [Noun.of(one).many for one in forms] == ["counties", "attorneys", "searches", "young people", "alumni"]
    assert [getattr(Noun.of_column(name), "one", None) for name in ("trial__id", "Judge Name", "t", "judge_race")] == [
        "trial",
        "judge",
        None,
        None,
    ]


def test_a_null_says_what_it_rules_out(tmp_path):
    cells = {"A": (100_300, 1_000_000), "B": (100_000, 1_000_000)}
    results = fit(tmp_path, counted(cells), JURORS, main=FOCUS, **STRUCK)
    assert "do not establish that A jurors were struck more or less often than B" in words(results, "headline")
    assert math.ceil(10 * (0.03 + 196 * math.sqrt(2 * 0.09 / 1e6))) / 10 == 0.2
    assert "Any gap is very likely under 0.2 points." in words(results, "lead")
    assert answers(results)["Could it be chance?"].startswith("Yes")


def test_a_gap_that_only_the_prior_holds_back_is_given_no_bound(tmp_path):
    results = fit(tmp_path, LOPSIDED, {"group": {"type": "category", "prior": 1e-4}}, main=FOCUS)
    assert "very likely under" not in words(results, "lead")
    assert "The records alone would show a gap" in words(results, "lead")


def test_a_number_leads_with_its_two_rates_in_order(tmp_path):
    results = fit(
        tmp_path, counted({0: (5_000, 10_000), 1: (1_000, 10_000)}), {"group": "number"}, main=FOCUS, **STRUCK
    )
    assert words(results, "headline") == "Jurors were struck less often where “group” was higher."
    assert "from 30.0% to 10.0%: a gap of 20.0 points" in words(results, "lead")


def test_the_main_analysis_leads_and_one_that_disagrees_comes_next(tmp_path):
    cells = {("A", "low"): (400, 4000), ("B", "low"): (20, 500), ("A", "high"): (350, 500), ("B", "high"): (2000, 4000)}
    variables = JURORS | {"severity": "category"}
    analyses = {"raw": {"terms": "group", **FOCUS}, "both": {"terms": list(variables), **FOCUS}}
    results = fit(tmp_path, counted(cells, variables), variables, analyses=analyses, **STRUCK)
    assert words(results, "headline") == "Allowing for severity, A jurors were struck more often than B jurors."
    assert "The observed counts point the other way" in words(results, "lead")
    assert "makes no adjustment. A jurors were struck less often than B jurors." in words(results, "others")
    assert answers(results)["Does it turn on what is allowed for?"].startswith("Yes.")
    study = write_study(tmp_path, counted(cells, variables), variables, analyses=analyses, **STRUCK)
    study.write_text(study.read_text() + "main: raw\n")
    assert words(analysis.fit(study), "headline") == "A jurors were struck less often than B jurors."
    study.write_text(study.read_text().replace("main: raw", "main: rwa"))
    assert "there is no analysis 'rwa'. Did you mean 'raw'?" in run("fit", study).stderr


def test_who_was_left_out_is_counted_by_reason(tmp_path):
    rows = [[n, n // 20, "AB"[n % 2], n % 3 % 2] for n in range(200)]
    rows += [[200 + n, 0, group, 1] for n, group in enumerate(["C"] * 3 + ["Unknown"] * 7)]
    answered = [[n, "" if n < 5 else n % 5 % 2] for n in range(139)]
    (tmp_path / "answers.csv").write_text(csv_text([["juror", "knows"], *answered]))
    results = fit(
        tmp_path,
        csv_text([["id", "trial_id", "group", "y"], *rows]),
        JURORS | {"knows": "binary"},
        data={"join": [{"file": "answers.csv", "left": "id", "right": "juror"}], "keep": {"group": ["A", "B"]}},
        main=FOCUS | {"cluster": "trial_id"},
        **STRUCK,
    )
    assert words(results, "counted") == (
        "Of 210 jurors in the file, 134 are counted. The study leaves out 3 where “group” is not A or B and 7 where "
        "it is unknown. Of the 200 that remain, 66 (33.0%) are dropped for missing information: 61 have no row in "
        "answers.csv, and most of those come from 3 whole trials; 5 lack “knows”. Only “knows” was allowed for. The "
        "jurors come from 7 trials, and the rate and the gap may differ from one to another. The model that the "
        "study states was changed, so that each trial has its own level. Unchanged, and with no effect for each trial, "
        "it gives the same gap."
    )
    assert list(table(results, "main-flow")[-1].values()) == ["In all", "76", "134"]


def test_a_likely_fault_and_a_waiver_stand_on_the_page_and_the_advice_only_in_the_terminal(tmp_path):
    cells = counted({"A": (30, 60), "B": (10, 60), "Unknown": (5, 20)})
    study = write_study(tmp_path, cells, main=FOCUS | {"safeguards": "multiplicity"})
    results = analysis.fit(study)
    assert "may be a missing code" in words(results, "concerns")
    assert "study file" not in words(results, "concerns")
    assert "the correction for several comparisons" in words(results, "waived")
    assert "in the study file" in run("fit", study).stdout


def test_a_description_needs_a_place_for_the_level(tmp_path):
    assert "this needs {}" in refusal(tmp_path, LOPSIDED, {"group": {"type": "category", "describe": "jurors"}})


def test_a_ratio_is_not_printed_beside_rates_that_it_does_not_match(tmp_path):
    results = fit(tmp_path, counted({"A": (12, 12), "B": (0, 20)}), main=FOCUS)
    assert "the ratio of the rates has the interval" in words(results, "main-findings")


def test_probabilities_stand_beside_the_counts_of_their_very_cells(tmp_path):
    cells = {("A", "low"): (2, 62), ("B", "low"): (1, 182), ("A", "high"): (17, 20), ("B", "high"): (4, 9)}
    variables = {"group": "category", "severity": "category"}
    results = fit(tmp_path, counted(cells, variables), variables, main={"at": {"severity": "low", "group": "B"}})
    rows = {row["Cell"]: (row["Events"], row["Cases"]) for row in table(results, "main-probabilities")}
    assert rows == {"A": ("2", "62"), "B": ("1", "182"), "low": ("1", "182"), "high": ("4", "9")}


def test_a_category_has_no_coefficient_that_looks_null(tmp_path):
    (row,) = table(fit(tmp_path, LOPSIDED, main=FOCUS), "main-coefficients")
    assert (row["Term"], row["Estimate"], row["P(β > 0)"]) == ("group: Short against Tall", "2.20", ">0.999")


@settings(derandomize=True, max_examples=200)
@given(st.floats(0.02, 0.4), st.floats(0.02, 0.5), st.floats(1e-5, 5e-3), st.floats(1e-5, 5e-3))
def test_an_interval_has_one_precision_that_both_errors_support(lower, width, below, above):
    mcse = {"lower": below, "upper": above}
    limits = interval(Figures(quantity="risk_difference", lower=lower, upper=lower + width, sd=width / 4, mcse=mcse))
    (decimals,) = {len(number.partition(".")[2]) for number in limits.numbers}
    assert 10.0**-decimals >= 100 * max(below, above) * (1 - 1e-9)
    assert float(limits.numbers[0]) == pytest.approx(100 * lower, abs=0.51 * 10.0**-decimals)
