"""What a sheet's XML shows and calamine does not: hidden rows, and cells that would pass for empty."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, fromstring, iterparse

from analysis import limits
from analysis.cases.read.columns import UNSAVED_FORMULA

_EMPTY_FORMULA = re.compile(rb"(?:f>|/>)\s*(?:<(?:\w+:)?v(?: ?/>|></)|</(?:\w+:)?c>)")
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")


@dataclass
class Markup:
    """Rows and columns count from zero."""

    hidden_rows: list[int] = field(default_factory=list)
    unread: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))  # row, column, its text
    merged: list[Any] | None = None  # None where calamine has them
    readable: bool = True  # False for .xls and .xlsb, which are not XML


def read_markup(archive: zipfile.ZipFile, title: str) -> Markup:
    parts = archive.namelist()
    if "content.xml" in parts:
        return _of_open_document(archive, title)
    return _of_excel(archive, title) if "xl/workbook.xml" in parts else Markup(readable=False)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _of_excel(archive: zipfile.ZipFile, title: str) -> Markup:
    book = fromstring(archive.read("xl/workbook.xml"))
    link = next(_attributes(sheet)["id"] for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.get("Target", "") for one in links if one.get("Id") == link)
    part = target[1:] if target.startswith("/") else f"xl/{target}"
    # Libraries that cannot calculate ask for it to be done on opening, and some save a zero meanwhile.
    uncalculated = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
    xml, markup = archive.read(part), Markup()
    formulas = b"f>" in xml
    # Parsing is slow, and most sheets have nothing to find.
    if not (_HIDDEN.search(xml) or (formulas and (uncalculated or _EMPTY_FORMULA.search(xml)))):
        return markup
    del xml
    row, zeros, other_results = -1, [], False
    for _, element in iterparse(archive.open(part)):
        if _tag(element) != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in ("1", "true"):
            markup.hidden_rows.append(row)
        for cell in element:
            column = _column_index(cell.get("r", "")) if cell.get("r") else column + 1
            if cell.find("{*}f") is None or cell.find("{*}is") is not None:
                continue
            saved = cell.findtext("{*}v")
            if saved is None or (not saved and cell.get("t") != "str"):
                _note(markup, row, column, UNSAVED_FORMULA)
            elif saved == "0":
                zeros.append((row, column))
            else:
                other_results = True
        element.clear()
    for row, column in zeros if uncalculated and not other_results else ():
        _note(markup, row, column, UNSAVED_FORMULA)
    return markup


def _column_index(reference: str) -> int:
    index = 0
    for letter in reference.rstrip("0123456789").upper():
        index = 26 * index + ord(letter) - ord("A") + 1
    return index - 1


def _note(markup: Markup, row: int, column: int, text: str) -> None:
    if 0 <= row <= limits.ROWS and 0 <= column < limits.FILE_COLUMNS:
        markup.unread[row][column] = text


def _of_open_document(archive: zipfile.ZipFile, title: str) -> Markup:
    markup, row, inside = Markup(), 0, False
    markup.merged = []
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        if event == "start" and _tag(element) == "table":
            inside = _attributes(element).get("name") == title
        elif event == "end" and _tag(element) == "table-row":
            about = _attributes(element)
            rows = range(row, min(row + int(about.get("number-rows-repeated", 1)), limits.ROWS + 1))
            if inside:
                if about.get("visibility") in ("collapse", "filter"):
                    markup.hidden_rows += rows
                _note_open_cells(markup, element, rows)
                row = rows.stop
            element.clear()
    return markup


def _note_open_cells(markup: Markup, cells: Element, rows: range) -> None:
    column = 0
    for cell in cells:
        about, shown = _attributes(cell), "".join(cell.itertext()).strip()
        columns = range(column, min(column + int(about.get("number-columns-repeated", 1)), limits.FILE_COLUMNS))
        if (height := int(about.get("number-rows-spanned", 1))) > 1 and markup.merged is not None:
            markup.merged.append(((rows.start, column), (rows.start + height - 1, column)))
        failed = "error" in (value for name, value in cell.items() if name.endswith("value-type"))
        if failed or ("formula" in about and "value-type" not in about and not len(cell)):
            text = UNSAVED_FORMULA if not failed else shown if shown.startswith("#") else "#ERROR!"
            for row, place in ((row, place) for row in rows for place in columns):
                _note(markup, row, place, text)
        column = columns.stop
