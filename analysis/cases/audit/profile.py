"""A first look at a case file: what each column seems to be, for `skeptic init`."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from analysis.cases.audit.codes import LOOKS_MISSING, likely_codes
from analysis.cases.audit.giveaways import number_groups
from analysis.cases.audit.identifiers import names_a_case, words_of
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array, Column
from analysis.cases.read.dates import looks_like_date
from analysis.cases.read.values import MISSING_CODES, TICKS, TRUTH
from analysis.errors import InputError
from analysis.study.text import fold

MOST_LEVELS = 60
_FEW_VALUES = 12
_IDENTIFIER = re.compile(r"(^| )(id|ids|identifier|key|uuid|ssn|docket|serial|zip|phone)$|^id ")
_PERSONAL = re.compile(r"(^| )(names?|surname|address|e ?mail|notes?|comments?|remarks?)$")
_PERSONS_NAME = re.compile(r"((first|last|middle|full|sur|defendant|victim|juror) ?)?name|defendant|victim|juror")
_CODED = re.compile(
    r"(^| )(code|cd|court|judge|county|district|precinct|pct|beat|ward|sector|zone|tract|circuit|division|agency"
    r"|officer|badge|prosecutor|attorney|statute|fips|type|category)( (no|num|number))?$"
)
# In the order in which they are suggested as the focus.
_GROUPS = tuple(map(re.compile, (r"\brac(e|ial)|race\b", "ethnic|hispanic", r"gender|sex\b")))
_NUMERIC = re.compile(r"[-+−]?[\d.,' ]*\d[\d.,' ]*(e[-+]?\d+)?")


@dataclass(eq=False)
class Profile:
    name: str
    type: str | None = None  # None if the column is left out
    reason: str = ""  # a key of the reasons in the template
    detail: str = ""
    doubt: str = ""  # why it would be a doubtful control; a key of the doubts in the template
    levels: list[tuple[str, int]] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)  # values that may be missing codes
    missing: list[str] = field(default_factory=list)  # values that must be declared missing for it to run
    ticks: list[str] = field(default_factory=list)
    unticked: list[str] = field(default_factory=list)  # the blanks or NULLs that stand beside ticks
    span: tuple[float, float] | None = None
    per: float = 1.0
    known: Array | None = None
    groups: Array | None = None  # of rows, by which to see whether it gives the outcome away


def focus_rank(name: str) -> int | None:
    """Whether a column is of a kind that studies of disparity are about: the lower, the likelier."""
    return next((rank for rank, pattern in enumerate(_GROUPS) if pattern.search(words_of(name))), None)


def unticked(reading: Reading, yes: Array) -> list[str]:
    """The spellings of nothing, in a column whose other cells all say yes."""
    return sorted({cell.strip() for cell in reading.column.values[reading.doubtful_blanks(yes) & reading.held]})


def profile(column: Column, counts: Array, is_focus: bool = False) -> Profile:
    reading, found, name = Reading(column, counts), Profile(column.name), words_of(column.name)
    # The first values tell a column of numbers, without spelling out a million of them.
    opening = {fold(value) for value in column.values[:2_000].tolist()} - MISSING_CODES
    words = {key for key in opening if not _NUMERIC.fullmatch(key)}
    codes = sorted(word for word in words if LOOKS_MISSING.fullmatch(word))
    few_words = len(words) - len(codes) <= (len(opening) / 2 if column.coding else len(opening) / 4)
    try:
        if (_IDENTIFIER.search(name) or names_a_case(column.name)) and focus_rank(column.name) is None:
            found.reason = "identifier"
        elif _PERSONS_NAME.fullmatch(name) and len(words) > 2:
            found.reason = "name"
        elif 2 * sum(map(looks_like_date, opening)) > len(opening) - len(codes) > 0:
            found.reason = "date"
        elif len(opening - words) > 2 and few_words:
            _as_number(found, reading, codes, is_focus)
        else:
            _as_levels(found, reading, personal=bool(_PERSONAL.search(name)))
    except InputError as error:
        return Profile(column.name, reason="unreadable", detail=str(error))
    return found


def _as_number(found: Profile, reading: Reading, codes: list[str], is_focus: bool) -> None:
    column = reading.column
    numbers = Reading(column, reading.weights, frozenset(codes)).numbers()
    found.known, found.groups = ~np.isnan(numbers), number_groups(numbers)
    values = numbers[found.known & (reading.weights > 0)]
    distinct = np.unique(values)
    whole = (values == np.round(values)).all()
    padded = any(re.fullmatch(r"0\d+", value.strip()) for value in column.values[:2_000].tolist())
    if len(distinct) < 2:
        found.reason = "constant"
    elif whole and _numbers_the_rows(values, distinct):
        found.reason = "identifier"
    elif padded or (whole and _may_be_groups(column.name, distinct, is_focus)):
        _as_levels(found, reading, personal=False)
    elif whole and (_CODED.search(words_of(column.name)) or _scattered(values, distinct)):
        _as_levels(found, reading, personal=False)
        found.doubt = "coded"
    else:
        sentinels = np.unique(values[_are_codes(values)])
        found.type, found.missing, found.doubtful = "number", codes, [f"{code:.15g}" for code in sentinels]
        ordinary = values[~np.isin(values, sentinels)]
        found.reason = "codes" if whole and len(distinct) <= _FEW_VALUES else ""
        found.span = float(ordinary.min()), float(ordinary.max())
        # The power of ten nearest the SD, so that a prior SD of 2 is neither a straitjacket nor vacuous.
        power = round(math.log10(ordinary.std() or 1))
        found.per = 10.0 ** (max(power, 0) if whole else power)


def _are_codes(values: Array) -> Array:
    return likely_codes(values, np.ones(len(values)))


def _may_be_groups(name: str, distinct: Array, is_focus: bool) -> bool:
    """A slope over the codes of groups means nothing, while a category of a true number only loses some power."""
    if focus_rank(name) is not None:
        return len(distinct) <= MOST_LEVELS
    # Ages and years fill their range, and codes such as 1 to 7, 21 to 27 and 41 to 44 do not.
    has_gaps = len(distinct) <= 2 * _FEW_VALUES and distinct[0] <= 1 and np.ptp(distinct) >= 1.5 * len(distinct)
    return is_focus and bool(len(distinct) <= _FEW_VALUES or has_gaps)


def _numbers_the_rows(values: Array, distinct: Array) -> bool:
    """Whole numbers that seldom repeat, and fill their range, rise down the file, or share one great length."""
    if len(distinct) <= 20:
        return False
    unique = len(distinct) >= 0.95 * len(values)
    rising = distinct[0] >= 1 and len(distinct) >= len(values) / 5 and (np.diff(values) >= 0).mean() >= 0.98
    long = distinct[0] >= 100_000 and distinct[-1] < 10 * distinct[0] and (distinct % 10 == 0).mean() < 0.5
    filling = np.ptp(distinct) < 2 * len(distinct) and (len(distinct) == len(values) or len(distinct) > 200)
    return bool((unique and filling) or (rising and (unique or distinct[0] >= 3_000)) or (long and unique))


def _scattered(values: Array, distinct: Array) -> bool:
    """A few whole numbers that recur, far apart and not round, as the codes of courts are and amounts are not."""
    distinct = distinct[~np.isin(distinct, values[_are_codes(values)])]
    round_share = ((distinct % 5 == 0) | (distinct % 6 == 0)).mean()
    recurring = len(distinct) <= MOST_LEVELS and len(values) >= 5 * len(distinct)
    return bool(recurring and distinct[0] >= 100 and np.median(np.diff(distinct, prepend=0)) > 2 and round_share < 0.75)


def _as_levels(found: Profile, reading: Reading, personal: bool) -> None:
    reading.check()
    present = reading.present()
    rows, found.detail = int((reading.weights > 0).sum()), f"{len(present):,}"
    lone = sum(cases == 1 for _, cases in present.values())
    if len(present) > MOST_LEVELS or (lone > 5 and lone > rows / 2) or (personal and lone > len(present) / 2 > 0.5):
        wordy = np.mean([key.count(" ") for key in present]) >= 3
        found.reason = "text" if wordy else "identifier" if len(present) > rows / 2 else "levels"
        return
    found.unticked = unticked(reading, reading.column.having(TICKS))
    if len(present) < 2 and not found.unticked:
        found.reason = "constant" if present else "empty"
        return
    found.levels = sorted(present.values(), key=lambda level: (-level[1], level[0]))
    found.doubtful = [spelling for key, (spelling, _) in present.items() if LOOKS_MISSING.fullmatch(key)]
    found.type = "binary" if present.keys() <= reading.truths.keys() <= TRUTH.keys() else "category"
    found.known = reading.rows_with(set(present))
    found.groups = np.where(found.known, reading.column.numbered() + 1, 0)
    if found.unticked:
        found.type, found.doubt, found.ticks = "binary", "ticks", [spelling for spelling, _ in found.levels]
        found.known = np.ones_like(found.known)
        return
    try:
        reading.refuse_doubtful_na()
    except InputError:
        found.reason = "na"
        found.levels.append(reading.column.spellings(reading.weights)["na"])
        found.known |= reading.rows_with({"na"})
