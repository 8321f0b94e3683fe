"""The first page of a study of shares, from results made by hand."""

import pytest
from by_hand import both_ways, expected, shares_page

NULL = {"count": (46, 200), "limits": (17.4, 29.5), "p": 0.57}
OVER = {"count": (80, 200), "limits": (33.2, 47.1)}
SHORT_OF = "jurors were [under|over]-represented, compared with the population"
BY_COUNTY = {"counties": {"North": NULL, "South": NULL}}
WEIGHTED = BY_COUNTY | {"own_populations": True}


@both_ways
@pytest.mark.parametrize(
    ("case", "headline"),
    [
        ({}, f"Tall {SHORT_OF}."),
        ({"p": 0.03}, f"Tall {SHORT_OF}, though the evidence is modest."),
        (NULL, "These records do not establish that Tall jurors were under- or over-represented."),
        (NULL | {"also": [{"group": "Short"}]}, f"Short {SHORT_OF}."),
    ],
)
def test_the_headline(case, headline, mirrored):
    assert shares_page(mirrored, **case).text("headline") == expected(headline, mirrored)


COUNTS = "Of 200 jurors, [20|180] were Tall jurors ([10|90].0%), against [25|75].0% of the population"
# The SD of the count is the root of 200 × 0.25 × 0.75, or 6.12.
DRAW = "A random draw would give about [50|150], so the count is 30 [short|over]: 4.9 standard deviations."
DISPARITY = "The absolute disparity is 15.0 points, and the comparative disparity [60|20].0%."
WHERE = f"{COUNTS} where they arose, with each “county” weighted by its jurors. {DRAW}"
LEFT_OUT = f"so the people there are left out of the comparison. {DISPARITY} The evidence is clear."


@both_ways
@pytest.mark.parametrize(
    ("case", "lead"),
    [
        ({}, f"{COUNTS}. {DRAW} {DISPARITY} The evidence is clear."),
        (
            {"p": 0.03, "heads": 4_000},
            f"{COUNTS}. {DRAW} {DISPARITY} That is a rate of [5.00|45.0] for every 1,000 of them in the population. "
            "The evidence is modest.",
        ),
        (WEIGHTED, f"{WHERE} {DISPARITY} The evidence is clear."),
        (WEIGHTED | {"without_cases": list("ABCDE")}, f"{WHERE} No juror comes from A, B, C, D or E, {LEFT_OUT}"),
        (
            WEIGHTED | {"without_cases": list("ABCDEF")},
            f"{WHERE} No juror comes from A, B, C, D or E, among others, {LEFT_OUT}",
        ),
        (
            {"count": (50, 200), "limits": (19.2, 31.6), "p": 1},
            "Of 200 jurors, [50|150] were Tall jurors ([25|75].0%), against [25|75].0% of the population. That is "
            "just what a "
            "random draw would give. The absolute disparity is 0.0 points, and the comparative disparity 0.0%. Their "
            "underlying share is very likely between [19.2% and 31.6%|68.4% and 80.8%].",
        ),
    ],
)
def test_the_lead(case, lead, mirrored):
    assert shares_page(mirrored, **case).text("lead") == expected(lead, mirrored)


@pytest.mark.parametrize(
    ("cases", "opening"),
    [
        (0, "Tall jurors make up none of the 200 jurors (0.0%), against"),
        (1, "Tall jurors make up 1 of the 200 jurors (0.5%), against"),
        (2, "Of 200 jurors, 2 were Tall jurors (1.0%), against"),
    ],
)
def test_a_group_with_hardly_a_case(cases, opening):
    assert shares_page(count=(cases, 200), limits=(0, 3)).text("lead").startswith(opening)


@both_ways
@pytest.mark.parametrize(("case", "weighted"), [({}, ""), (WEIGHTED, " so weighted")])
def test_the_other_groups_follow_firmest_first(case, weighted, mirrored):
    found = shares_page(mirrored, also=[NULL | {"group": "Medium"}, OVER | {"group": "Short", "p": 0.03}], **case)
    lines = (
        "Short jurors were [over|under]-represented, compared with the population, though the evidence is modest. "
        f"They make up [40|60].0% of the jurors, and [25|75].0% of the population{weighted}.",
        "These records do not establish that Medium jurors were under- or over-represented. "
        f"They make up [23|77].0% of the jurors, and [25|75].0% of the population{weighted}.",
    )
    assert found.paragraphs("others") == [expected(line, mirrored) for line in lines]


@both_ways
def test_the_second_of_two_groups_is_in_the_figure_and_gets_no_line(mirrored):
    found = shares_page(
        mirrored, also=[{"group": "Short", "count": (180, 200), "limits": (85, 93.8), "population": 75}]
    )
    assert found.paragraphs("others") == []
    assert found.figure.alt == expected(
        "A chart of shares. Tall jurors, in the population: [25|75].0%. Tall jurors, among the jurors: [10|90].0%. "
        "Short jurors, in the population: [75|25].0%. Short jurors, among the jurors: [90|10].0%.",
        mirrored,
    )


BENCHMARK = "The answer is only as good as that benchmark."
APART = "Taken apart by county, into 3 parts,"
SHOWN = f"{APART} they are shown to be"


def three(*each):
    return {"counties": dict(zip("ABC", each, strict=True))}


@both_ways
@pytest.mark.parametrize(
    ("question", "case", "answer"),
    [
        ("Could it be chance?", {}, "Unlikely: p = 0.00020, by an exact test."),
        ("Could it be chance?", {"p": 0.03}, "Possibly, but probably not: p = 0.030, by an exact test."),
        ("Could it be chance?", NULL, "Yes: p = 0.57, by an exact test."),
        # The limit that matters is the one nearer the population's share.
        (
            "Is it the right population?",
            {},
            f"{BENCHMARK} For chance to explain it, the group's share of those eligible would have to be about "
            "[15.0% or less|85.0% or more].",
        ),
        ("Is it the right population?", NULL, BENCHMARK),
        (
            "Could those of unknown group change it?",
            {"unknown": 4, "holds_with_unknowns": True},
            "No. It stands with all 4 counted against it.",
        ),
        (
            "Could those of unknown group change it?",
            {"unknown": 60, "holds_with_unknowns": False},
            "Yes. The 60 could undo it.",
        ),
        ("Could those of unknown group change it?", NULL | {"unknown": 60}, "Yes. The 60 could hide a disparity."),
        ("Could those of unknown group change it?", {}, None),
        (
            "Could those of unknown group or county change it?",
            WEIGHTED | {"unknown": 60, "holds_with_unknowns": False},
            "Yes. The 60 could undo it.",
        ),
        ("Does it hold throughout?", three({}, {}, NULL), f"{SHOWN} [under|over]-represented in 2."),
        (
            "Does it hold throughout?",
            three({}, OVER, {}),
            f"{SHOWN} [under|over]-represented in 2, and the reverse in 1.",
        ),
        ("Does it hold throughout?", three(NULL, OVER, NULL), f"{SHOWN} [over|under]-represented in 1."),
        (
            "Does it hold throughout?",
            three(NULL, NULL, NULL) | {"unplaced": 9},
            f"{APART} the records establish no disparity in any one. That leaves out 9 jurors for which it is unknown.",
        ),
        ("Does it hold throughout?", {}, None),
    ],
)
def test_each_objection(question, case, answer, mirrored):
    assert shares_page(mirrored, **case).objections.get(question) == (answer and expected(answer, mirrored))
