"""Files as the first release wrote them. They are never regenerated."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import run, words

import analysis
from analysis.report.exhibits.build import exhibits_of

HERE = Path(__file__).with_name("format-1")
FOLDERS = [HERE, HERE / "rich", HERE / "juries"]


def numbers(value):
    if isinstance(value, dict | list):
        return [n for child in (value.values() if isinstance(value, dict) else value) for n in numbers(child)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_it_opens_whole_and_saves_as_format_2(folder, tmp_path):
    old, results = json.loads((folder / "results.json").read_text()), analysis.load(folder / "results.json")
    assert not Counter(numbers(old)) - Counter(numbers(results.document))
    for before, after in zip(old["estimates"], results.document["estimates"], strict=True):
        assert before == {name: value for name, value in after.items() if name != "reason"}
    results.save(tmp_path / "results.json")
    assert analysis.load(tmp_path / "results.json").typed == results.typed
    assert (results.document["format"], results.document["migrated_from"]) == (2, 1)
    assert len(exhibits_of(results).tables) > 5


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_it_verifies_and_compares_with_a_new_run(folder, tmp_path):
    result = run("verify", folder / "study.yml", folder / "results.json")
    assert result.exit_code == 0, result.stdout
    run("fit", folder / "study.yml", "--json", tmp_path / "new.json")
    changes = run("diff", folder / "results.json", tmp_path / "new.json").stdout
    assert "Figures that moved beyond Monte Carlo error: none." in changes


def test_its_verdicts_are_kept_said_to_be_of_an_earlier_rule_and_set_beside_todays():
    results = analysis.load(HERE / "rich" / "results.json")
    assert "made before the safeguards existed" in words(results, "crossed-findings")
    output = run("verify", HERE / "rich" / "study.yml", HERE / "rich" / "results.json").stdout
    assert "Its verdicts came from an earlier rule" in output
    assert "crossed: group A against B: higher (clear) → higher (clear)" in output


@pytest.mark.parametrize(
    ("old", "new"), [('"events": [30, 12]', '"events": [12, 30]'), ('"verdict": "clear"', '"verdict": "modest"')]
)
def test_an_edit_to_its_counts_or_its_verdict_fails(tmp_path, old, new):
    shutil.copytree(HERE, tmp_path / "copy")
    text = (HERE / "results.json").read_text()
    assert old in text
    (tmp_path / "copy" / "results.json").write_text(text.replace(old, new))
    assert run("verify", tmp_path / "copy" / "study.yml", tmp_path / "copy" / "results.json").exit_code == 1
