"""‘You dropped the unknowns’: cases of unknown group or outcome, placed against the finding in its own model.

A case with the outcome goes to the group with the lower rate, and one without it to the other. A case of
unknown outcome gets the one that narrows the gap. Missing controls are imputed, so they are not bounded.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit

from analysis.findings.challenges.subject import FocusFindings, Margin, Subject, sign_of
from analysis.findings.guarded import GuardedFit
from analysis.fits.fit import stream
from analysis.inference.counts import Group
from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.encoders import CLUSTER
from analysis.model.imputation import HotDeck, Rows, missing
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.challenges import Placement, UnknownsAnswer
from analysis.results.schema.estimates import Figures, Reason
from analysis.results.schema.kinds import Kind

_SEARCHES = 12
# The search ends once the share is known to this, or a refit's margin is lost in its Monte Carlo error.
_WANTED_ERROR = 0.003


def answers(findings: FocusFindings) -> list[UnknownsAnswer]:
    return [_answer(findings.fit, subject, findings.other_levels) for subject in findings.subjects]


def _answer(fit: GuardedFit, subject: Subject, other_levels: int) -> UnknownsAnswer:
    outside, comparison, focus = fit.outside, subject.comparison, fit.focus
    no_group, no_outcome = outside.lacking(focus), outside.outcome < 0
    in_a_group = np.any(comparison.members(outside.values[focus]), axis=0) if comparison.names else ~no_group
    concerned = no_group | in_a_group
    beyond_reach = outside.lacking(CLUSTER) | (no_group & (not comparison.names))
    unknown = outside.where(concerned & ~beyond_reach & (no_group | no_outcome))
    tested = bool(unknown.cases) and subject.finding.established
    controls = [name for name in fit.model.design.predictors if name != focus]
    placements = _placements(fit, subject, unknown) if tested else []
    share, error = _tipping_share(placements, subject.finding.sign)
    return UnknownsAnswer(
        unknown_group=unknown.where(unknown.outcome >= 0).cases,
        unknown_outcome=unknown.where(unknown.outcome < 0).cases,
        imputed=(unknown.where(unknown.lacking(*controls)).cases + outside.imputable(focus).cases) * tested,
        untested=outside.where(concerned & beyond_reach).cases,
        other_levels=other_levels,
        placements=placements,
        holds=placements[-1].holds if tested else None,
        reverses=sign_of(placements[-1].figures) != subject.finding.sign if tested else None,
        tipping_share=share,
        tipping_error=error,
        raw_bounds=_raw_bounds(fit.model, subject, unknown.where(~unknown.lacking(*controls))),
    )


def _placed_adversely(model: Model, subject: Subject, rows: Rows, beta: Array) -> Rows:
    comparison, own, known = subject.comparison, rows.values[subject.comparison.variable], rows.outcome >= 0
    values = model.values[comparison.variable]
    if not comparison.names:
        favoured = (own - weighted.mean_and_sd(values, model.trials)[0]) * subject.finding.sign < 0
        return replace(rows, outcome=favoured.astype(int))
    first, second = comparison.sides
    levels = first, second if isinstance(second, int) else int(np.argmax(second))
    first_is_higher = subject.finding.direction == "higher"
    higher, lower = levels if first_is_higher else reversed(levels)
    in_first, in_second = comparison.members(values)
    in_higher = in_first if first_is_higher else in_second
    # Where both are unknown, a likely event does most harm by not happening, and an unlikely one by happening.
    held = {name: np.where(missing(column), 0, column) for name, column in rows.values.items()}
    risk = expit(model.design.matrix(held | {CLUSTER: np.full(len(own), -1)}, len(own)) @ beta)
    unlikely = risk < model.trials @ in_higher / (model.trials @ (in_first | in_second))
    in_lower = comparison.members(own)[1 if first_is_higher else 0]
    outcome = np.where(known, rows.outcome, np.where(missing(own), unlikely, in_lower))
    group = np.where(missing(own), np.where(outcome, lower, higher), own)
    return replace(rows, values=rows.values | {comparison.variable: group}, outcome=outcome)


def _placements(fit: GuardedFit, subject: Subject, unknown: Rows) -> list[Placement]:
    """Refits with all of them placed and, if the finding then fails, with shares that close in on where it does."""
    log.info("%s: placing the cases of unknown group or outcome", fit.analysis)
    base, sign, beta = fit.model, subject.finding.sign, fit.model.mode.beta
    # The imputed values do not depend on the seed, so that the refits differ between runs by Monte Carlo error alone.
    fixed = stream(0, "imputed")
    placed = HotDeck(fit.model, fit.focus, _placed_adversely(fit.model, subject, unknown, beta), beta, fixed).average()
    if (incomplete := fit.outside.imputable(fit.focus)).cases:
        filled = HotDeck(fit.model, fit.focus, incomplete, beta, fixed).average()
        base = base.with_rows(filled.values, filled.counts * filled.outcome, filled.counts)

    def place(share: float) -> Placement:
        counts = share * placed.counts
        model = base.with_rows(placed.values, counts * placed.outcome, counts) if share else base
        keys = *subject.comparison.names, "unknowns", str(share)
        figures = (
            fit.posterior[subject.contrast] if model is fit.model else fit.refit(model, [subject.contrast], *keys)[0]
        )
        return Placement(share=share, figures=figures, holds=Margin.of(figures, sign).holds)

    found = [place(0), place(1)]
    for search in range(_SEARCHES):
        bracket = _bracket(found)
        if not bracket or any(abs(m.value) < m.error for m in (Margin.of(end.figures, sign) for end in bracket)):
            break
        (low, high), crossing = (end.share for end in bracket), _crossing(*bracket, sign)
        if high - low <= 2 * _WANTED_ERROR:
            break
        # A curved margin keeps a straight line's guesses all on one side, so every other one steps past it.
        nearer, further = sorted((low, high), key=lambda end: abs(end - crossing))
        past = math.copysign(max(abs(crossing - nearer), _WANTED_ERROR), further - crossing) * (search % 2)
        share = round(float(np.clip(crossing + past, low + _WANTED_ERROR / 2, high - _WANTED_ERROR / 2)), 4)
        found = sorted([*found, place(share)], key=lambda placement: placement.share)
    return found


def _bracket(placements: list[Placement]) -> tuple[Placement, Placement] | None:
    """The first placement that fails, with the one before it."""
    failing = next((index for index, placement in enumerate(placements) if not placement.holds), 0)
    return (placements[failing - 1], placements[failing]) if failing else None


def _shares_per_sd(first: Placement, second: Placement, sign: int) -> float:
    fall = Margin.of(first.figures, sign).value - Margin.of(second.figures, sign).value
    return (second.share - first.share) / fall if fall > 0 else 1.0


def _crossing(holding: Placement, failing: Placement, sign: int) -> float:
    """The share at which the margin between them reaches zero."""
    return holding.share + Margin.of(holding.figures, sign).value * _shares_per_sd(holding, failing, sign)


def _tipping_share(placements: list[Placement], sign: int) -> tuple[float | None, float | None]:
    """With its error."""
    if not (bracket := _bracket(placements)):
        return (0.0, 0.0) if placements and not placements[0].holds else (None, None)
    margins = [Margin.of(end.figures, sign) for end in bracket]
    # The margin is not straight between them, so the crossing may be off by as much as the nearer one is from zero.
    error = max(margin.error for margin in margins) + min(abs(margin.value) for margin in margins)
    # Noise in two near refits can mimic a steep slope, so the gentler of two slopes sets the error.
    per_sd = max(_shares_per_sd(*bracket, sign), _shares_per_sd(bracket[0], placements[-1], sign))
    return _crossing(*bracket, sign), max(error * per_sd, _WANTED_ERROR)


def _raw_bounds(model: Model, subject: Subject, complete: Rows) -> tuple[Figures, Figures] | None:
    if not subject.comparison.names:
        return None
    first, second = subject.comparison.counts(model)
    unknown = complete.where(complete.outcome == 1).cases, complete.where(complete.outcome == 0).cases
    return missing_bounds(first, second, unknown), missing_bounds(second, first, unknown)


def missing_bounds(first: Group, second: Group, unknown: tuple[int, int]) -> Figures:
    """The raw risk ratio, and its least and greatest value over every way to place these events and non-events."""

    def ratio(one: Group, other: Group) -> float | None:
        return one[0] / one[1] / (other[0] / other[1]) if other[0] else None

    (a, m), (b, n), (events, others) = first, second, unknown
    values = {
        "estimate": ratio(first, second),
        "lower": ratio((a, m + others), (b + events, n + events)),
        "upper": ratio((a + events, m + events), (b, n + others)),
    }
    bounds = Figures(quantity=Kind.MISSING_BOUNDS, **values)
    return bounds.because(Reason.ZERO_RATE) if None in values.values() else bounds
