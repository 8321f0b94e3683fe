"""Files of typed columns (Stata, SPSS, SAS and Parquet), and DataFrames."""

import hashlib
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from analysis import limits
from analysis.cases.audit.identifiers import hashes, may_identify
from analysis.cases.audit.totals import TOTAL
from analysis.cases.read.cells import cell_text
from analysis.cases.read.columns import EXACT, TEXT, Array, Column, Fingerprints, Origin, Sheet
from analysis.cases.read.labels import with_labels
from analysis.cases.read.layout import HEADER_SEARCH, TOTAL_PROBLEM, Needs, refuse_size, sheet_of
from analysis.cases.read.stored_dates import SAS, SPSS, convert_dates
from analysis.errors import InputError
from analysis.study.text import fold, mend, tidy

FRAME_NAME = "the DataFrame"
Labels = dict[str, dict[Any, str]]  # column to code to label
# Given the bytes, whether to keep the file's own codes for missing values, such as Stata's .a, and `data.encoding`
Loader = Callable[[io.BytesIO, bool, str | None], tuple[Any, Labels]]
_READSTAT: dict[str, Any] = {"row_limit": limits.ROWS + 1, "disable_datetime_conversion": True}


def _stata(file: io.BytesIO, keep_codes: bool, encoding: str | None) -> tuple[Any, Labels]:
    import pandas as pd

    # Labels are applied here, because pandas refuses two codes with one label.
    options = {"convert_categoricals": False, "convert_missing": keep_codes, "convert_dates": not keep_codes}
    with pd.read_stata(file, iterator=True, **options) as reader:
        frame, labels = reader.read(), reader.value_labels()
        for name, shown_as in zip(list(frame), reader._fmtlist, strict=True):
            if keep_codes:
                frame[name] = frame[name].mask(frame[name].astype(str) == ".")
            elif shown_as.startswith("%ty"):
                frame[name] = frame[name].dt.year
        return frame, {column: labels.get(key, {}) for column, key in zip(frame, reader._lbllist, strict=True)}


def _spss(file: io.BytesIO, keep_codes: bool, encoding: str | None) -> tuple[Any, Labels]:
    import pyreadstat

    frame, about = pyreadstat.read_sav(file, user_missing=keep_codes, encoding=encoding, **_READSTAT)
    convert_dates(frame, about.original_variable_types, SPSS)
    return frame, about.variable_value_labels


def _sas(file: io.BytesIO, keep_codes: bool, encoding: str | None) -> tuple[Any, Labels]:
    import pyreadstat

    frame, about = pyreadstat.read_sas7bdat(file, user_missing=keep_codes, encoding=encoding, **_READSTAT)
    convert_dates(frame, about.original_variable_types, SAS)
    return frame, {}


def _sas_transport(file: io.BytesIO, keep_codes: bool, encoding: str | None) -> tuple[Any, Labels]:
    import pyreadstat

    # The format records no encoding. Latin-1 takes any byte, and `mend` puts UTF-8 and Windows-1252 right.
    frame, about = pyreadstat.read_xport(file, encoding=encoding or "iso-8859-1", **_READSTAT)
    convert_dates(frame, about.original_variable_types, SAS)
    return frame, {}


def _parquet(file: io.BytesIO, keep_codes: bool, encoding: str | None) -> tuple[Any, Labels]:
    from pyarrow import parquet

    shape = parquet.read_metadata(file)
    refuse_size("the Parquet file", shape.num_rows, shape.num_columns)
    # In nanoseconds, 9999-12-31 would wrap round to 1816.
    table = parquet.read_table(file, coerce_int96_timestamp_unit="us")
    frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return frame.drop(columns="__index_level_0__", errors="ignore"), {}


@dataclass(frozen=True)
class _Format:
    name: str
    package: str
    load: Loader


_SPSS, _PARQUET = _Format("SPSS", "pyreadstat", _spss), _Format("Parquet", "pyarrow", _parquet)
FORMATS = {
    ".dta": _Format("Stata", "pandas", _stata),
    ".sav": _SPSS,
    ".zsav": _SPSS,
    ".sas7bdat": _Format("SAS", "pyreadstat", _sas),
    ".xpt": _Format("SAS transport", "pyreadstat", _sas_transport),
    ".parquet": _PARQUET,
    ".pq": _PARQUET,
}


def read_statistical(content: bytes, name: str, needs: Needs, suffix: str, encoding: str | None) -> Sheet:
    kind = FORMATS[suffix]
    try:
        with warnings.catch_warnings(action="ignore", category=UnicodeWarning):  # `mend` sees to those
            frame, labels = kind.load(io.BytesIO(content), False, encoding)
            # Where a study gives blanks a meaning, a value that the file calls missing must not pass for one.
            with_codes = kind.load(io.BytesIO(content), True, encoding)[0] if "" in needs.values else None
            coded = None if with_codes is None else with_codes.notna() & frame.isna()
        return _sheet(frame, name, needs, labels, coded)
    except ImportError:
        raise InputError(
            f"{name}: reading {kind.name} needs another package. Run: pip install {kind.package}"
        ) from None
    except InputError:
        raise
    except Exception as error:  # each engine has errors of its own for a damaged file
        raise InputError(
            f"{name}: this cannot be read as a {kind.name} file ({str(error)[:200]}). Export it again."
        ) from None


def read_frame(frame: Any, needs: Needs) -> Sheet:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"`cases` must be a pandas DataFrame, not a {type(frame).__name__}. Convert it first.")
    if frame.columns.nlevels > 1:
        raise InputError(f"{FRAME_NAME} has several levels of column names. Flatten them to one.")
    if frame.empty:
        raise InputError(f"{FRAME_NAME} is empty, so there are no cases.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    try:
        sheet = _sheet(frame, FRAME_NAME, needs, {}, None)
        # The hash of the file that a reviewer would be sent.
        sheet.sha256 = hashlib.sha256(frame.to_csv(index=False, lineterminator="\n").encode()).hexdigest()
    except UnicodeError as error:
        raise InputError(f"{FRAME_NAME} holds text that was not decoded ({error}). Read its file again.") from None
    return sheet


def _sheet(frame: Any, name: str, needs: Needs, labels: Labels, coded_missing: Any) -> Sheet:
    refuse_size(name, *frame.shape)
    origin, header = Origin(name, np.arange(1, len(frame) + 1), "row"), [mend(str(label)) for label in frame.columns]
    if not needs.counts:
        _refuse_closing_totals(frame, origin, needs)
    openings = [list(map(cell_text, series.dropna())) for _, series in frame.head(HEADER_SEARCH).items()]
    columns = {}
    for position in needs.widened(header, openings, len(frame)).positions(header):
        series = frame.iloc[:, position]
        column = _column(series, tidy(header[position]), origin)
        if coded_missing is not None:
            rows = np.where(coded_missing.iloc[:, position], -1, np.arange(len(frame)))
            column = column.taken(rows, origin)
        label_of = {cell_text(code): mend(str(label)) for code, label in labels.get(series.name, {}).items()}
        columns[position] = with_labels(column, label_of) if label_of else column
    sheet = sheet_of(origin, header, columns)
    sheet.fingerprints = _fingerprints(frame, header, openings)
    return sheet


def _refuse_closing_totals(frame: Any, origin: Origin, needs: Needs) -> None:
    cells = (pair for row in range(len(frame))[-1:] for pair in frame.iloc[row].dropna().items())
    name, lead = next(((name, cell) for name, cell in cells if str(cell).strip()), ("", ""))
    if TOTAL.fullmatch(key := fold(str(lead))) and key not in needs.values:
        raise InputError(f"{origin.place(len(frame) - 1)}, column {name!r}: {lead!r} {TOTAL_PROBLEM}")


def _factorized(series: Any) -> tuple[Any, Any]:
    try:
        return series.factorize()
    except (TypeError, NotImplementedError):  # cells that hold lists
        return series.astype(str).factorize()


def _column(series: Any, name: str, origin: Origin) -> Column:
    codes, distinct = _factorized(series)
    narrow = str(distinct.dtype).lower().startswith("float32")
    cells = distinct.to_numpy(np.float32) if narrow else distinct.tolist()
    values = np.array([mend(cell_text(cell)) for cell in cells] + [""], TEXT)
    typed = not any(isinstance(cell, str | bytes) for cell in cells)
    return Column(name, values, (codes % len(values)).astype(np.int32), replace(origin, decimal=EXACT * typed))


def _fingerprints(frame: Any, header: list[str], openings: list[list[str]]) -> Fingerprints | None:
    identifiers = {}
    for position, name in enumerate(header):
        series = frame.iloc[:, position]
        if may_identify(name, openings[position]):
            # A whole number must hash alike in a file where a gap has made its column one of floats.
            as_text = cell_text if series.dtype.kind == "f" else str
            identifiers[tidy(name)] = hashes(list(map(as_text, series.to_numpy(object)))) * series.notna().to_numpy()
    return Fingerprints(cache(lambda: _row_hashes(frame, header)), identifiers) if identifiers else None


def _row_hashes(frame: Any, header: list[str]) -> Array:
    import pandas as pd

    rows = np.zeros(len(frame), np.uint64)
    # pandas calls a saved index "Unnamed: 0", and it would make every row differ.
    named = [position for position, name in enumerate(header) if not name.startswith("Unnamed: ")]
    for position in sorted(named, key=lambda position: fold(header[position])):
        codes, distinct = _factorized(frame.iloc[:, position])
        cells = np.append(hashes(list(map(cell_text, distinct.tolist()))), 0)[codes]
        rows = pd.util.hash_array(rows ^ cells.view(np.uint64))
    return rows.view(np.int64)
