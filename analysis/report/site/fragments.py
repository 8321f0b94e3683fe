"""Writing into `_generated` the fragments that Quarto's shortcodes place."""

import json
from pathlib import Path
from typing import Any

from analysis.report.site.markup import SUFFIXES, html_literal, markup, typst_literal
from analysis.report.site.placement import Placed, Placements
from analysis.report.site.report import Report

GENERATED = "_generated"


def made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_text(path: Path, text: str) -> None:
    made(path).write_bytes(text.encode())


def write_fragments(report: Report, placements: Placements, project: Path, formats: list[str]) -> None:
    def write(name: str, template: str, /, **context: object) -> None:
        for suffix in (SUFFIXES[to] for to in formats):
            write_text(project / GENERATED / f"{name}.{suffix}", markup(template, suffix, **context))

    for anchor, placed in placements.exhibits.items():
        write(anchor, placed.kind, name=placed.name, label=placed.label, placed=placed, **{placed.kind: placed.exhibit})
    for name, paragraphs in placements.texts.items():
        write(f"text-{name}", "text", paragraphs=paragraphs)
    write("all-tables", "all-tables", tables=placements.of_kind("table"))
    write("downloads", "downloads", studies=report.parts)
    write("title", "title", front=report.front)
    write_text(project / GENERATED / "front.typ", markup("front", "typ", front=report.front))
    write_text(project / GENERATED / "index.json", json.dumps(_index(report, placements)))


def _index(report: Report, placements: Placements) -> dict[str, Any]:
    """What the Lua filters and `finish` look up."""
    inline = {f"text {name}": f"{one.lead} {one.text}".strip() for name, (one, *_) in placements.texts.items()}
    links = {anchor: {"label": placed.label, "page": placed.page} for anchor, placed in placements.exhibits.items()}
    for anchor, (number, page) in placements.chapters.items():
        links[anchor] = {"label": f"{'Chapter' if number.isdigit() else 'Appendix'} {number}", "page": page}
    return {
        "title": report.front.title,
        "cover": report.front.cover,
        "inline": {
            key: {"html": html_literal(text), "typ": f"#{typst_literal(text)};", "plain": text}
            for key, text in (inline | placements.quotes).items()
        },
        "links": links,
        "chapters": {anchor: number for anchor, (number, _) in placements.chapters.items()},
        "pictures": {
            f"fig-{one.name}": {"file": f"{GENERATED}/{one.file('.png')}", "alt": one.exhibit.alt}
            for one in placements.of_kind("figure")
        },
        "search": [_search_entry(anchor, placed) for anchor, placed in placements.exhibits.items()],
    }


def _search_entry(anchor: str, placed: Placed) -> dict[str, str]:
    exhibit, title = placed.exhibit, f"{placed.label}. {placed.exhibit.caption}"
    if placed.kind == "table":
        labels = (cell.text for row in exhibit.rows for cell in row if not cell.numbers)
        words = [*exhibit.headings, *(group.title for group in exhibit.groups), *labels, *exhibit.notes]
    else:
        words = [exhibit.alt]
    text = "; ".join(dict.fromkeys(filter(None, [title, *words])))
    return {"href": f"{placed.page}#{anchor}", "page": placed.page, "section": title, "text": text}
