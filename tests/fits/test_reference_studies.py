"""Five real studies against independently computed and published answers."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import optimize
from support import FLORIDA, ROOT, SIGMAS, agrees, details, finding, key_of, record, shared, words

import analysis
from analysis.findings.challenges.omitted import e_values
from analysis.results.schema.estimates import Figures


@cache
def fitted(name):
    return analysis.fit(FLORIDA if name == "florida" else shared(name) / "study.yml")


def altered(name, folder, change):
    study = yaml.safe_load((shared(name) / "study.yml").read_text())
    for section in [study["data"], *study["data"].get("join", [])]:
        section["file"] = str(shared(name) / section["file"])
    change(study)
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return analysis.fit(folder / "study.yml", trust=True)


@pytest.mark.parametrize("name", ["florida", "new-jersey", "endometrial", "mississippi"])
def test_every_expected_record(name):
    """Florida's answers are from importance sampling in double precision, with over 700,000 effective draws."""
    file = Path(__file__).with_name("florida-expected.json") if name == "florida" else shared(name) / "expected.json"
    expected, results = json.loads(file.read_text()), fitted(name)
    assert results.document["analyses"] == expected["analyses"]
    for truth in expected["estimates"]:
        sampled, on_grid = results.by_key[key_of(truth)], results.by_key.get(key_of(truth | {"method": "grid"}))
        assert (on_grid is not None) == (details(results, truth["analysis"])["methods"]["rank"] <= 4)
        for figure in {"estimate", "sd", "lower", "upper", "p_greater"} & truth.keys():
            rounding = 5e-5 if figure == "p_greater" else 5e-4 * abs(truth[figure])
            assert agrees(sampled, figure, truth[figure], rounding), (truth, figure)
            # The expected values have about a fifth of the sampler's error, and the grid far less.
            assert (
                not on_grid
                or abs(getattr(on_grid, figure) - truth[figure]) <= SIGMAS * sampled.mcse[figure] / 4 + rounding
            )


def test_florida_by_maximum_likelihood(florida):
    for at, log_odds, error in [
        ({"victim_race": "White"}, 2.4044, 0.6006),
        ({"defendant_race": "White"}, -0.8678, 0.3671),
    ]:
        found = record(florida, "odds_ratio", "mle", "main_effects", **at)
        assert math.log(found["estimate"]) == pytest.approx(log_odds, abs=5e-5)
        assert math.log(found["upper"] / found["estimate"]) / 1.959964 == pytest.approx(error, abs=5e-5)
    assert record(florida, "odds_ratio", "mle", "defendant_only", defendant_race="White")["estimate"] == pytest.approx(
        1.446, abs=5e-4
    )


def test_floridas_empty_cell_has_a_posterior_but_no_maximum_likelihood(florida):
    def victims(method, defendant):
        return record(
            florida, "odds_ratio", method, "crossed", "victim_race", victim_race="Black", defendant_race=defendant
        )

    assert victims("mle", "White")["estimate"] is None
    assert "separated" in victims("mle", "White")["note"]
    assert "prior" in victims("sampled", "White")["note"]
    assert victims("mle", "Black")["estimate"] == pytest.approx((4 / 139) / (11 / 37))
    rate = record(florida, "adjusted_rate", "mle", "crossed", victim_race="Black")["estimate"]
    assert rate == pytest.approx(191 / 674 * 4 / 143)
    assert details(florida, "crossed")["methods"]["approximate"]["at_mode"]


def test_floridas_tipping_points(florida):
    for at, truth, rounding in [({"victim_race": "Black"}, 0.171, 0.0005), ({"defendant_race": "Black"}, 0.68, 0.005)]:
        assert agrees(record(florida, "tipping_point", analysis="main_effects", **at), "estimate", truth, rounding)
    assert "1/1.6 to 1.6" in words(florida, "main_effects-answer-prior")
    assert "direction reverses" in words(florida, "main_effects-findings")


def test_georgia():
    results = analysis.fit(ROOT / "data" / "georgia" / "study.yml")
    assert record(results, "odds_ratio", "mle", "trend", victim_race="White")["estimate"] == pytest.approx(
        6.114, abs=5e-4
    )
    assert [note["at"] for note in details(results, "levels")["notes"]] == [{"aggravation_level": "6"}]


def test_new_jersey_by_maximum_likelihood():
    for term, published in [("black_defendant", (1.7246, 0.6131)), ("white_victim", (0.8385, 0.5694))]:
        found = record(fitted("new-jersey"), "coefficient", "mle", term=term)
        assert (found["estimate"], found["sd"]) == pytest.approx(published, abs=5e-5)


def test_endometrial_as_agresti_gives_it(tmp_path):
    """His figures are themselves from a sampler, so they hold to about a unit in their last digit but one."""
    tight = altered("endometrial", tmp_path, lambda study: study.update(priors={"intercept": 1, "exploratory": 1}))
    for results, published in [(fitted("endometrial"), (9.12, 5.10, 2.1, 21.3)), (tight, (1.65, 0.69, 0.3, 3.0))]:
        found = record(results, "coefficient", term="NV")
        for figure, truth, rounding in zip(
            ("estimate", "sd", "lower", "upper"), published, (0.005, 0.005, 0.05, 0.05), strict=True
        ):
            assert agrees(found, figure, truth, rounding)
        assert record(results, "coefficient", "mle", term="NV")["estimate"] is None


def test_mississippi_flow_counts_and_challenges():
    results = fitted("mississippi")
    flow = [step["cases"] for step in details(results, "by_defendant")["flow"]]
    assert (flow[:3], flow[-1]) == ([14_874, 7_641, 5_129], 2_216)
    (raw,) = details(results, "raw")["findings"]
    assert (raw["raw"]["events"], raw["raw"]["cases"], raw["unknowns"]["unknown_group"]) == (
        [902, 372],
        [1_811, 3_318],
        2_510,
    )
    bounds = record(results, "missing_bounds", analysis="raw", race="Black")
    assert (round(bounds["estimate"], 2), round(bounds["lower"], 1)) == (4.44, 1.0)
    e_value = record(results, "e_value", analysis="adjusted", race="Black")
    ratio = record(results, "risk_ratio", "sampled", "adjusted", race="Black")
    for name, published in (("estimate", 6.8), ("lower", 5.8)):
        assert agrees(
            e_values(Figures(**{key: ratio[key] for key in ("quantity", "estimate", "lower", "mcse")})),
            name,
            published,
            0.05,
        )
        own = record(results, "risk_ratio", "guarded", "adjusted", race="Black")[name]
        assert e_value[name] == pytest.approx(own + math.sqrt(own * (own - 1)))


def test_mississippis_unknowns_tip_where_leaving_out_each_trial_by_hand_does():
    """Placed against the finding, the unknown jurors who were struck are white, and the others Black."""
    jurors = pd.read_csv(shared("mississippi") / "jurors.csv")
    jurors = jurors[jurors.strike_eligibility.isin(["State", "Both State and Defense"])]
    others = ["Juror chosen to serve on jury", "Juror chosen as alternate", "Struck by the defense"]
    jurors = jurors[jurors.struck_by.isin(["Struck by the state", *others])]
    counts = pd.crosstab(jurors.trial__id, [jurors.race, jurors.struck_by.isin(others)])

    def margin(share, critical):
        black = counts["Black"].to_numpy() + share * counts["Unknown"].to_numpy() * [0, 1]
        white = counts["White"].to_numpy() + share * counts["Unknown"].to_numpy() * [1, 0]
        cells, signs = np.hstack([black, white]), [1, -1, -1, 1]
        whole, without = np.log(cells.sum(0)) @ signs, np.log(cells.sum(0) - cells) @ signs
        return whole - critical * np.linalg.norm(without - whole)

    answer = finding(fitted("mississippi"), "raw").unknowns
    # The trials differ in size, which leaves between 40 degrees of freedom and their number.
    low, high = (optimize.brentq(margin, 0, 1, (critical,)) for critical in (2.03, 1.96))
    assert low - answer.tipping_error < answer.tipping_share < high + answer.tipping_error
    assert answer.tipping_error < 0.005


def test_the_real_findings_stay_clear(florida):
    victims = [one for name in ("main_effects", "crossed") for one in florida.typed.details[name].findings[:1]]
    assert [(one.at, one.direction, one.verdict) for one in victims] == [
        ({"victim_race": "White"}, "higher", "clear")
    ] * 2
    jurors = [finding(fitted("mississippi"), name) for name in ("raw", "adjusted", "by_defendant")]
    assert [(one.at, one.direction, one.verdict) for one in jurors] == [({"race": "Black"}, "higher", "clear")] * 3


@pytest.mark.parametrize("declared", [True, False])
def test_all_mississippis_unknowns_are_placed_whether_or_not_their_code_is_declared(tmp_path, declared):
    def change(study):
        study["analyses"] = {"main": study["analyses"]["adjusted"]}
        if not declared:
            del study["data"]["missing"]

    results = altered("mississippi", tmp_path, change)
    assert (finding(results).unknowns.unknown_group, finding(results).unknowns.other_levels) == (2_510, 2)
    assert "2,510 cases were left out for an unknown group" in words(results, "main-answer-unknowns")


def test_mississippi_with_all_sixty_two_answers(tmp_path):
    header = (shared("mississippi") / "voir_dire_answers.csv").read_text().partition("\n")[0].strip().split(",")
    answers = [name for name in header[3:] if name not in ("married", "children", "religious", "education")]

    def change(study):
        study["variables"] = {"race": {"type": "category"}} | {name: {"type": "binary"} for name in answers}
        study["analyses"] = {"main": {"terms": ["race", *answers]}}

    results = altered("mississippi", tmp_path, change)
    named = {
        kind: {note["variables"][0] for note in details(results)["notes"] if note["kind"] == kind}
        for kind in ("constant", "separated")
    }
    assert (len(answers), len(named["constant"]), len(named["separated"])) == (62, 26, 9)
    cautions = words(results, "main-cautions")
    assert all(name in cautions for names in named.values() for name in names)
    assert record(results, "odds_ratio", "mle", race="Black")["estimate"] > 1


def test_mississippi_clustered_by_trial(tmp_path):
    results = altered(
        "mississippi",
        tmp_path,
        lambda study: study.update(analyses={"main": study["analyses"]["adjusted"] | {"cluster": "trial__id"}}),
    )
    odds = record(results, "odds_ratio", race="Black")
    assert all(
        agrees(odds, name, truth, 0.005) for name, truth in [("estimate", 8.75), ("lower", 6.77), ("upper", 11.51)]
    )
    for term, truth in [("intercept", 0.112), ("race", 0.315)]:
        assert agrees(record(results, "cluster_sd", term=term), "estimate", truth, 0.0005)
    assert {one["method"] for one in results.document["estimates"]} == {"mle", "sampled", "guarded"}
    left_out = finding(results).clusters_left_out
    assert (finding(results).verdict, left_out.holds, left_out.refitted + left_out.screened) == ("clear", True, 88)


def test_a_mistaken_join_shows_its_counts(tmp_path):
    def change(study):
        study["data"]["join"][0]["right"] = "id"
        study["analyses"] = {"raw": {"terms": ["race"]}}

    step = altered("mississippi", tmp_path, change).document["files"][1]
    assert step["matched"] + step["unmatched"] == 14_874
    assert step["matched"] + step["unused"] == step["file_rows"]
