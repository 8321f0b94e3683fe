"""The first page's table of objections, from results made by hand. An answer of None means that there is no row."""

import pytest
from by_hand import (
    HELD_BY_PRIOR,
    LOST_IF_IMPUTED,
    MODEST,
    NO_OVERLAP,
    NULL,
    NUMBER,
    ONLY_IF_IMPUTED,
    THIN_OVERLAP,
    both_ways,
    page,
)

UNLIKELY = "Unlikely: p < 0.001."
# Of 210 ways to strike four of these ten, 7 take three or more Tall ones, and no other result is as unlikely.
ONE_TRIAL = MODEST | {"counts": ((3, 3), (1, 7)), "controls": [], "one_sided": True}
# Of 252 ways, 21 strike all three Tall ones, and 21 none.
EVEN_TRIAL = ONE_TRIAL | {"counts": ((3, 3), (2, 7))}
POSSIBLY = "Possibly, but probably not: p = 0.024."
WITH, LEVEL, AGAINST = (5, 20), (-2, 12), (-15, -4)
FILLED = "with likely values filled in for 40 jurors."

ANSWERS = {
    "Could it be chance?": [
        ({}, UNLIKELY),
        ({"p": None}, "Unlikely."),
        (MODEST, POSSIBLY),
        (NULL, "Yes, any gap seen could be: p = 0.47."),
        (NULL | {"p": None}, "Yes, any gap seen could be."),
        (NULL | {"p": 0.04}, "Not ruled out. One test gives p = 0.040, but a finding needs them all."),
        (HELD_BY_PRIOR, f"{UNLIKELY} It is the starting assumption that holds the finding back."),
        (NO_OVERLAP, None),
        (
            ONE_TRIAL,
            f"{POSSIBLY} The exact probability of a result this uneven is 0.033 in this direction, and 0.033 in "
            "either.",
        ),
        (
            EVEN_TRIAL,
            f"{POSSIBLY} The exact probability of a result this uneven is 0.083 in this direction, and 0.17 in either.",
        ),
        (ONE_TRIAL | {"controls": ["age"]}, POSSIBLY),
        (ONE_TRIAL | {"clusters": 3}, POSSIBLY),
        (ONE_TRIAL | {"also": [{"groups": ("Medium", "Short")}]}, POSSIBLY),
    ],
    "Did the starting assumption produce it?": [
        ({"tighter": (1.2, 2, 3)}, "No. It leans towards no gap, and the finding survives far more doubtful ones."),
        ({"tighter": (0.9, 1.3, 2)}, "No. It leans towards no gap. But far more doubtful ones would undo the finding."),
        (NULL | {"tighter": (0.9, 1.3, 2)}, None),
        ({}, None),
    ],
    "Could something unrecorded explain it?": [
        (
            {"e_value": 6.9},
            "Only something at least six times as common in one group, that also made the outcome at least six "
            "times as likely.",
        ),
        (
            {"e_value": 12.3},
            "Only something at least 12 times as common in one group, that also made the outcome at least 12 "
            "times as likely.",
        ),
        (
            {"e_value": 1.48},
            "Yes: something about 1.4 times as common in one group, that also made the outcome about 1.4 times as "
            "likely.",
        ),
        (
            NUMBER | {"e_value": 2.5},
            "Only something at least 2.5 times as common after the rise, that also made the outcome at least 2.5 "
            "times as likely.",
        ),
        ({"e_value": 1, "ratio": (0.98, 2.9, 8)}, "Yes, even something weak."),
        ({}, "Possibly. That was not tested."),
        (NULL, None),
    ],
    "Could something unrecorded hide a gap?": [
        (NULL, "Yes, if it favoured one side and was not allowed for. That was not tested."),
        (NO_OVERLAP, None),
        ({}, None),
    ],
    "Does it turn on what is allowed for?": [
        ({"models": [WITH]}, "No. The gap shows under the one other choice tried."),
        ({"models": [WITH] * 3}, "No. The gap shows under each of the 3 other choices tried."),
        ({"models": [WITH, WITH, LEVEL]}, "Yes. The gap shows under 2 of the 3 other choices tried."),
        ({"models": [LEVEL]}, "Yes. The gap does not show under the one other choice tried."),
        (
            {"models": [WITH, WITH, LEVEL, AGAINST]},
            "Yes. The gap shows under 2 of the 4 other choices tried, and under 1 it runs the other way.",
        ),
        (
            {"models": [LEVEL, AGAINST, AGAINST]},
            "Yes. The gap runs the other way under 2 of the 3 other choices tried.",
        ),
        (NULL | {"models": [AGAINST]}, "Yes. A gap shows under the one other choice tried."),
        (NULL | {"models": [WITH, LEVEL, AGAINST]}, "Yes. A gap shows under 2 of the 3 other choices tried."),
        (NULL | {"models": [LEVEL, LEVEL]}, "No. No gap shows under the 2 other choices tried."),
        (NO_OVERLAP | {"models": [WITH]}, None),
        ({"models": []}, None),
    ],
    "Do a few jurors drive it?": [
        ({"recoded": 31}, "Changing the outcome for 31 jurors, chosen to do the most harm, would undo it."),
        ({"recoded": 1}, "Changing the outcome for 1 juror, chosen to do the most harm, would undo it."),
        ({"recoded": 0}, None),
        (NULL | {"recoded": 3}, None),
    ],
    "Does one trial drive it?": [
        ({"clusters": 12, "without_a_cluster": (True, 12)}, "No. It stands without any one of the 12."),
        ({"clusters": 12, "without_a_cluster": (False, 12)}, "Yes. It fails once one particular trial is left out."),
        ({"clusters": 90, "without_a_cluster": (True, 12)}, "Not one of the 12 that were tested."),
        (NULL | {"clusters": 12, "without_a_cluster": (False, 12)}, None),
        ({"clusters": 12}, None),
    ],
    "Could the incomplete records change it?": [
        ({"imputed": (40, (2, 3, 4.5), 0.001)}, f"It stands {FILLED} Unlikely values were not tested."),
        ({"imputed": (40, (1.1, 2, 3.6), 0.03)}, f"Yes. The evidence is weaker {FILLED}"),
        (LOST_IF_IMPUTED, f"Yes. The evidence is weaker {FILLED}"),
        (ONLY_IF_IMPUTED, f"Yes. A gap shows {FILLED}"),
        (NULL | LOST_IF_IMPUTED, f"There is still no finding {FILLED}"),
        (NO_OVERLAP | LOST_IF_IMPUTED, None),
        ({}, None),
    ],
    "Could those of unknown group change it?": [
        ({"unknown": (30, 0)}, "No. It stands with all 30 counted against it."),
        (
            {"unknown": (30, 0), "tipping_share": 0.37},
            "Yes, if about 37% of those 30 were added in the way least favourable to it.",
        ),
        ({"unknown": (30, 0), "tipping_share": 0.0}, "Yes. It fails with those 30 counted against it."),
        ({"unknown": (30, 0), "unknowns_placed": False}, "Yes. The 30 jurors could change it."),
        (NULL | {"unknown": (30, 0)}, "Yes. The 30 jurors could hide a gap."),
        (NO_OVERLAP | {"unknown": (30, 0)}, None),
    ],
    "Could those of unknown outcome change it?": [
        ({"unknown": (0, 8)}, "No. It stands with all 8 counted against it.")
    ],
    "Could those of unknown group or outcome change it?": [
        ({"unknown": (30, 8)}, "No. It stands with all 38 counted against it.")
    ],
    "Are they alike enough to compare?": [
        (NO_OVERLAP, "No. The other characteristics all but tell them apart."),
        (THIN_OVERLAP, "Only a small part of them. The comparison rests on those."),
        ({"overlap": (0.6, 400)}, None),
    ],
    "Does the calculation fit the records?": [
        (
            {"bands_missed": 3},
            "Not everywhere. It misses the count in 3 of 10 groups checked, where up to one in twenty would be chance.",
        ),
        ({"bands_missed": 0}, None),
    ],
}


@both_ways
@pytest.mark.parametrize(
    ("question", "case", "answer"),
    [
        pytest.param(question, *row, id=f"{question} {n}")
        for question, rows in ANSWERS.items()
        for n, row in enumerate(rows)
    ],
)
def test_each_answer_is_the_same_whichever_group_fares_worse(question, case, answer, mirrored):
    assert page(mirrored, **case).objections.get(question) == answer


def test_a_challenge_with_nothing_to_say_has_no_row():
    found = page(unknown=(0, 0), models=[], recoded=0, bands_missed=0)
    assert list(found.objections) == ["Could it be chance?", "Could something unrecorded explain it?"]
