"""Which installed fonts can print the user's text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FAMILY = "DejaVu Sans"
BUNDLED = [
    Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{style}.ttf") for style in ("", "-Bold", "-Oblique")
]


@dataclass(frozen=True)
class Coverage:
    files: list[str]  # fonts needed beyond the bundled one
    unprintable: set[str]


def _has_a_shape(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs", "Zl", "Zp", "Zs")


def coverage(texts: Iterable[str]) -> Coverage:
    wanted = {ord(character) for text in texts if not text.isascii() for character in text if _has_a_shape(character)}
    wanted -= FT2Font(str(BUNDLED[0])).get_charmap().keys()
    files = []
    for file in sorted(font_manager.findSystemFonts()) if wanted else []:
        try:
            font = FT2Font(file)
            # A font of bitmaps, as for colour emoji, cannot be drawn at the size wanted.
            found = wanted & font.get_charmap().keys() if font.scalable else set()
        except (OSError, RuntimeError):
            continue
        if found:
            files.append(file)
            wanted -= found
    return Coverage(files, set(map(chr, wanted)))
