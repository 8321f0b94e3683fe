"""Posteriors for the chance that a juror of each group votes to convict (after Downey 2020).

Jurors vote independently, those of group g for conviction with probability p_g. A jury convicts when at
most `spare` of its members dissent; a unanimous one therefore does with probability Π p_g^(n_g). The
chance of no conviction is a sum of positive terms, never one minus something near one, and trials combine
as logarithms. So neither cancellation nor underflow sets in with many trials.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy.special import betainc, expit, gammaln, log_expit, logit, xlogy

from analysis.inference.likelihood import Array

Prior = Sequence[tuple[float, float]]  # Beta parameters for each group


@dataclass(frozen=True)
class Jury:
    members: tuple[int, ...]  # of each group
    spare: int  # the dissents that a conviction can bear


Trials = Sequence[tuple[Jury, bool]]  # with whether each convicted


@dataclass(frozen=True)
class Axis:
    """The values of one group's p, with 1 − p kept beside it for accuracy, and each one's prior mass."""

    p: Array
    q: Array
    log_prior: Array


def along(values: Array, axis: int, dimensions: int) -> Array:
    return values.reshape([-1 if other == axis else 1 for other in range(dimensions)])


def _dissents(members: int, most: int, axis: Axis) -> Array:
    """P(k of the members dissent), for k from 0 to `most`, shaped (k, value of p)."""
    k = np.arange(min(most, members) + 1)[:, None]
    ways = gammaln(members + 1) - gammaln(k + 1) - gammaln(members - k + 1)
    mass = np.exp(ways + xlogy(k, axis.q) + xlogy(members - k, axis.p))
    return np.pad(mass, ((0, most + 1 - len(k)), (0, 0)))


def verdict_chance(jury: Jury, axes: Sequence[Axis], convicts: bool = True) -> Array:
    """The chance of a conviction, or of none, at every combination of the axes' values."""
    allowed = np.arange(jury.spare + 1)[:, None]

    def tail(members: int, axis: Axis, at_most: bool) -> Array:
        """Each tail from the probability that is small when the tail is."""
        others = np.maximum(members - allowed, 1)
        chance = betainc(others, allowed + 1, axis.p) if at_most else betainc(allowed + 1, others, axis.q)
        return np.where(allowed < members, chance, float(at_most))

    # Row m holds the chance that the groups so far have at most m dissents, or more than m.
    chance = tail(jury.members[-1], axes[-1], convicts)
    for group in reversed(range(len(axes) - 1)):
        members, axis = jury.members[group], axes[group]
        mass, beyond = _dissents(members, jury.spare, axis), tail(members, axis, False)
        rows = []
        for m in range(jury.spare + 1) if group else [jury.spare]:
            row = np.tensordot(mass[: m + 1], chance[m::-1], axes=(0, 0))
            rows.append(row if convicts else row + along(beyond[m], 0, row.ndim))
        chance = np.stack(rows) if group else rows[0][None]
    return chance[0]


def posterior_mass(trials: Trials, axes: Sequence[Axis]) -> Array:
    log_mass = reduce(np.add.outer, [axis.log_prior for axis in axes])
    with np.errstate(divide="ignore"):
        for (jury, convicted), times in sorted(
            Counter(trials).items(), key=lambda item: (item[0][0].members, item[0][1])
        ):
            if convicted and jury.spare == 0:
                terms = [xlogy(times * n, axis.p) for n, axis in zip(jury.members, axes, strict=True)]
                log_mass += reduce(np.add.outer, terms)
            else:
                log_mass += times * np.log(verdict_chance(jury, axes, convicted))
    mass = np.exp(log_mass - log_mass.max())
    return mass / mass.sum()


@dataclass(frozen=True)
class JuryPosterior(ABC):
    axes: Sequence[Axis]
    mass: Array

    def vote(self, group: int) -> Array:
        return along(self.axes[group].p, group, len(self.axes))

    def marginal(self, group: int) -> Array:
        return self.mass.sum(axis=tuple(other for other in range(len(self.axes)) if other != group))

    def mean(self, values: Array) -> float:
        return float(np.vdot(self.mass, np.broadcast_to(values, self.mass.shape)))

    @abstractmethod
    def quantiles(self, values: Array, rising_with: int, levels: Sequence[float]) -> list[float]:
        """Quantiles of a probability that rises with one group's p."""

    @abstractmethod
    def exceeds(self, group: int, other: int) -> float:
        """P(p_group > p_other)."""


class GridPosterior(JuryPosterior):
    """The notebook's posterior: all the mass lies on evenly spaced points from 0 to 1."""

    @classmethod
    def fit(cls, trials: Trials, prior: Prior, points: int) -> "GridPosterior":
        p = np.linspace(0, 1, points)
        edges = np.concatenate([[0], (p[1:] + p[:-1]) / 2, [1]])
        axes = []
        for a, b in prior:
            # A density may be infinite at the ends, so any prior but the uniform gives cell masses.
            from_below, from_above = np.diff(betainc(a, b, edges)), -np.diff(betainc(b, a, 1 - edges))
            cells = np.where(p < a / (a + b), from_below, from_above)
            log_prior = np.zeros(points) if a == b == 1 else np.log(np.maximum(cells, 1e-300))
            axes.append(Axis(p, p[::-1], log_prior))
        return cls(axes, posterior_mass(trials, axes))

    @cached_property
    def _likely(self) -> Array:
        return self.mass > 1e-12 / self.mass.size

    def quantiles(self, values: Array, rising_with: int, levels: Sequence[float]) -> list[float]:
        values, mass = np.broadcast_to(values, self.mass.shape)[self._likely], self.mass[self._likely]
        order = np.argsort(values)
        return values[order[np.searchsorted(np.cumsum(mass[order]), levels)]].tolist()

    def exceeds(self, group: int, other: int) -> float:
        return self.mean(self.vote(group) > self.vote(other))


class ContinuousPosterior(JuryPosterior):
    """The posterior over continuous p, by the trapezoid rule in u, where logit p = centre + width sinh u.

    In u the density is smooth and dies away fast, even under a prior that is infinite at 0 or 1. Means
    then converge exponentially in the number of points, and quantiles as its square.
    """

    @classmethod
    def fit(cls, trials: Trials, prior: Prior, points: int) -> "ContinuousPosterior":
        spans = [(0.0, 2.0, -20 - 20 / a, 20 + 20 / b) for a, b in prior]
        for size in [min(points, 200 if len(prior) == 2 else 48)] * 4 + [points]:
            nodes = [_stretched(*span, size) for span in spans]
            axes = [
                Axis(expit(x), expit(-x), a * log_expit(x) + b * log_expit(-x) + np.log(spacing))
                for (x, spacing), (a, b) in zip(nodes, prior, strict=True)
            ]
            posterior = cls(axes, posterior_mass(trials, axes))
            spans = [_span(x, posterior.marginal(group)) for group, (x, _) in enumerate(nodes)]
        return posterior

    def _lines(self, values: Array, group: int) -> Array:
        lines = np.moveaxis(np.broadcast_to(values, self.mass.shape), group, -1)
        return lines.reshape(-1, lines.shape[-1])

    @cached_property
    def _cumulative(self) -> list[Array]:
        """For each group, the mass up to each node along every line in that group's direction."""
        sums = []
        for group in range(len(self.axes)):
            mass = self._lines(self.mass, group)
            # The last term is the Euler-Maclaurin correction to the trapezoid rule.
            sums.append(np.cumsum(mass, axis=1) - mass / 2 - np.gradient(mass, axis=1) / 12)
        return sums

    def _below(self, lines: Array, group: int, bound: float) -> float:
        """The mass where values that rise along each line are below `bound`."""
        rows, size = np.arange(len(lines)), lines.shape[1]
        left = np.zeros(len(lines), int)
        for step in 2 ** np.arange(size.bit_length())[::-1]:
            tried = np.minimum(left + step, size - 2)
            left = np.where(lines[rows, tried] < bound, tried, left)
        low, high = _log_odds(lines[rows, left]), _log_odds(lines[rows, left + 1])
        share = np.clip((_log_odds(np.array(bound)) - low) / np.maximum(high - low, 1e-12), 0, 1)
        sums = self._cumulative[group]
        return float((sums[rows, left] * (1 - share) + sums[rows, left + 1] * share).sum())

    def quantiles(self, values: Array, rising_with: int, levels: Sequence[float]) -> list[float]:
        from scipy.optimize import brentq

        lines = self._lines(values, rising_with)

        def quantile(level: float) -> float:
            def excess(x: float) -> float:
                return self._below(lines, rising_with, expit(x)) - level

            if excess(-600) >= 0 or excess(35) <= 0:
                return float(excess(35) <= 0)
            return float(expit(brentq(excess, -600, 35, xtol=1e-7)))

        return [quantile(level) for level in levels]

    def exceeds(self, group: int, other: int) -> float:
        from scipy.interpolate import CubicSpline

        # Integrate along the wider marginal, where the other's nodes fall densely.
        x = [np.log(np.maximum(axis.p, 1e-300) / np.maximum(axis.q, 1e-300)) for axis in self.axes]
        spread = [np.diff(nodes)[np.argmax(self.marginal(g))] for g, nodes in enumerate(x)]
        if (spread[other], other) < (spread[group], group):
            return 1 - self.exceeds(other, group)
        pair = np.einsum(self.mass, list(range(len(x))), [group, other])
        steps = np.arange(pair.shape[1])
        distinct = np.flatnonzero(np.diff(x[other], append=np.inf) > 0)
        position = CubicSpline(x[other][distinct], steps[distinct])(np.clip(x[group], *x[other][[0, -1]]))
        below = CubicSpline(steps, pair.T).antiderivative()(position)
        return float(np.clip(np.trace(below), 0, 1))


def _log_odds(probability: Array) -> Array:
    return logit(np.clip(probability, 1e-300, 1 - 1e-16))


def _stretched(centre: float, width: float, low: float, high: float, size: int) -> tuple[Array, Array]:
    u = np.linspace(np.arcsinh((low - centre) / width), np.arcsinh((high - centre) / width), size)
    return centre + width * np.sinh(u), np.cosh(u)


def _span(x: Array, mass: Array) -> tuple[float, float, float, float]:
    """Where a marginal lies: its median, its interquartile range, and ends that leave out almost nothing."""
    first, centre, third = np.interp([0.25, 0.5, 0.75], np.cumsum(mass) - mass / 2, x)
    held = np.flatnonzero(mass > 1e-13)
    return centre, third - first, x[max(held[0] - 1, 0)], x[min(held[-1] + 1, len(x) - 1)]
