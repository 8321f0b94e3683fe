"""The two moves of the sampler with clusters.

Centred effects mix badly in small clusters and non-centred ones in large clusters. So the chains move in
`coordinates` w that are nearly standard normal, whatever σ is. An iteration moves w by split Hamiltonian Monte Carlo,
and then σ by Metropolis with w held. Both test against the true likelihood.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis.inference.batch import BatchLikelihood
from analysis.inference.coordinates import Coordinates, GaussianApproximation
from analysis.inference.hamiltonian import QUARTER_TURN, State, advance, squares
from analysis.inference.likelihood import Array

# The length of a probing step, in SDs, and the standard errors by which such steps may favour one side.
_PROBE, _MOST_PULL = 0.3, 3
_FREEDOM = 8


@dataclass(frozen=True)
class Tuning:
    """Of both moves. √σ is nearer to symmetric than σ or its logarithm, so it is √σ's posterior that is fitted."""

    root_mean: Array
    root_scale: Array
    steps: int
    angle: float

    @classmethod
    def fitted(cls, sigma: Array, steps: int, angle: float) -> "Tuning":
        root = np.sqrt(sigma)
        scale = 1.1 * np.linalg.cholesky(np.cov(root) + 1e-8 * np.eye(len(root)))
        return cls(root.mean(axis=1, keepdims=True), scale, steps, angle)

    def ahead(self, shift: Array) -> "Tuning":
        """For chains whose √σ has just moved by this much, and may have as far to go again."""
        scale = np.linalg.cholesky(self.root_scale @ self.root_scale.T + shift @ shift.T)
        return replace(self, root_mean=self.root_mean + shift, root_scale=scale, angle=QUARTER_TURN)


class Chains:
    def __init__(self, approximation: GaussianApproximation, likelihood: BatchLikelihood, w: Array, sigma: Array):
        self.approximation, self.likelihood = approximation, likelihood
        self._coordinates = Coordinates(approximation, likelihood, sigma)
        self.state = State.at(w.astype(approximation.dtype), self._coordinates)

    @property
    def sigma(self) -> Array:
        return self._coordinates.sigma

    def parameters(self) -> tuple[Array, Array]:
        return self._coordinates.parameters(self.state.z)

    def copied(self, chosen: Array) -> "Chains":
        return Chains(self.approximation, self.likelihood, self.state.z.take(chosen, axis=1), self.sigma[:, chosen])

    def recentred(self) -> "Chains":
        """With an approximation that is fitted about where they now are."""
        old, w = self.approximation, self.state.z.copy()
        new = GaussianApproximation(old.target, np.vstack(self.parameters()), self.sigma, self.likelihood.single)
        w[: len(new.turn)] = new.turn.T @ old.turn @ w[: len(new.turn)]
        return Chains(new, self.likelihood, w, self.sigma)

    def move_w(self, tuning: Tuning, rng: np.random.Generator) -> Array:
        return advance(self.state, self._coordinates, tuning.steps, rng)

    def move_sigma(self, tuning: Tuning, rng: np.random.Generator) -> Array:
        """Rotate √σ about a Student's t fitted to its posterior, as a Gaussian with a random scale."""
        state, root = self.state, np.sqrt(self.sigma)
        here = np.linalg.solve(tuning.root_scale, root - tuning.root_mean)
        freedom = _FREEDOM + len(root)
        spread = np.sqrt((_FREEDOM + squares(here)) / rng.chisquare(freedom, root.shape[1]))
        there = math.cos(tuning.angle) * here + math.sin(tuning.angle) * spread * rng.standard_normal(here.shape)
        gain, coordinates, value, gradient = self._trial(tuning.root_mean + tuning.root_scale @ there)
        gain += freedom / 2 * np.log((_FREEDOM + squares(there)) / (_FREEDOM + squares(here)))
        accepted = gain > -rng.standard_exponential(len(gain))
        self._coordinates.adopt(coordinates, accepted)
        state.value = np.where(accepted, value, state.value)
        state.gradient = np.where(accepted, gradient, state.gradient)
        return accepted

    def _trial(self, proposed: Array) -> tuple[Array, Coordinates, Array, Array]:
        """The gain in log density at another √σ, with what the chains would hold there."""
        root, possible = np.sqrt(self.sigma), (proposed > 1e-6).all(axis=0)
        proposed = np.where(possible, proposed, root)
        coordinates = Coordinates(self.approximation, self.likelihood, proposed**2)
        value, gradient = coordinates(self.state.z, True, True)
        gain = value - self.state.value + np.log(proposed / root).sum(axis=0)
        return np.where(possible, gain, -np.inf), coordinates, value, gradient

    def are_pulled(self, tuning: Tuning) -> bool:
        """Whether σ's density rises to one side of them, which shows even where they move too slowly to drift.

        Barker's rule would accept a step with chance (1 + tanh(gain / 2)) / 2. In the posterior, both ways balance.
        """
        ways = np.resize([1, -1], self.sigma.shape[1])
        for step in _PROBE * tuning.root_scale.T:
            pulls = ways * np.tanh(self._trial(np.sqrt(self.sigma) + np.outer(step, ways))[0] / 2)
            if abs(pulls.mean()) > _MOST_PULL * pulls.std() / math.sqrt(len(pulls)):
                return True
        return False
