"""A quantity's posterior as figures: from draws, from weighted points, or from a normal distribution."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from analysis.fits.quantities import natural
from analysis.inference.diagnostics import error_of_mean, split_rhat
from analysis.inference.likelihood import Array
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind

TAIL = 0.025
Z_95 = float(ndtri(1 - TAIL))
_BINS = 4_096
_NORMAL_NODES = np.linspace(-9, 9, 3_601)
_NORMAL_WEIGHTS = np.exp(-(_NORMAL_NODES**2) / 2) / np.exp(-(_NORMAL_NODES**2) / 2).sum()


def _assemble(kind: Kind, mean: float, sd: float, quantiles: Any, above: float) -> dict[str, float]:
    """The fields that a quantity of this kind has. `quantiles` are the lower limit, median and upper limit."""
    lower, median, upper = map(float, natural(kind, np.asarray(quantiles)))
    fields = {"estimate": median} if kind.traits.estimate == "median" else {"estimate": float(mean), "sd": float(sd)}
    fields |= {"lower": lower, "upper": upper}
    return fields if kind.traits.no_effect is None else fields | {"p_greater": min(1.0, max(0.0, float(above)))}


def _moments(kind: Kind, working: Array, weights: Array) -> tuple[float, float]:
    if kind.is_ratio:
        return math.nan, math.nan
    values = natural(kind, working)
    mean = weights @ values
    return mean, math.sqrt(weights @ (values - mean) ** 2)


@dataclass(frozen=True)
class Mixing:
    """How well the chains explored one quantity. The ESS is the least for its mean and its two limits."""

    ess: float
    rhat: float
    draws: int


def from_draws(kind: Kind, working: Array) -> tuple[Figures, Mixing]:
    """From draws shaped (chain, draw). Monte Carlo errors come from the spread between batches of draws."""
    ordered, size = np.sort(working, axis=None), working.size

    def quantile(level: Any) -> Any:
        position = np.clip(level, 0, 1) * (size - 1)
        below = np.minimum(position.astype(int), size - 2)
        return ordered[below] + (position - below) * (ordered[below + 1] - ordered[below])

    levels = np.array([TAIL, 0.5, 1 - TAIL])
    points = quantile(levels)
    level_errors = np.array([error_of_mean(working <= point) for point in points])
    # The quantile function's slope is taken over two errors each way, which steadies it.
    reach = natural(kind, quantile(levels + 2 * level_errors)) - natural(kind, quantile(levels - 2 * level_errors))
    errors = dict(zip(("lower", "estimate", "upper"), (reach / 4).tolist(), strict=True))
    mean = sd = math.nan
    if not kind.is_ratio:
        values = natural(kind, working)
        mean = values.mean()
        deviations = (values - mean) ** 2
        sd = math.sqrt(deviations.mean())
        errors |= {"estimate": error_of_mean(values), "sd": error_of_mean(deviations) / (2 * sd) if sd else 0.0}
    above = 1 - np.searchsorted(ordered, 0, side="right") / size
    errors["p_greater"] = max(error_of_mean(working > 0) if 0 < above < 1 else 0, 1 / size)
    fields = _assemble(kind, mean, sd, points, above)
    if kind is Kind.COEFFICIENT:
        fields["median"], errors["median"] = float(points[1]), float(reach[1] / 4)
    ess = (levels * (1 - levels) / np.maximum(level_errors, 1e-12) ** 2).min() if ordered[0] < ordered[-1] else size
    figures = Figures(quantity=kind, **fields, mcse={name: errors[name] for name in fields})
    return figures, Mixing(float(min(ess, 10 * size)), split_rhat(working), size)


def from_normal(kind: Kind, mean: float, sd: float) -> Figures:
    """From a normal distribution on the working scale."""
    moments = _moments(kind, mean + sd * _NORMAL_NODES, _NORMAL_WEIGHTS) if kind.is_chance else (mean, sd)
    limits = mean + Z_95 * sd * np.array([-1, 0, 1])
    return Figures(quantity=kind, **_assemble(kind, *moments, limits, ndtr(mean / sd)))


def wald(kind: Kind, working: float, error: float, critical: float) -> Figures:
    lower, estimate, upper = map(float, natural(kind, working + critical * error * np.array([-1, 0, 1])))
    slope = estimate * (1 - estimate) if kind.is_chance else 1
    return Figures(
        quantity=kind, estimate=estimate, sd=None if kind.is_ratio else slope * error, lower=lower, upper=upper
    )


def from_weights(kind: Kind, working: Array, weights: Array, odd: Array, blur: float = 0.0) -> Figures:
    """From weighted points, plus independent normal noise of SD `blur`.

    The error given is half the gap between the answers from the odd points and from the even ones.
    """
    low, high = working.min() - 7 * blur, working.max() + 7 * blur
    width = (high - low) / (_BINS - 2) or 1e-12
    # Each point's weight is shared between its two nearest bins, which keeps the mean exact.
    position = (working - low) / width
    left = position.astype(np.intp)
    share, left = (position - left) * weights, left + _BINS * odd
    halves = (np.bincount(left, weights - share, 2 * _BINS) + np.bincount(left + 1, share, 2 * _BINS)).reshape(2, -1)
    if blur > width / 4:
        damping = np.exp(-2 * (np.pi * np.fft.rfftfreq(_BINS, width) * blur) ** 2)
        halves = np.maximum(np.fft.irfft(np.fft.rfft(halves) * damping), 0)
    centres = low + width * np.arange(_BINS)

    def summarise(mass: Array) -> dict[str, float]:
        mass = mass / mass.sum()
        below, edges = np.cumsum(mass), centres + width / 2
        points = np.interp([TAIL, 0.5, 1 - TAIL], below, edges)
        return _assemble(kind, *_moments(kind, centres, mass), points, 1 - np.interp(0, edges, below, left=0))

    fields, even_only, odd_only = map(summarise, (halves.sum(axis=0), *halves))
    errors = {name: abs(even_only[name] - odd_only[name]) / 2 for name in fields}
    return Figures(quantity=kind, **fields, mcse=errors)
