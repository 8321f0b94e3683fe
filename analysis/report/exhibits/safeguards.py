"""What the guarded model added and why, what each check allows, and how a gap varies."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import estimate, exactly, interval, p_value, share, stacked, tally
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words, english, phrases
from analysis.report.figures.model import Curves
from analysis.report.tables.model import Cell, as_cell
from analysis.results.schema.findings import Check
from analysis.results.schema.kinds import Kind, Method

_MOST_STRATA = 300


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("safeguards", a=a)
    if exhibits.results.typed.migrated_from == 1:
        return
    for focus, guard in a.details.guards.items():
        exhibits.paragraph(a.exhibit("safeguards"), words["summary"].given(focus=focus, guard=guard), finding=True)
        _curves(exhibits, words["curves"], a, focus)
    _additions(exhibits, words["additions"], a)
    _side_by_side(exhibits, words["side_by_side"], a)
    _checks(exhibits, words["checks"], a)
    _variation(exhibits, words["variation"], a)


def _additions(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    table = exhibits.table(a.exhibit("additions"), words)
    for focus, guard in a.details.guards.items():
        table.group(words("focus", focus=focus))
        for added in guard.additions:
            why = words["why"](added.needed_by or added.kind, focus=focus)
            table.row(words["what"](added.kind, x=added), why, p_value(added.p, 0.00001))
    table.drop_empty_columns()


def _curves(exhibits: Exhibits, words: Words, a: AnalysisView, focus: str) -> None:
    for curve in a.details.guards[focus].curves:
        own = words.given(focus=focus, name=curve.variable, middle=exactly(curve.values[len(curve.values) // 2]))
        panel = exhibits.figure(Curves, a.exhibit("curve", focus, curve.variable), own, log_y=True).panel()
        panel.band(own("guarded"), curve.values, curve.odds_ratios)
        panel.curve(own("stated"), curve.values, [one.span[1] for one in curve.stated])


def _side_by_side(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    table = exhibits.table(a.exhibit("guarded"), words)
    for finding in (finding for finding in a.findings if a.details.guards[finding.term].additions):
        table.group(a.comparison(finding))
        kinds = Kind.RISK_DIFFERENCE, Kind.RISK_RATIO, finding.contrast
        # Format 2 kept the stated model's figures only as records.
        recorded = [a.records.get(kind, finding, Method.SAMPLED) for kind in kinds]
        stated = finding.stated_figures or recorded
        for name, (gap, times, contrast) in (("stated", stated), ("guarded", [a.records[k, finding] for k in kinds])):
            odds = contrast if finding.contrast is Kind.ODDS_RATIO else None
            if gap:
                table.row(words(name, f=finding), stacked(gap), stacked(times), stacked(odds))
    table.drop_empty_columns()


def _checks(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    table = exhibits.table(a.exhibit("checks"), words)

    def allows(check: Check | None, figure: Cell) -> Cell | None:
        return figure.over(words["allows"](check.allows), "allows") if check else None

    for f in a.findings:
        posterior, exact, imputed, overlap = f.checks.posterior, f.checks.exact, f.checks.imputed, f.checks.overlap
        table.row(
            as_cell(a.comparison(f)).over(phrases().verdict(f), "verdict"),
            allows(f.stated, share(f.stated.certainty, 1, 3, 0.001)),
            allows(posterior, share(posterior.certainty, 1, 3, 0.001)),
            allows(exact, p_value(exact.p if exact else None)),
            allows(imputed, p_value(imputed.p if imputed else None)),
            allows(f.checks.multiplicity, p_value(f.checks.multiplicity.p if f.checks.multiplicity else None)),
            allows(overlap, share(overlap.share if overlap else None, decimals=0, observed=True)),
        )
    table.drop_empty_columns()


def _variation(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    table = exhibits.table(a.exhibit("variation"), words)
    pairs = [(finding, one) for finding in a.findings for one in finding.variation]
    for finding, variation in sorted(pairs, key=lambda pair: not pair[1].varies):
        if len(table.rows) < _MOST_STRATA:
            table.group(words("group", f=finding, v=variation))
            for one in variation.strata:
                counts = map(tally, one.events, one.cases) if one.events and one.cases else (None, None)
                odds = estimate(one.odds_ratio), interval(one.odds_ratio)
                where = english().stratum(one)
                table.row(where, *counts, *odds, words["direction"](one.direction or "neither"))
    table.drop_empty_columns()
