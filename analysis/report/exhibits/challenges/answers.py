"""Each challenge's answers in words."""

from collections.abc import Iterator

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.findings import MOST_PARAGRAPHS, put_in_words
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.results.schema.findings import Cause, Finding

# The tables cover the findings after these.
_MOST_ANSWERED = 6


def compared(a: AnalysisView) -> list[Finding]:
    """The findings whose groups can be compared at all."""
    return [finding for finding in a.findings if finding.limited_by is not Cause.OVERLAP]


def foremost(a: AnalysisView, most: int = MOST_PARAGRAPHS) -> Iterator[Finding]:
    return (finding for finding in (put_in_words(a) or a.findings)[:most] if finding.limited_by is not Cause.OVERLAP)


def answer_each(exhibits: Exhibits, a: AnalysisView, name: str, words: Words) -> None:
    """A paragraph for each of the first findings, which its template knows as `f`, or one if they all say the same."""
    answers = [words["answer"].given(f=finding) for finding in foremost(a, _MOST_ANSWERED)]
    if len(answers) == len(a.findings) and len({one("text") for one in answers}) == 1:
        answers = [answers[0].without("lead")]
    for one in answers:
        exhibits.paragraph(a.exhibit(f"answer-{name}"), one, finding=True)
