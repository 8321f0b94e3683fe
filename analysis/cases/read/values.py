"""What text commonly means: missing, yes or no, or a likely code for missing."""

import re
from dataclasses import dataclass

import numpy as np

from analysis.cases.read.columns import ABSENT, Array

_NULLS = ("null", "(null)", "<null>", "[null]", "\\n")
MISSING_CODES = frozenset({"", "na", "n/a", "nan", "#n/a", ".", *_NULLS, ABSENT})
TRUTH = dict.fromkeys(("1", "true", "yes", "y", "t"), "1") | dict.fromkeys(("0", "false", "no", "n", "f"), "0")
TICKS = frozenset({"x", "✓", "✔", "checked", *(key for key, truth in TRUTH.items() if truth == "1")})
LOOKS_MISSING = re.compile(
    r"unknown|unk|missing|not (known|stated|recorded|reported|available|applicable|ascertained|asked)|no (data|answer)"
    r"|refused|don't know|dk|inapplicable|undetermined|unspecified|n\.a|<na>|[?*–—-]+|#.*[!?]|-9+|99+"
)
BINARY_LEVELS = ("no", "yes")
_SENTINELS = (-9.0, -99.0, -999.0, -9999.0, 99.0, 999.0, 9999.0, 99999.0)


@dataclass(frozen=True)
class Decoded:
    """A variable over all rows: numbers, or indices into `levels`. NaN or −1 where there is none."""

    values: Array
    levels: tuple[str, ...] = ()

    @property
    def known(self) -> Array:
        return ~np.isnan(self.values) if self.values.dtype.kind == "f" else self.values >= 0


def likely_sentinels(numbers: Array) -> list[float]:
    """Values such as 999 or −99 that stand well apart from the rest, at either end."""
    ordinary = numbers[~np.isin(numbers, _SENTINELS)]
    if len(ordinary) in (0, len(numbers)):
        return []
    low, high = ordinary.min(), ordinary.max()
    apart = [code for code in _SENTINELS if code > high + (high - low) / 4 or code < min(low, 0) - abs(min(low, 0))]
    return [code for code in apart if (numbers == code).any()]
