"""The cluster sampler's coordinates against the plain density and numerical derivatives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special, stats

from analysis.inference.batch import BatchLikelihood
from analysis.inference.clusters import Clusters, Target, joint_columns
from analysis.inference.coordinates import Coordinates, GaussianApproximation
from analysis.inference.hamiltonian import squares
from analysis.inference.likelihood import Binomial
from analysis.inference.products import MostlySparse

ROWS, COUNT = 60, 4
# Which SD each of a cluster's effects takes.
SCALES = {"no focus": [0], "one focus": [0, 1, 1, 1], "two foci": [0, 1, 1, 2, 2, 2], "a slope": [0, 1]}


def target_of(rng, scales):
    scales = np.array(scales)
    clusters = Clusters(np.arange(ROWS) % COUNT, COUNT, scales)
    slots = [rng.choice(np.flatnonzero(scales == scale), ROWS) for scale in np.unique(scales)]
    entries = [np.ones(ROWS), rng.normal(size=ROWS)] if len(scales) == 2 else None
    data = Binomial(
        np.c_[np.ones(ROWS), rng.normal(size=(ROWS, 2))], rng.integers(4, size=ROWS) * 1.0, np.full(ROWS, 3.0)
    )
    effects = clusters.effects(slots, entries)
    return Target(data, effects, np.diag([0.1, 1, 4]), clusters, np.arange(effects.shape[1]), None, None)


@pytest.mark.parametrize("kind", SCALES)
@given(st.integers(0, 10_000))
@settings(max_examples=5)
def test_the_density_is_the_true_one_times_the_jacobian_whatever_the_approximation(kind, seed):
    rng = np.random.default_rng(seed)
    target = target_of(rng, SCALES[kind])
    joint = target.data.with_matrix(joint_columns(target.data.X, target.effects))
    size, sds = joint.X.shape[1], max(SCALES[kind]) + 1
    likelihood = BatchLikelihood(joint, np.zeros(size), single=False)
    approximation = GaussianApproximation(
        target, rng.normal(size=(size, 5)), rng.uniform(0.1, 2, (sds, 5)), single=False
    )
    gaps = []
    for w, sigma in zip(rng.normal(size=(4, size, 1)), rng.uniform(0.05, 3, (4, sds, 1)), strict=True):
        # The first chain is at w, and each other a small step from it along one axis.
        points = w + 1e-6 * np.c_[np.zeros(size), np.eye(size)]
        coordinates = Coordinates(approximation, likelihood, np.repeat(sigma, size + 1, axis=1))
        (values, gradients), theta = coordinates(points, True, True), np.vstack(coordinates.parameters(points))
        assert gradients[:, 0] == pytest.approx((values[1:] - values[0]) / 1e-6, abs=1e-3)
        prior_sd = np.r_[np.diag(target.precision) ** -0.5, target.clusters.effect_sd(sigma[:, 0])]
        truth = (
            stats.binom.logpmf(joint.events, 3, special.expit(joint.X @ theta[:, 0])).sum()
            + stats.norm.logpdf(theta[:, 0], 0, prior_sd).sum()
            + stats.halfnorm.logpdf(sigma).sum()
            + np.linalg.slogdet((theta[:, 1:] - theta[:, :1]) / 1e-6)[1]
        )
        gaps.append(values[0] - (w**2).sum() / 2 - truth)
    assert np.ptp(gaps) < 1e-5


@given(st.integers(0, 10_000))
def test_a_mostly_sparse_matrix_multiplies_as_the_dense_one_does(seed):
    rng = np.random.default_rng(seed)
    dense = rng.normal(size=(50, 8)) * (rng.random((50, 8)) < rng.choice([0, 0.03, 1], 8))
    matrix, weights = MostlySparse(sparse.csr_array(dense), float), rng.random(50)
    points, by_row = rng.normal(size=(8, 3)), rng.normal(size=(50, 3))
    assert np.allclose(matrix @ points, dense @ points)
    assert np.allclose(matrix.weighted_transpose(weights) @ by_row, dense.T * weights @ by_row)


def test_the_energy_of_many_effects_keeps_its_digits_in_single_precision():
    w = np.random.default_rng(0).standard_normal((15_000, 64), np.float32)
    assert np.std(squares(w) - (w.astype(float) ** 2).sum(axis=0)) < 0.005
