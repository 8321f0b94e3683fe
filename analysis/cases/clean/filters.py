"""Each `keep` of an analysis, as the rows that pass it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from analysis.cases.audit.codes import LOOKS_MISSING
from analysis.cases.clean.matching import Match, match, never_occurs
from analysis.cases.clean.reading import Reading
from analysis.cases.clean.source import Problems, Source, collecting
from analysis.cases.read.columns import Array, Fault, refuse_faults
from analysis.study.conditions import Item, ranges
from analysis.study.syntax import Place


@dataclass(frozen=True)
class Filter:
    place: Place
    column: str
    items: list[Item]
    reading: Reading
    match: Match

    @property
    def rows(self) -> Array:
        return self.match.values[self.reading.column.codes]

    @cached_property
    def faults(self) -> list[Fault]:
        """A code that the filter leaves out is left out whether it is real or missing."""
        return self.reading.faults + self.match.faults + self.reading.code_faults(self.match.codes & self.match.values)

    @property
    def of_data(self) -> bool:
        """Whether it is the whole study's, and so comes before `take`."""
        return self.place[0] == "data"


def filters_of(source: Source, name: str, problems: Problems) -> list[Filter]:
    filters = []
    analysis = source.study_file.study.analyses[name]
    for parent, keep in ((("data",), source.data.keep), (("analyses", name), analysis.keep)):
        for column, items in keep.items():
            place, reading = (*parent, "keep", column), source.measured(column, items)
            with collecting(problems, place):
                for value in (item for item in items if isinstance(item, str) and not reading.matching([item])):
                    reading.check()  # the value may be in the cells that cannot be read
                    problems.append((place, never_occurs(reading, value)))
                filters.append(Filter(place, column, list(items), reading, match(reading, items)))
    return filters


def unknown_rows(source: Source, keep: Filter, missing: Sequence[str] = ()) -> Array:
    """Rows whose value is missing, or is a word such as Unknown that the study does not name as a value."""
    reading = source.reading(keep.column, missing=missing)
    likely = {key for key in reading.column.keys if LOOKS_MISSING.fullmatch(key)} - reading.keys_of(
        reading.named | reading.as_is
    )
    if ranges(keep.items):
        likely = set()  # under a range, 99 may be a number, and a word is either missing or refused
    return reading.rows_with(reading.missing | keep.reading.missing | likely) | keep.match.codes[reading.column.codes]


def check_faults(filters: list[Filter], rows: Array, problems: Problems) -> None:
    """A cell that one filter cannot read matters unless another leaves its row out."""
    if any(keep.faults for keep in filters):
        for keep in filters:
            rows = rows & reduce(np.logical_or, (fault.rows for fault in keep.faults), keep.rows)
        for keep in filters:
            with collecting(problems, keep.place):
                refuse_faults(keep.faults, rows & (keep.reading.weights > 0))
