"""The guarded model with missing controls imputed.

Dropping incomplete cases misleads when what is missing depends on the outcome, and imputing when it depends
on the missing value itself. So a finding needs both.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from analysis.findings.guarded import GuardedFit
from analysis.fits.normal import Normal
from analysis.fits.quantities import Quantity, natural
from analysis.inference.likelihood import Array
from analysis.model.imputation import HotDeck
from analysis.progress import log
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind

_MOST_IMPUTATIONS, _FEWEST_IMPUTATIONS = 50, 10
_WORK = 20_000_000  # rows times columns, over all the imputations


@dataclass(frozen=True)
class Pooled:
    """Some quantities on their working scales, by the rules of Rubin (1987)."""

    mean: Array
    each_within: Array  # one covariance for each imputation
    between: Array

    @property
    def imputations(self) -> int:
        return len(self.each_within)

    @cached_property
    def within(self) -> Array:
        return self.each_within.mean(axis=0)

    @property
    def covariance(self) -> Array:
        return self.within + (1 + 1 / self.imputations) * self.between

    def _t(self, index: int) -> tuple[float, float]:
        """A standard error, and its degrees of freedom."""
        total = max(self.covariance[index, index], 1e-300)
        return math.sqrt(total), (self.imputations - 1) / max(1 - self.within[index, index] / total, 1e-6) ** 2

    def p(self, index: int) -> float:
        sd, freedom = self._t(index)
        return float(2 * stdtr(freedom, -abs(self.mean[index]) / sd))

    def figures(self, index: int, kind: Kind) -> Figures:
        """Of a ratio."""
        (sd, freedom), between = self._t(index), self.between[index, index]
        critical, error = stdtrit(freedom, 0.975), math.sqrt(between / self.imputations)
        # Both parts of the variance are estimated. That within imputations moves with each draw of the clusters' SDs.
        spread = math.hypot(math.sqrt(2) * between, self.each_within[:, index, index].std())
        limit_error = math.hypot(error, critical * spread / math.sqrt(self.imputations - 1) / (2 * sd))
        lower, estimate, upper = natural(kind, self.mean[index] + critical * sd * np.array([-1, 0, 1]))
        mcse = {"estimate": estimate * error, "lower": lower * limit_error, "upper": upper * limit_error}
        return Figures(quantity=kind, estimate=estimate, lower=lower, upper=upper, mcse=mcse)


def pool(fit: GuardedFit, groups: list[list[Quantity]]) -> list[Pooled]:
    """Each group of quantities with its covariance. With clusters, each imputation takes its own draw of their SDs."""
    log.info("%s: imputing missing controls", fit.analysis)
    model, rng, beta = fit.model, fit.stream("imputation"), fit.model.mode.beta
    deck = HotDeck(model, fit.focus, fit.outside.imputable(fit.focus), beta, rng)
    size = (len(model.trials) + len(deck.rows.counts)) * model.design.width
    count = min(_MOST_IMPUTATIONS, max(_FEWEST_IMPUTATIONS, _WORK // size))
    sds = fit.posterior.draws.cluster_sds[..., -1]
    values: list[list[Array]] = [[] for _ in groups]
    within = [np.empty((count, len(group), len(group))) for group in groups]
    for number in range(count):
        rows = deck.draw()
        completed = model.with_rows(rows.values, rows.counts * rows.outcome, rows.counts)
        normal = Normal.of(completed, sds[:, number], beta)
        for group, found, covariances in zip(groups, values, within, strict=True):
            at_mode, gradients = map(np.array, zip(*map(normal.linearised, group), strict=True))
            found.append(at_mode)
            covariances[number] = gradients @ normal.times_covariance(gradients.T)
    return [
        Pooled(np.mean(found, axis=0), covariances, np.atleast_2d(np.cov(found, rowvar=False)))
        for found, covariances in zip(values, within, strict=True)
    ]
