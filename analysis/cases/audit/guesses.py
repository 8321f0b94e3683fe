"""What `skeptic init` proposes for a whole file: its counts, its cases, its outcome and its focus."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.cases.audit.codes import LOOKS_MISSING
from analysis.cases.audit.giveaways import gives_away
from analysis.cases.audit.identifiers import copied_rows, names_a_case, repeated_identifier, words_of
from analysis.cases.audit.profile import MOST_LEVELS, Profile, focus_rank, unticked
from analysis.cases.clean.matching import never_occurs
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array, Column, Sheet
from analysis.cases.read.values import MISSING_CODES
from analysis.errors import InputError, quoted

_OUTCOME_CODE = re.compile(r"-\d+|[789]|[789]\d+")
_COUNT_WORD = re.compile(
    r"\b(n|counts?|cnt|cases|freq|frequency|totals?|number|num|people|persons|defendants|stops|arrests)\b"
)


def named_as_count(name: str) -> bool:
    return bool(_COUNT_WORD.search(words_of(name))) and not names_a_case(name)


def count_column(sheet: Sheet, spoken_for: set[str]) -> str | None:
    """The column of whole numbers in a file that, without it, lists each kind of case just once."""
    numbers = {key: column.numbered() for key, column in sheet.columns.items()}
    levels = {key: len(np.unique(values)) for key, values in numbers.items()}
    figures = [key for key in numbers if key not in spoken_for and levels[key] > 1 and _holds_figures(sheet[key])]
    # Years and codes are needed to tell the rows apart. Counts, rates and serial numbers are not.
    labels = [key for key in numbers if key not in figures]
    for key in sorted(figures, key=lambda key: (named_as_count(sheet[key].name), levels[key]))[:-1]:
        if 2 * levels[key] <= sheet.rows and not _lists_each_once([numbers[one] for one in labels]):
            labels.append(key)
    if any(2 * levels[key] > sheet.rows for key in labels) or not _lists_each_once([numbers[key] for key in labels]):
        return None
    cells = math.prod(levels[key] for key in labels)
    is_full = cells <= 2 * sheet.rows
    # Among so few kinds, single cases would have repeated.
    if not is_full and sheet.rows**2 < 10 * cells:
        return None
    counts = [sheet[key] for key in figures if key not in labels and _holds_counts(sheet[key])]
    named = [column for column in counts if named_as_count(column.name)]
    if len(likely := named or (counts if sheet.rows >= 8 else [])) > 1:
        raise InputError(
            f"{sheet.origin.file} seems to be a table of counts, but any of {quoted(one.name for one in likely)} "
            "could count its cases. Name the one that does with --count."
        )
    return likely[0].name if likely else None


def _holds_figures(column: Column) -> bool:
    return all(key in MISSING_CODES or not re.search(r"[a-z]", key) for key in column.keys[:500])


def _holds_counts(column: Column) -> bool:
    numbers = Reading(column, np.ones(len(column.codes))).as_counts.values[column.codes]
    is_serial = len(numbers) > 4 and (np.diff(numbers) == 1).all()
    return bool(np.isnan(numbers).mean() < 0.5 and not is_serial and not names_a_case(column.name))


def _lists_each_once(columns: list[Array]) -> bool:
    kinds = np.zeros(len(columns[0]), np.int64)
    for numbers in columns:
        kinds = np.unique(numbers * len(kinds) + kinds, return_inverse=True)[1]
    return bool(kinds.max() + 1 == len(kinds))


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
    # Beside 0 and 1, or 1 and 2, a codebook's 9 or −1 is no third outcome.
    coded = {key for key in others if _OUTCOME_CODE.fullmatch(key)}
    coded = coded if present.keys() - coded in ({"0", "1"}, {"1", "2"}) else set()
    doubtful = [key for key in others if LOOKS_MISSING.fullmatch(key) or key in coded]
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


def mark_giveaways(candidates: list[Profile], outcome: OutcomeGuess, counts: Array) -> None:
    for found in candidates:
        if _is_giveaway(found, outcome, counts):
            found.doubt = "giveaway"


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
