"""The report on a user's study: pages from `templates/pages`, with the author's own after the findings."""

import re
from collections.abc import Callable
from typing import Any

from analysis.prose.exhibits import Exhibits, environment
from analysis.results.document import Results
from analysis.site.author_pages import AuthorPages
from analysis.site.project import packaged
from analysis.site.report import Front, Page, Part, Report
from analysis.study.loader import StudyFile

# A page's title passes through Quarto as Markdown, so only a plain label may stand in one.
_PLAIN = re.compile(r"[^\W_]+(?:(?:[ _-]|, )[^\W_]+)*")


def study_report(study_file: StudyFile, results: Results) -> Report:
    study, exhibits = study_file.study, Exhibits.of(results)
    context = exhibits.context

    def placer(kind: str) -> Callable[[str], str]:
        """Writes the shortcode for an exhibit, or nothing if this study has no such exhibit."""
        return lambda name: f"{{{{< {kind} {name} >}}}}" if name in getattr(exhibits, f"{kind}s") else ""

    def page(template: str, name: str | None = None, **more: Any) -> Page:
        placers = {kind: placer(kind) for kind in ("table", "figure", "text")}
        text = (
            environment()
            .get_template(f"pages/{template}.qmd.j2")
            .render(include=_shared_text, **context, **placers, **more)
        )
        return Page(f"{name or template}.qmd", text[2 : text.index(" {#")], text, f"templates/pages/{template}.qmd.j2")

    pages = [page("index"), page("juries" if study.juries else "cases")]
    for number, view in enumerate([] if study.juries else context["analyses"].values(), 1):
        title = view.label if _PLAIN.fullmatch(view.label) else f"analysis {number}"
        for template in ["analysis"] + ["challenges"] * bool(view.findings):
            pages.append(page(template, f"{template}-{view.slug}", a=view, title=title))
    pages += [page("methods"), page("provenance"), page("tables")]

    own = AuthorPages(study_file, taken={other.path for other in pages})
    front = Front(study.title, study.source or "", study.author, study.date or "", study.synthetic, study.paper)
    return Report(front, [pages[0], *own.pages, *pages[1:]], [Part(exhibits)], own.media, own.bibliographies)


def _shared_text(name: str) -> str:
    return (packaged("report") / name).read_text(encoding="utf-8")
