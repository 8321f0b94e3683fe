"""‘A few cases drive it’: outcomes recoded against a finding.

A normal approximation at the mode only points to the cases that matter most. The count that is reported is
confirmed by a full refit.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis.findings.challenges.subject import FocusFindings, Margin, Subject
from analysis.findings.guarded import GuardedFit
from analysis.fits.quantities import Quantity
from analysis.fits.rates import Rates
from analysis.fits.summaries import Z_95
from analysis.inference.likelihood import NEWTON_STEPS, Array, find_mode, solve_positive
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.challenges import RecodingAnswer
from analysis.results.schema.estimates import Figures, Reason
from analysis.results.schema.kinds import Kind

_MOST_ROUNDS = 200
# With more rows than this, one Newton step follows the mode closely enough to guide the search, in longer strides.
_ALL_BUT_QUADRATIC = 100_000
# Influences change as outcomes are recoded, so a round goes only this share of the way, or this many SDs.
_STRIDE, _LONG_STRIDE, _LEAST_STRIDE = 0.3, 0.8, 0.2
# After this many refits the approximation has shown that it cannot be trusted, and the search bisects.
_GUIDED_REFITS = 6
# A guess aims this many SDs past no effect, so that its refit is likelier to confirm it than not.
_OVERSHOOT = 0.05
# A large count is found to within this share of itself, and no count is surer than a rounding error.
_RESOLUTION, _ROUNDING_ERROR = 0.01, 0.3


def answers(findings: FocusFindings) -> list[RecodingAnswer]:
    return [_answer(findings.fit, subject) for subject in findings.subjects]


def _answer(fit: GuardedFit, subject: Subject) -> RecodingAnswer:
    """The fewest recodings found whose refit includes no effect, and that refit."""
    contrast, sign, none = subject.contrast, subject.finding.sign, Figures(quantity=Kind.RECODED_CASES)
    start = margin = Margin.of(fit.posterior[contrast], sign)
    if not subject.finding.established:
        reason = Reason.NO_FINDING if start.holds else Reason.NOTHING_TO_RECODE
        return RecodingAnswer(outcomes=Figures(quantity=Kind.RECODED_CASES, estimate=0).because(reason), refit=None)
    log.info("%s: searching for influential cases", fit.analysis)
    path, bracket, count = _Path(fit.model, contrast, sign, start.value), _Bracket(sign), 0
    for attempt in range(_MOST_ROUNDS):
        # Each refit shows how far off the approximation is there, and the next guess allows for it.
        target = path.margin_at(count) - margin.value - _OVERSHOOT
        count = bracket.next_count(path, target, guided=attempt < _GUIDED_REFITS)
        if bracket.closed or count <= bracket.too_few:
            break
        recoded = fit.model.varied(events=path.events_after(count))
        (figures,) = fit.refit(recoded, [contrast], *subject.comparison.names, "recoded", str(count))
        margin = Margin.of(figures, sign)
        bracket.narrow(count, figures)
    if bracket.refit is None:
        return RecodingAnswer(outcomes=none.because(Reason.NO_RECODING_FOUND), refit=None)
    fall_per_case = (start.value + 2 * _OVERSHOOT) / bracket.enough
    from_draws = Margin.of(bracket.refit, sign).error / fall_per_case
    errors = {"estimate": math.hypot(from_draws, max(_ROUNDING_ERROR, _RESOLUTION * bracket.enough))}
    outcomes = Figures(
        quantity=Kind.RECODED_CASES, estimate=bracket.enough, **{"mcse" if from_draws else "error": errors}
    )
    return RecodingAnswer(outcomes=outcomes, refit=bracket.refit)


@dataclass
class _Bracket:
    """The largest count known to be too few, and the smallest known to be enough, with its refit."""

    sign: int
    too_few: int = 0
    enough: float = math.inf
    refit: Figures | None = None

    def narrow(self, count: int, refit: Figures) -> None:
        if Margin.of(refit, self.sign).holds:
            self.too_few = count
        else:
            self.enough, self.refit = count, refit

    @property
    def _slack(self) -> int:
        """With very many cases, a small share too many carries the interval clean past no effect."""
        includes_no_effect = self.refit is not None and self.refit.side == 0
        return max(1, math.floor(_RESOLUTION * self.enough)) if includes_no_effect else 1

    @property
    def closed(self) -> bool:
        return self.enough - self.too_few <= self._slack

    def next_count(self, path: "_Path", target: float, guided: bool) -> int:
        if self.refit is None:
            return path.count_for(target, beyond=self.too_few if guided else 2 * self.too_few)
        if not guided:
            return int(self.too_few + self.enough) // 2
        return int(min(path.count_for(target, beyond=self.too_few + self._slack - 1), self.enough - self._slack))


class _Path:
    """Outcomes in the order that does a contrast the most harm, found greedily and lengthened as needed."""

    def __init__(self, model: Model, contrast: Quantity, sign: int, margin: float):
        """`margin` is the finding's own, to which the model's SD is stretched if it is too small."""
        self._model, self._contrast, self._sign = model, contrast, sign
        self._mode, self._stretch = model.mode.beta, 1.0
        self._events = self._model.events.copy()
        # The cases of each row that could still lose the event, and those that could still gain it.
        self._spare = np.stack([self._model.events, self._model.trials - self._model.events])
        self._rows, self._changes = np.empty(0, int), np.empty(0)
        self._counts: list[int] = []
        self._margins: list[float] = []
        self._survey(0)
        self._stretch = max(1.0, (self._margins[0] + Z_95) / (max(margin, 0) + Z_95))
        self._margins[0] = (self._margins[0] + Z_95) / self._stretch - Z_95

    def _survey(self, count: int) -> None:
        """Note the margin with this many recoded, and the harm of one more event in each row."""
        steps = 1 if len(self._events) > _ALL_BUT_QUADRATIC else NEWTON_STEPS
        model, contrast = self._model, self._contrast
        data, precision = replace(model.data, events=self._events), np.diag(model.design.prior_sd**-2)
        mode, X = find_mode(data, precision, self._mode, 0.01, steps), data.X
        if contrast.row is None:
            value, gradient = contrast.linearised(*Rates.of(model, contrast.term).with_gradients(mode.beta))
        else:
            value, gradient = float(contrast.row @ mode.beta), contrast.row
        curvature = mode.information + precision
        response = solve_positive(curvature, gradient)
        self._mode, self._sd = mode.beta, math.sqrt(gradient @ response)
        eta, influence = X @ mode.beta, X @ response
        weights = data.residuals_and_weights(eta)[1]
        # Moving the mode changes each row's weight at the rate −tanh(η / 2), and so the information.
        widening = X @ solve_positive(curvature, X.T @ (weights * np.tanh(eta / 2) * influence**2)) / (2 * self._sd)
        # Widening the interval does harm too. Near separation its slope misleads, so it only reorders the cases.
        harm = -self._sign * influence + np.clip(Z_95 * widening, -np.abs(influence) / 2, np.abs(influence) / 2)
        # Rounded, so that rows which tie come in one order on every machine.
        self._harm = np.round(harm / np.abs(harm).max(), 9) * np.abs(harm).max()
        self._counts.append(count)
        self._margins.append(self._sign * value / (self._stretch * self._sd) - Z_95)

    def _lengthen(self) -> bool:
        harm = self._harm
        gains = (harm > 0).astype(int)
        spare = self._spare[gains, np.arange(len(harm))] * (np.abs(harm) > 1e-9 * np.abs(harm).max())
        order = np.flatnonzero(spare)
        if not len(order) or len(self._counts) > _MOST_ROUNDS:
            return False
        stride = _LONG_STRIDE if len(self._events) > _ALL_BUT_QUADRATIC else _STRIDE
        wanted, each = self._stretch * self._sd * max(stride * self._margins[-1], _LEAST_STRIDE), np.abs(harm[order])
        # Only the rows that could be reached are put in order.
        falling = np.sort(each)[::-1]
        order = order[each >= falling[: np.searchsorted(np.cumsum(falling), wanted) + 2][-1]]
        order = order[np.argsort(-np.abs(harm[order]), kind="stable")]
        each = np.abs(harm[order])
        before = np.cumsum(each * spare[order]) - each * spare[order]
        taken = np.clip(np.ceil((wanted - before) / each), 0, spare[order])
        order, taken = order[taken > 0], taken[taken > 0]
        changes = np.sign(harm[order]) * taken
        self._spare[gains[order], order] -= taken
        self._events[order] += changes
        self._rows, self._changes = np.append(self._rows, order), np.append(self._changes, changes)
        self._survey(self._counts[-1] + int(taken.sum()))
        return True

    def margin_at(self, count: int) -> float:
        return float(np.interp(count, self._counts, self._margins))

    def count_for(self, margin: float, beyond: int) -> int:
        """The first count past `beyond` at which the approximate margin falls to this, or the most there are."""
        margin, index = max(margin, -2 * Z_95), 0
        while self._counts[index] <= beyond or self._margins[index] > margin:
            index += 1
            if index == len(self._counts) and not self._lengthen():
                return self._counts[-1]
        step = slice(index, index - 2 if index > 1 else None, -1)
        return max(beyond + 1, math.ceil(np.interp(margin, self._margins[step], self._counts[step])))

    def events_after(self, count: int) -> Array:
        sizes = np.abs(self._changes)
        taken = np.clip(count - (np.cumsum(sizes) - sizes), 0, sizes)
        return self._model.events + np.bincount(self._rows, np.sign(self._changes) * taken, len(self._events))
