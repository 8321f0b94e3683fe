"""‘One cluster drives it’: the finding without each cluster in turn.

Every cluster is covered. A normal approximation predicts each one's effect on both the estimate and its
precision. The clusters that it points to are refitted, and so is every other whose predicted margin is not
well beyond the errors that those refits show the approximation to make.
"""

import math

import numpy as np

from analysis.findings.challenges.subject import Hearing, Margin, Subject
from analysis.findings.guarded import GuardedFit
from analysis.fits.normal import Normal
from analysis.fits.quantities import Quantity
from analysis.fits.sampling import side_by_side
from analysis.fits.summaries import Z_95
from analysis.inference.likelihood import Array
from analysis.progress import log
from analysis.results.schema.challenges import ClustersAnswer
from analysis.results.schema.estimates import Figures

FEWEST_CLUSTERS = 3
_ALL_REFITTED = 8  # up to this many
_FROM_EACH_END = 2  # of each ranking
_SAFETY = 2  # times the approximation's largest error


def answers(hearing: Hearing) -> list[ClustersAnswer | None]:
    fit, clusters = hearing.fit, hearing.fit.model.clusters
    if clusters is None or clusters.count < FEWEST_CLUSTERS:
        return [None] * len(hearing.subjects)
    refits = _LeftOut(fit, [one.contrast for one in hearing.subjects if one.finding.established])
    return [_answer(fit, one, refits) if one.finding.established else None for one in hearing.subjects]


class _LeftOut:
    """One refit without a cluster serves every finding."""

    def __init__(self, fit: GuardedFit, contrasts: list[Quantity]):
        self._fit, self._contrasts = fit, contrasts
        self._found: dict[int, dict[object, Figures]] = {}

    def without(self, clusters: list[int], contrast: Quantity) -> dict[int, Figures]:
        wanted = [cluster for cluster in dict.fromkeys(clusters) if cluster not in self._found]
        self._found.update(zip(wanted, side_by_side(self._fit.model, self._refit, wanted), strict=True))
        return {cluster: self._found[cluster][contrast.key] for cluster in clusters}

    def _refit(self, cluster: int) -> dict[object, Figures]:
        fit, model = self._fit, self._fit.model
        assert model.clusters
        log.info("%s: refitting without a cluster", fit.analysis)
        others = model.subset(model.clusters.index != cluster)
        found = fit.refits(self._contrasts)(fit.stream("cluster", str(cluster)), cases=others)
        return {contrast.key: figures for contrast, figures in zip(self._contrasts, found, strict=True)}


def _answer(fit: GuardedFit, subject: Subject, shared: _LeftOut) -> ClustersAnswer:
    model, sign = fit.model, subject.finding.sign
    assert model.clusters
    index, count = model.clusters.index, model.clusters.count
    estimates, margins = _predicted(fit, subject)
    by_margin, by_estimate = np.argsort(margins), np.argsort(estimates)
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
    """The contrast and its margin without each cluster, by one Newton step with the clusters' SDs held.

    With its own effects integrated out, cluster c adds S_c = A_c − B_cᵀ (D_c + Λ)⁻¹ B_c to the precision S of
    the coefficients, and s_c to their score. Without it they move by −(S − S_c)⁻¹ s_c, and have precision S − S_c.
    """
    model, posterior, sign = fit.model, fit.posterior, subject.finding.sign
    assert model.clusters
    clusters, X, effects = model.clusters, model.data.X, model.effects(model.values)
    normal = Normal.of(model, posterior.median_cluster_sds, posterior.mean)
    residuals, weights = model.joint_data.residuals_and_weights(model.joint_data.X @ normal.mode)
    value, gradient = normal.linearised(subject.contrast)
    gradient, effect_precision = (gradient[: model.design.width], posterior.median_cluster_sds[clusters.scales] ** -2)
    members = np.split(np.argsort(clusters.index, kind="stable"), np.cumsum(np.bincount(clusters.index))[:-1])

    def precision_from(cluster: int) -> Array:
        rows = members[cluster]
        own = effects[rows][:, cluster :: clusters.count].toarray()
        border = own.T * weights[rows] @ X[rows]
        block = own.T * weights[rows] @ own + np.diag(effect_precision)
        return X[rows].T * weights[rows] @ X[rows] - border.T @ np.linalg.solve(block, border)

    whole = sum(map(precision_from, range(clusters.count)), np.diag(model.design.prior_sd**-2))
    estimates, z = np.empty((2, clusters.count))
    for cluster, rows in enumerate(members):
        response = np.linalg.solve(whole - precision_from(cluster), gradient)
        estimates[cluster] = value - response @ (residuals[rows] @ X[rows])
        z[cluster] = sign * estimates[cluster] / math.sqrt(gradient @ response)
    # Holding the SDs overstates the precision, so the margins are scaled to agree with the sampler on all the cases.
    with_all = sign * value / math.sqrt(gradient @ np.linalg.solve(whole, gradient))
    return estimates, z / with_all * (Margin.of(posterior[subject.contrast], sign).value + Z_95) - Z_95
