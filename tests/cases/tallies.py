"""Cases as counts that can be checked by eye."""

import pytest
from support import cases_of, csv_text

from analysis import InputError


def table(header, *rows):
    """A CSV file, from its lines. A line may be given with the number of times that it occurs."""
    lines = [line for row in rows for line in ([row] if isinstance(row, str) else [row[0]] * row[1])]
    return csv_text([line.split(",") for line in (header, *lines)])


def tally(cases, name="group"):
    """Each level's events and cases."""
    one = cases.variables[name]
    members = {level: cases.counts * (one.values == index) for index, level in enumerate(one.levels)}
    return {level: (int(counts @ cases.events), int(counts.sum())) for level, counts in members.items()}


def refused(folder, *arguments, **keys):
    with pytest.raises(InputError) as caught:
        cases_of(folder, *arguments, **keys)
    return str(caught.value)


def tally_of(frame, cases=None, events="y"):
    """The same, by pandas."""
    sizes = frame[cases] if cases else 1
    sums = frame.assign(cases=sizes, events=frame[events] * (sizes if events == "y" else 1))
    sums = sums.groupby("group")[["events", "cases"]].sum()
    return {level: (int(row.events), int(row.cases)) for level, row in sums.iterrows()}
