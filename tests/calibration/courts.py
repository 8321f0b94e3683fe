"""Courts in which no judge looks at the group in a way of their own, although a plain test would say that some do.

Each takes the judge of every case, and gives the cases' groups, their log odds and their controls.
"""

import numpy as np
import pandas as pd
from scipy.special import expit


def cases(court, rng, effect, planted, sizes):
    """The first judge's rate or gap is raised by `effect`. A group is a number, a mark of the first, or a name."""
    judge = np.repeat(np.arange(len(sizes)), sizes)
    group, log_odds, controls = court(rng, judge)
    if group.dtype == bool:
        group = np.where(group, "one", "other")
    side = group if group.dtype == float else (group == "one") - 0.5
    log_odds = log_odds + effect * (judge == 0) * (1 if planted == "rate" else side)
    return pd.DataFrame({"group": group, **controls, "judge": judge, "y": _flips(rng, expit(log_odds)) * 1})


def _flips(rng, chances):
    return rng.random(len(chances)) < chances


def _each(rng, judge, mean, sd):
    return rng.normal(mean, sd, judge.max() + 1)[judge]


def _group_and_severity(rng, judge):
    first = _flips(rng, np.full(len(judge), 0.5))
    return first, (rng.normal(size=len(judge)) + 0.9 * (first - 0.5)).round(1)


def own_slopes(rng, judge):
    """Each of 20 judges weighs severity in their own way, and one group's cases are more severe."""
    first, severity = _group_and_severity(rng, judge)
    return first, _each(rng, judge, 0.9, 0.6) * severity - 0.4, {"severity": severity}


def own_slopes_and_dockets(rng, judge):
    """The same, and some hear more severe cases. Power is for a rate."""
    first, severity = _group_and_severity(rng, judge)
    docket = _each(rng, judge, 0, 0.6) * (judge > 0)
    severity = (severity + docket - docket.mean()).round(1)
    return first, _each(rng, judge, 0.9, 0.5) * severity - 0.8, {"severity": severity}


def one_maverick(rng, judge):
    """One judge of 30 ignores severity, which the others weigh heavily."""
    first, severity = _group_and_severity(rng, judge)
    return first, 1.5 * severity * (judge != 1) - 0.5, {"severity": severity}


def own_offences(rng, judge):
    """Each judge takes their own view of six offences, which go with the group differently in each court."""
    offence, shape = rng.integers(6, size=len(judge)), (judge.max() + 1, 6)
    first = _flips(rng, expit(rng.normal(0, 1.2, shape)[judge, offence]))
    return first, rng.normal(-0.5, 0.9, shape)[judge, offence] + 0.4 * first, {"offence": offence}


def own_curves(rng, judge):
    """Some judges spare the young and the old, and others do the reverse. One group's ages are more spread."""
    first = _flips(rng, np.full(len(judge), 0.5))
    age = rng.normal(0, np.where(first, 1.3, 0.7)).clip(-3, 3)
    return first, _each(rng, judge, 0, 0.5) * (age**2 - 1) - 0.4, {"age": (40 + 7 * age).round()}


def own_thresholds(rng, judge):
    """Each judge turns harsh at a severity of their own."""
    first, severity = _group_and_severity(rng, judge)
    return first, 2.5 * (severity > _each(rng, judge, 0, 0.8)) - 1.5, {"severity": severity}


def special_courts(rng, judge):
    """Every judge has a gap in one of five offences. Four hear mostly that one, and mostly one group."""
    special = (judge > 0) & (judge < 5)
    first = _flips(rng, np.where(special, 0.7, 0.4))
    offence = np.where(_flips(rng, 0.85 * special), 0, rng.integers(5, size=len(judge)))
    return first, 1.5 * first * (offence == 0) + 0.1 * offence - 1, {"offence": offence}


def gap_in_a_curve(rng, judge):
    """Every judge's gap is widest in cases of middling severity, and dockets differ in severity."""
    first = _flips(rng, _each(rng, judge, 0.5, 0.12))
    severity = (rng.normal(size=len(judge)) + _each(rng, judge, 0, 1) * (judge > 0)).round(1)
    return first, 1.6 * (first - 0.5) * np.exp(-(severity**2) / 2) + 0.4 * severity - 0.4, {"severity": severity}


def three_large(rng, judge):
    """Three judges of 3,000 cases, each with their own rate and weight on severity."""
    first, severity = _group_and_severity(rng, judge)
    log_odds = _each(rng, judge, -0.5, 0.4) + _each(rng, judge, 0.8, 0.4) * severity + 0.5 * first
    return first, log_odds, {"severity": severity}


def many_small(rng, judge):
    """300 judges with their own rates and weights, all but two with 5 to 60 cases. All share a wide gap."""
    first, severity = _group_and_severity(rng, judge)
    record = _flips(rng, 0.25 + 0.3 * first)
    weighed = _each(rng, judge, 0.8, 0.5) * severity + _each(rng, judge, 0.7, 0.6) * record
    return first, _each(rng, judge, -1.8, 0.6) + weighed + 1.2 * first, {"severity": severity, "record": record}


def many_facts(rng, judge):
    """20 judges, most with 100 cases, weigh 15 facts in their own ways."""
    first = _flips(rng, np.full(len(judge), 0.5))
    facts = {f"fact{number}": _flips(rng, 0.25 + 0.15 * first) for number in range(15)}
    return first, sum(_each(rng, judge, 0.3, 0.4) * fact for fact in facts.values()) + 0.5 * first - 2.3, facts


def number_by_judge(rng, judge):
    """The focus is a number that acts in a curve. Judges see different ranges of it, and have their own weights."""
    focus = (rng.normal(size=len(judge)) + _each(rng, judge, 0, 0.8) * (judge > 0)).round(1)
    severity = (0.5 * focus + rng.normal(size=len(judge))).round(1)
    return focus, np.tanh(focus) + _each(rng, judge, 0.5, 0.4) * severity - 0.4, {"severity": severity}


def third_group(rng, judge):
    """Judges differ widely in how they treat a third group, which is not in the pair compared."""
    group, severity = rng.choice(["one", "other", "third"], len(judge)), rng.normal(size=len(judge)).round(1)
    log_odds = 1.0 * (group == "one") + _each(rng, judge, 0, 2) * (group == "third") + 0.6 * severity - 1.2
    return group, log_odds, {"severity": severity}
