"""Reading pages for what they place and quote: it is checked, and numbered in order of appearance."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from analysis.errors import InputError, suggest
from analysis.report.exhibits.quoting import PARTS, quote
from analysis.report.site.report import Page, Part, Report
from analysis.results.lookup import Records

_SHORTCODE = re.compile(r"(?<!\{)\{\{<\s+([\w-]+)\s+(.*?)\s*>\}\}(?!\})", re.DOTALL)
_CHAPTER = re.compile(r"^# .*\{#(sec-[\w-]+)[^}]*\}\s*$", re.MULTILINE)
_REFERENCE = re.compile(r"(?<![\w\\`])@((?:tbl|fig|sec)-[\w-]*\w)")
_CODE = re.compile(r"^(```+).*?^\1|<!--.*?-->|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_QUOTES = "\"'"
_KINDS = {"table": ("tbl", "Table"), "figure": ("fig", "Figure")}


@dataclass(frozen=True)
class Placed:
    kind: str
    name: str
    label: str
    page: str
    part: Part
    exhibit: Any
    order: tuple[int, int]  # of its page, and on it

    def file(self, ending: str, folder: str = "") -> str:
        return f"{self.part.folder}{folder or self.kind + 's'}/{self.exhibit.name}{ending}"

    @property
    def listed(self) -> str:
        """Its caption, told apart from those of the report's other studies."""
        return f"{self.part.title}: {self.exhibit.caption}" if self.part.name else self.exhibit.caption


@dataclass
class Placements:
    exhibits: dict[str, Placed] = field(default_factory=dict)  # by anchor, such as tbl-summary
    texts: dict[str, Any] = field(default_factory=dict)
    quotes: dict[str, str] = field(default_factory=dict)
    chapters: dict[str, tuple[str, str]] = field(default_factory=dict)  # anchor to number and page

    def of_kind(self, kind: str) -> list[Placed]:
        placed = (placed for placed in self.exhibits.values() if placed.kind == kind)
        return sorted(placed, key=lambda placed: placed.order)


def _where(page: Page, match: re.Match[str]) -> str:
    return f"{page.origin}, line {page.first_line + match.string.count(chr(10), 0, match.start())}"


class _Reader:
    def __init__(self, report: Report):
        self.found = Placements()
        self._known: dict[str, dict[str, tuple[Part, Any]]] = {
            kind: {
                part.prefix + name: (part, item)
                for part in report.parts
                for name, item in getattr(part.exhibits, f"{kind}s").items()
            }
            for kind in ("table", "figure", "text")
        }
        self._analyses: dict[str, Records] = {
            part.prefix + name: Records(part.exhibits.results.typed, name)
            for part in report.parts
            for name in dict.fromkeys(one.analysis for one in part.exhibits.results.typed.estimates)
        }

    def read(self, position: int, chapter: str, page: Page) -> Iterator[str]:
        """Take in one page, and yield its problems."""
        counts: Counter[str] = Counter()
        heading = _CHAPTER.search(page.text)
        if heading and self.found.chapters.setdefault(heading[1], (chapter, page.html))[1] != page.html:
            yield f"{_where(page, heading)}: another chapter is called {heading[1]}. Rename this one."
        for match in _SHORTCODE.finditer(page.text):
            try:
                self._shortcode(match[1], match[2], (position, chapter), page, counts)
            except ValueError as error:
                yield f"{_where(page, match)}: {error}"

    def _shortcode(self, kind: str, arguments: str, place: tuple[int, str], page: Page, counts: Counter[str]) -> None:
        if kind in PARTS:
            words = shlex.split(arguments)
            self.found.quotes[" ".join([kind, *words])] = quote(self._analyses, kind, words)
        elif kind in self._known:
            name = arguments.strip(_QUOTES)
            if name not in self._known[kind]:
                raise InputError(f"there is no {kind} {name!r}. {suggest(name, self._known[kind])}")
            part, item = self._known[kind][name]
            if kind == "text":
                self.found.texts[name] = item
            elif (anchor := f"{_KINDS[kind][0]}-{name}") not in self.found.exhibits:
                counts[kind] += 1
                label = f"{_KINDS[kind][1]} {place[1]}.{counts[kind]}"
                self.found.exhibits[anchor] = Placed(kind, name, label, page.html, part, item, (place[0], counts[kind]))

    def unresolved(self, page: Page) -> Iterator[str]:
        """References that are neither the report's nor the page's own."""
        prose = _CODE.sub(lambda code: "\n" * code[0].count("\n"), page.text)
        anchors = [*self.found.exhibits, *self.found.chapters]
        for match in _REFERENCE.finditer(prose):
            own = re.search(rf"(#|label:\s*){re.escape(match[1])}(?![\w-])", page.text)
            if match[1] not in anchors and not own:
                yield f"{_where(page, match)}: @{match[1]} refers to nothing. {suggest(match[1], anchors)}"


def cited(pages: list[Page]) -> set[str]:
    """The anchors of the exhibits that these pages place or refer to."""
    text = "\n".join(page.text for page in pages)
    placed = {f"{_KINDS[kind][0]}-{name.strip(_QUOTES)}" for kind, name in _SHORTCODE.findall(text) if kind in _KINDS}
    return placed | set(_REFERENCE.findall(text))


def read_placements(report: Report) -> Placements:
    reader = _Reader(report)
    # An exhibit keeps the number of its own chapter when an author shows it again.
    numbered = sorted(zip(count(), report.numbers, report.pages, strict=False), key=lambda item: item[2].by_author)
    numbered += [(0, "1", report.brief)] if report.brief else []
    problems = [problem for page in numbered for problem in reader.read(*page)]
    problems += [problem for page in report.pages for problem in reader.unresolved(page)]
    if problems:
        raise InputError("\n".join(problems))
    return reader.found
