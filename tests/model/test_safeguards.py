"""What the guarded model adds, and its parts against plain, slow twins."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from calibration.trial import study_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from support import SIMULATED_VARIABLES, counted, csv_text, model_of, simulated, write_study

from analysis.model import weighted
from analysis.model.encoders import Curve
from analysis.model.guarded import guard
from analysis.model.inflation import inflation
from analysis.model.priors import added_term
from analysis.model.working import fit_working_models, score_tests


def additions(kind, folder):
    model = model_of(study_of(kind, 0.0, 0, folder))
    return guard(model, model.focus[0], waived=[]).additions


@pytest.mark.parametrize(
    ("kind", "change", "variables"),
    [
        ("curve", "curve", ["age"]),
        ("combination", "combination", ["armed", "record"]),
        ("small_scale", "wider_prior", ["level"]),
        ("tight_priors", "wider_prior", ["record"]),
        ("sparse_control", "wider_prior", ["judge"]),
        ("threshold", "step", ["grams"]),
        ("skewed", "curve", ["amount"]),
        ("three_together", "combination", ["alone", "armed", "record"]),
        ("curve_in_one_court", "combination", ["age", "court"]),
        ("county_by_offence", "like_cases", ["county", "offence"]),
        ("round_amounts", "like_cases", ["grams"]),
        ("cluster_by_control", "like_cases_by_cluster", ["drugs"]),
        ("idle_interaction", "curve", ["age"]),
        ("between_clusters", "cluster_mean", ["group"]),
        ("harsh_and_serious", "cluster_mean", ["serious"]),
        ("varying_slope", "cluster_level", ["decade"]),
    ],
)
def test_each_kind_of_fault_gets_its_own_mend(tmp_path, kind, change, variables):
    assert (change, variables) in [(one.kind, sorted(one.variables)) for one in additions(kind, tmp_path)]


@pytest.mark.parametrize("kind", ["plain", "group_is_the_cluster"])
def test_where_nothing_is_needed_nothing_is_added(tmp_path, kind):
    assert additions(kind, tmp_path) == []


def test_a_step_is_found_where_it_is(tmp_path):
    assert additions("threshold", tmp_path)[0].value == pytest.approx(28, abs=0.5)


def test_a_term_that_only_the_focus_shows_is_added(tmp_path):
    rng = np.random.default_rng(0)
    a, b, y = rng.integers(0, 2, (3, 2000))
    rows = zip(np.where(rng.random(2000) < 0.2 + 0.6 * (a == b), "A", "B"), a, b, y, strict=True)
    variables = {"group": "category", "a": "binary", "b": "binary"}
    model = model_of(write_study(tmp_path, csv_text([[*variables, "y"], *rows]), variables))
    (added,) = guard(model, "group", waived=[]).additions
    assert (added.variables, added.needed_by) == (["a", "b"], "focus")


def test_the_score_test_equals_statsmodels(tmp_path):
    rows = simulated(4, cases=5000)
    model = model_of(write_study(tmp_path, csv_text(rows), SIMULATED_VARIABLES))
    prior, age = (model.design.predictors[name] for name in ("prior", "age"))
    curve = Curve.of("age", model.values["age"], model.trials)
    offers = [(added_term(prior, age),), (added_term(curve),)]
    found = score_tests(model, "group", fit_working_models(model, "group"), offers)

    frame = pd.DataFrame(rows[1:], columns=rows[0]).assign(one=1, group=lambda cases: (cases.group == "A") * 1)
    extras = [(frame.prior * frame.age).to_numpy()[:, None], curve.columns({"age": age.in_steps(frame.age.to_numpy())})]
    for which, (response, columns) in enumerate(
        [("y", ["one", "group", "prior", "age"]), ("group", ["one", "prior", "age"])]
    ):
        theirs = sm.GLM(frame[response], frame[columns], sm.families.Binomial()).fit()
        for statistics, extra in zip(found, extras, strict=True):
            truth = float(np.squeeze(theirs.score_test(exog_extra=extra, observed=False)[0]))
            assert statistics[which][:2] == pytest.approx((truth, extra.shape[1]), rel=2e-3, abs=2e-3)


def test_a_curve_spans_the_natural_cubic_splines_on_its_knots():
    x = np.random.default_rng(0).uniform(-3, 3, 400)
    curve = Curve.of("x", x, np.ones(400))
    spline = CubicSpline(curve.knots, [3, -1, 4, 1, -5], bc_type="natural")
    ends = np.clip(x, *curve.knots[[0, -1]])
    columns = np.column_stack([np.ones(400), x, curve.columns({"x": x})])
    truth = spline(ends) + spline(ends, 1) * (x - ends)
    assert columns @ np.linalg.lstsq(columns, truth)[0] == pytest.approx(truth, abs=1e-9)
    assert columns[:, 2:].T @ columns / 400 == pytest.approx(np.eye(5)[2:], abs=1e-9)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=6, unique=True))
def test_with_six_values_or_fewer_a_curve_frees_each(values):
    x = np.array(values, float)
    columns = Curve.of("x", x, np.ones(len(x))).columns({"x": x})
    assert np.linalg.matrix_rank(np.column_stack([np.ones(len(x)), x, columns])) == len(x)


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 5)), min_size=1, max_size=12))
def test_a_weighted_median_is_that_of_the_cases_written_out(rows):
    values, counts = np.array(rows).T
    assert weighted.median(values, counts) == np.median(np.repeat(values, counts))


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e4))
def test_the_roundest_number_lies_in_its_range(low, width):
    assert low < weighted.roundest(low, low + width) <= low + width + 1e-6 * width + 1e-9 * abs(low)


@pytest.mark.parametrize(("each", "deflated"), [(8, True), (12, False)])
def test_the_odds_ratio_is_deflated_where_a_control_has_under_twenty_cases_a_level(tmp_path, each, deflated):
    """A case's leverage is then about one over its level's cases."""
    cells = {(group, f"judge {judge}"): (each // 2, each) for group in "AB" for judge in range(60)}
    variables = {"group": "category", "judge": "category"}
    model = model_of(write_study(tmp_path, counted(cells, variables), variables, main={"focus": "group"}))
    assert [one.kind for one in inflation(model, "group")] == ["deflated_odds"] * deflated
