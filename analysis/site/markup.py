"""Exhibits as raw HTML and raw Typst, through `templates/formats`.

Users' text reaches a page only through the `literal` filter. It escapes every character that HTML, Typst,
Markdown or a Quarto shortcode could act on.
"""

import re
import textwrap
from functools import cache
from typing import Any

from jinja2 import Environment

from analysis.exhibits.wording import environment
from analysis.tables.model import Cell, Table, printable

FORMATS = ("html", "typ")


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


@cache
def _environment(suffix: str) -> Environment:
    jinja = environment().overlay()
    jinja.filters = jinja.filters | {"literal": html_literal if suffix == "html" else typst_literal}
    return jinja


def markup(template: str, suffix: str, **context: Any) -> str:
    if isinstance(table := context.get("table"), Table):
        columns = range(len(table.headings))
        context["layout"] = [table.is_numeric(i) for i in columns], [table.most_decimals(i) for i in columns]
    return (
        _environment(suffix)
        .get_template(f"formats/{template}.{suffix}.j2")
        .render(padding=padding, heading_lines=heading_lines, **context)
    )
