"""Each group's share of the cases against its share of the population. Nothing here involves a random draw."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import gammaincinv

from analysis import policy
from analysis.fits.quantities import Quantity, Recorder
from analysis.inference.counts import Mass, Tails, tails_of_sum
from analysis.inference.exact import holm, rate_limits
from analysis.inference.likelihood import Array
from analysis.questions.shares.cases import Tally
from analysis.questions.shares.parts import Parts
from analysis.results.schema.estimates import Estimate, Figures, Reason
from analysis.results.schema.findings import Verdict
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.shares import Representation

PER_HEADS = 1_000


@dataclass(frozen=True)
class Pool:
    """The cases of one stratum, or of all. Each array is shaped (stratum, level), as in `Tally`."""

    term: str
    levels: list[str]
    where: dict[str, str]
    counts: Array
    shares: Array
    heads: Array | None  # by level alone
    whole: Tally | None = None  # for the pool of all strata

    @classmethod
    def overall(cls, term: str, tally: Tally, own_populations: bool) -> "Pool":
        if own_populations:
            heads = None if tally.heads is None else tally.heads.sum(axis=0)
            return cls(term, tally.levels, {}, tally.counts, tally.shares, heads, tally)
        heads = None if tally.heads is None else tally.heads[0]
        counts = tally.counts.sum(axis=0, keepdims=True) + tally.unplaced
        return cls(term, tally.levels, {}, counts, tally.shares[:1], heads, tally)

    @classmethod
    def strata(cls, term: str, by: str, tally: Tally) -> Iterator["Pool"]:
        for index, name in enumerate(tally.strata):
            heads = None if tally.heads is None else tally.heads[index]
            yield cls(term, tally.levels, {by: name}, tally.counts[[index]], tally.shares[[index]], heads)

    @property
    def sizes(self) -> Array:
        return self.counts.sum(axis=1)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def cases(self, level: int) -> int:
        return int(self.counts[:, level].sum())

    def expected(self, level: int) -> float:
        return float(self.sizes @ self.shares[:, level])

    def at(self, level: int) -> dict[str, str]:
        return {self.term: self.levels[level]} | self.where

    def parts(self, level: int, against: int | None = None) -> Parts:
        """One group's cases in each stratum, among all the cases or among its own and another group's."""
        among = list(range(len(self.levels))) if against is None else [level, against]
        counts, shares = (self.whole.counts, self.whole.shares) if self.whole else (self.counts, self.shares)
        sizes = counts[:, among].sum(axis=1)
        own_shares, held = shares[:, level] / shares[:, among].sum(axis=1), sizes > 0
        total, benchmark = self.counts[:, among].sum(), self.expected(level) / (self.sizes @ self.shares)[among].sum()
        return Parts(counts[held, level], sizes[held], own_shares[held], self.cases(level), total, benchmark)

    def tails(self, level: int, more: int = 0, more_of_level: int = 0) -> Tails:
        """With `more` cases from the overall population, of which so many are of this level."""
        draws = [*zip(self.sizes, self.shares[:, level], strict=True), (more, self.expected(level) / self.total)]
        merged = [(self.total + more, draws[0][1])] if len(self.sizes) == 1 else draws
        masses = (Mass.binomial(int(size), share) for size, share in merged if size)
        return tails_of_sum(masses, self.cases(level) + more_of_level)


def representations(pools: list[Pool]) -> list[Representation]:
    """One family of tests. Of two groups, each is the other's mirror, so they count as one test."""
    places = [(pool, level) for pool in pools for level in range(len(pool.levels))]
    tails, copies = [pool.tails(level) for pool, level in places], 2 if len(pools[0].levels) == 2 else 1
    parts = [pool.parts(level) for pool, level in places]
    weaker = [max(tail.two_sided, own.p_value()) for tail, own in zip(tails, parts, strict=True)]
    corrected = np.repeat(holm(weaker[::copies]), copies)
    return [
        Representation(
            term=pool.term,
            at={**pool.at(level)},
            cases=pool.cases(level),
            total=pool.total,
            population_share=pool.expected(level) / pool.total,
            heads=None if pool.heads is None else pool.heads[level],
            expected=pool.expected(level),
            excess=pool.cases(level) - pool.expected(level),
            direction="higher" if pool.cases(level) >= pool.expected(level) else "lower",
            one_sided_p=tail.one_sided,
            two_sided_p=tail.two_sided,
            uneven=own.unevenness,
            p_value=p,
            verdict=Verdict.of_p(p),
        )
        for (pool, level), tail, own, p in zip(places, tails, parts, corrected, strict=True)
    ]


def holds_with_unknowns(pool: Pool, level: int, finding: Representation, unknown: int) -> bool | None:
    if not (unknown and finding.established):
        return None
    higher = finding.direction == "higher"
    of_level = 0 if higher else unknown
    worst, parts = pool.tails(level, unknown, of_level), pool.parts(level).with_more(unknown, of_level)
    return worst.higher == higher and max(worst.two_sided, parts.p_value()) < policy.MODEST_P


def records(pool: Pool, record: Recorder) -> Iterator[Estimate]:
    for level in range(len(pool.levels)):
        for figures in _of_one_group(pool, level):
            yield record.one_way(Quantity(figures.quantity, pool.term, pool.at(level)), Method.EXACT, figures)
    for pair in combinations(range(len(pool.levels)), 2) if len(pool.levels) <= policy.MOST_SHARES_FOR_PAIRS else ():
        for first, second in (pair, pair[::-1]):
            about = Quantity(Kind.RISK_RATIO, pool.term, pool.at(first), {pool.term: pool.levels[second]})
            yield record.one_way(about, Method.EXACT, _ratio_by_head(pool, first, second))


def _spanning(kind: Kind, values: Array) -> Figures:
    return Figures(quantity=kind, **dict(zip(("lower", "estimate", "upper"), values.tolist(), strict=True)))


def _of_one_group(pool: Pool, level: int) -> Iterator[Figures]:
    cases, expected = pool.cases(level), pool.expected(level)
    parts = pool.parts(level)
    lower, upper = parts.widened(*rate_limits(cases, pool.total))
    share, benchmark = np.array([lower, cases / pool.total, upper]), expected / pool.total
    yield _spanning(Kind.SHARE, share)
    yield _spanning(Kind.ABSOLUTE_DISPARITY, share - benchmark)
    yield _spanning(Kind.COMPARATIVE_DISPARITY, share / benchmark - 1)
    variance = pool.sizes @ (pool.shares[:, level] * (1 - pool.shares[:, level]))
    yield Figures(quantity=Kind.STANDARD_DEVIATIONS, estimate=(cases - expected) / math.sqrt(variance))
    if pool.heads is not None:
        # Garwood's exact interval for a Poisson count.
        counts = np.array([gammaincinv(cases, 0.025) if cases else 0, cases, gammaincinv(cases + 1, 0.975)])
        if parts.unevenness:
            counts[[0, 2]] = min(counts[0], lower * pool.total), max(counts[2], upper * pool.total)
        yield _spanning(Kind.RATE_BY_HEAD, PER_HEADS * counts / pool.heads[level])


def _ratio_by_head(pool: Pool, first: int, second: int) -> Figures:
    """Given the two groups' total, the first's count is binomial, and its exact limits give the ratio's."""
    ours, theirs = pool.cases(first), pool.cases(second)
    lower, upper = pool.parts(first, second).widened(*rate_limits(ours, ours + theirs)) if ours + theirs else (0, 1)
    scale = pool.expected(second) / pool.expected(first)
    if not theirs:
        return Figures(quantity=Kind.RISK_RATIO, lower=scale * lower / (1 - lower)).because(Reason.ZERO_RATE)
    return _spanning(Kind.RISK_RATIO, scale * np.array([lower / (1 - lower), ours / theirs, upper / (1 - upper)]))
