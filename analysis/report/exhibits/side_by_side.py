"""The priors, coefficients and eigenvalues of a few analyses, each in one table that stands for theirs."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.view import AnalysisView
from analysis.report.tables.model import Cell, Table

_MOST_ANALYSES = 4


def add(exhibits: Exhibits, analyses: list[AnalysisView]) -> None:
    if not 1 < len(analyses) <= _MOST_ANALYSES:
        return
    words, labels = exhibits.words("side_by_side"), [a.label for a in analyses]

    def parts(what: str) -> list[Table | None]:
        exhibits.spare_tables.update(a.exhibit(what) for a in analyses)
        return [exhibits.tables.get(a.exhibit(what)) for a in analyses]

    users: dict[tuple[Cell, ...], list[str]] = {}
    for label, part in zip(labels, parts("priors"), strict=True):
        for row in part.rows if part else []:
            users.setdefault(tuple(row), []).append(label)
    table = exhibits.table("priors", words["priors"])
    for cells, found in users.items():
        table.row(*cells, words["priors"]("in", labels=found, all=found == labels))

    coefficients = parts("coefficients")
    table = exhibits.table("coefficients", words["coefficients"], labels)
    for term, rows in _by_label(coefficients).items():
        table.row(term, *(row and row[1].over(row[-2]).marked(row[0].mark) for row in rows))
    table.marks = {mark: text for part in coefficients if part for mark, text in part.marks.items()}

    table = exhibits.table("eigenvalues", words["eigenvalues"], labels)
    for band, rows in _by_label(parts("eigenvalues")).items():
        table.row(band, *(row and row[1].over(words["eigenvalues"]("range", row=row), "range") for row in rows))
    table.drop_empty_columns()


def _by_label(tables: list[Table | None]) -> dict[str, list[list[Cell] | None]]:
    """For each first cell, its row in each of the tables."""
    indexed = [{row[0].unmarked: row for row in table.rows} if table else {} for table in tables]
    return {label: [rows.get(label) for rows in indexed] for rows in indexed for label in rows}
