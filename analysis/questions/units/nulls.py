"""The models in which no cluster has a rate of its own, or a gap of its own.

Both hold all that is innocent. To the guarded model's terms they add a curve in each number, and the focus's products
with the controls: a gap that every cluster has in one kind of case is then not laid on those who hear most of it.
Each cluster may also weigh every control in its own way. The controls are centred, so that this leaves the average case
where it was. The columns are, in order:

    for the rates   1, the controls and the focus   |   the products, and the rest of the design
    for a gap       the focus, 1, the controls      |   likewise

The first is the one tested, and those before the bar may have a coefficient for each cluster.
"""

import math
from dataclasses import dataclass
from itertools import chain

import numpy as np

from analysis import policy
from analysis.findings.comparisons import Comparison
from analysis.inference.likelihood import Array, Binomial
from analysis.model.design import Term
from analysis.model.encoders import Curve, Number
from analysis.model.model import Model
from analysis.model.priors import added_term, loose_sd
from analysis.questions.units.mixed import Clustered

# Time grows as the square of this. Beyond it, the rarest levels of categories are weighed alike by all.
_MOST_CONTROLS = 64
# Of a shared coefficient, on a column of unit scale.
_LOOSE_SD = 10.0


@dataclass(frozen=True)
class Null:
    cases: Clustered
    own_sd: list[float]  # of each cluster's own coefficients on the columns before the controls
    terms: Array  # for each control's column, a number that those of one term share
    least_sd: float  # of each cluster's own coefficients on the controls
    alike_too: bool  # whether a flag must also stand with no such coefficients
    step: float  # the least gap between two values of the column tested
    scale: float  # that column's unit, in steps of the focus


@dataclass(frozen=True)
class _Column:
    values: Array
    term: Term
    prior_sd: float

    @property
    def scale(self) -> float:
        """A curve's columns all act at once, so together they count as one."""
        return self.term.scale * math.sqrt(math.prod(one.width for one in self.term.factors if isinstance(one, Curve)))


def for_rates(model: Model, comparisons: list[Comparison]) -> Null:
    """The focus is one more thing that a cluster may weigh in its own way."""
    rows = _by_cluster(model, np.ones(len(model.trials), bool))
    controls, rest = _chosen(_columns(model), model.trials, rows, never=None)
    firsts = {one.sides[0]: one for one in comparisons}.values()
    cases = _laid_out(model, rows, [np.ones(len(rows))], controls, rest, list(firsts))
    return Null(cases, [0.0], _numbered(controls), least_sd=0.0, alike_too=True, step=1.0, scale=1.0)


def for_gap(model: Model, comparison: Comparison) -> Null:
    """Of the two groups' cases alone, so that how a cluster treats a third has no bearing."""
    assert model.clusters
    first, second = comparison.members(model.values[comparison.variable])
    rows = _by_cluster(model, first | second if comparison.names else np.ones(len(first), bool))
    controls, rest = _chosen(_columns(model), model.trials, rows, never=comparison.variable)
    side, trials, index = _side(model, comparison)[rows], model.trials[rows], model.clusters.index[rows]
    cluster_means = np.bincount(index, trials * side) / np.bincount(index, trials).clip(1)
    cases = _laid_out(model, rows, [side - cluster_means[index], np.ones(len(rows))], controls, rest, [comparison])
    terms = _numbered(controls)
    least_sd = policy.LEAST_OWN_WEIGHING / math.sqrt(terms.max(initial=0) + 1)
    step = float(np.diff(np.unique(side)).min(initial=np.ptp(side)))
    scale = model.design.predictors[comparison.variable].scale
    return Null(cases, [0.0, policy.OWN_RATE_SD], terms, least_sd, alike_too=False, step=step, scale=scale)


def _by_cluster(model: Model, wanted: Array) -> Array:
    assert model.clusters
    order = np.argsort(model.clusters.index, kind="stable")
    return order[wanted[order]]


def _side(model: Model, comparison: Comparison) -> Array:
    """Whether each case is of the first group or, for a number, its value in SDs."""
    values = model.values[comparison.variable]
    if comparison.names:
        return comparison.members(values)[0] * 1.0
    return values / model.design.predictors[comparison.variable].scale


def _columns(model: Model) -> list[_Column]:
    """Those of the design, less what tells one cluster from another, and a curve for each number that has none."""
    design, prior_sd = model.design, loose_sd(model.design)
    columns = [
        _Column(model.data.X[:, place], term, prior_sd[place])
        for term, places in design.layout.items()
        if not term.is_of_cluster
        for place in range(places.start, places.stop)
    ]
    curved = {term.name for term in design.terms if any(isinstance(factor, Curve) for factor in term.factors)}
    for name, predictor in design.predictors.items():
        if isinstance(predictor, Number) and name not in curved and len(np.unique(model.values[name])) > 2:
            curve = Curve.of(name, model.values[name], model.trials)
            term = added_term(curve)
            columns += [_Column(values, term, term.sd) for values in curve.columns(model.values).T]
    return columns


def _chosen(
    columns: list[_Column], trials: Array, rows: Array, never: str | None
) -> tuple[list[_Column], list[_Column]]:
    """The columns that each cluster may weigh in its own way, and the rest. None of the first involves `never`."""

    def reach(column: _Column) -> float:
        values = column.values[rows]
        if never in column.term.variables or np.ptp(values) == 0:
            return 0
        return float(trials[rows] @ (values != 0))

    reaches = np.array([reach(column) for column in columns])
    order = np.argsort(-reaches, kind="stable")
    count = min(_MOST_CONTROLS, np.count_nonzero(reaches))
    return [columns[place] for place in order[:count]], [columns[place] for place in order[count:]]


def _numbered(controls: list[_Column]) -> Array:
    terms = list(dict.fromkeys(column.term for column in controls))
    return np.array([terms.index(column.term) for column in controls], int)


def _laid_out(
    model: Model,
    rows: Array,
    leading: list[Array],
    controls: list[_Column],
    rest: list[_Column],
    comparisons: list[Comparison],
) -> Clustered:
    assert model.clusters
    trials = model.trials[rows]

    def centred(values: Array) -> Array:
        return values[rows] - np.average(values[rows], weights=trials)

    crossed = [column for column in controls if not any(one.variable in column.term.variables for one in comparisons)]
    prior_sd = np.concatenate(
        [
            np.full(len(leading) + len(controls), _LOOSE_SD),
            np.full(len(comparisons) * len(crossed), policy.GAP_BY_CONTROL_SD),
            [column.prior_sd for column in rest],
        ]
    )
    sides = [centred(_side(model, one)) for one in comparisons]
    columns = chain(
        leading,
        (centred(column.values) / column.scale for column in controls),
        (side * centred(column.values) / column.scale for side in sides for column in crossed),
        (column.values[rows] for column in rest),
    )
    X = np.empty((len(rows), len(prior_sd)), order="F")
    for place, values in enumerate(columns):
        X[:, place] = values
    data = Binomial(X, model.events[rows], trials)
    return Clustered(data, prior_sd, model.clusters.index[rows], model.clusters.count)
