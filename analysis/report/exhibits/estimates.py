"""The main tables of estimates, which the terminal prints too."""

import math

from analysis.report.exhibits.cells import explain_marks, marked, tallies
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import chance, count, estimate, exact_interval, interval, observed, p_value
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.report.tables.model import Table
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import Cause
from analysis.results.schema.kinds import Kind

_MOST_ODDS_RATIOS, _MOST_CONTRASTS = 300, 1_000


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("estimates", a=a)
    for name, fill in (("rates", _rates), ("differences", _differences), ("coefficients", _coefficients)):
        section = words[name].given(has_category=any(one.type == "category" for one in a.variables.values()))
        # With nothing but categories, the coefficients would only repeat the odds ratios.
        repeats = name == "coefficients" and all(one.type == "category" for one in a.variables.values())
        table = exhibits.table(a.exhibit(name), section, spare=repeats)
        fill(table, section, a)
        table.drop_empty_columns()
        explain_marks(table)
    _odds_ratios(exhibits, words["odds_ratios"], a)
    d = a.details.diagnostics
    least = d and min(d.bulk_ess, d.tail_ess)
    exhibits.paragraph(a.exhibit("convergence"), words["convergence"].given(d=d, least_ess=least))


def _rates(table: Table, words: Words, a: AnalysisView) -> None:
    for name in a.details.focus:
        own = [finding for finding in a.findings if finding.term == name]
        # With one outcome for all, or with no overlap, a modelled rate would only repeat the prior.
        modelled = any(finding.limited_by is not Cause.OVERLAP for finding in own)
        table.group(a.label_of(name))
        for rate in a.records.select(Kind.ADJUSTED_RATE, name):
            figures = (estimate(rate), interval(rate)) if modelled else (None, None)
            if cell := a.cell(rate.at):
                counts = count(cell.events), count(cell.cases), observed(cell.events, cell.cases), exact_interval(cell)
                table.row(marked(cell.at[name], rate) if modelled else cell.at[name], *counts, *figures)
            elif modelled and not a.levels(name):
                table.row(words(str(rate.at[name]), r=rate), None, None, None, None, *figures)


def _differences(table: Table, _: Words, a: AnalysisView) -> None:
    for finding in (finding for finding in a.findings if finding.limited_by is not Cause.OVERLAP):
        gap, times = a.records[Kind.RISK_DIFFERENCE, finding], a.records[Kind.RISK_RATIO, finding]
        figures = estimate(gap), interval(gap), estimate(times), interval(times), chance(gap), p_value(finding.p_value)
        table.row(marked(a.comparison(finding), times), *figures)


def _coefficients(table: Table, _: Words, a: AnalysisView) -> None:
    """A level's own coefficient is not identified, and would look like a null result. Contrasts stand in for it."""
    categories = {name for name, variable in a.variables.items() if variable.type == "category" and variable.levels}
    contrasted = {name for name in a.variables if categories & {name, *a.partners(name)}}
    for one in a.one_way(Kind.ODDS_RATIO)[:_MOST_CONTRASTS]:
        if one.term in contrasted:
            logged = _logarithm(one)
            table.row(marked(a.comparison(one), one), estimate(logged), None, interval(logged), chance(one))
    for one in a.records.select(Kind.COEFFICIENT):
        hidden = categories if one.term == "intercept" else contrasted & set(one.term.split(":"))
        if one.estimate is not None and not hidden:
            table.row(marked(a.label_of(one.term), one), estimate(one), estimate(one, "sd"), interval(one), chance(one))


def _logarithm(odds: Figures) -> Figures:
    values = dict(zip(("lower", "estimate", "upper"), odds.span, strict=True))
    errors = {name: odds.error_of(name) / value for name, value in values.items()}
    logs = {name: math.log(value) for name, value in values.items()}
    return Figures(quantity=Kind.COEFFICIENT, **logs, sd=(logs["upper"] - logs["lower"]) / 4, mcse=errors)


def _odds_ratios(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    shown = a.one_way(Kind.ODDS_RATIO)[:_MOST_ODDS_RATIOS]
    guarded = any(guard.additions for guard in a.details.guards.values())
    words = words.given(abridged=len(shown) < a.details.contrasts, guarded=guarded)
    table = exhibits.table(a.exhibit("odds-ratios"), words)
    for one in shown:
        table.row(marked(a.comparison(one), one), *tallies(a, one), estimate(one), interval(one), chance(one))
    table.drop_empty_columns()
    explain_marks(table)
