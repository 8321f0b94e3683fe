"""Funnel plots: each unit's excess against its size, between the limits of chance."""

import textwrap

import numpy as np
from matplotlib import figure

from analysis.report.figures.canvas import GREY, NARROW, PALETTE, depth, place_axes, ratio_ticks, wrapped
from analysis.report.figures.model import Funnels

_HEIGHT, _MOST_NAMED = 1.9, 8


def paint(funnels: Funnels, width: float) -> figure.Figure:
    row_height, x_label = _HEIGHT + 0.55, wrapped(funnels.x_label, width - 0.6)
    foot, y_label = 0.35 + depth(x_label), wrapped(funnels.y_label, len(funnels.panels) * row_height)
    total = len(funnels.panels) * row_height + foot - 0.15
    canvas = figure.Figure((width, total))
    for row, panel in enumerate(reversed(funnels.panels)):
        axes = place_axes(canvas, 0.75, foot + row * row_height, width - 0.95, _HEIGHT)
        sizes, excesses = np.array([(point.size, point.excess) for point in panel.points]).T
        x = np.geomspace(sizes.min() / 1.3, sizes.max() * 1.3, 60)
        limit = panel.reach / np.sqrt(x)
        axes.fill_between(x, -limit, limit, color=PALETTE[0], alpha=0.12, linewidth=0)
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.scatter(sizes, excesses, 12, [PALETTE[bool(point.label)] for point in panel.points], zorder=3)
        named = sorted((point for point in panel.points if point.label), key=lambda point: -abs(point.excess))
        for point in named[:_MOST_NAMED]:
            side = 1 if point.size < x[len(x) // 2] else -1
            label, place = textwrap.shorten(point.label, 30, placeholder="…"), (point.size, point.excess)
            end = "left" if side > 0 else "right"
            axes.annotate(
                label, place, (4 * side, 0), textcoords="offset points", ha=end, va="center", color=PALETTE[1], size=7
            )
        tallest = 1.15 * max(np.abs(excesses).max(), np.median(limit))
        axes.set(xscale="log", xlim=(x[0], x[-1]), ylim=(-tallest, tallest))
        axes.set_title(textwrap.shorten(panel.title, int(12 * width), placeholder="…"), loc="left", y=1.0)
        ratio_ticks(axes.xaxis, x[0], x[-1], most=4 if width <= NARROW else 8)
    canvas.text(0.54, 0.06 / total, x_label, ha="center", va="bottom")
    canvas.text(0.06 / width, 0.53, y_label, rotation=90, ha="left", va="center", multialignment="center")
    return canvas
