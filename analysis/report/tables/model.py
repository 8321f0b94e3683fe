"""A table, described once. Every output format is written from this description."""

import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

NONE = "—"


def printable(text: object) -> str:
    """On one line, with a visible mark for each control character."""
    line = " ".join(
        piece for piece in str(text).replace("\t", " ").replace("\r", " ").replace("\n", " ").split(" ") if piece
    )
    if line.isprintable():
        return line
    return "".join("\ufffd" if _breaks_xml(character) else character for character in line)


def _breaks_xml(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff"


@dataclass(frozen=True)
class Cell:
    """`numbers` holds each number of the text as printed, for downloads. A label has none."""

    text: str
    numbers: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ("",)  # what each number adds to its column's heading there
    below: "Cell | None" = None  # a second, smaller line
    strong: bool = False
    mark: str = ""  # at the end of `text`, such as " †"

    def __str__(self) -> str:
        return self.text

    def over(self, below: Any, called: str = "") -> "Cell":
        """A download heads the second line as it is `called`. An interval or a tally names its own parts."""
        cell = as_cell(below)
        return replace(self, below=replace(cell, suffixes=(f" ({called})",)) if called else cell)

    def bold(self, strong: bool = True) -> "Cell":
        return replace(self, strong=bool(strong))

    def marked(self, mark: str) -> "Cell":
        return replace(self, text=self.text + mark, mark=mark)

    @property
    def unmarked(self) -> str:
        return self.text.removesuffix(self.mark)

    @property
    def decimals(self) -> int | None:
        """The digits after the point, if the cell is one plain number."""
        plain = len(self.numbers) == 1 and self.below is None and self.text[-1].isdigit()
        return len(self.text.partition(".")[2]) if plain else None


def as_cell(value: Any) -> Cell:
    return value if isinstance(value, Cell) else Cell(NONE if value is None else printable(value))


@dataclass(frozen=True)
class Origin:
    """What an exhibit has to say of itself when it is taken out alone."""

    outcome: str = ""
    source: str = ""
    line: str = ""  # both, in words


@dataclass
class Group:
    title: str | None
    rows: list[list[Cell]] = field(default_factory=list)


@dataclass
class Table:
    name: str
    caption: str
    headings: list[str]
    simulated: bool = False
    notes: list[str] = field(default_factory=list)
    # A table with more columns than this is printed in panels, each repeating the first column.
    panel_width: int = 12
    origin: Origin = Origin()
    marks: dict[str, str] = field(default_factory=dict)  # the meaning of each that is used
    bold_means: str = ""  # unless bold is only for the eye
    download_headings: list[str] = field(default_factory=list)  # where the printed ones repeat
    _groups: list[Group] = field(default_factory=lambda: [Group(None)])

    def group(self, title: str | None) -> None:
        self._groups.append(Group(title and printable(title)))

    def under(self, title: str | None) -> None:
        """Begin a group, unless the last has this title."""
        if (title and printable(title)) != self._groups[-1].title:
            self.group(title)

    def row(self, *cells: Any) -> None:
        if len(cells) != len(self.headings):
            raise ValueError(f"table {self.name} has {len(self.headings)} columns, but a row has {len(cells)}")
        self._groups[-1].rows.append([as_cell(cell) for cell in cells])

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *(f"{mark.strip()} {text}" for mark, text in self.marks.items())]

    def footnote(self, mark: str, text: str) -> None:
        """A note that is needed only if some cell carries its mark."""
        if any(cell.mark == mark for row in self.rows for cell in row):
            self.marks[mark] = printable(text)

    def drop_empty_columns(self) -> None:
        self.drop_columns({i for i in range(len(self.headings)) if all(row[i].text == NONE for row in self.rows)})

    def drop_columns(self, dropped: set[int]) -> None:
        kept = [i for i in range(len(self.headings)) if i not in dropped]
        self.headings = [self.headings[i] for i in kept]
        self.download_headings = self.download_headings and [self.download_headings[i] for i in kept]
        for row in self.rows:
            row[:] = [row[i] for i in kept]

    @property
    def groups(self) -> list[Group]:
        return [group for group in self._groups if group.rows]

    @property
    def rows(self) -> list[list[Cell]]:
        return [row for group in self._groups for row in group.rows]

    def is_numeric(self, column: int) -> bool:
        return any(row[column].numbers for row in self.rows)

    def most_decimals(self, column: int) -> int:
        return max((row[column].decimals or 0 for row in self.rows), default=0)

    def panels(self, widest: int = 12) -> list[list[int]]:
        others = len(self.headings) - 1
        size = -(-others // -(-others // min(widest, self.panel_width)))
        return [[0, *range(start, min(start + size, others + 1))] for start in range(1, others + 1, size)]
