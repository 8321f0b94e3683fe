"""Spreadsheets: choosing the sheet, and its cells as text."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from analysis import limits
from analysis.cases.read.cells import cell_text
from analysis.cases.read.columns import Origin, Sheet
from analysis.cases.read.layout import HEADER_SEARCH, Needs, Row, assemble, find_header, refuse_size
from analysis.cases.read.sheet_markup import Markup, read_markup
from analysis.errors import InputError, quoted, suggest
from analysis.study.text import fold

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# The name of the stream in which Office wraps a workbook that has a password.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(content: bytes, name: str, needs: Needs, wanted: str | None) -> Sheet:
    if not content.startswith((b"PK", b"\xd0\xcf")) and b"\0" not in content[:1_000]:
        raise InputError(
            f"{name}: this is text, and not a workbook. If it is a table with commas or tabs, rename it to end in "
            ".csv. Otherwise open it in a spreadsheet program, and save it as .xlsx."
        )
    try:
        return _read(content, name, needs, wanted)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a damaged file can make calamine panic, which is not an Exception
        if isinstance(error, PasswordError) or _ENCRYPTED in content:
            raise InputError(
                f"{name}: this workbook has a password. Open it in a spreadsheet program, and save a copy without one."
            ) from None
        raise InputError(
            f"{name}: this cannot be read as a workbook ({str(error)[:200]}). Save it again as .xlsx or CSV."
        ) from None


def _read(content: bytes, name: str, needs: Needs, wanted: str | None) -> Sheet:
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if archive and sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
        raise InputError(f"{name}: unpacked, it is past the limit of {limits.FILE_BYTES:,} bytes. Save it as CSV.")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    title = _chosen_sheet(book, name, needs, wanted)
    # Only OpenDocument keeps its merged cells from calamine.
    sheet = book.get_sheet_by_name(title, load_merged_cells=not (archive and "content.xml" in archive.namelist()))
    refuse_size(name, sheet.height - 1, sheet.width)
    markup = read_markup(archive, title) if archive else Markup(readable=False)
    merged = sheet.merged_cell_ranges if markup.merged is None else markup.merged
    rows = _rows(sheet, markup, merged, needs.decimal)
    table = assemble(rows, Origin(name, np.empty(0, int), "row"), needs, sheet.height)
    table.title = title if len(book.sheet_names) > 1 else None
    table.hidden = int(np.isin(table.origin.lines - 1, markup.hidden_rows).sum())
    table.unchecked = not markup.readable
    return table


def _chosen_sheet(book: Any, name: str, needs: Needs, wanted: str | None) -> str:
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    titles = [about.name for about in sheets]
    if wanted is not None:
        if not (named := [title for title in titles if fold(title) == fold(wanted)]):
            raise InputError(f"{name}: there is no sheet {wanted!r}. {suggest(wanted, titles)}")
        return named[0]
    if len(titles) == 1:
        return titles[0]

    def columns_found(title: str) -> int:
        rows = _rows(book.get_sheet_by_name(title, load_merged_cells=False), Markup(), [], "")
        return find_header(list(islice(rows, HEADER_SEARCH)), needs)[1][0]

    found = {title: columns_found(title) for title in titles}
    best = [about for about in sheets if found[about.name] == max(found.values())]
    visible = [about.name for about in best if about.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise InputError(
            f"{name}: the sheet with the most of the study's columns, {best[0].name!r}, is hidden, and may be out of "
            f"date. Name the one that you mean as `sheet`. The sheets are {quoted(titles)}."
        )
    if len(visible) > 1:
        raise InputError(f"{name}: the cases could be on any of the sheets {quoted(visible)}. Name one as `sheet`.")
    return visible[0]


def _rows(sheet: Any, markup: Markup, merged: list[Any], decimal: str) -> Iterator[Row]:
    """A cell merged down several rows shows its value in all of them, though only the first stores it."""
    if not sheet.start:
        return
    repeats: dict[int, list[int]] = defaultdict(list)
    for (top, left), (bottom, _) in merged:
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            repeats[row].append(left)
    # calamine gives every row from the top, but only the columns from the first to the last that hold something.
    before = [""] * sheet.start[1]
    after = [""] * (max((max(cells) for cells in markup.unread.values()), default=0) - sheet.end[1])
    below = [[""] * sheet.width] * (max(markup.unread, default=0) - sheet.end[0])
    above: list[str] = []
    as_text = _with_decimal_comma if decimal == "," else cell_text
    for index, cells in enumerate(chain(sheet.iter_rows(preserve_errors=True), below)):
        texts = [cell if isinstance(cell, str) else as_text(cell) for cell in cells]
        if before or after:
            texts = before + texts + after
        for column, text in markup.unread[index].items() if index in markup.unread else ():
            texts[column] = text
        for column in repeats.get(index, ()) if any(texts) else ():
            if column < len(above):
                texts[column] = above[column]
        above = texts if any(texts) else above
        yield index + 1, texts


def _with_decimal_comma(cell: Any) -> str:
    """So that a stored number reads rightly in a study whose decimal mark is the comma."""
    return cell_text(cell).replace(".", ",") if isinstance(cell, float) else cell_text(cell)
