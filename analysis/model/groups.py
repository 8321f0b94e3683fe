"""The mean of a variable within groups of like cases, as a control (Mundlak 1978).

With the focus's mean in the model, its coefficient is informed only by comparisons within the groups. So whatever
the cases of a group share is allowed for, at the cost of one column, whatever shape it has.
"""

from dataclasses import dataclass

import numpy as np

from analysis.inference.likelihood import Array, row_digests
from analysis.model.encoders import CLUSTER, Factor, Predictor, Values


@dataclass(frozen=True, eq=False)
class Key:
    """One of the things that a group's cases share: a variable's value, or the band that it lies in."""

    variables: tuple[str, ...]
    edges: Array | None = None

    def position(self, values: Values) -> Array:
        return values[self.variables[0]]

    def of(self, values: Values) -> Array:
        position = self.position(values)
        return position if self.edges is None else np.searchsorted(self.edges, position).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Score(Key):
    """A weighted sum of some predictors' columns."""

    parts: tuple[tuple[Predictor, Array], ...] = ()

    def position(self, values: Values) -> Array:
        return np.round(sum(predictor.columns(values).dot(weights) for predictor, weights in self.parts), 9)


BY_CLUSTER = (Key((CLUSTER,)),)


def varies_within(groups: Array, values: Array) -> Array:
    """For each group, whether its values differ."""
    one_of_each = np.empty(groups.max() + 1, values.dtype)
    one_of_each[groups] = values
    return np.bincount(groups, values != one_of_each[groups]) > 0


def is_constant_within(groups: Array, values: Array) -> bool:
    return not varies_within(groups, values).any()


def _digests(shared: list[Array]) -> Array:
    return row_digests(shared, len(shared[0]))


@dataclass(frozen=True, eq=False)
class GroupMean(Factor):
    """Less the overall mean, so it is zero in a typical group. It stays put when a case is given another level."""

    source: Predictor
    keys: tuple[Key, ...]
    digests: Array  # of each group's keys, in order
    means: Array

    @classmethod
    def of(cls, source: Predictor, keys: tuple[Key, ...], values: Values, weights: Array) -> "GroupMean":
        return cls.with_groups(source, keys, [key.of(values) for key in keys], values, weights)[0]

    @classmethod
    def with_groups(
        cls, source: Predictor, keys: tuple[Key, ...], shared: list[Array], values: Values, weights: Array
    ) -> tuple["GroupMean", Array]:
        """With each row's group. `shared` holds each key's value for each row."""
        digests, group = np.unique(_digests(shared), return_inverse=True)
        totals = np.column_stack([np.bincount(group, weights * column) for column in source.columns(values).T])
        means = totals / np.bincount(group, weights)[:, None] - totals.sum(axis=0) / weights.sum()
        return cls(":mean", source, keys, digests, means), group.astype(np.min_scalar_type(len(digests)))

    def refreshed(self, values: Values, weights: Array) -> "GroupMean":
        """For these cases."""
        return self.of(self.source, self.keys, values, weights)

    @property
    def shared(self) -> tuple[str, ...]:
        """The variables that its groups share, apart from the cluster."""
        return tuple(dict.fromkeys(name for key in self.keys for name in key.variables if name != CLUSTER))

    @property
    def is_of_cluster(self) -> bool:
        return any(CLUSTER in key.variables for key in self.keys)

    @property
    def sources(self) -> tuple[str, ...]:
        return self.source.variable, *self.shared

    @property
    def width(self) -> int:
        return self.source.width

    @property
    def scale(self) -> float:
        return self.source.scale

    def columns(self, values: Values) -> Array:
        digests = _digests([key.of(values) for key in self.keys])
        group = np.searchsorted(self.digests, digests).clip(max=len(self.digests) - 1)
        # A reference case is in no cluster, and in no group either.
        known = (self.digests[group] == digests) & (values.get(CLUSTER, 0) >= 0)
        return self.means[group] * known[:, None]


@dataclass(frozen=True, eq=False)
class ClusterLevel(Factor):
    """A column for each cluster. A reference case is in none of them."""

    clusters: Array

    @property
    def sources(self) -> tuple[str, ...]:
        return ()

    @property
    def width(self) -> int:
        return len(self.clusters)

    @property
    def is_of_cluster(self) -> bool:
        return True

    def columns(self, values: Values) -> Array:
        return (self.clusters[:, None] == values[CLUSTER]).T


@dataclass(frozen=True, eq=False)
class Grouped(Factor):
    """A group's mean for rows whose groups are known already, and are the values of `variable`."""

    mean: GroupMean

    @property
    def width(self) -> int:
        return self.mean.width

    @property
    def scale(self) -> float:
        return self.mean.scale

    def columns(self, values: Values) -> Array:
        return self.mean.means.take(values[self.variable], axis=0)
