"""Small studies written to a folder, and ways to look into their results."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

import analysis
from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.cli import app
from analysis.model.stated import build_model
from analysis.report.exhibits.build import exhibits_of
from analysis.results.schema.estimates import Estimate
from analysis.study.loader import load_study

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "studies"
FLORIDA = ROOT / "data" / "florida" / "study.yml"
# Standard errors allowed between a Monte Carlo figure and its true value. Thousands of figures are compared.
SIGMAS = 5


def shared(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"the {name} cases may not be redistributed, and ../shared/studies is absent")
    return SHARED / name


def csv_text(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def counted(cells, columns=("group",)):
    """A table of counts, from {levels: (events, cases)}."""
    rows = [[*columns, "y", "n"]]
    for levels, (events, cases) in cells.items():
        levels = levels if isinstance(levels, tuple) else (levels,)
        rows += [[*levels, 1, events], [*levels, 0, cases - events]]
    return csv_text(rows)


def write_study(folder, cases, variables=None, *, file="cases.csv", data=None, main=None, **keys):
    """One analysis, `main`, of y on every variable. A variable may be given as its type alone."""
    folder.mkdir(parents=True, exist_ok=True)
    if cases is not None:
        (folder / file).write_bytes(cases if isinstance(cases, bytes) else cases.encode())
    variables = {"group": "category"} if variables is None else variables
    count = {"count": "n"} if isinstance(cases, str) and cases.partition("\n")[0].endswith(",y,n") else {}
    study = {
        "title": "A made-up study",
        "data": {"file": file, **count, **(data or {})},
        "outcome": {"column": "y", "event": 1},
        "variables": {name: {"type": body} if isinstance(body, str) else body for name, body in variables.items()},
        "analyses": {"main": {"terms": list(variables), **(main or {})}},
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study | keys, sort_keys=False, allow_unicode=True), "utf-8")
    return folder / "study.yml"


def fit(folder, *arguments, **keys):
    return analysis.fit(write_study(folder, *arguments, **keys))


def cases_of(folder, *arguments, **keys):
    return select_all(load_source(load_study(write_study(folder, *arguments, **keys))))["main"]


def refusal(folder, *arguments, **keys):
    with pytest.raises(analysis.InputError) as caught:
        fit(folder, *arguments, **keys)
    return str(caught.value)


def record(results, quantity, method="sampled", analysis=None, term=None, versus=None, **at):
    """The one record of this quantity whose `at` is exactly as given."""
    (found,) = (
        one
        for one in results.document["estimates"]
        if (one["quantity"], one["method"], one["at"]) == (quantity, method, at)
        and analysis in (None, one["analysis"])
        and term in (None, one["term"])
        and versus in (None, *one["versus"].values())
    )
    return found


def details(results, name="main"):
    return results.document["details"][name]


def words(results, name):
    return " ".join(f"{paragraph.lead} {paragraph.text}".strip() for paragraph in exhibits_of(results).texts[name])


def table(results, name):
    """Each row of a table as {heading: text}, with any second line after a slash."""
    found = exhibits_of(results).tables[name]
    texts = ([cell.text + (f" / {cell.below}" if cell.below else "") for cell in row] for row in found.rows)
    return [dict(zip(found.headings, row, strict=True)) for row in texts]


def finding(results, name="main"):
    """An analysis's one finding."""
    (found,) = results.typed.details[name].findings
    return found


def key_of(record):
    return Estimate.model_validate(record).key


def model_of(study, name="main"):
    study_file = load_study(study, trust=True)
    return build_model(study_file.study, name, select_all(load_source(study_file))[name])


def agrees(found, figure, truth, rounding=0.0):
    """Within Monte Carlo error. A figure that involves no draw has only the `rounding`."""
    found = dict(found)
    return abs(found[figure] - truth) <= SIGMAS * (found["mcse"] or {}).get(figure, 0) + rounding


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def simulated(seed, cases=600, effect=1.0, clusters=12):
    """Rows of group, prior, age, court and y, from a logistic model."""
    rng = np.random.default_rng(seed)
    group, prior = rng.random(cases) < 0.4, rng.random(cases) < 0.3
    age, court = rng.integers(18, 70, cases), rng.integers(clusters, size=cases)
    eta = -1.2 + effect * group + 0.8 * prior + 0.02 * (age - 40) + rng.normal(0, 0.3, clusters)[court]
    y = rng.random(cases) < 1 / (1 + np.exp(-eta))
    columns = np.where(group, "B", "A"), prior.astype(int), age, court, y.astype(int)
    return [["group", "prior", "age", "court", "y"], *zip(*(column.tolist() for column in columns), strict=True)]


SIMULATED_VARIABLES = {"group": "category", "prior": "binary", "age": {"type": "number", "per": 10}}
