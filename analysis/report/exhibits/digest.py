"""The first page and the main tables, for a terminal or a notebook, as `templates/terminal.j2` lists them."""

from collections.abc import Iterator

from analysis.report.exhibits.build import analyses_in, exhibits_of
from analysis.report.exhibits.collection import Paragraph
from analysis.report.exhibits.wording import environment
from analysis.report.tables.model import Table, printable
from analysis.results.document import Results


def digest(results: Results, tables: bool) -> Iterator[str | Table | Paragraph]:
    """A string is a heading."""
    exhibits, template = exhibits_of(results, main_only=True), environment().get_template("terminal.j2")
    for line in template.render(
        study=results.typed, analyses=analyses_in(results), tables=tables, line=printable
    ).splitlines():
        kind, _, name = line.partition(" ")
        if kind == "heading":
            yield name
        elif kind == "table" and name in exhibits.tables:
            yield exhibits.tables[name]
        elif kind == "text":
            yield from exhibits.texts.get(name, [])
