"""A study's tables, figures and sentences, by name. Their wording lives in `templates/exhibits`."""

import math
import shlex
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from inspect import getmembers, isfunction
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from analysis.figures.model import Contours, Curves, Figure, Forest
from analysis.prose import numbers
from analysis.prose.quoting import find_record
from analysis.prose.view import analyses_of, density_curves, unit_grid
from analysis.results.document import Results
from analysis.tables.model import Table, as_cell, printable

SIMULATED = "Simulated cases"


@dataclass(frozen=True)
class Paragraph:
    lead: str
    body: str


@cache
def environment() -> Environment:
    """Templates here produce plain text. Escaping is left to whatever writes that text into a format."""
    jinja = Environment(
        loader=PackageLoader("analysis.templates", ""),
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Jinja's own `{#` would swallow Quarto's `{#sec-name}`.
        comment_start_string="{##",
        comment_end_string="##}",
    )
    jinja.globals.update((name, item) for name, item in getmembers(numbers, isfunction) if not name.startswith("_"))
    jinja.globals.update(cell=as_cell, density_curves=density_curves, sqrt=math.sqrt, unit_grid=unit_grid, zip=zip)
    jinja.tests["superset"] = lambda items, others: set(items) >= set(others)
    return jinja


@dataclass
class Exhibits:
    results: Results
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    texts: dict[str, list[Paragraph]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, results: Results, brief: bool = False) -> "Exhibits":
        """With `brief`, only what the terminal shows."""
        exhibits = cls(results)
        exhibits.add(f"exhibits/{results.document['kind']}.j2", brief=brief)
        return exhibits

    @property
    def simulated(self) -> bool:
        return bool(self.results.document["synthetic"])

    @property
    def context(self) -> dict[str, Any]:
        return {"study": self.results.document, "analyses": analyses_of(self.results)}

    def add(self, template: str, **more: Any) -> None:
        """Run a template, which describes exhibits by calling the functions given to it."""
        figures = {"forest": self._figure(Forest), "curves": self._figure(Curves), "contours": self._figure(Contours)}
        builders: dict[str, Any] = {"table": self._table, "text": self._text, "value": self._value, **figures}
        context = self.context
        builders["find"] = lambda name: find_record(context["analyses"], shlex.split(name))
        environment().get_template(template).render(**context, **builders, **more)
        self.tables = {name: table for name, table in self.tables.items() if table.rows}
        self.figures = {name: figure for name, figure in self.figures.items() if figure}

    def _labelled(self, text: str) -> str:
        return f"{SIMULATED}. {printable(text)}" if self.simulated else printable(text)

    def _table(self, name: str, caption: str, *headings: object, panel_width: int = 12) -> Table:
        columns = [printable(heading) for heading in headings]
        # In the header too, which repeats on every page and goes wherever the table is pasted.
        columns[0] += " (simulated)" * self.simulated
        self.tables[name] = Table(name, self._labelled(caption), columns, self.simulated, panel_width=panel_width)
        return self.tables[name]

    def _figure(self, kind: type[Figure]) -> Callable[..., Figure]:
        def describe(name: str, caption: str, alt: str, x_label: str, y_label: str = "", **options: Any) -> Figure:
            texts = self._labelled(caption), self._labelled(alt), printable(x_label), printable(y_label)
            self.figures[name] = kind(name, *texts, self.simulated, **options)
            return self.figures[name]

        return describe

    def _text(self, name: str, lead: str = "", *, caller: Callable[[], str], finding: bool = False) -> str:
        """Add a paragraph. A `finding` says that its cases are simulated, in case it is copied out alone."""
        if body := printable(caller()):
            self.texts[name].append(Paragraph(self._labelled(lead).strip() if finding else printable(lead), body))
        return ""

    def _value(self, name: str, value: object) -> None:
        self.texts[name] = [Paragraph("", printable(value))]
