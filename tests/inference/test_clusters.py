import numpy as np
import pytest
from scipy import integrate, special, stats
from support import SIGMAS

from analysis.inference.cluster_sampler import ClusterSampler
from analysis.inference.clusters import Clusters
from analysis.inference.diagnostics import error_of_mean
from analysis.inference.likelihood import Binomial
from analysis.inference.lone import draw_sums, integrated


def sampler_for(events, trials, seed=1):
    """Two groups in each cluster; `events` is shaped (cluster, group)."""
    count = len(events)
    group, cluster = np.tile([0, 1], count), np.repeat(np.arange(count), 2)
    data = Binomial(
        np.c_[np.ones(2 * count), np.eye(2)[group]], np.ravel(events) * 1.0, np.full(2 * count, trials * 1.0)
    )
    clusters = Clusters(cluster, count, np.array([0, 1, 1]))
    effects = clusters.effects([np.zeros_like(group), 1 + group])
    return ClusterSampler(data, effects, clusters, np.array([1.5, 1, 1]), np.random.default_rng(seed))


def agree(draws, truth, weights):
    mean = weights @ truth
    return abs(draws.mean() - mean) < SIGMAS * np.hypot(error_of_mean(draws), np.linalg.norm(weights * (truth - mean)))


def test_small_clusters_agree_with_weighting_draws_from_the_prior():
    events, rng, size = np.array([[0, 2], [1, 3], [3, 3]]), np.random.default_rng(2), 1_500_000
    beta, sigma = rng.normal(0, [1.5, 1, 1], (size, 3)), np.abs(rng.normal(size=(size, 2)))
    u, v = rng.normal(size=(size, 3, 1)) * sigma[:, :1, None], rng.normal(size=(size, 3, 2)) * sigma[:, 1:, None]
    eta = beta[:, :1, None] + beta[:, None, 1:] + u + v
    weights = special.softmax((events * eta + 3 * special.log_expit(-eta)).sum(axis=(1, 2)))
    drawn = sampler_for(events, 3).draw(1_000)
    draws = np.vstack([drawn.parameters, drawn.cluster_sds])
    pairs = [(draws[2] - draws[1], beta[:, 2] - beta[:, 1]), (draws[3], u[:, 0, 0]), (draws[6], v[:, 0, 0])]
    for ours, truth in [*pairs, (draws[-2], sigma[:, 0]), (draws[-1], sigma[:, 1])]:
        assert agree(ours, truth, weights)
        assert agree(ours**2, truth**2, weights)


def normal_model(events, trials):
    """The posterior means of the groups' difference and both SDs, where each cell's logit is all but known.

    Given σ, the rest is then Gaussian in closed form.
    """
    count, logits = len(events), special.logit(events / trials).ravel()
    sigma = np.stack(np.meshgrid(*[np.linspace(0.005, 4, 1_600 // count)] * 2)).reshape(2, -1)
    X = np.c_[np.ones(2 * count), np.tile(np.eye(2), (count, 1))] * [1.5, 1, 1]
    noise = np.diag(1 / (events * (1 - events / trials)).ravel())
    covariance = (
        X @ X.T
        + noise
        + np.multiply.outer(sigma[0] ** 2, np.kron(np.eye(count), np.ones((2, 2))))
        + np.multiply.outer(sigma[1] ** 2, np.eye(2 * count))
    )
    solved = np.linalg.solve(covariance, logits)
    weights = special.softmax(-(solved @ logits + np.linalg.slogdet(covariance)[1] + (sigma**2).sum(axis=0)) / 2)
    return np.vstack([solved @ (X[:, 2] - X[:, 1]), sigma]) @ weights


def assert_means(drawn, truths):
    for ours, truth in zip([drawn.coefficients[2] - drawn.coefficients[1], *drawn.cluster_sds], truths, strict=True):
        assert abs(ours.mean() - truth) < SIGMAS * error_of_mean(ours)


@pytest.mark.parametrize("trials", [10**5, 10**7])
def test_huge_clusters_agree_with_the_normal_model_of_their_logits(trials):
    events = np.round(trials * special.expit([[-1.0, -0.2], [-0.4, 0.1], [-1.3, -0.1], [0.2, 0.9]]))
    assert_means(sampler_for(events, trials).draw(500), normal_model(events, trials))


@pytest.mark.parametrize("sd", [0.01, 0.7, 2.5, 6.0])
def test_a_lone_case_is_integrated_as_adaptive_quadrature_does(sd):
    eta = np.array([-25.0, -6, -0.3, 2, 9])

    def mean_of(function):
        return integrate.quad_vec(lambda z: function(eta + sd * z) * stats.norm.pdf(z), -12, 12, epsrel=1e-12)[0]

    log_chance, slope = integrated(eta[:, None], np.array([[sd]]))
    assert log_chance[:, 0] == pytest.approx(np.log(mean_of(special.expit)), abs=1e-5)
    assert slope[:, 0] == pytest.approx(mean_of(stats.logistic.pdf) / mean_of(special.expit), abs=1e-4)


@pytest.mark.parametrize("eta", [-14, -2.1, -1.9, 3])
def test_a_lone_cases_effect_is_drawn_from_its_posterior(eta):
    grid = np.linspace(-20, 20, 20_001)
    cumulative = np.cumsum(stats.norm.pdf(grid, 0, 2) * special.expit(eta + grid))
    draws = draw_sums(np.full((20_000, 1), eta), np.array([[2.0]]), np.random.default_rng(1))
    assert stats.kstest(draws[:, 0], lambda t: np.interp(t, grid, cumulative / cumulative[-1])).pvalue > 1e-4


@pytest.mark.parametrize("slopes", [False, True])
def test_lone_cases_beside_a_shared_cluster_agree_with_weighting_draws_from_the_prior(slopes):
    rng, size, cluster = np.random.default_rng(3), 600_000, np.array([0, 0, *range(1, 13)])
    group, trials = np.arange(14) % 2, np.array([3.0, 3, *[1] * 12])
    events = np.array([0.0, 3, 0, 1, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1])
    X, clusters = np.c_[np.ones(14), group], Clusters(cluster, 13, np.array([0, 1] if slopes else [0, 1, 1]))
    own = ([1 + 0 * group], [np.linspace(-2, 2, 14)]) if slopes else ([1 + group], [np.ones(14)])
    effects = clusters.effects([0 * group, *own[0]], [np.ones(14), *own[1]])
    beta, sigma = rng.normal(size=(2, size)), np.abs(rng.normal(size=(2, size)))
    e = clusters.effect_sd(sigma) * rng.normal(size=(effects.shape[1], size))
    eta = X @ beta + effects @ e
    weights = special.softmax(events @ eta + trials @ special.log_expit(-eta))
    draws = ClusterSampler(Binomial(X, events, trials), effects, clusters, np.ones(2), rng).draw(600)
    pairs = [*zip(draws.coefficients, beta, strict=True), *zip(draws.cluster_sds, sigma, strict=True)]
    # The effects of the shared cluster, and of a lone case with each outcome.
    pairs += [(draws.parameters[2 + j], e[j]) for j in range(len(e)) if j % 13 in (0, 1, 12)]
    for ours, truth in pairs:
        assert agree(ours, truth, weights)
        assert agree(ours**2, truth**2, weights)


def test_many_effects_are_kept_at_fewer_draws_than_the_coefficients_and_further_ones_alike():
    sampler = sampler_for(np.random.default_rng(0).binomial(4, 0.4, (340, 2)), 4)
    draws = sampler.draw(120)
    assert (draws.length, draws.parameters.shape) == (120, (3 + 3 * 340, 64, 60))
    assert draws.parameters[:3, :, 30:] == pytest.approx(draws.coefficients[..., 60::2], abs=1e-6)
    assert sampler.draw(20).parameters.shape[2] == 10
