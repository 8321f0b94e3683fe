"""A regression study's files, read and joined once for all of its analyses."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np

from analysis import limits
from analysis.cases.columns import Array, Sheet
from analysis.cases.joins import join_onto
from analysis.cases.layout import Needs
from analysis.cases.numbers import read_counts
from analysis.cases.readers import read_sheet
from analysis.cases.values import Reading
from analysis.errors import InputError
from analysis.progress import log
from analysis.results.schema.cases import FileRead, FileStep
from analysis.study.loader import StudyFile
from analysis.study.models import Data, Outcome, Study
from analysis.study.syntax import Place
from analysis.study.text import fold

Problems = list[tuple[Place, str]]


@contextmanager
def collecting(problems: Problems, place: Place) -> Iterator[None]:
    """Note an error against its place in the study file and go on, so that all come at once."""
    try:
        yield
    except InputError as error:
        problems.append((place, str(error)))


def public_name(file: str) -> str:
    """A file's name for the report, without any folders above the study's own."""
    path = PureWindowsPath(file)
    return path.name if path.anchor or ".." in path.parts else str(PurePosixPath(*path.parts))


@dataclass(frozen=True)
class Source:
    study_file: StudyFile
    data: Data
    outcome: Outcome
    sheet: Sheet
    counts: Array
    named: dict[str, set[str]]
    steps: list[FileStep]
    hashes: dict[str, str]

    def reading(self, column: str, rows: Array, missing: list[str] | None = None) -> Reading:
        declared = frozenset(map(fold, self.data.missing + (missing or [])))
        named = frozenset(self.named[fold(column)]) - frozenset(map(fold, missing or []))
        return Reading(self.sheet[column], self.counts * rows, declared, named, _decimal_mark(self.data))


def _decimal_mark(data: Data) -> str:
    return {"point": ".", "comma": ",", None: ""}[data.decimal]


def _uses(study: Study, data: Data, outcome: Outcome) -> Iterator[tuple[Place, str, list[str]]]:
    """Each mention of a column: its place, the column, and the values that it names there."""
    yield ("outcome", "column"), outcome.column, outcome.event + (outcome.non_event or [])
    if data.count:
        yield ("data", "count"), data.count, []
    for column, values in data.keep.items():
        yield ("data", "keep", column), column, values
    for name, variable in study.variables.items():
        gathered = [value for values in variable.gathered.values() for value in values]
        yield (("variables", name), study.column_of(name), gathered + (variable.is_ or []) + (variable.is_not or []))
    for name, analysis in study.analyses.items():
        for column, values in analysis.keep.items():
            yield ("analyses", name, "keep", column), column, values
        if analysis.cluster:
            yield ("analyses", name, "cluster"), analysis.cluster, []


def load_source(study_file: StudyFile) -> Source:
    study, lines = study_file.study, study_file.lines
    data, outcome = study.data, study.outcome
    assert data and outcome
    uses = list(_uses(study, data, outcome))
    named: dict[str, set[str]] = defaultdict(set)
    for _, column, values in uses:
        named[fold(column)].update(map(fold, values))
    keys = {fold(key) for join in data.join for key in (join.left, join.right)}
    needs = Needs(frozenset(named.keys() | keys), frozenset().union(*named.values()), everything=bool(data.join))

    def read(file: str, tab: str | None) -> Sheet:
        log.info("Reading %s", public_name(file))
        loaded = read_sheet(study_file.resolve(file), public_name(file), needs, tab)
        hashes[public_name(file)] = loaded.sha256
        return loaded

    hashes: dict[str, str] = {}
    sheet = read(data.file, data.sheet)
    steps: list[FileStep] = [FileRead(file=sheet.origin.file, file_rows=sheet.rows, skipped=sheet.skipped)]
    problems: Problems = []
    for index, join in enumerate(data.join):
        with collecting(problems, ("data", "join", index)):
            steps.append(join_onto(sheet, read(join.file, join.sheet), join, set(map(fold, data.missing))))
        lines.refuse(problems)
    lines.refuse((place, problem) for place, column, _ in uses if (problem := sheet.problem_with(column)))

    counts = read_counts(sheet[data.count], _decimal_mark(data)) if data.count else np.ones(sheet.rows)
    if not 0 < counts.sum() <= limits.CASES:
        raise lines.error(
            ("data", "count"),
            f"the counts add up to {counts.sum():,.0f} cases, outside 1 to {limits.CASES:,}. Check the column.",
        )
    return Source(study_file, data, outcome, sheet, counts, named, steps, hashes)
