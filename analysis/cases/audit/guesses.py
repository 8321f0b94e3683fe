"""What `skeptic init` proposes for a whole file: its counts, its cases, its outcome and its terms."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.cases.audit.giveaways import gives_away
from analysis.cases.audit.identifiers import copied_rows, repeated_identifier
from analysis.cases.audit.profile import MOST_LEVELS, Profile, focus_rank, unticked
from analysis.cases.clean.matching import never_occurs
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array, Sheet
from analysis.cases.read.values import LOOKS_MISSING
from analysis.errors import InputError

COUNT_NAME = re.compile(r"n|counts?|cases|freq|frequency")
_MOST_COLUMNS = 100


def count_column(sheet: Sheet) -> str | None:
    """A column named as counts are, in a cross-table: each row is another cell, and most cells are there."""
    for key, column in sheet.columns.items():
        others = [other.codes for other in sheet.columns.values() if other is not column]
        if COUNT_NAME.fullmatch(key) and others and sheet.rows <= 20_000:
            cells = math.prod(len(np.unique(codes)) for codes in others)
            tabulated = cells <= 2 * sheet.rows and len(np.unique(others, axis=1).T) == sheet.rows
            if tabulated and all(value.isdigit() for value in column.keys):
                return column.name
    return None


@dataclass(frozen=True)
class Identity:
    columns: list[str]
    rows: int
    cases: int
    # `copies` if a case's rows are all alike. `differing` needs the user's choice, and `suspected` may.
    repeats: Literal["none", "copies", "differing", "suspected"]


def identity(sheet: Sheet, given: list[str]) -> Identity | None:
    everything, prints = np.ones(sheet.rows, bool), sheet.fingerprints
    if not given and prints and (copied := copied_rows(prints, everything, ())):
        given = [copied[0]]
    if not given:
        found = prints and repeated_identifier(prints, everything, ())
        return Identity([found.column], found.rows, found.distinct, "suspected") if found else None
    columns = [sheet[name] for name in given]
    _, first, case = np.unique([one.numbered() for one in columns], axis=1, return_index=True, return_inverse=True)
    if len(first) == sheet.rows:
        return Identity([one.name for one in columns], sheet.rows, sheet.rows, "none")
    values = (column.numbered() for column in sheet.columns.values())
    alike = all((numbers == numbers[first[case.ravel()]]).all() for numbers in values)
    return Identity([one.name for one in columns], sheet.rows, len(first), "copies" if alike else "differing")


@dataclass(frozen=True)
class OutcomeGuess:
    column: str
    event: str
    events: int
    others: list[tuple[str, int]]
    missing: list[str]
    unticked: list[str]
    known: Array
    happened: Array


def outcome_guess(reading: Reading, event: str) -> OutcomeGuess:
    reading.check()
    column, present, events = reading.column, reading.present(), reading.matching([event])
    if not events:
        raise InputError(f"{column.origin.file}: {never_occurs(reading, event, '--event')}")
    if len(present) > MOST_LEVELS:
        raise InputError(
            f"Column {column.name!r} has {len(present):,} different values. Choose an outcome with few, and then, "
            "for a threshold, change `event` in the study file to a range such as {above: 0}."
        )
    others = {key: found for key, found in present.items() if key not in events}
    doubtful = [key for key in others if LOOKS_MISSING.fullmatch(key)]
    try:
        reading.refuse_doubtful_na()
    except InputError:
        others["na"] = column.spellings(reading.weights)["na"]
        doubtful.append("na")
    settled = Reading(column, reading.weights, frozenset(doubtful), reading.named)
    blanks = unticked(settled, column.having(events))
    return OutcomeGuess(
        column=column.name,
        event=event,
        events=sum(present[key][1] for key in events if key in present),
        others=[found for key, found in others.items() if key not in doubtful],
        missing=[others[key][0] for key in doubtful],
        unticked=blanks,
        known=~reading.rows_with(set(doubtful)) if blanks else settled.known[column.codes],
        happened=reading.rows_with(events),
    )


def choose_terms(
    candidates: list[Profile], focus: list[Profile], outcome: OutcomeGuess, counts: Array
) -> list[Profile]:
    """The focus, and as many others as leave half the cases complete in a model of modest width.

    Each of the rest gets its `doubt`.
    """
    weights = counts * outcome.known
    complete, width = weights, 1
    likeliest = likeliest_focus(candidates)

    def precedence(found: Profile) -> tuple[bool, bool, float, int]:
        return found not in focus, found is not likeliest, -(weights @ found.known), len(found.levels)

    for found in sorted(candidates, key=precedence):
        remaining, columns = complete * found.known, len(found.levels) if found.type == "category" else 1
        if found in focus or (found is likeliest and focus_rank(found.name) is not None and not focus):
            found.doubt, weights = "", remaining
        elif _is_giveaway(found, outcome, counts):
            found.doubt = "giveaway"
        elif not found.doubt and (remaining.sum() < weights.sum() / 2 or width + columns > _MOST_COLUMNS):
            found.doubt = "costly"
        if not found.doubt:
            complete, width = remaining, width + columns
    return [found for found in candidates if not found.doubt]


def _is_giveaway(found: Profile, outcome: OutcomeGuess, counts: Array) -> bool:
    """Race is never one: if it tells the outcome, that is the finding."""
    if found.groups is None or focus_rank(found.name) is not None:
        return False
    return gives_away(found.groups, outcome.happened, counts * outcome.known)


def likeliest_focus(candidates: list[Profile]) -> Profile | None:
    """Race before ethnicity, and that before sex. An officer's or a judge's comes after the subject's."""

    def order(found: Profile) -> tuple[bool, int]:
        rank = focus_rank(found.name)
        return rank is None or bool(
            re.search("officer|judge|prosecutor", found.name.lower())
        ), 3 if rank is None else rank

    return min(candidates, key=order, default=None)
