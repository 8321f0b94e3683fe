"""From cases to a model: its columns, their priors, and the distinct patterns of covariates.

Every level of a category has a column, and so has every cell of an interaction. No level is a baseline,
so the prior treats all groups alike (Weiss et al. 1999, section 4).
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from analysis import limits
from analysis.cases.selection import Cases
from analysis.cases.values import Decoded
from analysis.errors import suggest
from analysis.inference.clusters import Clusters, beside
from analysis.inference.likelihood import Array, Binomial, Matrix, distinct_rows, row_blocks
from analysis.study.loader import StudyFile
from analysis.study.models import DEFAULT_PRIORS
from analysis.study.text import fold

Values = Mapping[str, Array]  # each variable's level index, or its number in units of `per` from its centre


@dataclass(frozen=True)
class Predictor:
    name: str
    kind: str
    levels: tuple[str, ...] = ()
    held: int = 0  # the value at which probability tables hold it
    center: float = 0.0
    per: float = 1.0


@dataclass(frozen=True)
class Term:
    variables: tuple[str, ...]
    group: str | None  # of priors; None if the SD was given outright
    sd: float

    @property
    def name(self) -> str:
        return ":".join(self.variables)


@dataclass(frozen=True)
class ModelColumn:
    term: Term
    levels: dict[str, int]  # of the categories among the term's variables


@dataclass(frozen=True)
class Design:
    predictors: dict[str, Predictor]
    terms: tuple[Term, ...]  # the intercept, with no variables, comes first

    @cached_property
    def columns(self) -> list[ModelColumn]:
        columns = []
        for term in self.terms:
            categories = [name for name in term.variables if self.predictors[name].kind == "category"]
            for cell in product(*(range(len(self.predictors[name].levels)) for name in categories)):
                columns.append(ModelColumn(term, dict(zip(categories, cell, strict=True))))
        return columns

    @property
    def prior_sd(self) -> Array:
        return np.array([column.term.sd for column in self.columns])

    def width(self, term: Term) -> int:
        predictors = (self.predictors[name] for name in term.variables)
        return math.prod(len(predictor.levels) for predictor in predictors if predictor.kind == "category")

    def partners(self, name: str) -> list[str]:
        """The variables that this one interacts with."""
        return [other for term in self.terms if name in term.variables for other in term.variables if other != name]

    def named(self, levels: Mapping[str, int]) -> dict[str, str]:
        """Level indices as level names. Numbers have none."""
        return {name: self.predictors[name].levels[i] for name, i in levels.items() if self.predictors[name].levels}

    def matrix(self, values: Values, rows: int) -> Array:
        X = np.zeros((rows, len(self.columns)))
        for block in row_blocks(rows, 8):
            start, part = 0, X[block]
            for term in self.terms:
                cell: Any = 0
                entry: Any = 1.0
                for name in term.variables:
                    if self.predictors[name].kind == "category":
                        cell = cell * len(self.predictors[name].levels) + values[name][block].astype(np.intp)
                    else:
                        entry = entry * values[name][block]
                part[np.arange(len(part)) if np.ndim(cell) else slice(None), start + cell] = entry
                start += self.width(term)
        return X

    def rows(self, settings: list[dict[str, int]]) -> Array:
        """One row for each setting, with every other variable at its held value."""
        values = {
            name: np.array([setting.get(name, predictor.held) for setting in settings])
            for name, predictor in self.predictors.items()
        }
        return self.matrix(values, len(settings))


@dataclass(frozen=True)
class Model:
    """A design with its data. Its parameters are β, and then the cluster effects if it has any."""

    design: Design
    focus: tuple[str, ...]
    values: dict[str, Array]
    events: Array
    trials: Array
    cluster: Array | None = None

    @cached_property
    def data(self) -> Binomial:
        return Binomial(self.design.matrix(self.values, len(self.trials)), self.events, self.trials)

    @property
    def varying(self) -> list[str]:
        """The focus variables whose effects vary between clusters."""
        return [name for name in self.focus if self.design.predictors[name].levels]

    @cached_property
    def clusters(self) -> Clusters | None:
        if self.cluster is None:
            return None
        sizes = [1, *(len(self.design.predictors[name].levels) for name in self.varying)]
        return Clusters(self.cluster, int(self.cluster.max()) + 1, np.repeat(np.arange(len(sizes)), sizes))

    def effects(self, values: Values, rows: slice = slice(None)) -> Matrix:
        assert self.clusters
        clusters = replace(self.clusters, index=self.clusters.index[rows])
        firsts = np.searchsorted(clusters.scales, np.arange(1, len(self.varying) + 1))
        slots = [first + values[name] for first, name in zip(firsts, self.varying, strict=True)]
        return clusters.effects([np.zeros_like(clusters.index), *slots])

    def joint_matrix(self, values: Values, rows: slice = slice(None)) -> Matrix:
        """The columns of all parameters, for these `rows` of the model if they had these `values`."""
        X = self.design.matrix(values, len(self.trials[rows]))
        return X if self.cluster is None else beside(X, self.effects(values, rows))

    @cached_property
    def joint_data(self) -> Binomial:
        return self.data if self.cluster is None else self.data.with_matrix(self.joint_matrix(self.values))

    def collapsed(self) -> "Model":
        """With one row for each distinct pattern of covariates and cluster."""
        keys = [self.values[name] for name in sorted(self.values)] + ([] if self.cluster is None else [self.cluster])
        first, group = distinct_rows(keys, len(self.trials))
        return replace(
            self.subset(first), events=np.bincount(group, self.events), trials=np.bincount(group, self.trials)
        )

    def subset(self, rows: Array) -> "Model":
        cluster = None if self.cluster is None else np.unique(self.cluster[rows], return_inverse=True)[1]
        values = {name: column[rows] for name, column in self.values.items()}
        return Model(self.design, self.focus, values, self.events[rows], self.trials[rows], cluster)

    def without(self, names: Iterable[str]) -> "Model":
        """The same cases, with these variables and their interactions left out."""
        dropped = set(names)
        predictors = {name: predictor for name, predictor in self.design.predictors.items() if name not in dropped}
        terms = tuple(term for term in self.design.terms if not dropped & set(term.variables))
        values = {name: self.values[name] for name in predictors}
        focus = tuple(name for name in self.focus if name in predictors)
        return Model(Design(predictors, terms), focus, values, self.events, self.trials, self.cluster).collapsed()

    def tally(self, *names: str) -> tuple[Array, Array]:
        """Cases and events in each cell of these variables."""
        shape = [len(self.design.predictors[name].levels) for name in names]
        cell = np.ravel_multi_index([self.values[name] for name in names], shape)
        cases, events = (np.bincount(cell, counts, math.prod(shape)) for counts in (self.trials, self.events))
        return cases.astype(int).reshape(shape), events.astype(int).reshape(shape)

    def cells(self, term: Term) -> list[dict[str, Any]]:
        """Each cell of a term with its cases and events. The intercept, and a term with a number, have none."""
        if not term.variables or not all(self.design.predictors[name].levels for name in term.variables):
            return []
        cases, events = self.tally(*term.variables)
        return [
            {
                "at": self.design.named(dict(zip(term.variables, cell, strict=True))),
                "cases": int(cases[cell]),
                "events": int(events[cell]),
            }
            for cell in np.ndindex(cases.shape)
        ]


def weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    middle = [np.searchsorted(below, below[-1] / 2, side=side) for side in ("left", "right")]
    return float(values[order[middle]].mean())


def _predictor(
    study_file: StudyFile, analysis: str, name: str, decoded: Decoded, counts: Array
) -> tuple[Predictor, Array]:
    declared = study_file.study.variables[name]
    if declared.type == "number":
        center = weighted_median(decoded.values, counts) if declared.center is None else declared.center
        return Predictor(name, "number", center=center, per=declared.per), (decoded.values - center) / declared.per
    if declared.type == "binary":
        return Predictor(name, "binary", decoded.levels), decoded.values.astype(np.int8)
    cases = np.bincount(decoded.values, counts, len(decoded.levels))
    levels = tuple(level for level, count in zip(decoded.levels, cases, strict=True) if count)
    # Ties go by name, so that the order of the levels changes nothing.
    held = min(zip(-cases[cases > 0], map(fold, levels), strict=True))[1]
    wanted = study_file.study.analyses[analysis].at.get(name)
    if wanted is not None and (held := fold(wanted)) not in map(fold, levels):
        message = f"no case of this analysis has the level {wanted!r}. {suggest(wanted, levels)}"
        raise study_file.lines.error(("analyses", analysis, "at", name), message)
    renumbered = (np.cumsum(cases > 0) - 1).astype(np.int16)[decoded.values]
    return Predictor(name, "category", levels, [fold(level) for level in levels].index(held)), renumbered


def build_model(study_file: StudyFile, name: str, cases: Cases) -> Model:
    """The model of one analysis. Variables that do not vary among its cases are set aside."""
    study = study_file.study
    analysis = study.analyses[name]
    priors = DEFAULT_PRIORS | study.priors | analysis.priors
    predictors, values = {}, {}
    for variable, decoded in cases.variables.items():
        if np.ptp(decoded.values) > 0:
            predictors[variable], values[variable] = _predictor(study_file, name, variable, decoded, cases.counts)
    terms = [Term((), "intercept", priors["intercept"])]
    for parts in analysis.term_parts:
        if set(parts) <= predictors.keys():
            prior = "interaction" if len(parts) > 1 else study.variables[parts[0]].prior
            terms.append(Term(parts, prior, priors[prior]) if isinstance(prior, str) else Term(parts, None, prior))
    focus = tuple(variable for variable in analysis.focus if variable in predictors)
    design = Design(predictors, tuple(terms))
    model = Model(design, focus, values, cases.counts * cases.events, cases.counts, cases.clusters).collapsed()
    if problem := _size_problem(model):
        raise study_file.lines.error(("analyses", name), problem)
    return model


def _size_problem(model: Model) -> str | None:
    design = model.design
    columns, widest = sum(map(design.width, design.terms)), max(design.terms, key=design.width)
    if columns > limits.MODEL_COLUMNS:
        return (
            f"the model would have {columns:,} columns, past the limit of {limits.MODEL_COLUMNS:,}. "
            f"The widest term is {widest.name!r}: gather its levels, or leave it out."
        )
    if columns * len(model.trials) > limits.MODEL_CELLS:
        return (
            f"{len(model.trials):,} distinct cases by {columns} columns is past the limit of "
            f"{limits.MODEL_CELLS:,} cells. Band the numbers with `breaks`, or use fewer terms."
        )
    for name, values in model.values.items():
        if (levels := len(design.predictors[name].levels)) > limits.FOCUS_LEVELS and name in model.focus:
            return f"the focus {name!r} has {levels} levels, past the limit of {limits.FOCUS_LEVELS}. Gather some."
        if np.abs(values).max() > 1e7:
            return f"{name!r} lies over ten million units from its centre. Give it a larger `per`, or check its values."
    if clusters := model.clusters:
        if clusters.count < 2:
            return "all the cases are in one cluster. Remove `cluster`, or name another column."
        if (effects := clusters.count * len(clusters.scales)) > limits.CLUSTER_EFFECTS:
            return (
                f"{clusters.count:,} clusters need {effects:,} effects, past the limit of "
                f"{limits.CLUSTER_EFFECTS:,}. Cluster by a larger unit."
            )
    return None
