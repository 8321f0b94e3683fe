"""Clusters that the study does not name, found among the columns that it leaves unused.

Such a column only widens the intervals. It does not become a control, since that would change the question asked.
"""

from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from analysis import limits, policy
from analysis.cases.clean.selection import Cases
from analysis.errors import InputError
from analysis.findings.comparisons import Comparison
from analysis.fits.jackknife import JackknifeFit
from analysis.inference.design_effect import design_effect
from analysis.inference.likelihood import Array, distinct_rows
from analysis.model.encoders import unnamed_cluster
from analysis.model.groups import is_constant_within
from analysis.model.guarded import Guarded
from analysis.model.selection import Stage
from analysis.model.stated import values_of
from analysis.results.schema.guards import Addition, Change

_MOST_ADDED = 3
# A label is pure if the other outcome has under this share of its usual rate there, and chance would seldom do that.
_PURE, _SELDOM = 0.1, 1e-3


def with_unnamed_clusters(guarded: Guarded, comparisons: list[Comparison], cases: Cases) -> Guarded:
    columns = {name: labels[cases.rows] for name, labels in (cases.unused or {}).items()}
    columns = {name: labels for name, labels in columns.items() if _could_cluster(labels, cases)}
    if not columns:
        return guarded
    # The model's rows are the distinct cases, in the order that their stated values give.
    stated = values_of(guarded.as_declared, cases)
    row = distinct_rows([stated[name] for name in sorted(stated)], len(cases.rows))[1]
    # Trials can be all but pure in their outcomes too. But no consequence of the outcome keeps the groups apart.
    focus = guarded.model.values[guarded.focus][row]
    columns = {
        name: labels
        for name, labels in columns.items()
        if not _follows_from_outcome(labels, cases) or is_constant_within(labels, focus)
    }
    if not columns:
        return guarded
    scores = _scores(guarded, comparisons, cases, row)
    known = [cluster[row] for cluster in guarded.model.clusterings]
    if not (p_values := _shown(columns, scores, cases.counts, known)):
        return guarded

    names = list(p_values)
    values = {name: column[row] for name, column in guarded.model.values.items()}
    values |= {unnamed_cluster(name): columns[name] for name in names}
    model = replace(guarded.model, values=values, events=cases.counts * cases.events, trials=cases.counts).collapsed()
    if len(model.trials) * model.design.width > limits.MODEL_CELLS:
        raise InputError(
            f"cases that share their {names[0]!r} are not independent, and to allow for that would pass the limit of "
            f"{limits.MODEL_CELLS:,} cells. Use fewer terms, or list `unnamed_clusters` under `safeguards`."
        )
    additions = [Addition(kind=Change.UNNAMED_CLUSTER, variables=[], column=name, p=p_values[name]) for name in names]
    return replace(guarded, model=model, stages=[*guarded.stages, Stage(replace(model), additions)])


def _shown(columns: dict[str, Array], scores: list[Array], counts: Array, known: list[Array]) -> dict[str, float]:
    """Columns with their corrected p-values, largest effect first. Each must show beyond every clustering before it."""
    tests, shown = len(columns) * len(scores), dict[str, float]()
    while len(shown) < _MOST_ADDED:
        effects = {name: min(_effect(one, counts, labels, known) for one in scores) for name, labels in columns.items()}
        columns = {
            name: labels for name, labels in columns.items() if effects[name][0] * tests < policy.DESIGN_EFFECT_P
        }
        if not columns:
            break
        # Of columns that label the same clusters, the first speaks for them.
        name = max(columns, key=lambda name: round(effects[name][1], 6))
        shown[name], known = effects[name][0] * tests, [*known, columns.pop(name)]
    return shown


def _could_cluster(labels: Array, cases: Cases) -> bool:
    sizes = np.bincount(labels, cases.counts)
    is_spread = np.count_nonzero(sizes) >= policy.FEWEST_LABELS and sizes.max() <= policy.LARGEST_LABEL * sizes.sum()
    return bool(is_spread and sizes.max() > 1)


def _follows_from_outcome(labels: Array, cases: Cases) -> bool:
    """As a sentence's length does from prison: most cases of one outcome have labels that all but exclude the other."""
    sizes, events = np.bincount(labels, cases.counts), np.bincount(labels, cases.counts * cases.events)
    for own, other in ((events, sizes - events), (sizes - events, events)):
        usual = other.sum() / sizes.sum()
        is_pure = (other <= _PURE * usual * sizes) & (bdtr(other, sizes.astype(int), usual) < _SELDOM)
        if own @ is_pure > own.sum() / 2:
            return True
    return False


def _scores(guarded: Guarded, comparisons: list[Comparison], cases: Cases, row: Array) -> list[Array]:
    """Each case's pull on each comparison, in units that keep their powers in range."""
    fit = JackknifeFit.of(guarded.model, guarded.focus)
    at = fit.expansion
    residuals = cases.events - ((at.data.events - at.residuals) / at.data.trials)[row]
    gradients = (fit.linearised(one.contrast(guarded.model.design))[1] for one in comparisons)
    scores = ((at.influence @ (gradient @ at.follow))[row] * residuals for gradient in gradients)
    return [one / np.abs(one).max() for one in scores]


def _effect(scores: Array, counts: Array, labels: Array, known: list[Array]) -> tuple[float, float]:
    """Its p-value and its size. Cases that share a known cluster too count as one, since that is allowed for."""
    effects = [] if known else [design_effect(scores, counts, labels)]
    for cluster in known:
        first, cell = distinct_rows([cluster, labels], len(labels))
        effects.append(design_effect(np.bincount(cell, counts * scores), np.ones(len(first)), labels[first]))
    return max((effect.p, effect.size) for effect in effects)
