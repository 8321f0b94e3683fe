"""Files as bytes and as text, and the rule by which two spellings are the same."""

import codecs
import re
import unicodedata
from pathlib import Path

import charset_normalizer

from analysis.errors import InputError

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad"))
_PLAIN_FORMS = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("’"): ord("'")}
# Three zeros could be a thousand, so they stay.
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,](?:00?|0000+)")


def tidy(text: str) -> str:
    """Without surrounding or doubled space. A whole number loses its `.0`, but `010` stays as typed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    text = " ".join(text.split())
    whole = _WHOLE_NUMBER.fullmatch(text) if text.endswith("0") else None
    return whole[1] if whole else text


def fold(text: str) -> str:
    """Column names and values match when these match. A full stop after a word does not count."""
    key = tidy(text if text.isascii() else text.translate(_PLAIN_FORMS)).casefold()
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def read_bytes(path: Path, most: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file. Name the file itself.")
        if (size := path.stat().st_size) > most:
            raise InputError(f"{path}: its {size:,} bytes are past the limit of {most:,}. Use a smaller file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the name and the folder.") from None


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """A file's text. Whatever is taken from it should go through `mend`."""
    content = content.removeprefix(codecs.BOM_UTF8)
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{name}, line {line}: this is not {encoding} text. Check `data.encoding`, or save the file as UTF-8."
            ) from None
    # Latin-1 takes the five bytes that Windows-1252 lacks, which UTF-8 uses in letters such as Á.
    candidates = ["utf_8", "utf_16", "cp1252", "latin_1"]
    matches = charset_normalizer.from_bytes(content, cp_isolation=candidates, threshold=1)
    # They come best first, but text that is valid UTF-8 is that, however odd it looks.
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


def mend(text: str) -> str:
    """With any UTF-8 that was taken for Windows-1252 put right, as happens to a whole file for one stray byte."""
    if text.isascii():
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def read_text(content: bytes, name: str) -> str:
    """The mended text of a small file."""
    return "\n".join(map(mend, decode(content, name).split("\n")))
