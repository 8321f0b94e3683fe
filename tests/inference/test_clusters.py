import numpy as np
import pytest
from scipy import special
from support import SIGMAS

from analysis.inference.clusters import Clusters, ClusterSampler
from analysis.inference.diagnostics import error_of_mean
from analysis.inference.likelihood import Binomial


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
    draws = sampler_for(events, 3).draw(1_000)
    pairs = [(draws[2] - draws[1], beta[:, 2] - beta[:, 1]), (draws[3], u[:, 0, 0]), (draws[6], v[:, 0, 0])]
    for ours, truth in [*pairs, (draws[-2], sigma[:, 0]), (draws[-1], sigma[:, 1])]:
        assert agree(ours, truth, weights)
        assert agree(ours**2, truth**2, weights)


@pytest.mark.parametrize("trials", [10**5, 10**7])
def test_huge_clusters_agree_with_the_normal_model_of_their_logits(trials):
    """Each cell's logit is then known almost exactly, and given σ the rest is Gaussian in closed form."""
    logits = np.array([[-1.0, -0.2], [-0.4, 0.1], [-1.3, -0.1], [0.2, 0.9]])
    events = np.round(trials * special.expit(logits))
    sigma = np.stack(np.meshgrid(*[np.linspace(0.005, 4, 400)] * 2)).reshape(2, -1)
    X = np.c_[np.ones(8), np.tile(np.eye(2), (4, 1))] * [1.5, 1, 1]
    noise = np.diag(1 / (events * (1 - events / trials)).ravel())
    covariance = (
        X @ X.T
        + noise
        + np.multiply.outer(sigma[0] ** 2, np.kron(np.eye(4), np.ones((2, 2))))
        + np.multiply.outer(sigma[1] ** 2, np.eye(8))
    )
    solved = np.linalg.solve(covariance, special.logit(events / trials).ravel())
    weights = special.softmax(
        -(solved @ logits.ravel() + np.linalg.slogdet(covariance)[1] + (sigma**2).sum(axis=0)) / 2
    )
    draws = sampler_for(events, trials).draw(500)
    for ours, truth in [
        (draws[2] - draws[1], solved @ (X[:, 2] - X[:, 1])),
        (draws[-2], sigma[0]),
        (draws[-1], sigma[1]),
    ]:
        assert abs(ours.mean() - weights @ truth) < SIGMAS * error_of_mean(ours)
