"""The subsample that stands in for very many cases, against every row."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import SIGMAS, model_of, write_study

import analysis
from analysis.fits import shortcut
from analysis.fits.quantities import odds_ratios
from analysis.fits.rates import Rates
from analysis.fits.sampled import refit
from analysis.inference import subsample
from analysis.inference.likelihood import Binomial, covariance_root
from analysis.report.exhibits.build import exhibits_of
from analysis.results.verify import compare
from analysis.system import cores

ROWS = 40_000
VARIABLES = {"group": "category", "x": "number", "rare": "binary"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Twenty-five cases are `rare`, so that coefficient's posterior is skewed."""
    rng = np.random.default_rng(0)
    x, rare = rng.normal(size=ROWS).round(6), np.arange(ROWS) < 25
    group = rng.random(ROWS) < expit(x)
    y = rng.random(ROWS) < expit(-1.5 + 0.15 * group + 0.6 * x - 1.5 * rare)
    cases = pd.DataFrame({"group": np.where(group, "A", "B"), "x": x, "rare": rare * 1, "y": y * 1})
    return write_study(tmp_path_factory.mktemp("many"), cases.to_csv(index=False), VARIABLES, main={"focus": "group"})


@pytest.fixture(scope="module")
def results(study):
    return analysis.fit(study)


def contrasts(model):
    return [one for name in model.design.predictors if name != "x" for one in odds_ratios(model.design, name, [(0, 1)])]


def assert_agree(first, second):
    for ours, exact in zip(first, second, strict=True):
        for name in ("estimate", "lower", "upper"):
            error = np.hypot(ours.error_of(name), exact.error_of(name))
            assert abs(getattr(ours, name) - getattr(exact, name)) < SIGMAS * error


@pytest.mark.parametrize("change", ["nothing", "prior", "events", "without"])
def test_refits_agree_with_the_exact_sampler(study, monkeypatch, change):
    model = model_of(study)
    moved = np.where(np.arange(len(model.trials)) % 40 + model.values["group"], model.events, 0)
    model = {
        "nothing": model,
        "prior": model.with_priors(replace(one, sd=0.01) if one.name == "group" else one for one in model.design.terms),
        "events": model.varied(events=moved),
        "without": model.without(["rare"]),
    }[change]
    quick = refit(model, contrasts(model), np.random.default_rng(1), per_chain=100)
    monkeypatch.setattr(shortcut, "FEWEST_ROWS", 10 * ROWS)
    exact = refit(model, contrasts(model), np.random.default_rng(2), per_chain=100)
    assert all(one.subsample_error for one in quick) and not any(one.subsample_error for one in exact)
    assert_agree(quick, exact)


def test_the_measured_error_is_that_of_the_two_log_likelihoods(study):
    model = model_of(study)
    blind = subsample.Subsample(*subsample.systematic(np.full(len(model.trials), 0.01)))
    partial = subsample.SubsampledLikelihood.at(model.data, blind, model.mode.beta)
    root = covariance_root(model.mode.information + np.diag(model.design.prior_sd**-2))
    points = model.mode.beta[:, None] + root @ np.random.default_rng(0).normal(size=(len(root), 40))
    true, own = (Binomial.log_likelihood(data, data.X @ points) for data in (model.data, partial.data))
    tilt = partial.quadratic.slope @ points - (points * (partial.quadratic.curvature @ points)).sum(axis=0) / 2
    assert partial.error(points) == pytest.approx(np.std(true - own - tilt), rel=1e-3)


def test_a_subsample_that_misses_a_rare_group_is_thrown_away(study, monkeypatch):
    monkeypatch.setattr(shortcut, "remainder_sizes", lambda data, *_: np.full(len(data.trials), 1e-12))
    model = model_of(study)
    assert not any(one.subsample_error for one in refit(model, contrasts(model), np.random.default_rng(1)))


def test_rates_by_subsample_are_those_of_every_case(study):
    model = model_of(study)
    root = covariance_root(model.mode.information + np.diag(model.design.prior_sd**-2))
    points = model.mode.beta[:, None] + root @ np.random.default_rng(0).normal(size=(len(root), 300))
    rates, error = Rates.of(model, "group").by_subsample(points)
    for level, found in enumerate(rates):
        everyone = replace(model, values=model.values | {"group": np.full(len(model.trials), level)})
        exact = model.trials @ expit(everyone.data.X @ points) / ROWS
        assert np.std(found - exact) < min(3 * error, 300**-0.5) * np.std(exact)


def test_the_report_says_so_and_another_seed_verifies(study, results, tmp_path):
    used = results.typed.details["main"].diagnostics.subsample
    assert used.rows < ROWS / 3 and 0 < used.error < 32_000**-0.5
    assert f"a subsample of {used.rows:,} rows" in " ".join(exhibits_of(results).tables["diagnostics"].notes)
    other = write_study(tmp_path, study.with_name("cases.csv").read_text(), VARIABLES, main={"focus": "group"}, seed=2)
    assert compare(analysis.fit(other), results).passed
    forged = json.loads(json.dumps(results.document).replace(repr(used.error), "0.5"))
    assert not compare(analysis.Results(type(results.typed).model_validate(forged)), results).passed


@pytest.mark.parametrize("count", [1, 5])
def test_the_number_of_cores_changes_no_byte(study, results, monkeypatch, count):
    monkeypatch.setattr(cores, "usable_cores", lambda: count)
    assert analysis.fit(study).document == results.document
