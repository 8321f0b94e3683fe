"""Files as earlier releases wrote them. They are never regenerated."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import counted, run, words, write_study

import analysis
from analysis.report.exhibits.build import exhibits_of
from analysis.results.comparison import ANSWERS, moves

HERE = Path(__file__).with_name("format-1")
SECOND = HERE.with_name("format-2")
FOLDERS = [HERE, HERE / "rich", HERE / "juries", SECOND / "clustered", SECOND / "stages"]


def numbers(value):
    if isinstance(value, dict | list):
        return [n for child in (value.values() if isinstance(value, dict) else value) for n in numbers(child)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_it_opens_whole_and_saves_in_todays_format(folder, tmp_path):
    old, results = json.loads((folder / "results.json").read_text()), analysis.load(folder / "results.json")
    assert not Counter(numbers(old)) - Counter(numbers(results.document))
    for before, after in zip(old["estimates"], results.document["estimates"], strict=True):
        assert before == {name: value for name, value in after.items() if name != "reason" or name in before}
    results.save(tmp_path / "results.json")
    assert analysis.load(tmp_path / "results.json").typed == results.typed
    assert (results.document["format"], results.document["migrated_from"]) == (3, old["format"])
    assert len(exhibits_of(results).tables) > 5


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_it_verifies_and_compares_with_a_new_run(folder, tmp_path):
    result = run("verify", folder / "study.yml", folder / "results.json")
    assert result.exit_code == 0, result.stdout
    run("fit", folder / "study.yml", "--json", tmp_path / "new.json")
    changes = run("diff", folder / "results.json", tmp_path / "new.json").stdout
    moved = moves(analysis.load(folder / "results.json"), analysis.load(tmp_path / "new.json"), trust_first=True)
    assert "Inputs that changed" in changes
    assert [str(one) for one in moved if one.record.method != "guarded" and one.record.quantity not in ANSWERS] == []


def test_its_verdicts_are_kept_said_to_be_of_an_earlier_rule_and_set_beside_todays():
    results = analysis.load(HERE / "rich" / "results.json")
    assert "made before the safeguards existed" in words(results, "crossed-findings")
    output = run("verify", HERE / "rich" / "study.yml", HERE / "rich" / "results.json").stdout
    assert "Its verdicts came from an earlier rule" in output
    assert re.search(r"crossed: group A against B: higher \(clear\), a gap of [\d.]+ points → higher \(clear\)", output)


@pytest.mark.parametrize(
    ("old", "new"), [('"events": [30, 12]', '"events": [12, 30]'), ('"verdict": "clear"', '"verdict": "modest"')]
)
def test_an_edit_to_its_counts_or_its_verdict_fails(tmp_path, old, new):
    shutil.copytree(HERE, tmp_path / "copy")
    text = (HERE / "results.json").read_text()
    assert old in text
    (tmp_path / "copy" / "results.json").write_text(text.replace(old, new))
    assert run("verify", tmp_path / "copy" / "study.yml", tmp_path / "copy" / "results.json").exit_code == 1


def test_format_2_keeps_its_two_gaps_and_the_words_for_them():
    results = analysis.load(SECOND / "clustered" / "results.json")
    assert "Within these 2 courts the gap is firmer" in words(results, "few-findings")
    assert "its own effect for each focus group" in words(results, "main-answer-clusters")
    assert "before the safeguards" not in words(results, "main-findings")


def firmer(finding):
    finding |= {"verdict": "clear", "p_value": 0.0004, "limited_by": None, "departure": None}
    finding["checks"]["posterior"] |= {"allows": "clear", "certainty": 0.9998}
    finding["checks"]["exact"] |= {"allows": "clear", "p": 0.0004}
    finding["stated"] = finding["checks"]["posterior"]


FORGERIES = {
    "higher (clear) → no difference established": lambda results, main: firmer(main["findings"][0]),
    "raw.fisher_p": lambda results, main: main["findings"][0]["raw"].update(fisher_p=0.055),
    "characteristics": lambda results, main: main["characteristics"]["group"][0].update(cases=[1, 2]),
    "outside today's interval": lambda results, main: next(
        one for one in results["estimates"] if (one["method"], one["quantity"]) == ("guarded", "risk_difference")
    ).update(estimate=0.5),
}


@pytest.mark.parametrize("claimed", [1, 2])
@pytest.mark.parametrize("cause", FORGERIES)
def test_a_claim_to_be_old_excuses_no_forgery(tmp_path, cause, claimed):
    cells = {(level, male): (events, 200) for level, events in [("A", 25), ("B", 17)] for male in (0, 1)}
    variables = {"group": "category", "male": "binary"}
    study = write_study(tmp_path, counted(cells, variables), variables, main={"focus": "group"})
    document = json.loads(analysis.fit(study, challenges=False).to_json()) | {"migrated_from": claimed}
    document["provenance"]["platform"] = "another"
    (tmp_path / "honest.json").write_text(json.dumps(document))
    FORGERIES[cause](document, document["details"]["main"])
    (tmp_path / "forged.json").write_text(json.dumps(document))
    honest, forged = (run("verify", study, tmp_path / name) for name in ("honest.json", "forged.json"))
    assert (honest.exit_code, forged.exit_code, cause in forged.stdout) == (0, 1, True)
