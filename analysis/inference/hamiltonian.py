"""Split Hamiltonian Monte Carlo for many chains at once (Shahbaba, Lan, Johnson and Neal 2014).

In whitened coordinates the log density is −|z|²/2 + r(z), with a small remainder r. Under the Gaussian
part alone, position and momentum rotate, and a quarter turn gives an independent draw. So a path rotates
exactly and is kicked by the gradient of r, and a Metropolis test corrects the error. With no kicks at
all, the path is an independent Gaussian proposal. Each column of a matrix is one chain.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.inference.likelihood import Array

CHAINS = 64
MOST_STEPS = 32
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


def squares(matrix: Array) -> Array:
    return np.einsum("ij,ij->j", matrix, matrix)


def advance(state: State, remainder: Remainder, steps: int, rng: np.random.Generator) -> Array:
    """Move every chain once, in place. No `steps` means an independent proposal.

    Returns which chains accepted their proposal.
    """
    momentum = rng.standard_normal((len(state.z), len(state.value)))
    if steps == 0:
        z = momentum
        value, gradient = remainder(z, True, False)
        gain = value - state.value
    else:
        # Jitter keeps a path from resonating, and the odd short one frees a chain from a stiff region.
        jitter = rng.uniform(0.85, 1.15) if rng.random() > 0.1 or steps < 3 else rng.uniform(0.1, 0.85)
        step = QUARTER_TURN * jitter / steps
        cos, sin = math.cos(step), math.sin(step)
        before = squares(state.z) + squares(momentum)
        z, gradient, kick = state.z, state.gradient, step / 2
        for remaining in reversed(range(steps)):
            momentum += kick * gradient
            z, momentum = cos * z + sin * momentum, cos * momentum - sin * z
            value, gradient = remainder(z, remaining == 0, True)
            kick = step
        momentum += step / 2 * gradient
        gain = value - state.value + (before - squares(z) - squares(momentum)) / 2
    accepted = gain > -rng.standard_exponential(len(gain))
    state.z = np.where(accepted, z, state.z)
    state.value = np.where(accepted, value, state.value)
    if steps:
        state.gradient = np.where(accepted, gradient, state.gradient)
    return accepted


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
