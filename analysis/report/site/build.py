"""From a study, its results or the bundled studies, to a finished site and PDF."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import UndefinedError

from analysis.errors import InputError
from analysis.progress import log
from analysis.report.site.author_pages import refuse_broken_links
from analysis.report.site.downloads import write_downloads
from analysis.report.site.finishing import finish
from analysis.report.site.fragments import write_fragments
from analysis.report.site.markup import SUFFIXES
from analysis.report.site.output import refuse_foreign, replace_output
from analysis.report.site.pictures import Pictures
from analysis.report.site.placement import read_placements
from analysis.report.site.project import write_project
from analysis.report.site.quarto import Quarto, find_quarto
from analysis.report.site.report import Report
from analysis.report.site.scratch import scratch_folder
from analysis.report.site.study_report import study_report
from analysis.results.document import Results, holds_results, load
from analysis.study.loader import load_study

if TYPE_CHECKING:
    import pandas as pd


def render(
    study: str | os.PathLike[str] | Mapping[str, Any] | Results | None = None,
    out: str | os.PathLike[str] = "_site",
    to: str | Iterable[str] | None = None,
    trust: bool = False,
    paper: str | None = None,
    *,
    cases: "pd.DataFrame | None" = None,
) -> Path:
    """Build the report on a study, or the bundled report, and return its folder.

    In place of a study it takes its results, or their file, and then reads no data and fits nothing.
    `to` is one or more of "html", "pdf" and "docx", and by default the first two. `paper` is "letter" or "a4", and
    overrides the study's.
    `cases` stands in for the study's case file.
    """
    wanted = {to} if isinstance(to, str) else set(to or ("html", "pdf"))
    if not wanted <= SUFFIXES.keys() or paper not in (None, "letter", "a4"):
        raise InputError(f"`to` must be html, pdf or docx, and `paper` letter or a4. They are {to!r} and {paper!r}.")
    if isinstance(study, str | os.PathLike) and holds_results(study):
        study = load(study)
    study_file = None if study is None or isinstance(study, Results) else load_study(study, trust, cases)
    if cases is not None and not study_file:
        raise InputError("`cases` needs a study to go with it. Results are built as they are, so leave it out.")
    refuse_foreign(Path(out))
    quarto = find_quarto()
    if isinstance(study, Results):
        report = _from_results(study)
    elif study_file:
        from analysis.questions.fitting import fit_study

        report = study_report(fit_study(study_file), study_file)
    else:
        from analysis.report.site.bundled import bundled_report

        report = bundled_report()
    if paper:
        report = replace(report, front=replace(report.front, paper=paper))
    with scratch_folder() as scratch:
        site = build(report, scratch, [to for to in SUFFIXES if to in wanted], quarto.for_study(study_file))
        replace_output(site, Path(out))
    return Path(out)


def _from_results(results: Results) -> Report:
    """Stored results may have been edited, so that one part refers to another that is not there."""
    try:
        return study_report(results)
    except (
        LookupError,
        ValueError,
        TypeError,
        ArithmeticError,
        AssertionError,
        StopIteration,
        UndefinedError,
    ) as error:
        raise InputError(f"These results do not hang together ({error}). Make them again with `skeptic fit`.") from None


def build(report: Report, scratch: Path, formats: list[str], quarto: Quarto) -> Path:
    """Each format is a project of its own, so that Quarto can render them all at once."""
    log.info("Writing tables and figures")
    placements, projects = read_placements(report), {to: scratch / to for to in formats}
    for to, project in projects.items():
        write_project(report, project, to)
        write_fragments(report, placements, project, [to])
    site, last = scratch / formats[0] / "_site" if "html" in formats else scratch / "site", projects[formats[-1]]
    with ExitStack() as running:
        if "html" in projects:
            # HTML only links to the figures, so it need not wait for them.
            running.enter_context(quarto.rendering(projects["html"]))
        pictures = Pictures(report, placements, formats)
        log.info("Rendering with Quarto")
        for to, project in projects.items():
            if to != "html":
                pictures.write_for_pages(project, to)
                running.enter_context(quarto.rendering(project))
        pictures.write_the_rest(last)
        write_downloads(report, placements, last, with_brief=formats != ["html"])
    site.mkdir(exist_ok=True)
    for to in (to for to in formats if to != "html"):
        for document in (projects[to] / "_site").glob(f"*.{to}"):
            document.replace(site / document.name)
    finish(last, site)
    refuse_broken_links(report, site)
    return site
