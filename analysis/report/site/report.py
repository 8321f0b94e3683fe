"""What a report is made of: its pages, and the studies whose exhibits they place."""

from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path
from string import ascii_uppercase

from analysis.report.exhibits.collection import Exhibits
from analysis.report.tables.model import printable


@dataclass(frozen=True)
class Page:
    path: str  # within the Quarto project
    title: str  # for the sidebar: Markdown, so never a user's raw text
    text: str  # with its includes written out
    origin: str  # what messages call it
    by_author: bool = False
    front_matter: str = ""
    first_line: int = 1
    appendix: bool = False

    @property
    def html(self) -> str:
        return self.path.removesuffix(".qmd") + ".html"


@dataclass(frozen=True)
class Part:
    """One study. In a report of several, its `name` begins the names of its exhibits and files."""

    exhibits: Exhibits
    name: str = ""
    extra_files: dict[str, str] = field(default_factory=dict)

    @property
    def prefix(self) -> str:
        return f"{self.name}-" if self.name else ""

    @property
    def folder(self) -> str:
        return f"{self.name}/" if self.name else ""

    def download_name(self, file: str) -> str:
        return self.prefix + file.rpartition("/")[2]

    @property
    def title(self) -> str:
        return printable(self.exhibits.results.typed.title) + " (simulated cases)" * self.exhibits.simulated


@dataclass(frozen=True)
class Front:
    """The title and what goes with it."""

    title: str
    subtitle: str = ""
    authors: list[str] = field(default_factory=list)
    date: str = ""
    simulated: bool = False
    paper: str = "letter"
    banner: str = ""  # at the head of every page
    keyword: str = ""  # among the PDF's properties
    cover: bool = False  # whether it has a page of its own, as for a long work of several studies


@dataclass(frozen=True)
class Report:
    front: Front
    pages: list[Page]
    brief: Page | None
    parts: list[Part]
    media: dict[str, Path] = field(default_factory=dict)  # an author's own files, by path in the project
    bibliographies: list[str] = field(default_factory=list)

    @property
    def numbers(self) -> list[str]:
        """Of the pages: 1, 2, 3 and then, for appendices, A, B, C."""
        body, letters = count(1), ("".join(word) for size in count(1) for word in product(ascii_uppercase, repeat=size))
        return [str(next(letters if page.appendix else body)) for page in self.pages]
