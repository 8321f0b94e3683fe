"""Which installed fonts can print the user's text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
FAMILY = "DejaVu Sans"


@dataclass(frozen=True)
class Coverage:
    files: list[str]  # fonts needed beyond the bundled one
    unprintable: set[str]


def coverage(texts: Iterable[str]) -> Coverage:
    wanted = {ord(character) for text in texts if not text.isascii() for character in text if character.isprintable()}
    wanted -= FT2Font(str(BUNDLED / "DejaVuSans.ttf")).get_charmap().keys()
    files = []
    for file in sorted(font_manager.findSystemFonts()) if wanted else []:
        try:
            found = wanted & FT2Font(file).get_charmap().keys()
        except (OSError, RuntimeError):
            continue
        if found:
            files.append(file)
            wanted -= found
    return Coverage(files, set(map(chr, wanted)))
