"""Where every row of every file went."""

from analysis.exhibits.collection import Exhibits
from analysis.exhibits.numbers import count
from analysis.exhibits.view import AnalysisView
from analysis.results.schema.cases import FileJoined, Lacking, Start
from analysis.results.schema.document import RegressionResults


def add_files(exhibits: Exhibits, study: RegressionResults) -> None:
    words = exhibits.words("flow", joined=any(isinstance(step, FileJoined) for step in study.files))
    table = exhibits.table("files", words["files"])
    for step in study.files:
        if isinstance(step, FileJoined):
            counts = step.file_rows, step.skipped, step.matched, step.unmatched, step.unused
            table.row(step.file, f"{step.left} = {step.right}", *map(count, counts))
            for clash in step.disagreements:
                exhibits.paragraph("file-cautions", words["disagreement"].given(step=step, clash=clash))
        else:
            table.row(step.file, None, count(step.file_rows), count(step.skipped), None, None, None)
    table.drop_empty_columns()


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("flow", a=a)["flow"]
    table = exhibits.table(a.exhibit("flow"), words)
    steps = [step for step in a.details.flow if not isinstance(step, Lacking) or step.removed_rows]
    for step in steps:
        rows_removed, removed = (None, None) if isinstance(step, Start) else (step.removed_rows, step.removed)
        left = count(step.cases).bold(step is steps[-1])
        table.row(words["steps"](step.step, step=step), count(rows_removed), count(step.rows), count(removed), left)
