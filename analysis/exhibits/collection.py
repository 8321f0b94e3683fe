"""A study's tables, figures and paragraphs, by name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from analysis.exhibits.wording import Words
from analysis.figures.model import Figure
from analysis.results.document import Results
from analysis.tables.model import Table, printable

AnyFigure = TypeVar("AnyFigure", bound=Figure)


@dataclass(frozen=True)
class Paragraph:
    lead: str
    body: str


@dataclass
class Exhibits:
    """A table or figure that is left empty does not count."""

    results: Results
    texts: dict[str, list[Paragraph]] = field(default_factory=lambda: defaultdict(list))
    _tables: list[Table] = field(default_factory=list)
    _figures: list[Figure] = field(default_factory=list)

    @property
    def tables(self) -> dict[str, Table]:
        return {table.name: table for table in self._tables if table.groups}

    @property
    def figures(self) -> dict[str, Figure]:
        return {figure.name: figure for figure in self._figures if figure}

    @property
    def simulated(self) -> bool:
        return self.results.typed.synthetic

    def words(self, file: str, **context: Any) -> Words:
        return Words.of(file, study=self.results.typed, **context)

    def _labelled(self, text: str, entry: str = "label") -> str:
        return self.words("common")["simulated"](entry, text=text) if self.simulated else text

    def table(self, name: str, words: Words, more_columns: Iterable[object] = (), panel_width: int = 12) -> Table:
        """With the `caption`, `columns` and `notes` of these words."""
        first, *others = [*words.each("columns"), *map(printable, more_columns)]
        # In the header too, which repeats on every page and goes wherever the table is pasted.
        headings = [self._labelled(first, "heading"), *others]
        caption = self._labelled(words("caption"))
        self._tables.append(Table(name, caption, headings, self.simulated, words.each("notes"), panel_width))
        return self._tables[-1]

    def figure(self, kind: type[AnyFigure], name: str, words: Words, **options: Any) -> AnyFigure:
        """With the `caption`, `alt`, `x` and, if it has one, `y` of these words."""
        caption, alt = self._labelled(words("caption")), self._labelled(words("alt"))
        figure = kind(name, caption, alt, words("x"), "".join(words.each("y")), self.simulated, **options)
        self._figures.append(figure)
        return figure

    def paragraph(self, name: str, words: Words, finding: bool = False) -> None:
        """With the `text` and any `lead` of these words. A `finding` says if it is simulated, as it may be copied."""
        lead = "".join(words.each("lead"))
        if body := words("text"):
            self.texts[name].append(Paragraph(self._labelled(lead) if finding else lead, body))

    def value(self, name: str, value: object) -> None:
        self.texts[name] = [Paragraph("", printable(value))]
