"""Who reaches each stage: those who had the event of the one before."""

from dataclasses import dataclass

import numpy as np

from analysis.cases.clean.outcomes import Outcomes
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array
from analysis.errors import InputError


@dataclass(frozen=True)
class Passage:
    """What a stage hands to the next. Each array has a place for every row of the file."""

    analysis: str
    scope: Array  # the rows that the first stage keeps
    events: Array  # how many of the row's cases had this stage's event
    unknown: Array  # how many reached this stage or an earlier one, and have no known outcome there
    passed: Array  # the rows that go on


def cases_by_row(source: Source, outcomes: Outcomes, value: int) -> Array:
    rows = np.arange(source.sheet.rows)[outcomes.rows]
    return np.bincount(rows, outcomes.counts * (outcomes.decoded.values == value), source.sheet.rows)


def refuse_narrowed(source: Source, left_out: Array) -> None:
    if cases := int(source.counts @ left_out):
        raise InputError(
            f"this leaves out {cases:,} of the cases that reach the stage, so the stages would describe different "
            "people. Move the filter to the first stage, or to `data`."
        )


def refuse_skipped(source: Source, outcomes: Outcomes, name: str, earlier: Passage) -> None:
    if (skipped := earlier.scope & (cases_by_row(source, outcomes, 1) > 0) & (earlier.events == 0)).any():
        raise source.sheet[source.outcome.read_from].error(
            skipped,
            f"is the event of the stage {name!r}, but the row lacks that of {earlier.analysis!r}, which comes before "
            "it. Mend the row, or the order under `stages`.",
        )
