"""Exact draws from the posterior of a logistic regression under independent normal priors."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.errors import CheckFailed, InputError
from analysis.inference.batch import checked_likelihood
from analysis.inference.blas import single_threaded_blas
from analysis.inference.hamiltonian import CHAINS, State, advance, join_halves, momenta, replacements, retuned
from analysis.inference.likelihood import (
    Array,
    Binomial,
    Quadratic,
    collapse,
    compacted,
    covariance_root,
    find_mode,
    row_variances,
)
from analysis.inference.subspace import Identified, identify
from analysis.inference.variational import refined
from analysis.system.cores import start_in_background

_WARM_UP_ROUNDS = 25
# A mean gradient above this, in units of the positions' SD, is no sampling error.
_STEADY_GRADIENT = 0.4
# While no row's η has a posterior SD above this, quadrature whitens as well as the chains can. They take long to learn
# a wide model's shape, so there it is tried further out.
_TAME, _TAME_IF_WIDE, _WIDE = 1.0, 6.0, 100
_BARELY_CURVED = 0.5  # one step of it then suffices
_TRIALS, _TRIAL_LENGTH = 4, 8
# Each pair bounds the SD of the chains' log weights, and that of any row's η.
_NEARLY_GAUSSIAN = ((0.35, 0.3), (0.15, 0.5))


class Whitened:
    """The posterior of γ = `centre` + `scale` z, as a remainder from the standard normal in z."""

    def __init__(self, model: Identified, centre: Array, scale: Array, z: Array):
        self.centre, self.scale = centre, scale
        self.remainder = checked_likelihood(model.data, centre, scale, z)
        prior = scale.T @ model.precision
        self.remainder.add_quadratic(np.eye(len(centre)) - prior @ scale, scale.T @ model.slope - prior @ centre)

    def state_at(self, z: Array) -> State:
        return State.at(z.astype(self.remainder.dtype), self.remainder)


@dataclass(frozen=True)
class Round:
    """What a round of warm-up saw, with one column for each chain at each iteration."""

    positions: Array
    gradients: Array  # of the whole log density
    acceptance: float

    def whitening(self) -> tuple[Array, Array]:
        """A shift and a scale that bring the posterior nearest the standard normal.

        The covariance is the geometric mean of the positions' covariance and the inverse of the gradients'.
        For a Gaussian their sampling errors cancel, so a short round suffices in many dimensions.
        """
        ridge = 1e-3 * np.eye(len(self.positions))
        spread, force = np.cov(self.positions) + ridge, np.cov(self.gradients) + ridge
        root = np.linalg.cholesky(spread)
        stiffness, axes = np.linalg.eigh(root.T @ force @ root)
        stiffness, axes = np.maximum(stiffness, 1e-4), root @ axes
        # A far value puts a wall so sheer that no chain feels it, and the chains then press against it with a steady
        # gradient. In such a direction only the positions tell the width.
        pressing = np.abs(axes.T @ self.gradients.mean(axis=1)) > _STEADY_GRADIENT
        stiffness[pressing] = np.maximum(stiffness[pressing], 1)
        # Separation puts a wall in the posterior. Its steep gradients say nothing of the width beside it.
        sampling_error = (1 + math.sqrt(len(spread) / self.positions.shape[1])) ** 4
        scale = axes * np.minimum(stiffness, 1.2 * sampling_error) ** -0.25
        # The mean gradient is zero in expectation, and cancels most of the error in the mean position.
        # It may correct no more than that error, since a wall that no chain has touched has no gradient.
        correction = axes.T @ self.gradients.mean(axis=1) / np.maximum(stiffness, 1)
        noise = 1.5 / math.sqrt(CHAINS)
        return self.positions.mean(axis=1) + axes @ np.clip(correction, -noise, noise), scale


def _row_sds(model: Identified, scale: Array) -> Array:
    return np.sqrt(row_variances(model.data.X, scale))


class LogisticSampler:
    """Warms up when made. Each call of `draw` then gives fresh draws, shaped (column, chain, draw)."""

    @np.errstate(all="ignore")
    def __init__(self, data: Binomial, prior_sd: Array, rng: np.random.Generator, quadratic: Quadratic | None = None):
        self._rng = rng
        self._model = model = identify(data.with_matrix(compacted(data.X)), prior_sd, quadratic)
        mode = find_mode(model.data, model.precision, model.start, tolerance=0.02, slope=model.slope)
        centre, scale = mode.beta, covariance_root(mode.information + model.precision)
        row_sds = _row_sds(model, scale)
        is_tame = row_sds.max() < (_TAME_IF_WIDE if len(scale) > _WIDE else _TAME)
        if is_tame:
            centre, scale = refined(model, centre, row_sds)
            if row_sds.max() > _BARELY_CURVED:
                centre, scale = refined(model, centre, _row_sds(model, scale))
        z = rng.standard_normal((len(scale), CHAINS))
        self._target = Whitened(model, centre, scale, z)
        self._state = self._target.state_at(z)
        if not (possible := np.isfinite(self._state.value + self._state.gradient.sum(axis=0))).all():
            self._state = self._target.state_at(z * possible)  # a start beyond a wall goes back to the mode
        self.steps = 0 if self._nearly_gaussian(row_sds) else 2
        if self.steps == 0:
            self._explore(4)
        elif not (is_tame and self._mixes_as_whitened()):
            self._warm_up()

    @property
    def settings(self) -> dict[str, object]:
        precision = "single" if self._target.remainder.single else "double"
        return {"steps": self.steps, "precision": precision}

    def _nearly_gaussian(self, row_sds: Array) -> bool:
        """Whether independent Gaussian proposals are efficient and can reach the tails.

        A case's curvature changes by at most a factor exp|Δη|. So if no η has a large posterior SD, no direction can
        hide a long tail that the chains' log weights have not yet shown.
        """
        return any(np.std(self._state.value) < spread and row_sds.max() < sd for spread, sd in _NEARLY_GAUSSIAN)

    def _mixes_as_whitened(self) -> bool:
        """Tune the steps alone. Do the chains then forget their start, and stay near the standard normal?"""
        self.steps += bool(np.std(self._state.value) > 1)
        for _ in range(_TRIALS):
            start, seen = self._state.z, self._explore(_TRIAL_LENGTH)
            self.steps = max(self.steps, retuned(self.steps, seen.acceptance))
            memory = np.mean(start * self._state.z, axis=1) - start.mean(axis=1) * self._state.z.mean(axis=1)
            is_standard = np.abs([seen.positions.mean(axis=1), np.log(seen.positions.std(axis=1))]).max() < 0.5
            if seen.acceptance > 0.7 and memory.max() < 0.7 and is_standard:
                return True
        return False

    def _explore(self, iterations: int) -> Round:
        state, rejections = self._state, np.zeros(CHAINS, int)
        positions, gradients, acceptances = [], [], []
        for _ in range(iterations):
            accepted = advance(state, self._target.remainder, self.steps, self._rng)
            if (source := replacements(rejections, accepted, self._rng)) is not None:
                state = self._state = state.chains(source)
            positions.append(state.z)
            gradients.append(state.gradient - state.z)
            acceptances.append(accepted)
        kept = slice(iterations // 4, None)
        return Round(np.hstack(positions[kept]), np.hstack(gradients[kept]), np.mean(acceptances[kept]).item())

    def _warm_up(self) -> None:
        """Whiten and retune until the whitening has settled and the path is accepted."""
        iterations = shortest = max(8, len(self._state.z) // 8)
        for number in range(_WARM_UP_ROUNDS):
            seen = self._explore(iterations)
            shift, scale = seen.whitening()
            stretch = np.linalg.svd(scale, compute_uv=False)
            settled = stretch.max() < 1.25 and stretch.min() > 0.7 and np.abs(shift).max() < 0.4
            steps = retuned(self.steps, seen.acceptance)
            if number and settled and (seen.acceptance > 0.7 or steps == self.steps):
                self.steps = steps
                break
            z = np.linalg.solve(scale, self._state.z - shift[:, None])
            centre, scale = self._target.centre + self._target.scale @ shift, self._target.scale @ scale
            del self._target  # its copy of the data need not outlive the making of the next
            self._target = Whitened(self._model, centre, scale, z)
            self._state = self._target.state_at(z)
            if self._nearly_gaussian(_row_sds(self._model, scale)):
                self.steps = 0
                break
            self.steps = steps
            iterations = max(shortest, min(30, 8 * (number + 1)))

    @np.errstate(all="ignore")
    def draw(self, per_chain: int, thin: int = 1) -> Array:
        half = math.ceil(per_chain / 2)
        state = self._state.chains(np.tile(np.arange(CHAINS), 2))
        trace = np.empty((half, *state.z.shape), state.z.dtype)
        # The first touch of fresh memory can cost a sixth of a small run, so the second core makes it.
        beta = start_in_background(lambda: np.full((len(self._model.lift), CHAINS * 2 * half), np.nan))
        noise = momenta(len(state.z), 2 * CHAINS, self._rng.spawn(1)[0])
        for kept in trace:
            for _ in range(thin):
                advance(state, self._target.remainder, self.steps, self._rng, next(noise))
            kept[:] = state.z
        self._state = state.chains(np.arange(CHAINS, 2 * CHAINS))
        runs = trace.transpose(1, 2, 0)
        z = join_halves(runs[:, :CHAINS], runs[:, CHAINS:]).reshape(len(runs), -1)
        self._model.coefficients(z, self._target.centre, self._target.scale, self._rng, out=beta.result())
        return beta.result().reshape(-1, CHAINS, 2 * half)[..., :per_chain]


def _checked_inputs(
    X: ArrayLike, y: ArrayLike, prior_sd: ArrayLike, trials: ArrayLike | None
) -> tuple[Binomial, Array]:
    matrix, events, sd = (np.asarray(values, float) for values in (X, y, prior_sd))
    counts = np.ones_like(events) if trials is None else np.asarray(trials, float)
    if matrix.ndim != 2 or not matrix.size or not np.isfinite(matrix).all():
        raise InputError(f"X must be a matrix of finite numbers, cases by columns. Its shape is {matrix.shape}.")
    if events.shape != matrix.shape[:1] or counts.shape != events.shape:
        raise InputError(f"y and trials need one value for each of X's {len(matrix):,} rows.")
    valid = (events >= 0) & (events <= counts) & np.isfinite(counts)
    valid &= (events == np.round(events)) & (counts == np.round(counts))
    if not valid.all():
        row = int(np.argmin(valid))
        raise InputError(
            f"Row {row} has y = {events[row]:g} and trials = {counts[row]:g}. "
            "Both must be whole numbers, with y between 0 and trials."
        )
    if sd.shape not in ((), matrix.shape[1:]) or not ((sd > 0) & np.isfinite(sd)).all():
        raise InputError(f"prior_sd must be one positive number, or one for each of {matrix.shape[1]} columns.")
    if not matrix[counts > 0].any():
        raise InputError("There is nothing to fit: X is all zeros, or no row holds a case.")
    return Binomial(matrix, events, counts), np.broadcast_to(sd, matrix.shape[1:])


def sample_logistic(
    X: ArrayLike, y: ArrayLike, prior_sd: ArrayLike, trials: ArrayLike | None = None, draws: int = 32_000, seed: int = 1
) -> Array:
    """Posterior draws of β, shaped (chain, draw, column), where y ~ Binomial(trials, expit(Xβ)).

    Each coefficient's prior is N(0, prior_sd²). X needs its own intercept column, and may have deficient
    rank. `draws` is the total over 64 chains, rounded up to a multiple of 64. Chains that plainly
    disagree raise `CheckFailed`; finer diagnostics are the caller's to run.
    """
    if draws < 1:
        raise InputError(f"draws must be at least 1, not {draws}.")
    data, sd = _checked_inputs(X, y, prior_sd, trials)
    with single_threaded_blas():
        sample = LogisticSampler(collapse(data), sd, np.random.default_rng(seed)).draw(math.ceil(draws / CHAINS))
    between, overall = sample.mean(axis=2).var(axis=1), sample[..., ::32].var(axis=(1, 2))
    if sample.shape[2] >= 250 and not (between < overall / 5).all():
        raise CheckFailed("The chains disagree, so their draws are not the posterior. Rescale X's columns.")
    return sample.transpose(1, 2, 0)
