"""The clusters of an analysis that publishes them: a finding, a ranked table and a funnel plot."""

from analysis.report.exhibits.challenges.classical import LEAST_P
from analysis.report.exhibits.collection import Exhibits, Style
from analysis.report.exhibits.numbers import observed, p_value, stacked, tally
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.report.figures.model import Funnel, Funnels, Point
from analysis.report.tables.model import Cell, as_cell, printable
from analysis.results.schema.estimates import Contrast, Estimate
from analysis.results.schema.kinds import Kind
from analysis.results.schema.units import CLUSTER_KEY, Spreading, Standing

_ON_THE_FIRST_PAGE = 2


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    if not (units := a.details.units):
        return
    is_shrunk = all(_rate(a, one) for one in units.spreads[0].standings)
    words = exhibits.words("units", a=a, is_shrunk=is_shrunk)
    for spread in units.spreads:
        exhibits.paragraph(a.exhibit("units"), words["finding"].given(s=spread), finding=True)
    for spread in units.spreads[: _ON_THE_FIRST_PAGE * a.is_main]:
        exhibits.paragraph("others", words["finding"].given(s=spread), style=Style.ITEM)
    exhibits.paragraph(a.exhibit("units-caution"), words["caution"])
    _ranked(exhibits, words["table"], a, units.spreads)

    table = exhibits.table(a.exhibit("units-exact"), words["exact"])
    figure = exhibits.figure(Funnels, a.exhibit("funnel"), words["funnel"])
    for spread in units.spreads:
        if points := [_point(one) for one in spread.standings if one.effective_cases]:
            figure.panels.append(Funnel(words["funnel"]("panel", s=spread), 100 * spread.funnel, points))
        if not (spread.gap and spread.gap.versus):
            continue
        table.group(a.comparison(spread.gap))
        for one in (one for one in spread.standings if one.cases):
            tests = (p_value(p, LEAST_P) for p in (one.one_sided_p, one.two_sided_p))
            table.row(one.name, *map(tally, one.events, one.cases), *tests)


def _point(one: Standing) -> Point:
    return Point(one.effective_cases or 0, 100 * (one.excess or 0), printable(one.name) if one.flagged else "")


def _rate(a: AnalysisView, one: Standing) -> Estimate | None:
    """None where the clusters' model could not be sampled."""
    return a.records.get(Kind.CLUSTER_RATE, Contrast(term=CLUSTER_KEY, at={CLUSTER_KEY: one.name}))


def _ranked(exhibits: Exhibits, words: Words, a: AnalysisView, spreads: list[Spreading]) -> None:
    def rank(row: tuple[Standing, ...]) -> float:
        return -rate.span[1] if (rate := _rate(a, row[0])) else 0

    def flag(one: Standing) -> Cell:
        return as_cell(None if one.p is None else words("standing", one=one)).bold(bool(one.flagged))

    gaps = [spread.gap for spread in spreads if spread.gap]
    more = [words(name, s=spread) for spread in spreads[1:] for name in ("odds", "flag")]
    table = exhibits.table(a.exhibit("units"), words, more, panel_width=8)
    for row in sorted(zip(*(one.standings for one in spreads), strict=True), key=rank):
        (events,), (cases,), rate = row[0].events, row[0].cases, _rate(a, row[0])
        cells = [row[0].name, tally(events, cases), observed(events, cases), rate and stacked(rate), flag(row[0])]
        for gap, one in zip(gaps, row[1:], strict=True):
            about = Contrast(term=gap.term, at={**gap.at, CLUSTER_KEY: one.name}, versus=gap.versus)
            odds = a.records.get(Kind.CLUSTER_ODDS_RATIO, about)
            cells += [stacked(odds) if odds and one.p is not None else None, flag(one)]
        table.row(*cells)
