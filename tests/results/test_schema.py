import json

import jsonschema
import pytest
from support import ROOT, run

import analysis
from analysis.results.schema import reference
from analysis.results.schema.kinds import TRAITS, Kind, Method


def test_results_follow_the_printed_schema_and_a_wrong_verdict_does_not(florida):
    schema = json.loads(run("schema", "--results").stdout)
    jsonschema.validate(analysis.fit(ROOT / "data" / "flowers" / "study.yml").document, schema)
    jsonschema.validate(florida.document, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(florida.to_json().replace('"verdict": "clear"', '"verdict": "sure"')), schema)


def test_results_come_back_from_their_file_unchanged(florida, tmp_path):
    florida.save(tmp_path / "results.json")
    assert analysis.load(tmp_path / "results.json").to_json() == florida.to_json()


def test_the_manual_covers_every_field_quantity_and_method():
    manual = (ROOT / "docs" / "results.md").read_text("utf-8")
    assert manual.endswith(reference.markdown())
    assert [
        (shape, name) for shape in reference.shapes() for name, one in shape.model_fields.items() if not one.description
    ] == []
    assert [word for word in (*Kind, *Method) if f"`{word}`" not in manual.partition("## Fields")[0]] == []
    assert TRAITS.keys() == set(Kind)
