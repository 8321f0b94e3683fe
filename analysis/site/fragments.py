"""Writing `_generated`: the fragments that Quarto's shortcodes place, and the files to be published."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from analysis.errors import InputError
from analysis.site.markup import FORMATS, html_literal, markup, typst_literal
from analysis.site.placement import Placements
from analysis.site.report import Report
from analysis.tables.downloads import write_csv, write_workbook

GENERATED = "_generated"


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_text(path: Path, text: str) -> None:
    _made(path).write_bytes(text.encode())


def write_fragments(report: Report, placements: Placements, project: Path) -> None:
    def write(name: str, template: str, /, **context: object) -> None:
        for suffix in FORMATS:
            write_text(project / GENERATED / f"{name}.{suffix}", markup(template, suffix, **context))

    for anchor, placed in placements.exhibits.items():
        write(
            anchor, placed.kind, name=placed.name, label=placed.label, file=placed.file, **{placed.kind: placed.exhibit}
        )
    for name, paragraphs in placements.texts.items():
        write(f"text-{name}", "text", paragraphs=paragraphs)
    write("all-tables", "all-tables", tables=placements.of_kind("table"))
    write("downloads", "downloads", studies=report.parts)
    write("front", "front", front=report.front)

    inline = {
        f"text {name}": " ".join(filter(None, vars(texts[0]).values())) for name, texts in placements.texts.items()
    }
    links = {anchor: {"label": placed.label, "page": placed.page} for anchor, placed in placements.exhibits.items()}
    links |= {
        anchor: {"label": f"Chapter {number}", "page": page} for anchor, (number, page) in placements.chapters.items()
    }
    index = {
        "title": report.front.title,
        "inline": {
            key: {"html": html_literal(text), "typ": f"#{typst_literal(text)};"}
            for key, text in (inline | placements.quotes).items()
        },
        "links": links,
        "chapters": {anchor: str(number) for anchor, (number, _) in placements.chapters.items()},
    }
    write_text(project / GENERATED / "index.json", json.dumps(index))


def write_downloads(report: Report, placements: Placements, project: Path) -> None:
    public = project / GENERATED / "public"
    tables = placements.of_kind("table")
    for placed in tables:
        write_csv(placed.exhibit, _made(public / placed.file))
    for part in report.parts:
        part.exhibits.results.save(_made(public / part.folder / "results.json"))
        own = {placed.label: placed.exhibit for placed in tables if placed.part is part}
        write_workbook(own, part.title, public / part.folder / "tables.xlsx")
        for name, text in part.extra_files.items():
            write_text(public / part.folder / name, text)


def _printed(report: Report, placements: Placements) -> Iterator[str]:
    """Every piece of text that may have come from the user, cells first so that a message names a label."""
    for placed in placements.of_kind("table"):
        yield from (cell.text for row in placed.exhibit.rows for cell in row)
        yield from (
            placed.exhibit.caption,
            *placed.exhibit.headings,
            *(group.title or "" for group in placed.exhibit.groups),
        )
    yield from (text for placed in placements.of_kind("figure") for text in placed.exhibit.texts())
    yield from (text for paragraphs in placements.texts.values() for p in paragraphs for text in (p.lead, p.body))
    yield from (report.front.title, report.front.subtitle, report.front.date, *report.front.authors)
    yield from (line for page in report.pages if page.by_author for line in page.text.splitlines())


def draw_figures(report: Report, placements: Placements, project: Path, for_pdf: bool) -> None:
    """Draw the figures, and gather the fonts that the PDF needs."""
    from analysis.figures import fonts
    from analysis.figures.draw import draw

    texts = list(_printed(report, placements))
    found = fonts.coverage(texts)
    if found.unprintable and for_pdf:
        label = min((text for text in texts if found.unprintable & set(text)), key=len)
        codes = ", ".join(f"U+{ord(character):04X}" for character in sorted(found.unprintable & set(label))[:6])
        raise InputError(
            f"No installed font can print {label!r} ({codes}), so the PDF would show empty boxes. "
            "Install a font that has these characters, rename the label in the study file, or use --to html."
        )
    for placed in placements.of_kind("figure"):
        draw(placed.exhibit, _made(project / GENERATED / "public" / placed.file), found.files)
    for font in [*fonts.BUNDLED, *map(Path, found.files)] if for_pdf else []:
        shutil.copyfile(font, _made(project / GENERATED / "fonts" / font.name))
