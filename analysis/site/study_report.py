"""The report on a user's study: pages from `templates/pages`, with the author's own after the findings."""

import re
from collections.abc import Callable, Container
from typing import Any

from analysis.exhibits.build import analyses_in, exhibits_of
from analysis.exhibits.wording import environment
from analysis.results.document import Results
from analysis.site.author_pages import AuthorPages
from analysis.site.project import packaged
from analysis.site.report import Front, Page, Part, Report
from analysis.study.loader import StudyFile

# A page's title passes through Quarto as Markdown, so only a plain label may stand in one.
_PLAIN = re.compile(r"[^\W_]+(?:(?:[ _-]|, )[^\W_]+)*")


def study_report(results: Results, study_file: StudyFile | None = None) -> Report:
    """The study file is needed only for an author's own pages."""
    study, analyses, exhibits = results.typed, analyses_in(results), exhibits_of(results)
    present = {"table": exhibits.tables, "figure": exhibits.figures, "text": exhibits.texts}

    def placer(kind: str, names: Container[str]) -> Callable[[str], str]:
        """Writes the shortcode for an exhibit, or nothing if this study has no such exhibit."""
        return lambda name: f"{{{{< {kind} {name} >}}}}" if name in names else ""

    def page(template: str, name: str | None = None, **more: Any) -> Page:
        placers = {kind: placer(kind, names) for kind, names in present.items()}  # type: ignore[arg-type]
        text = (
            environment()
            .get_template(f"pages/{template}.qmd.j2")
            .render(include=_shared_text, study=study, analyses=analyses, **placers, **more)
        )
        return Page(f"{name or template}.qmd", text[2 : text.index(" {#")], text, f"templates/pages/{template}.qmd.j2")

    pages = [page("index"), page("cases" if analyses else "juries")]
    for number, view in enumerate(analyses.values(), 1):
        title = view.label if _PLAIN.fullmatch(view.label) else f"analysis {number}"
        for template in ["analysis"] + ["challenges"] * view.challenged:
            pages.append(page(template, f"{template}-{view.slug}", a=view, title=title))
    pages += [page("methods"), page("provenance"), page("tables")]

    paper = "a4" if study.provenance.settings.get("paper") == "a4" else "letter"
    front = Front(study.title, study.source or "", study.author, study.date or "", study.synthetic, paper)
    if study_file is None:
        return Report(front, pages, [Part(exhibits)])
    own = AuthorPages(study_file, taken={other.path for other in pages})
    return Report(front, [pages[0], *own.pages, *pages[1:]], [Part(exhibits)], own.media, own.bibliographies)


def _shared_text(name: str) -> str:
    return (packaged("report") / name).read_text(encoding="utf-8")
