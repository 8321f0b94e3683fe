"""Where every row of every file went."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import count
from analysis.report.exhibits.view import CasesView
from analysis.report.exhibits.wording import Words
from analysis.report.tables.model import as_cell
from analysis.results.schema.cases import ColumnDerived, FileJoined, FileRead, Kept, Lacking, Start, Taken
from analysis.results.schema.document import OfCaseFiles

# The fields of each step that have a caution of the same name.
_CAUTIONS: dict[type, tuple[str, ...]] = {
    Start: ("repeated", "lookalikes", "blank_totals", "uncounted_kept"),
    Taken: ("unidentified", "letter_case", "conflict"),
    Lacking: ("spared",),
}


def add_files(exhibits: Exhibits, study: OfCaseFiles) -> None:
    joined = any(isinstance(step, FileJoined) for step in study.files)
    words = exhibits.words("flow", joined=joined, stacked=sum(isinstance(step, FileRead) for step in study.files) > 1)
    first, *others = (step for step in study.files if not isinstance(step, ColumnDerived))
    says_nothing = not (others or first.skipped)
    table = exhibits.table("files", words["files"], spare=says_nothing)
    for step in study.files:
        about = words.given(step=step)
        if isinstance(step, ColumnDerived):
            _add_derived(exhibits, about, step)
            continue
        name, lines = about("file"), (count(step.file_rows), count(step.skipped))
        if isinstance(step, FileJoined):
            matches = map(count, (step.matched, step.unmatched, step.unused))
            table.row(name, f"{step.left} = {step.right}", *lines, *matches)
            for clash in step.disagreements:
                exhibits.paragraph("file-cautions", about["disagreement"].given(clash=clash))
        else:
            table.row(name, None, *lines, None, None, None)
            if step.same_as:
                exhibits.paragraph("file-cautions", about["same_file"])
        if step.hidden:
            exhibits.paragraph("file-cautions", about["hidden"])
        if step.unchecked:
            exhibits.paragraph("file-cautions", about["unchecked"])
    table.drop_empty_columns()


def _add_derived(exhibits: Exhibits, words: Words, step: ColumnDerived) -> None:
    exhibits.paragraph("derived", words["derived"].given(how=words["derivations"](step.kind)))
    if step.one_sided:
        exhibits.paragraph("file-cautions", words["one_sided"])
    if step.doubts:
        exhibits.paragraph("file-cautions", words["doubts"].given(doubts=step.doubts, into=step.name))


def add(exhibits: Exhibits, a: CasesView) -> None:
    words = exhibits.words("flow", a=a)
    start, *steps = [step for step in a.details.flow if not isinstance(step, Lacking) or step.removed_rows]
    table = exhibits.table(a.exhibit("flow"), words["flow"], spare=not any(step.removed_rows for step in steps))
    words_of = words["flow"]["steps"]
    read = left = a.details.account.read
    table.row(words_of("start"), None, count(start.rows), None, count(read))
    for step in steps:
        left -= step.lost
        table.row(words_of(step.step, step=step), *map(count, (step.removed_rows, step.rows, step.lost, left)))
    if steps:
        last = steps[-1]
        totals = start.rows - last.rows, last.rows, read - last.cases, last.cases
        table.row(as_cell(words_of("total")).bold(), *(count(total).bold() for total in totals))
    if start.rows == read and all(step.rows == step.cases for step in (start, *steps)):
        table.drop_columns({1, 2})
    _add_cautions(exhibits, a, words)


def _add_cautions(exhibits: Exhibits, a: CasesView, words: Words) -> None:
    flow, cautions = a.details.flow, a.exhibit("cautions")
    for step in flow:
        for field in _CAUTIONS.get(type(step), ()):
            if found := getattr(step, field):
                exhibits.paragraph(cautions, words[field].given(step=step, found=found))
    # A value may be met by a filter and again by a variable. The later count is the one among the analysis's cases.
    doubts = {(one.column, one.value): one for step in flow if isinstance(step, Kept | Lacking) for one in step.doubts}
    if doubts:
        exhibits.paragraph(cautions, words["doubts"].given(doubts=list(doubts.values()), into=None))
