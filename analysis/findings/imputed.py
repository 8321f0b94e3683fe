"""The guarded model with missing controls imputed.

Dropping incomplete cases misleads when what is missing depends on the outcome, and imputing when it depends
on the missing value itself. So a finding needs both.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from analysis import policy
from analysis.findings.guarded import GuardedFit
from analysis.fits.fit import Joint, stream
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity, natural
from analysis.inference.likelihood import Array
from analysis.model.imputation import HotDeck
from analysis.progress import log
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind

_MOST_IN_A_BATCH, _FEWEST_IN_A_BATCH = 50, 10
_BATCH_WORK = 20_000_000  # rows times columns, over a batch's imputations
_MOST_BATCHES = 8
# Imputing goes on while a threshold of the verdict lies within this many Monte Carlo errors.
_MARGIN = 3


@dataclass(frozen=True)
class Pooled:
    """Some quantities on their working scales, by the rules of Rubin (1987)."""

    each: list[Joint]  # imputation

    @property
    def imputations(self) -> int:
        return len(self.each)

    @cached_property
    def _within(self) -> Array:
        return np.array([one.covariance for one in self.each])

    @cached_property
    def _between(self) -> Array:
        return np.atleast_2d(np.cov([one.mean for one in self.each], rowvar=False))

    @cached_property
    def joint(self) -> Joint:
        """Its degrees of freedom are Satterthwaite's, from those of the two parts of the variance."""
        within = self._within.mean(axis=0)
        total = within + (1 + 1 / self.imputations) * self._between
        share = np.trace(np.linalg.lstsq(total, within)[0]) / len(total)
        of_within = np.mean([1 / one.freedom for one in self.each])
        freedom = 1 / max((1 - share) ** 2 / (self.imputations - 1) + share**2 * of_within, 1e-9)
        return Joint(np.mean([one.mean for one in self.each], axis=0), total, freedom)

    def _limit_error(self, critical: float) -> float:
        """Of a single quantity's estimate less so many SDs. Both parts of its variance are estimated."""
        between, sd = self._between.item(), math.sqrt(self.joint.covariance.item())
        of_variance = math.hypot(math.sqrt(2) * between, self._within.std()) / math.sqrt(self.imputations - 1)
        return math.hypot(math.sqrt(between / self.imputations), critical * of_variance / (2 * sd))

    def is_near(self, p: float) -> bool:
        """Whether more imputations could carry a single quantity's p-value across this one."""
        critical, sd = stdtrit(self.joint.freedom, 1 - p / 2), math.sqrt(self.joint.covariance.item())
        return bool(abs(abs(self.joint.mean.item()) - critical * sd) < _MARGIN * self._limit_error(critical))

    def figures(self, kind: Kind) -> Figures:
        """Of a single ratio or difference."""
        critical, sd = stdtrit(self.joint.freedom, 0.975), math.sqrt(self.joint.covariance.item())
        span = natural(kind, self.joint.mean.item() + critical * sd * np.array([-1, 0, 1]))
        errors = np.array([self._limit_error(sds) for sds in (critical, 0, critical)]) * (span if kind.is_ratio else 1)
        figures, mcse = (dict(zip(("lower", "estimate", "upper"), one.tolist(), strict=True)) for one in (span, errors))
        return Figures(quantity=kind, **figures, mcse=mcse)


def pool(fit: GuardedFit, contrasts: list[Quantity], further: list[list[Quantity]]) -> list[Pooled]:
    """Each deciding contrast, and then each further group of quantities.

    The imputations do not depend on the study's seed, so that nobody can choose a verdict by choosing that.
    """
    model, groups = fit.model, [[contrast] for contrast in contrasts] + further
    deck = HotDeck(model, fit.focus, fit.outside.imputable(fit.focus), model.mode.beta, stream(0, "imputation"))
    size = (len(model.trials) + len(deck.rows.counts)) * model.design.width
    batch = min(_MOST_IN_A_BATCH, max(_FEWEST_IN_A_BATCH, _BATCH_WORK // size))
    found: list[list[Joint]] = [[] for _ in groups]
    for _ in range(_MOST_BATCHES):
        log.info("%s: imputing missing controls", fit.analysis)
        for rows in (deck.draw() for _ in range(batch)):
            completed = model.with_rows(rows.values, rows.counts * rows.outcome, rows.counts)
            refitted = JackknifeFit.of(completed, fit.focus, fit.guarded.inflation)
            for group, joints in zip(groups, found, strict=True):
                joints.append(refitted.jointly(group))
        pooled = list(map(Pooled, found))
        if not any(one.is_near(p) for one in pooled[: len(contrasts)] for p in (policy.MODEST_P, policy.CLEAR_P)):
            break
    return pooled
