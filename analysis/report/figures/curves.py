"""Curves in panels, and the contours of a joint posterior."""

import math
import textwrap

import numpy as np
from matplotlib import figure, ticker
from matplotlib.axes import Axes

from analysis.report.figures.canvas import GREY, NARROW, PALETTE, depth, place_axes, ratio_ticks, wrapped
from analysis.report.figures.model import Contours, Curves, Panel

DASHES = ("-", "--", "-.", ":")


def paint(curves: Curves, whole_width: float) -> figure.Figure:
    count, narrow = len(curves.panels), whole_width <= NARROW
    columns = 1 if count == 1 or narrow else 2 if count in (2, 4) else 3
    rows, size = math.ceil(count / columns), 1 + (count > 1) if narrow else columns - 1
    height, most_ticks = ((1.9, 8), (1.6, 5), (1.25, 4))[size]
    y_label, x_label = wrapped(curves.y_label, rows * height + 0.9), wrapped(curves.x_label, whole_width - 0.6)
    left, gutter = 0.15 + depth(y_label), 0.15 if curves.density else 0.5
    width = (whole_width - left - 0.2) / columns - gutter
    titles = [wrapped(panel.title, width + 0.1) for panel in curves.panels]
    row_height, foot = height + 0.42 + max(map(depth, titles)), 0.38 + depth(x_label)
    total = rows * row_height + foot - 0.17
    canvas = figure.Figure((whole_width, total))
    for index, (panel, title) in enumerate(zip(curves.panels, titles, strict=True)):
        row, column = divmod(index, columns)
        bottom = foot + (rows - 1 - row) * row_height
        axes = place_axes(canvas, left + gutter + column * (width + gutter), bottom, width, height)
        axes.set_title(title, loc="left", y=1.0)
        _panel(axes, panel, curves, label_series=index == 0, most_ticks=most_ticks)
    canvas.text(0.54, 0.06 / total, x_label, ha="center", va="bottom")
    canvas.text(0.06 / whole_width, 0.55, y_label, rotation=90, ha="left", va="center", multialignment="center")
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
        ratio_ticks(axes.yaxis, *axes.get_ylim(), most=6)
    else:
        axes.set_ylim(bottom=0)
    if curves.log_x:
        ratio_ticks(axes.xaxis, *axes.get_xlim(), most=most_ticks)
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


def paint_contours(contours: Contours, width: float) -> figure.Figure:
    """Regions that hold 50%, 90% and 99% of the mass."""
    mass = np.array(contours.mass)
    side = min(3.0, width - 1.25)
    canvas = figure.Figure((width, side + 0.8))
    axes = place_axes(canvas, (width - side) / 2, 0.6, side, side)
    ordered, shares = np.sort(mass, axis=None)[::-1], (0.99, 0.9, 0.5)
    levels = ordered[np.searchsorted(np.cumsum(ordered), shares)] * [0.997, 0.998, 0.999]
    p, tints = np.linspace(0, 1, len(mass)), ("#cfe5f2", "#7fb8d8", PALETTE[0])
    axes.contourf(p, p, mass.T, [*levels, 1], colors=tints)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
    axes.set(xlabel=wrapped(contours.x_label, side), ylabel=wrapped(contours.y_label, side), xlim=(0, 1), ylim=(0, 1))
    for index, (share, tint) in enumerate(zip(shares, tints, strict=True)):
        axes.text(1.05, 0.8 + 0.07 * index, "■", transform=axes.transAxes, color=tint, size=11, va="center")
        axes.text(1.12, 0.8 + 0.07 * index, f"{share:.0%}", transform=axes.transAxes, va="center")
    return canvas
