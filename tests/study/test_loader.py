import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import ROOT

from analysis import InputError
from analysis.study.loader import load_study
from analysis.study.models import json_schema

GOOD = """\
title: A made-up study
data: {file: cases.csv}
outcome: {column: y, event: No}
variables:
  race: {type: category, levels: [010, 10]}
  age: {type: number}
analyses:
  main:
    terms: [race, age]
"""


def load(folder, text, trust=False, encoding="utf-8"):
    (folder / "cases.csv").write_text("y\n")
    (folder / "study.yml").write_bytes(text.encode(encoding))
    return load_study(folder / "study.yml", trust).study


def error(folder, text):
    with pytest.raises(InputError) as caught:
        load(folder, text)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_values_are_read_as_typed(tmp_path, encoding):
    study = load(tmp_path, GOOD.replace("A made-up study", "Doña Ana").replace("\n", "\r\n"), encoding=encoding)
    assert (study.title, study.outcome.event, study.variables["race"].levels) == ("Doña Ana", ["No"], ["010", "10"])


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("type: number", "type: number, prior: exploratry", 6, "Did you mean 'exploratory'?"),
        ("[race, age]", "[Raec, age]", 9, "Did you mean 'race'?"),
        ("  age: {", "  race: {type: binary}\n  age: {", 6, "given twice, first on line 5"),
        ("type: number", "type: numbr", 6, "Did you mean 'number'?"),
        ("type: number", "type: number, centre: 3", 6, "Did you mean 'center'?"),
        ("outcome:", "outcom:", 3, "Did you mean 'outcome'?"),
        ("file: cases.csv", "file: case.csv", 2, "Did you mean 'cases.csv'?"),
        ("file: cases.csv", "file: cases.csv, join: [{file: a, left: b, rigth: c}]", 2, "Did you mean 'right'?"),
        ("type: number", "type: number, per: .inf", 6, "expected a number"),
        ("type: number", "type: number, per: inf", 6, "finite"),
        ("type: number", "type: number, per: 0", 6, "greater than 0"),
        ("type: number", "type: number, prior: -1", 6, "must lie between"),
        ("type: number", "type: number, levels: [a]", 6, "belongs to `type: category`"),
        ("levels: [010, 10]", "levels: {a: [x], b: [X]}", 5, "listed twice"),
        ("levels: [010, 10]", "breaks: [3, 1]", 5, "must rise"),
        ("[race, age]", '[race, "race:age"]', 9, "both of its main effects"),
        ("[race, age]", "[race, age, race]", 9, "listed twice"),
        ("[race, age]", "[race]\n    focus: [age]", 10, "not among this analysis's terms"),
        ("[race, age]", "[race]\n    priors: {importnt: 1}", 10, "Did you mean 'important'?"),
        ("[race, age]", "[race]\n    safeguards: [curvs]", 10, "Did you mean 'curves'?"),
        ("[race, age]", "[race]\n    compare: {race: [[010, 10]]}", 10, "not a focus"),
        ("[race, age]", "[race]\n    focus: race\n    compare: {race: [[10, 10]]}", 11, "two different levels"),
        ("[race, age]", "[race]\n    focus: race\n    compare: {race: [[a, b], [b, a]]}", 11, "compared twice"),
        ("title:", "priors: {exploratry: 1}\ntitle:", 1, "Did you mean 'exploratory'?"),
        ("event: No", "event: No, non_event: [no]", 3, "also under `event`"),
        ("event: No", "event: ", 3, "found nothing"),
        ("A made-up study", "Race: a study", 1, "not valid YAML"),
        ("event: No", "event: > 20000", 3, "write {above: 20000} in place of > 20000"),
        ("outcome: {column: y, event: No}", "outcome:\n  column: y\n  event: >= 20,000", 5, "write {from: 20000}"),
        ("outcome: {column: y, event: No}", "outcome:\n  event: >3\n  column: y", 4, "write {above: 3}"),
        ("event: No", "event: {above: 20,000}", 3, "without thousands separators"),
        ("event: No", "event: {abve: 3}", 3, "Did you mean 'above'?"),
        ("event: No", "event: {not: {frm: 3}}", 3, "Did you mean 'from'?"),
        ("event: No", "event: {}", 3, "a condition needs one of"),
        ("event: No", "event: [[a]]", 3, "expected a value, or a condition"),
        ("event: No", "event: {from: 3, to: 1}", 3, "nothing lies between 3 and 1"),
        ("event: No", "event: {from: 3, above: 1}", 3, "one lower end"),
        ("event: No", "event: {from: 3, not: 5}", 3, "two conditions"),
        ("event: No", "event: {from: 1/2/2020}", 3, "nor a date such as 2020-01-31"),
        ("event: No", "event: {from: 2020-02-30}", 3, "nor a date"),
        ("event: No", "event: {from: 2019, to: 2020-01-01}", 3, "Write both alike"),
        ("event: No", "event: {blank: false}", 3, "{not: {blank: true}}"),
        ("event: No", "event: No, missing: {below: 0}", 3, "use `keep`"),
        ("event: No", "events: No", 3, "Did you mean 'event'?"),
        ("column: y, event: No", "events: y", 3, "out_of: this is required"),
        ("column: y, event: No", "events: y, out_of: Y", 3, "counts all the cases"),
        ("levels: [010, 10]", "levels: [a, {not: a}]", 5, "needs a level's name"),
        ("levels: [010, 10]", "levels: {a: {belw: 3}}", 5, "Did you mean 'below'?"),
        ("file: cases.csv", "sheet: a", 2, "data.file: this is required"),
        ("file: cases.csv", "file: [cases.csv, ./cases.csv]", 2, "listed twice"),
        ("file: cases.csv", "file: [cases.csv, case2.csv]", 2, "no file 'case2.csv'"),
        ("cases.csv", "cases.csv, encoding: rot13", 2, "no encoding 'rot13'"),
        ("cases.csv", "cases.csv, take: first", 2, "needs `id`"),
        ("cases.csv", "cases.csv, id: a, take: frist", 2, "Did you mean 'first'?"),
        ("cases.csv", "cases.csv, id: a, take: {higest: b}", 2, "Did you mean 'highest'?"),
        ("cases.csv", "cases.csv, id: a, take: [first, {highest: b}]", 2, "no rule can follow"),
        ("cases.csv", "cases.csv, derive: {a: {yaer: b}}", 2, "Did you mean 'year'?"),
        ("cases.csv", "cases.csv, derive: {a: {year: b, log: c}}", 2, "just one of"),
        ("cases.csv", "cases.csv, derive: {a: {log: c, base: 1}}", 2, "greater than 1"),
        ("cases.csv", "cases.csv, derive: {a: {first: [{value: b}, {column: c}]}}", 2, "must come last"),
        ("cases.csv", "cases.csv, derive: {a: {first: [{when: {b: {blnk: true}}, value: c}]}}", 2, "mean 'blank'?"),
        ("title: ", "title:\xa0", 1, "a no-break space"),
        ("    terms", "\tterms", 9, "Indent with spaces"),
    ],
)
def test_an_error_names_its_line_and_a_remedy(tmp_path, old, new, line, message):
    lines = error(tmp_path, GOOD.replace(old, new)).splitlines()
    assert any(f"study.yml, line {line}" in one and message in one for one in lines), lines


def test_all_errors_come_at_once_in_order(tmp_path):
    text = GOOD.replace("title", "titel").replace("type: number", "type: nmber").replace("[race,", "[rase,")
    assert [line.split(", ")[1] for line in error(tmp_path, text).splitlines()] == [
        "line 1",
        "line 1",
        "line 6",
        "line 9",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a study file"),
        ("a,b\n1,2\n", "not a study file"),
        ("title: " + "[" * 100_000, "limit of 20 levels"),
        ("title: &a [*a]", "limit of 20 levels"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "limit of 100,000 values",
        ),
        ("#" * 1_100_000, "limit of 1,000,000"),
        ("title: !!python/object/apply:os.getcwd []", "expected text"),
    ],
    ids=range(7),
)
def test_hostile_or_foreign_files_are_refused(tmp_path, text, message):
    assert message in error(tmp_path, text)


def test_pages_and_outside_files_need_trust(tmp_path):
    inside = tmp_path / "study"
    inside.mkdir()
    (tmp_path / "secret.csv").write_text("y\n")
    (inside / "link.csv").symlink_to(tmp_path / "secret.csv")
    (inside / "own.qmd").write_text("Hello")
    outside = [GOOD.replace("cases.csv", name) for name in ("../secret.csv", str(tmp_path / "secret.csv"), "link.csv")]
    for text in [*outside, GOOD + "pages: [own.qmd]\n"]:
        assert "--trust" in error(inside, text)
        assert load(inside, text, trust=True).title


def test_the_shipped_schema_is_current_and_judges_as_an_editor_would():
    schema = json.loads((ROOT / "docs" / "study.schema.json").read_text("utf-8"))
    assert schema == json_schema()
    for text in [GOOD, *(path.read_text("utf-8") for path in ROOT.glob("data/*/study.yml"))]:
        jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(GOOD.replace("terms", "trems")), schema)


EVERY_KEY = """\
title: A made-up study
data:
  file: [cases.csv]
  missing: [Unknown, {blank: true}]
  dates: dmy
  encoding: cp1252
  id: [court, number]
  take: [{highest: severity}, first]
  keep: {filed: {from: 2019-01-01, below: 2021-01-01}, race: [Black, {not: [White, {blank: true}]}]}
  derive:
    size: {log: bond, base: e}
    armed: {any: {gun: Y, knives: {above: 0}}}
    group: {first: [{when: {ethnicity: H}, value: Hispanic}, {column: race}]}
outcome: {events: searches, out_of: stops}
variables:
  age: {type: category, levels: {Young: {below: 25}, Old: [{from: 25}, Elderly]}}
analyses:
  main: {terms: [age]}
"""


def test_an_editor_accepts_every_new_key(tmp_path):
    assert load(tmp_path, EVERY_KEY).data.files == ["cases.csv"]
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(EVERY_KEY), default=str)), json_schema())


def test_a_mapping_of_python_values_is_the_same_study(tmp_path, monkeypatch):
    from_file, mapping = load(tmp_path, EVERY_KEY), yaml.safe_load(EVERY_KEY)
    mapping["data"] |= {"id": ("court", "number"), "sheet": None, "file": [Path("cases.csv")]}
    monkeypatch.chdir(tmp_path)
    assert load_study(mapping).study == from_file


def test_plain_values_are_recorded_as_they_always_were(tmp_path):
    """`verify` compares these settings with those in stored results."""
    study = load(tmp_path, GOOD.replace("cases.csv", "cases.csv, keep: {age: 3}, missing: 9"))
    assert study.model_dump(mode="json", by_alias=True, exclude_defaults=True) == {
        "title": "A made-up study",
        "data": {"file": "cases.csv", "keep": {"age": ["3"]}, "missing": ["9"]},
        "outcome": {"column": "y", "event": ["No"]},
        "variables": {"race": {"type": "category", "levels": ["010", "10"]}, "age": {"type": "number"}},
        "analyses": {"main": {"terms": ["race", "age"]}},
    }
