"""The sampler for a logistic regression with cluster effects: where its chains start, warm up and draw.

Clusters of one case have no place in the chains: `lone` integrates their effects out.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from analysis.inference.batch import checked_likelihood
from analysis.inference.cluster_moves import Chains, Tuning
from analysis.inference.clusters import Clusters, Target, joint_columns
from analysis.inference.coordinates import GaussianApproximation
from analysis.inference.diagnostics import Draws
from analysis.inference.hamiltonian import CHAINS, MOST_STEPS, QUARTER_TURN, join_halves, replacements, retuned
from analysis.inference.likelihood import Array, Binomial, Matrix, find_mode
from analysis.inference.subspace import identify
from analysis.inference.walls import STEPS_BESIDE_A_WALL, Wall
from analysis.progress import log
from analysis.system.cores import Result, map_in_parallel

# The iterations in each round of warm-up. A round in which σ is still on its way is short, and does not count.
_ROUNDS = (10,) * 4 + (20,) * 8
_SHORT_ROUND, _MOST_ROUNDS = 6, 30
# Of σ's mean between two rounds, in its SDs: below the first it has settled, and above the second it is on its way.
_SETTLED_DRIFT, _TRAVELLING_DRIFT = 0.25, 1.0
# Chains whose spread in σ grows by more than this factor in a round have yet to find its width.
_SETTLED_GROWTH = 1.3
# Chains whose σ is more correlated than this with where it began a round are too slow to show a drift.
_MOST_MEMORY = 0.6
# To save memory, effects are kept at one draw for every so many of them, but at no fewer draws than this.
_EFFECTS_PER_SKIP, _FEWEST_KEPT = 500, 60
_STEPS_PER_REPORT = 25
# With fewer effects, two threads would spend their time waiting for the interpreter, and one wide run is quicker.
_WORTH_THREADS = 500
# With more effects than this, only so many chains fit the processor's cache.
_OUT_OF_CACHE, _NARROW = 5_000, 16


class ClusterSampler:
    """Warms up when made. Each call of `draw` then gives fresh draws."""

    @np.errstate(all="ignore")
    def __init__(self, data: Binomial, effects: Matrix, clusters: Clusters, prior_sd: Array, rng: np.random.Generator):
        self._rng, self._model, self._effects = rng, identify(data, prior_sd), effects.shape[1]
        self._skip = 0  # set by the first draws, so that any more are spaced alike
        wall = Wall.of(self._model, prior_sd, data, rng)
        self._target = Target.of(self._model, effects, clusters, wall)
        self._most_steps = STEPS_BESIDE_A_WALL if wall else MOST_STEPS
        sigma = rng.uniform(0.2, 0.9, (clusters.scales.max() + 1, CHAINS))
        self._tuning = Tuning.fitted(sigma, 3, QUARTER_TURN / 2)
        self._chains = self._start(effects, clusters, sigma)
        self._warm_up()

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
        approximation = GaussianApproximation(
            target, mode[:, None], np.median(sigma, axis=1, keepdims=True), likelihood.single
        )
        return Chains(approximation, likelihood, self._rng.standard_normal((len(mode), CHAINS), np.float32), sigma)

    @property
    def settings(self) -> dict[str, object]:
        return {"steps": self._tuning.steps, "precision": "single" if self._chains.likelihood.single else "double"}

    def _warm_up(self) -> None:
        """Retune, and refit the approximation, until σ stays where it was and both moves are accepted."""
        proposal, rounds = self._tuning, [*_ROUNDS]
        for number in range(_MOST_ROUNDS):
            log.info("Warming up the sampler with clusters: round %d", number + 1)
            if number:
                self._chains = self._chains.recentred()
            before = self._tuning
            self._tuning, mixes = self._explore(proposal, rounds.pop(0))
            shift = self._tuning.root_mean - before.root_mean
            growth = np.linalg.norm(np.linalg.solve(before.root_scale, self._tuning.root_scale), 2)
            drift = np.abs(np.linalg.solve(self._tuning.root_scale, shift)).max()
            is_still = mixes and drift < _SETTLED_DRIFT and growth < _SETTLED_GROWTH and number >= 2
            if not rounds or (is_still and not self._chains.are_pulled(self._tuning)):
                break
            proposal = self._tuning
            if drift > _TRAVELLING_DRIFT and number:
                proposal = proposal.ahead(shift)
                rounds.insert(0, _SHORT_ROUND)

    def _explore(self, tuning: Tuning, iterations: int) -> tuple[Tuning, bool]:
        """A better tuning, and whether the chains mixed well with this one."""

        def run(part: Chains, _own: slice, rng: np.random.Generator) -> tuple[Array, Array, Array]:
            rejections, seen, accepted = np.zeros(part.sigma.shape[1], int), [part.sigma], []
            for _ in range(iterations):
                w_accepted = part.move_w(tuning, rng)
                if (source := replacements(rejections, w_accepted, rng)) is not None:
                    part = part.copied(source)
                accepted.append([w_accepted, part.move_sigma(tuning, rng)])
                seen.append(part.sigma)
            return part.state.z, np.array(seen), np.array(accepted)

        w, seen, accepted = (np.concatenate(one, axis=-1) for one in zip(*self._in_parts(CHAINS, run), strict=True))
        self._place(w, seen[-1])
        w_rate, sigma_rate = accepted[2:].mean(axis=(0, 2)).tolist()
        steps = min(self._most_steps, retuned(tuning.steps, w_rate))
        angle = min(QUARTER_TURN, tuning.angle * float(np.clip(sigma_rate / 0.35, 0.5, 1.6)))
        memory = np.corrcoef(np.sqrt(seen[0]), np.sqrt(seen[-1])).diagonal(len(seen[0])).max()
        mixes = w_rate > 0.65 and sigma_rate > 0.25 and memory < _MOST_MEMORY
        return Tuning.fitted(np.hstack([*seen[1 + iterations // 2 :]]), steps, angle), bool(mixes)

    def _in_parts(self, count: int, run: Callable[[Chains, slice, np.random.Generator], Result]) -> list[Result]:
        """Run this many copies of the chains, some at a time. Each part is told its place among them."""
        width = count if self._effects <= _WORTH_THREADS else count // 2
        width = _NARROW if self._effects > _OUT_OF_CACHE else width
        places = [slice(first, first + width) for first in range(0, count, width)]

        def run_part(part: tuple[slice, np.random.Generator]) -> Result:
            return run(self._chains.copied(np.arange(count)[part[0]] % CHAINS), *part)

        return map_in_parallel(run_part, list(zip(places, self._rng.spawn(len(places)), strict=True)))

    def _place(self, w: Array, sigma: Array) -> None:
        self._chains = Chains(self._chains.approximation, self._chains.likelihood, w, sigma)

    @np.errstate(all="ignore")
    def draw(self, per_chain: int, thin: int = 1) -> Draws:
        half, (columns, rank) = math.ceil(per_chain / 2), self._model.lift.shape
        skip = self._skip = self._skip or max(1, min(self._effects // _EFFECTS_PER_SKIP, per_chain // _FEWEST_KEPT))
        # Each chain is run twice from where it stands, for `join_halves`.
        trace = np.empty((half, columns + len(self._chains.sigma), 2 * CHAINS))
        parameters = np.empty((math.ceil(half / skip), columns + self._effects, 2 * CHAINS), np.float32)
        steps = itertools.count(1)

        def run(chains: Chains, own: slice, rng: np.random.Generator) -> tuple[Array, Array]:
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
                if (step := next(steps)) % _STEPS_PER_REPORT == 0:
                    log.info("Sampling with clusters: %d%%", 100 * step * kept.shape[1] / (half * 2 * CHAINS))
            return chains.state.z, chains.sigma

        self._place(*(np.hstack(ends)[:, CHAINS:] for ends in zip(*self._in_parts(2 * CHAINS, run), strict=True)))
        trace, parameters = (join_halves(*np.split(runs.transpose(1, 2, 0), 2, axis=1)) for runs in (trace, parameters))
        return Draws(trace[:columns], trace[columns:], parameters)
