"""Kinds of simulated study that still mislead. They are measured, and held to no limit."""

import numpy as np
import pandas as pd
from calibration.kinds import blanked, chance, kind, table
from scipy.special import expit

UNMENDED = {}


def unmended(interactions=()):
    return kind(None, one_ratio=False, interactions=interactions, among=UNMENDED)


@unmended()
def noisy_control(rng, effect):
    """A confounder is recorded wrongly in one case in five"""
    record = rng.binomial(1, 0.5, 2000)
    recorded = record ^ rng.binomial(1, 0.2, 2000)
    return table(rng, chance(rng, 1.5 * record - 0.75), 1.5 * record - 1.5, effect, record=recorded)


@unmended()
def unrecorded_clusters(rng, effect):
    """The group goes with the trial, which the file does not record"""
    trial = np.arange(1200) // 30
    return table(rng, trial % 2, rng.normal(-1, 1, 40)[trial], effect)


@unmended()
def unused_confounder(rng, effect):
    """Harsh judges see more of one group, and the study leaves the judge unused"""
    judge = np.arange(1800) // 12
    harshness = rng.standard_normal(150)[judge]
    return table(rng, chance(rng, 1.2 * harshness), harshness - 0.5, effect, unused_judge=judge)


@unmended()
def lost_by_both(rng, effect):
    """Whether a confounder is blank depends on its value, the group and the outcome"""
    record = rng.binomial(1, 0.5, 2000)
    group = chance(rng, 2 * record - 1)
    cases = table(rng, group, 2 * record - 2, effect, record=record)
    return blanked(rng, cases, "record", 0.05 + 0.7 * record * (group != cases.y))


@unmended()
def number_against_number(rng, effect):
    """What matters is whether bail exceeds income"""
    bail, income = np.exp(rng.normal(8, 1, (2, 2500))).round()
    over = 2.5 * (bail > income)
    return table(rng, chance(rng, over - 1.25), over - 2, effect, bail=bail, income=income)


@unmended(interactions=("group:court",))
def borrowed_interaction(rng, effect):
    """Age acts more strongly in one court, and the study lets the focus interact with court"""
    z, east = rng.standard_normal(800), rng.binomial(1, 0.5, 800)
    names = np.where(east, "east", "west")
    return table(rng, chance(rng, 1.5 * z), (0.3 + 0.6 * east) * z - 0.7, effect, age=(40 + 9 * z).round(), court=names)


@kind(0.3, one_ratio=False, among=UNMENDED)
def skewed_focus(rng, effect):
    """The focus is an amount, which acts through its logarithm"""
    bail = np.exp(8 + 1.5 * rng.standard_normal(800).clip(-3, 3)).round()

    def risk(amount):
        return effect * (np.log(amount) - 8)

    cases = pd.DataFrame({"bail": bail, "y": chance(rng, risk(bail))})
    cases.attrs["gap"] = lambda rise: np.mean(expit(risk(np.minimum(bail + rise, bail.max()))) - expit(risk(bail)))
    return cases
