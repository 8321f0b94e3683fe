"""The sampler for a logistic regression with cluster effects.

Centred effects mix badly in small clusters and non-centred ones in large clusters. So the chains move in
`coordinates` w that are nearly standard normal, whatever σ is. An iteration moves w by split Hamiltonian Monte Carlo,
and then σ by Metropolis with w held. Both test against the true likelihood.

Clusters of one case have no place in w: `lone` integrates their effects out.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from analysis.cores import map_in_parallel
from analysis.inference.batch import BatchLikelihood, checked_likelihood
from analysis.inference.clusters import Clusters, Target, joint_columns
from analysis.inference.coordinates import Coordinates, StandIn
from analysis.inference.diagnostics import Draws
from analysis.inference.hamiltonian import (
    CHAINS,
    MOST_STEPS,
    QUARTER_TURN,
    State,
    advance,
    join_halves,
    replacements,
    retuned,
    squares,
)
from analysis.inference.likelihood import Array, Binomial, Matrix, find_mode
from analysis.inference.subspace import identify
from analysis.inference.walls import STEPS_BESIDE_A_WALL, Wall
from analysis.progress import log

# The iterations in each round of warm-up. A round in which σ is still on its way is short, and does not count.
_COLD_ROUNDS = (10,) * 4 + (20,) * 8
_SHORT_ROUND, _MOST_ROUNDS = 6, 30
# Of σ's mean between two rounds, in its SDs: below the first it has settled, and above the second it is on its way.
_SETTLED_DRIFT, _TRAVELLING_DRIFT = 0.25, 1.0
# Chains whose spread in σ grows by more than this factor in a round have yet to find its width.
_SETTLED_GROWTH = 1.3
# Chains whose σ is more correlated than this with where it began a round are too slow to show a drift.
_MOST_MEMORY = 0.6
# The length of a probing step, in SDs, and the standard errors by which such steps may favour one side.
_PROBE, _MOST_PULL = 0.3, 3
_FREEDOM = 8
# To save memory, effects are kept at one draw for every so many of them, but at no fewer draws than this.
_EFFECTS_PER_SKIP, _FEWEST_KEPT = 500, 60
_DRAWS_PER_REPORT = 25
# With fewer effects, two threads would spend their time waiting for the interpreter, and one wide run is quicker.
_WORTH_THREADS = 500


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
    def __init__(self, stand_in: StandIn, likelihood: BatchLikelihood, w: Array, sigma: Array):
        self.stand_in, self.likelihood = stand_in, likelihood
        self._coordinates = Coordinates(stand_in, likelihood, sigma)
        self.state = State.at(w.astype(stand_in.dtype), self._coordinates)

    @property
    def sigma(self) -> Array:
        return self._coordinates.sigma

    def parameters(self) -> tuple[Array, Array]:
        return self._coordinates.parameters(self.state.z)

    def copied(self, chosen: Array) -> "Chains":
        return Chains(self.stand_in, self.likelihood, self.state.z.take(chosen, axis=1), self.sigma[:, chosen])

    def recentred(self) -> "Chains":
        """With a stand-in that is fitted about where they now are."""
        old, w = self.stand_in, self.state.z.copy()
        new = StandIn(old.target, np.vstack(self.parameters()), self.sigma, self.likelihood.single)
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
        coordinates = Coordinates(self.stand_in, self.likelihood, proposed**2)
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


class ClusterSampler:
    """Warms up when made. Each call of `draw` then gives fresh draws.

    `near` holds draws of σ from a like model, shaped (SD, chain, draw). Warm-up is brief if they prove right.
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        data: Binomial,
        effects: Matrix,
        clusters: Clusters,
        prior_sd: Array,
        rng: np.random.Generator,
        near: Array | None = None,
    ):
        self._rng, self._model, self._effects = rng, identify(data, prior_sd), effects.shape[1]
        self._skip = 0  # set by the first draws, so that any more are spaced alike
        wall = Wall.of(self._model, prior_sd, data, rng)
        self._target = Target.of(self._model, effects, clusters, wall)
        self._most_steps = STEPS_BESIDE_A_WALL if wall else MOST_STEPS
        if near is None:
            sigma = rng.uniform(0.2, 0.9, (clusters.scales.max() + 1, CHAINS))
            self._tuning, rounds = Tuning.fitted(sigma, 3, QUARTER_TURN / 2), [*_COLD_ROUNDS]
        else:
            sigma, rounds = near[..., -1], [_SHORT_ROUND, _SHORT_ROUND, *_COLD_ROUNDS]
            self._tuning = Tuning.fitted(near.reshape(len(near), -1), 2, QUARTER_TURN)
        self._chains = self._start(effects, clusters, sigma)
        self._warm_up(rounds, is_cold=near is None)

    def _start(self, effects: Matrix, clusters: Clusters, sigma: Array) -> Chains:
        """About the mode, with the SDs held at their medians."""
        target, rank = self._target, len(self._model.precision)
        effect_precision = sparse.diags_array(clusters.effect_sd(np.median(sigma, axis=1)) ** -2)
        precision = sparse.block_diag([sparse.coo_array(target.precision), effect_precision])
        joint = self._model.data.with_matrix(joint_columns(self._model.data.X, effects))
        mode = find_mode(joint, precision, tolerance=0.02).beta
        mode = np.concatenate([mode[:rank], mode[rank:][target.sampled]])
        points = mode[:, None] * (1 + 1e-3 * self._rng.standard_normal((len(mode), 8)))
        if target.lone:
            joint = target.data.with_matrix(joint_columns(target.data.X, target.effects))
        likelihood = checked_likelihood(joint, np.zeros(len(mode)), None, points)
        stand_in = StandIn(target, mode[:, None], np.median(sigma, axis=1, keepdims=True), likelihood.single)
        return Chains(stand_in, likelihood, self._rng.standard_normal((len(mode), CHAINS), np.float32), sigma)

    @property
    def settings(self) -> dict[str, object]:
        return {"steps": self._tuning.steps, "precision": "single" if self._chains.likelihood.single else "double"}

    def _warm_up(self, rounds: list[int], is_cold: bool) -> None:
        """Retune, and refit the stand-in, until σ stays where it was and both moves are accepted."""
        proposal = self._tuning
        for number in range(_MOST_ROUNDS):
            log.info("Warming up the sampler with clusters: round %d", number + 1)
            if number or not is_cold:
                self._chains = self._chains.recentred()
            before = self._tuning
            self._tuning, mixes = self._explore(proposal, rounds.pop(0))
            shift = self._tuning.root_mean - before.root_mean
            growth = np.linalg.norm(np.linalg.solve(before.root_scale, self._tuning.root_scale), 2)
            drift = np.abs(np.linalg.solve(self._tuning.root_scale, shift)).max()
            is_still = mixes and drift < _SETTLED_DRIFT and growth < _SETTLED_GROWTH and number >= 2 * is_cold
            if not rounds or (is_still and not self._chains.are_pulled(self._tuning)):
                break
            proposal = self._tuning
            if drift > _TRAVELLING_DRIFT and (number or not is_cold):
                proposal = proposal.ahead(shift)
                rounds.insert(0, _SHORT_ROUND)

    def _explore(self, tuning: Tuning, iterations: int) -> tuple[Tuning, bool]:
        """A better tuning, and whether the chains mixed well with this one."""
        rejections, seen = np.zeros(CHAINS, int), [self._chains.sigma]
        w_accepted, sigma_accepted = [], []
        for _ in range(iterations):
            w_accepted.append(self._chains.move_w(tuning, self._rng))
            if (source := replacements(rejections, w_accepted[-1], self._rng)) is not None:
                self._chains = self._chains.copied(source)
            sigma_accepted.append(self._chains.move_sigma(tuning, self._rng))
            seen.append(self._chains.sigma)
        w_rate, sigma_rate = np.mean(w_accepted[2:]).item(), np.mean(sigma_accepted[2:]).item()
        steps = min(self._most_steps, retuned(tuning.steps, w_rate))
        angle = min(QUARTER_TURN, tuning.angle * float(np.clip(sigma_rate / 0.35, 0.5, 1.6)))
        memory = np.corrcoef(np.sqrt(seen[0]), np.sqrt(seen[-1])).diagonal(len(seen[0])).max()
        mixes = w_rate > 0.65 and sigma_rate > 0.25 and memory < _MOST_MEMORY
        return Tuning.fitted(np.hstack(seen[1 + iterations // 2 :]), steps, angle), bool(mixes)

    @np.errstate(all="ignore")
    def draw(self, per_chain: int, thin: int = 1) -> Draws:
        half, (columns, rank) = math.ceil(per_chain / 2), self._model.lift.shape
        skip = self._skip = self._skip or max(1, min(self._effects // _EFFECTS_PER_SKIP, per_chain // _FEWEST_KEPT))
        width = CHAINS if self._effects > _WORTH_THREADS else 2 * CHAINS
        # Each chain is run twice from where it stands, for `join_halves`.
        trace = np.empty((half, columns + len(self._chains.sigma), 2 * CHAINS))
        parameters = np.empty((math.ceil(half / skip), columns + self._effects, 2 * CHAINS), np.float32)
        starts = range(0, 2 * CHAINS, width)

        def run(part: tuple[int, np.random.Generator]) -> Chains:
            first, rng = part
            own = slice(first, first + width)
            chains = self._chains.copied(np.arange(first, own.stop) % CHAINS)
            for number, kept in enumerate(trace[..., own]):
                # Moves come in a random order, so that the chain stays reversible.
                for w_first in rng.random(thin) < 0.5:
                    for move in (chains.move_w, chains.move_sigma)[:: 1 if w_first else -1]:
                        move(self._tuning, rng)
                (gamma, effects), kept[columns:] = chains.parameters(), chains.sigma
                self._model.coefficients(gamma, np.zeros(rank), np.eye(rank), rng, out=kept[:columns])
                if number % skip == 0:
                    effects = self._target.all_effects(gamma, effects, chains.sigma, rng)
                    np.concatenate([kept[:columns], effects], out=parameters[number // skip, :, own])
                if not first and number % _DRAWS_PER_REPORT == _DRAWS_PER_REPORT - 1:
                    log.info("Sampling with clusters: %d of %d draws a chain", 2 * (number + 1), 2 * half)
            return chains

        ends = map_in_parallel(run, list(zip(starts, self._rng.spawn(len(starts)), strict=True)))
        self._chains = ends[-1].copied(np.arange(-CHAINS, 0))
        trace, parameters = (join_halves(*np.split(runs.transpose(1, 2, 0), 2, axis=1)) for runs in (trace, parameters))
        return Draws(trace[:columns], trace[columns:], parameters)
