"""Each file format, as numbered rows of text or as ready columns."""

import csv
import datetime
import hashlib
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from analysis import limits
from analysis.cases.columns import TEXT, Column, Origin, Sheet
from analysis.cases.layout import HEADER_SEARCH, Needs, Row, assemble, find_header, refuse_size, sheet_of
from analysis.cases.numbers import decimal_mark
from analysis.errors import InputError, quoted, suggest
from analysis.study.text import decode, fold, read_bytes

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_FRAMES = {".dta": "Stata", ".sav": "SPSS", ".zsav": "SPSS", ".parquet": "Parquet", ".pq": "Parquet"}
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_sheet(path: Path, name: str, needs: Needs, sheet: str | None = None) -> Sheet:
    """Read a case file, which messages call `name`."""
    content = read_bytes(path, limits.FILE_BYTES)
    digest, suffix = hashlib.sha256(content).hexdigest(), path.suffix.lower()
    if not content:
        raise InputError(f"{name}: the file is empty. It needs a header row and at least one case.")
    if suffix in _WORKBOOKS:
        result = _read_workbook(content, name, needs, sheet)
    elif sheet is not None:
        raise InputError(f"{name}: only a workbook has sheets. Remove `sheet` from the study file.")
    elif suffix in _FRAMES:
        result = _read_frame(path, name, needs, _FRAMES[suffix])
    else:
        refuse_size(name, rows=content.count(b"\n") - 1)
        text = decode(content, name)
        del content
        result = _read_delimited(text, name, needs)
    if not result.rows:
        raise InputError(f"{name}: there is a header but no row under it, so there are no cases. Check the export.")
    result.sha256 = digest
    return result


def _delimited_rows(text: str, delimiter: str, name: str, strict: bool = True) -> Iterator[Row]:
    # Strict, since a quote that is never closed would otherwise swallow the rows after it.
    lines = (line[0] for line in _LINE.finditer(text))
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


def _read_delimited(text: str, name: str, needs: Needs) -> Sheet:
    if "\0" in text[:10_000]:
        raise InputError(f"{name}: this is not a text file. Give it its format's ending, such as .xlsx or .dta.")
    csv.field_size_limit(limits.FILE_BYTES)
    top = text[:2_000_000]
    openings = {mark: list(islice(_delimited_rows(top, mark, name, False), HEADER_SEARCH)) for mark in ",;\t|"}
    delimiter = max(openings, key=lambda mark: find_header(openings[mark], needs)[1])
    # Between commas, a comma in one column says nothing of another: "1,2" may be a list.
    decimal = "" if delimiter == "," else decimal_mark(cell for _, row in openings[delimiter] for cell in row)
    origin = Origin(name, np.empty(0, int), "line", decimal or ("?" if delimiter == ";" else ""))
    return assemble(_delimited_rows(text, delimiter, name), origin, needs)


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    return str(cell)


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    """A cell merged down several rows shows its value in all of them, though only the first stores it."""
    repeats: dict[int, list[int]] = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            repeats[row].append(left - sheet.start[1])
    above: list[str] = []
    for index, cells in enumerate(sheet.iter_rows()):
        texts = [cell if isinstance(cell, str) else _cell_text(cell) for cell in cells]
        for column in repeats.get(index, ()) if any(texts) else ():
            if 0 <= column < len(above):
                texts[column] = above[column]
        above = texts if any(texts) else above
        yield index + 1, texts


def _read_workbook(content: bytes, name: str, needs: Needs, wanted: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    def rows_of(title: str) -> Iterator[Row]:
        sheet = book.get_sheet_by_name(title, load_merged_cells=not name.lower().endswith(".ods"))
        refuse_size(name, sheet.height - 1, sheet.width)
        return _sheet_rows(sheet) if sheet.start else iter(())

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            if unpacked > limits.FILE_BYTES:
                raise InputError(
                    f"{name}: unpacked, it is past the limit of {limits.FILE_BYTES:,} bytes. Save it as CSV."
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = book.sheet_names
        if wanted is not None:
            titles = [title for title in titles if fold(title) == fold(wanted)]
            if not titles:
                raise InputError(f"{name}: there is no sheet {wanted!r}. {suggest(wanted, book.sheet_names)}")
        elif len(titles) > 1:
            found = {title: find_header(list(islice(rows_of(title), HEADER_SEARCH)), needs)[1][0] for title in titles}
            titles = [title for title in titles if found[title] == max(found.values())]
            if len(titles) > 1:
                raise InputError(
                    f"{name}: the cases could be on any of the sheets {quoted(titles)}. Name one as `sheet`."
                )
        return assemble(rows_of(titles[0]), Origin(name, np.empty(0, int), "row"), needs)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name}: this cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _load_frame(path: Path, name: str, kind: str) -> tuple[Any, dict[str, dict[Any, str]]]:
    """The file's data frame, and each column's value labels."""
    import pandas as pd

    if kind == "Parquet":
        from pyarrow import parquet

        shape = parquet.read_metadata(path)
        refuse_size(name, shape.num_rows, shape.num_columns)
        return parquet.read_table(path).to_pandas(ignore_metadata=True, integer_object_nulls=True), {}
    if kind == "SPSS":
        import pyreadstat

        frame, about = pyreadstat.read_sav(path, row_limit=limits.ROWS + 1)
        return frame, about.variable_value_labels
    # Labels are applied here, because pandas refuses two codes with one label.
    with pd.read_stata(path, iterator=True, convert_categoricals=False) as reader:
        frame, labels = reader.read(), reader.value_labels()
        return frame, {column: labels.get(key, {}) for column, key in zip(frame, reader._lbllist, strict=True)}


def _read_frame(path: Path, name: str, needs: Needs, kind: str) -> Sheet:
    try:
        frame, labels = _load_frame(path, name, kind)
    except ImportError:
        package = "pyarrow" if kind == "Parquet" else "pyreadstat"
        raise InputError(f"{name}: reading {kind} needs another package. Run: pip install {package}") from None
    except InputError:
        raise
    except Exception as error:  # each engine has errors of its own for a damaged file
        raise InputError(f"{name}: this cannot be read as a {kind} file ({error}). Export it again.") from None
    refuse_size(name, *frame.shape)
    origin = Origin(name, np.arange(1, len(frame) + 1), "row")

    def column(position: int) -> Column:
        series = frame.iloc[:, position]
        try:
            codes, distinct = series.factorize()
        except TypeError:  # cells that hold lists
            codes, distinct = series.astype(str).factorize()
        named = labels.get(series.name, {})
        cells = distinct.to_numpy() if distinct.dtype == np.float32 else distinct.tolist()
        values = np.array([named.get(cell) or _cell_text(cell) for cell in cells] + [""], TEXT)
        return Column(str(series.name).strip(), values, (codes % len(values)).astype(np.int32), origin)

    header = [str(label) for label in frame.columns]
    return sheet_of(origin, header, {position: column(position) for position in needs.positions(header)})
