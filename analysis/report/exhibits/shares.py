"""The exhibits of a study of shares."""

from analysis.report.exhibits import counted, flow
from analysis.report.exhibits.challenges.classical import LEAST_P
from analysis.report.exhibits.collection import Exhibits, Style
from analysis.report.exhibits.first_page import add_concerns, add_objections
from analysis.report.exhibits.numbers import count, estimate, expected, interval, observed, p_value, share, stacked
from analysis.report.exhibits.view import CasesView
from analysis.report.exhibits.wording import Words, english
from analysis.report.figures.model import Forest, Line, Scale
from analysis.report.tables.model import Table
from analysis.results.schema.document import SharesResults
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.kinds import Kind
from analysis.results.schema.shares import Representation

_MOST_GROUPS_SHOWN, _MOST_STRATA_DRAWN, _PANEL = 4, 40, 7


def add(exhibits: Exhibits, study: SharesResults) -> None:
    a, details = CasesView(study, "shares", "shares"), study.details["shares"]
    leading, uneven = details.findings[details.leading], any(f.uneven for f in details.findings)
    words = exhibits.words("shares", a=a, d=details, least_p=LEAST_P, uneven=uneven)
    flow.add_files(exhibits, study)
    flow.add(exhibits, a)
    counted.add(exhibits, a)
    exhibits.texts["counted"] = exhibits.texts[a.exhibit("counted")]
    add_concerns(exhibits, a, [a])

    own = _about(words, a, leading)
    exhibits.paragraph("headline", own["headline"], finding=True, style=Style.HEADLINE)
    exhibits.paragraph("lead", own["lead"])
    add_objections(exhibits, own["objections"])
    exhibits.paragraph("limits", words["limits"])
    others = sorted((f for f in details.findings if f is not leading), key=lambda f: -f.verdict.firmness)
    others = others[: _MOST_GROUPS_SHOWN - 1]
    # Of two groups, the second only mirrors the first.
    for f in others if details.findings[2:] else []:
        about = _about(words, a, f)
        exhibits.paragraph("others", about["other"].given(headline=about["headline"]("text")), style=Style.ITEM)
    _figure(exhibits, words["figure"], a, [leading, *others])

    _counts(exhibits.table("shares", words["table"], panel_width=_PANEL), a, details.findings, None)
    if by := details.by:
        _counts(
            exhibits.table("within", words["within"].given(uneven=False), panel_width=_PANEL), a, details.within, by
        )
        figure = exhibits.figure(Forest, "within", own["within_figure"], scale=Scale.POINTS)
        for f in [f for f in details.within if f.at[f.term] == leading.at[f.term]][:_MOST_STRATA_DRAWN]:
            figure.line(str(f.at[by]), a.records[Kind.ABSOLUTE_DISPARITY, f], f.established)
    _by_head(exhibits, words, a, details.findings + details.within, details.by)


def _about(words: Words, a: CasesView, f: Representation) -> Words:
    kinds = {
        "own": Kind.SHARE,
        "absolute": Kind.ABSOLUTE_DISPARITY,
        "comparative": Kind.COMPARATIVE_DISPARITY,
        "sds": Kind.STANDARD_DEVIATIONS,
        "by_head": Kind.RATE_BY_HEAD,
    }
    found = {name: a.records.get(kind, f) for name, kind in kinds.items()}
    return words.given(f=f, who=english().group(a, f.term, f.at[f.term]), **found)


def _figure(exhibits: Exhibits, words: Words, a: CasesView, findings: list[Representation]) -> None:
    lines, shown = [], []
    for f in findings:
        group, benchmark = _about(words, a, f)("group"), f.population_share
        own = [
            Line(words("population"), (benchmark,) * 3, value=f"{share(benchmark)}%"),
            Line(words("cases"), a.records[Kind.SHARE, f].span, True, f"{observed(f.cases, f.total)}%"),
        ]
        lines += [Line(group), *own]
        shown += [(f"{group}, {line.label.lower()}", line.value) for line in own]
    exhibits.figure(Forest, "lead", words.given(shown=shown), scale=Scale.RATE, lines=lines)


def _counts(table: Table, a: CasesView, findings: list[Representation], by: str | None) -> None:
    for f in findings:
        table.under(by and str(f.at[by]))
        own, *disparities = (
            stacked(a.records[kind, f]) for kind in (Kind.SHARE, Kind.ABSOLUTE_DISPARITY, Kind.COMPARATIVE_DISPARITY)
        )
        tests = (p_value(p, LEAST_P) for p in (f.one_sided_p, f.two_sided_p, f.p_value))
        deviations = estimate(a.records[Kind.STANDARD_DEVIATIONS, f])
        figures = count(f.cases), expected(f.expected), own, share(f.population_share), *disparities, deviations
        table.row(f.at[f.term], *figures, *tests)
    if all(f.p_value == f.two_sided_p for f in findings):
        table.drop_columns({len(table.headings) - 1})


def _by_head(exhibits: Exhibits, words: Words, a: CasesView, findings: list[Representation], by: str | None) -> None:
    def section(about: Representation | Estimate) -> str | None:
        return by and str(about.at.get(by) or words("overall"))

    table = exhibits.table("rates", words["rates"])
    for f in (f for f in findings if f.heads):
        rate = a.records[Kind.RATE_BY_HEAD, f]
        table.under(section(f))
        table.row(f.at[f.term], count(f.cases), count(f.heads), estimate(rate), interval(rate))
    table = exhibits.table("ratios", words["ratios"])
    for one in a.records.select(Kind.RISK_RATIO)[::2]:
        table.under(section(one))
        table.row(words["ratios"]("label", r=one), estimate(one), interval(one))
