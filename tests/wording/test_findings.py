"""An analysis's findings in full, from results made by hand."""

from itertools import permutations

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
    counties,
    expected,
    page,
)

from analysis.study.models import Safeguard


@pytest.mark.parametrize(
    ("case", "model"),
    [
        ({}, "The model's terms are “height” and “age”."),
        ({"controls": []}, "The model's one term is “height”."),
        ({"crossed_with": "age"}, "The model's terms are “height”, “age” and “height × age”."),
        ({"controls": list("abcdefgh")}, "The model has 9 variables."),
        (
            {"controls": [], "clusters": 12},
            "The model's one term is “height”. The jurors fall into 12 trials, which the model allows to differ.",
        ),
        (
            {"controls": [], "has_finding": False},
            "The model's one term is “height”. It has no focus variable, so it gives estimates but states no finding.",
        ),
    ],
)
def test_the_overview(case, model):
    counts = "This analysis has 700 jurors, of which 130 (18.6%) had the outcome “struck”."
    assert page(**case).text("main-overview") == f"{counts} {model}"


@both_ways
def test_a_whole_finding(mirrored):
    assert page(mirrored, rates=(36, 12), gap=(17, 31), ratio=(2, 3, 5)).text("main-findings") == expected(
        "Tall jurors were struck [more|less] often than Short jurors. The evidence is clear. Adjusted for 1 other "
        "variable, the estimated rate is [36|12].0% for Tall jurors and [12|36].0% for Short jurors. The difference is "
        "[|−]24.0 percentage points (95% interval [17.0 to 31.0|−31.0 to −17.0]), and the ratio of the rates is "
        "[3.00 (2.00 to 5.00)|0.333 (0.200 to 0.500)]. The odds ratio is [4.00 (2.50 to 6.40)|0.250 (0.156 to 0.400)]. "
        "The adjusted test gives p < 0.001. The raw counts are [80 of 200 and 50 of 500|50 of 500 and 80 of 200].",
        mirrored,
    )


@both_ways
def test_groups_that_cannot_be_compared_get_only_their_counts(mirrored):
    assert page(mirrored, **NO_OVERLAP).text("main-findings") == expected(
        "Tall jurors and Short jurors cannot be compared: they differ too much in other ways. "
        "The raw counts are [80 of 200 and 50 of 500|50 of 500 and 80 of 200].",
        mirrored,
    )


STATED = "The model as stated shows a clear gap."
LOST = f"Nor do they rule that out. {STATED}"
COMPLETE = "The figures below are for complete cases."
BACK = "once the 40 jurors with a missing control are brought back: the odds ratio is then"
ONE_BACK = "once the 1 juror with a missing control is brought back: the risk ratio is then"
WIDE, FIRM = "[1.60 (0.800 to 4.00)|0.625 (0.250 to 1.25)]", "[2.00 (1.25 to 4.00)|0.500 (0.250 to 0.800)]"
WHICH = f"Which is right depends on why those values are missing. {COMPLETE}"
VARIES = "The gap varies by “county”"
NORTH, SOUTH = "[5.00 (2.50 to 10.0)|0.200 (0.100 to 0.400)]", "[1.25 (0.625 to 2.50)|0.800 (0.400 to 1.60)]"
THERE = "There the rate is [lower|higher]"
COUNTED = counties(higher=["North"]) | {"South": ((0.2, 0.4, 0.8), 0.01, (4, 40), (20, 90))}


@both_ways
@pytest.mark.parametrize(
    ("case", "words"),
    [
        (MODEST, ""),
        (NULL, "Nor do they rule that out."),
        (
            HELD_BY_PRIOR,
            "Nor do they rule that out. The cases alone would show a gap, but the prior is skeptical enough to hold "
            "it back.",
        ),
        (
            THIN_OVERLAP,
            "The evidence is clear. Only a small part of the cases are alike on the other variables. The comparison "
            "rests on those, and the rates below extrapolate from them.",
        ),
        ({"overlap": (0.6, 400)}, "The evidence is clear."),
        (LOST_IF_IMPUTED, f"{LOST} The gap is not established {BACK} {WIDE}, with p = 0.20. {COMPLETE}"),
        (
            {"imputed": (1, (1.25, 2, 4.0), 0.03), "contrast": "risk_ratio", "multiplicity": (3, 0.003)},
            f"{STATED} The gap is only modest {ONE_BACK} {FIRM}, with p = 0.030 after allowing for the other "
            f"comparisons. {COMPLETE}",
        ),
        (ONLY_IF_IMPUTED, f"Nor do they rule that out. A gap does show {BACK} {FIRM}. {WHICH}"),
        (
            NULL | {"imputed": (1, (1.25, 2, 4.0), 0.03), "contrast": "risk_ratio"},
            f"Nor do they rule that out. A gap does show {ONE_BACK} {FIRM}. {WHICH}",
        ),
        (
            {"exact_p": 0.03, "exact_test": "fisher"},
            f"{STATED} The gap is only modest by Fisher's exact test (p = 0.030).",
        ),
        (
            {"exact_p": 0.2},
            f"{LOST} The gap is not established by a test that stays true when a few cases carry it (p = 0.20).",
        ),
        (
            {"exact_p": 0.001, "exact_agrees": False},
            f"{LOST} The gap is not established, because a test that pools all the cases leans the other way.",
        ),
        ({"multiplicity": (6, 0.03)}, f"{STATED} The gap is only modest once it is counted as one of 6 comparisons."),
        (
            {"multiplicity": (15, 0.06)},
            f"{LOST} The gap is not established once it is counted as one of 15 comparisons.",
        ),
        (
            MODEST | {"by_county": counties(higher=["North"], level=["South"])},
            f"{VARIES}: the odds ratio runs from [1.25 (0.625 to 2.50)|0.200 (0.100 to 0.400)] where that is "
            "[South|North] "
            "to [5.00 (2.50 to 10.0)|0.800 (0.400 to 1.60)] where it is [North|South].",
        ),
        (
            MODEST | {"by_county": COUNTED},
            f"{VARIES}, and reverses where that is South ([4 of 40|20 of 90] for Tall jurors; [20 of 90|4 of 40] for "
            f"Short jurors). {THERE} for Tall jurors.",
        ),
        (
            MODEST | {"by_county": counties(higher="A", lower="BCDEFGHIJK")},
            f"{VARIES}, and reverses where that is B, C, D, E, F, G, H and I, and 2 more. {THERE} for Tall jurors.",
        ),
        (
            NULL | {"by_county": counties(higher="A", lower="BC")},
            f"{VARIES}, and reverses where that is A. There the rate is [higher|lower] for Tall jurors, and it is "
            "[lower|higher] where that is B or C.",
        ),
        (
            NUMBER | MODEST | {"by_county": counties(higher="A", lower="B")},
            f"{VARIES}, and reverses where that is B. {THERE} after the rise.",
        ),
        (MODEST | {"by_county": COUNTED, "variation_p": 0.02}, ""),
    ],
)
def test_what_stands_between_the_headline_and_the_figures(case, words, mirrored):
    found = page(mirrored, **case | {"controls": ["county"]})
    between = found.text("main-findings").removeprefix(found.text("headline")).partition("Adjusted for")[0]
    assert between.strip() == expected(words, mirrored)


RATES = "the estimated rate is [35|12].0% for Tall jurors and [12|35].0% for"
RAISED = "the estimated rate is [12|35].0% for the jurors as they are, and [35|12].0% with each raised by 10"
ODDS = "[4.00 (2.50 to 6.40)|0.250 (0.156 to 0.400)]"
TWO_ODDS = {"controls": ["county"], "odds": {"North": (2.5, 5, 10), "South": (0.625, 1.25, 2.5)}}
NO_FINITE = "depends on the prior, because the data alone give no finite estimate."


@both_ways
@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"controls": []}, f"With no adjustment for other variables, {RATES} Short jurors."),
        ({"controls": ["age", "sex"], "against_rest": True}, f"Adjusted for 2 other variables, {RATES} other jurors."),
        (NUMBER, f"{RAISED}. The difference"),
        (NUMBER | {"capped": True}, f"{RAISED}, though not past the highest value recorded."),
        ({"rates": (35.06, 12.04)}, "The difference is about [|−]23.0 percentage points"),
        ({"ratio": (2, 4, 8)}, "and the ratio of the rates has the interval [2.00 to 8.00|0.125 to 0.500]."),
        ({"clusters": 12}, f"The odds ratio for a typical trial is {ODDS}."),
        (
            {"controls": ["county"], "odds": {"North": (2.5, 5, 10)}},
            f"The odds ratio is {NORTH}, where county is North.",
        ),
        (TWO_ODDS, f"The odds ratio is {NORTH} where county is North, and {SOUTH} where county is South."),
        ({"odds": dict.fromkeys("ABCD", (2, 4, 8)), "ratio": (2, 2.9, 4)}, "[4.00|0.500]). The adjusted test"),
        ({"odds_rest_on_prior": True}, f"{ODDS}. The size of the odds ratio {NO_FINITE}"),
        (TWO_ODDS | {"odds_rest_on_prior": True}, f"South. At least one of the odds ratios {NO_FINITE}"),
        (
            {"at_exact_limit": True},
            "Where all of a group's cases had one outcome, the intervals of the rates are widened to its exact limit.",
        ),
        (MODEST, "The adjusted test gives p = 0.024."),
        ({"p": None}, f"{ODDS}. The raw counts"),
    ],
)
def test_the_figures(case, words, mirrored):
    assert expected(words, mirrored) in page(mirrored, **case).text("main-findings")


@both_ways
@pytest.mark.parametrize(
    ("case", "comment"),
    [
        (NULL, " That raw gap is not established once the other variables are taken into account."),
        (NULL | {"controls": []}, ""),
        (HELD_BY_PRIOR, ""),
        ({"exact_p": 0.2}, ""),
        ({}, " They point the other way: the direction reverses with adjustment."),
    ],
)
def test_raw_counts_that_differ_from_the_finding(case, comment, mirrored):
    found = page(mirrored, **case | {"counts": ((20, 200), (150, 500))}).text("main-findings")
    assert found.partition("The raw counts are ")[2] == expected(
        f"[20 of 200 and 150 of 500|150 of 500 and 20 of 200].{comment}", mirrored
    )


@both_ways
def test_raw_counts_within_chance_get_no_comment(mirrored):
    ending = "The raw counts are [28 of 200 and 60 of 500|60 of 500 and 28 of 200]."
    assert page(mirrored, **NULL).text("main-findings").endswith(expected(ending, mirrored))


def test_each_of_several_findings_is_headed_by_its_comparison():
    first, second = page(also=[{"focus": "age", "groups": None}]).paragraphs("main-findings")
    assert first.startswith("height: Tall against Short. Tall jurors were struck")
    assert second.startswith("age: a rise of 10. Jurors were struck")


@pytest.mark.parametrize(
    ("comparisons", "in_full", "rest"),
    [
        ([NULL] * 4, 0, "None of the 4 comparisons establishes a difference, nor rules one out."),
        ([NULL, {}, NULL, NULL], 1, "No difference is established in the other 3 comparisons."),
        ([{}] * 13 + [NULL] * 2, 12, "Of the other 3 comparisons, 1 establishes a difference."),
        ([{}] * 14 + [NULL], 12, "Of the other 3 comparisons, 2 establish a difference."),
    ],
)
def test_among_many_comparisons_the_rest_are_counted(comparisons, in_full, rest):
    first, *also = (one | {"groups": pair} for one, pair in zip(comparisons, permutations("ABCDE", 2), strict=False))
    assert page(also=also, **first).paragraphs("main-findings")[in_full:] == [f"height. {rest}"]


def test_every_waived_safeguard_is_named():
    assert page(waived=list(Safeguard)).paragraphs("main-findings")[1:] == [
        "Safeguards waived. The study turns off these safeguards against a false finding: wider priors for the "
        "controls, curves in numbers, controls that act together, each cluster's mix of cases, gaps that vary between "
        "clusters, the search for clusters that it does not name, "
        "a rise within the number's range, bringing back incomplete cases, the exact test, the correction "
        "for several comparisons and the check that the groups overlap."
    ]


def test_results_from_before_the_safeguards_do_not_say_that_the_study_waived_them():
    found = page(migrated_from=1, waived=list(Safeguard))
    words = (
        "An earlier rule. These results were made before the safeguards existed, so their verdicts trust the model "
        "as stated."
    )
    assert found.paragraphs("main-findings")[1:] == found.paragraphs("waived") == [words]
