"""The verdicts on shares, stages and published clusters. Each trial gives an `Outcome`, as those of `trial` do."""

import zlib
from functools import partial

import numpy as np
import pandas as pd
from calibration import courts
from scipy.special import expit, logit

import analysis
from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.inference.blas import single_threaded_blas
from analysis.questions.regression.assembly import plan
from analysis.questions.units.standing import spreads
from analysis.study.loader import load_study

COMMON = {"title": "Calibration", "synthetic": True}
VARIABLES = {"group": {"type": "category"}, "severity": {"type": "number"}}


def record_of(results, quantity, analysis_name, **at):
    wanted = (analysis_name, quantity, at)
    return next(one for one in results.typed.estimates if (one.analysis, one.quantity, one.at) == wanted)


def covers(record, truth):
    return bool(record.lower <= truth <= record.upper)


def shares(rng, effect):
    """Three groups among 600 summoned, over five years."""
    population = np.array([0.3, 0.6, 0.1])
    drawn = population * [np.exp(-effect), 1, 1]
    cases = pd.DataFrame(
        {"group": rng.choice(list("abc"), 600, p=drawn / drawn.sum()), "year": rng.integers(5, size=600)}
    )
    section = {"variable": "group", "by": "year", "population": dict(zip("abc", population.tolist(), strict=True))}
    results = analysis.fit(COMMON | {"shares": section}, cases=cases)
    findings = results.typed.details["shares"].findings
    truth = drawn[0] / drawn.sum()
    covered = covers(record_of(results, "share", "shares", group="a"), truth)
    return [one.verdict for one in findings], findings[0].conclusion == "lower", covered


def parts_study(counts, sizes, shares):
    """The arguments of `fit`, for one group's counts in each part, against one population or each part's own."""
    names = [f"p{number}" for number in range(len(sizes))]
    cases = pd.DataFrame({"group": np.repeat(["a", "b"], len(sizes)), "part": names * 2})
    cases["n"] = np.r_[counts, np.subtract(sizes, counts)]
    each = [{"a": share, "b": 1 - share} for share in np.atleast_1d(shares).tolist()]
    population = dict(zip(names, each, strict=True)) if np.ndim(shares) else each[0]
    section = {"variable": "group", "by": "part", "population": population}
    return {"study": COMMON | {"data": {"count": "n"}, "shares": section}, "cases": cases}


def _parts(rng, effect, sizes, sd, population=0.3):
    """Each part's share is drawn around the true one, with about this SD on the log odds."""
    sizes = np.array(sizes)
    means = np.broadcast_to(expit(logit(population) - effect), sizes.shape)
    chances = rng.beta(1 / (sd**2 * (1 - means)), 1 / (sd**2 * means)) if sd else means
    results = analysis.fit(**parts_study(rng.binomial(sizes, chances), sizes, population))
    first = results.typed.details["shares"].findings[0]
    covered = covers(record_of(results, "share", "shares", group="a"), np.average(means, weights=sizes))
    return [first.verdict], first.conclusion == "lower", covered


def staged_cases(rng, effect, size):
    """With the true cumulative gap among these very cases. Severity is higher in one group, and bears on all."""
    first = rng.random(size) < 0.5
    severity = (rng.normal(size=size) + 0.5 * first).round(1)

    def chances(in_first):
        return expit(np.array([[0.2], [0.0], [-0.5]]) + severity + np.outer([effect, effect / 2, 0], in_first))

    passed = np.cumprod(rng.random((3, size)) < chances(first), axis=0)
    cases = pd.DataFrame({"group": np.where(first, "one", "other"), "severity": severity})
    gap = chances(np.ones(size)).prod(axis=0).mean() - chances(np.zeros(size)).prod(axis=0).mean()
    return cases.assign(a=passed[0], b=passed[1], c=passed[2]), gap


def staged_study():
    analyses = {
        name: {"terms": list(VARIABLES), "focus": "group", "outcome": {"column": name, "event": 1}} for name in "abc"
    }
    analyses["a"]["compare"] = {"group": ["one", "other"]}
    return COMMON | {"variables": VARIABLES, "analyses": analyses, "stages": list("abc")}


def stages(rng, effect):
    """Three stages, with severity unequal between the groups."""
    cases, truth = staged_cases(rng, effect, 2_500)
    results = analysis.fit(staged_study(), cases=cases, challenges=False)
    (gap,) = results.typed.stages.gaps
    covered = covers(record_of(results, "risk_difference", "stages", group="one"), truth)
    return [gap.verdict], gap.established and gap.sign > 0, covered


def judged_cases(rng, effect, sizes, planted, base=-0.8):
    """Each judge sees a mix of groups and of severity of their own. The first is the planted one."""
    judge = np.repeat(np.arange(len(sizes)), sizes)
    first = rng.random(len(judge)) < np.r_[0.5, rng.uniform(0.2, 0.8, len(sizes) - 1)][judge]
    severity = (rng.normal(size=len(judge)) + rng.normal(0, 0.5, len(sizes))[judge]).round(1)
    eta = base + 0.4 * first + 0.8 * severity + effect * (judge == 0) * (1 if planted == "rate" else first - 0.5)
    columns = {"group": np.where(first, "one", "other"), "severity": severity, "judge": judge}
    return pd.DataFrame(columns | {"y": (rng.random(len(judge)) < expit(eta)) * 1})


def judged_study(variables=VARIABLES):
    main = {"terms": list(variables), "focus": "group", "cluster": {"column": "judge", "publish": True}}
    if variables["group"]["type"] == "category":
        main["compare"] = {"group": ["one", "other"]}
    return COMMON | {"outcome": {"column": "y", "event": 1}, "variables": variables, "analyses": {"main": main}}


def judge_spreads(cases):
    """These verdicts involve no random draw, so nothing is sampled."""

    def kind_of(column):
        return "number" if column.dtype == float else "binary" if column.dtype == bool else "category"

    variables = {name: {"type": kind_of(cases[name])} for name in cases if name not in ("judge", "y")}
    study_file = load_study(judged_study(variables), cases=cases)
    with single_threaded_blas():
        (planned,) = plan(study_file, select_all(load_source(study_file)))
        ((guarded, compared),) = planned.guarded
        names = list(planned.cases.cluster_names)
        return spreads(guarded.model, compared, names, np.ones(len(names), bool))


def _judges(rng, effect, planted, make=judged_cases, innocent=("rate", "gap"), **settings):
    """Judges do not differ in what is `innocent`, but for the first, whose `planted` rate or gap is higher."""
    found = dict(zip(("rate", "gap"), judge_spreads(make(rng, effect, planted=planted, **settings)), strict=True))
    flagged = {(what, one.name): one.flagged for what in innocent for one in found[what].flagged}
    wronged = {name for _, name in flagged} - ({"0"} if effect else set())
    return [found[what].verdict for what in innocent], flagged.get((planted, "0")) == "higher", None, bool(wronged)


def _court(effect, court, planted="gap", **settings):
    return partial(_judges, make=partial(courts.cases, court), planted=planted, **settings), effect, court.__doc__


def _kind(effect, words, trial, **settings):
    return partial(trial, **settings), effect, words


UNEVEN = [200, *np.geomspace(5, 300, 49).astype(int)]
QUESTIONS = {
    "shares": _kind(0.5, shares.__doc__, shares),
    "uneven_days": _kind(0.3, "40 days of 100, whose shares differ widely.", _parts, sizes=[100] * 40, sd=0.4),
    "slightly_uneven": _kind(0.45, "12 months of 100, which differ a little.", _parts, sizes=[100] * 12, sd=0.2),
    "uneven_counties": _kind(
        0.5,
        "30 counties of 10 to 1,000 that differ widely, each with its own population.",
        _parts,
        sizes=np.geomspace(10, 1_000, 30).astype(int),
        sd=0.4,
        population=np.resize([0.1, 0.5, 0.25, 0.35], 30),
    ),
    "uneven_and_rare": _kind(
        1.3, "A group of 4%, over 20 uneven days.", _parts, sizes=[100] * 20, sd=0.8, population=0.04
    ),
    "three_years": _kind(1.3, "Three years of 1,000, which differ widely.", _parts, sizes=[1_000] * 3, sd=0.4),
    "years_alike": _kind(0.4, "Three years of 200, which are alike.", _parts, sizes=[200] * 3, sd=0),
    "stages": _kind(0.7, stages.__doc__, stages),
    "judge_rate": _kind(
        1.3, "50 judges of 100 cases, one with a higher rate.", _judges, sizes=[100] * 50, planted="rate"
    ),
    "judge_gap": _kind(2.6, "The same, one with a wider gap.", _judges, sizes=[100] * 50, planted="gap"),
    "judges_uneven": _kind(
        1.4, "50 judges of 5 to 300 cases, and few events.", _judges, sizes=UNEVEN, planted="rate", base=-3
    ),
    "few_judges": _kind(1.0, "Four judges of 200 cases.", _judges, sizes=[200] * 4, planted="rate"),
    "own_slopes": _court(2.0, courts.own_slopes, sizes=[300] * 20),
    "own_slopes_rate": _court(1.1, courts.own_slopes_and_dockets, "rate", sizes=[300] * 20),
    "one_maverick": _court(2.2, courts.one_maverick, sizes=[300] * 30, innocent=["gap"]),
    "own_offences": _court(1.8, courts.own_offences, sizes=[400] * 15, innocent=["gap"]),
    "own_curves": _court(1.8, courts.own_curves, sizes=[400] * 15, innocent=["gap"]),
    "own_thresholds": _court(2.0, courts.own_thresholds, sizes=[500] * 12, innocent=["gap"]),
    "special_courts": _court(1.8, courts.special_courts, sizes=[300] * 20),
    "gap_in_a_curve": _court(1.8, courts.gap_in_a_curve, sizes=[300] * 20),
    "three_large": _court(0.7, courts.three_large, sizes=[3_000] * 3, innocent=["gap"]),
    "many_small": _court(
        2.2, courts.many_small, sizes=[400, 2_000, *np.geomspace(5, 60, 298).astype(int)], innocent=["gap"]
    ),
    "many_facts": _court(2.6, courts.many_facts, sizes=[200, *[100] * 19], innocent=["gap"]),
    "number_by_judge": _court(1.0, courts.number_by_judge, sizes=[300] * 20, innocent=["gap"]),
    "third_group": _court(1.9, courts.third_group, sizes=[400] * 15, innocent=["gap"]),
}
# These are measured, and held to no limit.
UNMENDED = {
    "one_large_part": _kind(
        1.3, "A city of 2,000 and 20 towns of 30, which differ widely.", _parts, sizes=[2_000, *[30] * 20], sd=0.4
    ),
    "two_years": _kind(1.3, "Two years of 1,000, which differ widely.", _parts, sizes=[1_000] * 2, sd=0.4),
}
EVERY_QUESTION = QUESTIONS | UNMENDED


def ask(name, with_effect, number):
    """The verdicts, whether the effect was found, whether an interval covered, and whether an innocent was flagged."""
    trial, effect, _ = EVERY_QUESTION[name]
    found = trial(np.random.default_rng([zlib.crc32(name.encode()), with_effect, number]), effect * with_effect)
    return (*found, None)[:4]
