"""A figure's files: bare for a page or a phone, and with its title and source for use alone."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.transforms import Bbox

from analysis.report.figures import curves, forest, funnel
from analysis.report.figures.canvas import GREY, NARROW, PALETTE, WIDE, depth, wrapped
from analysis.report.figures.fonts import FAMILY
from analysis.report.figures.model import Contours, Curves, Figure, Forest, Funnels

_PAINTERS: dict[type, Any] = {
    Forest: forest.paint,
    Curves: curves.paint,
    Contours: curves.paint_contours,
    Funnels: funnel.paint,
}
_DOTS_PER_INCH = 200
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "skeptical-priors",
}


@contextmanager
def styled(extra_fonts: Sequence[str] = ()) -> Iterator[None]:
    """Around all drawing and saving."""
    for file in extra_fonts:
        font_manager.fontManager.addfont(file)
    families = [FAMILY, *(FT2Font(file).family_name for file in extra_fonts), "sans-serif"]
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.family": families})
        # The text stays text, so a glyph that no font here has may still show in a browser.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class Drawing:
    def __init__(self, description: Figure, narrow: bool = False):
        self._description = description
        self._extent: Bbox | None = None
        self._canvas = canvas = _PAINTERS[type(description)](description, NARROW if narrow else WIDE)
        if description.simulated:
            top = 1 - 0.03 / canvas.get_figheight()
            canvas.text(0.995, top, "SIMULATED CASES", ha="right", va="top", color=PALETTE[1], weight="bold")

    def add_title_and_source(self) -> None:
        width, height = self._canvas.get_size_inches()
        # The title is in bold, which is wider.
        title, source = wrapped(self._description.caption, 0.88 * width), wrapped(self._description.origin.line, width)
        self._canvas.text(0.03 / width, 1 + 0.03 / height, title, va="bottom", weight="bold")
        self._canvas.text(0.03 / width, -0.05 / height, source, va="top", color=GREY, size=7)
        self._extent = Bbox([[-0.1, -0.15 - depth(source)], [width + 0.1, height + 0.15 + depth(title)]])

    def save(self, path: Path) -> None:
        """As SVG or PNG, by the path's ending. Neither records when or by what it was made."""
        unrecorded = ("Date", "Creator") if path.suffix == ".svg" else ("Software",)
        metadata = dict.fromkeys(unrecorded) | {"Title": self._description.caption}
        self._canvas.savefig(path, metadata=metadata, bbox_inches=self._extent, dpi=_DOTS_PER_INCH)
