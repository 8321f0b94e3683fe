"""Text files whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from analysis import limits
from analysis.cases.audit.identifiers import hashes
from analysis.cases.read import bulk
from analysis.cases.read.columns import TEXT, Column, Fingerprints, Origin, Sheet
from analysis.cases.read.layout import HEADER_SEARCH, Layout, Needs, Row, assemble, find_header, refuse_size, sheet_of
from analysis.cases.read.numbers import decimal_mark
from analysis.errors import InputError
from analysis.study.text import mend, tidy
from analysis.system.cores import map_in_parallel

_BLOCK, _OPENING = 1_000_000, 2_000_000
# A smaller file is read row by row in less time than pandas takes to import.
_WORTH_PANDAS = 4_000_000
_MOST_THREADS = 4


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
    top = text[:_OPENING]
    openings = {mark: list(islice(_rows(top, mark, name, False), HEADER_SEARCH)) for mark in ",;\t|"}
    delimiter = max(openings, key=lambda mark: find_header(openings[mark], needs)[1])
    # Between commas, a comma in one column says nothing of another: "1,2" may be a list.
    decimal = "" if delimiter == "," else decimal_mark(cell for _, row in openings[delimiter] for cell in row)
    origin = Origin(name, np.empty(0, int), "line", decimal or ("?" if delimiter == ";" else ""))

    size = text.count("\n") or text.count("\r")

    def row_by_row() -> Sheet:
        return assemble(_rows(text, delimiter, name), origin, needs, size)

    in_bulk = len(text) > _WORTH_PANDAS and _read_in_bulk(text, delimiter, origin, needs, size, row_by_row)
    return in_bulk or row_by_row()


def _read_in_bulk(
    text: str, delimiter: str, origin: Origin, needs: Needs, size: int, row_by_row: Callable[[], Sheet]
) -> Sheet | None:
    """The sheet that `row_by_row` would give, or None if the file is not plain enough to be sure of that."""
    opening = list(islice(_rows(text[:_OPENING], delimiter, origin.file, False), HEADER_SEARCH + 1))
    if len(opening) <= HEADER_SEARCH:
        return None
    layout = Layout.of(opening[:HEADER_SEARCH], origin, needs, size)
    first_line, width = opening[layout.start + 1][0], len(layout.header)
    start = sum(map(len, islice(chain.from_iterable(_blocks(text[:_OPENING])), first_line - 1)))
    # Strictly, as they would be read with the rest.
    list(_rows(text[:start], delimiter, origin.file))
    # The first column shows which rows may be no cases.
    positions = sorted({0, *layout.positions, *layout.fingerprinting.names})
    spans = list(bulk.spans(text, start))
    blocks = map_in_parallel(lambda span: bulk.parse(text, span, delimiter, width, positions), spans, _MOST_THREADS)
    regular = [block for block in blocks if block]
    if len(regular) < len(blocks) or not layout.header[-1].strip():
        return None
    firsts = np.cumsum([first_line, *(block.line_count for block in regular)])
    for block in regular:
        is_odd = any(map(layout.body.may_be_no_case, bulk.as_text(block.values[0]).tolist()))
        if is_odd and not layout.body.takes_all(_rows(text[block.start : block.end], delimiter, origin.file)):
            return None
        # One at a time, since only in the whole file does a row have neighbours.
        if not all(layout.body.takes_all(_rows(row, delimiter, origin.file)) for row in block.sparse):
            return None
    lines = np.concatenate([block.lines + line for block, line in zip(regular, firsts, strict=False)])
    refuse_size(origin.file, len(lines))
    origin = replace(origin, lines=lines.astype(np.int32))
    columns, identifiers = {}, {}
    for at in positions:
        cells, codes = bulk.joined(regular, at)
        if name := layout.fingerprinting.names.get(at):
            identifiers[name] = hashes(cells)[codes]
        if at in layout.positions:
            mended = cells if "".join(cells).isascii() else list(map(mend, cells))
            columns[at] = Column(tidy(layout.header[at]), np.array(mended, TEXT), codes, origin)
    blank_lines = max(0, len(text[regular[-1].end :].splitlines()) - 1)
    sheet = sheet_of(origin, layout.header, columns, layout.start + blank_lines)
    if identifiers:
        sheet.fingerprints = Fingerprints(lambda: row_by_row().fingerprints.rows(), identifiers)  # type: ignore[union-attr]
    return sheet
