"""‘You dropped the unknowns.’"""

from analysis.report.exhibits.challenges.answers import answer_each, foremost
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import estimate, exactly, interval
from analysis.report.exhibits.view import AnalysisView


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("challenges/unknowns", a=a)
    answer_each(exhibits, a, "unknowns", words)
    words = words["table"]
    table = exhibits.table(a.exhibit("unknowns"), words)
    for finding in foremost(a):
        table.group(words("group", f=finding))
        for one in finding.unknowns.placements if finding.unknowns else []:
            table.row(
                exactly(100 * one.share),
                estimate(one.figures),
                interval(one.figures),
                words("yes" if one.holds else "no"),
            )
