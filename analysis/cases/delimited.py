"""Text files whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from analysis import limits
from analysis.cases.columns import Origin, Sheet
from analysis.cases.layout import HEADER_SEARCH, Needs, Row, assemble, find_header
from analysis.cases.numbers import decimal_mark
from analysis.errors import InputError

_BLOCK = 1_000_000


def _blocks(text: str) -> Iterator[io.StringIO]:
    """Whole lines, a block at a time, since a StringIO takes four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        start = end


def _rows(text: str, delimiter: str, name: str, strict: bool = True) -> Iterator[Row]:
    # Strict, since a quote that is never closed would otherwise swallow the rows after it.
    lines = chain.from_iterable(_blocks(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quotation mark is not closed, or text follows its closing ({error}). "
            'Double each quotation mark inside a cell, as in "5 ft 10"" tall".'
        ) from None


def read_delimited(text: str, name: str, needs: Needs) -> Sheet:
    if "\0" in text[:10_000]:
        raise InputError(
            f"{name}: this is not a text file, since it holds a NUL byte. "
            "Give it its format's ending, such as .xlsx or .dta. "
            "If it is UTF-16 with no byte-order mark, set `data.encoding` to utf-16-le."
        )
    csv.field_size_limit(limits.FILE_BYTES)
    top = text[:2_000_000]
    openings = {mark: list(islice(_rows(top, mark, name, False), HEADER_SEARCH)) for mark in ",;\t|"}
    delimiter = max(openings, key=lambda mark: find_header(openings[mark], needs)[1])
    # Between commas, a comma in one column says nothing of another: "1,2" may be a list.
    decimal = "" if delimiter == "," else decimal_mark(cell for _, row in openings[delimiter] for cell in row)
    origin = Origin(name, np.empty(0, int), "line", decimal or ("?" if delimiter == ";" else ""))
    return assemble(_rows(text, delimiter, name), origin, needs)
