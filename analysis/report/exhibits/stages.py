"""Where in a sequence of decisions the gap arises."""

from analysis.report.exhibits.collection import Exhibits, Style
from analysis.report.exhibits.gaps import Gap
from analysis.report.exhibits.numbers import estimate, stacked, tally
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.report.figures.model import Forest, Line, Scale
from analysis.report.tables.model import Table, as_cell
from analysis.results.lookup import Records
from analysis.results.schema.estimates import Contrast, Estimate
from analysis.results.schema.kinds import Kind
from analysis.results.schema.stages import STAGE, STAGES, CumulativeGap, Stages, finding_on

_MOST_IN_WORDS = 3


def add(exhibits: Exhibits, about: Stages, analyses: dict[str, AnalysisView]) -> None:
    stages, records = [analyses[name] for name in about.order], Records(exhibits.results.typed, STAGES)
    adjusted = any(stage.controls(about.focus) or stage.details.clusters for stage in stages)
    words = exhibits.words("stages", a=stages[0], last=stages[-1], all=stages, adjusted=adjusted)
    words = words.given(outcome=words("outcome"))
    gaps = sorted(about.gaps, key=lambda gap: -gap.verdict.firmness)
    for gap in gaps[:_MOST_IN_WORDS]:
        rates = [records[Kind.ADJUSTED_RATE, Contrast(term=gap.term, at={**side})] for side in (gap.at, gap.versus)]
        parts = [(stage, _at(records, Kind.STAGE_SHARE, gap, stage)) for stage in stages]
        own = words.given(f=gap, g=Gap.between(records, gap, rates, gap.sign, stages[-1].measure), parts=parts)
        own = own.given(unknown=own("unknown"))
        exhibits.paragraph(STAGES, own["headline"], True, Style.HEADLINE if gap is gaps[0] else Style.PLAIN)
        exhibits.paragraph(STAGES, own["finding"])
        if gap is gaps[0]:
            exhibits.paragraph("others", own["line"].given(headline=own["headline"]("text")), style=Style.ITEM)
            _figure(exhibits, own["figure"], records, gap, stages)
    remarks = [words["stopped"].given(focus=about.focus, level=one, stage=at) for one, at in about.stopped.items()]
    for remark in remarks:
        exhibits.paragraph("sequence", remark)
    for remark in remarks[:1] if gaps else [words["none"]]:
        exhibits.paragraph("others", remark, style=Style.ITEM)
    for name in ("order", "selection") if gaps else ("none", "selection"):
        exhibits.paragraph("sequence", words[name])
    table = exhibits.table(STAGES, words["table"])
    for gap in gaps:
        _rows(table, words["table"], records, gap, stages)
    table.drop_empty_columns()


def _at(records: Records, kind: Kind, about: Contrast, stage: AnalysisView) -> Estimate:
    return records[kind, Contrast(term=about.term, at={**about.at, STAGE: stage.name}, versus=about.versus)]


def _rows(table: Table, words: Words, records: Records, gap: CumulativeGap, stages: list[AnalysisView]) -> None:
    table.group(stages[0].comparison(gap))
    for stage in stages:
        found, cells = finding_on(stage.details, gap), stage.cells_compared(gap)
        label = as_cell(stage.label).over(words["verdict"](found[0].verdict) if found else None, "verdict")
        counts = [tally(cell.events, cell.cases) for cell in cells] if cells else [None, None]
        part, share = (_at(records, kind, gap, stage) for kind in (Kind.STAGE_CONTRIBUTION, Kind.STAGE_SHARE))
        own = stacked(stage.records.get(Kind.RISK_DIFFERENCE, gap) if found else None)
        table.row(label, *counts, own, stacked(part), stacked(share) if gap.established else None)
    label = as_cell(words("whole")).bold().over(words["verdict"](gap.verdict), "verdict")
    counts = [None, None] if any(gap.unknown) else list(map(tally, gap.events, gap.cases))
    table.row(label, *counts, None, stacked(records[Kind.RISK_DIFFERENCE, gap]), None)


def _figure(exhibits: Exhibits, words: Words, records: Records, gap: CumulativeGap, stages: list[AnalysisView]) -> None:
    lines, shown = [], []
    for stage in stages:
        lines.append(heading := Line(words("stage", stage=stage)))
        for name, side in (("first", gap.at), ("second", gap.versus)):
            rate = _at(records, Kind.PASSING_RATE, Contrast(term=gap.term, at={**side}), stage)
            lines.append(Line(words(name), rate.span, name == "first", f"{estimate(rate)}%"))
            shown.append((f"{heading.label}, {lines[-1].label}", lines[-1].value))
    exhibits.figure(Forest, STAGES, words.given(shown=shown), scale=Scale.RATE, lines=lines)
