"""A Quarto project for a report, and the touches that its output needs afterwards."""

import json
import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from analysis.site.fragments import GENERATED, write_text
from analysis.site.markup import html_literal
from analysis.site.report import Report

# Stands for the report's title, which Quarto would otherwise read as Markdown.
TITLE = "SKEPTICREPORTTITLE"
PDF_SOURCE = "report.qmd"
_PDF_LINK = re.compile(r'<p class="pdf-link">.*?</p>', re.DOTALL)
_MODULE_SCRIPT = re.compile(r'<script src="[^"]*site_libs/quarto-html/[^"]*" type="module"></script>\n?')


def packaged(folder: str) -> Path:
    return Path(str(files(f"analysis.{folder}")))


def navigation(report: Report) -> dict[str, Any]:
    contents = [
        {"href": page.path, "text": f"{number}\u2002{page.title}"} for number, page in enumerate(report.pages, 1)
    ]
    return {"website": {"sidebar": {"contents": contents}}}


def write_project(report: Report, project: Path, to: str) -> None:
    """Everything but `_generated`, for one format."""
    shutil.copytree(packaged("report") / "theme", project / "report" / "theme")
    for name in ("site.yml", "pdf.yml"):
        shutil.copy(packaged("report") / name, project / "report")
    for name, file in report.media.items():
        (project / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, project / name)
    if to == "html":
        for page in report.pages:
            write_text(project / page.path, page.front_matter + page.text)
    else:
        header = {"format": "typst", "metadata-files": ["report/pdf.yml"]}
        header |= {"bibliography": report.bibliographies} if report.bibliographies else {}
        body = "\n\n".join(page.text for page in report.pages)
        write_text(project / PDF_SOURCE, f"---\n{yaml.safe_dump(header)}---\n\n{body}")
    render = [page.path for page in report.pages] if to == "html" else [PDF_SOURCE]
    settings = {
        "project": {"type": "website", "output-dir": "_site", "render": render},
        "metadata-files": ["report/site.yml"],
    }
    write_text(project / "_quarto.yml", yaml.safe_dump(settings | (navigation(report) if to == "html" else {})))


def finish(project: Path, site: Path) -> None:
    """Put the downloads and the title into a rendered site."""
    shutil.copytree(project / GENERATED / "public", site, dirs_exist_ok=True)
    shutil.rmtree(site / GENERATED, ignore_errors=True)
    title = html_literal(json.loads((project / GENERATED / "index.json").read_bytes())["title"])
    for page in site.rglob("*.html"):
        text = page.read_text(encoding="utf-8").replace(TITLE, title)
        # Browsers refuse module scripts in a page opened from disk, and these pages need none of Quarto's.
        text = _MODULE_SCRIPT.sub("", text)
        write_text(page, text if (site / "report.pdf").exists() else _PDF_LINK.sub("", text))
    if (index := site / "search.json").exists():
        # Quarto lists the pages in the order that it happened to find them.
        entries = sorted(json.loads(index.read_bytes()), key=lambda entry: entry["href"].partition("#")[0])
        write_text(index, json.dumps(entries, ensure_ascii=False))
    (site / ".nojekyll").touch()
    for folder in sorted(site.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
