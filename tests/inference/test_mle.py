import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import expit

from analysis.inference.approximate import approximate
from analysis.inference.likelihood import Binomial
from analysis.inference.mle import maximise


def cases(seed, rows=300):
    rng = np.random.default_rng(seed)
    X = np.c_[np.ones(rows), rng.normal(size=(rows, 2)), rng.random(rows) < 0.3]
    y = (rng.random(rows) < expit(X @ [-0.5, 1, 0, 0.7])).astype(float)
    return Binomial(X, y, np.ones(rows)), rng.integers(15, size=rows)


@pytest.mark.parametrize("clustered", [False, True])
def test_estimates_and_errors_equal_statsmodels(clustered):
    data, clusters = cases(1)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}} if clustered else {}
    theirs = sm.Logit(data.events, data.X).fit(disp=False, tol=1e-12, **robust)
    ours = maximise(data, clusters if clustered else None)
    assert ours.beta == pytest.approx(theirs.params, abs=1e-8)
    assert ours.covariance == pytest.approx(theirs.cov_params(), rel=1e-5)


@given(st.integers(0, 10**6), st.integers(3, 25), st.booleans())
def test_separated_rows_are_those_that_one_linear_programme_a_row_finds(seed, rows, discrete):
    rng = np.random.default_rng(seed)
    X = np.c_[np.ones(rows), rng.integers(3, size=(rows, 3)) if discrete else rng.normal(size=(rows, 3))]
    y = (rng.random(rows) < expit(2 * X[:, 1] - 2 * X[:, 2])).astype(float)
    signed = X * (2 * y - 1)[:, None]
    truth = [-linprog(-row, A_ub=-signed, b_ub=np.zeros(rows), bounds=(-1, 1)).fun > 1e-7 for row in signed]
    assert maximise(Binomial(X, y, np.ones(rows))).separated.tolist() == truth


def test_under_partial_separation_the_rest_is_estimated_and_limits_are_known():
    data, _ = cases(2)
    flag = (np.arange(300) < 40) & (data.events == 1)
    fit = maximise(data.with_matrix(np.c_[data.X, flag]))
    assert fit.beta[:4] == pytest.approx(sm.Logit(data.events[~flag], data.X[~flag]).fit(disp=False).params, abs=1e-7)
    assert fit.limits(np.array([[1, 0, 0, 0, 1], [1, 0, 0, 0, -2], [1, 0, 0, 0, 0.0]])).tolist() == [
        np.inf,
        -np.inf,
        fit.beta[0],
    ]


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize("deficient", [False, True])
def test_equation_two_is_the_printed_formula(deficient):
    data, _ = cases(3)
    X = np.c_[data.X, 1 - data.X[:, 3]] if deficient else data.X
    sd = np.array([50, 10, 0.2, 2, 2.0])[: X.shape[1]]
    beta_hat = sm.GLM(data.events, X, sm.families.Binomial()).fit(tol=1e-12).params
    chance = expit(X @ beta_hat)
    M_inverse = X.T @ np.diag(chance * (1 - chance)) @ X
    variance = np.linalg.inv(M_inverse + np.diag(sd**-2))
    ours = approximate(data.with_matrix(X), sd, maximise(data.with_matrix(X)).beta)
    assert ours.mean == pytest.approx(variance @ M_inverse @ beta_hat, abs=1e-7)
    assert ours.root @ ours.root.T == pytest.approx(variance, abs=1e-7)
    assert ours.weight_eigenvalues == pytest.approx(
        np.sort(np.linalg.eigvals(variance @ M_inverse).real)[::-1], abs=1e-7
    )
