"""The files of a report's figures, and the fonts that its text needs."""

import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import InputError
from analysis.report.site.fragments import GENERATED, made
from analysis.report.site.placement import Placed, Placements
from analysis.report.site.report import Report

if TYPE_CHECKING:
    from analysis.report.figures.draw import Drawing


class Pictures:
    """Matplotlib is imported only here, and late, so that Quarto can start on the site first."""

    def __init__(self, report: Report, placements: Placements, formats: list[str]):
        from analysis.report.figures import fonts

        texts, self._formats, self._figures = list(_printed(report, placements)), formats, placements.of_kind("figure")
        self._fonts = fonts.coverage(texts)
        self._bundled_fonts = fonts.BUNDLED
        if (missing := self._fonts.unprintable) and "pdf" in formats:
            label = min((text for text in texts if missing & set(text)), key=len)
            codes = ", ".join(f"U+{ord(character):04X}" for character in sorted(missing & set(label))[:6])
            raise InputError(
                f"No installed font can print {label!r} ({codes}), so the PDF would show empty boxes. "
                "Install a font that has these characters, rename the label in the study file, "
                "or leave out the PDF with --to html --to docx."
            )

    @cached_property
    def _drawings(self) -> list[tuple[Placed, "Drawing"]]:
        from analysis.report.figures.draw import Drawing

        return [(placed, Drawing(placed.exhibit)) for placed in self._figures]

    def write_for_pages(self, project: Path, to: str = "pdf") -> None:
        """What a PDF or a Word file takes in, and so must wait for."""
        from analysis.report.figures.draw import styled

        with styled(self._fonts.files):
            for placed, drawing in self._drawings:
                drawing.save(made(project / GENERATED / placed.file(".svg" if to == "pdf" else ".png")))
        for font in [*self._bundled_fonts, *map(Path, self._fonts.files)] if to == "pdf" else []:
            shutil.copyfile(font, made(project / GENERATED / "fonts" / font.name))

    def write_the_rest(self, project: Path) -> None:
        """What the site shows, and then the downloads, which carry their own title and source."""
        from analysis.report.figures.draw import Drawing, styled

        public = project / GENERATED / "public"
        with styled(self._fonts.files):
            for placed, drawing in self._drawings:
                if "html" in self._formats:
                    drawing.save(made(public / placed.file(".svg", "images")))
                    Drawing(placed.exhibit, narrow=True).save(public / placed.file("-narrow.svg", "images"))
                drawing.add_title_and_source()
                for ending in (".svg", ".png"):
                    drawing.save(made(public / placed.file(ending)))


def _printed(report: Report, placements: Placements) -> Iterator[str]:
    """Every piece of text that may have come from the user, cells first so that a message names a label."""
    for table in (placed.exhibit for placed in placements.of_kind("table")):
        yield from (cell.text for row in table.rows for cell in row)
        yield from (table.caption, table.origin.line, *table.headings, *(group.title or "" for group in table.groups))
    yield from (text for placed in placements.of_kind("figure") for text in placed.exhibit.texts())
    yield from (text for paragraphs in placements.texts.values() for p in paragraphs for text in (p.lead, p.text))
    yield from (report.front.title, report.front.subtitle, report.front.date, *report.front.authors)
    yield from (line for page in report.pages if page.by_author for line in page.text.splitlines())
