"""Tables as CSV files and as a workbook: numbers as numbers, and labels as text."""

import csv
import datetime
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from analysis.report.tables.model import NONE, Cell, Table

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


class Number(str):
    """A number's digits as the report prints them."""


def _fields(cell: Cell) -> dict[str, str]:
    """By the suffix of their heading. A bound such as <0.001 stays text, since as a number it would be false."""
    own = [Number(text) if _NUMBER.fullmatch(text) else text for text in cell.numbers] or [cell.unmarked]
    fields = dict(zip(cell.suffixes, own, strict=True))
    below = _fields(cell.below) if cell.below else {}
    if fields.keys() & below.keys():
        raise ValueError(f"the line under {cell} needs a name")
    return {suffix: text for suffix, text in (fields | below).items() if text != NONE}


def _mark(table: Table, cell: Cell) -> str:
    """In words, since a download has no bold and may lose its notes."""
    return " ".join(filter(None, [table.marks.get(cell.mark), table.bold_means * cell.strong]))


def _flat(table: Table) -> Iterator[list[str]]:
    """The header and the rows, with one value in each field, and then a column for each that has marks."""
    rows = [(group.title or "", row, list(map(_fields, row))) for group in table.groups for row in group.rows]
    names = table.download_headings or table.headings
    columns = [
        (column, suffix)
        for column in range(len(names))
        for suffix in dict.fromkeys(suffix for _, _, fields in rows for suffix in fields[column]) or [""]
    ]
    marked = [column for column in range(len(names)) if any(_mark(table, row[column]) for row in table.rows)]
    grouped = any(title for title, _, _ in rows)
    header = ["Section"] * grouped + [names[column] + suffix for column, suffix in columns] + ["Data"] * table.simulated
    yield header + [f"{names[column]} (mark)" for column in marked]
    for title, row, fields in rows:
        values = [title] * grouped + [fields[column].get(suffix, "") for column, suffix in columns]
        yield values + ["simulated cases"] * table.simulated + [_mark(table, row[column]) for column in marked]


def write_csv(table: Table, path: Path) -> None:
    """One rectangle. Its last columns say in every row what the table is, so that any row can be taken out alone."""

    def defused(text: str) -> str:
        """A spreadsheet would run a field that begins like a formula. An apostrophe marks it as text."""
        return f"'{text}" if text[:1] in ("=", "+", "-", "@") and not _NUMBER.fullmatch(text) else text

    buffer = io.StringIO()
    header, *rows = _flat(table)
    about = {"Table": table.caption, "Outcome": table.origin.outcome, "Source": table.origin.source}
    about |= {"Notes": " ".join(table.notes)} if table.notes else {}
    lines = [[*header, *about], *([*row, *about.values()] for row in rows)]
    csv.writer(buffer).writerows(map(defused, line) for line in lines)
    # Without the byte-order mark, Excel reads the file as Windows-1252.
    path.write_bytes(buffer.getvalue().encode("utf-8-sig"))


def write_workbook(
    tables: dict[str, Table], title: str, path: Path, opening: Sequence[str] = (), keyword: str = ""
) -> None:
    """One sheet for each table, named by its label in the report, after a sheet of contents and any `opening` words."""
    import xlsxwriter

    # Saved here, because xlsxwriter would disguise a full disk as an error of its own.
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": title, "keywords": keyword, "created": datetime.datetime(2000, 1, 1)})
        bold, heading = (
            book.add_format({"bold": True}),
            book.add_format({"bold": True, "bottom": 1, "text_wrap": True}),
        )
        contents = book.add_worksheet("Contents")
        contents.write_string(0, 0, title, bold)
        contents.set_column(0, 0, 16)
        contents.set_column(1, 1, 100)
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for line, text in enumerate(opening, len(tables) + 3):
            contents.merge_range(line, 0, line, 1, "", wrapped)
            contents.write_string(line, 0, text, wrapped)
            contents.set_row(line, 15 * (len(text) // 100 + 1))
        for line, (label, table) in enumerate(tables.items(), 2):
            contents.write_url(line, 0, f"internal:'{label}'!A1", string=label)
            contents.write_string(line, 1, table.caption)
            sheet, rows = book.add_worksheet(label), list(_flat(table))
            sheet.write_string(0, 0, f"{label}. {table.caption}", bold)
            sheet.write_string(1, 0, table.origin.line)
            for column in range(len(rows[0])):
                sheet.set_column(column, column, min(50, max(14, *(len(row[column]) + 2 for row in rows[1:]))))
            for index, row in enumerate(rows, 2):
                for column, text in enumerate(row):
                    if isinstance(text, Number):
                        sheet.write_number(index, column, float(text))
                    elif text:
                        sheet.write_string(index, column, text, heading if index == 2 else None)
            for index, note in enumerate(table.notes, len(rows) + 3):
                sheet.write_string(index, 0, note)
    path.write_bytes(content.getvalue())
