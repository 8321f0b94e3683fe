"""Commands and paths that are written on one system and may be used on another."""

import os
import re
import shlex
from collections.abc import Iterable
from os.path import relpath
from pathlib import Path

_NEEDS_NO_QUOTES = re.compile(r"[\w./:+-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')


def command_line(words: Iterable[str | Path]) -> str:
    """A command to paste into sh, PowerShell or cmd.exe, and the same text whichever system writes it."""
    return " ".join(_quoted(word.as_posix() if isinstance(word, Path) else word) for word in words)


def _quoted(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    # cmd.exe knows only double quotes. Where sh would act on a character inside them, no spelling suits all three.
    return shlex.quote(word) if _SPECIAL_IN_DOUBLE_QUOTES.search(word) else f'"{word}"'


def path_from(folder: Path, file: Path) -> str:
    """The way from a folder to a file, with forward slashes. It is absolute if they are on different drives."""
    try:
        return Path(relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:
        return file.resolve().as_posix()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
