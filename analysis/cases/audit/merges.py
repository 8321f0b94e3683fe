"""Ways in which different people come to share an identifier: placeholders, lost digits and letter case."""

import re
import unicodedata
from collections import Counter, defaultdict

import numpy as np

from analysis.cases.audit.codes import MISSING_WORD
from analysis.cases.read.columns import Array, Column

_SCIENTIFIC = re.compile(r"\d([.,]\d+)?e\+\d\d")
_FILLER = re.compile(r"[0\W]+|[9\W]+|-\d+|\D*(0{4,}|9{4,})|(\d)\2{5,}|123456789|x[x\W]+")
_NO_ONE = re.compile(r"none|tbd|pending|redacted|sealed|withheld|(john|jane) doe|doe,? (john|jane)")
_FEWEST_IN_A_HEAP, _FEWEST_CASES = 5, 16


def placeholders(column: Column, shared: Array) -> Array:
    """Marks those of the `shared` values that do not look like the column's other identifiers."""
    keys, found = column.keys, np.zeros(len(shared), bool)
    distinct = set(keys)
    sample = list(dict.fromkeys(keys[:2_000]))
    # Random letters and digits often hold no digit, while placeholders come in only a few words.
    numbered = len(sample) >= 5 and sum(not _has_digit(key) for key in sample) <= min(5, len(sample) / 4)
    for index in np.flatnonzero(shared).tolist():
        key = keys[index]
        if not _has_digit(key):
            found[index] = bool(numbered or MISSING_WORD.fullmatch(key) or _NO_ONE.fullmatch(key))
        if _FILLER.fullmatch(key):
            found[index] = not _has_neighbour(key, distinct)
    return found


def _has_digit(key: str) -> bool:
    return bool(re.search(r"\d", key))


def _has_neighbour(key: str, keys: set[str]) -> bool:
    """In a run of serial numbers, 0 and 999 have their turn."""
    if not (found := re.fullmatch(r"([^\d-]*|\D+-)(\d+)", key)):
        return False
    prefix, digits = found.groups()
    reach = 10 if len(digits) < 3 else 50
    near = (number for number in range(max(int(digits) - reach, 0), int(digits) + reach + 1) if number != int(digits))
    width = len(digits) if digits.startswith("0") else 1
    return any(f"{prefix}{number:0{width}}" in keys for number in near)


def excess_rows(cases: Array) -> tuple[Array, Array]:
    """Marks the rows of each case that has more of them than almost any other, and of each that has far more."""
    sizes = np.bincount(cases)
    ranked = np.sort(sizes[sizes > 0])
    usual = ranked[min(int(0.95 * len(ranked)), len(ranked) - 2)] if len(ranked) >= _FEWEST_CASES else np.inf
    return sizes[cases] > 2 * usual, sizes[cases] >= max(_FEWEST_IN_A_HEAP, 4 * usual)


def in_scientific_form(column: Column) -> Array:
    return np.array(["e+" in key and bool(_SCIENTIFIC.fullmatch(key)) for key in column.keys])


def rounded(column: Column) -> Array:
    """Marks long numbers if all of a file's fit a float, or a spreadsheet's 15 digits, as few would by chance."""
    found = np.zeros(len(column.values), bool)
    for share, _ in column.parts:
        long = {at: int(key) for at, key in enumerate(column.keys[share], share.start) if _is_long_number(key)}
        for bits in (24, 53):
            spare = {at: number.bit_length() - bits for at, number in long.items() if number.bit_length() > bits}
            # Round hundreds are multiples of four, and have lost nothing.
            if all(long[at] % 2**lost == 0 for at, lost in spare.items()) and any(long[at] % 10 for at in spare):
                found[list(spare)] |= sum({long[at]: lost for at, lost in spare.items()}.values()) >= 8
        spare = {at: len(str(number)) - 15 for at, number in long.items() if number >= 10**15}
        if all(long[at] % 10**lost == 0 for at, lost in spare.items()):
            found[list(spare)] |= sum({long[at]: lost for at, lost in spare.items()}.values()) >= 2
    return found


def _is_long_number(key: str) -> bool:
    return 8 <= len(key) <= 40 and key.isascii() and key.isdigit()


def letter_variants(column: Column) -> tuple[Array, bool]:
    """For each value, which of its key's ways of using capitals it has, and whether any way is not a typist's."""
    variants = np.zeros(len(column.values), np.int64)
    values = column.values.tolist()
    spellings = Counter(dict(zip(values, column.keys, strict=True)).values())
    ways: dict[str, dict[str, int]] = defaultdict(dict)
    for index, key in enumerate(column.keys if len(spellings) < spellings.total() else ()):
        if spellings[key] > 1:
            letters = " ".join(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", values[index])))
            variants[index] = ways[key].setdefault(letters, len(ways[key]))
    rivals = (letters for found in ways.values() if len(found) > 1 for letters in found)
    deliberate = any(one not in (one.lower(), one.upper(), one.title()) for one in rivals)
    return variants, deliberate


def disagreeing(cases: Array, values: Array, rows: Array) -> Array:
    """The cases whose marked rows have more than one of these values."""
    levels = int(values.max()) + 1
    pairs = np.unique(cases[rows] * levels + values[rows])
    return np.flatnonzero(np.bincount(pairs // levels) > 1)
