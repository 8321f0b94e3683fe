"""The results and the tables as files, to be published with a report."""

from pathlib import Path

from analysis.report.site.fragments import GENERATED, made, write_text
from analysis.report.site.placement import Placements
from analysis.report.site.report import Report
from analysis.report.tables.downloads import write_csv, write_workbook


def write_downloads(report: Report, placements: Placements, project: Path, with_brief: bool = False) -> None:
    """A filing names a defendant and a witness, so the results keep it only beside the declaration that it makes."""
    for part in report.parts:
        folder, exhibits = project / GENERATED / "public" / part.folder, part.exhibits
        shown = {placed.label: placed.exhibit for placed in placements.of_kind("table") if placed.part is part}
        # In a study's own report, a table that is left out for saying nothing new can still be downloaded.
        for table in shown.values() if part.name else exhibits.tables.values():
            write_csv(table, made(folder / "tables" / f"{table.name}.csv"))
        results = exhibits.results if with_brief else exhibits.results.without_filing()
        results.save(made(folder / "results.json"))
        write_workbook(shown, part.title, folder / "tables.xlsx")
        for name, text in part.extra_files.items():
            write_text(folder / name, text)
