"""The sampler against answers that share none of its code."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats
from support import SIGMAS

from analysis import CheckFailed, InputError, sample_logistic
from analysis.inference import diagnostics
from analysis.inference.batch import checked_likelihood
from analysis.inference.likelihood import Binomial, collapse
from analysis.inference.subspace import identify, row_space
from analysis.inference.variational import refined

INCOMES = np.random.default_rng(0).lognormal(10.5, 0.7, 40).round()
PAIR = [[1, 0], [1, 1]]
# X, events, trials, prior SDs
HARD = {
    "intercept only": ([[1]], [7], [30], [50]),
    "no events": ([[1]], [0], [100], [50]),
    "all events": ([[1]], [40], [40], [50]),
    "separation under SD 50": (PAIR, [0, 15], [21, 15], [50, 50]),
    "an empty cell": (PAIR, [12, 0], [40, 15], [50, 2]),
    "raw years": ([[1, year] for year in range(1997, 2003)], [3, 4, 6, 9, 9, 12], [20] * 6, [50, 2]),
    "raw incomes": (np.c_[np.ones(40), INCOMES], np.arange(40) % 3 == 0, [1] * 40, [50, 2]),
    "raw incomes with no events": (np.c_[np.ones(40), INCOMES], [0] * 40, [1] * 40, [50, 2]),
    "a billion cases": (PAIR, [1e8, 2e8], [5e8, 5e8], [50, 2]),
    "three events in a billion": (PAIR, [0, 3], [5e8, 5e8], [50, 2]),
}


def within_error(values, truth):
    error = array_stats.mcse(values.astype(float), chain_axis=0, draw_axis=1, method="mean")
    return abs(values.mean() - truth) < SIGMAS * error


def quadrature(X, y, n, sd, draws):
    """Points and weights of a fine rectangular rule. The draws only frame it, and the frame is checked."""
    flat = draws.reshape(-1, draws.shape[2])
    side = np.linspace(-16, 16, 40_001 if len(sd) == 1 else 1_101)
    z = np.stack(np.meshgrid(*[side] * len(sd))).reshape(len(sd), -1)
    # A slight turn keeps a wall in the posterior from running along a row of points.
    turn = np.eye(1) if len(sd) == 1 else np.array([[0.8, 0.6], [-0.6, 0.8]]) @ np.array([[0.96, 0.28], [-0.28, 0.96]])
    beta = flat.mean(axis=0)[:, None] + np.linalg.cholesky(np.atleast_2d(np.cov(flat.T))) @ turn @ z
    height = -((beta / np.array(sd)[:, None]) ** 2).sum(axis=0) / 2
    for row, events, trials in zip(X, y, n, strict=True):
        eta = np.array(row) @ beta
        height += events * special.log_expit(eta) + (trials - events) * special.log_expit(-eta)
    weights = special.softmax(height)
    assert weights[np.abs(z).max(axis=0) > 14].sum() < 1e-5
    return beta, weights


@pytest.mark.parametrize("case", HARD)
def test_hard_cases_agree_with_quadrature(case):
    X, y, n, sd = HARD[case]
    draws = sample_logistic(X, y, sd, trials=n, draws=64_000)
    beta, weights = quadrature(X, y, n, sd, draws)
    for column, points in enumerate(beta):
        values, mean = draws[..., column], weights @ points
        assert within_error(values, mean)
        assert within_error((values - mean) ** 2, weights @ (points - mean) ** 2)
        order = np.argsort(points)
        for level in (0.025, 0.975):
            assert within_error(values <= np.interp(level, np.cumsum(weights[order]), points[order]), level)


@pytest.mark.parametrize(("count", "most", "draws"), [(300, 5, 32_000), (300, 5, 512), (40, 60, 512)])
def test_many_levels_agree_with_quadrature_even_in_the_shortest_runs(count, most, draws):
    """Given the intercept the levels are independent, so two nested integrals give the posterior."""
    rng = np.random.default_rng(3)
    n = rng.integers(most // 3, most + 1, count)
    y = rng.binomial(n, 0.25)
    draws = sample_logistic(np.c_[np.ones(count), np.eye(count)], y, [50] + [2] * count, trials=n, draws=draws)
    intercept, level = np.linspace(-3.5, 0.5, 201)[:, None], np.linspace(-14, 14, 561)
    joint = [
        stats.binom.pmf(k, m, special.expit(intercept + level)) * stats.norm.pdf(level, 0, 2)
        for k, m in zip(y, n, strict=True)
    ]
    weights = special.softmax(np.sum([np.log(one.sum(axis=1)) for one in joint], axis=0))
    assert within_error(draws[..., 0], weights @ intercept[:, 0])
    for index in range(0, count, count // 12):
        for power in (1, 2):
            truth = weights @ (joint[index] @ level**power / joint[index].sum(axis=1))
            assert within_error(draws[..., 1 + index] ** power, truth)


def test_many_distinct_rows_agree_with_importance_sampling():
    """Large enough for independent proposals, single precision and both cores."""
    rng = np.random.default_rng(4)
    X = np.c_[np.ones(6_000), rng.normal(size=(6_000, 3))]
    y = rng.random(6_000) < special.expit(X @ [-1, 0.5, 0, -0.3])
    draws = sample_logistic(X, y, 2, draws=6_400)
    flat = draws.reshape(-1, 4)
    proposal = stats.multivariate_t(flat.mean(axis=0), np.cov(flat.T), df=30, seed=rng)
    points = proposal.rvs(40_000)
    heights = np.concatenate(
        [special.log_expit((2 * y - 1) * (part @ X.T)).sum(axis=1) for part in np.split(points, 80)]
    )
    weights = special.softmax(heights - (points**2).sum(axis=1) / 8 - proposal.logpdf(points))
    for column, mean in enumerate(weights @ points):
        assert within_error(draws[..., column], mean)
        assert within_error((draws[..., column] - mean) ** 2, weights @ (points[:, column] - mean) ** 2)


def test_quadrature_finds_the_normal_nearest_a_skewed_posterior():
    def divergence(guess):
        normal = stats.norm(guess[0], np.exp(guess[1]))
        return -normal.entropy() - normal.expect(lambda b: 3 * b + 40 * special.log_expit(-b) - b**2 / 8)

    model = identify(Binomial(np.ones((1, 1)), np.array([3.0]), np.array([40.0])), np.array([2.0]))
    centre, root = np.array([-2.0]), np.eye(1)
    for _ in range(8):
        centre, root = refined(model, centre, np.abs(root[0]))
    assert [*centre, np.log(abs(root.item()))] == pytest.approx(optimize.minimize(divergence, [-2, 0]).x, abs=1e-3)


def test_simulation_based_calibration():
    """With β drawn from its prior, its rank among independent posterior draws is uniform."""
    rng, ranks = np.random.default_rng(5), []
    sd = np.array([2, 1, 1, 1, 3, 0.5])
    for seed in range(600):
        X = np.c_[np.ones(25), np.eye(3)[rng.integers(3, size=25)], rng.random(25) < 0.2, rng.normal(size=25)]
        beta = rng.normal(0, sd)
        y = rng.random(25) < special.expit(X @ beta)
        both = np.vstack([beta, sample_logistic(X, y, sd, draws=640, seed=seed)[:59, -1]])
        likelihood = special.log_expit((2 * y - 1) * (both @ X.T)).sum(axis=1)
        quantities = np.c_[both, both[:, 1] - both[:, 2], likelihood]
        ranks.append((quantities[1:] < quantities[0]).sum(axis=0))
    for column in np.array(ranks).T:
        assert stats.chisquare(np.bincount(column // 6, minlength=10)).pvalue > 0.001 / 8


def test_a_direction_that_the_data_cannot_see_keeps_its_prior():
    draws = sample_logistic([[1, 1]], [30], 2, trials=[100])
    assert within_error((draws[..., 0] - draws[..., 1]) ** 2, 8)

    def density(total, power):
        return total**power * stats.binom.pmf(30, 100, special.expit(total)) * stats.norm.pdf(total, 0, 8**0.5)

    mass, moment = (integrate.quad(density, -4, 2, (power,))[0] for power in (0, 1))
    assert within_error(draws.sum(axis=2), moment / mass)


def test_draws_are_shaped_and_seeded():
    first, again, other = (
        sample_logistic(PAIR, [3, 1], 2, trials=[4, 4], draws=1_000, seed=seed) for seed in (1, 1, 2)
    )
    assert first.shape == (64, 16, 2)
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2], [0, 1], 2), "must be a matrix"),
        (([[1], [np.nan]], [0, 1], 2), "finite"),
        ((PAIR, [0], 2), "one value for each"),
        ((PAIR, [0, 2], 2), "Row 1 has y = 2"),
        ((PAIR, [0, 0.5], 2), "whole numbers"),
        ((PAIR, [0, 1], [1, 0]), "prior_sd"),
        ((PAIR, [0, 1], [1, 1, 1]), "prior_sd"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        sample_logistic(*arguments)


@given(
    st.lists(
        st.tuples(st.sampled_from([0.0, -0.0, 1.0, 1e18]), st.sampled_from([0.0, 1e-9, 1.0]), st.booleans()), min_size=1
    )
)
def test_collapsing_merges_exactly_the_equal_rows(rows):
    table = np.array(rows, float)
    merged = collapse(Binomial(table[:, :2], table[:, 2], np.ones(len(table))))
    assert len(merged.X) == len({row[:2] for row in rows})
    for x, events, trials in zip(merged.X, merged.events, merged.trials, strict=True):
        same = (table[:, :2] == x).all(axis=1)
        assert (events, trials) == (table[same, 2].sum(), same.sum())


@given(st.integers(0, 10_000), st.integers(1, 5), st.integers(0, 4))
def test_the_row_space_has_the_rank_and_rebuilds_the_matrix(seed, rank, extra):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, rank)) @ np.c_[np.eye(rank), rng.integers(-2, 3, (rank, extra))]
    X *= 10.0 ** rng.integers(-4, 7, rank + extra)
    space = row_space(X)
    assert space.rank == rank
    assert (np.abs(X[:, space.basis] @ space.combination - X) <= 1e-8 * np.abs(X).max(axis=0)).all()


def test_a_nearly_constant_column_is_not_taken_for_the_intercept():
    assert row_space(np.c_[np.ones(50), 1e9 + 60 * np.arange(50)]).rank == 2


@pytest.mark.parametrize(("cases", "single"), [(1e3, True), (1e9, False)])
def test_single_precision_is_used_only_where_it_is_accurate(cases, single):
    data = Binomial(np.ones((1, 1)), np.array([0.3 * cases]), np.array([cases]))
    z = np.linspace(-2, 2, 64)[None]
    assert checked_likelihood(data, special.logit([0.3]), np.eye(1) * 2 / cases**0.5, z).single is single


def correlated(rng, correlation):
    values = rng.normal(size=(64, 500))
    for step in range(1, 500):
        values[:, step] = correlation * values[:, step - 1] + np.sqrt(1 - correlation**2) * values[:, step]
    return values


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_diagnostics_equal_arviz_and_errors_match_theory(correlation):
    values = correlated(np.random.default_rng(6), correlation)
    ours = diagnostics.diagnose(np.exp(values)[None])
    assert ours.bulk_ess[0] == pytest.approx(array_stats.ess(np.exp(values), method="bulk"), rel=1e-9)
    assert ours.tail_ess[0] == pytest.approx(
        array_stats.ess(np.exp(values), method="tail", prob=(0.05, 0.95)), rel=1e-9
    )
    assert ours.rhat[0] == pytest.approx(array_stats.rhat(np.exp(values)), rel=1e-6)
    theory = np.sqrt((1 + correlation) / (1 - correlation) / values.size)
    assert diagnostics.error_of_mean(values) == pytest.approx(theory, rel=SIGMAS / np.sqrt(2 * 255))


def test_chains_that_never_agree_stop_with_a_failure():
    def stuck(per_chain, thin):
        noise = np.random.default_rng(0).normal(size=(1, 64, per_chain))
        return diagnostics.Draws.without_clusters(np.arange(64.0)[None, :, None] + noise)

    with pytest.raises(CheckFailed, match="did not converge"):
        diagnostics.sample_until(stuck, 100, lambda draws: diagnostics.diagnose(draws.coefficients).shortfall)


def test_a_wide_sparse_matrix_gives_the_dense_ones_likelihood():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=900), np.eye(200)[rng.integers(200, size=900)]]
    data, scale = Binomial(X, rng.integers(3, size=900) * 1.0, np.full(900, 2.0)), rng.normal(size=(201, 201)) / 20
    centre, z = rng.normal(size=201), rng.normal(size=(201, 6))
    values, gradients = checked_likelihood(data, centre, scale, z)(z)
    eta = X @ (centre[:, None] + scale @ z)
    assert np.ptp(values - stats.binom.logpmf(data.events[:, None], 2, special.expit(eta)).sum(axis=0)) < 1e-2
    assert np.allclose(gradients, scale.T @ X.T @ (data.events[:, None] - 2 * special.expit(eta)), atol=1e-3)
