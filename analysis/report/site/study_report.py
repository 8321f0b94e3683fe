"""The report on a user's study: pages from `templates/pages`, with the author's own after the findings."""

import re
from collections.abc import Callable, Container
from dataclasses import replace
from typing import Any

from analysis.report.exhibits.build import analyses_in, exhibits_of
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import environment
from analysis.report.site.author_pages import AuthorPages
from analysis.report.site.placement import cited
from analysis.report.site.project import packaged
from analysis.report.site.report import Front, Page, Part, Report
from analysis.results.document import Results
from analysis.study.loader import StudyFile

# A page's title passes through Quarto as Markdown, so only a plain label may stand in one.
_PLAIN = re.compile(r"[^\W_]+(?:(?:[ _-]|, )[^\W_]+)*")
_HEADING = re.compile(r"^# (.*) \{#", re.MULTILINE)


def study_report(results: Results, study_file: StudyFile | None = None) -> Report:
    """The study file is needed only for an author's own pages."""
    study, writer = results.typed, _Writer(results)
    paper = "a4" if study.provenance.settings.get("paper") == "a4" else "letter"
    front = Front(study.title, study.source or "", study.author, study.date or "", study.synthetic, paper)
    parts, pages = [Part(writer.exhibits)], writer.pages()
    if not (study_file and study_file.study.pages):
        return Report(front, pages, writer.page("brief"), parts)
    own = AuthorPages(study_file, taken={page.path for page in pages})
    writer.bring_back(cited(own.pages))
    first, *rest = writer.pages()
    return Report(front, [first, *own.pages, *rest], writer.page("brief"), parts, own.media, own.bibliographies)


class _Writer:
    def __init__(self, results: Results):
        self._study, self.exhibits = results.typed, exhibits_of(results)
        self._analyses = list(analyses_in(results).values())
        self._main_first = sorted(self._analyses, key=lambda a: not a.is_main)

    def bring_back(self, anchors: set[str]) -> None:
        self.exhibits.spare_tables -= {anchor.removeprefix("tbl-") for anchor in anchors}
        self.exhibits.spare_figures -= {anchor.removeprefix("fig-") for anchor in anchors}

    def pages(self) -> list[Page]:
        body, appendices = [self.page("index")], []
        if "sequence" in self.exhibits.texts:
            body.append(self.page("stages"))
        for a in (a for a in self._main_first if a.details.units):
            body.append(self.page("units", f"units-{a.slug}", a=a, title=self._title(a)))
        body.append(self.page("cases" if self._analyses else self._study.kind))
        if self._analyses and self._main_first[0].challenged:
            body.append(self.page("objections", a=self._main_first[0]))
        if {"summary", "priors"} & self.exhibits.tables.keys():
            appendices.append(self.page("comparison"))
        for a in self._main_first:
            for template in ["analysis"] + ["challenges"] * a.challenged:
                appendices.append(self.page(template, f"{template}-{a.slug}", a=a, title=self._title(a)))
        appendices += map(self.page, ("methods", "provenance", "tables"))
        return body + [replace(page, appendix=True) for page in appendices]

    def _title(self, a: AnalysisView) -> str:
        if len(self._analyses) == 1:
            return ""
        return f": {a.label}" if _PLAIN.fullmatch(a.label) else f": analysis {self._analyses.index(a) + 1}"

    def page(self, template: str, name: str | None = None, **more: Any) -> Page:
        return write_page(self.exhibits, template, name, main_first=self._main_first, **more)


def write_page(exhibits: Exhibits, template: str, name: str | None = None, **more: Any) -> Page:
    placers = {
        "table": _placer("table", exhibits.tables.keys() - exhibits.spare_tables),
        "figure": _placer("figure", exhibits.figures.keys() - exhibits.spare_figures),
        "text": _placer("text", {name for name, paragraphs in exhibits.texts.items() if paragraphs}),
    }
    source, context = f"pages/{template}.qmd.j2", {"study": exhibits.results.typed, "include": _shared_text}
    text = environment().get_template(source).render(**context, former=_former, **placers, **more).lstrip()
    heading = _HEADING.match(text)
    return Page(f"{name or template}.qmd", heading[1] if heading else "", text, f"templates/{source}")


def _placer(kind: str, names: Container[str]) -> Callable[[str], str]:
    """Writes the shortcode for an exhibit, or nothing if the report does not show it."""
    return lambda name: f"{{{{< {kind} {name} >}}}}" if name in names else ""


def _former(*anchors: str) -> str:
    """Keeps an address on the site working, for what is now elsewhere or left out."""
    spans = "".join(f'<span id="{anchor}"></span>' for anchor in anchors)
    return f"```{{=html}}\n{spans}\n```\n\n"


def _shared_text(name: str) -> str:
    return (packaged("documents") / name).read_text(encoding="utf-8")
