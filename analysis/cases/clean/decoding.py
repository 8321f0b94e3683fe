"""From a column to an outcome or a variable: yes or no, a level, or a number."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from analysis import limits
from analysis.cases.audit.totals import TOTAL
from analysis.cases.clean.matching import match, missing_words, never_occurs
from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array
from analysis.cases.read.dates import looks_like_date
from analysis.cases.read.layout import TOTAL_PROBLEM
from analysis.cases.read.values import BINARY_LEVELS, TICKS, TRUTH, Decoded
from analysis.errors import InputError, suggest
from analysis.study.conditions import Item, Test, mentions_blank, named_values, range_advice
from analysis.study.models import Variable
from analysis.study.text import fold


def decode_variable(reading: Reading, variable: Variable) -> Decoded:
    if variable.type == "binary":
        return two_way(reading, variable.is_, variable.is_not, ("is", "is_not")) if variable.is_ else _binary(reading)
    if variable.type == "category" and not variable.breaks:
        return _gathered(reading, variable.gathered) if variable.gathered else _category(reading)
    numbers = reading.numbers()
    if (reading.as_numbers.values == 1).any() and not (np.abs(reading.as_numbers.values - 1) > 0).any():
        _refuse_ticks(reading)
    if not variable.breaks:
        return Decoded(numbers)
    reading.check(reading.code_faults(reading.codes(cuts=variable.breaks)))
    bands = np.where(np.isnan(numbers), -1, np.searchsorted(variable.breaks, numbers, side="right"))
    return Decoded(bands.astype(np.int16), tuple(variable.levels or _band_names(variable.breaks)))


def _decoded(reading: Reading, indices: Array, levels: Sequence[str]) -> Decoded:
    return Decoded(np.where(reading.known, indices, -1).astype(np.int16)[reading.column.codes], tuple(levels))


def _refuse_doubtful_blanks(reading: Reading, yes: Array, remedy: str) -> None:
    if (doubtful := reading.doubtful_blanks(yes) & reading.held).any():
        spelling = reading.column.values[doubtful][0].strip()
        name, written = (repr(spelling), spelling) if spelling else ("a blank", "{blank: true}")
        tick = reading.column.values[yes][0].strip()
        raise reading.refuse(
            doubtful,
            f"may mean no or unknown, since the column's other cells all count as yes, as {tick[:60]!r} does. "
            f"If {name} means no, write `{remedy.replace('YES', tick[:60])}: {written}`. "
            f"If it means unknown, write `missing: {written}`.",
        )


def _refuse_ticks(reading: Reading) -> None:
    _refuse_doubtful_blanks(reading, reading.column.having(TICKS - reading.missing), "type: binary, is: YES, is_not")


def two_way(reading: Reading, yes: Sequence[Item], no: Sequence[Item] | None, keys: tuple[str, str]) -> Decoded:
    """An outcome or a binary whose values are listed under the study's two `keys`."""
    reading.refuse_doubtful_na()
    is_yes, is_no = _partition(reading, [yes, no or []])
    if no is None:
        is_no = _the_rest(reading, yes, is_yes)
    others = reading.held & reading.known & ~is_yes
    if not is_yes.any() and isinstance(value := yes[0], str):
        # A value that never occurs is a slip, unless the column has just one, plainly different, value.
        present = reading.present().keys()
        slip = get_close_matches(fold(value), present, cutoff=0.75) or (
            present & TRUTH.keys() and fold(value) not in TRUTH
        )
        if range_advice(value) or (no is None and (slip or (others & ~is_no).any())):
            raise InputError(never_occurs(reading, value, keys[0]))
    if (both := is_yes & is_no & reading.held).any():
        raise reading.refuse(both, f"is under both `{keys[0]}` and `{keys[1]}`. List it once.")
    if (unlisted := others & ~is_no).any():
        present_cases = reading.present()
        rarest = min(_keys(reading, unlisted), key=lambda key: (present_cases[key][1], key))
        raise reading.refuse(
            reading.column.having({rarest}),
            f"is under neither `{keys[0]}` nor `{keys[1]}`. The values, with their counts, are {reading.listing()}. "
            "List each under one of those keys or under `missing`, or mend the file.",
        )
    reading.check(reading.code_faults(missing_words(reading, [*yes, *(no or [])]) & (is_yes | is_no)))
    _refuse_doubtful_blanks(reading, is_yes, keys[1])
    return _decoded(reading, np.select([is_yes, is_no], [1, 0], -1), BINARY_LEVELS)


def _keys(reading: Reading, values: Array) -> set[str]:
    return {reading.column.keys[index] for index in np.flatnonzero(values).tolist()}


def _partition(reading: Reading, groups: list[Sequence[Item]]) -> list[Array]:
    """The values of each group. A blank that one group names is not among another's "every other value"."""
    everything = [item for group in groups for item in group]
    matches = [match(reading, group, everything) for group in groups]
    reading.check(fault for found in matches for fault in found.faults)
    reading.check(reading.code_faults(np.any([found.codes for found in matches], axis=0)))
    claimed = reading.column.having({""}) & mentions_blank(everything)
    return [
        found.values if mentions_blank(group) else found.values & ~claimed
        for group, found in zip(groups, matches, strict=True)
    ]


def _the_rest(reading: Reading, yes: Sequence[Item], is_yes: Array) -> Array:
    """The values that count as no when the study does not list them: none, if that would be a guess."""
    rest = reading.known & ~is_yes
    conditions = [item for item in yes if isinstance(item, Test)]
    if len(conditions) == len(yes) or any(not condition.blank for condition in conditions):
        return rest if mentions_blank(yes) else rest & ~reading.column.having({""})
    others = _keys(reading, rest & reading.held)
    if len(others) <= 1 or (others <= reading.truths.keys() and len({TRUTH[key] for key in others}) == 1):
        return reading.column.having(others | reading.matching(others)) & ~is_yes
    return np.zeros_like(rest)


def _binary(reading: Reading) -> Decoded:
    reading.check()
    _refuse_ticks(reading)
    truths = reading.truths if reading.column.coding else TRUTH
    indices = np.array([int(truths.get(key, -1)) for key in reading.column.keys])
    if (strange := reading.held & reading.known & (indices < 0)).any():
        raise reading.refuse(
            strange,
            f"is not 1/0, true/false or yes/no. The values, with their counts, are {reading.listing()}. "
            "List those that count as yes under `is`, or the missing codes under `missing`.",
        )
    return _decoded(reading, indices, BINARY_LEVELS)


def _category(reading: Reading) -> Decoded:
    reading.check()
    reading.refuse_doubtful_na()
    _refuse_ticks(reading)
    present = reading.present()
    if totals := {key for key in present.keys() - reading.named - reading.as_is if TOTAL.fullmatch(key)}:
        raise reading.refuse(reading.column.having(totals), TOTAL_PROBLEM)
    if len(present) > limits.LEVELS:
        remedy = (
            "They are dates: take their `year` under `data.derive`, or gather ranges of them under `levels`."
            if looks_like_date(next(iter(present)))
            else "If it is an identifier, leave it out or make it the `cluster`. "
            "If it is a number, use `type: number` or `breaks`."
        )
        raise InputError(
            f"column {reading.column.name!r} has {len(present):,} different values, past the limit of "
            f"{limits.LEVELS} levels. {remedy}"
        )
    index_of = {key: index for index, key in enumerate(sorted(present, key=_natural))}
    indices = np.array([index_of.get(key, -1) for key in reading.column.keys])
    return _decoded(reading, indices, [present[key][0] for key in index_of])


def _gathered(reading: Reading, levels: dict[str, list[Item]]) -> Decoded:
    reading.refuse_doubtful_na()
    _refuse_ticks(reading)
    names, indices = list(levels), np.full(len(reading.column.values), -1)
    spelt = [reading.column.having(reading.keys_of(map(fold, named_values(items)))) for items in levels.values()]
    spelt_anywhere = np.any(spelt, axis=0)
    for index, found in enumerate(_partition(reading, list(levels.values()))):
        if all(isinstance(item, str) for item in levels[names[index]]):
            # Where Y and 1 are listed apart, neither stands for the other.
            found = found & (spelt[index] | ~spelt_anywhere)
        if (twice := found & (indices >= 0) & reading.held).any():
            first = int(np.argmax(twice))
            raise reading.refuse(
                np.arange(len(twice)) == first,
                f"is under both {names[indices[first]]!r} and {names[index]!r}. Each value belongs to one level.",
            )
        indices[found] = index
    if unlisted := _keys(reading, reading.held & reading.known & (indices < 0)):
        listed = [value for items in levels.values() for value in named_values(items) if value]
        unused = (value for value in listed if not reading.matching([value]))
        hint = next(filter(None, map(range_advice, unused)), suggest(min(unlisted), listed) if listed else "")
        raise reading.refuse(
            reading.column.having({min(unlisted)}),
            f"is not under `levels`. {hint + ' ' if hint else ''}The values, with their counts, are "
            f"{reading.listing()}. Add it to `levels` or to `missing`, or leave its cases out with `keep`.",
        )
    return _decoded(reading, indices, names)


def _natural(key: str) -> list[tuple[float, str]]:
    """Sorts 2 before 10."""
    pieces = re.findall(r"(^-?\d+(?:\.\d+)?|\d+)|(\D+)", key, re.ASCII)
    return [(float(digits), digits) if digits else (np.inf, text) for digits, text in pieces]


def _band_names(breaks: list[float]) -> list[str]:
    cuts = [f"{cut:.15g}" for cut in breaks]
    between = [f"{low} to under {high}" for low, high in pairwise(cuts)]
    return [f"under {cuts[0]}", *between, f"{cuts[-1]} and over"]
