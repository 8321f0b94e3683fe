"""Which of a column's values a study's values and conditions stand for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.audit.codes import LOOKS_MISSING
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array, Fault
from analysis.errors import InputError, suggest
from analysis.results.schema.cases import Blank, Doubt, OtherThan, Range, ValueOrCondition
from analysis.study.conditions import Item, Test, excluded_by, leaves, position, range_advice, ranges
from analysis.study.text import fold


@dataclass(frozen=True)
class Match:
    values: Array  # marks the column's values that match
    faults: list[Fault]  # the cells that a range could not place
    codes: Array  # marks the likely missing codes that a range took for numbers or dates


def match(reading: Reading, items: Sequence[Item], beside: Sequence[Item] = ()) -> Match:
    """A word among numbers is no fault if it is listed, either here or `beside`, as Life may be among months."""
    column, faults = reading.column, list[Fault]()
    found = column.having(reading.matching(item for item in items if isinstance(item, str)))
    codes = np.zeros(len(found), bool)
    for item in (item for item in items if isinstance(item, Test)):
        if excluded := excluded_by(item):
            _check_excluded(reading, excluded)
            inner = match(reading, excluded, [*items, *beside])
            found |= reading.known & ~inner.values
            faults += inner.faults
            codes |= inner.codes
        elif item.blank:
            found |= column.having({""}) & reading.known
        else:
            measures = reading.as_dates if item.of_dates else reading.as_numbers
            found |= _within(measures.values, item)
            listed = column.having(reading.matching(_plain([*items, *beside])))
            faults += [replace(fault, rows=fault.rows & ~listed[column.codes]) for fault in measures.faults]
            cuts = [position(bound) for one in ranges([*items, *beside]) for bound in one.bounds]
            codes |= reading.codes(item.of_dates, cuts) & ~listed
    return Match(found, faults, codes)


def _plain(items: Sequence[Item]) -> list[str]:
    return [leaf for leaf in leaves(items) if isinstance(leaf, str)]


def _within(numbers: Array, ends: Test) -> Array:
    inside = ~np.isnan(numbers)
    sides = (ends.from_, np.greater_equal), (ends.above, np.greater), (ends.to, np.less_equal), (ends.below, np.less)
    for bound, compare in sides:
        if bound:
            inside &= compare(numbers, position(bound))
    return inside


def _check_excluded(reading: Reading, excluded: list[Item]) -> None:
    """A slip under `not` would let the very value that was meant pass."""
    for value in _plain(excluded):
        if not reading.matching([value]) and not reading.keys_of([fold(value)]) & set(reading.column.keys):
            raise InputError(never_occurs(reading, value))
    replace(reading, named=reading.named | set(map(fold, _plain(excluded)))).refuse_doubtful_na()


def never_occurs(reading: Reading, value: str, under: str = "") -> str:
    choices = [spelling for spelling, _ in reading.present().values()]
    where = f", under `{under}`, never occurs in column {reading.column.name!r}, whose values are {reading.listing()}"
    advice = range_advice(value) or suggest(value, choices)
    return f"{value!r}{where if under else ' never occurs in this column'}. {advice}"


def missing_words(reading: Reading, items: Sequence[Item]) -> Array:
    """Marks words such as Unknown that these items do not mention."""
    return reading.missing_words() & ~reading.column.having(reading.matching(_plain(items)))


def doubts(reading: Reading, items: Sequence[Item], among: Array | bool = True) -> list[Doubt]:
    """Likely missing codes that the study does not mention, and that its conditions therefore take as they come."""
    if ranges(items):
        return []
    mentioned = reading.column.having(reading.matching(_plain(items)) | reading.keys_of(reading.as_is))
    suspect = np.array([bool(LOOKS_MISSING.fullmatch(key)) for key in reading.column.keys])
    suspect &= reading.known & among & ~mentioned
    found = reading.column.spellings(reading.weights * suspect[reading.column.codes]).values()
    return [Doubt(column=reading.column.name, value=value, cases=cases) for value, cases in list(found)[:3]]


def described(items: Sequence[Item]) -> list[ValueOrCondition]:
    """The items as results record them."""
    return [
        OtherThan(values=list(map(_leaf, excluded))) if (excluded := excluded_by(item)) else _leaf(item)
        for item in items
    ]


def _leaf(item: Item) -> str | Range | Blank:
    if isinstance(item, str):
        return item
    if item.blank:
        return Blank()
    return Range(dates=item.of_dates, at_least=item.from_, above=item.above, at_most=item.to, below=item.below)
