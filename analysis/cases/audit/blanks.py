"""Blanks that pick a side: where several columns are tested, a yes may survive a blank while a no does not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.cases.clean.reading import Reading
from analysis.cases.read.columns import Array, Fault
from analysis.study.conditions import Item

Tested = Sequence[tuple[Reading, Sequence[Item]]]
# Where a column can say no in its own way, its blanks are taken as unknown until they cost this many rows, and share.
_MANY_LOST, _LARGE_SHARE_LOST = 10, 0.05


@dataclass(frozen=True)
class OneSided:
    rows: int  # that blanks leave with no value
    faults: list[Fault]  # if the study must say what a blank means


def one_sided_blanks(name: str, tested: Tested, known: Array, known_if_none: Callable[[], Array]) -> OneSided | None:
    """`known` marks the rows of the new column `name` that have a value."""
    blanks = [reading.blanks[reading.column.codes] for reading, _ in tested]
    if len(blanks) < 2 or not (gapped := np.any(blanks, axis=0)).any():
        return None
    sought = [list(items) for reading, items in tested if not reading.truths and isinstance(items[0], str)]
    # The same words are looked for in "force 1", "force 2" and so on, which have no way to say no but a blank.
    are_slots = any(sought.count(items) > 1 for items in sought)
    lost = gapped & ~known & known_if_none()
    if not lost.any() or not (are_slots or (gapped & known).any()):
        return None
    if not are_slots and lost.sum() < max(_MANY_LOST, _LARGE_SHARE_LOST * len(lost)):
        return OneSided(int(lost.sum()), [])
    problem = (
        f"is empty, which leaves {name!r} with no value in {lost.sum():,} rows. They lean to one answer, so dropping "
        f"them would distort every rate. Add `blanks: none` to {name!r} if an empty cell means that there was nothing "
        "to record, or `blanks: unknown` if it means that no one knows."
    )
    faults = [Fault(reading.column, lost & rows, problem) for (reading, _), rows in zip(tested, blanks, strict=True)]
    return OneSided(int(lost.sum()), faults)
