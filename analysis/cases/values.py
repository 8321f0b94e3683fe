"""What a column's text means: missing, yes or no, a level, or a number."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from analysis import limits
from analysis.cases.columns import Array, Column
from analysis.cases.layout import TOTAL, TOTAL_PROBLEM
from analysis.cases.numbers import read_numbers
from analysis.errors import InputError, suggest
from analysis.study.models import Variable
from analysis.study.text import fold

MISSING_CODES = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "."})
TRUTH = dict.fromkeys(("1", "true", "yes", "y", "t"), "1") | dict.fromkeys(("0", "false", "no", "n", "f"), "0")
LOOKS_MISSING = re.compile(
    r"unknown|unk|missing|not (known|stated|recorded|reported|available|applicable)|no (data|answer)|refused"
    r"|don't know|undetermined|unspecified|n\.a|<na>|[?*–—-]+|#.*[!?]|-9+|99+"
)
BINARY_LEVELS = ("no", "yes")
_SENTINELS = (-9.0, -99.0, -999.0, -9999.0, 99.0, 999.0, 9999.0, 99999.0)
_SHORT_CODE = re.compile(r"[A-Z/]{1,4}")


@dataclass(frozen=True)
class Decoded:
    """A variable over all rows: numbers, or indices into `levels`. NaN or −1 where there is none."""

    values: Array
    levels: tuple[str, ...] = ()

    @property
    def known(self) -> Array:
        return ~np.isnan(self.values) if self.values.dtype.kind == "f" else self.values >= 0


@dataclass(frozen=True)
class Reading:
    """One column, read for the cases that an analysis keeps. Faults in other rows do not matter."""

    column: Column
    weights: Array  # cases in each row; 0 for a row that is not kept
    declared_missing: frozenset[str]
    named: frozenset[str]  # values that the study names in this column
    decimal: str = ""

    @property
    def missing(self) -> set[str]:
        return set((MISSING_CODES | self.declared_missing) - self.named)

    def present(self) -> dict[str, tuple[str, int]]:
        missing = self.missing
        return {key: found for key, found in self.column.spellings(self.weights).items() if key not in missing}

    def matching(self, values: Iterable[str]) -> set[str]:
        """The column's keys that these values name. In a yes/no column, 1, TRUE and Yes name each other."""
        wanted, keys = set(map(fold, values)), set(self.column.keys) - self.missing
        # A stray word such as Pending does not change that. Other numbers or letters make it a column of codes.
        if not any(len(key) == 1 or key.isdigit() for key in keys - TRUTH.keys()):
            truths = {TRUTH[key] for key in wanted if key in TRUTH}
            wanted |= {key for key in keys if TRUTH.get(key) in truths}
        return wanted & keys

    def rows_with(self, keys: set[str]) -> Array:
        return np.array([key in keys for key in self.column.keys])[self.column.codes]

    def coded(self, index_of: dict[str, int]) -> Array:
        return np.array([index_of.get(key, -1) for key in self.column.keys], np.int16)[self.column.codes]

    def refuse(self, keys: set[str], problem: str) -> InputError:
        return self.column.error(self.rows_with(keys) & (self.weights > 0), problem)

    def listing(self) -> str:
        found = sorted(self.present().values(), key=lambda item: -item[1])
        more = f" and {len(found) - 15:,} more" if len(found) > 15 else ""
        return ", ".join(f"{spelling[:60]!r} ({cases:,})" for spelling, cases in found[:15]) + more

    def refuse_doubtful_na(self) -> None:
        if "na" in self.named | self.declared_missing or "na" not in self.column.keys:
            return
        others = self.present()
        codes = [spelling for spelling, _ in others.values() if _SHORT_CODE.fullmatch(spelling)]
        spelled = self.column.spellings(self.weights).get("na", ("", 0))[0]
        if spelled == "NA" and 2 * len(codes) >= max(len(others), 1) and not others.keys() <= TRUTH.keys():
            raise self.refuse(
                {"na"},
                f"may mean missing or, among codes such as {codes[0]!r}, Native American. "
                "List NA under `missing`, or name it as a value, for instance under `levels`.",
            )

    def two_way(self, yes: list[str], no: list[str] | None, keys: tuple[str, str]) -> Decoded:
        """An outcome or a binary whose values are listed under the study's two `keys`."""
        self.refuse_doubtful_na()
        present, yes_keys = self.present(), self.matching(yes)
        others = present.keys() - yes_keys
        if no is not None:
            no_keys = self.matching(no)
        elif len(others) <= 1 or (others <= TRUTH.keys() and len({TRUTH[key] for key in others}) == 1):
            no_keys = self.matching(others) - yes_keys
        else:
            no_keys = set()
        if not yes_keys and no is None:
            # A value that never occurs is a slip, unless the column has just one, plainly different, value.
            slip = get_close_matches(fold(yes[0]), others, cutoff=0.75) or (
                others & TRUTH.keys() and fold(yes[0]) not in TRUTH
            )
            if slip or others - no_keys:
                raise InputError(
                    f"{yes[0]!r}, under `{keys[0]}`, never occurs in column {self.column.name!r}, whose values are "
                    f"{self.listing()}. {suggest(yes[0], (spelling for spelling, _ in present.values()))}"
                )
        if yes_keys & no_keys:
            raise self.refuse(yes_keys & no_keys, f"is under both `{keys[0]}` and `{keys[1]}`. List it once.")
        if unlisted := others - no_keys:
            raise self.refuse(
                {min(unlisted, key=lambda key: (present[key][1], key))},
                f"is under neither `{keys[0]}` nor `{keys[1]}`. The values, with their counts, are {self.listing()}. "
                "List each under one of those keys or under `missing`, or mend the file.",
            )
        return Decoded(self.coded(dict.fromkeys(no_keys, 0) | dict.fromkeys(yes_keys, 1)), BINARY_LEVELS)

    def binary(self) -> Decoded:
        present = self.present()
        if strange := present.keys() - TRUTH.keys():
            raise self.refuse(
                strange,
                f"is not 1/0, true/false or yes/no. The values, with their counts, are {self.listing()}. "
                "List those that count as yes under `is`, or the missing codes under `missing`.",
            )
        return Decoded(self.coded({key: int(TRUTH[key]) for key in TRUTH.keys() - self.missing}), BINARY_LEVELS)

    def category(self, gathered: dict[str, list[str]]) -> Decoded:
        self.refuse_doubtful_na()
        present = self.present()
        if not gathered:
            if totals := {key for key in present.keys() - self.named if TOTAL.fullmatch(key)}:
                raise self.refuse(totals, TOTAL_PROBLEM)
            if len(present) > limits.LEVELS:
                raise InputError(
                    f"column {self.column.name!r} has {len(present):,} different values, past the limit of "
                    f"{limits.LEVELS} levels. If it is an identifier, leave it out or make it the `cluster`. "
                    "If it is a number, use `type: number` or `breaks`."
                )
            order = sorted(present, key=_natural)
            return Decoded(self.coded({key: i for i, key in enumerate(order)}), tuple(present[key][0] for key in order))
        index_of = {key: index for index, values in enumerate(gathered.values()) for key in self.matching(values)}
        index_of |= {fold(value): index for index, values in enumerate(gathered.values()) for value in values}
        if unlisted := sorted(present.keys() - index_of.keys()):
            listed = [value for values in gathered.values() for value in values]
            raise self.refuse(
                {unlisted[0]},
                f"is not under `levels`. {suggest(unlisted[0], listed)} The values, with their counts, are "
                f"{self.listing()}. Add it to `levels` or to `missing`, or leave its cases out with `keep`.",
            )
        return Decoded(self.coded(index_of), tuple(gathered))

    def numbers(self) -> Array:
        return read_numbers(self.column, self.weights > 0, self.missing, self.decimal)

    def variable(self, variable: Variable) -> Decoded:
        if variable.type == "number":
            return Decoded(self.numbers())
        if variable.type == "binary":
            return self.two_way(variable.is_, variable.is_not, ("is", "is_not")) if variable.is_ else self.binary()
        if not variable.breaks:
            return self.category(variable.gathered)
        numbers = self.numbers()
        bands = np.where(np.isnan(numbers), -1, np.searchsorted(variable.breaks, numbers, side="right"))
        return Decoded(bands.astype(np.int16), tuple(variable.levels or _band_names(variable.breaks)))


def likely_sentinels(numbers: Array) -> list[float]:
    """Values such as 999 or −99 that stand well apart from the rest, at either end."""
    ordinary = numbers[~np.isin(numbers, _SENTINELS)]
    if len(ordinary) in (0, len(numbers)):
        return []
    low, high = ordinary.min(), ordinary.max()
    apart = [code for code in _SENTINELS if code > high + (high - low) / 4 or code < min(low, 0) - abs(min(low, 0))]
    return [code for code in apart if (numbers == code).any()]


def _natural(key: str) -> list[tuple[float, str]]:
    """Sorts 2 before 10."""
    pieces = re.findall(r"(^-?\d+(?:\.\d+)?|\d+)|(\D+)", key, re.ASCII)
    return [(float(digits), digits) if digits else (np.inf, text) for digits, text in pieces]


def _band_names(breaks: list[float]) -> list[str]:
    cuts = [f"{cut:.15g}" for cut in breaks]
    between = [f"{low} to under {high}" for low, high in pairwise(cuts)]
    return [f"under {cuts[0]}", *between, f"{cuts[-1]} and over"]
