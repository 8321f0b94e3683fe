"""Telling sampling weights, which say how many people a row represents, from counts of the people that it holds."""

import re
from collections.abc import Sequence

import numpy as np

from analysis.cases.audit.identifiers import names_a_case, words_of
from analysis.cases.read.columns import Array, Column

_WEIGHT = re.compile(r"weight|wgt|wght|wt\d*\b|\bwt|^pw$")
_FREQUENCY = re.compile(r"freq|\bf ?(weight|wt|wgt)")
_ROW_NUMBER = re.compile(r"id$|row|record|serial|unique|[ug]uid")
_FEWEST_ROWS, _SURVEY_ROWS = 20, 200


def sign_of_weights(column: Column, counts: Array, others: Sequence[Column]) -> str | None:
    """Why the column seems to hold weights, if it does. A table of counts lists each kind of case once."""
    if counts.max() <= 1:
        return None
    name, rows = words_of(column.name), len(counts)
    named = bool(_WEIGHT.search(name) and not _FREQUENCY.search(name))
    if not named and (rows < _FEWEST_ROWS or counts.min() < 2):
        return None
    numbers = {other.name: other.numbered() for other in others}
    unique = [name for name, values in numbers.items() if np.bincount(values).max() == 1]
    # A table of counts may number its rows, but not its people.
    people = (name for name in unique if names_a_case(name) and not _ROW_NUMBER.match(words_of(name)))
    if rows >= _FEWEST_ROWS and (person := next(people, None)):
        return f"each row has its own {person!r}"
    kinds = [numbers[other.name] for other in others if not (other.name in unique and _is_serial(other))]
    different = len(np.unique([counts, *kinds], axis=1).T)
    # A survey has few weights, so two people who answer alike often have the same one too.
    is_survey = rows >= _SURVEY_ROWS and len(np.unique(counts)) <= rows / 10 and different <= 0.98 * rows
    if different <= rows / 2 or (is_survey and counts.min() >= 2):
        return f"its {rows:,} rows are of only {different:,} kinds, where a table of counts lists each kind once"
    return "it is named as one" if named else None


def _is_serial(column: Column) -> bool:
    """As against a place's name, which also differs in every row of a table."""
    return all(re.fullmatch(r"[a-z]{0,3}-?\d[\d-]*", key) for key in column.keys[:200])
