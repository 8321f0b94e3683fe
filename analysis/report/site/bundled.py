"""The bundled report on the two papers: the pages in `report/`, over the studies in `data/`."""

from collections.abc import Callable
from pathlib import Path

import yaml

from analysis.papers.schema import LosAngeles
from analysis.papers.studies import STUDIES, Bundled, fit_bundled
from analysis.report.exhibits.build import analyses_in, exhibits_of
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.papers import beyond, downey, weiss
from analysis.report.site.project import packaged
from analysis.report.site.report import Front, Page, Part, Report
from analysis.results.schema.document import JuryResults
from analysis.study.pages import read_page

SUBTITLE = "Weiss, Berk, Li and Farrell-Ross (1999) and Downey (2020), recomputed and extended"


def bundled_exhibits(bundled: Bundled) -> Exhibits:
    exhibits, study, side = exhibits_of(bundled.results), bundled.results.typed, bundled.side
    if isinstance(side, LosAngeles):
        for module in (weiss, beyond):
            module.add(exhibits, analyses_in(bundled.results), side)
    elif side and isinstance(study, JuryResults):
        downey.add(exhibits, study, side)
    return exhibits


def _part(name: str, bundled: Bundled) -> Part:
    extra = {"side-calculations.json": bundled.side.model_dump_json() + "\n"} if bundled.side else {}
    return Part(bundled_exhibits(bundled), name, extra)


def _pages(folder: Path, chapters: list[dict[str, str]]) -> list[Page]:
    pages = []
    for chapter in chapters:
        # The front page has to stand at the project's root, where it only includes the summary.
        source = "_summary.qmd" if chapter["href"] == "index.qmd" else chapter["href"].removeprefix("report/")
        title = chapter["text"].split(maxsplit=1)[1]
        pages.append(Page(chapter["href"], title, read_page(folder / source), f"report/{source}"))
    return pages


def bundled_report(fit: Callable[[str], Bundled] = fit_bundled, folder: Path | None = None) -> Report:
    folder = folder or packaged("documents")
    website = yaml.safe_load((folder / "chapters.yml").read_bytes())["website"]
    return Report(
        Front(website["title"], SUBTITLE, cover=True),
        _pages(folder, website["sidebar"]["contents"]),
        Page("brief.qmd", "", read_page(folder / "_brief.qmd"), "report/_brief.qmd"),
        [_part(name, fit(name)) for name in STUDIES],
    )
