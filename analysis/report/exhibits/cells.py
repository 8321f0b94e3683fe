"""Cells and marks that several tables share."""

from analysis.report.exhibits.numbers import tally
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import phrases
from analysis.report.tables.model import Cell, Table, as_cell
from analysis.results.schema.estimates import Contrast, Figures, Reason


def marked(label: str | Cell, figures: Figures | None) -> Cell:
    """With the mark of a figure that depends on the prior, or was widened."""
    marks = {Reason.DEPENDS_ON_PRIOR: " †", Reason.EXACT_LIMIT: " ‡", None: ""}
    return as_cell(label).marked(marks.get(figures.reason if figures else None, ""))


def explain_marks(table: Table) -> None:
    table.footnote(" †", phrases().depends_on_prior)
    table.footnote(" ‡", phrases().exact_limit)


def tallies(a: AnalysisView, about: Contrast) -> list[Cell | None]:
    """The events and cases of the two cells that a contrast compares."""
    cells = a.cells_compared(about)
    return [tally(cell.events, cell.cases) for cell in cells] if cells else [None, None]
