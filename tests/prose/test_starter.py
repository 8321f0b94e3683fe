import itertools
import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml
from support import FLORIDA, csv_text, run
from tallies import tally

import analysis
from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.study.loader import load_study


def init(folder, text, *options, outcome="y", event="1"):
    (folder / "my cases.csv").write_text(text, "utf-8")
    return run(
        "init", folder / "my cases.csv", "--outcome", outcome, "--event", event, "--out", folder / "study.yml", *options
    )


def test_a_messy_file_gets_a_study_that_runs_as_it_stands(tmp_path):
    rng, size = np.random.default_rng(0), 200
    columns = {
        "Case No.": [f"CR-{n}" for n in range(size)],
        "row": range(size),
        "Race": rng.choice(["B", "W", "NA"], size),
        "Age: years": rng.choice([*range(18, 70), 999], size),
        "income": np.where(rng.random(size) < 0.05, "unknown", rng.lognormal(10.5, 0.4, size).round()),
        "no": rng.choice(["Yes", "No"], size),
        "plea": rng.choice(["#1: 'x'", "None", "Unknown"], size),
        "story": [f"seen near the store number {n}" for n in range(size)],
        "filed": [f"2020-01-{n % 28 + 1:02}" for n in range(size)],
        "state": ["MS"] * size,
        "term": ["12 years", *range(1, size)],
        "rare": ["a", "b"] * 10 + [""] * (size - 20),
        "y": rng.choice(["Death", "Life", "Other", "unknown"], size),
    }
    assert init(tmp_path, csv_text([list(columns), *zip(*columns.values(), strict=True)]), event="death").exit_code == 0
    text = (tmp_path / "study.yml").read_text("utf-8")
    study = yaml.safe_load(text)
    jsonschema.validate(study, json.loads((tmp_path / "study.schema.json").read_text()))
    kinds = {name: (one["type"], one.get("per")) for name, one in study["variables"].items()}
    assert kinds == {
        "race": ("category", None),
        "age_years": ("number", 10),
        "income": ("number", 10_000),
        "no": ("binary", None),
        "plea": ("category", None),
        "rare": ("category", None),
    }
    for comment in [
        "Case No.: it looks like an identifier",
        "row: it looks like an identifier",
        "story: it looks like free text",
        "filed: it holds dates",
        "state: it is the same",
        "'12 years' is not a number",
        "# missing: [Unknown]",
        '# missing: ["999"]',
        f"B: {(columns['Race'] == 'B').sum()} cases",
    ]:
        assert comment in text
    complete = (columns["y"] != "unknown").sum()
    assert analysis.fit(tmp_path / "study.yml").document["analyses"]["main"]["cases"] == complete


def test_a_table_of_counts_is_recognised(tmp_path):
    init(tmp_path, FLORIDA.with_name("cases.csv").read_text(), outcome="sentence", event="Death")
    assert analysis.fit(tmp_path / "study.yml").document["analyses"]["main"] == {"cases": 674, "events": 68}


def test_nothing_is_overwritten(tmp_path):
    for name in ("study.yml", "study.schema.json"):
        (tmp_path / name).write_text("mine")
    assert init(tmp_path, "x,y\na,1\nb,0\n").exit_code == 2
    assert (tmp_path / "study.yml").read_text() == "mine"
    (tmp_path / "study.yml").unlink()
    assert init(tmp_path, "x,y\na,1\nb,0\n").exit_code == 0
    assert (tmp_path / "study.schema.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("names", "message"), [({"outcome": "yy"}, "Did you mean 'y'"), ({"event": "Deth"}, "Did you mean 'Death'")]
)
def test_a_wrong_name_writes_nothing(tmp_path, names, message):
    result = init(tmp_path, "x,y\na,Death\nb,Life\n", **{"event": "Death"} | names)
    assert (result.exit_code, message in result.stderr, (tmp_path / "study.yml").exists()) == (2, True, False)


def test_names_are_left_out_and_codes_and_counts_are_questioned(tmp_path):
    rows = [(f"Person {n % 5}", n % 3 + 1, n % 4, ["Y", "yes", "No", "Pending"][n % 4]) for n in range(120)]
    result = init(tmp_path, csv_text([["defendant", "race", "count", "y"], *rows]), event="Yes")
    study = yaml.safe_load((tmp_path / "study.yml").read_text())
    assert {name: one["type"] for name, one in study["variables"].items()} == {"race": "category", "count": "number"}
    assert study["outcome"]["non_event"] == ["No", "Pending"]
    assert "--count" in result.stdout


def stops(size=400):
    """Made-up stops, with each kind of column that misleads."""
    rng = np.random.default_rng(1)
    searched = rng.random(size) < 0.3
    columns = {
        "sex": rng.choice(["F", "M"], size),
        "officer_race": rng.choice(["Black", "White"], size),
        "SubjectRace": rng.choice(["Black", "White"], size),
        "entry": [*range(1000, 1000 + 3 * (size - 1), 3), 1000 + 3 * (size - 2)],
        "room": rng.choice([174, 176, 209, 232, 337, 351], size),
        "precinct": rng.integers(1, 20, size),
        "age": np.where(rng.random(size) < 0.1, "(null)", rng.integers(18, 70, size)),
        "bond": rng.choice([500, 1000, 5000, 25000], size),
        "day": rng.choice(["4 March 2019", "5 May 2020"], size),
        "weapon": rng.choice(["Y", ""], size),
        "found": np.where(searched & (rng.random(size) < 0.3), "Yes", "No"),
        "minutes": np.where(searched, rng.integers(1, 30, size).astype(str), ""),
        "y": np.where(searched, "Y", ""),
    }
    return csv_text([list(columns), *zip(*columns.values(), strict=True)]), columns


def test_doubtful_columns_are_pointed_out_and_are_not_terms(tmp_path):
    text, columns = stops()
    said = init(tmp_path, text, event="Y").stdout
    written = (tmp_path / "study.yml").read_text()
    study = yaml.safe_load(written)
    assert study["analyses"]["main"]["terms"] == ["subjectrace"]
    assert "# Candidates: sex, officer_race, age, bond\n" in written
    assert {study["variables"][name]["type"] for name in ("room", "precinct")} == {"category"}
    assert {study["variables"][name]["type"] for name in ("age", "bond")} == {"number"}
    assert "entry: it looks like an identifier" in written
    assert "# focus: [subjectrace]" in written
    for sentence in [
        "give the outcome away: 'found', 'minutes'.",
        "empty may mean no or unknown: 'weapon'.",
        "look like codes: 'room', 'precinct'.",
        "an age or a delay: 'day'.",
        "The outcome is either 'Y' or empty",
    ]:
        assert sentence in said
    assert selected(tmp_path).events.tolist() == (columns["y"] == "Y").tolist()


def selected(folder):
    return select_all(load_source(load_study(folder / "study.yml")))["main"]


def test_a_chosen_focus_is_always_a_term(tmp_path):
    assert "cannot be the focus" in init(tmp_path, stops()[0], "--focus", "day", event="Y").stderr
    init(tmp_path, stops()[0], "--focus", "Weapon", "--focus", "sex", event="Y")
    assert yaml.safe_load((tmp_path / "study.yml").read_text())["analyses"]["main"]["focus"] == ["weapon", "sex"]
    assert selected(tmp_path).variables["weapon"].levels == ("no", "yes")


CHARGES = [["case_id", "charge", "x", "y"], *([n // 2, "ab"[n % 2], "uv"[n % 3 % 2], n % 5 % 2] for n in range(40))]


@pytest.mark.parametrize(
    ("rows", "options", "sentence", "cases"),
    [
        (CHARGES, [], "40 rows have 20 different values. Each row now counts as a case", 40),
        (CHARGES, ["--id", "case_id", "--id", "charge"], "It has no controls", 40),
        (CHARGES[:1] + CHARGES[1::2] * 3, [], "The repeats are copies", 20),
    ],
)
def test_repeated_identifiers_are_pointed_out(tmp_path, rows, options, sentence, cases):
    assert sentence in init(tmp_path, csv_text(rows), *options).stdout
    assert len(selected(tmp_path).events) == cases


def test_which_row_stands_for_a_case_is_not_guessed(tmp_path):
    assert "will not run until you choose" in init(tmp_path, csv_text(CHARGES), "--id", "case_id").stdout
    with pytest.raises(analysis.InputError, match="Say which row stands for a case"):
        selected(tmp_path)


def test_the_study_starts_with_the_focus_alone(tmp_path):
    init(tmp_path, stops()[0], "--focus", "SubjectRace", event="Y")
    assert yaml.safe_load((tmp_path / "study.yml").read_text())["analyses"]["main"] == {
        "terms": ["subjectrace"],
        "focus": ["subjectrace"],
    }


@pytest.mark.parametrize("name", ["PERSON COUNT", "n_people", "Anzahl"])
@pytest.mark.parametrize("extra", [None, "share"])
@pytest.mark.parametrize("step", [1, 7])
def test_a_column_of_counts_is_known_by_its_table(tmp_path, name, extra, step):
    cells = list(itertools.product(range(2010, 2016), "NSEW", "AB", [0, 1]))
    cells = [cell for index, cell in enumerate(cells) if step == 1 or index % step]
    table = pd.DataFrame(cells, columns=["year", "court", "race", "y"])
    table[name] = np.random.default_rng(0).integers(1, 2_000, len(table))
    written = table.assign(**{name: table[name].map("{:,}".format)})
    if extra:
        written[extra] = (table[name] / table[name].sum()).map("{:.2%}".format)
    init(tmp_path, written.to_csv(index=False), "--focus", "race")
    cases = selected(tmp_path)
    assert (cases.counts.sum(), cases.counts @ cases.events) == (table[name].sum(), table[name] @ table.y)


def test_two_columns_that_could_be_the_count_are_a_question(tmp_path):
    cells = itertools.product("NSE", "AB", [0, 1])
    rows = [
        ["court", "race", "y", "cases", "defendants"],
        *([*cell, 7 + n * n, 5 + 3 * n] for n, cell in enumerate(cells)),
    ]
    assert "Name the one that does with --count" in init(tmp_path, csv_text(rows)).stderr


@pytest.mark.parametrize("seed", range(20))
def test_an_age_among_single_cases_is_no_count(tmp_path, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(10, 200)
    columns = {"race": rng.choice(list("AB"), size), "court": rng.choice(list("NSEW"), size)}
    columns |= {"age": rng.integers(18, 70, size), "number of priors": rng.poisson(2, size), "y": np.arange(size) % 2}
    init(tmp_path, pd.DataFrame(columns).to_csv(index=False), "--focus", "race")
    assert selected(tmp_path).counts.sum() == size


@pytest.mark.parametrize("name", ["applicant_race", "grp"])
def test_a_focus_of_codes_is_a_category(tmp_path, name):
    codes = [1, 2, 3, 4, 5, 6, 7, 21, 22, 23, 24, 25, 26, 27, 41, 42]
    init(tmp_path, csv_text([[name, "y"], *([code, n % 2] for code in codes for n in range(6))]), "--focus", name)
    assert selected(tmp_path).variables[name].levels == tuple(map(str, codes))


@pytest.mark.parametrize("code", ["Unknown/Missing", "DK/Refused", "9 - Not stated", "Outcome unknown", "9", "-1"])
def test_an_unknown_outcome_or_group_is_missing(tmp_path, code):
    rows = [["race", "y"], *[["A", 1], ["A", 0], ["B", 1], ["B", 0], ["B", code], ["Unknown", 1]] * 10]
    assert f"count as missing: '{code}'" in init(tmp_path, csv_text(rows), "--focus", "race").stdout
    assert tally(selected(tmp_path), "race") == {"A": (10, 20), "B": (10, 20)}
