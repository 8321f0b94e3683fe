"""Figures as SVG, in one palette that is safe for colour-blind readers and carries no racial cue.

Margins are set by hand: automatic layout draws each figure twice, and figures are most of a render's
time outside Quarto.
"""

import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import figure, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ft2font import FT2Font

from analysis.figures.fonts import FAMILY
from analysis.figures.model import Contours, Curves, Figure, Forest, Panel

PALETTE = ("#0072b2", "#b85000", "#007a5a", "#a8478a")
DASHES = ("-", "--", "-.", ":")
GREY = "#555555"
WIDTH = 6.5
_CHARACTER = 0.068  # inches, at the figures' font size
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


def draw(description: Figure, path: Path, extra_fonts: Sequence[str] = ()) -> None:
    for file in extra_fonts:
        font_manager.fontManager.addfont(file)
    families = [FAMILY, *(FT2Font(file).family_name for file in extra_fonts), "sans-serif"]
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.family": families})
        # The text stays text, so a glyph that no font here has may still show in a browser.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        painters: dict[type, Any] = {Forest: _forest, Curves: _curves, Contours: _contours}
        canvas = painters[type(description)](description)
        if description.simulated:
            canvas.text(
                0.995,
                1 - 0.03 / canvas.get_figheight(),
                "SIMULATED CASES",
                ha="right",
                va="top",
                color=PALETTE[1],
                weight="bold",
            )
        canvas.savefig(path, format="svg", metadata={"Date": None, "Creator": None, "Title": description.caption})


def _axes(canvas: figure.Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes placed in inches."""
    across, up = canvas.get_size_inches()
    return canvas.add_axes((left / across, bottom / up, width / across, height / up))


def _plain_number(value: float, _: object = None) -> str:
    return f"{value:,.0f}" if 1_000 <= value < 1e7 else f"{value:g}".replace("-", "−")


def _ratio_ticks(axis: Axis, low: float, high: float, most: int) -> None:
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


def _forest(forest: Forest) -> figure.Figure:
    labels = [textwrap.fill(label, 44 if values else 95) for label, values, _ in forest.lines]
    depths = np.array([0.07 + 0.13 * (label.count("\n") + 1) for label in labels])
    centres, height = np.cumsum(depths) - depths / 2, depths.sum()
    canvas = figure.Figure((WIDTH, height + 0.7))
    named = [
        line
        for label, (_, values, _) in zip(labels, forest.lines, strict=True)
        if values
        for line in label.splitlines()
    ]
    left = 0.35 + _CHARACTER * max(map(len, named), default=0)
    axes = _axes(canvas, left, 0.48, WIDTH - left - 0.3, height)
    for label, centre, (_, values, strong) in zip(labels, centres, forest.lines, strict=True):
        place = (0.17 if values else 0.03) / WIDTH, (0.48 + height - centre) / (height + 0.7)
        backing = None if values else {"color": "white", "pad": 1}
        canvas.text(
            *place,
            label,
            va="center",
            color=PALETTE[1] if strong else "black",
            style=None if values else "italic",
            bbox=backing,
        )
    drawn = [
        (centre, *values, strong) for centre, (_, values, strong) in zip(centres, forest.lines, strict=True) if values
    ]
    y, lower, estimate, upper, strong = np.array(drawn).T
    if forest.ratio:
        lower, estimate, upper = np.clip([lower, estimate, upper], 1e-9, 1e9)
        axes.set_xscale("log")
    colours = [PALETTE[int(flag)] for flag in strong]
    axes.axvline(float(forest.ratio), color=GREY, linewidth=0.7, linestyle=":")
    axes.hlines(y, lower, upper, colours, linewidth=1.4)
    axes.scatter(estimate, y, 16, colours, zorder=3)
    axes.set(ylim=(height, 0), yticks=[], xlabel=forest.x_label)
    axes.spines["left"].set_visible(False)
    if forest.ratio:
        _ratio_ticks(axes.xaxis, *axes.get_xlim(), most=7)
    return canvas


def _curves(curves: Curves) -> figure.Figure:
    count = len(curves.panels)
    columns = 1 if count == 1 else 2 if count in (2, 4) else 3
    rows, left = math.ceil(count / columns), 0.25 if curves.density else 0.3
    gutter = 0.2 if curves.density else 0.5
    width, height = (WIDTH - left - 0.2) / columns - gutter, (1.9, 1.6, 1.25)[columns - 1]
    titles = [textwrap.fill(panel.title, int(width / _CHARACTER) + 1) for panel in curves.panels]
    head = 0.12 + 0.135 * max(len(title.splitlines()) for title in titles)
    total = rows * (height + head + 0.3) + 0.35
    canvas = figure.Figure((WIDTH, total))
    for index, (panel, title) in enumerate(zip(curves.panels, titles, strict=True)):
        row, column = divmod(index, columns)
        bottom = 0.52 + (rows - 1 - row) * (height + head + 0.3)
        axes = _axes(canvas, left + gutter + column * (width + gutter), bottom, width, height)
        axes.set_title(title, loc="left", y=1.0)
        _panel(axes, panel, curves, label_series=index == 0, most_ticks=(8, 5, 4)[columns - 1])
    canvas.text(0.54, 0.06 / total, curves.x_label, ha="center", va="bottom")
    canvas.text(0.06 / WIDTH, 0.55, curves.y_label, rotation=90, ha="left", va="center")
    return canvas


def _panel(axes: Axes, panel: Panel, curves: Curves, label_series: bool, most_ticks: int) -> None:
    axes.set(xscale="log" if curves.log_x else "linear", yscale="log" if curves.log_y else "linear", xmargin=0.02)
    for index, series in enumerate(panel.series):
        colour = PALETTE[index % len(PALETTE)]
        y, lower, upper = (np.clip(part, 1e-9, 1e9) for part in (series.y, series.lower, series.upper))
        axes.plot(series.x, y, color=colour, linestyle=DASHES[index % len(DASHES)], linewidth=1.3)
        if len(lower):
            axes.fill_between(series.x, lower, upper, color=colour, alpha=0.15, linewidth=0)
    if label_series and len(panel.series) > 1:
        _name_curves(axes, panel, curves)
    for index, (label, x) in enumerate(panel.marks):
        axes.axvline(x, color=GREY, linewidth=0.7, linestyle=":")
        place = x, 0.99 - 0.12 * index
        side = "left" if index else "right"
        axes.text(*place, f" {label} ", transform=axes.get_xaxis_transform(), ha=side, va="top", color=GREY, size=7)
    if curves.log_y:
        axes.axhline(1, color=GREY, linewidth=0.7)
        low, high = axes.get_ylim()
        axes.set_ylim(low, high * (high / low) ** 0.15)
        _ratio_ticks(axes.yaxis, *axes.get_ylim(), most=6)
    else:
        axes.set_ylim(bottom=0)
    if curves.log_x:
        _ratio_ticks(axes.xaxis, *axes.get_xlim(), most=most_ticks)
    else:
        whole = all(isinstance(x, int) for x in panel.series[0].x)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(most_ticks + 1, steps=[1, 2, 5, 10], integer=whole))
    if curves.density:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)


def _name_curves(axes: Axes, panel: Panel, curves: Curves) -> None:
    """Each curve's name in its own colour, in the upper corner that the curves leave emptier."""
    x = np.log(panel.series[0].x) if curves.log_x else np.array(panel.series[0].x)
    tallest = np.max([series.y for series in panel.series], axis=0)
    left, right = (tallest[np.abs(x - end) < np.ptp(x) / 3].max() for end in (x[0], x[-1]))
    for index, series in enumerate(panel.series):
        rule = ("——", "– –", "– · –", "· · ·")[index % len(DASHES)]
        axes.annotate(
            f"{rule} {textwrap.shorten(series.label, 40, placeholder='…')}",
            (0.02 if left <= right else 0.98, 0.98),
            (0, -11 * index),
            "axes fraction",
            "offset points",
            ha="left" if left <= right else "right",
            va="top",
            color=PALETTE[index % len(PALETTE)],
        )


def _contours(contours: Contours) -> figure.Figure:
    """Regions that hold 50%, 90% and 99% of the mass."""
    mass = np.array(contours.mass)
    canvas = figure.Figure((WIDTH, 3.7))
    axes = _axes(canvas, 1.8, 0.5, 3.0, 3.0)
    ordered, shares = np.sort(mass, axis=None)[::-1], (0.99, 0.9, 0.5)
    levels = ordered[np.searchsorted(np.cumsum(ordered), shares)] * [0.997, 0.998, 0.999]
    p, tints = np.linspace(0, 1, len(mass)), ("#cfe5f2", "#7fb8d8", PALETTE[0])
    axes.contourf(p, p, mass.T, [*levels, 1], colors=tints)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
    axes.set(xlabel=contours.x_label, ylabel=contours.y_label, xlim=(0, 1), ylim=(0, 1))
    for index, (share, tint) in enumerate(zip(shares, tints, strict=True)):
        axes.text(1.05, 0.8 + 0.07 * index, "■", transform=axes.transAxes, color=tint, size=11, va="center")
        axes.text(1.12, 0.8 + 0.07 * index, f"{share:.0%}", transform=axes.transAxes, va="center")
    return canvas
