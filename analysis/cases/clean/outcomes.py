"""The outcome of each row: one value, or so many events out of a total."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.clean.decoding import two_way
from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array
from analysis.cases.read.values import BINARY_LEVELS, Decoded


@dataclass(frozen=True)
class Outcomes:
    """Entries of cases with one outcome. A row is one entry, or else two: its events, and the rest of its total."""

    known: Array  # for each row of the file
    rows: Array | slice  # each entry's row
    decoded: Decoded
    counts: Array


def read_outcomes(source: Source, kept: Array) -> Outcomes:
    declared = source.outcome
    reading = source.reading(declared.read_from, kept, declared.missing)
    if declared.event:
        decoded = two_way(reading, declared.event, declared.non_event, ("event", "non_event"))
        return Outcomes(decoded.known, slice(None), decoded, source.counts)
    # A row whose total is zero holds no case, but events in it are still a fault.
    reading = replace(reading, weights=kept * 1.0)
    reading.check(reading.as_counts.faults)
    events = np.where(source.uncounted, np.nan, reading.as_counts.values[reading.column.codes])
    if (excess := kept & (events > source.counts)).any():
        raise reading.column.error(
            excess,
            f"is more than the row's {source.counts[excess][0]:,.0f} under {declared.out_of!r}. "
            "`out_of` must count all the cases, with the event and without.",
        )
    known = events <= source.counts
    events = np.where(known, events, 0)
    values = np.where(np.repeat(known, 2), np.tile([1, 0], len(known)), -1).astype(np.int16)
    counts = np.column_stack([events, source.counts - events]).ravel()
    return Outcomes(known, np.repeat(np.arange(len(known)), 2), Decoded(values, BINARY_LEVELS), counts)
