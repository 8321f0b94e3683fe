"""‘The model does not fit’, and how far the groups overlap."""

from itertools import groupby

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.groups import MOST_GROUPS
from analysis.report.exhibits.numbers import count, fixed, observed, ratio, span
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.report.tables.model import Table, as_cell
from analysis.results.schema.challenges import FitAnswer, OverlapAnswer

_MOST_STRETCHED = 4


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    guards = a.details.guards
    # Foci to whose models nothing was added share one model, and so one check.
    shared = [focus for focus, guard in guards.items() if not guard.additions]
    checked = {focus: guard.fit for focus, guard in guards.items() if guard.fit and focus not in shared[1:]}
    # A model of the focus alone fits its cells by construction, and has no bands of risk.
    bare = len(a.controls("")) == 1 and all(map(a.levels, a.controls("")))
    words = exhibits.words("challenges/fit", a=a, several=len(checked) > 1, bare=bare)
    table = exhibits.table(a.exhibit("fit"), words["table"], spare=bare)
    for focus, answer in checked.items():
        exhibits.paragraph(a.exhibit("answer-fit"), words["answer"].given(focus=focus, fit=answer), finding=True)
        _groups(table, words["table"].given(focus=focus), answer)
    for focus, guard in guards.items():
        if guard.overlap:
            _overlap(exhibits, words.given(focus=focus), a, focus, guard.overlap)


def _groups(table: Table, words: Words, answer: FitAnswer) -> None:
    for (is_cell, number), run in groupby(answer.groups, lambda group: (group.at is not None, group.variable)):
        table.group(words("cells" if is_cell else "number" if number else "risk", name=number))
        groups = list(run)
        for one in groups:
            band = words("band", band=one.band, lowest=one is groups[0], highest=one is groups[-1])
            table.row(
                ", ".join(one.at.values()) if one.at else band,
                count(one.cases),
                count(one.events),
                fixed(one.expected, 1, error=one.error),
                span(fixed(one.lower, 0, error=one.error), fixed(one.upper, 0, error=one.error)),
                as_cell(words("no" if one.outside else "yes")).bold(one.outside),
            )


def _overlap(exhibits: Exhibits, words: Words, a: AnalysisView, focus: str, answer: OverlapAnswer) -> None:
    stretched = [(one, ratio(100 * one.threshold, digits=2)) for one in answer.stretched[:_MOST_STRETCHED]]
    scarce, more = answer.scarce and a.cell({focus: answer.scarce}), len(answer.stretched) - len(stretched)
    paragraph = words["overlap"].given(stretched=stretched, more=more, scarce=scarce)
    exhibits.paragraph(a.exhibit("answer-overlap"), paragraph, finding=True)
    if len(a.levels(focus)) <= MOST_GROUPS:
        table = exhibits.table(a.exhibit("overlap", focus), words["bands"], spare=len(answer.cases) == 1)
        for band, (cases, events) in enumerate(zip(answer.cases, answer.events, strict=True), 1):
            table.group(words["bands"]("band", band=band, lowest=band == 1, highest=band == len(answer.cases)))
            for level, had, size in zip(a.levels(focus), events, cases, strict=True):
                table.row(level, count(had), count(size), observed(had, size))
