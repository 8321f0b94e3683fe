"""The figures of both papers, and the corrections to them."""

import re

import numpy as np
import pytest
from support import SIGMAS, agrees, record

from analysis.papers import equation_two
from analysis.papers.simulation import bundled_folder, bundled_yaml, simulate
from analysis.papers.studies import fit_bundled
from analysis.report.site.bundled import bundled_exhibits


@pytest.fixture(scope="module")
def flowers():
    return fit_bundled("flowers")


@pytest.fixture(scope="module")
def los_angeles():
    return fit_bundled("los-angeles")


@pytest.fixture(scope="module")
def exhibits(los_angeles):
    return bundled_exhibits(los_angeles)


def test_the_means_equal_the_notebooks_and_the_exact_fractions(flowers):
    for group, on_grid, exact in [
        ("white", 0.9795476889311339, 18919629685 / 19401289236),
        ("black", 0.6802593488434, 19459629 / 28393196),
    ]:
        assert record(flowers.results, "vote_probability", "grid", term=group)["estimate"] == pytest.approx(
            on_grid, abs=1e-12
        )
        assert record(flowers.results, "vote_probability", "exact", term=group)["estimate"] == pytest.approx(
            exact, abs=1e-12
        )
    assert flowers.side.model_dump()["binomial_route"]["after_all"] == pytest.approx(
        [0.9795476889311339, 0.6802593488434], abs=1e-12
    )


@pytest.mark.parametrize(
    ("black", "without_replacement", "on_grid", "exact"),
    [
        (0, 0.550, 0.807084, 0.764916),
        (1, 0.341, 0.552770, 0.530483),
        (5, 0.152, 0.198045, 0.198745),
        (6, 0.139, 0.165230, 0.167428),
        (12, 0.115, 0.079395, 0.084089),
    ],
)
def test_conviction_by_make_up(flowers, black, without_replacement, on_grid, exact):
    for method, truth in [("grid", on_grid), ("exact", exact)]:
        assert record(flowers.results, "conviction", method, white=12 - black, black=black)[
            "estimate"
        ] == pytest.approx(truth, abs=5e-7)
    mean, sd = flowers.side.model_dump()["without_replacement"]["conviction"][black]
    assert mean == pytest.approx(without_replacement, abs=5e-4 + SIGMAS * sd / 10)
    assert abs(flowers.side.model_dump()["printed"]["conviction"][black] - mean) < 3 * sd
    mean, sd = flowers.side.model_dump()["with_replacement"]["conviction"][black]
    assert abs(on_grid - mean) < SIGMAS * sd / 200**0.5
    assert abs(flowers.side.model_dump()["printed"]["conviction"][black] - mean) > 3 * sd


def test_the_notebooks_other_figures(flowers):
    results, side = flowers.results, flowers.side.model_dump()
    higher = [record(results, "more_likely", method, term="white")["estimate"] for method in ("grid", "exact")]
    assert [*higher, side["ties"]] == pytest.approx([0.973753, 0.973542, 0.005257], abs=5e-7)
    for method, limits, rounding in [("grid", (0.00605, 0.57217), 5e-6), ("exact", (0.0063, 0.5703), 5e-5)]:
        found = record(results, "conviction", method, white=7, black=5)
        assert (found["lower"], found["upper"]) == pytest.approx(limits, abs=rounding)
    assert side["same_record"] == pytest.approx({"grid": 0.051270, "exact": 0.051652}, abs=5e-7)
    redone = side["without_replacement"]
    for (mean, sd), truth, rounding in zip(
        [redone["more_likely"], *redone["limits"]], (0.890, 0.0003, 0.571), (5e-4, 5e-5, 5e-4), strict=True
    ):
        assert mean == pytest.approx(truth, abs=rounding + SIGMAS * sd / 10)


def test_the_committed_cases_are_the_generators():
    settings = bundled_yaml("los-angeles", "simulation.yml")
    assert simulate(settings) == (bundled_folder("los-angeles") / "cases.csv").read_text()
    bases = [
        basis for block in settings["blocks"] for variable in block["variables"].values() for basis in variable["basis"]
    ]
    assert set(bases) == {"fitted", "assumed"}


def test_the_simulation_has_the_papers_figures_and_claims(los_angeles, exhibits):
    counts = los_angeles.results.document["analyses"]
    assert [counts[name]["cases"] for name in ("people", "crime", "race")] == [4_107, 4_269, 3_956]
    stated = {row[0].text: (row[2].text, row[3].text) for row in exhibits.tables["stated-figures"].rows}
    assert int(stated.pop("Defendants")[1].replace(",", "")) > 5_000
    assert 2.8 < float(stated.pop("Coefficient of RAPE")[1]) < 3
    # This one lies within Monte Carlo error of where rounding turns, so it is judged unrounded.
    paper, ours = map(float, stated.pop("Probability for a Black defendant and an Other victim"))
    cell = record(los_angeles.results, "probability", analysis="race", VICRACE="Other", DEFRACE="Black")
    assert agrees(cell, "estimate", paper, rounding=0.005) and ours == round(cell["estimate"], 3)
    assert all(paper == ours for paper, ours in stated.values()), stated
    assert [row[2].text for row in exhibits.tables["claims"].rows] == ["yes"] * 16


def test_everything_simulated_says_so(los_angeles, exhibits):
    assert all(one["synthetic"] for one in los_angeles.results.document["estimates"])
    assert all(
        re.match("Simulated cases", one.caption) for one in [*exhibits.tables.values(), *exhibits.figures.values()]
    )
    assert all(paragraph.lead.startswith("Simulated cases") for paragraph in exhibits.texts["race-findings"])


def test_recovery_supports_what_the_report_says(los_angeles):
    small, _, large, _ = rows = los_angeles.side.model_dump()["recovery"]
    assert (small["cases"], small["rate"], large["cases"]) == (427, 0.068, 4_107)
    assert small["mle"]["exists"][0] < 0.9 < small["skeptical"]["exists"][0] == 1
    assert small["skeptical"]["error"][0] < small["mle"]["error"][0] - 3 * small["mle"]["error"][1]
    assert large["skeptical"]["error"][0] == pytest.approx(large["mle"]["error"][0], rel=0.1)
    for row in rows:
        coverage, error = row["skeptical"]["coverage"]
        assert abs(coverage - 0.95) < SIGMAS * error


def test_the_notes_on_equation_two(los_angeles):
    separated = equation_two.separation().model_dump()
    for method, truth in [("diverged", (0.0, 2.0)), ("exact", (-3.02, 1.13)), ("at_mode", (-2.67, 1.06))]:
        assert (separated[method]["estimate"], separated[method]["sd"]) == pytest.approx(truth, abs=0.015)
    norm = equation_two.norm_claim().model_dump()
    assert norm["plain"] == pytest.approx([3.162, 3.485], abs=5e-4)
    assert norm["scaled"][1] < norm["scaled"][0]
    assert all(0 <= value < 1 for value in norm["eigenvalues"])
    assert (los_angeles.side.model_dump()["rank"]["rank"], los_angeles.side.model_dump()["rank"]["columns"]) == (14, 21)
    assert los_angeles.side.model_dump()["rank"]["change_in_mean"] < 1e-8
    first = los_angeles.side.model_dump()["baselines"][0]
    assert [first["every_level"], *first["baseline"].values()] == pytest.approx(np.sqrt([8, 4, 4, 8]))
