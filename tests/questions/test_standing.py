"""The tests that flag a cluster, against plain twins and on courts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from calibration import courts
from calibration.questions import ask, judge_spreads
from scipy import stats
from scipy.special import expit
from support import counted, fit, words

from analysis.inference.likelihood import Binomial, find_mode
from analysis.questions.units.mixed import Clustered, MixedFit
from analysis.questions.units.scores import scores

PUBLISHED = {"focus": "group", "cluster": {"column": "judge", "publish": True}}


def made_up(count, size, own_sd, trials=1):
    rng, index = np.random.default_rng(0), np.repeat(np.arange(count), size)
    X = np.column_stack([rng.normal(size=len(index)), np.ones(len(index)), rng.normal(size=(len(index), 2))])
    eta = X @ [0.5, -0.5, 1, 0.3] + (X[:, :3] * rng.normal(0, own_sd, (count, 3))[index]).sum(axis=1)
    data = Binomial(X, rng.binomial(trials, expit(eta)) * 1.0, np.full(len(index), float(trials)))
    return Clustered(data, np.full(4, 10.0), index, count)


def test_the_mode_and_each_scores_variance_are_those_of_the_model_written_out_in_full():
    cases = made_up(6, 40, [0, 1, 0.5], trials=3)
    X, members = cases.data.X, np.eye(6)[cases.index]
    whole = cases.data.with_matrix(np.column_stack([X, members, members * X[:, [2]]]))
    precision = np.diag(np.repeat([10.0, 2, 0.5], [4, 6, 6]) ** -2)
    mode = find_mode(whole, precision)
    chances = expit(whole.X @ mode.beta)
    weights, covariance = 3 * chances * (1 - chances), np.linalg.inv(mode.information + precision)
    tested = members * X[:, [0]]
    score, crossed = tested.T @ (cases.data.events - 3 * chances), (tested.T * weights) @ whole.X
    variance = weights @ tested**2 - np.diag(crossed @ covariance @ crossed.T)

    mixed = MixedFit.of(cases, np.tile([0, 2, 0.5], (6, 1)))
    assert mixed.eta == pytest.approx(whole.X @ mode.beta, abs=0.003)
    found = scores(mixed, step=1e-3)
    slope = weights @ tested**2 / (3 * tested**2).sum(axis=0)
    assert found.excess == pytest.approx(slope * score / variance, abs=1e-3)
    # The leverages of 120 cases widen each error by a per cent or two.
    widening = found.error * np.sqrt(variance) / slope
    assert (widening > 1).all() and (widening < 1.03).all()


def test_how_much_clusters_differ_in_their_weights_is_recovered():
    start = MixedFit.of(made_up(200, 60, [0, 0, 0.6], trials=5), np.full((200, 3), 0.3))
    _, of_rates, of_weights = start.with_estimated_sd(np.arange(2)).own_sd[0]
    assert of_rates < 0.08
    assert of_weights == pytest.approx(0.6, abs=3 * 0.6 / np.sqrt(2 * 200))


def test_with_many_cases_a_rates_p_value_is_that_of_statsmodels_score_test():
    rng, judge = np.random.default_rng(0), np.repeat(np.arange(5), 4_000)
    first = rng.random(len(judge)) < 0.5
    y = (rng.random(len(judge)) < expit(0.5 * first - 0.5 + 0.13 * (judge == 0))) * 1
    rates, _ = judge_spreads(pd.DataFrame({"group": np.where(first, "one", "other"), "judge": judge, "y": y}))
    plain = sm.GLM(y, sm.add_constant(first * 1.0), sm.families.Binomial()).fit()
    z = np.sqrt(plain.score_test(exog_extra=(judge[:, None] == 0) * 1.0).statistic.item())
    # It is the furthest of ten tests.
    assert stats.norm.isf(rates.standings[0].p / 10 / 2) == pytest.approx(z, abs=0.05)


@pytest.mark.parametrize(
    "kind", ["own_slopes", "own_slopes_rate", "one_maverick", "own_curves", "special_courts", "number_by_judge"]
)
def test_the_innocent_are_seldom_named_and_the_planted_one_is_found(kind):
    """A test that knows nothing of these faults names an innocent in most of such data sets."""
    null, real = ([ask(kind, planted, number) for number in range(10)] for planted in (False, True))
    assert sum(one[3] for one in null + real) <= 2
    assert sum(set(one[0]) != {"inconclusive"} for one in null) <= 2
    assert sum(one[1] for one in real) >= 7


@pytest.mark.parametrize("size", [10_000, 10**10])
def test_one_who_pulls_the_average_does_not_make_the_others_stand_out(tmp_path, size):
    chances = dict.fromkeys(("Ash", "Birch", "Cedar"), (0.3, 0.2)) | {"Elm": (0.8, 0.3)}
    cells = {
        (group, judge): (round(chance * size), size)
        for judge, pair in chances.items()
        for group, chance in zip("AB", pair, strict=True)
    }
    results = fit(tmp_path, counted(cells, ["group", "judge"]), main=PUBLISHED)
    assert words(results, "main-units").count("Standing out from the rest: Elm (higher).") == 2
    assert "weighs the other variables" in words(results, "main-units-caution")


def test_a_judge_who_hears_one_kind_of_case_is_still_compared_with_the_others_in_it():
    def court(rng, judge):
        drugs = (judge == 0) | (rng.random(len(judge)) < 0.3)
        return rng.random(len(judge)) < 0.5, drugs - 1.0, {"drugs": drugs}

    rates, _ = judge_spreads(courts.cases(court, np.random.default_rng(0), 1.2, "rate", [400] * 15))
    assert [(one.name, one.flagged) for one in rates.flagged] == [("0", "higher")]


def test_a_judge_with_one_group_has_no_gap_to_test():
    def court(rng, judge):
        return (judge == 0) | (rng.random(len(judge)) < 0.5), 0.0 * judge, {}

    _, gaps = judge_spreads(courts.cases(court, np.random.default_rng(0), 3, "rate", [100] * 5))
    assert [one.p is None for one in gaps.standings] == [True, False, False, False, False]
