"""Exact distributions of a count, and of a sum of independent counts, with their tails."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.special import gammaincc, ndtr

from analysis.inference.likelihood import Array

Group = tuple[int, int]  # events, cases

# A sum with a larger variance takes too long to convolve, and is normal to within one part in a thousand.
_MOST_VARIANCE = 250_000
_NEGLIGIBLE = 1e-300


@dataclass(frozen=True)
class Tails:
    higher: bool  # whether the count lies above its mean
    one_sided: float  # of a count at least this far out on the same side
    two_sided: float  # of a count no likelier than this


@dataclass(frozen=True)
class Mass:
    """The chances of `low`, `low` + 1 and so on."""

    low: int
    chances: Array

    @classmethod
    def hypergeometric(cls, first: Group, second: Group) -> "Mass":
        """Of the first group's events, given the margins.

        It is built from ratios of neighbours, over the 40 SDs each way that hold all of it, so that counts in the
        billions neither overflow nor take long.
        """
        drawn, events, total = first[1], first[0] + second[0], first[1] + second[1]
        mean = drawn * events / total
        reach = 40 * math.sqrt(mean * (1 - events / total) * (1 - drawn / total)) + 400
        low, high = max(0, events - second[1], int(mean - reach)), min(drawn, events, int(mean + reach))
        k = np.arange(low, high, dtype=float)
        steps = np.log((events - k) * (drawn - k) / ((k + 1) * (second[1] - events + k + 1)))
        log_mass = np.concatenate([[0], np.cumsum(steps)])
        mass = np.exp(log_mass - log_mass.max())
        return cls(low, mass / mass.sum())

    @classmethod
    def binomial(cls, trials: int, chance: float) -> "Mass":
        from scipy.stats import binom

        mean, reach = trials * chance, 40 * math.sqrt(trials * chance * (1 - chance)) + 400
        low, high = max(0, int(mean - reach)), min(trials, int(mean + reach))
        return cls(low, binom.pmf(np.arange(low, high + 1), trials, chance))

    @property
    def moments(self) -> tuple[float, float]:
        steps = np.arange(len(self.chances))
        mean = float(steps @ self.chances)
        return self.low + mean, float((steps - mean) ** 2 @ self.chances)

    def plus(self, other: "Mass") -> "Mass":
        chances = np.convolve(self.chances, other.chances)
        first, last = np.flatnonzero(chances > _NEGLIGIBLE)[[0, -1]]
        return Mass(self.low + other.low + int(first), chances[first : last + 1])

    def tails(self, count: int) -> Tails:
        place, higher = count - self.low, count >= self.moments[0]
        if not 0 <= place < len(self.chances):
            return Tails(higher, 0.0, 0.0)
        beyond = self.chances[place:] if higher else self.chances[: place + 1]
        no_likelier = self.chances[self.chances <= self.chances[place] * (1 + 1e-7)]
        return Tails(higher, min(1.0, float(beyond.sum())), min(1.0, float(no_likelier.sum())))


def tails_of_sum(masses: Iterable[Mass], count: int) -> Tails:
    parts = list(masses)
    mean, variance = np.sum([mass.moments for mass in parts], axis=0)
    if variance <= _MOST_VARIANCE or len(parts) == 1:
        return reduce(Mass.plus, parts).tails(count)
    one_sided = float(ndtr(-(abs(count - mean) - 0.5) / math.sqrt(variance)))
    return Tails(bool(count >= mean), one_sided, min(1.0, 2 * one_sided))


def pearson_p(statistic: float, mean: float, kurtosis: float) -> float:
    """Of a sum of squared scores, by the gamma with its mean and variance. `kurtosis` is the scores' total."""
    variance = max(2 * mean + kurtosis, mean)
    return float(gammaincc(mean**2 / variance, statistic * mean / variance))


def fisher_tails(first: Group, second: Group) -> Tails:
    return Mass.hypergeometric(first, second).tails(first[0])


def stratified_tails(tables: list[tuple[Group, Group]]) -> Tails:
    """The exact form of the test of Mantel and Haenszel: each table's margins are held."""
    return tails_of_sum((Mass.hypergeometric(*table) for table in tables), sum(first[0] for first, _ in tables))
