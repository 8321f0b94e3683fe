"""Who is missing what, and who is in each group."""

from collections import defaultdict
from collections.abc import Sequence

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import count, observed, precise, tally
from analysis.report.exhibits.view import AnalysisView
from analysis.report.tables.model import Cell

# Above this, the table of adjusted rates has the counts and results.json the rest.
MOST_GROUPS = 12


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    _missing(exhibits, a)
    for focus in a.details.characteristics:
        if len(a.levels(focus)) <= MOST_GROUPS:
            _characteristics(exhibits, a, focus)


def _missing(exhibits: Exhibits, a: AnalysisView) -> None:
    words, groups = exhibits.words("groups", a=a)["missing"], a.details.missingness
    table = exhibits.table(a.exhibit("missing"), words)
    # Variables from one file often lack the very same cases, and then share their rows.
    alike = defaultdict(list)
    for name in a.variables:
        if any(counts := tuple(group.missing.get(name) for group in groups)):
            alike[counts].append(name)
    for name, *others in alike.values():
        table.group(words("variable", name=name, others=len(others)))
        for group in (group for group in groups if name in group.missing):
            lacking = group.missing[name]
            table.row(words("among", group=group), count(lacking), count(group.cases), observed(lacking, group.cases))


def _characteristics(exhibits: Exhibits, a: AnalysisView, focus: str) -> None:
    rows = a.details.characteristics[focus]
    withheld = any(None in (row.cases or []) or any(one.mean is None for one in row.groups or []) for row in rows)
    words = exhibits.words("groups", a=a, focus=focus, withheld=withheld, has_means=any(row.groups for row in rows))[
        "characteristics"
    ]
    table = exhibits.table(a.exhibit("characteristics", focus), words, a.levels(focus), 5, spare=not rows)
    cells = [cell for level in a.levels(focus) if (cell := a.cell({focus: level}))]

    def shares(counts: Sequence[int | None]) -> list[Cell | None]:
        pairs = zip(counts, cells, strict=True)
        return [None if n is None else observed(n, cell.cases).over(tally(n, cell.cases)) for n, cell in pairs]

    table.row(words("outcome"), *shares([cell.events for cell in cells]))
    for row in rows:
        if row.cases:
            table.row(words("level", row=row), *shares(row.cases))
        elif row.groups:
            means = (
                None if g.sd is None else precise(g.mean, g.sd).over(precise(g.sd, g.sd), "SD") for g in row.groups
            )
            table.row(words("number", row=row), *means)
