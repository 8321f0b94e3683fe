"""The jackknife fit against a plain, slow twin, against statsmodels, and against the exact posterior."""

import gc
import math
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from calibration.trial import judged, study_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from statsmodels.genmod import families
from support import (
    SIMULATED_VARIABLES,
    counted,
    csv_text,
    details,
    finding,
    model_of,
    record,
    simulated,
    table,
    words,
    write_study,
)

import analysis
from analysis import limits, policy
from analysis.findings.agreement import agreeing
from analysis.findings.comparisons import Comparison
from analysis.fits.jackknife import JackknifeFit
from analysis.inference import diagnostics
from analysis.inference.jackknife import Expansion
from analysis.inference.likelihood import Binomial, find_mode
from analysis.model.encoders import WEIGHT
from analysis.report.exhibits.build import exhibits_of
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import FitKind
from analysis.results.verify import compare

FOCUS = {"focus": "group"}
FLAT = {"intercept": 1000, "exploratory": 1000}


def expansion_of(seed, rows=60):
    """Of rows that hold up to three cases, with the prior the same when wide, so that it is at its mode."""
    rng = np.random.default_rng(seed)
    X, trials = np.c_[np.ones(rows), rng.integers(2, size=rows), rng.normal(size=(rows, 3))], rng.integers(1, 4, rows)
    data, sd = Binomial(X, rng.binomial(trials, expit(X @ [-0.5, 1, 0.5, 0, 0])) * 1.0, trials * 1.0), np.full(5, 3.0)
    return Expansion.at(data, find_mode(data, np.diag(sd**-2), tolerance=1e-12), sd, np.array([1, 2])), sd


def one_newton_step(X, events, trials, beta, sd):
    chance = expit(X @ beta)
    curvature = X.T * (trials * chance * (1 - chance)) @ X + np.diag(sd**-2)
    return np.linalg.solve(curvature, X.T @ (events - trials * chance) - beta / sd**2)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([2, 7, 25, 60]))
def test_each_clusters_step_is_newtons_on_the_other_clusters(seed, count):
    at, sd = expansion_of(seed)
    cluster = np.unique(np.random.default_rng(seed).integers(count, size=60), return_inverse=True)[1]
    others = (at.data.rows(cluster != one) for one in range(cluster.max() + 1))
    slowly = [one_newton_step(rest.X, rest.events, rest.trials, at.beta, sd)[at.own] for rest in others]
    assert at.steps(cluster) == pytest.approx(np.array(slowly), abs=1e-9)


def test_leaving_out_each_case_is_the_same_as_writing_the_rows_out():
    at, sd = expansion_of(0)
    row = np.repeat(np.arange(60), at.data.trials.astype(int))
    X, y = (
        at.data.X[row],
        np.concatenate([np.arange(n) < k for k, n in zip(at.data.events, at.data.trials, strict=True)]),
    )
    steps = np.array(
        [one_newton_step(np.delete(X, i, 0), np.delete(y, i), 1, at.beta, sd)[at.own] for i in range(len(y))]
    )
    assert at.by_cases() - at.left_by_priors == pytest.approx(steps.T @ steps)


def test_the_weight_matrix_is_the_papers():
    at, _ = expansion_of(1)
    at, stated = replace(at, wide_sd=np.full(2, 1e8)), np.array([0.3, 2.0])
    M_inverse, V_inverse = np.linalg.inv(at.by_cases()), np.diag(stated**-2)
    assert at.weight_matrix(at.by_cases(), stated) == pytest.approx(np.linalg.inv(M_inverse + V_inverse) @ M_inverse)


def test_with_clusters_the_interval_is_that_of_refitting_without_each_in_statsmodels(tmp_path):
    """Twelve courts whose gaps differ, so that their jackknife is the widest."""
    rng = np.random.default_rng(0)
    court, group = np.arange(24_000) // 2_000, np.arange(24_000) % 2
    y = rng.random(24_000) < expit(-0.2 + rng.normal(0.4, 0.2, 12)[court] * group)
    frame = pd.DataFrame({"group": np.where(group, "A", "B"), "court": court, "y": y * 1})
    main = FOCUS | {"cluster": "court", "safeguards": False}
    results = analysis.fit(write_study(tmp_path, frame.to_csv(index=False), main=main, priors=FLAT), challenges=False)

    def log_odds(cases):
        return -smf.logit("y ~ group", cases).fit(disp=False).params.iloc[1]

    estimate = log_odds(frame)
    sd = math.sqrt(11 / 12 * sum((log_odds(frame[court != one]) - estimate) ** 2 for one in range(12)))
    found = record(results, "odds_ratio", "guarded", group="A")
    truth = estimate + stats.t.ppf(0.975, 11) * sd * np.array([-1, 0, 1])
    assert np.log([found["lower"], found["estimate"], found["upper"]]) == pytest.approx(truth, abs=sd / 100)
    # The test of the cases alone is far firmer, and the weaker decides.
    assert finding(results).p_value == pytest.approx(2 * stats.t.sf(estimate / sd, 11), rel=0.05)


def test_one_large_cluster_leaves_few_degrees_of_freedom(tmp_path):
    sizes = [4_000, 1_000, 1_000, 500, 500, 500, 500]
    cells = {
        (level, n): (size // 2 + (-1) ** n * 40 * (level == "A"), size)
        for n, size in enumerate(sizes)
        for level in "AB"
    }
    model = model_of(write_study(tmp_path, counted(cells, ["group", "court"]), main=FOCUS | {"cluster": "court"}))
    contrast = Comparison.of(model, "group", 0, 1).contrast(model.design)
    freedom = JackknifeFit.of(model.without_effects(), "group").jointly([contrast]).freedom
    assert freedom == pytest.approx(sum(sizes) ** 2 / sum(np.square(sizes)) - 1, rel=0.01)


@pytest.mark.parametrize("cells", [{"A": (300, 1000), "B": (40, 400)}, {"A": (25, 60), "B": (950, 1000)}], ids=str)
def test_from_the_boundary_on_it_is_near_the_exact_posterior(tmp_path, cells):
    study = write_study(tmp_path, counted(cells), main=FOCUS)
    results = analysis.fit(study, challenges=False)
    assert details(results)["guards"]["group"]["fitted_by"] == "jackknife"
    for quantity in ("risk_difference", "odds_ratio", "adjusted_rate"):
        ours, exact = (record(results, quantity, method, group="A") for method in ("guarded", "grid"))
        scale = math.log if quantity == "odds_ratio" else float
        sd = (scale(exact["upper"]) - scale(exact["lower"])) / 3.92
        assert all(abs(scale(ours[name]) - scale(exact[name])) < sd / 5 for name in ("lower", "estimate", "upper"))


def test_verdicts_do_not_jump_across_the_boundary(tmp_path):
    """The same data sets by both fits. Their p-values, as normal deviates, differ by a small part of their SD."""
    gaps = []
    for number in range(25):
        study = study_of("near_the_boundary", 0.5, number, tmp_path)
        gaps.append(np.diff([stats.norm.isf(judged(study, kind).findings[0].p_value / 2) for kind in FitKind]).item())
    assert np.abs(gaps).mean() < 0.05 and np.abs(gaps).max() < 0.25


@pytest.mark.parametrize(("fewest", "kind"), [(-1, "sampled"), (0, "jackknife")])
@pytest.mark.parametrize("rarer", ["events", "others"])
def test_the_rarer_outcome_of_the_smallest_group_chooses_the_fit(tmp_path, fewest, kind, rarer):
    count = policy.PLENTY_OF_EVENTS + fewest
    cells = {"A": (500, 1000), "B": (count if rarer == "events" else 90 - count, 90)}
    results = analysis.fit(write_study(tmp_path, counted(cells), main=FOCUS), challenges=False)
    assert details(results)["guards"]["group"]["fitted_by"] == kind
    assert (record(results, "risk_difference", "guarded", group="A")["mcse"] is None) is (kind == "jackknife")


def test_a_group_with_no_events_in_many_clusters_is_still_a_finding(tmp_path):
    cells = {(level, court): (events, 10) for court in range(40) for level, events in [("A", 3 + court % 4), ("B", 0)]}
    results = analysis.fit(write_study(tmp_path, counted(cells, ["group", "court"]), main=FOCUS | {"cluster": "court"}))
    gap = record(results, "risk_difference", "guarded", group="A")
    assert finding(results).verdict == "clear" and 0.35 < gap["lower"] < 0.45 < gap["upper"] < 0.55


def test_weights_enter_the_fit_and_leave_the_head_counts(tmp_path):
    rows = simulated(3, cases=3_000)
    model = model_of(write_study(tmp_path, csv_text(rows), SIMULATED_VARIABLES, main=FOCUS, priors=FLAT))
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    theirs = smf.glm("y ~ group + prior + age", frame, family=families.Binomial(), var_weights=1 + 9 * frame.prior).fit(
        cov_type="HC0"
    )
    contrast = Comparison.of(model, "group", 1, 0).contrast(model.design)
    for scale in (1, 1000):
        weighted = replace(model, values=model.values | {WEIGHT: scale * (1.0 + 9 * model.values["prior"])})
        joint = JackknifeFit.of(weighted, "group").jointly([contrast])
        assert joint.mean.item() == pytest.approx(theirs.params.iloc[1], abs=1e-4)
        assert 1 < math.sqrt(joint.covariance.item()) / theirs.bse.iloc[1] < 1.01  # HC3 is a little above HC0
        assert weighted.tally("group")[0].sum() == 3_000


def test_another_seed_changes_no_finding(tmp_path):
    cases, main = csv_text(simulated(1)) + "B,,30,1,1\nA,1,,2,0\n,1,40,3,1\n", FOCUS | {"cluster": "court"}
    runs = [analysis.fit(write_study(tmp_path, cases, SIMULATED_VARIABLES, main=main, seed=seed)) for seed in (1, 2)]
    assert finding(runs[0]) == finding(runs[1]) and finding(runs[0]).checks.imputed
    assert compare(*runs).passed


@pytest.mark.parametrize("cluster", [{}, {"cluster": "court"}])
def test_a_stated_model_that_will_not_converge_is_said_not_to_be_sampled(tmp_path, monkeypatch, cluster):
    study = write_study(tmp_path, csv_text(simulated(1, 150)), SIMULATED_VARIABLES, main=FOCUS | cluster)
    monkeypatch.setattr(diagnostics, "TARGET_ESS", 10**9)
    monkeypatch.setattr(diagnostics, "MOST_THINNING", 1)
    results = analysis.fit(study)
    assert "was not sampled, because the sampler did not converge" in words(results, "main-overview")
    assert not [one for one in results.typed.estimates if (one.method, one.quantity) == ("sampled", "odds_ratio")]
    assert len(exhibits_of(results).tables["main-odds-ratios"].rows) == 3 and finding(results).omitted
    with pytest.raises(analysis.InputError, match="no draws"):
        results.draws("main")


def test_more_clusters_than_the_sampler_takes_still_give_a_finding(tmp_path):
    rng, people = np.random.default_rng(0), limits.CLUSTER_EFFECTS
    person = np.repeat(np.arange(people), 2)
    group = (rng.random(people) < 0.4)[person]
    y = (rng.random(people) < 0.3 + 0.05 * group[::2])[person]  # each person's two cases end alike
    cases = pd.DataFrame({"group": np.where(group, "A", "B"), "person": person, "y": y * 1}).to_csv(index=False)
    results = analysis.fit(
        write_study(
            tmp_path, cases, main=FOCUS | {"cluster": {"column": "person", "label": "person"}}, data={"take": "all"}
        )
    )
    by_person = math.sqrt(sum(y[side].var() / (side.sum() / 2) for side in (group, ~group)))
    for method in ("guarded", "approximate"):
        assert record(results, "risk_difference", method, group="A")["sd"] == pytest.approx(by_person, rel=0.01)
    assert "not sampled, because there are too many people" in words(results, "main-convergence")
    assert finding(results).clusters_left_out.holds


def test_published_clusters_keep_their_flags_where_their_model_cannot_be_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_EFFECTS", 10)
    cells = {(group, f"Judge {n}"): (80 if n == 3 else 30, 100) for group in "AB" for n in range(8)}
    main = {"focus": "group", "cluster": {"column": "judge", "publish": True}}
    results = analysis.fit(write_study(tmp_path, counted(cells, ["group", "judge"]), main=main))
    rows = table(results, "main-units")
    assert [row["Judge"] for row in rows if row["Rate stands out"] == "higher"] == ["Judge 3"]
    assert {row["Adjusted rate (%)"] for row in rows} == {"—"}
    assert words(results, "main-units-caution").startswith("No judge has an adjusted figure or a rank")


def test_the_largest_covariance_weighs_the_data_against_the_prior(tmp_path):
    """Equation (2) in one dimension: the estimate keeps the share V / (V + M) of itself."""
    cells = {("AB"[n % 2], n): (100 + 70 * (-1) ** (n // 2) + 20 * (n % 2 == 0), 200) for n in range(12)}
    variables, main = {"group": {"type": "category", "prior": 0.3}}, FOCUS | {"cluster": "trial"}
    results = analysis.fit(write_study(tmp_path, counted(cells, ["group", "trial"]), variables, main=main))
    mle, guarded = (record(results, "odds_ratio", method, group="A") for method in ("mle", "guarded"))
    M = (math.log(mle["upper"] / mle["lower"]) / (2 * stats.t.ppf(0.975, 11))) ** 2
    assert math.log(guarded["estimate"]) / math.log(mle["estimate"]) == pytest.approx(0.18 / (0.18 + M), abs=0.08)


def test_a_joint_test_has_the_freedom_of_its_least_informed_part(tmp_path):
    cells = {
        (level, n): (20 + 50 * (n % 2), 100)
        for level, numbers in zip("ABC", ([0, 1], range(2, 30), range(30, 60)), strict=True)
        for n in numbers
    }
    cases = counted(cells, ["group", "trial"])
    fit = judged(write_study(tmp_path, cases, main=FOCUS | {"cluster": "trial"})).fit
    contrasts = [fit.contrast(one) for one in fit.comparisons]
    each = [fit.posterior.jointly([one]).freedom for one in contrasts]
    assert fit.posterior.jointly(contrasts[1:]).freedom == pytest.approx(min(each[1:])) and max(each[1:]) > 5 * min(
        each[1:]
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_whose_test_fails_has_zero_in_its_interval_on_either_side(sign):
    lower, upper = sorted((sign * 0.01, sign * 0.19))
    gap = agreeing(Figures(quantity="risk_difference", estimate=sign * 0.1, lower=lower, upper=upper), 0.1)
    assert sorted((sign * gap.lower, sign * gap.upper)) == pytest.approx([0.1 * (1 - 1.96 / 1.645), 0.19], abs=1e-4)


def test_a_large_refit_gives_the_same_gap_and_frees_its_matrix_at_once(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    x, z, group = rng.standard_normal(12_000), rng.standard_normal(12_000), rng.random(12_000) < 0.5
    y = (rng.random(12_000) < expit(x + z + group)) * 1
    cases = pd.DataFrame({"group": np.where(group, "A", "B"), "x": x, "z": z, "y": y}).to_csv(index=False)
    fit = judged(write_study(tmp_path, cases, {"group": "category", "x": "number", "z": "number"}, main=FOCUS)).fit
    gap = fit.comparisons[0].difference()
    (rebuilt,) = fit.refit(fit.model.without(["x"]), [gap])
    monkeypatch.setattr("analysis.model.model._WORTH_SHARING", 0)
    gc.disable()
    try:
        model = fit.model.without(["x"])
        (copied,), matrix = fit.refit(model, [gap]), weakref.ref(model.data.X)
        del model
        assert matrix() is None
    finally:
        gc.enable()
    assert copied.span == pytest.approx(rebuilt.span, rel=1e-4) and copied.span != fit.posterior[gap].span
