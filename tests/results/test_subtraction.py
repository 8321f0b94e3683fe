"""Solving every published count for a planted person, and searching everything for their name."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space
from support import run, table, words

import analysis
from analysis.questions.privacy.suppression import withheld_rows
from analysis.report.exhibits.build import exhibits_of

RACES = ["Black", "White", "Asian"]


def study_of(cases, terms, data=None, **main):
    variables = {
        name: {"type": "binary" if cases[name].dtype == bool else "category"} for name in terms if name in cases
    }
    analyses = {"main": {"terms": terms, "focus": "race"} | main}
    outcome = {"column": "held", "event": True}
    return {"title": "Made up", "data": data or {}, "outcome": outcome, "variables": variables, "analyses": analyses}


def crowd(each=12, **levels):
    """So many people at every combination of the levels, with outcomes by chance."""
    cases = pd.DataFrame(list(product(*levels.values())) * each, columns=list(levels))
    return cases.assign(held=np.random.default_rng(0).random(len(cases)) < 0.4)


def planted(cases, **person):
    """With one person in the place of all who share those values. Any others are the first row's."""
    alike = (cases[list(person)] == pd.Series(person)).all(axis=1)
    return pd.concat([cases[~alike], cases[:1].assign(**person, held=True)], ignore_index=True)


def groups_with_outcomes(results):
    """Each group whose events the results count, as the values that its people share."""
    details = results.document["details"]["main"]
    held = {name: one["held"] for name, one in details["variables"].items()}
    yield {}
    for term in details["terms"]:
        yield from (cell["at"] for cell in term["cells"])
        yield from (held | cell["at"] for cell in term["reference_cells"])
    yield from (note["at"] for note in details["notes"] if "at" in note and "events" in note)
    for guard in details["guards"].values():
        yield from (group["at"] for group in guard["fit"]["groups"] if "at" in group)
    for finding in details["findings"]:
        for variation in finding["variation"]:
            shown = (one["value"] for one in variation["strata"] if one["events"])
            yield from ({variation["variable"]: one} | finding[side] for one in shown for side in ("at", "versus"))
    for spread in details.get("units", {}).get("spreads", []):
        sides = [spread["gap"][side] for side in ("at", "versus")] if spread["gap"] else [{}]
        yield from ({"judge": one["name"]} | side for one in spread["standings"] if one["events"] for side in sides)


def can_be_solved_for(results, cases, person):
    """Whether the person's outcome is some sum and difference of the published counts of events."""
    written = cases.replace({True: "yes", False: "no"})

    def members(at):
        return (written[list(at)] == pd.Series(at, dtype=object)).all(axis=1).to_numpy(float)

    equations = np.array([members(at) for at in groups_with_outcomes(results)])
    unknown = members({name: {True: "yes"}.get(value, value) for name, value in person.items()})
    assert unknown.sum() == 1
    return np.linalg.matrix_rank(np.vstack([equations, unknown])) == np.linalg.matrix_rank(equations)


def everything(results):
    exhibits = exhibits_of(results)
    return results.to_json() + repr((exhibits.texts, exhibits.tables, exhibits.figures))


COURT = crowd(race=RACES, judge=list("ABCD"))
TWO_BY_THREE = crowd(race=RACES[:2], status=["Adult", "Minor", "Elder"])
PUBLISHED = {"cluster": {"column": "judge", "publish": True}}
PLANTED = {
    "a judge's third group": (COURT, {"judge": "A", "race": "Asian"}, ["race"], PUBLISHED),
    "a group that is not compared": (
        COURT,
        {"judge": "A", "race": "Asian"},
        ["race"],
        PUBLISHED | {"compare": {"race": ["Black", "White"]}},
    ),
    "a judge's only case": (COURT, {"judge": "E"}, ["race"], PUBLISHED),
    "a level beside three": (TWO_BY_THREE, {"status": "Pregnant"}, ["race", "status"], {}),
    "a level beside one": (crowd(40, race=RACES, status=["Adult"]), {"status": "Pregnant"}, ["race", "status"], {}),
    "a level that interacts": (TWO_BY_THREE, {"status": "Pregnant"}, ["race", "status", "race:status"], {}),
    "a level that is held": (TWO_BY_THREE, {"status": "Elder"}, ["race", "status"], {"at": {"status": "Elder"}}),
    "the only yes": (crowd(40, race=RACES, pregnant=[False]), {"pregnant": True}, ["race", "pregnant"], {}),
    "a cell": (TWO_BY_THREE, {"status": "Minor", "race": "White"}, ["race", "status", "race:status"], {}),
    "a reference cell": (TWO_BY_THREE, {"status": "Minor", "race": "Black"}, ["race", "status"], {}),
    "a cell of two foci": (
        TWO_BY_THREE,
        {"status": "Minor", "race": "White"},
        ["race", "status"],
        {"focus": ["race", "status"]},
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_no_sum_of_published_counts_gives_the_planted_persons_outcome(name, monkeypatch):
    cases, person, terms, more = PLANTED[name]
    cases = planted(cases, **person)
    with monkeypatch.context() as patch:
        patch.setattr("analysis.questions.regression.assembly.disclosed", lambda document, _: document)
        assert can_be_solved_for(analysis.fit(study_of(cases, terms, **more), cases=cases), cases, person)
    results = analysis.fit(study_of(cases, terms, **more), cases=cases)
    assert not can_be_solved_for(results, cases, person)
    assert "Pregnant" not in everything(results)
    if len(terms) == 3 or len(person) == 1 or "judge" in person:
        own = {key.replace("judge", "cluster"): {True: "yes"}.get(value, value) for key, value in person.items()}
        assert not [one for one in results.typed.estimates if own.items() <= one.at.items()]


@pytest.mark.parametrize("statuses", [["Adult", "Minor", "Elder", "Ward"], ["Adult", "Minor", "Ward"]])
def test_a_reversal_that_the_study_does_not_state_is_told_without_giving_a_person_away(statuses):
    cases, person = crowd(150, race=RACES[:2], status=statuses), {"status": "Ward", "race": "White"}
    is_harsh = (cases.race == "Black") == (cases.status == "Adult")
    cases = planted(cases.assign(held=np.random.default_rng(0).random(len(cases)) < 0.2 + 0.6 * is_harsh), **person)
    results = analysis.fit(study_of(cases, ["race", "status"]), cases=cases)
    (variation,) = results.typed.details["main"].findings[0].variation
    assert variation.reverses and "Ward" not in [one.value for one in variation.strata]
    assert not can_be_solved_for(results, cases, person)
    assert everything(results)


def test_what_gives_no_one_away_is_still_shown_and_the_report_says_what_is_not():
    cases = planted(pd.concat([TWO_BY_THREE, TWO_BY_THREE[TWO_BY_THREE.status != "Minor"]]), status="Pregnant")
    results = analysis.fit(study_of(cases, ["race", "status"]), cases=cases)
    counts = {cell.at["status"]: (cell.events, cell.cases) for cell in results.typed.details["main"].terms[2].cells}
    assert counts == {level: (cases.held[cases.status == level].sum(), 48) for level in ("Adult", "Elder")}
    assert "Some groups by “status” have fewer than five cases." in words(results, "main-cautions")
    assert "Minor" in str(table(results, "main-odds-ratios"))


@pytest.mark.parametrize("columns", [2, 3, 5])
def test_no_small_count_of_a_random_table_follows_from_its_totals_unless_they_alone_give_it(columns):
    rng = np.random.default_rng(columns)

    def fixed_by_totals(counts):
        """Even for a reader who knows which counts are zero."""
        rows, places = np.nonzero(counts)
        moves = null_space(np.vstack([np.eye(len(counts))[:, rows], np.eye(columns)[:, places]]))
        return (np.abs(moves).sum(axis=1) < 1e-9) & (counts[rows, places] < 5)

    partly_shown = 0
    for _ in range(200):
        counts = rng.choice([0, 1, 3, 8, 20], (8, columns), p=[0.3, 0.04, 0.04, 0.3, 0.32])
        counts[counts.sum(axis=1) < 5] = 9
        hidden = withheld_rows(counts, np.zeros(8, bool))
        assert not ((counts[~hidden] > 0) & (counts[~hidden] < 5)).any()
        if hidden.any() and not hidden.all():
            assert not fixed_by_totals(counts[hidden]).any()
            assert not set(counts[hidden].sum(axis=0)) & {1, 2, 3, 4}
            partly_shown += 1
    assert partly_shown > 50


NAMED = COURT.assign(
    judge="Judge " + COURT.judge,
    person=[f"Name {n}!" for n in range(len(COURT))],
    file=np.arange(len(COURT)) // 6 + 7_001,
)
ONE, THEIR_JUDGE = {"person": {"not": ["Name 6!"]}}, {"judge": {"not": ["Judge D"]}}


@pytest.mark.parametrize(
    ("secret", "data", "main"),
    [
        ("Name 6!", {"keep": ONE}, {}),
        ("Name 6!", {}, {"keep": ONE}),
        ("Name 6!", {"keep": {"PERSON": [f"Name {n}!" for n in range(100)]}}, {}),
        ("Name 6!", {"derive": {"mine": {"any": ONE}}, "keep": {"mine": "yes"}}, {}),
        (
            "Name 6!",
            {"derive": {"x": {"first": [{"when": ONE, "value": "a"}, {"value": "b"}]}}, "keep": {"x": "a"}},
            {},
        ),
        ('"7003"', {"id": "file", "take": "all", "keep": {"file": {"not": ["7003"]}}}, {}),
        ("Judge D", {"keep": THEIR_JUDGE}, {"cluster": "judge"}),
        ("Judge D", {"missing_in": {"judge": ["Judge D"]}}, {"cluster": "judge"}),
    ],
)
def test_no_identifier_or_unpublished_cluster_that_the_study_lists_is_published(secret, data, main):
    results = analysis.fit(study_of(NAMED, ["race"], data, **main), cases=NAMED, challenges=False)
    assert secret not in everything(results)


def test_a_filter_is_still_described():
    study = study_of(NAMED, ["race"], {"keep": ONE | THEIR_JUDGE | {"race": RACES[:2]}}, **PUBLISHED)
    flow = str(table(analysis.fit(study, cases=NAMED, challenges=False), "main-flow"))
    assert all(line in flow for line in ("person is a withheld value", "judge is Judge D", "not Black or White"))


def test_a_study_of_shares_names_no_one():
    shares = {"variable": "race", "population": dict.fromkeys(RACES, 1_000)}
    assert "Name 6!" not in everything(
        analysis.fit({"title": "T", "data": {"keep": ONE}, "shares": shares}, cases=NAMED)
    )


def test_a_site_with_no_declaration_holds_no_filing_and_still_verifies(tmp_path):
    cases = planted(NAMED.assign(status="Adult"), status="Pregnant")
    cases.to_csv(tmp_path / "cases.csv", index=False)
    study = study_of(cases, ["race", "status"], {"file": "cases.csv", "keep": ONE})
    study["filing"] = {"court": "A court", "caption": "State v. Roe", "declarant": "Dr Poe"}
    (path := tmp_path / "study.yml").write_text(json.dumps(study))
    site = analysis.render(path, tmp_path / "site", to="html")
    for file in (file for file in site.rglob("*") if file.is_file()):
        assert not any(secret in file.read_bytes() for secret in (b"v. Roe", b"Dr Poe", b"Name 6!", b"Pregnant")), file
    assert run("verify", path, site / "results.json").exit_code == 0
    assert analysis.fit(path, challenges=False).typed.filing.declarant == "Dr Poe"


def test_a_rare_answer_is_still_said_to_separate_but_not_which_way():
    cases = planted(crowd(40, race=RACES, pregnant=[False]), pregnant=True)
    cautions = words(analysis.fit(study_of(cases, ["race", "pregnant"]), cases=cases), "main-cautions")
    assert "pregnant is yes (1 case)." in cautions and "1 of 1" not in cautions
