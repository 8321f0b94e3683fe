"""Exhibits as raw HTML, Typst and WordprocessingML, through `templates/formats`.

Users' text reaches a page only through the `literal` filter. It escapes every character that HTML, Typst,
Markdown or a Quarto shortcode could act on.
"""

import re
import textwrap
from functools import cache
from typing import Any

from jinja2 import Environment

from analysis.report.exhibits.wording import environment
from analysis.report.tables.model import Cell, Table, printable

SUFFIXES = {"html": "html", "pdf": "typ", "docx": "xml"}
_WORD_TEXT_WIDTH, _WORD_CHARACTER, _WORD_CELL_MARGINS = 9_000, 95, 200  # in twentieths of a point


def html_literal(text: str) -> str:
    return re.sub(r'[&<>"{}`|]', lambda match: f"&#{ord(match[0])};", printable(text))


def typst_literal(text: str) -> str:
    return '"' + re.sub(r'[\\"{}`<>|]', lambda match: f"\\u{{{ord(match[0]):x}}}", printable(text)) + '"'


def padding(cell: Cell, most_decimals: int) -> float:
    """The digit widths to leave after a number, so that its decimal point lines up with its column's."""
    if cell.decimals is None:
        return 0
    return most_decimals - cell.decimals + (0.5 if most_decimals and not cell.decimals else 0)


def heading_lines(heading: str, dense: bool) -> list[str]:
    """A heading broken early. Typst would otherwise widen its column at the cost of the labels'."""
    width = 9 if dense else max(14, len(heading) // 2 + 3) if len(heading) < 30 else 18
    return textwrap.wrap(heading, width, break_long_words=False, break_on_hyphens=False) or [""]


def word_widths(table: Table, panel: list[int]) -> list[int]:
    """Each column gets what its numbers and its longest word need, and labels share what is left."""

    def texts(column: int) -> list[str]:
        cells = (line for row in table.rows for line in (row[column], row[column].below) if line)
        return [cell.text.replace(" ", "_") if cell.numbers else cell.text for cell in cells]

    def width(lines: list[str]) -> int:
        return _WORD_CELL_MARGINS + _WORD_CHARACTER * max(map(len, lines), default=1)

    least = [
        width([word[:24] for text in (f"{table.headings[i]}_", *texts(i)) for word in text.split()]) for i in panel
    ]
    wanted = [
        max(0, width([*texts(i), *heading_lines(table.headings[i], False)]) - n)
        for i, n in zip(panel, least, strict=True)
    ]
    spare = min(1, max(0, _WORD_TEXT_WIDTH - sum(least)) / max(1, sum(wanted)))
    shrink = min(1, _WORD_TEXT_WIDTH / sum(least))
    return [int(shrink * needed + spare * more) for needed, more in zip(least, wanted, strict=True)]


@cache
def _environment(suffix: str) -> Environment:
    jinja = environment().overlay()
    jinja.filters = jinja.filters | {"literal": typst_literal if suffix == "typ" else html_literal}
    return jinja


def markup(template: str, suffix: str, **context: Any) -> str:
    if isinstance(table := context.get("table"), Table):
        columns = range(len(table.headings))
        context["layout"] = [table.is_numeric(i) for i in columns], [table.most_decimals(i) for i in columns]
    return (
        _environment(suffix)
        .get_template(f"formats/{template}.{suffix}.j2")
        .render(padding=padding, heading_lines=heading_lines, word_widths=word_widths, **context)
    )
