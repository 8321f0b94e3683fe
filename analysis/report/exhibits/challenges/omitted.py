"""‘You left something out.’"""

from analysis.report.exhibits.challenges.answers import answer_each
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import estimate, ratio
from analysis.report.exhibits.view import AnalysisView
from analysis.report.tables.model import as_cell

_FEW_FINDINGS, _MOST_COVARIATES = 6, 8


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("challenges/omitted", a=a)
    answer_each(exhibits, a, "omitted", words)
    words, established = words["table"], [finding for finding in a.findings if finding.established]
    table = exhibits.table(a.exhibit("confounding"), words)
    for finding in established:
        if answer := finding.omitted:
            table.group(a.comparison(finding))
            for figure in ("estimate", "lower") if answer.ratio.side else ("estimate",):
                needed = estimate(answer.e_value, figure)
                table.row(as_cell(words(figure)).bold(), needed, needed, estimate(answer.ratio, figure))
            for one in answer.covariates[: _MOST_COVARIATES if len(established) <= _FEW_FINDINGS else 1]:
                table.row(words("measured", name=one.variable), ratio(one.group), ratio(one.outcome), ratio(one.bias))
