"""‘A few cases drive it’: outcomes recoded against a finding, and clusters left out.

A normal approximation at the mode only points to the cases that matter most. Every figure reported
comes from a full refit.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from analysis.estimates.challenges.findings import Finding, Headline, Margin, direction_of
from analysis.estimates.quantities import Quantity
from analysis.estimates.rates import Rates
from analysis.estimates.sampled import Posterior, refit, stream
from analysis.estimates.summaries import Z_95, Record, Summary
from analysis.inference.likelihood import Array, find_mode, solve_positive

# Leaving out every cluster is affordable up to here; beyond it, the most influential on each side are refitted.
MOST_CLUSTERS_REFITTED = 8
_REFITTED_EACH_SIDE = 3
_MOST_ROUNDS = 200
_GUIDED_REFITS = 6


@dataclass(frozen=True)
class Linearised:
    value: float
    sd: float
    influence: Array  # the change in the contrast when one case of each row gains the event
    widening: Array  # and the change in its SD
    residuals: Array


class Guide:
    """A contrast under the normal approximation, with any cluster SDs held at their medians."""

    def __init__(self, posterior: Posterior, contrast: Quantity):
        model, sd = posterior.model, posterior.model.design.prior_sd
        self._data, self._contrast, self._mode = (model.joint_data, contrast, posterior.parameters.mean(axis=(1, 2)))
        self._rates = Rates(model, contrast.term) if contrast.row is None else None
        if model.clusters:
            sd = np.concatenate([sd, model.clusters.effect_sd(np.median(posterior.sigma, axis=(1, 2)))])
        self._precision = sparse.diags_array(sd**-2) if model.clusters else np.diag(sd**-2)

    def at(self, events: Array) -> Linearised:
        data = replace(self._data, events=events)
        mode = find_mode(data, self._precision, self._mode, tolerance=0.01)
        self._mode = mode.beta
        if self._rates:
            rates, jacobian = self._rates.linearised(lambda X: X @ mode.beta)
            value, gradient = self._contrast.from_rates(rates), self._contrast.gradient(rates, jacobian)
        else:
            assert self._contrast.row is not None
            gradient = np.pad(self._contrast.row, (0, len(mode.beta) - len(self._contrast.row)))
            value = gradient @ mode.beta
        curvature = mode.information + self._precision
        pull = solve_positive(curvature, gradient)
        eta, sd, influence = data.X @ mode.beta, math.sqrt(gradient @ pull), data.X @ pull
        residuals, weights = data.residuals_and_weights(eta)
        # Moving the mode changes each row's weight at the rate −tanh(η / 2), and so the information.
        bend = solve_positive(curvature, data.X.T @ (weights * np.tanh(eta / 2) * influence**2))
        return Linearised(float(value), sd, influence, data.X @ bend / (2 * sd), residuals)


class Recoding:
    """Outcomes in the order that does a contrast the most harm, found greedily and lengthened as needed."""

    def __init__(self, posterior: Posterior, contrast: Quantity, direction: float):
        self._guide, self._direction = Guide(posterior, contrast), direction
        self._original, self._events = posterior.model.events, posterior.model.events.copy()
        # The cases of each row that could still lose the event, and those that could still gain it.
        self._spare = np.stack([self._original, posterior.model.trials - self._original])
        self._rows, self._changes = np.empty(0, int), np.empty(0)
        self._here = self._guide.at(self._events)
        self.counts, self.margins = [0], [self._margin()]

    def _margin(self) -> float:
        return self._direction * self._here.value / self._here.sd - Z_95

    def _lengthen(self) -> bool:
        pull = -self._direction * self._here.influence
        # Widening the interval does harm too. Near separation its slope misleads, so it only reorders the cases.
        harm = pull + np.clip(Z_95 * self._here.widening, -np.abs(pull) / 2, np.abs(pull) / 2)
        gains = (harm > 0).astype(int)
        spare = self._spare[gains, np.arange(len(harm))] * (np.abs(harm) > 1e-9 * np.abs(harm).max())
        order = np.flatnonzero(spare)[np.argsort(-np.abs(harm[spare > 0]), kind="stable")]
        if not len(order) or len(self.counts) > _MOST_ROUNDS:
            return False
        # Influences change as outcomes are recoded, so each round goes only part of the way.
        wanted = self._here.sd * max(0.3 * self.margins[-1], 0.2)
        each = np.abs(harm[order])
        before = np.cumsum(each * spare[order]) - each * spare[order]
        taken = np.clip(np.ceil((wanted - before) / each), 0, spare[order])
        order, taken = order[taken > 0], taken[taken > 0]
        changes = np.sign(harm[order]) * taken
        self._spare[gains[order], order] -= taken
        self._events[order] += changes
        self._rows, self._changes = np.append(self._rows, order), np.append(self._changes, changes)
        self._here = self._guide.at(self._events)
        self.counts.append(self.counts[-1] + int(taken.sum()))
        self.margins.append(self._margin())
        return True

    def count_for(self, margin: float, beyond: int) -> int:
        """The first count past `beyond` at which the approximate margin falls to this, or the most there are."""
        margin, index = max(margin, -2 * Z_95), 0
        while self.counts[index] <= beyond or self.margins[index] > margin:
            index += 1
            if index == len(self.counts) and not self._lengthen():
                return self.counts[-1]
        step = slice(index, index - 2 if index > 1 else None, -1)
        return max(beyond + 1, math.ceil(np.interp(margin, self.margins[step], self.counts[step])))

    def events_after(self, count: int) -> Array:
        sizes = np.abs(self._changes)
        taken = np.clip(count - (np.cumsum(sizes) - sizes), 0, sizes)
        return self._original + np.bincount(self._rows, np.sign(self._changes) * taken, len(self._original))


def recoded_cases(headline: Headline, finding: Finding, seed: int) -> tuple[Summary, Record | None]:
    """The fewest recodings found whose refit includes no effect, and that refit."""
    posterior, model = headline.fitted.posterior, headline.fitted.posterior.model
    contrast = finding.contrast(model.design)
    direction = direction_of(headline[contrast])
    margin = Margin.of(contrast, headline[contrast], direction)
    if margin.value <= 0:
        return Summary(0, note="The interval includes no effect already."), None
    path, start = Recoding(posterior, contrast, direction), margin.value
    too_few, count, enough, confirmed = 0, 0, math.inf, None
    for attempt in range(_MOST_ROUNDS):
        # Each refit shows how far off the approximation is there, and the next guess allows for it.
        offset = float(np.interp(count, path.counts, path.margins)) - margin.value
        # With very many cases, a small share too many carries the interval clean past no effect.
        lands = confirmed and Margin.of(contrast, confirmed[0], -direction).value <= 0
        slack = max(1, math.floor(0.01 * enough)) if lands else 1
        if enough - too_few <= slack:
            break
        guided = attempt < _GUIDED_REFITS
        count = path.count_for(offset - 0.05, too_few + slack - 1 if guided or confirmed else 2 * too_few)
        if confirmed:
            count = int(min(count, enough - slack) if guided else (too_few + enough) // 2)
        if count <= too_few:
            break
        recoded = replace(model, events=path.events_after(count))
        (summary,) = refit(recoded, [contrast], stream(seed, headline.fitted.name, finding, count))
        margin = Margin.of(contrast, summary, direction)
        if margin.value > 0:
            too_few = count
        else:
            enough, confirmed = count, (summary, margin)
    if not confirmed:
        return Summary(note="No recoding that the search found brings the interval to include no effect."), None
    per_case = (start + 0.1) / enough
    error = math.hypot(confirmed[1].error / per_case, max(0.3, 0.01 * enough))
    return Summary(enough, mcse={"estimate": error}), {"quantity": contrast.kind, **confirmed[0].fields()}


def leave_out_clusters(headline: Headline, finding: Finding, seed: int) -> Record | None:
    """The lowest and the highest estimate with one cluster left out. The clusters are not named."""
    posterior, model = headline.fitted.posterior, headline.fitted.posterior.model
    if model.clusters is None or model.clusters.count < 3:
        return None
    contrast = finding.contrast(model.design)
    here = Guide(posterior, contrast).at(model.events)
    ranked = np.argsort(np.bincount(model.clusters.index, here.influence * here.residuals))
    if len(ranked) > MOST_CLUSTERS_REFITTED:
        ranked = np.concatenate([ranked[:_REFITTED_EACH_SIDE], ranked[-_REFITTED_EACH_SIDE:]])
    fits = [
        refit(
            model.subset(model.cluster != cluster), [contrast], stream(seed, headline.fitted.name, finding, "out", rank)
        )[0]
        for rank, cluster in enumerate(ranked)
    ]
    fits.sort(key=lambda summary: summary.estimate or 0)
    direction = direction_of(headline[contrast])
    return {
        "quantity": contrast.kind,
        "refitted": len(fits),
        "lowest": fits[0].fields(),
        "highest": fits[-1].fields(),
        "holds": all(Margin.of(contrast, summary, direction).value > 0 for summary in fits),
    }
