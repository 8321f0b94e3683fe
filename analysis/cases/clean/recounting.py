"""Rows that would count the same cases twice: totals beside their parts, and copies."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.audit import lookalikes
from analysis.cases.audit.identifiers import copied_rows, repeated_identifier
from analysis.cases.audit.totals import Totals, closes_with_its_sum, find_totals
from analysis.cases.clean.reading import as_listed, as_written
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array, Column
from analysis.cases.read.numbers import plain_float
from analysis.errors import InputError
from analysis.results.schema.cases import Lookalikes, RepeatedIdentifier
from analysis.study.text import fold


@dataclass(frozen=True)
class Overlap:
    rows: Array  # those that are left out, and count kept cases again
    blank_totals: str | None = None  # a control whose blanks add up to its other rows


def find_overlap(source: Source, kept: Array, controls: list[str]) -> Overlap:
    """Totals that would be counted with their parts are refused. One that lacks a control is dropped in any case."""
    rows, blank_totals = np.zeros(source.sheet.rows, bool), None
    if not source.count_column:
        _refuse_closing_sum(source, kept)
        return Overlap(rows)
    for totals in _totals(source):
        name, twice = totals.column.name, totals.counted_twice(kept & (source.counts > 0))
        if not twice.any():
            rows |= totals.left_out(kept)
        elif fold(name) in map(fold, controls) and not source.measured(name).known[totals.column.codes[twice]].any():
            blank_totals = name
        else:
            raise _counted_twice(totals, twice)
    return Overlap(rows & ~kept, blank_totals)


def _counted_twice(totals: Totals, rows: Array) -> InputError:
    column = totals.column
    written = as_listed(column.values[column.codes[rows]].tolist())
    sign = "since it adds up to other rows" if totals.proven else "to judge by its name and size"
    return column.error(
        rows,
        f"marks a row of totals, {sign}, so cases would be counted twice. Delete such rows, or write "
        f"`keep: {{{column.name}: {{not: {written}}}}}` under `data`. If they are cases of their own, write "
        f"`as_is: {{{column.name}: {written}}}`.",
    )


def _totals(source: Source) -> list[Totals]:
    study, outcome, measures = (
        source.study_file.study,
        source.outcome,
        [np.where(source.uncounted, np.nan, source.counts)],
    )
    if outcome.events:
        events = source.reading(outcome.events, missing=outcome.missing)
        measures.append(events.as_counts.values[events.column.codes])
    counters = {fold(name) for name in (source.count_column, outcome.events) if name}
    columns = [column for column in source.own_columns if fold(column.name) not in counters]

    def behind(names: list[str]) -> list[Column]:
        roots = {root for name in names for root in source.roots(name)}
        return [column for column in columns if fold(column.name) in roots]

    def is_named(column: Column, key: str) -> bool:
        return key in source.named[fold(column.name)]

    always = [outcome.column] if outcome.column else []
    variables = [study.column_of(name) for name in study.variables]
    strata = [behind(always + variables), behind(always + source.focus_columns), behind(always)]
    found = find_totals(columns, measures, strata, is_named)
    return [one for one in found if not _is_declared_real(source, one.column, one.rows)]


def _is_declared_real(source: Source, column: Column, rows: Array) -> bool:
    reading = source.reading(column.name)
    return bool((reading.rows_with(reading.keys_of(reading.as_is)) & rows).any())


def _refuse_closing_sum(source: Source, kept: Array) -> None:
    if not source.outcome.read_from or not kept[-1]:
        return
    reading, last = source.reading(source.outcome.read_from), np.arange(len(kept)) == len(kept) - 1
    column = reading.column
    if not plain_float(column.cell(last).replace(",", "")) > 1 or _is_declared_real(source, column, last):
        return
    if closes_with_its_sum(reading.as_numbers.values[column.codes]):
        raise column.error(
            last,
            "is the sum of the column, so this is a row of totals. Delete it. If it is a case, write "
            f"`as_is: {{{column.name}: {as_written(column.cell(last))}}}` under `data`.",
        )


def find_lookalikes(source: Source, kept: Array) -> Lookalikes | None:
    sheet, data = source.sheet, source.data
    is_small = sheet.rows * len(source.own_columns) <= lookalikes.MOST_CELLS
    if not sheet.whole or not is_small or source.count_column or data.take == ["all"]:
        return None
    return lookalikes.lookalikes(source.own_columns, kept, data.id or [])


def check_repeats(source: Source, kept: Array) -> RepeatedIdentifier | None:
    """In a study that does not say what a case is, refuse copies of rows, and return any identifier that repeats."""
    study, prints, place = source.study_file.study, source.sheet.fingerprints, source.sheet.origin.place
    if not prints or source.data.id or source.data.take:
        return None
    groupings = {fold(analysis.cluster_column or "") for analysis in study.analyses.values()}
    groupings |= {fold(study.column_of(name)) for name in study.variables}
    identifiers = {name: found for name, found in prints.identifiers.items() if fold(name) not in groupings}
    prints, join_keys = replace(prints, identifiers=identifiers), {fold(join.left) for join in source.data.join}
    rows = kept & (source.counts > 0)
    if found := copied_rows(prints, rows, join_keys):
        name, copies, original = found
        raise InputError(
            f"{place(int(np.argmax(copies)))} repeats {place(original)} in every column, {name!r} included. "
            f"Of {rows.sum():,} rows, {copies.sum():,} {'are copies' if copies.sum() > 1 else 'is a copy'}. "
            f"To count each case once, add `id: {name}` and `take: first` under `data`. "
            "If every row is a case of its own, add `take: all`."
        )
    return repeated_identifier(prints, rows, join_keys)
