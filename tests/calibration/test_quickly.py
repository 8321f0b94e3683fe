"""A quick, seeded version of `make calibrate`. The bounds are those that a true rate at its limit passes."""

import math

import pytest
from calibration.kinds import KINDS
from calibration.questions import QUESTIONS, ask
from calibration.run import LEAST_POWER, MOST_CLEAR, MOST_FALSE, MOST_FALSE_IN_A_KIND
from calibration.trial import judged, study_of, trial
from scipy import stats
from support import SIGMAS, finding

import analysis

SLOW = {"sparse_control", "far_value", "between_clusters", "harsh_and_serious", "group_is_the_cluster"}
RUNS = {name: 3 if name in SLOW else 8 for name in KINDS}


def most(rate, runs):
    return stats.binom.ppf(0.995, runs, rate)


def test_false_findings_are_rare_in_every_kind_and_overall():
    outcomes = {name: [trial(name, 0.0, number) for number in range(runs)] for name, runs in RUNS.items()}
    false = {name: sum(one.stated_anything for one in found) for name, found in outcomes.items()}
    assert {name: n for name, n in false.items() if n > most(MOST_FALSE_IN_A_KIND, RUNS[name])} == {}
    assert sum(false.values()) <= most(MOST_FALSE, sum(RUNS.values()))
    clear = sum("clear" in one.verdicts for found in outcomes.values() for one in found)
    assert clear <= most(MOST_CLEAR, sum(RUNS.values()))


def test_real_effects_are_found():
    found = [trial(name, kind.effect, 0).found_the_effect for name, kind in KINDS.items() if kind.effect]
    assert found.count(False) <= most(1 - LEAST_POWER, len(found))


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_further_questions_find_what_is_there_and_little_else(name):
    runs = 6 if name == "stages" else 20
    null = [ask(name, False, number) for number in range(runs)]
    assert sum(any(verdict != "inconclusive" for verdict in one[0]) for one in null) <= most(MOST_FALSE, runs)
    assert sum(not ask(name, True, number)[1] for number in range(runs // 2)) <= most(1 - LEAST_POWER, runs // 2)


@pytest.mark.parametrize("kind", ["plain", "rare_group", "lost_number", "varying_slope"])
def test_calibration_measures_the_verdicts_that_fit_gives(tmp_path, kind):
    study = study_of(kind, KINDS[kind].effect / 2, 0, tmp_path)
    quick, whole = judged(study).findings[0].checks, finding(analysis.fit(study, trust=True, challenges=False)).checks
    certainty = whole.posterior.certainty
    assert abs(quick.posterior.certainty - certainty) <= SIGMAS * math.sqrt((1 - certainty + 1e-3) / 4_000)
    assert (quick.exact, quick.imputed, quick.overlap) == (whole.exact, whole.imputed, whole.overlap)
