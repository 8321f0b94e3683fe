"""The log likelihood and its gradient at many points at once: the inner loop of every exact method.

At β = centre + scale z the linear predictors are η = Fz + X centre, with F = X scale. So, up to a constant,

    log L = (yᵀF) z − Σ n_i log(1 + exp η_i),        gradient = Fᵀy − Fᵀ (n ∘ expit η).

The first terms are linear in z and are computed once. The rest costs two matrix products for all the points.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from analysis.inference.likelihood import Array, Binomial, Matrix, compacted, row_blocks
from analysis.inference.products import MostlySparse, blocks_for_products
from analysis.system.cores import run_in_parallel

# The SD of the error in the log density up to which single precision is used.
PRECISION_TOLERANCE = 0.02
# Below this much work, in rows times points, waking the second core costs more than it saves.
_SHARED_WORK = 60_000
_TYPICAL_POINTS = 128


Block = tuple[Matrix, Matrix, Array]  # to the linear predictors, back to the gradient, and the rows' cases


class BatchLikelihood:
    """log L, up to a constant, at β = `centre` + `scale` z for each column z of a matrix.

    Each row is turned so that its commoner outcome is the non-event. Then exp(η) overflows only where
    the likelihood is negligible, and a row costs one exp and one log.
    """

    def __init__(self, data: Binomial, centre: Array, scale: Array | None = None, single: bool = True):
        self.single = single
        self.dtype: Any = np.float32 if single else np.float64
        # Multiplying a sparse X by the scale would fill it, so the two are then applied in turn.
        data, apart = data.with_matrix(compacted(data.X)), None
        if sparse.issparse(data.X):
            apart, scale = scale, None
        turned = 2 * data.events > data.trials
        signs = np.where(turned, -1.0, 1.0)[:, None]
        events = np.where(turned, data.trials - data.events, data.events)
        self.rows = len(events)
        self._blocks: list[Block] = []
        self._linear = np.zeros(len(centre) if scale is None else scale.shape[1])
        self._quadratic: Array | None = None
        for rows in blocks_for_products(data.X, _TYPICAL_POINTS):
            signed = data.X[rows] * signs[rows]
            block = signed if scale is None else signed @ scale
            self._linear += events[rows] @ block
            # The last column is the linear predictor at the centre, so that one product gives η.
            parts = [block, (signed @ centre)[:, None]]
            trials = data.trials[rows].astype(self.dtype)
            if sparse.issparse(block):
                forward: Matrix = MostlySparse(sparse.hstack(parts, format="csr"), self.dtype)
                backward = forward.weighted_transpose(trials)
            else:
                forward = np.hstack(parts, dtype=self.dtype)
                backward = forward[:, :-1].T * trials if (trials != 1).any() else forward[:, :-1].T
            self._blocks.append((forward, backward, trials))
        self._scale = None if apart is None else apart.astype(self.dtype)
        self._linear = self._linear if apart is None else self._linear @ apart

    def add_quadratic(self, curvature: Array, slope: Array) -> None:
        """From now on add zᵀ curvature z / 2 + slope·z, which costs little once joined to the linear term."""
        linear = (self._linear + slope)[:, None]
        self._quadratic = np.block([[curvature, linear], [linear.T, 0]]).astype(self.dtype)

    def _losses(self, blocks: list[Block], padded: Array, value: bool, gradient: bool) -> tuple[Any, Any]:
        """Σ n log(1 + exp η) over these blocks, and its gradient."""
        total: Any = np.float64(0)
        slope = None
        for forward, backward, trials in blocks:
            eta = forward @ padded
            if self.single:
                odds = np.exp(eta, out=eta)
                both_outcomes = odds + 1
            if gradient:
                part = backward @ (np.divide(odds, both_outcomes, out=odds) if self.single else expit(eta))
                slope = part if slope is None else np.add(slope, part, out=slope)
            if value:
                loss = np.log(both_outcomes, out=both_outcomes) if self.single else np.logaddexp(0, eta)
                total = total + trials @ loss
        return total, slope

    def __call__(self, z: Array, value: bool = True, gradient: bool = True) -> tuple[Array, Array]:
        """The values (points,) and gradients (dimensions, points). One that is not asked for is junk."""
        padded = np.empty((len(z) + 1, z.shape[1]), self.dtype)
        padded[:-1], padded[-1] = z, 1
        scaled = padded if self._scale is None else np.vstack([self._scale @ padded[:-1], padded[-1]])
        if len(self._blocks) > 1 and self.rows * z.shape[1] > _SHARED_WORK:
            halves = self._blocks[::2], self._blocks[1::2]
            (loss, slope), (more, further) = run_in_parallel(
                lambda blocks: self._losses(blocks, scaled, value, gradient), *halves
            )
            loss, slope = loss + more, slope + further if gradient else None
        else:
            loss, slope = self._losses(self._blocks, scaled, value, gradient)
        if gradient:
            slope = slope[: len(scaled) - 1] if self._scale is None else self._scale.T @ slope[:-1]
        if self._quadratic is None:
            height = self._linear @ z - loss if value else loss
            return height, np.subtract(self._linear.astype(self.dtype)[:, None], slope, out=slope) if gradient else z
        bent = self._quadratic @ padded
        height = np.einsum("ij,ij->j", padded, bent) / 2 - loss if value else loss
        return height, bent[:-1] - slope if gradient else z

    def values(self, z: Array) -> Array:
        """The values at any number of points."""
        size = max(_TYPICAL_POINTS, 2**16 // self.rows)
        chunks = (z[:, start : start + size] for start in range(0, z.shape[1], size))
        return np.concatenate([self(chunk, gradient=False)[0] for chunk in chunks])


def checked_likelihood(
    data: Binomial, centre: Array, scale: Array | None, z: Array, tolerance: float = PRECISION_TOLERANCE
) -> BatchLikelihood:
    """In single precision if that agrees with double precision at the points `z`, and otherwise in double."""
    fast = BatchLikelihood(data, centre, scale)
    points = z[:, : 8 if fast.rows > 5_000 else 32]
    betas = centre[:, None] + (points if scale is None else scale @ points)
    with np.errstate(all="ignore"):
        parts = map(data.rows, row_blocks(fast.rows, 4))
        errors = fast.values(points) - sum(part.log_likelihood(part.X @ betas) for part in parts)
        agrees = np.std(errors) < tolerance
    return fast if agrees else BatchLikelihood(data, centre, scale, single=False)
