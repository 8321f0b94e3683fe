"""A design with its cases, merged into distinct patterns."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from analysis.inference.clusters import Clusters, joint_columns
from analysis.inference.likelihood import Array, Binomial, Matrix, Mode, columns_of, distinct_rows, find_mode
from analysis.model.design import Design, Term
from analysis.model.encoders import CLUSTER, UNNAMED_CLUSTER, WEIGHT, Factor, Number, Values
from analysis.model.groups import GroupMean
from analysis.system.cores import Item, Result, map_in_parallel

Kept = TypeVar("Kept")
_WORTH_SHARING = 20_000


class ClusterRole(Enum):
    """What a model makes of the clusters that the study names."""

    EFFECTS = auto()  # each has effects, which are sampled, as in the stated model
    SAMPLE = auto()  # they stand for others like them, so each is left out in turn
    CONTROL = auto()  # the finding is about these very ones


@dataclass(frozen=True)
class Model:
    """`events` and `trials` are head counts, which privacy and the report use. The likelihood uses `weights`."""

    design: Design
    focus: tuple[str, ...]
    values: dict[str, Array]  # with `CLUSTER` among them if there are clusters, and `WEIGHT` if there are weights
    events: Array
    trials: Array
    varying: tuple[str, ...] = ()  # the variables whose effects vary between clusters
    cluster_role: ClusterRole = ClusterRole.EFFECTS
    # The coefficients of a like model, by their terms' factors, from which the search for the mode starts.
    near: Mapping[tuple[Factor, ...], Array] = field(default_factory=dict)

    @cached_property
    def weight_each(self) -> Array | float:
        """Of each case of a row. They average 1, so that scaling them all changes nothing."""
        if WEIGHT not in self.values:
            return 1.0
        return self.values[WEIGHT] * (self.trials.sum() / (self.trials @ self.values[WEIGHT]))

    @cached_property
    def weights(self) -> Array:
        """Of each row's cases together."""
        return self.trials * self.weight_each

    @cached_property
    def data(self) -> Binomial:
        X = self.design.matrix(self.values, len(self.trials))
        return Binomial(X, self.events * self.weight_each, self.weights)

    @cached_property
    def mode(self) -> Mode:
        """Of the posterior with no cluster effects. What is chosen by it does not depend on the seed."""
        known = [self.near.get(term.factors, np.zeros(term.width)) for term in self.design.terms]
        start = np.concatenate(known) if self.near else None
        return find_mode(self.data, np.diag(self.design.prior_sd**-2), start, tolerance=1e-2)

    def varied(self, **changes: Any) -> "Model":
        """A like model, whose search starts from this one's mode. With the same rows and terms it shares the matrix."""
        near = {term.factors: self.mode.beta[columns] for term, columns in self.design.layout.items()}
        other = replace(self, near=near, **changes)
        if other.values is self.values and [one.factors for one in other.design.terms] == list(near):
            vars(other)["data"] = Binomial(self.data.X, other.events * other.weight_each, other.weights)
        return other

    @cached_property
    def _memory(self) -> dict[object, Any]:
        return {}

    def remembered(self, key: object, make: Callable[[], Kept]) -> Kept:
        """For what later layers work out from the model alone, and need many times."""
        if key not in self._memory:
            self._memory[key] = make()
        return self._memory[key]

    def over_cases(self, work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
        """For work that passes over every row, which is worth sharing between cores only if they are many."""
        return map_in_parallel(work, items, 2) if len(self.trials) > _WORTH_SHARING else list(map(work, items))

    def with_priors(self, terms: Iterable[Term]) -> "Model":
        return self.varied(design=replace(self.design, terms=tuple(terms)))

    @property
    def has_both_outcomes(self) -> bool:
        return bool(0 < self.events.sum() < self.trials.sum())

    @cached_property
    def _cluster_numbers(self) -> Array:
        return np.unique(self.values[CLUSTER])

    @cached_property
    def clusters(self) -> Clusters | None:
        if CLUSTER not in self.values:
            return None
        present = self._cluster_numbers
        index = np.searchsorted(present, self.values[CLUSTER])
        sizes = [1, *(len(self.design.predictors[name].levels) or 1 for name in self.varying)]
        return Clusters(index, len(present), np.repeat(np.arange(len(sizes)), sizes))

    @property
    def is_clustered(self) -> bool:
        return CLUSTER in self.values or bool(self.clusterings)

    @cached_property
    def clusterings(self) -> list[Array]:
        """Each row's cluster, from 0 up, in each clustering whose clusters are left out in turn."""
        keys = [] if self.cluster_role is ClusterRole.CONTROL else [CLUSTER]
        keys += [key for key in self.values if key.startswith(UNNAMED_CLUSTER)]
        return [np.unique(self.values[key], return_inverse=True)[1] for key in keys if key in self.values]

    @property
    def has_effects(self) -> bool:
        return CLUSTER in self.values and self.cluster_role is ClusterRole.EFFECTS

    def without_effects(self, role: ClusterRole = ClusterRole.SAMPLE) -> "Model":
        return self.varied(cluster_role=role) if self.has_effects else self

    @property
    def cluster_sd_names(self) -> list[str]:
        return ["intercept", *self.varying] if self.has_effects else []

    def effects(self, values: Values) -> Matrix:
        """The columns of the cluster effects. A case from a cluster that the model lacks has none."""
        assert self.clusters
        index = np.searchsorted(self._cluster_numbers, values[CLUSTER]).clip(max=self.clusters.count - 1)
        clusters, seen = replace(self.clusters, index=index), self._cluster_numbers[index] == values[CLUSTER]
        slots, entries = [np.zeros_like(index)], [seen * 1.0]
        for scale, name in enumerate(self.varying, 1):
            predictor, first = self.design.predictors[name], np.searchsorted(clusters.scales, scale)
            if isinstance(predictor, Number):
                # A slope on a rise of one SD, so that its prior does not depend on the units.
                slot, entry = slots[0], seen * (values[name] - predictor.median) / predictor.spread
            else:
                slot, entry = values[name], entries[0]
            slots.append(first + slot)
            entries.append(entry)
        return clusters.effects(slots, entries)

    def joint_matrix(self, values: Values, rows: int) -> Matrix:
        """The columns of the coefficients and effects, for cases with these values."""
        X = self.design.matrix(values, rows)
        return joint_columns(X, self.effects(values)) if self.has_effects else X

    def collapsed(self) -> "Model":
        """With one row for each distinct pattern of covariates and cluster."""
        first, group = distinct_rows([self.values[name] for name in sorted(self.values)], len(self.trials))
        return replace(
            self.subset(first), events=np.bincount(group, self.events), trials=np.bincount(group, self.trials)
        )

    def subset(self, rows: Array) -> "Model":
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, events=self.events[rows], trials=self.trials[rows])

    def with_only(self, rows: Array) -> "Model":
        """A subset that is to be fitted."""
        return self.varied().subset(rows)

    def with_rows(self, values: Values, events: Array, trials: Array) -> "Model":
        """With more cases, which move the groups' means too."""
        joined = {name: np.concatenate([column, values[name]]) for name, column in self.values.items()}
        events, trials = np.concatenate([self.events, events]), np.concatenate([self.trials, trials])
        means = (factor for term in self.design.terms for factor in term.factors if isinstance(factor, GroupMean))
        fresh: dict[Factor, Factor] = {mean: mean.refreshed(joined, trials) for mean in means}
        return self.varied(design=self.design.swapped(fresh), values=joined, events=events, trials=trials).collapsed()

    def without(self, names: Iterable[str]) -> "Model":
        """The same cases, with these variables and all that is made from them left out."""
        dropped = set(names)
        values = {name: column for name, column in self.values.items() if name not in dropped}
        focus, varying = (tuple(name for name in kept if name not in dropped) for kept in (self.focus, self.varying))
        reduced = self.varied(design=self.design.without(dropped), focus=focus, values=values, varying=varying)
        rows = len(self.trials)
        if rows <= _WORTH_SHARING or 2 * len(distinct_rows(list(values.values()), rows)[0]) < rows:
            return reduced.collapsed()
        # Few rows would merge, so it is quicker to copy the columns than to build them again.
        kept = np.concatenate([np.arange(self.design.width)[self.design.layout[term]] for term in reduced.design.terms])
        vars(reduced)["data"] = Binomial(columns_of(self.data.X, kept), self.data.events, self.weights)
        return reduced

    def tally(self, *names: str) -> tuple[Array, Array]:
        """Cases and events in each cell of these variables."""
        return self.remembered(("tally", names), lambda: self._tally(names))

    def _tally(self, names: tuple[str, ...]) -> tuple[Array, Array]:
        shape = [len(self.design.predictors[name].levels) for name in names]
        cell = np.ravel_multi_index([self.values[name] for name in names], shape)
        cases, events = (np.bincount(cell, counts, math.prod(shape)) for counts in (self.trials, self.events))
        return cases.astype(int).reshape(shape), events.astype(int).reshape(shape)
