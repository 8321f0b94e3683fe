import re

import numpy as np
import pytest
import yaml
from scipy import special, stats
from support import SIGMAS, csv_text, record, words

import analysis


def jury_study(folder, rows, **keys):
    (folder / "trials.csv").write_text(csv_text(rows))
    juries = {"file": "trials.csv", "groups": rows[0][:-1], "verdict": {"column": "verdict", "event": "Guilty"}} | keys
    (folder / "study.yml").write_text(yaml.safe_dump({"title": "Made-up trials", "juries": juries}))
    return analysis.fit(folder / "study.yml")


def test_three_groups_and_split_verdicts_agree_with_simulated_votes(tmp_path):
    trials = [(4, 1, 1, "Guilty"), (2, 2, 2, "Hung"), (3, 3, 0, "Guilty"), (1, 1, 3, "Hung"), (5, 0, 1, "Guilty")]
    prior, shares = {"a": [2, 1], "b": [0.5, 0.5], "c": [1, 1]}, [0.5, 0.3, 0.2]
    results = jury_study(
        tmp_path,
        [["a", "b", "c", "verdict"], *trials],
        needed=5,
        prior=prior,
        grid=31,
        population=dict(zip("abc", shares, strict=True)),
    )
    rng = np.random.default_rng(1)
    p = rng.beta(*np.array(list(prior.values())).T, (1_500_000, 3))
    for *members, verdict in trials:
        p = p[(rng.binomial(members, p).sum(axis=1) >= 5) == (verdict == "Guilty")]

    def check(found, values):
        assert abs(found - values.mean()) < SIGMAS * values.std() / np.sqrt(len(values)) + 2e-3

    for index, group in enumerate("abc"):
        found = record(results, "vote_probability", "exact", term=group)
        check(found["estimate"], p[:, index])
        check(0.05, p[:, index] < found["lower"])
    higher = next(
        r
        for r in results.document["estimates"]
        if (r["method"], r["term"], r["versus"]) == ("exact", "a", {"group": "c"})
    )
    check(higher["estimate"], p[:, 0] > p[:, 2])
    check(
        record(results, "conviction", "exact", a=2, b=3, c=1)["estimate"], rng.binomial([2, 3, 1], p).sum(axis=1) >= 5
    )
    check(0.95, stats.binom.sf(4, 6, p @ shares) < record(results, "random_jury", "exact")["upper"])


def test_five_hundred_trials_of_one_make_up(tmp_path):
    results = jury_study(tmp_path, [["a", "b", "verdict"]] + [(7, 5, "Guilty"), (7, 5, "Hung")] * 250)
    # Under uniform priors, c = p₁⁷p₂⁵ has a density proportional to c^(1/7 − 1) − c^(1/5 − 1).
    mass, moment = (special.beta(250 + power + 1 / 7, 251) - special.beta(250 + power + 1 / 5, 251) for power in (0, 1))
    assert record(results, "conviction", "exact", a=7, b=5)["estimate"] == pytest.approx(moment / mass, abs=1e-8)
    assert "do not establish a difference" in words(results, "findings")


def test_a_group_that_never_sat_keeps_its_prior(tmp_path):
    results = jury_study(tmp_path, [["a", "b", "verdict"], (6, 0, "Guilty"), (6, 0, "Hung")])
    found = record(results, "vote_probability", "exact", term="b")
    assert (found["estimate"], found["lower"]) == pytest.approx((0.5, 0.05), abs=1e-4)
    assert "prior's alone" in words(results, "findings")


@pytest.mark.parametrize(
    ("row", "keys", "cause"),
    [
        ((6, -1, "Guilty"), {}, "line 4, column 'b': '-1' is not a count"),
        ((6, "", "Guilty"), {}, "line 4, column 'b': '' is not a count"),
        ((6, 6, ""), {}, "line 4, column 'verdict': '' is not a verdict"),
        ((6, 6, "Gilty"), {}, "'Gilty'"),
        ((3, 3, "Hung"), {"needed": 10}, "line 4.*jury of 6"),
        ((300, 3, "Hung"), {}, "limit is 200"),
        ((6, 6, "Hung"), {"grid": 5_000}, "limit of 3,001"),
        ((6, 6, "Hung"), {"prior": {"aa": [1, 1]}}, "Did you mean 'a'"),
    ],
)
def test_bad_trials_are_refused(tmp_path, row, keys, cause):
    with pytest.raises(analysis.InputError, match=cause):
        jury_study(tmp_path, [["a", "b", "verdict"], (6, 6, "Guilty"), (8, 4, "Hung"), row], **keys)


def test_the_finding_names_the_likelier_group_first_and_the_extreme_juries(tmp_path):
    text = words(jury_study(tmp_path, [["a", "b", "verdict"]] + [(6, 0, "Hung"), (0, 6, "Guilty")] * 20), "findings")
    assert "higher for “b” than for “a” is >0.999" in text
    assert re.search(r"runs from 9\d\.\d% for a jury of 0 a, 6 b .* for one of 6 a, 0 b", text)
