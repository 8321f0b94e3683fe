"""The touches that Quarto's output needs afterwards."""

import html
import json
import re
import shutil
from pathlib import Path
from typing import Any

from analysis.report.site.fragments import GENERATED, write_text
from analysis.report.site.markup import html_literal, markup

# Stands for the report's title, which Quarto would otherwise read as Markdown.
TITLE = "SKEPTICREPORTTITLE"
_DOCUMENT_LINKS = re.compile(r'(?:<p class="pdf-link">.*?</p>\s*)+', re.DOTALL)
_MODULE_SCRIPT = re.compile(r'<script src="[^"]*site_libs/quarto-html/[^"]*" type="module"></script>\n?')
_BODY = re.compile(r"<body[^>]*>(?!<a class=\"skip-link\")")
_SKIP_LINK = '<a class="skip-link" href="#quarto-document-content">Skip to the content</a>'
# From a caption to the last of its download links.
_EXHIBIT_TEXT = re.compile(r"^(?:Table|Figure) \w+\.\d+\. .*?Download (?:CSV|PNG)$", re.DOTALL | re.MULTILINE)


def finish(project: Path, site: Path) -> None:
    """Put the downloads, the title and the links to the documents into a rendered site."""
    shutil.copytree(project / GENERATED / "public", site, dirs_exist_ok=True)
    shutil.rmtree(site / GENERATED, ignore_errors=True)
    index, built = json.loads((project / GENERATED / "index.json").read_bytes()), {one.name for one in site.iterdir()}
    for page in site.rglob("*.html"):
        text = page.read_text(encoding="utf-8").replace(TITLE, html_literal(index["title"]))
        # Browsers refuse module scripts in a page opened from disk, and these pages need none of Quarto's.
        text = _MODULE_SCRIPT.sub("", text)
        links = markup("documents", "html", built=built, root="../" * (len(page.relative_to(site).parts) - 1))
        write_text(page, _BODY.sub(rf"\g<0>{_SKIP_LINK}", _DOCUMENT_LINKS.sub(links, text), 1))
    if (site / "search.json").exists():
        _mend_search(site / "search.json", index["search"])
    (site / ".nojekyll").touch()
    for folder in sorted(site.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _mend_search(path: Path, exhibits: list[dict[str, Any]]) -> None:
    """Quarto runs a table's cells together into false numbers. So each exhibit gets its own entry, of its words."""
    entries = {one["href"]: one | {"text": _EXHIBIT_TEXT.sub("", one["text"])} for one in json.loads(path.read_bytes())}
    titles = {href.partition("#")[0]: entry["title"] for href, entry in entries.items()}
    for one in exhibits:
        words = {name: html.escape(one[name], quote=False) for name in ("section", "text")}
        entries[one["href"]] = {"objectID": one["href"], "href": one["href"], "title": titles[one["page"]], **words}
    # Quarto lists the pages in the order that it happened to find them.
    ordered = sorted(entries.values(), key=lambda entry: entry["href"].partition("#")[0])
    write_text(path, json.dumps(ordered, ensure_ascii=False))
