"""The first page's sentences, from results made by hand."""

import pytest
from by_hand import (
    HELD_BY_PRIOR,
    LOST_IF_IMPUTED,
    MODEST,
    NO_OVERLAP,
    NULL,
    NUMBER,
    ONLY_IF_IMPUTED,
    OPPOSITE,
    both_ways,
    counties,
    expected,
    page,
)

OFTEN = "Tall jurors were struck [more|less] often than Short jurors"
EITHER = "Tall jurors were struck more or less often than Short jurors"
RAW_OPPOSES = {"counts": ((20, 200), (150, 500))}
VARIES = {"controls": ["county"], "by_county": counties(higher=["North"], level=["South"])}


@both_ways
@pytest.mark.parametrize(
    ("case", "headline"),
    [
        ({}, f"{OFTEN}."),
        (MODEST, f"{OFTEN}, though the evidence is modest."),
        ({"exact_p": 0.03}, f"{OFTEN}, though the evidence is modest."),
        (RAW_OPPOSES, f"Allowing for age, {OFTEN}."),
        ({"counts": ((40, 200), (100, 500))}, f"Allowing for age, {OFTEN}."),
        (VARIES, f"On average, {OFTEN}."),
        (VARIES | {"variation_p": 0.02}, f"{OFTEN}."),
        (VARIES | RAW_OPPOSES, f"Allowing for county, on average, {OFTEN}."),
        ({"against_rest": True}, "Tall jurors were struck [more|less] often than other jurors."),
        (NULL, f"These records do not establish that {EITHER}."),
        (NULL | VARIES, f"These records do not establish that, on average, {EITHER}."),
        (
            NULL | RAW_OPPOSES,
            f"These records do not establish that {EITHER}, once other characteristics are allowed for.",
        ),
        ({"exact_p": 0.2, "controls": []}, f"These records do not establish that {EITHER}."),
        (NO_OVERLAP, "Tall jurors and Short jurors cannot be compared: they differ too much in other ways."),
        (NUMBER, "Jurors were struck [more|less] often where age was higher."),
        (
            NUMBER | NULL,
            "These records do not establish that jurors were struck more or less often where age was higher.",
        ),
        (NUMBER | NO_OVERLAP, "Age is too closely tied to the other characteristics to be judged apart from them."),
    ],
)
def test_the_headline(case, headline, mirrored):
    assert page(mirrored, **case).text("headline") == expected(headline, mirrored)


YES_NO = {"groups": ("yes", "no")}


@both_ways
@pytest.mark.parametrize(
    ("height", "case", "first", "second"),
    [
        ({"describe": {"tall": "the tall", "Short": "the short"}}, {}, "The tall", "the short"),
        ({"label": "Race"}, {}, "Tall jurors", "Short jurors"),
        ({"label": "Juror’s sex"}, {}, "Tall jurors", "Short jurors"),
        ({"label": "Race"}, {"groups": ("1", "2")}, "Jurors whose race is 1", "jurors where it is 2"),
        ({"label": "Race"}, {"unit": "case"}, "Cases whose race is Tall", "cases where it is Short"),
        ({"label": "Victim's build"}, {}, "Jurors where the victim's build is Tall", "jurors where it is Short"),
        ({"label": "HGT"}, {}, "Jurors whose “HGT” is “Tall”", "jurors where it is “Short”"),
        (
            {"label": "HGT"},
            {"groups": ("Tall", "It is unclear")},
            "Jurors whose “HGT” is “Tall”",
            "jurors whose “HGT” is “It is unclear”",
        ),
        ({"label": "Hat", "type": "binary"}, YES_NO, "Jurors with “Hat”", "jurors without “Hat”"),
        ({"describe": "giants", "type": "binary"}, YES_NO, "Giants", "other jurors"),
    ],
)
def test_the_groups_names(height, case, first, second, mirrored):
    headline = f"{first} were struck [more|less] often than {second}."
    assert page(mirrored, height=height, **case).text("headline") == expected(headline, mirrored)


@pytest.mark.parametrize(
    ("event", "name"),
    [
        (["2"], "2"),
        (["2", "3", None], "2, 3 or blank"),
        ([{"not": ["0", "9"]}], "other than 0 and 9"),
        (["Life", {"at_least": "120"}], "Life or at least 120"),
        ([{"at_least": "-2", "at_most": "5"}], "from −2 to 5"),
        ([{"above": "0", "at_most": "5"}], "above 0 and at most 5"),
        ([{"at_least": "0", "below": "5"}], "at least 0 and below 5"),
        ([{"below": "5"}], "below 5"),
        (
            [{"dates": True, "at_least": "2001-02-03", "below": "2004-05-06"}],
            "on or after 2001-02-03 and before 2004-05-06",
        ),
        (
            [{"dates": True, "above": "2001-02-03", "at_most": "2004-05-06"}],
            "after 2001-02-03 and on or before 2004-05-06",
        ),
        ([], None),
    ],
)
def test_an_outcome_with_no_label_is_named_by_its_values(event, name):
    outcome = f"y: {name}" if name else "y"
    assert (
        page(outcome=None, event=event).text("headline")
        == f"Tall jurors had the outcome “{outcome}” more often than Short jurors."
    )


ONE_OUTCOME = "With one outcome for all, these records can show no disparity."
NO_FOCUS = "This analysis singles out no groups to compare, so it gives estimates but states no finding."


@pytest.mark.parametrize(
    ("total", "headline", "lead"),
    [
        ((0, 700), "None of the 700 jurors was struck.", ONE_OUTCOME),
        ((700, 700), "All 700 jurors were struck.", ONE_OUTCOME),
        ((1, 1_000), "Of 1,000 jurors, 1 was struck (0.1%).", NO_FOCUS),
        ((175, 700), "Of 700 jurors, 175 were struck (25.0%).", NO_FOCUS),
    ],
)
def test_a_page_with_no_finding(total, headline, lead):
    found = page(has_finding=False, total=total, waived=["curves"])
    assert (found.text("headline"), found.text("lead")) == (headline, lead)
    assert (found.objections, found.figure, found.text("waived")) == ({}, None, "")


@both_ways
@pytest.mark.parametrize(
    ("case", "counts"),
    [
        (
            {},
            "Of [200|500] Tall jurors, [80|50] were struck ([40|10].0%). Of [500|200] Short jurors, [50|80] were "
            "([10|40].0%).",
        ),
        (
            {"counts": ((1, 4), (0, 2_000))},
            "Of [4|2,000] Tall jurors, [1|none] was struck[ (25.0%)|]. Of [2,000|4] Short jurors, [none|1] "
            "was[| (25.0%)].",
        ),
        (
            {"counts": ((1, 1), (3, 30))},
            "[Among Tall jurors, 1 of 1 was struck (100.0%)|Of 30 Tall jurors, 3 were struck (10.0%)]. "
            "[Of 30 Short jurors, 3 were (10.0%)|Among Short jurors, 1 of 1 was (100.0%)].",
        ),
        (
            {"outcome": None},
            "Of [200|500] Tall jurors, [80|50] had the outcome “y: 1” ([40|10].0%). Of [500|200] Short jurors, "
            "[50|80] did ([10|40].0%).",
        ),
        (NUMBER, "Of 700 jurors, 130 were struck (18.6%)."),
    ],
)
def test_the_lead_opens_with_the_observed_counts(case, counts, mirrored):
    assert page(mirrored, **case).text("lead").partition(" Allowing for")[0] == expected(counts, mirrored)


def after_the_counts(found):
    return found.text("lead").rpartition("%). ")[2]


RATES = "the rates are [35|12].0% and [12|35].0%"
GAP = "a gap of 23.0 points, and very likely between 16 and 30."
REVERSES = "The gap reverses with county. The rate for Tall jurors is the [higher|lower] where that is"
CLEAR_GAP = f"Allowing for age, {RATES}: {GAP} The evidence is clear."
MODEST_GAP = f"Allowing for age, {RATES}: {GAP} The evidence is modest."
LOST_GAP = f"Allowing for age, {RATES}. Any average gap is very likely under 30 points. A smaller one is not ruled out."
NULL_RATES = "Allowing for age, the rates are [14|12].0% and [12|14].0%."
BOUND = "average gap is very likely under 8 points. A smaller one is not ruled out."
RISE = "rise of 10 in age goes with a change in the rate from [12|35].0% to [35|12].0%"


@both_ways
@pytest.mark.parametrize(
    ("case", "lead"),
    [
        ({}, CLEAR_GAP),
        (
            MODEST,
            f"Allowing for age, {RATES}: a gap of 23.0 points, and very likely between 3 and 43. The evidence is "
            "modest.",
        ),
        (
            {"rates": (35.06, 12.04)},
            "Allowing for age, the rates are [35.1|12.0]% and [12.0|35.1]%: a gap of about 23.0 points, and very "
            "likely between 16 and 30. The evidence is clear.",
        ),
        (
            {"controls": []},
            f"A cautious estimate puts the underlying rates at [35|12].0% and [12|35].0%: {GAP} The evidence is clear.",
        ),
        (RAW_OPPOSES, f"{CLEAR_GAP} The observed counts point the other way, because the groups differ."),
        (NUMBER, f"Allowing for income, a {RISE}: {GAP} The evidence is clear."),
        (NUMBER | {"controls": []}, f"A {RISE}: {GAP} The evidence is clear."),
        (NULL, f"{NULL_RATES} Any {BOUND}"),
        (NULL | RAW_OPPOSES, f"{NULL_RATES} Any {BOUND}"),
        (NO_OVERLAP, "Too few jurors are otherwise alike for any gap to be measured."),
        (
            HELD_BY_PRIOR,
            "Allowing for age, the rates are [19|18].0% and [18|19].0%. The records alone would show a gap, but the "
            "study starts from a doubt strong enough to hold it back.",
        ),
        (
            ONLY_IF_IMPUTED,
            f"{NULL_RATES} Among those counted, any {BOUND} A gap does show once the jurors with incomplete records "
            "are brought back, with the [higher|lower] rate for Tall jurors.",
        ),
        (
            LOST_IF_IMPUTED,
            LOST_GAP.replace("Any", "Among those counted, any")
            + " The gap is not established once the jurors with incomplete records are brought back.",
        ),
        (
            {"imputed": (40, (1.1, 2.0, 3.6), 0.03)},
            f"{MODEST_GAP} The gap is only modest once the jurors with incomplete records are brought back.",
        ),
        ({"imputed": (40, (2.0, 3.0, 4.5), 0.001), "exact_p": 0.001, "multiplicity": (3, 0.001)}, CLEAR_GAP),
        (
            {"exact_p": 0.03},
            f"{MODEST_GAP} The gap is only modest by a stricter test, which guards against small numbers.",
        ),
        (
            {"exact_p": 0.2},
            f"{LOST_GAP} The gap is not established by a stricter test, which guards against small numbers.",
        ),
        (
            {"multiplicity": (6, 0.03)},
            f"{MODEST_GAP} The gap is only modest once it is counted as one of 6 comparisons.",
        ),
        (
            {"multiplicity": (15, 0.06)},
            f"{LOST_GAP} The gap is not established once it is counted as one of 15 comparisons.",
        ),
        (VARIES, f"{CLEAR_GAP} The gap differs with county."),
        (VARIES | {"variation_p": 0.02}, CLEAR_GAP),
        (NULL | VARIES, f"{NULL_RATES} Any {BOUND} The gap differs with county."),
        (
            {"by_county": counties(higher="A", lower="BCD", level="E")},
            f"{CLEAR_GAP} {REVERSES} A, but the [lower|higher] where it is B, C or D.",
        ),
        (
            {"by_county": counties(higher="A", lower="BCDE")},
            f"{CLEAR_GAP} {REVERSES} A, but the [lower|higher] where it is B, C or D, among others.",
        ),
        (
            {"by_county": counties(higher=[20.0], lower=[62.5])},
            f"{CLEAR_GAP} {REVERSES} 20, but the [lower|higher] where it is 62.5.",
        ),
    ],
)
def test_the_lead_goes_on_to_the_gap_and_whatever_limits_it(case, lead, mirrored):
    if "by_county" in case:
        case, lead = case | {"controls": ["county"]}, lead.replace("for age", "for county")
    assert after_the_counts(page(mirrored, **case)) == expected(lead, mirrored)


@pytest.mark.parametrize(
    ("controls", "clusters", "allowing", "allowed"),
    [
        (["age"], None, "age", "Only age was allowed for."),
        (["age", "PRIORS"], None, "age and “PRIORS”", "Only age and “PRIORS” were allowed for."),
        (
            ["age", "Victim's race", "sex"],
            None,
            "3 other characteristics",
            "Only age, the victim's race and sex were allowed for.",
        ),
        (
            list("abcdefgh"),
            None,
            "8 other characteristics",
            "Only “a”, “b”, “c”, “d”, “e”, “f”, “g” and “h” were allowed for.",
        ),
        (
            list("abcdefghi"),
            None,
            "9 other characteristics",
            "Only 9 recorded characteristics were allowed for, among them “a”, “b”, “c” and “d”.",
        ),
        ([], 12, "differences between trials", "No other characteristic was allowed for."),
        (["age"], 12, "age and for differences between trials", "Only age was allowed for."),
        (["age", "sex"], 12, "age and sex, and for differences between trials", "Only age and sex were allowed for."),
    ],
)
def test_what_was_allowed_for(controls, clusters, allowing, allowed):
    found = page(controls=controls, clusters=clusters)
    trials = " The jurors come from 12 trials, and the rate and the gap may differ from one to another."
    assert after_the_counts(found).startswith(f"Allowing for {allowing}, the rates are")
    assert found.text("counted") == f"All 700 jurors in the file are counted. {allowed}{trials if clusters else ''}"


@both_ways
@pytest.mark.parametrize(
    ("case", "departure"),
    [
        ({"stated": (-3, 9)}, "establishes no gap. The gap appears"),
        ({"stated": (3, 43)}, "shows a modest gap. The evidence strengthens"),
        ({"stated": (-30, -16)}, "shows a clear gap the other way. The gap reverses"),
        (MODEST | {"stated": (16, 30)}, "shows a clear gap. The evidence weakens"),
        (NULL | {"stated": (16, 30)}, "shows a clear gap. The gap disappears"),
        (NULL | {"stated": (3, 43), "gap": (-0.5, 4.5)}, "shows a modest gap. The gap is no longer established"),
    ],
)
def test_a_verdict_that_is_not_the_stated_models_says_so(case, departure, mirrored):
    found = page(mirrored, moved_by=[("curve", ["age"])], **case)
    assert found.text("lead").endswith(f". A simpler calculation {departure} once “age” may act in a curve.")
    assert f". The model as stated {departure} once “age” may act in a curve. " in found.text("main-findings")


CURVES = [("curve", [name]) for name in "abcde"]
FOUR_CURVES = "“a” may act in a curve, “b” may act in a curve, “c” may act in a curve, and “d” may act in a curve"


@pytest.mark.parametrize(
    ("moved_by", "once"),
    [
        ([("wider_prior", ["a"], 2)], "no starting assumption holds back “a”"),
        ([("wider_prior", [], 2)], "no starting assumption holds back the intercept"),
        ([("step", ["a"], 17.5)], "“a” may act in a step at 17.5"),
        ([("combination", ["a", "b"])], "“a” and “b” may act together"),
        ([("like_cases", list("abcd"))], "jurors are compared only with others alike in “a”, “b”, “c” and “d”"),
        ([("like_cases", list("abcde"))], "jurors are compared only with others alike in 5 characteristics"),
        ([("like_cases_by_cluster", ["a"])], "jurors are compared only with others in their trial alike in “a”"),
        ([("like_scores", [])], "jurors are compared only with others whose controls add up to a like score"),
        ([("cluster_mean", ["a"])], "each trial's mix of “a” is allowed for"),
        ([("cluster_gap", ["height"])], "the slope of “height” may differ between trials"),
        ([("smaller_rise", ["a"], 2)], "the prior is on a rise of 2 in “a”"),
        (CURVES[:4], FOUR_CURVES),
        (CURVES, f"{FOUR_CURVES}, among other changes"),
        ([], "each trial's own gap is set aside"),
    ],
)
def test_each_addition_to_the_model_has_its_words(moved_by, once):
    found = page(stated=(-3, 9), moved_by=moved_by, controls=list("abcde"), clusters=12)
    assert found.text("lead").endswith(f"The gap appears once {once}.")


@both_ways
@pytest.mark.parametrize(
    ("case", "shown"),
    [
        (
            {},
            "Tall jurors, observed: [40|10].0%. Tall jurors, adjusted: [35|12].0%. "
            "Short jurors, observed: [10|40].0%. Short jurors, adjusted: [12|35].0%.",
        ),
        (
            {"controls": []},
            "Tall jurors, observed: [40|10].0%. Tall jurors, estimated: [35|12].0%. "
            "Short jurors, observed: [10|40].0%. Short jurors, estimated: [12|35].0%.",
        ),
        (NO_OVERLAP, "Tall jurors, observed: [40|10].0%. Short jurors, observed: [10|40].0%."),
        (NUMBER, "With age higher by 10, adjusted: [35|12].0%. Jurors as they are, adjusted: [12|35].0%."),
    ],
)
def test_the_figure_gives_each_rate_to_its_own_group(case, shown, mirrored):
    figure = page(mirrored, **case).figure
    assert figure.alt == expected(f"A chart of rates. {shown}", mirrored)
    assert all(line.value == f"{line.span[1]:.1%}" for line in figure.lines if line.span)
    assert figure.caption.startswith("How often jurors were struck. ")


ANOTHER = "Another analysis, “second”, of 700 jurors, allows for age."
MEDIUM = {"groups": ("Medium", "Short")}
MEDIUM_LINE = (
    "Medium jurors were struck [more|less] often than Short jurors. The adjusted rates are [35|12].0% and [12|35].0%."
)
AGREES = "It puts the gap at 23.0 points, in the same direction, and the evidence is clear."
CONTRADICTS = (
    "Tall jurors were struck [less|more] often than Short jurors. The adjusted rates are [11|29].0% and [29|11].0%."
)


@both_ways
@pytest.mark.parametrize(
    ("other", "line"),
    [
        ({}, f"{ANOTHER} {AGREES}"),
        (
            MODEST | {"controls": [], "total": (100, 1_200)},
            "Another analysis, “second”, of 1,200 jurors, makes no adjustment. It puts the gap at 23.0 points, in the "
            "same direction, and the evidence is modest.",
        ),
        (
            VARIES | {"crossed_with": "county"},
            "Another analysis, “second”, of 700 jurors, allows for county and lets the gap differ with county. It "
            "puts the gap at 23.0 points on average, in the same direction, and the evidence is clear.",
        ),
        (NULL, f"{ANOTHER} It establishes no gap."),
        (OPPOSITE, f"{ANOTHER} {CONTRADICTS}"),
        (NO_OVERLAP, f"{ANOTHER} Tall jurors and Short jurors cannot be compared: they differ too much in other ways."),
        (MEDIUM, f"{ANOTHER} {MEDIUM_LINE}"),
        (
            {"outcome": "excused", "controls": [], "left_out": [(50, {"follows": "main"})]},
            "Another analysis, “second”, of 700 jurors, makes no adjustment. Among those struck, Tall jurors were "
            "excused [more|less] often than Short jurors. The estimated rates are [35|12].0% and [12|35].0%. Only "
            "those struck are seen at this stage, and that selection alone can make a gap here, or hide one.",
        ),
    ],
)
def test_the_line_on_another_analysis(other, line, mirrored):
    assert page(mirrored, others={"second": other}).paragraphs("others") == [expected(line, mirrored)]


@both_ways
def test_a_gap_that_only_another_analysis_shows_is_given_with_its_direction(mirrored):
    found = page(mirrored, others={"second": OPPOSITE}, **NULL)
    assert found.paragraphs("others") == [expected(f"{ANOTHER} {CONTRADICTS}", mirrored)]


@both_ways
def test_a_contradiction_comes_first_and_then_the_main_analysis(mirrored):
    tiny = {"groups": ("Tiny", "Short")}
    found = page(mirrored, also=[MEDIUM], others={"agrees": {"also": [tiny]}, "differs": OPPOSITE})
    again = "This too is from that analysis. " + MEDIUM_LINE.replace("Medium", "Tiny")
    differs, agrees = (ANOTHER.replace("second", name) for name in ("differs", "agrees"))
    lines = f"{differs} {CONTRADICTS}", MEDIUM_LINE, f"{agrees} {AGREES}", again
    assert found.paragraphs("others") == [expected(line, mirrored) for line in lines]


@both_ways
def test_no_contradiction_is_cut_however_many_there_are_and_whichever_way_round(mirrored):
    others = {f"null {n}": NULL for n in range(4)} | {f"differs {n}": OPPOSITE for n in range(5)}
    lines = page(mirrored, others=others | {"turned": {"groups": ("Short", "Tall")}}).paragraphs("others")
    assert [line.split("”")[0].partition("“")[2] for line in lines[:-1]] == [*list(others)[4:], "turned"]
    assert lines[-1] == "The report gives 4 more comparisons, of which none establishes a gap."


@both_ways
def test_a_later_stage_that_leads_says_whom_it_covers_wherever_its_finding_stands(mirrored):
    found = page(mirrored, outcome="excused", left_out=[(50, {"follows": "first"})], others={"first": {}})
    assert found.text("headline").startswith("Among those struck, Tall jurors were excused")
    assert all("that selection alone can make a gap here" in found.text(name) for name in ("lead", "leading"))


@pytest.mark.parametrize(
    ("rest", "line"),
    [
        ([{}], "1 more comparison, which establishes a gap."),
        ([NULL], "1 more comparison, which establishes no gap."),
        ([NULL, NULL], "2 more comparisons, of which none establishes a gap."),
        ([NULL, MODEST, NULL], "3 more comparisons, of which 1 establishes a gap."),
        ([{}, NULL, MODEST], "3 more comparisons, of which 2 establish a gap."),
    ],
)
def test_comparisons_beyond_four_lines_are_counted(rest, line):
    others = {f"other{n}": one for n, one in enumerate([OPPOSITE] * 4 + rest)}
    assert page(others=others).paragraphs("others")[4:] == [f"The report gives {line}"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"kept": ["N", "S"]}, "The study leaves out 30 where county is not N or S."),
        ({"kept": [{"not": ["E", "W"]}]}, "The study leaves out 30 where county is E or W."),
    ],
)
def test_a_filter_says_what_it_leaves_out_and_not_what_it_keeps(step, words):
    found = page(left_out=[(30, {"column": "county"} | step)])
    assert found.text("counted") == f"Of 730 jurors in the file, 700 are counted. {words} Only age was allowed for."


@pytest.mark.parametrize(
    ("key", "trials", "whole"),
    [("trial_id", 1, "1 whole trial"), ("trial_id", 3, "3 whole trials"), ("batch", 3, "3 whole groups by “batch”")],
)
def test_cases_that_are_lost_in_whole_groups(key, trials, whole):
    found = page(left_out=[(100, {"lacks": "age", "key": key, "trials": trials})])
    assert found.text("counted") == (
        "Of 800 jurors in the file, 700 are counted. The other 100 (12.5%) are dropped for missing information: "
        f"they have no row in answers.csv, and all of those come from {whole}. Only age was allowed for."
    )


@pytest.mark.parametrize(
    ("case", "more"),
    [
        ({}, " They treat each juror as independent of the others."),
        ({"clusters": 12}, ""),
        ({"clusters": 12, "challenged": False}, " The usual objections were not tested."),
        ({"clusters": 12, "challenged": False, "has_finding": False}, ""),
    ],
)
def test_the_limits(case, more):
    always = (
        "These figures show how outcomes and characteristics went together. They do not show why any decision was made."
    )
    assert page(**case).text("limits") == always + more


def test_another_analysis_has_its_waivers_on_the_page_only_if_they_differ():
    others = {"same": {"waived": ["curves"]}, "none": {}, "looser": {"waived": ["curves", "exact_test"]}}
    assert page(waived=["curves"], others=others).paragraphs("waived") == [
        "Safeguards waived. The study turns off this safeguard against a false finding: curves in numbers.",
        "Safeguards waived. In analysis “looser”, the study turns off these safeguards against a false finding: "
        "curves in numbers and the exact test.",
    ]
