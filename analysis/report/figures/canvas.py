"""What every painter shares: one palette that is safe for colour-blind readers and carries no racial cue, and axes.

Margins are set by hand: automatic layout draws each figure twice, and figures are most of a render's
time outside Quarto.
"""

import math
import textwrap

from matplotlib import figure, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

PALETTE = ("#0072b2", "#b85000", "#007a5a", "#a8478a")
GREY = "#555555"
# In inches: for a page, for a phone, and of a character at the figures' font size.
WIDE, NARROW, CHARACTER = 6.5, 3.6, 0.068
LINE = 0.135


def wrapped(text: str, inches: float) -> str:
    """Capitals and ideographs are wider than the usual character."""
    breadth = sum(
        1.9 if ord(letter) > 0x2E7F else 1.3 if letter.isupper() or letter in "mw" else 0.95 for letter in text
    )
    return textwrap.fill(text, max(8, int(inches / CHARACTER / max(1, breadth / max(1, len(text))))))


def depth(text: str) -> float:
    return LINE * len(text.splitlines())


def place_axes(canvas: figure.Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes placed in inches."""
    across, up = canvas.get_size_inches()
    return canvas.add_axes((left / across, bottom / up, width / across, height / up))


def _plain_number(value: float, _: object = None) -> str:
    return f"{value:,.0f}" if 1_000 <= value < 1e7 else f"{value:g}".replace("-", "−")


def ratio_ticks(axis: Axis, low: float, high: float, most: int) -> None:
    """Round numbers on a log scale, as many as fit."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    ticks: list[float] = []
    for steps in ((1, 1.2, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [
            tick for power in range(first, last + 1) for step in steps if low <= (tick := step * 10.0**power) <= high
        ]
        if len(ticks) <= most:
            break
    else:
        stride = math.ceil(len(ticks) / most)
        ticks = [tick for tick in ticks if round(math.log10(tick)) % stride == 0]
    axis.set_major_locator(ticker.FixedLocator(ticks) if len(ticks) > 2 else ticker.MaxNLocator(most - 1))
    axis.set_major_formatter(ticker.FuncFormatter(_plain_number))
    axis.set_minor_locator(ticker.NullLocator())
