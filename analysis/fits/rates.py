"""Adjusted rates: set a variable to one level for every case, and average the cases' probabilities."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from analysis.inference.likelihood import Array, Matrix, compacted, distinct_rows, row_blocks, row_variances, summed
from analysis.inference.products import MostlySparse
from analysis.inference.subsample import systematic
from analysis.model.design import Design
from analysis.model.encoders import Number
from analysis.model.model import Model
from analysis.system.cores import run_in_parallel

_DOUBLE_PRECISION_WORK = 2_000_000
_POINTS_AT_ONCE = 512
_ROWS_AT_ONCE = 16_384
# From this many rows, rates at many points come by way of a subsample of this size, which is tested at so many of them.
_LARGE, _FEWEST_POINTS, _SUBSAMPLE, _TESTS = 10_000, 256, 2_500, 8


class Rates:
    """The adjusted rates of one variable, as a function of the model's parameters."""

    def __init__(self, model: Model, name: str, merge: bool = True):
        self._name, self._predictor = name, model.design.predictors[name]
        self.levels = len(self._predictor.levels) or 2
        self._model, self._shares = model, model.weights / model.weights.sum()
        self._subsample: tuple[Rates, float] | None = None
        if merge:
            # Cases that differ only in this variable's level count as one from here on.
            keys = [values for other, values in model.values.items() if other != name or not self._predictor.levels]
            first, group = distinct_rows(keys, len(model.trials))
            self._model, self._shares = model.subset(first), np.bincount(group, self._shares)
        self._is_large = not merge

    @classmethod
    def of(cls, model: Model, name: str) -> "Rates":
        """Those of a large model share its matrix, and so merge no cases."""
        merge = model.has_effects or len(model.trials) < _LARGE
        # They keep a copy of the model. The model itself would make a cycle, and its matrix would outlive its use.
        return model.remembered((cls, name), lambda: cls(model if merge else model.varied(), name, merge))

    @property
    def work(self) -> int:
        """The probabilities to be computed for each point."""
        return self.levels * len(self._shares)

    def _values(self, level: int, rows: slice, names: Iterable[str]) -> dict[str, Array]:
        values = {name: self._model.values[name][rows] for name in names}
        own = values[self._name]
        if isinstance(self._predictor, Number):
            return values | {self._name: np.maximum(own, np.minimum(own + level, self._predictor.ceiling))}
        return values | {self._name: np.full_like(own, level)}

    def _own_columns(self, level: int, rows: slice) -> Array:
        values = self._values(level, rows, {self._name}.union(*(term.sources for term in self._own_terms.terms)))
        return self._own_terms.block(values, slice(None), len(values[self._name]))

    def _block(self, level: int, rows: slice) -> Matrix:
        if not self._is_large:
            values = self._values(level, rows, self._model.values)
            return self._model.joint_matrix(values, len(values[self._name]))
        X = self._model.data.X[rows].copy()
        X[:, self._changing] = self._own_columns(level, rows)
        return X

    @cached_property
    def _changing(self) -> Array:
        return np.flatnonzero(self._model.design.involving(self._name))

    @cached_property
    def _own_terms(self) -> Design:
        return Design({}, tuple(term for term in self._model.design.terms if self._name in term.variables))

    def _blocks(self, level: int) -> Iterator[tuple[Matrix, Array]]:
        for start in range(0, len(self._shares), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            yield self._block(level, rows), self._shares[rows]

    def by_subsample(self, points: Array) -> tuple[Array, float] | None:
        """The rates at each point with their error in SDs, if that is under the Monte Carlo error of a mean.

        Their value and slope at the centre come from every row, and only what lies beyond that from a subsample.
        """
        if not self._is_large or points.shape[1] < _FEWEST_POINTS:
            return None
        centre, tested = points.mean(axis=1), np.linspace(0, points.shape[1] - 1, _TESTS).astype(int)
        part, total = self._subsample = self._subsample or self._subsampled(points[:, tested] - centre[:, None])
        (exact, slopes), (own, own_slopes) = self._expansion(centre, points[:, tested]), part._expansion(centre)
        rates = (
            total * (part.at(points) - own) + exact[:, :1] + (slopes - total * own_slopes) @ (points - centre[:, None])
        )
        # Differences between levels are reported too, and can be far more precise than the levels.
        errors, spreads = (np.vstack([x, x[1:] - x[:-1]]) for x in (rates[:, tested] - exact[:, 1:], rates))
        error = float((np.sqrt((errors**2).mean(axis=1)) / spreads.std(axis=1).clip(1e-300)).max())
        return (rates.clip(1e-300, 1 - 1e-16), error) if error < points.shape[1] ** -0.5 else None

    def _subsampled(self, shifts: Array) -> tuple["Rates", float]:
        """With the sum of its weights. Rows count by how far their log odds move."""
        sizes = self._shares * row_variances(self._model.data.X, shifts)
        rows, weights = systematic(_SUBSAMPLE * (sizes / sizes.sum() + self._shares) / 2)
        part = self._model.subset(rows)
        part = replace(part, trials=self._shares[rows] * weights / part.weight_each)
        return Rates(part, self._name, merge=False), float(part.weights.sum())

    def _expansion(self, centre: Array, others: Array | None = None) -> tuple[Array, Array]:
        """The rates (level, point) at the centre and then at any others, and their gradients at the centre."""
        against = -np.column_stack([centre] if others is None else [centre, others]).T
        # The columns that do not change are multiplied once for all the levels.
        against_own, against[:, self._changing] = against[:, self._changing], 0

        def of_rows(rows: slice) -> tuple[Array, Array]:
            X, shares, rates, weights, own_slopes = self._model.data.X[rows], self._shares[rows], [], [], []
            shared = against @ X.T
            for level in range(self.levels):
                own = self._own_columns(level, rows)
                chances = against_own @ own.T
                chances += shared
                with np.errstate(over="ignore"):
                    np.exp(chances, out=chances)
                chances += 1
                rates.append(np.reciprocal(chances, out=chances) @ shares)
                weights.append(shares * chances[0] * (1 - chances[0]))
                own_slopes.append(weights[-1] @ own)
            slopes = np.array(weights) @ X
            slopes[:, self._changing] = own_slopes
            return np.array(rates), slopes

        return summed(of_rows, len(self._shares), 16)  # type: ignore[return-value]

    def with_gradients(self, beta: Array) -> tuple[Array, Array]:
        """The rates at one point, and their gradients (level, parameter)."""
        rates, gradients = self._expansion(beta)
        return rates[:, 0].clip(1e-300, 1 - 1e-16), gradients

    def at(self, points: Array) -> Array:
        """The rates (level, point) at each column of `points`."""
        half = points.shape[1] // 2
        if self.work * points.shape[1] < _DOUBLE_PRECISION_WORK:
            rates = self._at(points, np.float64)
        else:
            rates = np.hstack(
                run_in_parallel(lambda part: self._at(part, np.float32), points[:, :half], points[:, half:])
            )
        return np.clip(rates, 1e-300, 1 - 1e-16)

    def _at(self, points: Array, dtype: Any) -> Array:
        # Only departures from the centre are rounded, so single precision costs about one part in a million.
        centre = points.mean(axis=1)
        away = (centre[:, None] - points).astype(dtype)
        chunks = [
            (slice(start, start + _POINTS_AT_ONCE), np.ascontiguousarray(away[:, start : start + _POINTS_AT_ONCE]))
            for start in range(0, away.shape[1], _POINTS_AT_ONCE)
        ]
        rates = np.zeros((self.levels, points.shape[1]))
        for level in range(self.levels):
            for dense, shares in self._blocks(level):
                X = compacted(dense)
                offset, weights = (X @ centre).astype(dtype), shares.astype(dtype)
                for rows in row_blocks(len(shares), _POINTS_AT_ONCE // (8 if sparse.issparse(X) else 2)):
                    block = MostlySparse(X[rows], dtype) if sparse.issparse(X) else X[rows].astype(dtype)
                    for columns, chunk in chunks:
                        against = block @ chunk
                        against -= offset[rows, None]
                        with np.errstate(over="ignore"):
                            np.exp(against, out=against)
                        against += 1
                        rates[level, columns] += weights[rows] @ np.divide(1, against, out=against)
        return rates

    def linearised(self, predict: Callable[[Matrix], Array]) -> tuple[Array, Array]:
        """The rates where `predict` gives the linear predictors, and their gradients (level, parameter)."""
        rates, gradients = np.zeros(self.levels), []
        for level in range(self.levels):
            gradient = 0.0
            for X, shares in self._blocks(level):
                chance = expit(predict(X))
                rates[level] += shares @ chance
                gradient = gradient + (shares * chance * (1 - chance)) @ X
            gradients.append(gradient)
        return rates, np.array(gradients)
