"""The cases of one analysis, with an account of every row that was left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.cases.columns import Array
from analysis.cases.source import Problems, Source, collecting
from analysis.cases.values import Decoded
from analysis.errors import InputError, suggest
from analysis.study.syntax import Place
from analysis.study.text import fold


@dataclass(frozen=True)
class Cases:
    """Complete cases: one entry for each row, which stands for `counts` cases."""

    variables: dict[str, Decoded]
    events: Array
    counts: Array
    clusters: Array | None
    flow: list[dict[str, Any]]
    missingness: list[dict[str, Any]]
    # For each focus variable: the cases that lack nothing else, as (events, non-events).
    unknown_focus: dict[str, tuple[int, int]]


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
        self.steps: list[dict[str, Any]] = []
        self.restrict(self.rows, step="start")

    def restrict(self, rows: Array, **step: Any) -> None:
        removed, self.rows = self.rows & ~rows, self.rows & rows
        self.steps.append(
            step
            | {"removed_rows": int(removed.sum()), "removed": int(self._counts @ removed)}
            | {"rows": int(self.rows.sum()), "cases": int(self._counts @ self.rows)}
        )

    def require_cases(self, cause: str) -> None:
        if not self.steps[-1]["cases"]:
            raise InputError(f"no case is left: the last {self.steps[-1]['removed']:,} were removed {cause}")


def _select(source: Source, name: str, all_problems: Problems) -> Cases | None:
    study, problems = source.study_file.study, Problems()
    analysis, flow = study.analyses[name], _Flow(source.counts)
    filters = _filters(source, name, problems)
    for keep in filters:
        if not problems:
            with collecting(problems, keep.place):
                flow.restrict(keep.rows, step="keep", column=keep.column, values=keep.values)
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
                flow.restrict(decoded.known, step="missing", role=role, name=label)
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
        unknown_focus={
            variable: _unknown_focus(
                source, variable, filters, outcome, [d for _, _, d in required if d is not decoded]
            )
            for variable, decoded in focus.items()
            if decoded.levels
        },
    )


def _clusters(source: Source, column: str, kept: Array) -> Decoded:
    """Clusters are numbered at once, so that their labels go no further."""
    reading = source.reading(column, kept)
    number = {key: index for index, key in enumerate(sorted(set(reading.column.keys) - reading.missing))}
    return Decoded(np.array([number.get(key, -1) for key in reading.column.keys])[reading.column.codes])


def _missingness(
    weights: Array, outcome: Decoded, variables: dict[str, Decoded], focus: dict[str, Decoded]
) -> list[dict[str, Any]]:
    """Among the kept cases: how many lack each variable, by outcome and by focus group."""
    lacking = {name: weights * ~d.known for name, d in variables.items() if weights @ ~d.known}
    rows = []
    for by, decoded in [(None, outcome), *focus.items()]:
        for index, level in enumerate(decoded.levels):
            members = decoded.values == index
            if cases := int(weights @ members):
                missing = {name: int(lacks @ members) for name, lacks in lacking.items() if name != by}
                rows.append({"by": by, "level": level, "cases": cases, "missing": missing})
    return rows


def _unknown_focus(
    source: Source, variable: str, filters: list[_Filter], outcome: Decoded, others: list[Decoded]
) -> tuple[int, int]:
    study = source.study_file.study
    column, declared = study.column_of(variable), study.variables[variable]
    rows = np.ones(source.sheet.rows, bool)
    for mask in [keep.rows for keep in filters if fold(keep.column) != fold(column)] + [d.known for d in others]:
        rows &= mask
    reading = source.reading(column, rows, declared.missing)
    rows &= reading.rows_with(reading.missing)
    events = int(source.counts @ (rows & (outcome.values == 1)))
    return events, int(source.counts @ rows) - events
