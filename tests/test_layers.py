import ast
import re

import pytest
from support import ROOT

LAYERS = [
    {"errors", "limits", "policy", "progress"},
    {"files", "interrupts", "portable", "streams"},
    {"cores"},
    {"study"},
    {"results"},
    {"cases"},
    {"inference"},
    {"model"},
    {"estimates"},
    {"challenges"},
    {"studies"},
    {"papers"},
    {"tables"},
    {"figures"},
    {"exhibits"},
    {"site", "starter"},
    {"cli", "__init__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
MODULES = sorted((ROOT / "analysis").rglob("*.py"))


def layer_of(path):
    return path.relative_to(ROOT / "analysis").parts[0].removesuffix(".py")


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("analysis"):
            yield from node.module.split(".")[1:2] or [alias.name for alias in node.names]


def test_data_flows_one_way():
    backwards = [
        (path, used) for path in MODULES for used in imported_layers(path) if RANK[used] > RANK[layer_of(path)]
    ]
    assert len(MODULES) > 50
    assert not backwards


def test_inference_sees_arrays_only():
    used = {name for path in MODULES if layer_of(path) == "inference" for name in imported_layers(path)}
    assert used == {"inference", "errors", "cores", "progress"}


def test_nothing_is_estimated_after_the_seam():
    after = [path for path in MODULES if RANK[layer_of(path)] >= RANK["tables"] and layer_of(path) != "__init__"]
    assert not {name for path in after for name in imported_layers(path)} & {
        "inference",
        "model",
        "estimates",
        "challenges",
    }


def test_no_threshold_is_consulted_after_the_seam():
    assert not any("policy" in imported_layers(path) for path in MODULES if RANK[layer_of(path)] >= RANK["tables"])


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
