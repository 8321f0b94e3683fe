"""From a file's bytes to its table, by the reader of its format."""

import gzip
import hashlib
import io
import zipfile
import zlib
from pathlib import Path, PurePath

from analysis import limits
from analysis.cases.read.columns import Sheet
from analysis.cases.read.delimited import read_delimited
from analysis.cases.read.frames import FORMATS, read_statistical
from analysis.cases.read.layout import Needs, refuse_size
from analysis.cases.read.workbooks import WORKBOOKS, read_workbook
from analysis.errors import InputError, quoted
from analysis.study.text import decode, read_bytes

_TABLES = {".csv", ".tsv", ".tab", ".psv", *WORKBOOKS, *FORMATS}
# How each format's files begin, for the file whose name says otherwise.
_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Rename it to end in .xls",
    b"\x1f\x8b": "compressed. Rename it to end in .gz",
    b"PAR1\x15": "a Parquet file. Rename it to end in .parquet",
    b"$FL2@": "an SPSS file. Rename it to end in .sav",
    b"$FL3@": "an SPSS file. Rename it to end in .zsav",
    b"<stata_dta>": "a Stata file. Rename it to end in .dta",
    b"HEADER RECORD*******LIB": "a SAS transport file. Rename it to end in .xpt",
    bytes(12) + b"\xc2\xea\x81\x60": "a SAS file. Rename it to end in .sas7bdat",
    b"%PDF-": "a PDF. Ask for the table as CSV or as a workbook",
    b"<!DOCTYPE html": "a web page, as a failed download often is. Download the file again, or save its table as CSV",
    b"version https://git-lfs": "a Git LFS pointer, and not the file itself. Run: git lfs pull",
}


def read_sheet(path: Path, name: str, needs: Needs, sheet: str | None = None, encoding: str | None = None) -> Sheet:
    """Read a case file, which messages call `name`."""
    content = read_bytes(path, limits.FILE_BYTES)
    digest, suffix = hashlib.sha256(content).hexdigest(), path.suffix.lower()
    if suffix in (".gz", ".zip"):
        content, suffix = _unpacked(content, path, name)
    if not content:
        raise InputError(f"{name}: the file is empty. It needs a header row and at least one case.")
    if suffix not in WORKBOOKS and suffix not in FORMATS:
        _refuse_misnamed(content, name)
    if suffix in WORKBOOKS:
        result = read_workbook(content, name, needs, sheet)
    elif sheet is not None:
        raise InputError(f"{name}: only a workbook has sheets. Remove `sheet` from the study file.")
    elif suffix in FORMATS:
        result = read_statistical(content, name, needs, suffix, encoding)
    else:
        refuse_size(name, rows=content.count(b"\n") - 1)
        text = decode(content, name, encoding)
        del content
        result = read_delimited(text, name, needs)
    if not result.rows:
        raise InputError(f"{name}: there is a header but no row under it, so there are no cases. Check the export.")
    result.sha256 = digest
    return result


def _unpacked(packed: bytes, path: Path, name: str) -> tuple[bytes, str]:
    """The file inside, and its ending. A header may lie about its size, so no more than the limit is ever read."""
    try:
        if path.suffix.lower() == ".gz":
            inner, stream = path.stem, gzip.open(io.BytesIO(packed))  # noqa: SIM115  (it is in memory)
        else:
            archive = zipfile.ZipFile(io.BytesIO(packed))
            inner = _only_table(archive.namelist(), name)
            stream = archive.open(inner)  # type: ignore[assignment]
        content = bytearray()
        while len(content) <= limits.FILE_BYTES and (block := stream.read(2**24)):
            content += block
    except InputError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: this cannot be unpacked ({error}). Download it again, or unpack it.") from None
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"{name}: unpacked, it is past the limit of {limits.FILE_BYTES:,} bytes. Use a smaller file.")
    return bytes(content), PurePath(inner).suffix.lower()


def _only_table(members: list[str], name: str) -> str:
    files = [member for member in members if not member.endswith("/") and not PurePath(member).name.startswith(".")]
    tables = [file for file in files if PurePath(file).suffix.lower() in _TABLES] or files
    if len(tables) != 1:
        raise InputError(
            f"{name}: an archive must hold one table, and this holds {quoted(tables) or 'none'}. "
            "Unpack it, and name the file, or list the files, that hold the cases."
        )
    return tables[0]


def _refuse_misnamed(content: bytes, name: str) -> None:
    kinds = (kind for start, kind in _SIGNATURES.items() if content[: len(start)].lower() == start.lower())
    kind = next(kinds, None)
    if content.startswith(b"PK\x03\x04"):
        kind = (
            "an Excel workbook. Rename it to end in .xlsx"
            if b"xl/workbook" in content
            else "an OpenDocument workbook. Rename it to end in .ods"
            if b"opendocument.spreadsheet" in content
            else "a zip archive. Rename it to end in .zip"
        )
    if kind:
        raise InputError(f"{name}: this is not a table in plain text, but {kind}.")
