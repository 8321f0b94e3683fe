"""Values that stand for "not known": words that say so, and numbers or dates that stand outside the rest."""

import re

import numpy as np

from analysis.cases.read.columns import Array
from analysis.cases.read.dates import calendar_parts

_WORD = (
    r"unknown|unkn?|missing|refused|don't know|dk|inapplicable|undetermined|unspecified|unavailable|unreported"
    r"|not (known|stated|recorded|reported|available|applicable|ascertained|asked|specified|provided|given|collected)"
    r"|no (data|answer|response|information)"
)
# The word may be one part of a label, as in "DK/Refused", "9 - Unknown" or "Race unknown".
MISSING_WORD = re.compile(
    rf"(.*([/,;:(=_-]| or) ?)?({_WORD})( ?([/,;:()]|- |or ).*)?|\w+ (unknown|missing)|unknown \w+|missing (data|value)"
    r"|n\.a|<na>|[?*–—-]+|#.*[!?]"
)
LOOKS_MISSING = re.compile(rf"{MISSING_WORD.pattern}|-9+|99+")

# Codebooks fill a field with one digit, and count down from it for further kinds of missing.
_NINES = re.compile(r"99+(\.9+)?|99+[0-8]|888+|777+|1111+")
# As many real values look like these, several rows must share one.
_SHORT = re.compile(r"[789]|77|88|9[5-8]")
_NEGATIVE = re.compile(r"-([1789]|9+\d(\.9+)?|88+|77+)")
_SEVERAL = 3
# Databases write the first or last day that they can hold, such as 1900-01-01 or 9999-12-31, for "no date".
_PLACEHOLDER_YEARS = (1, 1753, 1800, 1899, 1900, 1901, 2099, 2999, 4712, 9999)
_MOST_CODES = 6


def likely_codes(numbers: Array, rows: Array, slips: bool = False) -> Array:
    """Marks the numbers that seem to be codes. `rows` says how many rows hold each, and a NaN is never one.

    With `slips`, also a lone far value that has no code's form. It may be someone's own, and is not to be published.
    """
    held = ~np.isnan(numbers) & (rows > 0)
    values, index = np.unique(numbers[held], return_inverse=True)
    rows = np.bincount(index, rows[held])
    low = _codes_below(values, rows, slips)
    high = _codes_above(values[low:], rows[low:], slips)
    rest = slice(low, len(values) - high)
    codes = [*values[:low], *values[rest.stop :], *_heaped_nines(values[rest], rows[rest])]
    return np.isin(numbers, codes + [0.0] * _is_stranded_zero(values[rest], rows[rest]))


def _has_form(pattern: re.Pattern[str], value: float) -> bool:
    return bool(pattern.fullmatch(f"{value:.15g}"))


def _codes_above(values: Array, rows: Array, slips: bool) -> int:
    """How many of the highest values are codes: all of them look like one, and a gap parts them from the rest."""
    for size in range(min(_MOST_CODES, len(values) - 1), 0, -1):
        rest, top, shared = values[:-size], values[-size:], rows[-size:].sum() >= _SEVERAL
        gap, spread = top[0] - rest[-1], rest[-1] - rest[0]
        nines = [_has_form(_NINES, value) for value in top]
        if gap <= spread / 4:
            continue
        if all(nines):
            return size
        if all(long or _has_form(_SHORT, value) for long, value in zip(nines, top, strict=True)):
            # In steps of ten, 77 is only the next value.
            step = np.median(np.diff(rest)) if len(rest) >= _SEVERAL else np.inf
            if gap >= 3 * step and (shared or gap > spread + 10 * step):
                return size
        elif len(rest) >= 10:
            # Amounts such as bonds have long tails, and so get far more room than ages do.
            skewed = _is_skewed(rest, rows[:-size])
            if (rows[-size:] >= _SEVERAL).all() and gap > (30 if skewed else 1) * spread:
                return size
            if slips and not skewed and gap > 8 * spread:
                return size
    return 0


def _is_skewed(values: Array, rows: Array) -> bool:
    median = values[np.searchsorted(np.cumsum(rows), rows.sum() / 2)]
    return bool(values[-1] - median > 5 * (median - values[0]))


def _codes_below(values: Array, rows: Array, slips: bool) -> int:
    """How many of the lowest values are codes: the few negatives of a column that has no others, or far ones."""
    negatives = int(np.searchsorted(values, 0))
    if 0 < negatives <= _MOST_CODES and negatives < len(values):
        lowest = values[:negatives]
        is_scale = np.array_equal(lowest, np.arange(-negatives, 0)) and values[-1] <= negatives
        is_small = (lowest == np.round(lowest)) & (lowest >= -9)
        formed = np.array([_has_form(_NEGATIVE, value) for value in lowest])
        one_sided = len(values) - negatives > 2 * negatives and values[-1] > -3 * lowest[0]
        # Ages stay well clear of zero, so that no negative one is real.
        impossible = slips and len(values) > 10 and values[negatives] >= (values[-1] - values[negatives]) / 6
        if impossible or (not is_scale and (formed | (is_small & (rows[:negatives] >= _SEVERAL) & one_sided)).all()):
            return negatives
    for size in range(min(_MOST_CODES, negatives, len(values) - 1), 0, -1):
        far = values[size - 1] < 2 * min(values[size], -1)
        if far and all(_has_form(_NINES, -value) or value == -9 for value in values[:size]):
            return size
    return 0


def _heaped_nines(values: Array, rows: Array) -> list[float]:
    """A 99 or 999 inside a long tail shows itself by outnumbering all the values around it."""
    candidates = np.flatnonzero(np.isin(values, [99, 999, 9_999, 99_999, 999_999]) & (rows >= 5))
    around = {at: rows[np.abs(values - values[at]) <= values[at] / 7].sum() - rows[at] for at in candidates}
    return [values[at] for at, others in around.items() if at >= 10 and rows[at] > 2 * others]


def _is_stranded_zero(values: Array, rows: Array) -> bool:
    """An age of 0 beside ages from 16 up, or a year of 0. A fine of 0 beside fines in steps of 50 is none."""
    if len(values) < 4 or values[0] != 0 or rows[0] > rows.sum() / 4:
        return False
    gap, spread, step = values[1], values[-1] - values[1], np.median(np.diff(values[1:]))
    return bool(gap > 50 * spread or (len(values) > 10 and gap >= spread / 6 and gap >= 10 * step))


def placeholder_dates(days: Array, rows: Array) -> Array:
    """Marks the ends of a database's calendar, and a New Year's Day that many rows share, far from every other."""
    years, within = calendar_parts(days)
    at_an_end = np.isin(within, (101, 1230, 1231)) & ~np.isnan(days) & (rows > 0)
    usual = at_an_end & np.isin(years, _PLACEHOLDER_YEARS)
    rest = days[~np.isnan(days) & ~at_an_end & (rows > 0)]
    if not len(rest):
        return usual
    gaps = np.maximum(rest.min() - days, days - rest.max())
    shared = np.bincount(index := np.unique(days, return_inverse=True)[1], rows)[index] >= _SEVERAL
    return (usual & (gaps > 366)) | (at_an_end & shared & (gaps > max(np.ptp(rest), 3_650)) & (len(rest) >= 10))
