"""‘One cluster drives it’: the finding without each cluster in turn.

Every cluster is covered. The jackknife's own steps predict each one's effect on both the estimate and its
precision. The clusters that they point to are refitted, and so is every other whose predicted margin is not
well beyond the errors that those refits show the approximation to make.
"""

import numpy as np

from analysis.findings.challenges.subject import FocusFindings, Margin, Subject
from analysis.findings.guarded import GuardedFit
from analysis.fits.fit import refit_each
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity
from analysis.fits.summaries import Z_95
from analysis.inference.likelihood import Array
from analysis.progress import log
from analysis.results.schema.challenges import ClustersAnswer
from analysis.results.schema.estimates import Figures

FEWEST_CLUSTERS = 3
_ALL_REFITTED = 8  # up to this many
_FROM_EACH_END = 2  # of each ranking
_SAFETY = 2  # times the approximation's largest error


def answers(findings: FocusFindings) -> list[ClustersAnswer | None]:
    fit, clusters = findings.fit, findings.fit.model.clusters
    if clusters is None or clusters.count < FEWEST_CLUSTERS:
        return [None] * len(findings.subjects)
    refits = _LeftOut(fit, [one.contrast for one in findings.subjects if one.finding.established])
    return [_answer(fit, one, refits) if one.finding.established else None for one in findings.subjects]


class _LeftOut:
    """One refit without a cluster serves every finding."""

    def __init__(self, fit: GuardedFit, contrasts: list[Quantity]):
        self._fit, self._contrasts = fit, contrasts
        self._found: dict[int, dict[object, Figures]] = {}

    def without(self, clusters: list[int], contrast: Quantity) -> dict[int, Figures]:
        wanted = [cluster for cluster in dict.fromkeys(clusters) if cluster not in self._found]
        self._found.update(zip(wanted, refit_each(self._fit.model, self._refit, wanted), strict=True))
        return {cluster: self._found[cluster][contrast.key] for cluster in clusters}

    def _refit(self, cluster: int) -> dict[object, Figures]:
        fit, model = self._fit, self._fit.model
        assert model.clusters
        log.info("%s: refitting without a cluster", fit.analysis)
        found = fit.refit(model.with_only(model.clusters.index != cluster), self._contrasts, "cluster", str(cluster))
        return {contrast.key: figures for contrast, figures in zip(self._contrasts, found, strict=True)}


def _answer(fit: GuardedFit, subject: Subject, shared: _LeftOut) -> ClustersAnswer:
    model, sign = fit.model, subject.finding.sign
    assert model.clusters
    index, count = model.clusters.index, model.clusters.count
    estimates, margins = _predicted(fit, subject)
    # Rounded, so that clusters which tie come in one order on every machine.
    by_margin, by_estimate = (np.argsort(one.round(9), kind="stable") for one in (margins, estimates))
    largest = np.argmax(np.bincount(index, model.trials))
    suspects = [*by_margin[:_FROM_EACH_END], *by_estimate[:_FROM_EACH_END], *by_estimate[-_FROM_EACH_END:], largest]
    refits = shared.without(list(map(int, by_margin if count <= _ALL_REFITTED else suspects)), subject.contrast)
    for cluster in (cluster for cluster in by_margin.tolist() if cluster not in refits):
        found = {one: Margin.of(figures, sign) for one, figures in refits.items()}
        error = max(abs(margin.value - margins[one]) for one, margin in found.items())
        if not all(margin.holds for margin in found.values()) or margins[cluster] > _SAFETY * error:
            break
        refits |= shared.without([cluster], subject.contrast)

    ordered = sorted(refits.values(), key=lambda figures: figures.span[1])
    weakest = min(ordered, key=lambda figures: Margin.of(figures, sign).value)
    holds = Margin.of(weakest, sign).holds
    return ClustersAnswer(
        holds=holds,
        refitted=len(refits),
        screened=(count - len(refits)) * holds,
        lowest=ordered[0],
        highest=ordered[-1],
        weakest=weakest,
    )


def _predicted(fit: GuardedFit, subject: Subject) -> tuple[Array, Array]:
    """The contrast and its margin without each cluster, from the jackknife's own steps."""
    assert isinstance(fit.posterior, JackknifeFit) and fit.model.clusters
    estimates, reach = fit.posterior.without_each(fit.model.clusters.index, subject.contrast)
    return estimates, Z_95 * (subject.finding.sign * estimates / reach - 1)
