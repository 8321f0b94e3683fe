"""‘A few cases drive it’, and ‘cases are not independent’."""

from analysis.report.exhibits.challenges.answers import answer_each
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import estimate, stacked
from analysis.report.exhibits.view import AnalysisView


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("challenges/influence", a=a)
    answer_each(exhibits, a, "influence", words)
    exhibits.paragraph(a.exhibit("answer-clusters"), words["independence"])
    table = exhibits.table(a.exhibit("influence"), words["table"])
    for f in a.findings:
        if f.established and (recoding := f.recoding):
            out = f.clusters_left_out
            table.row(
                words["table"]("label", f=f),
                stacked(a.records[f.contrast, f]),
                estimate(recoding.outcomes),
                stacked(recoding.refit),
                *map(stacked, (out.lowest, out.highest, out.weakest) if out else (None, None, None)),
            )
    table.drop_empty_columns()
