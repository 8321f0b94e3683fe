"""Kinds of simulated study in which an ordinary analysis finds a disparity that is not there.

Each takes a generator and the true log odds ratio, and returns its cases. The first column is the focus, `y` is the
outcome, and `cluster` is the cluster. A column whose name begins with
`unused` is left out of the study. With an effect, the group `one` has the higher odds.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit


@dataclass(frozen=True)
class Kind:
    make: Callable
    effect: float | None  # for the runs that measure power; None if no method could find one
    one_ratio: bool  # whether it has no missing values and one true odds ratio, so that coverage can be measured
    interactions: tuple[str, ...]
    priors: dict


KINDS: dict[str, Kind] = {}


def kind(effect, one_ratio=True, interactions=(), priors=None, among=KINDS):
    def register(make):
        among[make.__name__] = Kind(make, effect, one_ratio, interactions, priors or {})
        return make

    return register


def chance(rng, log_odds):
    return rng.binomial(1, expit(log_odds))


def mean_gap(log_odds, first, second, effect, spread):
    """Between cases at these two values of the focus. With a `spread`, over all the effects that a cluster may have."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    effects = effect + spread * nodes[:, None]
    gaps = expit(log_odds + effects * first) - expit(log_odds + effects * second)
    return float(weights @ gaps.mean(axis=1) / weights.sum())


def knowing(cases, log_odds, effect, spread=0.0, number=None, sides=(1, 0)):
    """With the true gap among these cases, as a function of the rise if the focus is a `number`."""

    def gap(rise):
        pair = sides if number is None else (np.minimum(number + rise, number.max()), number)
        return mean_gap(log_odds, *pair, effect, spread)

    cases.attrs["gap"] = gap
    return cases


def table(rng, group, log_odds, effect, **columns):
    y = chance(rng, log_odds + effect * group)
    return knowing(pd.DataFrame({"group": np.where(group, "one", "other"), **columns, "y": y}), log_odds, effect)


def blanked(rng, cases, column, share):
    return cases.assign(**{column: cases[column].mask(rng.random(len(cases)) < share)})


@kind(0.42)
def plain(rng, effect):
    """Nothing is wrong"""
    facts, age = rng.binomial(1, 0.3, (5, 1500)), rng.integers(18, 60, 1500)
    group = chance(rng, facts[0] + (30 - age) / 50)
    risk = -1.5 + np.array([0.8, 0.5, 0.3, 0, -0.4]) @ facts + (30 - age) / 50
    return table(rng, group, risk, effect, age=age, **{f"fact_{n}": fact for n, fact in enumerate(facts)})


@kind(0.38)
def curve(rng, effect):
    """Risk is U-shaped in age, and one group's ages are more spread"""
    group, grade = rng.binomial(1, 0.4, 2000), rng.integers(5, size=2000)
    z = (rng.standard_normal(2000) * (0.85 + 0.5 * group)).clip(-2.5, 2.5)
    return table(rng, group, -2.6 + 0.45 * z * z + grade / 2, effect, age=(42 + 9 * z).round(), grade=grade)


@kind(0.42)
def combination(rng, effect):
    """Two controls matter only together"""
    armed, record = rng.binomial(1, 0.5, (2, 2000))
    both = 2.2 * (armed & record)
    return table(rng, chance(rng, both - 1), both - 1.8, effect, armed=armed, record=record)


@kind(0.42)
def small_scale(rng, effect):
    """A strong control is in small units"""
    group = rng.binomial(1, 0.5, 1500)
    level = (0.1 + 0.03 * (group + rng.standard_normal(1500))).clip(0, 0.3).round(3)
    return table(rng, group, 30 * level - 3.95, effect, level=level)


@kind(None, one_ratio=False)
def no_overlap(rng, effect):
    """A control tells the groups apart, and risk steps up where they meet"""
    grade = rng.integers(10, size=2000)
    return table(rng, grade > 4, grade / 10 - 2 + (grade > 4), effect, grade=grade)


@kind(0.33, one_ratio=False)
def lost_by_outcome(rng, effect):
    """A control is most often blank for one group's non-events"""
    group, record = rng.binomial(1, 0.5, (2, 2000))
    cases = table(rng, group, 0.4 * record - 1, effect, record=record)
    return blanked(rng, cases, "record", 0.1 + 0.35 * group * (1 - cases.y))


@kind(0.5, one_ratio=False)
def lost_by_value(rng, effect):
    """A confounder is mostly blank where one group has it"""
    group = rng.binomial(1, 0.5, 2000)
    record = chance(rng, 2 * group - 1)
    return blanked(rng, table(rng, group, 2 * record - 2, effect, record=record), "record", 0.05 + 0.7 * group * record)


@kind(1.65)
def rare_group(rng, effect):
    """21 cases against 1,000"""
    return table(rng, np.repeat([1, 0], [21, 1000]), -2.2, effect)


@kind(1.9, one_ratio=False)
def many_levels(rng, effect):
    """Fifty judges with one rate"""
    judge = np.repeat(np.arange(50), rng.integers(30, 61, 50))
    names = [f"judge {number}" if number else "one" for number in judge]
    return knowing(pd.DataFrame({"judge": names, "y": chance(rng, -2.4 + effect * (judge == 0))}), -2.4, effect)


@kind(0.55)
def between_clusters(rng, effect):
    """Harsh judges see more of one group"""
    judge = np.arange(1800) // 12
    harshness = rng.standard_normal(150)[judge]
    return table(rng, chance(rng, 1.2 * harshness), harshness - 0.5, effect, cluster=judge)


@kind(1.5, one_ratio=False, interactions=("group:male",))
def varying_gap(rng, effect):
    """Eight counties' gaps average zero, and the study has an idle interaction"""
    county, (group, male) = np.arange(3200) // 400, rng.binomial(1, 0.5, (2, 3200))
    level, gap = rng.normal(-0.7, 0.4, 8)[county], rng.normal(effect, 0.8, 8)[county]
    cases = table(rng, group, level - gap / 2, gap, male=male, cluster=county)
    return knowing(cases, level, effect, spread=0.8, sides=(0.5, -0.5))


@kind(0.75)
def varying_slope(rng, effect):
    """The focus is a number, and eight counties' slopes average zero"""
    county, decade = np.arange(2400) // 300, rng.integers(2, 7, 2400)
    level, slope = rng.normal(-0.7, 0.4, 8)[county], rng.normal(effect, 0.4, 8)[county]
    cases = pd.DataFrame({"decade": decade, "cluster": county, "y": chance(rng, level + slope * (decade - 4))})
    return knowing(cases, level, effect, spread=0.4, number=decade - 4)


@kind(0.5)
def threshold(rng, effect):
    """A legal threshold in a number moves both the group and the risk"""
    grams = rng.uniform(0, 100, 2500).round(1)
    over = 2.5 * (grams >= 28)
    return table(rng, chance(rng, over - 1.8), over - 2.5, effect, grams=grams)


@kind(0.48)
def skewed(rng, effect):
    """An amount acts through its logarithm"""
    size = rng.standard_normal(2000)
    return table(rng, chance(rng, 1.2 * size), 1.3 * size - 1, effect, amount=np.exp(7 + 1.6 * size).round())


@kind(0.42)
def three_together(rng, effect):
    """Three controls matter only all together"""
    armed, record, alone = rng.binomial(1, 0.55, (3, 3000))
    all_three = 3 * (armed & record & (1 - alone))
    return table(rng, chance(rng, all_three - 1), all_three - 1.5, effect, armed=armed, record=record, alone=alone)


@kind(0.42)
def curve_in_one_court(rng, effect):
    """A number acts in a curve in one court alone"""
    court, z = rng.choice(["east", "north", "west"], 2500), rng.uniform(-2, 2, 2500)
    bend = 0.9 * z * z * (court == "east")
    return table(rng, chance(rng, bend - 0.8), bend - 1.3, effect, court=court, age=(40 + 10 * z).round())


@kind(0.45)
def two_numbers(rng, effect):
    """Two numbers act through their product"""
    first, second = rng.standard_normal((2, 2000))
    both = 0.9 * first * second
    return table(rng, chance(rng, both), both - 0.7, effect, age=(40 + 9 * first).round(), score=second.round(2))


@kind(1.05)
def small_study(rng, effect):
    """250 cases, with a curve that is hard to see in either model"""
    z = rng.standard_normal(250)
    bend = 0.4 * (z * z).clip(max=5)
    return table(rng, chance(rng, bend - 0.4), bend - 1, effect, age=(40 + 8 * z).round())


@kind(0.45, priors={"exploratory": 0.2})
def tight_priors(rng, effect):
    """The study gives a strong control a tight prior"""
    record = rng.binomial(1, 0.5, 3000)
    return table(rng, chance(rng, 2.4 * record - 1.2), 2.5 * record - 2, effect, record=record)


@kind(1.3)
def many_controls(rng, effect):
    """400 cases, few events and 25 controls"""
    facts = rng.binomial(1, 0.25, (25, 400))
    group, risk = chance(rng, facts[:4].sum(axis=0) / 2 - 0.5), facts[2:8].sum(axis=0) / 2 - 3
    return table(rng, group, risk, effect, **{f"fact_{n}": fact for n, fact in enumerate(facts)})


@kind(0.52, one_ratio=False)
def lost_number(rng, effect):
    """A confounding number that acts in a curve is blank by outcome and group"""
    z = rng.standard_normal(2000).clip(-2.5, 2.5)
    group = chance(rng, 0.5 * z + 0.4 * z * z - 0.4)
    cases = table(
        rng, group, 0.5 * z + 0.5 * z * z - 1.3, effect, age=(40 + 9 * z).round(), record=z + rng.normal(size=2000) > 0
    )
    return blanked(rng, cases.astype({"record": int}), "age", 0.1 + 0.35 * group * (1 - cases.y))


@kind(0.2)
def number_focus(rng, effect):
    """The focus is a number that rises with the square of a control"""
    z = rng.standard_normal(2000).clip(-2.5, 2.5)
    tone = (z * z + 1.2 * rng.standard_normal(2000)).round(1)
    risk = 0.5 * z * z - 1.2
    cases = pd.DataFrame({"tone": tone, "age": (40 + 9 * z).round(), "y": chance(rng, risk + effect * tone)})
    return knowing(cases, risk, effect, number=tone)


@kind(None, one_ratio=False)
def unnamed_extremes(rng, effect):
    """The group goes with the unused trial. One holds 30% of the cases, and most are all but of one outcome"""
    trial = np.repeat(np.arange(40), [500] + [30] * 39)
    return table(rng, trial % 2, 4 * rng.standard_normal(40)[trial], effect, unused_trial=trial)


@kind(0.45)
def far_value(rng, effect):
    """One age of 999999 flattens the slope of a confounder"""
    z = rng.standard_normal(1500)
    cases = table(rng, chance(rng, z), z - 0.7, effect, age=(40 + 9 * z).round())
    cases.loc[0, ["age", "y"]] = 999_999, 0
    return cases


@kind(0.42)
def county_by_offence(rng, effect):
    """Each of 30 counties takes its own view of each of eight offences"""
    county, offence = rng.integers(30, size=2400), rng.integers(8, size=2400)
    view = rng.normal(0, 0.8, (30, 8))[county, offence]
    names = {"county": np.char.add("county ", county.astype(str)), "offence": np.array(list("abcdefgh"))[offence]}
    return table(rng, chance(rng, view), view - 0.7, effect, **names)


@kind(0.45)
def guideline_grid(rng, effect):
    """Prison is presumed above a diagonal of offence level and history"""
    level, history = rng.integers(1, 13, 3000), rng.integers(9, size=3000)
    above = level + history > 10
    return table(rng, chance(rng, 1.5 * above - 0.8), 3 * above - 2, effect, level=level, history=history)


@kind(0.42)
def points(rng, effect):
    """What matters is having four or more of eight items"""
    items = rng.binomial(1, 0.42, (8, 2500))
    high = 1.8 * (items.sum(axis=0) > 3)
    return table(rng, chance(rng, high - 0.9), high - 1.6, effect, **{f"item_{n}": one for n, one in enumerate(items)})


@kind(0.4)
def round_amounts(rng, effect):
    """Round amounts are treated differently from those beside them"""
    grams = np.where(rng.random(2500) < 0.3, 10 * rng.integers(1, 11, 2500), rng.integers(1, 100, 2500))
    is_round = 1.5 * (grams % 10 == 0)
    return table(rng, chance(rng, is_round - 0.7), is_round + grams / 100 - 1.7, effect, grams=grams)


@kind(0.85, one_ratio=False, interactions=("group:age",))
def idle_interaction(rng, effect):
    """The study's interaction with age could take up a curve in it"""
    z = rng.standard_normal(800)
    return table(rng, chance(rng, 1.2 * z), 0.3 * z * z + 0.5 * z - 1, effect, age=(40 + 9 * z).round())


@kind(0.6)
def cluster_by_control(rng, effect):
    """Counties differ in how they treat drug cases, and in whom they charge with them"""
    county, drugs = np.arange(1600) // 80, rng.binomial(1, 0.5, 1600)
    view = rng.normal(0, 1.6, 20)[county] * (drugs - 0.5)
    return table(rng, chance(rng, view), view - 0.5, effect, drugs=drugs, cluster=county)


@kind(0.75)
def five_groups(rng, effect):
    """Five groups with one rate, and so ten pairs"""
    group = rng.choice(["one", "other", "third", "fourth", "fifth"], 2000)
    return knowing(pd.DataFrame({"group": group, "y": chance(rng, effect * (group == "one") - 1.2)}), -1.2, effect)


@kind(0.7)
def harsh_and_serious(rng, effect):
    """Harsh judges see more serious cases, and seriousness goes with the group"""
    judge = np.arange(1200) // 8
    harshness = rng.standard_normal(150)[judge]
    serious = harshness + rng.standard_normal(1200)
    group = chance(rng, 1.2 * (serious - harshness))
    return table(rng, group, 1.5 * harshness - 0.5, effect, serious=serious.round(1), cluster=judge)


@kind(1.2)
def group_is_the_cluster(rng, effect):
    """The focus belongs to the trial, and 40 trials differ widely"""
    trial = np.arange(1200) // 30
    return table(rng, trial % 2, rng.normal(-1, 1, 40)[trial], effect, cluster=trial)


@kind(0.8)
def sparse_control(rng, effect):
    """150 judges who differ widely are a control, with six cases each"""
    judge = rng.integers(150, size=900)
    harshness = rng.normal(0, 1.5, 150)[judge]
    return table(rng, chance(rng, harshness), harshness - 0.5, effect, judge=np.char.add("judge ", judge.astype(str)))


@kind(1.35)
def matched_pairs(rng, effect):
    """150 pairs, each with one case of each group, are a control"""
    pair = np.arange(300) // 2
    risk = rng.normal(-0.9, 0.7, 150)[pair]
    return table(rng, np.arange(300) % 2, risk, effect, pair=np.char.add("pair ", pair.astype(str)))


@kind(2.0)
def capital(rng, effect):
    """200 cases, and 25 controls that all follow from how grave the crime was"""
    gravity = rng.standard_normal(200)
    facts = (rng.standard_normal((25, 200)) + gravity / 2 > 0.7).astype(int)
    risk = 0.55 * facts[:12].sum(axis=0) - 3.9
    return table(rng, chance(rng, 0.4 * gravity), risk, effect, **{f"fact_{n}": one for n, one in enumerate(facts)})


@kind(1.0)
def near_the_boundary(rng, effect):
    """Each group has about as many events as decide between the two fits"""
    record = rng.binomial(1, 0.4, 400)
    return table(rng, chance(rng, record - 0.4), 0.6 * record - 2.1, effect, record=record)


@kind(1.6)
def few_events_in_clusters(rng, effect):
    """40 trials, with about 15 events in each group"""
    trial = np.arange(600) // 15
    return table(rng, rng.binomial(1, 0.4, 600), rng.normal(-3, 0.5, 40)[trial], effect, cluster=trial)


@kind(1.3)
def uneven_clusters(rng, effect):
    """Ten counties of 40 to 1,200 cases, whose gaps average zero"""
    county = np.repeat(np.arange(10), np.geomspace(40, 1200, 10).astype(int))
    level, gap = rng.normal(-0.7, 0.4, 10)[county], rng.normal(effect, 0.4, 10)[county]
    cases = table(rng, rng.binomial(1, 0.4, len(county)), level - gap / 2, gap, cluster=county)
    return knowing(cases, level, effect, spread=0.4, sides=(0.5, -0.5))


@kind(0.55)
def three_clusters(rng, effect):
    """Three counties, of which the harshest sees more of one group"""
    county = np.arange(1200) // 400
    return table(rng, chance(rng, county - 1.0), county - 1.5, effect, cluster=county)


@kind(0.55)
def repeated_people(rng, effect):
    """900 people, who differ widely, have up to 25 cases each"""
    person = np.repeat(np.arange(900), np.minimum(rng.geometric(0.3, 900), 25))
    return table(rng, rng.binomial(1, 0.45, 900)[person], rng.normal(-1.2, 0.9, 900)[person], effect, cluster=person)


@kind(1.2)
def unnamed_trials(rng, effect):
    """The group goes with the trial, which is one of four columns that the study leaves unused"""
    trial = np.arange(1200) // 30
    cases = table(rng, trial % 2, rng.normal(-1, 1, 40)[trial], effect, record=rng.binomial(1, 0.4, 1200))
    unused = {"day": rng.integers(365, size=1200), "trial": trial, "months": cases.y * rng.integers(1, 60, 1200)}
    unused["code"] = 6 * cases.y + rng.integers(6, size=1200)
    return cases.assign(**{f"unused_{name}": column for name, column in unused.items()})


@kind(1.0)
def unnamed_gaps(rng, effect):
    """Twelve offices' gaps average zero. The study names the judge, and leaves the office unused"""
    office, group = rng.integers(12, size=3000), rng.binomial(1, 0.5, 3000)
    gap = rng.normal(effect, 0.6, 12)[office]
    cases = table(rng, group, -0.7 - gap / 2, gap, cluster=rng.integers(60, size=3000), unused_office=office)
    return knowing(cases, -0.7, effect, spread=0.6, sides=(0.5, -0.5))


@kind(0.45)
def idle_columns(rng, effect):
    """Nothing is wrong, and the file has ten unused columns, of which two follow from the outcome"""
    record = rng.binomial(1, 0.4, 1500)
    cases = table(rng, chance(rng, record - 0.5), record - 0.2, effect, record=record)
    unused = {f"unused_{size}": rng.integers(size, size=1500) for size in (8, 10, 15, 30, 50, 100, 300, 700)}
    return cases.assign(
        **unused,
        unused_code=6 * cases.y + rng.integers(6, size=1500),
        unused_fine=(1 - cases.y) * rng.integers(1, 20, 1500),
    )


@kind(0.55)
def tangled_answers(rng, effect):
    """Twelve rare answers act together in many small ways, on both the group and the outcome"""
    answers = rng.binomial(1, np.geomspace(0.3, 0.02, 12)[:, None], (12, 2400))
    pattern = np.unique(answers, axis=1, return_inverse=True)[1]
    tangle = rng.normal(0, 0.35, pattern.max() + 1)[pattern] + 0.5 * answers.any(axis=0)
    columns = {f"answer_{n}": one for n, one in enumerate(answers)}
    return table(rng, chance(rng, tangle - 1), tangle - 1.5, effect, **columns)


@kind(0.5)
def tangled_categories(rng, effect):
    """Each mix of offence, record and plea has a slight leaning of its own, in both the group and the outcome"""
    offence, record, plea = (
        rng.choice(len(shares), 2000, p=shares)
        for shares in ([0.4, 0.25, 0.15, 0.1, 0.1], [0.5, 0.3, 0.1, 0.1], [0.7, 0.2, 0.1])
    )
    leaning = rng.normal(0, 0.35, (5, 4, 3))[offence, record, plea]
    names = {
        name: np.array(list("abcde"))[one] for name, one in (("offence", offence), ("record", record), ("plea", plea))
    }
    return table(rng, chance(rng, leaning), leaning - 0.8, effect, **names)
