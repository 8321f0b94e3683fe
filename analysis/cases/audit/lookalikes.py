"""Rows that repeat another in all but their identifier, as when one person is entered twice."""

import re
from collections.abc import Sequence

import numpy as np

from analysis.cases.audit.identifiers import may_identify
from analysis.cases.read.columns import Array, Column
from analysis.cases.read.dates import looks_like_date
from analysis.results.schema.cases import Lookalikes
from analysis.study.text import fold

# Every column must be read for this, which is too slow for a larger file.
MOST_CELLS = 2_000_000
_OPENING, _FEWEST = 100, 10
_BY_CHANCE = 0.01


def _is_identifier(name: str, opening: Sequence[str]) -> bool:
    numbers = [int(cell) for cell in opening if cell.isdecimal() and len(cell) < 20]
    is_serial = len(numbers) == len(opening) >= _FEWEST and sorted(set(numbers)) == numbers
    return is_serial or may_identify(name, opening)


def _is_distinctive(opening: Sequence[str]) -> bool:
    """Names, addresses or dates, which seldom repeat. Without one, many people look alike."""
    cells = {cell for cell in opening if re.search(r"[^\W\d_]{2}", cell) or looks_like_date(cell)}
    return len(cells) >= max(_FEWEST, len(opening) / 2)


def may_have_lookalikes(header: Sequence[str], openings: Sequence[Sequence[str]]) -> bool:
    """Judged by each column's name and first cells."""
    others = [cells for name, cells in zip(header, openings, strict=False) if not _is_identifier(name, cells)]
    return len(others) < len(openings) and any(map(_is_distinctive, others))


def lookalikes(columns: Sequence[Column], rows: Array, declared: Sequence[str]) -> Lookalikes | None:
    """Among the marked rows. `columns` are all those of the file, and `declared` the study's own identifiers."""
    openings = {column.name: column.values[column.codes[:_OPENING]].tolist() for column in columns}
    identifiers = [
        column
        for column in columns
        if fold(column.name) in map(fold, declared) or _is_identifier(column.name, openings[column.name])
    ]
    others = [column for column in columns if not any(column is one for one in identifiers)]
    distinctive = [column for column in others if _is_distinctive(openings[column.name])]
    if not identifiers or not distinctive:
        return None
    telling = max(distinctive, key=lambda column: len(set(column.keys)))
    rows = rows & ~telling.having({""})[telling.codes]
    rest = _combined([column for column in others if column is not telling], rows)
    own = telling.numbered()[rows]
    alike = np.unique(own * len(own) + rest, return_inverse=True)[1]
    identity = max(identifiers, key=lambda column: len(set(column.keys)))
    repeats = len(np.unique(identity.numbered()[rows] * len(own) + alike)) - len(np.unique(alike))
    if not 0 < repeats <= len(own) / 4:
        return None
    # Two people may share a day by chance, and then as often as any two agree in all the rest.
    expected = _pairs(own) * _pairs(rest) / _pairs(np.zeros(len(own), int))
    is_name = not any(map(looks_like_date, openings[telling.name])) and len(np.unique(own)) >= len(own) / 2
    log_chance = repeats - expected + repeats * np.log(expected / repeats)  # Chernoff's bound on a Poisson tail
    if not is_name and (repeats < 3 * expected or log_chance > np.log(_BY_CHANCE)):
        return None
    return Lookalikes(identifier=identity.name, column=telling.name, rows=repeats)


def _combined(columns: Sequence[Column], rows: Array) -> Array:
    combined = np.zeros(rows.sum(), np.int64)
    for column in columns:
        combined = np.unique(column.numbered()[rows] * len(combined) + combined, return_inverse=True)[1]
    return combined


def _pairs(groups: Array) -> float:
    sizes = np.bincount(groups)
    return float(sizes @ (sizes - 1)) / 2
