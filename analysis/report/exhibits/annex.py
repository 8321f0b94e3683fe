"""The exhibits of the confidential annex on one case."""

from analysis.report.exhibits.collection import Exhibits, Style
from analysis.report.exhibits.numbers import estimate, exactly, fixed, interval, precise, tally
from analysis.report.exhibits.view import analyses_of
from analysis.report.exhibits.wording import Words, english
from analysis.report.figures.model import Forest, Line, Scale
from analysis.report.tables.model import Cell, as_cell
from analysis.results.document import Results
from analysis.results.schema.annex import Annex, Case, Value
from analysis.results.schema.document import RegressionResults


def annex_exhibits(results: Results, x: Annex, most_rows: int) -> Exhibits:
    """`most_rows` is for each group."""
    assert isinstance(results.typed, RegressionResults)
    exhibits, a = Exhibits(results), analyses_of(results.typed)[x.analysis]
    labels = {name: a.label_of(name) if name in a.variables else a.cluster.one for name in x.subject.values}
    compared = [name for name in labels if name not in x.lacking]
    named = {name: english().named(label) if name in a.variables else f"the {label}" for name, label in labels.items()}
    words = exhibits.words(
        "annex", a=a, x=x, labels=[named[one] for one in compared], lacking=[named[one] for one in x.lacking]
    )
    for name in ("title", "banner"):
        exhibits.value(name, words(name))
    exhibits.paragraph("warning", words["warning"])
    exhibits.paragraph("warning", exhibits.words("common")["warning"])
    exhibits.paragraph("finding", words["chance"], finding=True, style=Style.HEADLINE)
    exhibits.paragraph("finding", words["context"])
    for group in x.groups:
        exhibits.paragraph("nearest", words["nearest"].given(g=group), style=Style.ITEM)
    exhibits.paragraph("rule", words["rule"])

    figure, table = (
        exhibits.figure(Forest, "chances", words["figure"], scale=Scale.RATE),
        exhibits.table("chances", words["chances"]),
    )
    for group in x.groups:
        label, chance = words["cases"]("group", g=group), group.chance
        figure.lines += (
            [Line(label, chance.span, group.level == x.subject.group, f"{estimate(chance)}%")] if chance else []
        )
        counts = tally(group.events, len(group.cases)), tally(group.close_events, group.close)
        table.row(label, estimate(chance), interval(chance), *counts)

    abridged = most_rows * any(group.cases[most_rows:] for group in x.groups)
    table = exhibits.table("cases", words["cases"].given(abridged=abridged), labels.values(), panel_width=8)
    table.group(words["cases"]("subject"))
    table.row(*_row(words["cases"], x.subject, x.subject))
    for group in x.groups:
        table.group(words["cases"]("group", g=group))
        for case in group.cases[:most_rows]:
            table.row(*_row(words["cases"], case, x.subject))
    _likeness(exhibits, words["likeness"], x, {name: labels[name] for name in compared})
    return exhibits


def _cell(value: Value) -> Cell:
    return exactly(value) if isinstance(value, float) else as_cell(value)


def _row(words: Words, case: Case, subject: Case) -> list[Cell | str | None]:
    outcome = None if case.outcome is None else words("yes" if case.outcome else "no")
    nearness = (None, None) if case is subject else (fixed(case.distance), words("yes" if case.close else "no"))
    values = (_cell(value).bold(subject.values[name] not in (None, value)) for name, value in case.values.items())
    return [case.identifier, outcome, *nearness, *values]


def _likeness(exhibits: Exhibits, words: Words, x: Annex, labels: dict[str, str]) -> None:
    groups = [group for group in x.groups if group.cases]
    table = exhibits.table("likeness", words, [group.level for group in groups], panel_width=6)
    for name, label in labels.items():
        alike = [(group.likeness[name], len(group.cases)) for group in groups]
        cells = (
            precise(one.mean, x.scales[name]) if name in x.scales else tally(one.same, size) for one, size in alike
        )
        table.row(label, _cell(x.subject.values[name]), *cells)
