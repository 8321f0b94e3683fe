"""Missing codes among numbers and dates, and blanks that would pick a side."""

import numpy as np
import pandas as pd
import pytest
from support import cases_of
from tallies import refused, table, tally, tally_of

from analysis.cases.audit.codes import LOOKS_MISSING, likely_codes

RNG = np.random.default_rng(0)
AGES, PRIORS, GRADES = RNG.integers(16, 70, 200), RNG.poisson(1.5, 200), RNG.integers(1, 6, 200)
BONDS = RNG.lognormal(8, 1.5, 200).round(-2)


def codes_in(*columns):
    numbers = np.concatenate(columns).astype(float)
    return sorted(set(numbers[likely_codes(numbers, np.ones(len(numbers)), slips=True)]))


@pytest.mark.parametrize(
    ("column", "codes"),
    [
        *((AGES, codes) for codes in ([999], [99], [-1], [-9, -8], [0], [998, 999], [888], [-2], [200], [-1, 9999])),
        *((PRIORS, codes) for codes in ([-1], [98, 99], [-99], [77], [999.9])),
        *((GRADES, codes) for codes in ([9], [8, 9], [96])),
        (BONDS, [-1]),
        ([*AGES, 88, 101], [99]),
        (GRADES % 3, [-1]),
        (BONDS, [9_999_999]),
        (RNG.normal(size=200), [-999]),
        (RNG.integers(2015, 2021, 200), [0]),
    ],
)
def test_a_code_stands_outside_the_rest(column, codes):
    assert codes_in(column, np.repeat(codes, 6)) == codes


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.gamma(2, 8, size).round() + 18,
        lambda rng, size: rng.integers(18, 100, 5 * size),
        lambda rng, size: rng.poisson(2, size),
        lambda rng, size: rng.negative_binomial(1, 0.15, size),
        lambda rng, size: rng.lognormal(8, 2, size).round(-2),
        lambda rng, size: rng.choice([0, 6, 12, 24, 60, 120, 470], size),
        lambda rng, size: rng.integers(-2, 3, size),
        lambda rng, size: rng.normal(0, 30, size).round(),
    ],
)
def test_honest_columns_seldom_have_one(draw):
    assert sum(bool(codes_in(draw(np.random.default_rng(seed), 30 + 5 * seed))) for seed in range(200)) <= 4


def test_words_for_missing():
    missing = ["unknown/missing", "dk/refused", "9 - not stated", "race unknown", "unknown race", "other/unknown"]
    assert all(map(LOOKS_MISSING.fullmatch, missing))
    assert not any(map(LOOKS_MISSING.fullmatch, ["none", "missing person", "refused breath test", "drunk", "other"]))


BANDS = {"x": {"type": "category", "breaks": [18, 65]}}
USES = {
    "bands": {"variables": BANDS},
    "levels": {"variables": {"x": {"type": "category", "levels": {"Young": {"below": 30}, "Old": {"from": 30}}}}},
    "is": {"variables": {"x": {"type": "binary", "is": {"below": 18}}}},
    "event": {"outcome": {"column": "x", "event": {"from": 40}}},
    "keep": {"data": {"keep": {"x": {"not": {"from": 30, "to": 40}}}}},
    "any": {"data": {"derive": {"d": {"any": {"x": {"below": 18}}}}}, "variables": {"d": "binary"}},
    "first": {
        "data": {"derive": {"d": {"first": [{"column": "x"}]}}},
        "variables": {"d": BANDS["x"] | {"column": "d"}},
    },
}


@pytest.mark.parametrize("code", [999, -1, 0])
@pytest.mark.parametrize("use", USES)
def test_a_code_is_asked_about_wherever_it_would_be_placed(tmp_path, use, code):
    frame = pd.DataFrame({"group": ["A", "B"] * 105, "x": [*AGES, *[code] * 10], "y": [0, 0, 1] * 70})
    keys, column = dict(USES[use]), "d" if use == "first" else "x"
    data, text = keys.pop("data", {}), frame.to_csv(index=False)
    message = refused(tmp_path, text, data=data, **keys)
    assert f"line 202, column {column!r}: '{code}' looks like a missing code" in message
    without = cases_of(tmp_path, frame[:200].to_csv(index=False), data=data, **keys)
    missing = cases_of(tmp_path, text, data=data | {"missing_in": {column: code}}, **keys)
    assert missing.rows.tolist() == without.rows.tolist()
    assert len(cases_of(tmp_path, text, data=data | {"as_is": {column: code}}, **keys).rows) == len(without.rows) + 10


@pytest.mark.parametrize("slip", [-3, 1_975])
def test_one_impossible_age_is_put_in_no_band(tmp_path, slip):
    text = pd.DataFrame({"x": [slip, *AGES], "y": [0, 0, 1] * 67}).to_csv(index=False)
    assert f"line 2, column 'x': '{slip}' looks like" in refused(tmp_path, text, BANDS)


def test_a_code_that_cannot_change_a_count_is_not_asked_about(tmp_path):
    text = table("group,x,y", *(f"{'AB'[n % 2]},{20 + n},{n % 3 % 2}" for n in range(20)), ("A,-1,1", 3))
    cases = cases_of(tmp_path, text, BANDS, data={"keep": {"x": {"from": 18}}})
    assert (len(cases.rows), cases.flow[1].unknown) == (20, 3)


@pytest.mark.parametrize(
    ("rule", "code", "asked"), [("highest", 999, True), ("lowest", 999, False), ("lowest", -1, True)]
)
def test_a_code_does_not_choose_a_row(tmp_path, rule, code, asked):
    rows = [f"{n},{'AB'[n % 2]},{rank},{y}" for n in range(1, 11) for rank, y in ((1 + n % 4, 1), (code, 0))]
    text, data = table("k,group,rank,y", *rows), {"id": "k", "take": {rule: "rank"}}
    if asked:
        assert f"'{code}' looks like a missing code" in refused(tmp_path, text, data=data)
        data["missing"] = code
    assert cases_of(tmp_path, text, data=data).events.all()


@pytest.mark.parametrize("day", ["1900-01-01", "9999-12-31", "1970-01-01"])
def test_a_placeholder_is_no_date(tmp_path, day):
    text = table("group,d,y", *(f"{'AB'[n % 2]},2020-03-{n + 1:02},{n % 2}" for n in range(20)), (f"A,{day},1", 3))
    data = {"derive": {"x": {"year": "d"}}}
    assert f"'{day}' looks like a missing code" in refused(tmp_path, text, {"x": "number"}, data=data)


@pytest.mark.parametrize("outcome", [{"event": {"not": "Fine"}}, {"event": "Jail", "non_event": {"not": "Jail"}}])
def test_an_unknown_outcome_is_on_neither_side(tmp_path, outcome):
    text, outcome = table("group,y", "A,Jail", "B,Fine", "B,Unknown/Missing"), {"column": "y", **outcome}
    assert "'Unknown/Missing' looks like a missing code" in refused(tmp_path, text, outcome=outcome)
    assert len(cases_of(tmp_path, text, outcome=outcome | {"missing": "Unknown/Missing"}).rows) == 2


SLOTS = {f"f{n}": "Dog" for n in (1, 2, 3)}
FORMS = {
    "any": {"any": SLOTS},
    "first": {"first": [*({"when": {name: "Dog"}, "value": "yes"} for name in SLOTS), {"value": "no"}]},
}


@pytest.mark.parametrize("empty", ["", "NULL"])
@pytest.mark.parametrize("form", FORMS)
def test_empty_slots_do_not_drop_only_the_noes(tmp_path, form, empty):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.choice(["Dog", "Push", "Shout"], (200, 3)), columns=list(SLOTS))
    frame = frame.where(np.arange(3) < rng.integers(1, 4, (200, 1)), empty).assign(group=["A", "B"] * 100)
    text, outcome = frame.to_csv(index=False), {"column": "bitten", "event": "yes"}
    assert "Add `blanks: none`" in refused(tmp_path, text, outcome=outcome, data={"derive": {"bitten": FORMS[form]}})
    frame["y"] = frame.eq("Dog").any(axis=1)
    for blanks, known in (("none", frame), ("unknown", frame[frame.y | (frame.f3 != empty)])):
        data = {"derive": {"bitten": FORMS[form] | {"blanks": blanks}}}
        assert tally(cases_of(tmp_path, text, outcome=outcome, data=data)) == tally_of(known)


def test_a_slot_need_not_hold_the_word(tmp_path):
    data, outcome = {"derive": {"d": {"any": SLOTS, "blanks": "none"}}}, {"column": "d", "event": "yes"}
    cases = cases_of(tmp_path, table("group,f1,f2,f3", "A,Dog,Push,", "B,Push,,"), data=data, outcome=outcome)
    assert tally(cases) == {"A": (1, 1), "B": (0, 1)}


def test_many_blanks_among_yeses_and_noes_are_the_same_question(tmp_path):
    text = table("group,a,b", ("A,N,", 5), ("A,Y,", 20), ("B,Y,Y", 5), ("B,Y,N", 5))
    data, outcome = {"derive": {"both": {"all": {"a": "Y", "b": "Y"}}}}, {"column": "both", "event": "yes"}
    assert "with no value in 20 rows" in refused(tmp_path, text, data=data, outcome=outcome)
