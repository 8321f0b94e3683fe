"""Rows of made-up cases, saved in each format that the manual lists."""

import gzip
import struct
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pandas as pd
import pyreadstat
import xlwt
from support import csv_text

_OFFICE = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def ods_cell(cell):
    if isinstance(cell, bytes):
        return cell.decode()
    kind = '"string"' if isinstance(cell, str) else f'"float" office:value="{cell}"'
    return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(cell))}</text:p></table:table-cell>"


def ods(path, rows, hidden=()):
    """A cell given as bytes is its own XML."""
    body = "".join(
        "<table:table-row" + ' table:visibility="filter"' * (index in hidden) + ">"
        f"{''.join(map(ods_cell, row))}</table:table-row>"
        for index, row in enumerate(rows)
    )
    spaces = " ".join(f'xmlns:{name}="{_OFFICE}:{name}:1.0"' for name in ("office", "table", "text", "calcext"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Cases">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    zipped(path, {"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})


def xlsb(path, rows):
    """The fewest records of [MS-XLSB] that make a workbook."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(string):
        return struct.pack("<I", len(string)) + string.encode("utf-16-le")

    def cell(column, value):
        kind, body = (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
        return record(kind, struct.pack("<II", column, 0) + body)

    cells = b"".join(
        record(0, struct.pack("<I", index) + bytes(13)) + b"".join(cell(*pair) for pair in enumerate(row))
        for index, row in enumerate(rows)
    )
    size = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    sheets = record(143) + record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Cases")) + record(144)

    def link(target, kind):
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        return f'<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>'

    members = {
        "_rels/.rels": link("xl/workbook.bin", "officeDocument"),
        "xl/workbook.bin": record(131) + sheets + record(157, bytes(26)) + record(132),
        "xl/_rels/workbook.bin.rels": link("worksheets/sheet1.bin", "worksheet"),
        "xl/worksheets/sheet1.bin": record(129) + size + record(145) + cells + record(146) + record(130),
    }
    zipped(path, members)


def xls(path, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cases")
    for index, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(index, column, value)
    book.save(path)


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


WRITERS = {
    "csv": lambda path, rows: path.write_text(csv_text(rows), "utf-8"),
    "csv.gz": lambda path, rows: path.write_bytes(gzip.compress(csv_text(rows).encode(), mtime=0)),
    "zip": lambda path, rows: zipped(path, {"a/cases.csv": csv_text(rows), "README.txt": "Hi", "__MACOSX/._a.csv": ""}),
    "xlsx": lambda path, rows: workbook({"Cases": rows}).save(path),
    "xlsm": lambda path, rows: workbook({"Cases": rows}).save(path),
    "xlsb": xlsb,
    "xls": xls,
    "ods": ods,
    "dta": lambda path, rows: frame(rows).to_stata(path, version=118, write_index=False),
    "dta.gz": lambda path, rows: frame(rows).to_stata(path, version=114, write_index=False),
    "sav": lambda path, rows: pyreadstat.write_sav(frame(rows), path),
    "zsav": lambda path, rows: pyreadstat.write_sav(frame(rows), path, compress=True),
    "sas7bdat": lambda path, rows: pyreadstat.write_sas7bdat(frame(rows), path),
    "xpt": lambda path, rows: pyreadstat.write_xport(frame(rows), path),
    "parquet": lambda path, rows: frame(rows).to_parquet(path),
    "pq": lambda path, rows: frame(rows).to_parquet(path),
}
