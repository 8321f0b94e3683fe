"""What text commonly means: missing, or yes or no."""

from dataclasses import dataclass

import numpy as np

from analysis.cases.read.columns import ABSENT, Array

_NULLS = ("null", "(null)", "<null>", "[null]", "\\n")
MISSING_CODES = frozenset({"", "na", "n/a", "nan", "#n/a", ".", *_NULLS, ABSENT})
TRUTH = dict.fromkeys(("1", "true", "yes", "y", "t"), "1") | dict.fromkeys(("0", "false", "no", "n", "f"), "0")
TICKS = frozenset({"x", "✓", "✔", "checked", *(key for key, truth in TRUTH.items() if truth == "1")})
BINARY_LEVELS = ("no", "yes")


@dataclass(frozen=True)
class Decoded:
    """A variable over all rows: numbers, or indices into `levels`. NaN or −1 where there is none."""

    values: Array
    levels: tuple[str, ...] = ()

    @property
    def known(self) -> Array:
        return ~np.isnan(self.values) if self.values.dtype.kind == "f" else self.values >= 0
