"""The columns that an analysis leaves unused, and whose values repeat. Any of them may label clusters."""

from collections.abc import Collection

import numpy as np

from analysis import policy
from analysis.cases.read.columns import ABSENT, Array, Sheet


def repeating_columns(sheet: Sheet, used: Collection[str], counts: Array) -> dict[str, Array] | None:
    """A number for each row's label, by column. `used` are folded. None if the file was too large to read whole."""
    if not sheet.whole:
        return None
    found, is_row_a_case = {}, counts.max() <= 1
    for name, column in sheet.columns.items():
        may_repeat = not is_row_a_case or np.bincount(column.codes).max() > 1
        if (
            name not in used
            and name not in sheet.repeated
            and len(column.values) >= policy.FEWEST_LABELS
            and may_repeat
        ):
            labels = column.numbered()
            if is_row_a_case:  # then a blank says nothing of who shares a cluster
                labels = np.where(
                    column.having({"", ABSENT})[column.codes], labels.max() + 1 + np.arange(len(labels)), labels
                )
            found[column.name] = labels.astype(np.int32)
    return found
