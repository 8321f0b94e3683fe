"""The cases of one analysis, with an account of every row that was left out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from analysis.cases.columns import Array
from analysis.cases.source import Problems, Source, collecting
from analysis.cases.values import LOOKS_MISSING, Decoded
from analysis.errors import InputError, suggest
from analysis.results.schema.cases import FlowStep, Kept, Lacking, Missingness, Start
from analysis.study.syntax import Place
from analysis.study.text import fold


@dataclass(frozen=True)
class Incomplete:
    """The rows left out for want of a value, which the safeguards impute and the challenges place.

    A missing value is NaN or −1. Levels and clusters are numbered as among the complete cases.
    """

    variables: dict[str, Decoded]
    outcome: Array
    counts: Array
    clusters: Array | None
    # False for a row that only a `keep` on the outcome or a focus removed, because its value there is unknown.
    kept: Array
    # For each focus: the cases of known level that a `keep` on its column removed.
    other_levels: dict[str, int]


@dataclass(frozen=True)
class Cases:
    """Complete cases: one entry for each row, which stands for `counts` cases."""

    variables: dict[str, Decoded]
    events: Array
    counts: Array
    clusters: Array | None
    flow: list[FlowStep]
    missingness: list[Missingness]
    incomplete: Incomplete


@dataclass(frozen=True)
class _Filter:
    place: Place
    column: str
    values: list[str]
    rows: Array


def select_all(source: Source) -> dict[str, Cases]:
    problems: Problems = []
    selected = {name: _select(source, name, problems) for name in source.study_file.study.analyses}
    source.study_file.lines.refuse(problems)
    return {name: cases for name, cases in selected.items() if cases}


def _filters(source: Source, name: str, problems: Problems) -> list[_Filter]:
    everything, filters = np.ones(source.sheet.rows, bool), []
    analysis = source.study_file.study.analyses[name]
    for parent, keep in ((("data",), source.data.keep), (("analyses", name), analysis.keep)):
        for column, values in keep.items():
            place, reading = (*parent, "keep", column), source.reading(column, everything)
            for value in values:
                if not reading.matching([value]):
                    choices = [spelling for spelling, _ in reading.present().values()]
                    problems.append((place, f"{value!r} never occurs in this column. {suggest(value, choices)}"))
            filters.append(_Filter(place, column, values, reading.rows_with(reading.matching(values))))
    return filters


class _Flow:
    """Rows are removed step by step, and each step is counted in rows and in cases."""

    def __init__(self, counts: Array):
        self._counts, self.rows = counts, np.ones(len(counts), bool)
        self.steps: list[FlowStep] = []
        self.restrict(self.rows, Start)

    def restrict(self, rows: Array, step: Callable[..., FlowStep], **about: object) -> None:
        removed, self.rows = self.rows & ~rows, self.rows & rows
        self.steps.append(
            step(
                removed_rows=int(removed.sum()),
                removed=int(self._counts @ removed),
                rows=int(self.rows.sum()),
                cases=int(self._counts @ self.rows),
                **about,
            )
        )

    def require_cases(self, cause: str) -> None:
        if not self.steps[-1].cases:
            raise InputError(f"no case is left: the last {self.steps[-1].removed:,} were removed {cause}")


def _select(source: Source, name: str, all_problems: Problems) -> Cases | None:
    study, problems = source.study_file.study, Problems()
    analysis, flow = study.analyses[name], _Flow(source.counts)
    filters = _filters(source, name, problems)
    for keep in filters:
        if not problems:
            with collecting(problems, keep.place):
                flow.restrict(keep.rows, Kept, column=keep.column, values=keep.values)
                flow.require_cases("by this `keep`. Allow more values.")
    if problems:
        all_problems += problems
        return None

    kept, variables = flow.rows, {}
    with collecting(problems, ("outcome",)):
        reading = source.reading(source.outcome.column, kept, source.outcome.missing)
        outcome = reading.two_way(source.outcome.event, source.outcome.non_event, ("event", "non_event"))
    for variable in analysis.variables:
        with collecting(problems, ("variables", variable)):
            if fold(study.column_of(variable)) == fold(source.outcome.column):
                raise InputError("this is the outcome's own column, so it cannot also predict it. Remove the term.")
            declared = study.variables[variable]
            variables[variable] = source.reading(study.column_of(variable), kept, declared.missing).variable(declared)
    if not problems:
        required = [("outcome", source.outcome.column, outcome)]
        required += [("variable", variable, decoded) for variable, decoded in variables.items()]
        clusters = _clusters(source, analysis.cluster, kept) if analysis.cluster else None
        if clusters and analysis.cluster:
            required.append(("cluster", analysis.cluster, clusters))
        with collecting(problems, ("analyses", name)):
            for role, label, decoded in required:
                flow.restrict(decoded.known, Lacking, role=role, name=label)
                flow.require_cases(f"because {label!r} is missing. Check that column, or leave it out.")
    if problems:
        all_problems += problems
        return None

    complete = flow.rows & (source.counts > 0)
    focus = {variable: variables[variable] for variable in analysis.focus}
    return Cases(
        variables={variable: Decoded(d.values[complete], d.levels) for variable, d in variables.items()},
        events=outcome.values[complete] == 1,
        counts=source.counts[complete],
        clusters=clusters.values[complete] if clusters else None,
        flow=flow.steps,
        missingness=_missingness(source.counts * kept, outcome, variables, focus),
        incomplete=_incomplete(source, analysis.focus, filters, outcome, variables, clusters, complete),
    )


def _clusters(source: Source, column: str, kept: Array) -> Decoded:
    """Clusters are numbered at once, so that their labels go no further."""
    reading = source.reading(column, kept)
    number = {key: index for index, key in enumerate(sorted(set(reading.column.keys) - reading.missing))}
    return Decoded(np.array([number.get(key, -1) for key in reading.column.keys])[reading.column.codes])


def _missingness(
    weights: Array, outcome: Decoded, variables: dict[str, Decoded], focus: dict[str, Decoded]
) -> list[Missingness]:
    """Among the kept cases: how many lack each variable, by outcome and by focus group."""
    lacking = {name: weights * ~d.known for name, d in variables.items() if weights @ ~d.known}
    rows = []
    for by, decoded in [(None, outcome), *focus.items()]:
        for index, level in enumerate(decoded.levels):
            members = decoded.values == index
            if cases := int(weights @ members):
                missing = {name: int(lacks @ members) for name, lacks in lacking.items() if name != by}
                rows.append(Missingness(by=by, level=level, cases=cases, missing=missing))
    return rows


def _unknown_rows(source: Source, column: str, missing: list[str]) -> Array:
    """Rows whose value is missing, or is a word such as Unknown that the study does not name as a value."""
    reading = source.reading(column, np.ones(source.sheet.rows, bool), missing)
    likely = {key for key in reading.column.keys if LOOKS_MISSING.fullmatch(key)} - reading.named
    return reading.rows_with(reading.missing | likely)


def _incomplete(
    source: Source,
    focus: list[str],
    filters: list[_Filter],
    outcome: Decoded,
    variables: dict[str, Decoded],
    clusters: Decoded | None,
    complete: Array,
) -> Incomplete:
    study = source.study_file.study
    codes = {fold(study.column_of(name)): study.variables[name].missing for name in focus}
    codes[fold(source.outcome.column)] = source.outcome.missing
    # For each filtered column: the rows that pass, and those that fail only because their value is unknown.
    passing: dict[str, Array] = {}
    for keep in filters:
        passing[fold(keep.column)] = keep.rows & passing.get(fold(keep.column), True)
    unknown = {key: ~rows & _unknown_rows(source, key, codes[key]) for key, rows in passing.items() if key in codes}

    def eligible(ignoring: str | None = None) -> Array:
        masks = (rows | unknown.get(key, False) for key, rows in passing.items() if key != ignoring)
        return reduce(np.logical_and, masks, source.counts > 0)

    rows = eligible() & ~complete

    def values(column: str, decoded: Decoded) -> Array:
        hidden = unknown[fold(column)][rows] if fold(column) in unknown else False
        return np.where(hidden, -1 if decoded.levels else np.nan, decoded.values[rows])

    return Incomplete(
        variables={name: Decoded(values(study.column_of(name), d), d.levels) for name, d in variables.items()},
        outcome=values(source.outcome.column, outcome),
        counts=source.counts[rows],
        clusters=clusters.values[rows] if clusters else None,
        kept=reduce(np.logical_and, passing.values(), rows)[rows],
        other_levels={
            name: int(source.counts @ (eligible(ignoring=fold(study.column_of(name))) & ~eligible())) for name in focus
        },
    )
