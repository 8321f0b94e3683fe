"""An author's own Quarto pages, made ready to join a report.

Only a page's images and bibliography come with it. A link cannot pull the case file into the site.
"""

import hashlib
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import yaml

from analysis import limits
from analysis.errors import InputError
from analysis.report.exhibits.view import slugs
from analysis.report.site.report import Page, Report
from analysis.study.loader import StudyFile
from analysis.study.pages import FILE_SETTINGS, IMAGE, read_page, split_page
from analysis.study.sections import as_list
from analysis.study.text import read_bytes

_FIRST_HEADING = re.compile(r"\A\s*# (.+?)[ \t]*(?:\{#(sec-[\w-]+)[^}\n]*\}|\{[#.][^}\n]*\})?[ \t]*$", re.MULTILINE)
_LINK = re.compile(r'<a [^>]*?href="([^"]+)"')
_PAGE_LINK = re.compile(r"\]\(([^)\s#]+\.q?md)")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\]^][^\]]*)\]:\s*(\S+)", re.MULTILINE)
_FOOTNOTE = re.compile(r"^ {0,3}\[\^([^\]\s]+)\]:", re.MULTILINE)
_IMAGE_TYPES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}
# The report sets these for every page.
_OVERRIDDEN = ("title", "format", "author", "date", "subtitle", "number-sections", "resources")


class AuthorPages:
    def __init__(self, study_file: StudyFile, taken: set[str]):
        self.media: dict[str, Path] = {}
        self.bibliographies: list[str] = []
        self._link_targets: dict[str, str] = {}
        self._stems: dict[Path, str] = {}
        paths = {study_file.resolve(name).resolve(): name for name in study_file.study.pages}
        for path in paths:
            stem = (
                path.stem if re.fullmatch(r"[A-Za-z0-9][\w-]*", path.stem, re.ASCII) else slugs([path.stem])[path.stem]
            )
            while f"{stem.lower()}.qmd" in taken or stem in ("report", "brief", "findings"):
                stem = f"page-{stem}"
            taken = taken | {f"{stem.lower()}.qmd"}
            self._stems[path] = stem
        self.pages = [self._page(path, self._stems[path], name) for path, name in paths.items()]

    def _page(self, path: Path, stem: str, origin: str) -> Page:
        whole = read_page(path)
        (settings, body), anchor = split_page(whole, origin), f"sec-{stem}"
        title = str(settings.get("title") or "")
        if not title and (heading := _FIRST_HEADING.match(body)):
            title, anchor, body = heading[1], heading[2] or anchor, body[heading.end() :]
        first_line = whole.count("\n") - body.count("\n") - 1
        title = " ".join((title or path.stem).split())
        if "{{<" in title:
            raise InputError(f"{origin}: a page's title cannot hold a shortcode. Move it into the text.")
        body = self._own_links(body, path, origin)

        def image(match: re.Match[str]) -> str:
            if Path(match[2]).suffix.lower() not in _IMAGE_TYPES or "://" in match[2]:
                raise InputError(
                    f"{origin}: {match[2]!r} is not an image file on this computer. Save it beside the page."
                )
            return match[1] + self._bring(path.parent / match[2])

        text = f"# {title} {{#{anchor}}}\n\n{IMAGE.sub(image, body)}"
        kept = {key: value for key, value in settings.items() if key not in _OVERRIDDEN}
        for key in FILE_SETTINGS & kept.keys():
            names = as_list(kept[key])
            if not (names and isinstance(names, list) and all(isinstance(name, str) for name in names)):
                raise InputError(f"{origin}: `{key}` must name a file. Mend it, or remove it.")
            files = [self._bring(path.parent / name) for name in names]
            kept[key] = files if key == "bibliography" else files[0]
        self.bibliographies += [file for file in kept.get("bibliography", []) if file not in self.bibliographies]
        return Page(
            f"{stem}.qmd", title, text, origin, True, f"---\n{yaml.safe_dump(kept)}---\n\n" if kept else "", first_line
        )

    def _own_links(self, body: str, path: Path, origin: str) -> str:
        """The PDF joins all the pages, and there one page's footnote or link label would replace another's."""
        for label, target in _LINK_DEFINITION.findall(body):
            if self._link_targets.setdefault(label.casefold(), target) != target:
                raise InputError(f"{origin}: the link label [{label}] has another address elsewhere. Rename one.")
        for label in _FOOTNOTE.findall(body):
            body = body.replace(f"[^{label}]", f"[^{self._stems[path]}:{label}]")

        def to_page(link: re.Match[str]) -> str:
            stem = self._stems.get((path.parent / link[1]).resolve())
            return f"]({stem}.qmd" if stem else link[0]

        return _PAGE_LINK.sub(to_page, body)

    def _bring(self, file: Path) -> str:
        name = f"media/{hashlib.sha256(read_bytes(file, limits.FILE_BYTES)).hexdigest()[:12]}{file.suffix.lower()}"
        self.media[name] = file
        return name


def refuse_broken_links(report: Report, site: Path) -> None:
    for page in report.pages:
        if page.by_author and (site / page.html).exists():
            for link in _LINK.findall((site / page.html).read_text(encoding="utf-8")):
                address = urlsplit(link)
                if not (address.scheme or address.netloc or (site / unquote(address.path)).exists()):
                    raise InputError(
                        f"{page.origin}: it links to {link!r}, which is not part of the report. Only a page's images "
                        "are published with it. Link to the file's address on the web, or remove the link."
                    )
