"""The four methods side by side, and the eigenvalues of W."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import count, fixed, share, stacked
from analysis.report.exhibits.view import AnalysisView
from analysis.results.schema.kinds import Kind, Method

_METHODS = (Method.MLE, Method.APPROXIMATE, Method.GRID, Method.SAMPLED)
_MOST_ROWS = {Kind.ODDS_RATIO: 20, Kind.RISK_DIFFERENCE: 10}


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    about = a.details.methods
    words = exhibits.words("methods", a=a, m=about)
    contrasts = {kind: a.one_way(kind, focus_first=True) for kind in _MOST_ROWS}
    # A rise that leaves a number's range is no comparison that the cases can speak to.
    guards = a.details.guards
    beyond = {name for name, guard in guards.items() if guard.rise not in (None, a.variables[name].per)}
    contrasts[Kind.RISK_DIFFERENCE] = [one for one in contrasts[Kind.RISK_DIFFERENCE] if one.term not in beyond]

    section = words["table"].given(abridged=any(len(found) > _MOST_ROWS[kind] for kind, found in contrasts.items()))
    table = exhibits.table(a.exhibit("methods"), section)
    for kind, found in contrasts.items():
        table.group(section(kind))
        for one in found[: _MOST_ROWS[kind]]:
            table.row(a.comparison(one), *(stacked(a.records.get(kind, one, method)) for method in _METHODS))
    table.group(section("distance"))
    table.row(section("largest"), *(fixed(about.distances.get(method), 1) for method in _METHODS))
    exhibits.paragraph(a.exhibit("methods"), words["paragraph"])

    if about.approximate:
        table = exhibits.table(a.exhibit("eigenvalues"), words["eigenvalues"])
        for band in about.approximate.bands:
            ends = (count(0) if band.decided_by == "prior" else share(x, 1, 4) for x in (band.smallest, band.largest))
            table.row(words["eigenvalues"](band.decided_by), count(band.directions), *ends)
