"""Rows of totals in a table of counts: those that add up to their fellows, whatever they are called.

One sum in so many comes out right by chance, so a label is believed only once its sums are together too large to
have done so. A name such as "All" is a hint, and needs no such proof.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.cases.read.columns import Array, Column

TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?")
_LIKE_TOTAL = re.compile(
    r"(.*\W)?(sub)?totals?(\W.*)?|\(?all\)?( (?!other)\w+){0,2}|overall|combined|every(one|body)|both sexes|\w+-?wide"
)
_NUMERIC = re.compile(r"[^a-z]*")
_ODDS_AGAINST_CHANCE = 100
# A few sums may fail, for a mistyped cell.
_MOST = 0.75
# In a larger table only a label with a good share of the cases is tried, which spares sorting it for every column.
_LARGE, _LARGE_SHARE = 100_000, 0.15


@dataclass(frozen=True)
class Totals:
    column: Column
    rows: Array
    fellows: Array  # the rows that they count again
    groups: Array  # a number for each row, which a total shares with its fellows
    proven: bool  # whether they add up exactly

    def counted_twice(self, kept: Array) -> Array:
        """The kept totals whose fellows are kept too."""
        return self.rows & kept & np.isin(self.groups, self.groups[self.fellows & kept])

    def left_out(self, kept: Array) -> Array:
        """Of each total and its fellows, the side that is not to be counted."""
        stands_in = np.isin(self.groups, self.groups[self.rows & kept])
        return (self.rows & ~stands_in) | (self.fellows & stands_in)


def find_totals(
    columns: Sequence[Column],
    measures: Sequence[Array],
    strata: Sequence[Sequence[Column]],
    is_named: Callable[[Column, str], bool],
) -> list[Totals]:
    """`measures` are each row's cases and any events, NaN if masked. Totals may be given within each of `strata`."""
    table, found = _Table(columns, measures), list[Totals]()
    studied = {column.name for stratum in strata for column in stratum}
    groupings = [table.labels(studied), *([column.name for column in stratum] for stratum in strata)]
    for column in (column for column in columns if any(column.name in grouping for grouping in groupings)):
        found += _by_label(table, column, groupings, is_named)
    if not found:
        runs = (_by_position(table, stratum, step) for stratum in groupings[1:] for step in (1, -1))
        found = list(filter(None, [next(filter(None, runs), None)]))
    return found


class _Table:
    def __init__(self, columns: Sequence[Column], measures: Sequence[Array]):
        self.columns = {column.name: column for column in columns}
        self.measures, self.masked, self.rows = np.nan_to_num(measures), np.isnan(measures), len(measures[0])
        self.numbers = {column.name: column.numbered() for column in columns}
        # Counts that are all in hundreds add up a hundred times as easily.
        self.units = [np.gcd.reduce([10**6, *np.unique(measure).astype(np.int64)]) for measure in self.measures]

    def grouped(self, names: Sequence[str]) -> Array:
        """A number for each combination of these columns' values."""
        groups, size = np.zeros(self.rows, np.int64), 1
        for numbers in (self.numbers[name] for name in names):
            if size * (levels := int(numbers.max()) + 1) > 2**62:
                groups, size = np.unique(groups, return_inverse=True)[1], self.rows
            groups, size = groups * levels + numbers, size * levels
        return np.unique(groups, return_inverse=True)[1] if size > self.rows else groups

    def labels(self, studied: set[str]) -> list[str]:
        """The columns that say what a row is about. One of numbers is a label only if rows need it to differ."""
        levels = {name: numbers.max() + 1 for name, numbers in self.numbers.items()}
        is_numeric = {name: all(map(_NUMERIC.fullmatch, one.keys[:200])) for name, one in self.columns.items()}
        chosen = [name for name in self.columns if name in studied]
        cells = len(np.unique(self.grouped(chosen)))
        for name in sorted(self.columns.keys() - studied, key=lambda name: (is_numeric[name], levels[name], name)):
            if not is_numeric[name] and (levels[name] < self.rows or self.rows < 30):
                chosen.append(name)
                cells = len(np.unique(self.grouped(chosen)))
            elif cells < self.rows and (more := len(np.unique(self.grouped([*chosen, name])))) > cells:
                chosen, cells = [*chosen, name], more
        return chosen

    def evidence(self, sums: Array) -> float:
        """The logarithm of the odds against these sums by chance. They are shaped (measure, sum)."""
        distinct = np.unique(sums, axis=1) / np.array(self.units)[:, None]
        return float(np.log(np.maximum(distinct, 1)).sum())


def _by_label(
    table: _Table, column: Column, groupings: list[list[str]], is_named: Callable[[Column, str], bool]
) -> Iterator[Totals]:
    numbers, cases = table.numbers[column.name], table.measures[0]
    keys = list(dict.fromkeys(column.keys))
    held, sizes = np.bincount(numbers, cases, len(keys)), np.bincount(numbers, minlength=len(keys))
    # A total of two rows or more is about twice their size.
    is_large = held * (table.rows - sizes) >= 1.5 * (cases.sum() - held) * sizes
    is_large &= (held >= _LARGE_SHARE * cases.sum()) | (table.rows < _LARGE)
    hinted = np.array([bool(_LIKE_TOTAL.fullmatch(key) or TOTAL.fullmatch(key)) for key in keys])
    candidates = set(np.flatnonzero((is_large | hinted) & (held > 0) & (sizes < table.rows)).tolist())
    needed = np.log(_ODDS_AGAINST_CHANCE * max(len(candidates), 1))
    unproven: dict[int, Totals] = {}
    for grouping in dict.fromkeys(tuple(name for name in one if name != column.name) for one in groupings):
        if not candidates:
            break
        groups = table.grouped(grouping)
        cells, cell = np.unique(groups * len(keys) + numbers, return_inverse=True)
        group, label = np.divmod(cells, len(keys))
        own = np.array([np.bincount(cell, measure) for measure in table.measures])
        others = np.array([np.bincount(group, sums)[group] for sums in own]) - own
        fellows = np.bincount(group, own[0] > 0)[group] - (own[0] > 0)
        # A masked cell leaves its sum untested.
        untested = np.array([np.bincount(groups, masked)[group] > 0 for masked in table.masked])
        adds_up = ((own == others) | untested).all(axis=0) & ~untested.all(axis=0) & (own[0] > 0)
        for value in sorted(candidates & {*label[adds_up].tolist(), *np.flatnonzero(hinted).tolist()}):
            tried = (label == value) & (own[0] > 0) & (fellows >= (1 if hinted[value] else 2))
            if not tried.any():
                continue
            is_usual = (tried & adds_up).sum() >= max(1, _MOST * (tried & ~untested.all(axis=0)).sum())
            rows, among = numbers == value, np.isin(groups, group[label == value])
            if is_usual and (hinted[value] or table.evidence((own * ~untested)[:, tried & adds_up]) >= needed):
                candidates.remove(value)
                yield Totals(column, rows, among & ~rows, groups, proven=True)
            elif hinted[value] and (own[0] >= 0.95 * others[0])[tried].mean() >= _MOST:
                unproven.setdefault(value, Totals(column, rows, among & ~rows, groups, proven=False))
    for value in sorted(candidates):
        if hinted[value] and not is_named(column, keys[value]):
            if value in unproven:
                yield unproven[value]
            elif TOTAL.fullmatch(keys[value]):
                yield Totals(column, numbers == value, numbers != value, np.zeros(table.rows, int), proven=False)


def _by_position(table: _Table, stratum: list[str], step: int) -> Totals | None:
    """Subtotals with names of their own, such as a region's: each adds up the rows just above it, or just below."""
    strata = table.grouped(stratum)
    order = np.argsort(strata, kind="stable")[::step]
    measures = table.measures[:, order]
    before = np.cumsum(measures, axis=1) - measures
    start = np.searchsorted(before[0], before[0] - measures[0], side="right").clip(1) - 1
    length = np.arange(table.rows) - start
    hit = (before - before[:, start] == measures).all(axis=0) & (length >= 2) & (strata[order][start] == strata[order])
    # With their fellows and a grand total, subtotals hold a third of the cases.
    if hit.sum() < 2 or measures[0] @ hit < 0.3 * measures[0].sum():
        return None
    ways_to_choose = hit.sum() * np.log(np.e * table.rows / hit.sum())
    if table.evidence(measures[:, hit] / length[hit]) < np.log(_ODDS_AGAINST_CHANCE) + ways_to_choose:
        return None
    rows, fellows, groups = np.zeros(table.rows, bool), np.zeros(table.rows, bool), np.full(table.rows, -1)
    for end in np.flatnonzero(hit).tolist():
        rows[order[end]], fellows[order[start[end] : end]], groups[order[start[end] : end + 1]] = True, True, end
    apart = (name for name, numbers in table.numbers.items() if not np.isin(numbers[rows], numbers[~rows]).any())
    name = next((name for name in apart if not all(map(_NUMERIC.fullmatch, table.columns[name].keys))), None)
    return Totals(table.columns[name], rows, fellows & ~rows, groups, proven=True) if name else None


def closes_with_its_sum(numbers: Array) -> bool:
    """Whether the last of a column of single cases is the sum of those above it."""
    above = np.nan_to_num(numbers[:-1])
    return bool(np.count_nonzero(above) >= 10 and above.min() >= 0 and np.isclose(above.sum(), numbers[-1], 1e-9, 0))
