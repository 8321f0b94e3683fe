"""Split Hamiltonian Monte Carlo for many chains at once (Shahbaba, Lan, Johnson and Neal 2014).

In whitened coordinates the log density is −|z|²/2 + r(z), with a small remainder r. Under the Gaussian
part alone, position and momentum rotate, and a quarter turn gives an independent draw. So a path rotates
exactly and is kicked by the gradient of r, and a Metropolis test corrects the error. With no kicks at
all, the path is an independent Gaussian proposal. Each column of a matrix is one chain.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from analysis.inference.likelihood import Array
from analysis.system.cores import start_in_background, stop_if_abandoned

CHAINS = 64
MOST_STEPS = 32
_NOISE_AT_ONCE = 60_000
_LONGEST_SUM = 1_024
QUARTER_TURN = math.pi / 2

# (z, value wanted, gradient wanted) -> (r, its gradient)
Remainder = Callable[[Array, bool, bool], tuple[Array, Array]]


@dataclass
class State:
    z: Array
    value: Array
    gradient: Array

    @classmethod
    def at(cls, z: Array, remainder: Remainder) -> "State":
        return cls(z, *remainder(z, True, True))

    def chains(self, chosen: Array) -> "State":
        return State(*(part.take(chosen, axis=-1) for part in (self.z, self.value, self.gradient)))


def retuned(steps: int, acceptance: float) -> int:
    """The steps for which a path should be accepted four times in five. Rejections go as the step squared."""
    factor = min(2.5, max(0.6, math.sqrt((1 - acceptance) / 0.2)))
    return min(MOST_STEPS, max(1, math.ceil(steps * factor - 0.15)))


def products(left: Array, right: Array) -> Array:
    """Of each pair of columns. Long ones are summed in parts, lest single precision lose the digits that count."""
    if len(left) <= _LONGEST_SUM:
        return np.einsum("ij,ij->j", left, right)
    parts = (slice(start, start + _LONGEST_SUM) for start in range(0, len(left), _LONGEST_SUM))
    return np.sum([products(left[part], right[part]) for part in parts], axis=0, dtype=float)


def squares(matrix: Array) -> Array:
    return products(matrix, matrix)


@cache
def _schedule(steps: int) -> tuple[list[float], list[float]]:
    """The shares of a path's length that its kicks and its rotations take.

    The kicks integrate the remainder's gradient along the circle. For two or three steps Lobatto's rule
    does that far better than equal steps (Laskar and Robutel 2001). More steps mean a stiff remainder,
    where equal ones are the more stable.
    """
    if steps == 2:
        return [1 / 6, 2 / 3, 1 / 6], [1 / 2, 1 / 2]
    if steps == 3:
        outer = (1 - 5**-0.5) / 2
        return [1 / 12, 5 / 12, 5 / 12, 1 / 12], [outer, 1 - 2 * outer, outer]
    return [0.5 / steps, *[1 / steps] * (steps - 1), 0.5 / steps], [1 / steps] * steps


def advance(
    state: State, remainder: Remainder, steps: int, rng: np.random.Generator, noise: Array | None = None
) -> Array:
    """Move every chain once, in place. No `steps` means an independent proposal.

    The momentum is `noise`, if it has been drawn already. Returns which chains accepted their proposal.
    """
    stop_if_abandoned()
    # Position, momentum and gradient are stacked, so that a kick and a rotation are one matrix product.
    phase = np.empty((3, *state.z.shape), state.z.dtype)
    z, momentum, _ = phase
    momentum[:] = rng.standard_normal(z.shape, np.float32) if noise is None else noise
    if steps == 0:
        z = momentum
        value, gradient = remainder(z, True, False)
        gain = value - state.value
    else:
        # Jitter keeps a path from resonating, and the odd short one frees a chain from a stiff region.
        jitter = 0.95 + 0.25 * rng.random() if steps < 4 or rng.random() > 0.1 else 0.1 + 0.85 * rng.random()
        length, (kicks, rotations) = QUARTER_TURN * jitter, _schedule(steps)
        z[:], gradient = state.z, state.gradient
        flat, moving = phase.reshape(3, -1), phase[:2].reshape(-1, z.shape[1])
        before = squares(moving)
        for step, rotation in enumerate(rotations, 1):
            cos, sin, kick = math.cos(rotation * length), math.sin(rotation * length), kicks[step - 1] * length
            phase[2] = gradient
            flat[:2] = np.array([[cos, sin, kick * sin], [-sin, cos, kick * cos]], phase.dtype) @ flat
            value, gradient = remainder(z, step == steps, True)
        momentum += kicks[-1] * length * gradient
        gain = value - state.value + (before - squares(moving)) / 2
    accepted = gain > -rng.standard_exponential(len(gain))
    state.z = np.where(accepted, z, state.z)
    state.value = np.where(accepted, value, state.value)
    if steps:
        state.gradient = np.where(accepted, gradient, state.gradient)
    return accepted


def momenta(rows: int, columns: int, rng: np.random.Generator) -> Iterator[Array]:
    """Standard normal matrices without end, drawn on the second core a batch ahead of their use."""

    def batch() -> Array:
        return rng.standard_normal((max(1, _NOISE_AT_ONCE // (rows * columns)), rows, columns), np.float32)

    pending = start_in_background(batch)
    while True:
        ready, pending = pending.result(), start_in_background(batch)
        yield from ready


def replacements(rejections: Array, accepted: Array, rng: np.random.Generator) -> Array | None:
    """For warm-up: which chain each chain should become, if any was rejected five times running."""
    rejections[:] = np.where(accepted, 0, rejections + 1)
    stuck = rejections >= 5
    if not stuck.any() or not accepted.any():
        return None
    source = np.arange(len(accepted))
    source[stuck] = rng.choice(np.flatnonzero(accepted), stuck.sum())
    rejections[stuck] = 0
    return source


def join_halves(backward: Array, forward: Array) -> Array:
    """Two runs from one start, each (column, chain, draw), as one run.

    Every move is reversible, so a run read backwards and then another read forwards are together one
    stationary chain. That doubles the width of the work without a second warm-up.
    """
    return np.concatenate([backward[..., ::-1], forward], axis=-1)
