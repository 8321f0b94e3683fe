"""‘You picked the model.’"""

from analysis.report.exhibits.challenges.answers import answer_each, foremost
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import count, estimate, interval
from analysis.report.exhibits.view import AnalysisView
from analysis.report.figures.model import Forest, Scale
from analysis.report.tables.model import as_cell
from analysis.results.schema.challenges import Choice

_MOST_LINES = 36
# Of very many dropped controls, the figure keeps this many that move the difference furthest each way.
_EACH_WAY = 12


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    findings = list(foremost(a))
    words = exhibits.words("challenges/models", a=a, abridged=len(findings) < len(a.findings))
    answer_each(exhibits, a, "model", words)
    alone = not any(finding.models and finding.models.others for finding in findings)
    table = exhibits.table(a.exhibit("specifications"), words["table"], spare=alone)
    figure = exhibits.figure(Forest, a.exhibit("specifications"), words["figure"], alone, scale=Scale.POINTS)
    for finding in findings:
        models = finding.models.models if finding.models else []
        drawn = not figure.lines or len(figure.lines) + len(models) < _MOST_LINES
        table.group(a.comparison(finding))
        if drawn:
            figure.heading(a.comparison(finding))
        dropped = sorted((one for one in models if one.kind is Choice.WITHOUT), key=lambda one: one.difference.span[1])
        for model in models:
            label, own = words["labels"](model.kind, f=finding, name=model.name), model.kind is Choice.FINDING
            table.row(
                as_cell(label).bold(own), count(model.cases), estimate(model.difference), interval(model.difference)
            )
            if drawn and model not in dropped[_EACH_WAY:-_EACH_WAY]:
                figure.line(words["figure"]("line", label=label, cases=model.cases), model.difference, own)
