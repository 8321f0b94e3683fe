"""Who an analysis counts and who it leaves out, in a paragraph."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.view import CasesView
from analysis.results.schema.cases import Kept, Lacking, Reached, Taken


def add(exhibits: Exhibits, a: CasesView) -> None:
    flow = a.details.flow
    words = exhibits.words("counted", a=a, start=flow[0], t=a.details.account, stacked=len(a.case_files) > 1)
    lacking = [step for step in flow if isinstance(step, Lacking) and step.removed]
    reasons = [words("no_row", found=step.unmatched) for step in lacking if step.unmatched]
    if blank := [step for step in lacking if step.blank]:
        reasons.append(words("lacking", steps=blank, cases=sum(step.blank for step in blank)))
    filters = [step for step in flow if isinstance(step, Kept | Reached) and step.lost]
    repeats = sum(step.removed_rows for step in flow if isinstance(step, Taken))
    repeats += sum(step.by_case.further_rows for step in flow if isinstance(step, Kept) and step.by_case)
    exhibits.paragraph(a.exhibit("counted"), words.given(reasons=reasons, filters=filters, repeats=repeats))
