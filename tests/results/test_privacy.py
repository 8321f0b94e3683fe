"""Solving the results for one person's values."""

import numpy as np
import pytest
from scipy.special import logit
from support import csv_text, details, fit, record, run, table

SECRET = 48_211
VARIABLES = {"group": "category", "income": {"type": "number", "per": 10_000}, "record": "binary"}


@pytest.fixture(scope="module")
def cases():
    rng = np.random.default_rng(0)
    income, has_record = rng.integers(10_000, 90_000, 300), rng.integers(2, size=300)
    y = rng.random(300) < 0.25 + income / 400_000
    rows = zip(rng.choice(["A", "B", "C"], 300, p=[0.6, 0.3, 0.1]), income, has_record, y * 1, strict=True)
    return [["lone", SECRET, 1, 1], *map(list, rows)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("private")


@pytest.fixture(scope="module")
def results(cases, folder):
    main = {"terms": list(VARIABLES), "focus": "group"}
    analyses = {"main": main, "others": main | {"keep": {"group": ["A", "B", "C"]}}}
    analyses["crossed"] = main | {"terms": [*VARIABLES, "group:record"]}
    return fit(folder, csv_text([[*VARIABLES, "y"], *cases]), VARIABLES, analyses=analyses)


def test_no_ones_income_is_published_not_even_the_median(cases, results):
    assert details(results)["variables"]["income"]["center"] not in [row[1] for row in cases]
    assert str(SECRET) not in results.to_json().replace(".", " ").split()


def test_subtraction_within_an_analysis_is_blocked_by_a_second_group(results):
    income, has_record = details(results)["characteristics"]["group"]
    assert [group["mean"] is None for group in income["groups"]] == [False, False, True, True]
    assert [count is None for count in has_record["cases"]] == [False, False, True, True]
    assert [table(results, "main-characteristics-group")[1][level] for level in ("C", "lone")] == ["—", "—"]


def test_the_difference_of_two_analyses_totals_does_not_give_the_income(cases, results):
    with_all, without = (details(results, name)["variables"]["income"] for name in ("main", "others"))
    assert with_all["mean"] == pytest.approx(np.mean([row[1] for row in cases]), abs=0.02 * with_all["sd"])
    # Any income within an SD of the true one would have been published in the same way, on one side at least.
    total = sum(row[1] for row in cases)
    assert any(round((total + shift * with_all["sd"]) / 301 / 500) * 500 == with_all["mean"] for shift in (-1, 1))
    assert abs(301 * with_all["mean"] - 300 * without["mean"] - SECRET) > 500


def test_the_equation_of_the_mode_does_not_give_the_income(results, cases):
    """At the mode, the lone case's residual is its level's coefficient over the prior variance."""

    def beta(term, **at):
        return record(results, "coefficient", "approximate", "main", term, **at)["estimate"]

    own = beta("group", group="lone")
    steps = (logit(1 - own / 4) - beta("intercept") - own - beta("record")) / beta("income")
    assert abs(np.median([row[1] for row in cases]) + 10_000 * steps - SECRET) > 100
    assert own == round(own, 1)


def test_no_count_places_the_small_group_in_a_cell_or_a_band(results):
    crossed = results.typed.details["crossed"]
    assert (crossed.terms[-1].cells, crossed.guards["group"].overlap) == ([], None)
    assert [note for note in crossed.notes if len(note.at or ()) > 1] == []
    assert {stratum.cases for one in crossed.findings for v in one.variation for stratum in v.strata} == {None}
    assert [one.omitted.covariates for one in crossed.findings] == [[]] * 6
    assert results.typed.details["others"].guards["group"].overlap is not None


def test_rounded_results_still_verify(results, folder):
    results.save(folder / "results.json")
    assert run("verify", folder / "study.yml", folder / "results.json").exit_code == 0
