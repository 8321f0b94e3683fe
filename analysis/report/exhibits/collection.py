"""A study's tables, figures and paragraphs, by name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, TypeVar

from analysis.report.exhibits.wording import Words, phrases
from analysis.report.figures.model import Figure
from analysis.report.tables.model import Origin, Table, printable
from analysis.results.document import Results
from analysis.results.schema.regression import Regression

AnyFigure = TypeVar("AnyFigure", bound=Figure)


class Style(StrEnum):
    PLAIN = auto()
    HEADLINE = auto()
    ITEM = auto()
    NUMBERED = auto()
    CAPTION = auto()  # of a court filing
    SIGNATURE = auto()  # a blank for the date after the lead, and a blank line over the body


@dataclass(frozen=True)
class Paragraph:
    lead: str
    body: str
    style: Style = Style.PLAIN
    advice: str = ""  # to the study's author

    @property
    def text(self) -> str:
        return f"{self.body} {self.advice}" if self.advice else self.body

    def followed_by(self, more: str) -> "Paragraph":
        return replace(self, body=f"{self.body} {more}")


@dataclass
class Exhibits:
    """A table or figure that is left empty does not count. A spare one is shown only if an author's page cites it."""

    results: Results
    texts: dict[str, list[Paragraph]] = field(default_factory=lambda: defaultdict(list))
    spare_tables: set[str] = field(default_factory=set)
    spare_figures: set[str] = field(default_factory=set)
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

    def _origin(self, about: Words) -> Origin:
        """The outcome is the one that these words are given, or their analysis's, or else all the study's."""
        every = (one.outcome for one in self.results.typed.details.values() if isinstance(one, Regression))
        outcomes = dict.fromkeys(map(phrases().outcome_name, every))
        words = self.words("common", outcomes=outcomes)["origin"].given(**about.context)
        outcome, source = words("outcome"), words("source")
        return Origin(outcome, source, words("line", outcome=outcome, source=source))

    def words(self, file: str, **context: Any) -> Words:
        return Words.of(file, study=self.results.typed, **context)

    def _labelled(self, text: str, entry: str = "label") -> str:
        return self.words("common")["simulated"](entry, text=text) if self.simulated else text

    def table(
        self, name: str, words: Words, more_columns: Iterable[object] = (), panel_width: int = 12, spare: bool = False
    ) -> Table:
        """With the `caption`, `columns` and `notes` of these words, and any `download_columns` and `bold`."""
        first, *others = [*words.each("columns"), *map(printable, more_columns)]
        # In the header too, which repeats on every page and goes wherever the table is pasted.
        headings = [self._labelled(first, "heading"), *others]
        caption = self._labelled(words("caption"))
        table = Table(name, caption, headings, self.simulated, words.each("notes"), panel_width, self._origin(words))
        table.download_headings, table.bold_means = words.each("download_columns"), "".join(words.each("bold"))
        self._tables.append(table)
        self.spare_tables.update([name] * spare)
        return table

    def figure(self, kind: type[AnyFigure], name: str, words: Words, spare: bool = False, **options: Any) -> AnyFigure:
        """With the `caption`, `alt`, `x` and, if it has one, `y` of these words."""
        caption, alt = self._labelled(words("caption")), self._labelled(words("alt"))
        figure = kind(
            name, caption, alt, words("x"), "".join(words.each("y")), self.simulated, self._origin(words), **options
        )
        self._figures.append(figure)
        self.spare_figures.update([name] * spare)
        return figure

    def paragraph(self, name: str, words: Words, finding: bool = False, style: Style = Style.PLAIN) -> None:
        """With these words' `text`, `lead` and `advice`. A `finding` says if it is simulated, as it may be copied."""
        lead = "".join(words.each("lead"))
        if body := words("text"):
            advice = "".join(words.each("advice"))
            self.texts[name].append(Paragraph(self._labelled(lead) if finding else lead, body, style, advice))

    def value(self, name: str, value: object) -> None:
        self.texts[name] = [Paragraph("", printable(value))]
