"""A Quarto project for a report, in one format."""

import shutil
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from analysis.report.exhibits.wording import environment
from analysis.report.site.fragments import write_text
from analysis.report.site.report import Front, Report

_WORD_STYLES = "styles.docx"
_HEADERS: dict[str, dict[str, Any]] = {
    "pdf": {"format": "typst", "metadata-files": ["report/pdf.yml"]},
    "docx": {"format": {"docx": {"reference-doc": _WORD_STYLES}}},
}


def packaged(folder: str) -> Path:
    return Path(str(files(f"analysis.{folder}")))


def navigation(report: Report) -> dict[str, Any]:
    numbered = zip(report.numbers, report.pages, strict=True)
    contents = [{"href": page.path, "text": f"{number}\u2002{page.title}"} for number, page in numbered]
    return {"website": {"sidebar": {"contents": contents}}}


def write_project(report: Report, project: Path, to: str) -> None:
    """Everything but `_generated`."""
    shutil.copytree(packaged("documents") / "theme", project / "report" / "theme")
    for name in ("site.yml", "pdf.yml"):
        shutil.copy(packaged("documents") / name, project / "report")
    for name, file in report.media.items():
        (project / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, project / name)
    if to == "html":
        sources = {page.path: page.front_matter + page.text for page in report.pages}
    else:
        cited = {"bibliography": report.bibliographies} if report.bibliographies else {}
        sources = {"report.qmd": _document(_HEADERS[to] | cited, "\n\n".join(page.text for page in report.pages))}
        if report.brief:
            sources["brief.qmd"] = _document(_HEADERS[to] | {"brief": True}, report.brief.text)
    if to == "docx":
        _write_word_styles(report.front, project / _WORD_STYLES)
    for name, text in sources.items():
        write_text(project / name, text)
    settings = {
        "project": {"type": "website", "output-dir": "_site", "render": list(sources)},
        "metadata-files": ["report/site.yml"],
    }
    write_text(project / "_quarto.yml", yaml.safe_dump(settings | (navigation(report) if to == "html" else {})))


def _document(header: dict[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(header)}---\n\n{body}"


def _write_word_styles(front: Front, path: Path) -> None:
    """Pandoc takes the styles and the page from these parts, and the rest from its own defaults."""
    with zipfile.ZipFile(path, "w") as archive:
        for part in sorted((packaged("templates") / "formats" / "word").iterdir()):
            text = environment().get_template(f"formats/word/{part.name}").render(front=front)
            archive.writestr(zipfile.ZipInfo(f"word/{'_rels/' * (part.suffix == '.rels')}{part.name}"), text)
