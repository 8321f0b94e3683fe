import ast
import re

import pytest
from support import ROOT

LAYERS = [
    {"errors", "limits", "policy", "progress"},
    {"system"},
    {"study"},
    {"results"},
    {"cases"},
    {"inference"},
    {"model"},
    {"fits"},
    {"findings"},
    {"questions"},
    {"papers"},
    {"report.tables"},
    {"report.figures"},
    {"report.exhibits"},
    {"report.site", "report.__init__", "starter"},
    {"cli", "api"},
    {"__init__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
MODULES = sorted((ROOT / "analysis").rglob("*.py"))


def layer_named(parts):
    return ".".join(parts[: 2 if parts[0] == "report" else 1])


def layer_of(path):
    return layer_named(path.relative_to(ROOT / "analysis").with_suffix("").parts)


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("analysis"):
            yield from (layer_named([*node.module.split(".")[1:], alias.name]) for alias in node.names)


AFTER_THE_SEAM = [path for path in MODULES if RANK["report.tables"] <= RANK[layer_of(path)] < RANK["__init__"]]


def test_data_flows_one_way():
    backwards = [
        (path, used) for path in MODULES for used in imported_layers(path) if RANK[used] > RANK[layer_of(path)]
    ]
    assert len(MODULES) > 50
    assert not backwards


def test_no_module_is_imported_by_name_around_that_order():
    assert [layer_of(path) for path in MODULES if "import_module" in path.read_text("utf-8")] == ["__init__"]


def test_inference_sees_arrays_only():
    used = {name for path in MODULES if layer_of(path) == "inference" for name in imported_layers(path)}
    assert used == {"inference", "errors", "system", "progress"}


def test_nothing_is_estimated_after_the_seam():
    assert not {name for path in AFTER_THE_SEAM for name in imported_layers(path)} & {
        "inference",
        "model",
        "fits",
        "findings",
    }


def test_no_threshold_is_consulted_after_the_seam():
    assert not any(
        "policy" in imported_layers(path) for path in MODULES if RANK[layer_of(path)] >= RANK["report.tables"]
    )


@pytest.mark.parametrize("file", sorted((ROOT / "templates" / "wording").rglob("*.*")), ids=lambda file: file.name)
def test_wording_compares_and_computes_nothing(file):
    code = " ".join(re.findall(r"\{[{%]-?(.*?)-?[%}]\}", file.read_text("utf-8"), re.DOTALL))
    assert not re.findall(r" (?:[<>*/-]|<=|>=|\*\*) |^\s*do |\b(?:sum|sort|selectattr)\b", re.sub(r'"[^"]*"', "", code))
    assert max(map(len, file.read_text("utf-8").splitlines())) <= 130


@pytest.mark.parametrize("page", sorted((ROOT / "report").glob("*.qmd")), ids=lambda page: page.name)
def test_no_result_is_typed_into_a_document(page):
    prose = re.sub(r"\{\{<.*?>\}\}|CC BY-NC-SA 4.0|case 19.2", "", page.read_text("utf-8"))
    thresholds = {"95%", "90%", "5%", "2.5%", "0.05", "0.95", "0.995", "0.5", "0.3", "1%"}
    assert set(re.findall(r"\d[\d,.]*%|\d+[.,]\d+", prose)) <= thresholds
