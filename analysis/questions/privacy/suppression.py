"""Which counts of a table to withhold, so that its totals do not give a small one back.

A count is small if it is of one to four cases. Withholding it alone is no use, since a total less the other counts
gives it. So others go too, the smallest first, until

1. what subtraction gives of each column, which is the sum of its withheld counts, is not small; and
2. each small count is a corner of a rectangle of withheld counts, none of them zero. A case can then be moved around
   the rectangle without changing any total.
"""

import numpy as np

from analysis import policy
from analysis.inference.likelihood import Array


def is_small(counts: Array) -> Array:
    return (counts > 0) & (counts < policy.FEWEST_TO_DESCRIBE)


def withheld_groups(sizes: Array) -> Array:
    """Of groups whose total is published: marks the small ones, and the next smallest if together they are still so."""
    withheld = is_small(sizes)
    others = np.flatnonzero(~withheld & (sizes > 0))
    if is_small(sizes @ withheld) and len(others):
        withheld[others[sizes[others].argmin()]] = True
    return withheld


def withheld_rows(table: Array, no_total: Array, no_cover: Array | bool = False) -> Array:
    """Marks the rows whose counts must all go, where each column's total is published and so is each row's.

    Rows marked in `no_total` have theirs withheld, and so go in any case. Those in `no_cover` can be had from
    elsewhere, and so hide nothing.
    """
    filled = table > 0
    # A row with one count and a published total is no secret.
    is_split = filled.sum(axis=1) > 1
    covers = (no_total | is_split) & ~np.asarray(no_cover)
    withheld = no_total | (is_split & is_small(table).any(axis=1))
    to_surround = is_small(table) & (covers & ~no_total)[:, None]
    while True:
        hidden = filled & (withheld & covers)[:, None]
        pairs = hidden.T.astype(float) @ hidden
        in_rectangle = hidden @ ((pairs > 1) & ~np.eye(len(pairs), dtype=bool))
        given_back = np.flatnonzero(is_small((table * hidden).sum(axis=0)))
        exposed = np.argwhere(to_surround & ~in_rectangle)
        if len(given_back):
            helps = filled[:, given_back[0]]
        elif len(exposed):
            row, column = exposed[0]
            helps = filled[:, column] & ((filled & filled[row]).sum(axis=1) > 1)
        else:
            return withheld
        if not len(candidates := np.flatnonzero(helps & covers & ~withheld)):
            return np.ones(len(table), bool)
        withheld[candidates[table[candidates].sum(axis=1).argmin()]] = True
