from fractions import Fraction
from itertools import product
from math import comb, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from analysis.inference.juries import Axis, ContinuousPosterior, GridPosterior, Jury, verdict_chance

UNIFORM = [(1, 1), (1, 1)]


@given(
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0, 1e-9, 0.3, 0.5, 1 - 2**-40, 1])), min_size=2, max_size=3),
    st.integers(0, 4),
    st.booleans(),
)
def test_a_verdicts_chance_is_the_sum_over_all_votes_even_when_tiny(groups, spare, convicts):
    members, chances = zip(*groups, strict=True)
    truth = sum(
        prod(
            comb(n, k) * (1 - Fraction(p)) ** k * Fraction(p) ** (n - k)
            for n, k, p in zip(members, dissents, chances, strict=True)
        )
        for dissents in product(*(range(n + 1) for n in members))
        if (sum(dissents) <= spare) == convicts
    )
    axes = [Axis(np.array([p * 1.0]), np.array([1.0 - p]), np.zeros(1)) for p in chances]
    assert verdict_chance(Jury(members, spare), axes, convicts).item() == pytest.approx(float(truth), rel=1e-9, abs=0)


def test_five_hundred_trials_half_hung_match_exact_rational_arithmetic():
    """The alternating sum would cancel to nothing in floating point."""
    trials = [(Jury((7, 5), 0), convicted) for convicted in [True, False] * 250]

    def moment(first, second):
        terms = (
            Fraction((-1) ** k * comb(250, k), (7 * (250 + k) + first + 1) * (5 * (250 + k) + second + 1))
            for k in range(251)
        )
        return sum(terms)

    exact, grid = ContinuousPosterior.fit(trials, UNIFORM, 576), GridPosterior.fit(trials, UNIFORM, 101)
    for group, powers in enumerate([(1, 0), (0, 1)]):
        assert exact.mean(exact.vote(group)) == pytest.approx(float(moment(*powers) / moment(0, 0)), abs=1e-9)
    cells = {(i, j): i**7 * j**5 for i in range(80, 101) for j in range(75, 101)}
    mass = {cell: (chance * (100**12 - chance)) ** 250 for cell, chance in cells.items()}
    truth = Fraction(sum(i * weight for (i, _), weight in mass.items()), 100 * sum(mass.values()))
    assert grid.mean(grid.vote(0)) == pytest.approx(float(truth), abs=1e-12)


@pytest.mark.parametrize("prior", [(0.5, 0.5), (0.1, 0.1), (2, 5), (900, 100)])
def test_convictions_alone_give_beta_posteriors(prior):
    trials = [(Jury((2, 1), 0), True)] * 2
    first, second = (stats.beta(prior[0] + votes, prior[1]) for votes in (4, 2))
    exact = ContinuousPosterior.fit(trials, [prior] * 2, 864)
    assert exact.mean(exact.vote(0)) == pytest.approx(first.mean(), abs=1e-8)
    assert exact.quantiles(exact.vote(1), 1, [0.05, 0.95]) == pytest.approx(second.ppf([0.05, 0.95]), abs=1e-4)
    # In terms of the chance of a dissent, which keeps its digits near p = 1.
    dissent = [stats.beta(prior[1], prior[0] + votes) for votes in (4, 2)]
    higher = integrate.quad(lambda level: dissent[0].cdf(dissent[1].ppf(level)), 0, 1)[0]
    assert exact.exceeds(0, 1) == pytest.approx(higher, abs=1e-5)


def test_the_grid_gives_each_cell_its_prior_mass():
    grid = GridPosterior.fit([], [(0.5, 0.5), (1, 1)], 11)
    assert grid.marginal(0) == pytest.approx(np.diff(stats.beta(0.5, 0.5).cdf([0, *np.arange(0.05, 1, 0.1), 1])))
    assert grid.marginal(1) == pytest.approx(np.full(11, 1 / 11))
