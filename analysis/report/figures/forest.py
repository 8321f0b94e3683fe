"""Estimates with their intervals, one to a line."""

import numpy as np
from matplotlib import figure, ticker

from analysis.report.figures.canvas import CHARACTER, GREY, NARROW, PALETTE, depth, place_axes, ratio_ticks, wrapped
from analysis.report.figures.model import Forest, Scale

_LONGEST_LABEL = 3.0  # inches
_BAR = 0.16  # the height that an interval takes under its label


def paint(forest: Forest, width: float) -> figure.Figure:
    """Labels stand beside their intervals or, where that would leave the intervals no room, above them."""
    longest = CHARACTER * max(len(line.label) for line in forest.lines if line.span)
    above = width <= NARROW and longest > width / 3
    labels = [wrapped(one.label, _LONGEST_LABEL if one.span and not above else width - 0.2) for one in forest.lines]
    bars = np.array([_BAR * (above and bool(line.span)) for line in forest.lines])
    depths = 0.06 + np.array(list(map(depth, labels))) + bars
    ends, height, x_label = np.cumsum(depths), depths.sum(), wrapped(forest.x_label, width - 0.4)
    foot = 0.33 + depth(x_label)
    canvas = figure.Figure((width, height + foot + 0.17))
    left = 0.2 if above else 0.35 + min(longest, _LONGEST_LABEL)
    right = 0.6 if any(line.value for line in forest.lines) else 0.25
    axes = place_axes(canvas, left, foot, width - left - right, height)
    for label, middle, line in zip(labels, ends - (depths + bars) / 2, forest.lines, strict=True):
        y = (foot + height - middle) / canvas.get_figheight()
        colour = PALETTE[1] if line.strong else "black"
        backing = {"color": "white", "pad": 0.5} if above or not line.span else None
        style = "normal" if line.span else "italic"
        canvas.text(
            (0.17 if line.span else 0.03) / width, y, label, va="center", color=colour, style=style, bbox=backing
        )
        canvas.text(1 - 0.05 / width, y, line.value, va="center", ha="right", color=colour)

    heights = ends - (bars if above else depths) / 2
    drawn = [(y, *line.span, line.strong) for y, line in zip(heights, forest.lines, strict=True) if line.span]
    y, *values, strong = np.array(drawn).T
    lower, estimate, upper = np.clip(values, 1e-9, 1e9) if forest.scale is Scale.RATIO else 100 * np.array(values)
    colours = [PALETTE[int(flag)] for flag in strong]
    axes.set(xscale="log" if forest.scale is Scale.RATIO else "linear", ylim=(height, 0), yticks=[])
    axes.hlines(y, lower, upper, colours, linewidth=1.4)
    axes.scatter(estimate, y, 16, colours, zorder=3, clip_on=False)
    for end in ends[:-1] if above else []:
        axes.axhline(end, color="#dddddd", linewidth=0.5)
    axes.spines["left"].set_visible(False)
    most_ticks = 4 if width <= NARROW else 7
    if forest.scale is Scale.RATE:
        axes.set_xlim(0, min(100, 1.05 * upper.max()) or 1)
    else:
        axes.axvline(float(forest.scale is Scale.RATIO), color=GREY, linewidth=0.7, linestyle=":")
    if forest.scale is Scale.RATIO:
        ratio_ticks(axes.xaxis, *axes.get_xlim(), most=most_ticks)
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(most_ticks + 1, steps=[1, 2, 5, 10]))
    centre = 0.5 if width <= NARROW or len(x_label) * CHARACTER > width - left else (left + width - right) / 2 / width
    canvas.text(centre, 0.06 / canvas.get_figheight(), x_label, ha="center", va="bottom")
    return canvas
