"""‘Your prior did it.’"""

from analysis.report.exhibits.challenges.answers import answer_each, compared
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import estimate, odds_range, stacked
from analysis.report.exhibits.view import AnalysisView
from analysis.report.figures.model import Curves
from analysis.results.schema.challenges import PriorCurve
from analysis.results.schema.findings import Finding
from analysis.results.schema.guards import Change

_MOST_PANELS = 6


def _sure_of(curve: PriorCurve) -> str | None:
    """The odds ratios that the tipping prior allows."""
    tipping = curve.tipping_point.estimate
    return odds_range(tipping * curve.contrast_sd_per_unit) if tipping else None


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    answers = [finding.prior for finding in compared(a) if finding.prior]
    curves = [one.own for one in answers] + [curve for one in answers for curve in one.conditional]

    def restated(finding: Finding) -> bool:
        return any(map(a.details.guards[finding.term].has, (Change.TIGHTER_PRIOR, Change.LARGER_RISE)))

    words = exhibits.words(
        "challenges/prior", a=a, restated=restated, sure_of=_sure_of, abridged=len(curves) > _MOST_PANELS
    )
    answer_each(exhibits, a, "prior", words)
    table = exhibits.table(a.exhibit("tipping"), words["table"])
    figure = exhibits.figure(Curves, a.exhibit("prior-curve"), words["figure"], log_x=True, log_y=True)
    for curve in curves:
        label, tipping = words("label", p=curve), curve.tipping_point
        stated = next(point.figures for point in curve.curve if point.prior_sd == curve.stated_sd)
        tips_at = estimate(tipping) if tipping.estimate else words["table"]("none")
        table.row(label, stacked(stated), stacked(curve.tighter), tips_at, _sure_of(curve))
        if len(figure.panels) < _MOST_PANELS:
            panel = figure.panel(label)
            panel.band("", [point.prior_sd for point in curve.curve], [point.figures for point in curve.curve])
            panel.mark(words["figure"]("stated"), curve.stated_sd)
            if tipping.estimate:
                panel.mark(words["figure"]("tips"), tipping.estimate)
