"""Products of a sparse matrix with many points at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from analysis.inference.likelihood import Array, Matrix, row_blocks

# BLAS multiplies about this many entries in the time that a sparse product takes for one.
_DENSE_GAIN = 12


def blocks_for_products(X: Matrix, points: int) -> Iterator[slice]:
    """A sparse block's transpose gives a row for every column, so it is never much shorter than it is wide."""
    if not sparse.issparse(X):
        return row_blocks(len(X), points)
    size = max(next(row_blocks(1, points // 4)).stop, X.shape[1])
    size = -(-X.shape[0] // max(1, round(X.shape[0] / size)))
    return (slice(start, start + size) for start in range(0, X.shape[0], size))


class MostlySparse:
    """A sparse matrix whose few full columns, such as those beside cluster effects, are held as an array."""

    def __init__(self, matrix: Matrix, dtype: Any):
        is_full = np.bincount(matrix.indices, minlength=matrix.shape[1]) * _DENSE_GAIN > matrix.shape[0]
        self._full, self._rest = np.flatnonzero(is_full), matrix.astype(dtype)
        self._dense = self._rest[:, self._full].toarray()
        self._rest.data[is_full[self._rest.indices]] = 0
        self._rest.eliminate_zeros()

    def __matmul__(self, points: Array) -> Array:
        product = self._rest @ points
        product += self._dense @ points[self._full]
        return product

    def weighted_transpose(self, weights: Array) -> "_Transpose":
        rest = self._rest.T.tocsr()
        rest.data *= weights[rest.indices]
        return _Transpose(self._full, self._dense.T * weights, rest)


@dataclass(frozen=True)
class _Transpose:
    full: Array
    dense: Array
    rest: Matrix

    def __matmul__(self, by_row: Array) -> Array:
        product = self.rest @ by_row
        product[self.full] = self.dense @ by_row
        return product
