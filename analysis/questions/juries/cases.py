"""The trials of a jury study."""

from dataclasses import dataclass

import numpy as np

from analysis import limits
from analysis.cases.clean.decoding import two_way
from analysis.cases.clean.reading import Reading, read_counts
from analysis.cases.clean.source import Problems, collecting, public_name
from analysis.cases.read.columns import Array, Sheet
from analysis.cases.read.frames import read_frame
from analysis.cases.read.layout import Needs
from analysis.cases.read.readers import read_sheet
from analysis.study.conditions import named_values
from analysis.study.loader import StudyFile
from analysis.study.models import Juries
from analysis.study.text import fold


@dataclass(frozen=True)
class TrialRecords:
    members: Array  # (trial, group)
    convicted: Array
    sheet: Sheet


def load_trials(study_file: StudyFile, juries: Juries) -> TrialRecords:
    verdict, lines = juries.verdict, study_file.lines
    named = frozenset(map(fold, named_values(verdict.event + (verdict.non_event or []))))
    needs = Needs(frozenset(map(fold, [*juries.groups, verdict.column])), named)
    if study_file.frame is not None or not juries.file:
        sheet = read_frame(study_file.frame, needs)
    else:
        sheet = read_sheet(study_file.resolve(juries.file), public_name(juries.file), needs, juries.sheet)
    if sheet.rows > limits.TRIALS:
        raise lines.error(("juries", "file"), f"its {sheet.rows:,} trials are past the limit of {limits.TRIALS:,}.")

    problems: Problems = []
    counts = []
    for group in juries.groups:
        with collecting(problems, ("juries", "groups")):
            counts.append(read_counts(sheet[group]))
    with collecting(problems, ("juries", "verdict")):
        reading = Reading(sheet[verdict.column], np.ones(sheet.rows), frozenset(), named)
        convicted = two_way(reading, verdict.event, verdict.non_event, ("event", "non_event"))
        if not convicted.known.all():
            raise reading.column.error(~convicted.known, "is not a verdict. Fill it in, or delete the row.")
    lines.refuse(problems)

    members, fewest = np.column_stack(counts), juries.needed or 1
    sizes = members.sum(axis=1)
    if (faulty := (sizes < fewest) | (sizes > limits.JURORS)).any():
        raise sheet[juries.groups[0]].error(
            faulty,
            f"is part of a jury of {sizes[faulty][0]:,.0f}. A jury needs at least the {fewest} who must vote to "
            f"convict, and the limit is {limits.JURORS}. Check the counts, and `needed`.",
        )
    return TrialRecords(members.astype(int), convicted.values == 1, sheet)
