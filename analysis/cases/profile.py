"""A first look at a case file: what each column seems to be, for `skeptic init`."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from analysis.cases.columns import Array, Column
from analysis.cases.values import LOOKS_MISSING, MISSING_CODES, TRUTH, Reading, likely_sentinels
from analysis.errors import InputError
from analysis.study.text import fold

MOST_LEVELS = 60
_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|ids|identifier|key|uuid|ssn|docket|zip|phone)$|^id[\W_]|^case[\W_]*(no|num|number|#)\W*$"
)
_PERSONAL = re.compile(r"(^|[\W_])(names?|surname|address|e-?mail|notes?|comments?|remarks?)$")
_PERSONS_NAME = re.compile(r"((first|last|middle|full|sur|defendant|victim|juror)[\W_]*)?name|defendant|victim|juror")
SENSITIVE = re.compile(r"race|ethnic|gender|sex")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ t].*)?")
_NUMERIC = re.compile(r"[-+−]?[\d.,' ]*\d[\d.,' ]*(e[-+]?\d+)?")


@dataclass
class Profile:
    name: str
    type: str | None = None  # None if the column is left out
    reason: str = ""  # a key of the reasons in the template
    detail: str = ""
    levels: list[tuple[str, int]] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)  # values that may be missing codes
    missing: list[str] = field(default_factory=list)  # values that must be declared missing for it to run
    span: tuple[float, float] | None = None
    per: float = 1.0
    known: Array | None = None


def profile(column: Column, counts: Array) -> Profile:
    reading, found = Reading(column, counts, frozenset(), frozenset()), Profile(column.name)
    name = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name))
    # The first values tell a column of numbers, without spelling out a million of them.
    opening = {fold(value) for value in column.values[:2_000].tolist()} - MISSING_CODES
    words = {key for key in opening if not _NUMERIC.fullmatch(key)}
    if _IDENTIFIER.search(name):
        found.reason = "identifier"
    elif _PERSONS_NAME.fullmatch(name) and len(words) > 2:
        found.reason = "name"
    elif opening and all(map(_DATE.fullmatch, opening)):
        found.reason = "date"
    elif len(opening - words) > 2 and len(words) <= len(opening) / 4 + sum(
        map(bool, map(LOOKS_MISSING.fullmatch, words))
    ):
        _as_number(found, column, counts, sorted(word for word in words if LOOKS_MISSING.fullmatch(word)))
    else:
        _as_levels(found, reading, personal=bool(_PERSONAL.search(name)))
    return found


def _as_number(found: Profile, column: Column, counts: Array, codes: list[str]) -> None:
    try:
        numbers = Reading(column, counts, frozenset(codes), frozenset()).numbers()
    except InputError as error:
        found.reason, found.detail = "unreadable", str(error)
        return
    found.known = ~np.isnan(numbers)
    values = numbers[found.known & (counts > 0)]
    distinct = len(np.unique(values))
    whole = (values == np.round(values)).all()
    padded = any(re.fullmatch(r"0\d+", value.strip()) for value in column.values[:2_000].tolist())
    if distinct < 2:
        found.reason = "constant"
    elif whole and distinct == len(values) > 20 and (np.ptp(values) < 2 * distinct or padded):
        found.reason = "identifier"
    elif padded or (whole and distinct <= 12 and SENSITIVE.search(fold(column.name))):
        _as_levels(found, Reading(column, counts, frozenset(), frozenset()), personal=False)
    else:
        sentinels = likely_sentinels(values)
        found.type, found.missing, found.doubtful = "number", codes, [f"{code:.0f}" for code in sentinels]
        ordinary = values[~np.isin(values, sentinels)]
        found.reason = "codes" if whole and distinct <= 12 else ""
        found.span = float(ordinary.min()), float(ordinary.max())
        # The power of ten nearest the SD, so that a prior SD of 2 is neither a straitjacket nor vacuous.
        power = round(math.log10(ordinary.std() or 1))
        found.per = 10.0 ** (max(power, 0) if whole else power)


def _as_levels(found: Profile, reading: Reading, personal: bool) -> None:
    present = reading.present()
    rows, found.detail = int((reading.weights > 0).sum()), f"{len(present):,}"
    lone = sum(cases == 1 for _, cases in present.values())
    if len(present) < 2:
        found.reason = "constant" if present else "empty"
    elif len(present) > MOST_LEVELS or (lone > 5 and lone > rows / 2) or (personal and lone > len(present) / 2):
        wordy = np.mean([key.count(" ") for key in present]) >= 3
        found.reason = "text" if wordy else "identifier" if len(present) > rows / 2 else "levels"
    else:
        found.levels = sorted(present.values(), key=lambda level: (-level[1], level[0]))
        found.doubtful = [spelling for key, (spelling, _) in present.items() if LOOKS_MISSING.fullmatch(key)]
        found.type = "binary" if present.keys() <= TRUTH.keys() else "category"
        found.known = reading.rows_with(set(present))
        try:
            reading.refuse_doubtful_na()
        except InputError:
            found.reason = "na"
            found.levels.append(reading.column.spellings(reading.weights)["na"])
            found.known |= reading.rows_with({"na"})
