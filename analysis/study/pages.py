"""An author's own pages as text, and the files that come with them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from analysis import limits
from analysis.errors import InputError
from analysis.study.models import as_list
from analysis.study.text import decode, read_bytes

IMAGE = re.compile(r"(!\[(?:[^\[\]]|\[[^\]]*\])*\]\()([^)\s]+)")
FILE_SETTINGS = ("bibliography", "csl")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_INCLUDE = re.compile(r"^\{\{< include [\"']?(.+?)[\"']? >\}\}[ \t]*$", re.MULTILINE)


def read_page(path: Path, read: list[Path] | None = None, folder: Path | None = None, depth: int = 0) -> str:
    """A page with its includes written out, each of which is added to `read`.

    As in Quarto, includes are found from the first page's folder. The bundled pages name theirs from the project's
    root, because the PDF includes those pages in turn.
    """
    if depth > 10:
        raise InputError(f"{path}: its includes go round in a circle. Remove one.")
    text = decode(read_bytes(path, limits.STUDY_BYTES), str(path)).replace("\r\n", "\n")
    if read is not None:
        read.append(path)
    base = folder or path.parent
    return _INCLUDE.sub(lambda match: read_page(base / match[1].removeprefix("/report/"), read, base, depth + 1), text)


def split_page(whole: str, origin: str) -> tuple[dict[str, Any], str]:
    """The settings at a page's top, and the rest."""
    header = _FRONT_MATTER.match(whole)
    try:
        return (dict(yaml.safe_load(header[1]) or {}), whole[header.end() :]) if header else ({}, whole)
    except (yaml.YAMLError, ValueError, TypeError):
        raise InputError(
            f"{origin}: the block at its top is not valid YAML. Put quotes around text with a colon."
        ) from None


def files_of_page(path: Path, origin: str) -> Iterator[Path]:
    """Itself, its includes, its images and its bibliography. A render says what is wrong with any that is not there."""
    read: list[Path] = []
    settings, body = split_page(read_page(path, read), origin)
    listed = (as_list(settings.get(key)) for key in FILE_SETTINGS)
    names = [match[2] for match in IMAGE.finditer(body)] + [
        name for one in listed if isinstance(one, list) for name in one
    ]
    yield from read
    yield from (path.parent / str(name) for name in names if os.path.isfile(path.parent / str(name)))  # noqa: PTH113
