"""Identifiers never merge different people."""

import numpy as np
import pandas as pd
import pytest
from support import cases_of
from tallies import refused, tally, tally_of
from writers import WRITERS

FIRST = {"id": "k", "take": "first"}
FOCUS = {"focus": "group"}


def people(identifiers, seed=0):
    rng, size = np.random.default_rng(seed), len(identifiers)
    return pd.DataFrame({"k": identifiers, "group": rng.choice(["A", "B"], size), "y": rng.integers(2, size=size)})


@pytest.mark.parametrize("code", ["0", "-1", "999999", "000-00-0000", "Unknown", "TBD", "Sealed", "CR-00000", "4242"])
@pytest.mark.parametrize("form", ["{}", "CR-{}"])
def test_a_placeholder_is_not_one_person(tmp_path, code, form):
    frame = people([*map(form.format, range(5_000, 5_040)), *[code] * 12])
    text = frame.to_csv(index=False)
    assert f"line 42, column 'k': {code!r} is shared by 12 rows" in refused(tmp_path, text, data=FIRST, main=FOCUS)
    for key, expected in (("missing_in", frame), ("as_is", frame[:41]), ("keep", frame[:40])):
        data = FIRST | {key: {"k": {"not": code} if key == "keep" else code}}
        assert tally(cases_of(tmp_path, text, data=data, main=FOCUS)) == tally_of(expected)


@pytest.mark.parametrize("code", ["0", "0000"])
def test_a_few_zeros_before_a_run_of_serial_numbers(tmp_path, code):
    assert "is shared by 3 rows" in refused(
        tmp_path, people([*range(1, 41), *[code] * 3]).to_csv(index=False), data=FIRST
    )


def test_serial_numbers_and_a_long_indictment_are_no_placeholders(tmp_path):
    frame = people(range(1_200))
    charges = frame.loc[[*frame.index, 0, 99, 999, 1_111, *[7] * 60]]
    assert tally(cases_of(tmp_path, charges.to_csv(index=False), data=FIRST, main=FOCUS)) == tally_of(frame)


def test_a_blank_part_matters_only_where_it_would_merge_rows(tmp_path):
    data, frame = {"id": ["k", "part"], "take": "first"}, people(range(20)).assign(part=["", "b"] * 10)
    assert tally(cases_of(tmp_path, frame.to_csv(index=False), data=data)) == tally_of(frame)
    frame = frame.assign(k="North", part=["", "", *range(18)])
    assert "column 'part': '' is shared by 2 rows" in refused(tmp_path, frame.to_csv(index=False), data=data)


@pytest.mark.parametrize(
    ("ending", "lose"),
    [
        ("dta", lambda n: np.float32(201_900_000 + n)),
        ("parquet", lambda n: np.float32(20_190_000 + n)),
        ("csv", lambda n: int(np.float32(201_900_000 + n))),
        ("csv", lambda n: int(float(2**60 + 100 * n))),
        ("csv", lambda n: (1_234_567_890_123_400 + n) // 10 * 10),
        ("sav", lambda n: float(2**60 + n)),
    ],
)
def test_lost_digits(tmp_path, ending, lose):
    frame = people([lose(n) for n in range(60)])
    WRITERS[ending](tmp_path / f"c.{ending}", [list(frame), *frame.to_numpy().tolist()])
    assert "has lost digits" in refused(tmp_path, None, file=f"c.{ending}", data=FIRST)


@pytest.mark.parametrize(("start", "step"), [(201_900_000, 1), (20_190_000, 100), (2**60, 7)])
def test_long_identifiers_that_are_whole(tmp_path, start, step):
    frame = people([start + step * n for n in range(30)])
    assert tally(cases_of(tmp_path, pd.concat([frame, frame]).to_csv(index=False), data=FIRST)) == tally_of(frame)


def test_capitals(tmp_path):
    def selected(frame, **data):
        return cases_of(tmp_path, frame.to_csv(index=False), data=FIRST | data, main=FOCUS)

    different = people([f"a{n}{letter}" for n in range(30) for letter in "qQ"])
    assert (tally(selected(different)), selected(different).flow[1].letter_case.merged) == (tally_of(different), False)
    assert tally(selected(different, id_case="ignored")) == tally_of(different[::2])
    once = people([f"cr-{n}" for n in range(30)])
    retyped = pd.concat([once, once.assign(k=once.k.str.upper())])
    assert (tally(selected(retyped)), selected(retyped).flow[1].letter_case.identifiers) == (tally_of(once), 30)
    assert tally(selected(retyped, id_case="matters")) == tally_of(retyped)
    with pytest.raises(ValueError, match="write `id_case: matters`"):
        selected(pd.concat([once, once.assign(k=once.k.str.replace("r", "R"))]))


def test_rows_of_one_case_that_differ_in_the_focus_are_pointed_out(tmp_path):
    frame = people([*range(30), *range(30)])
    conflict = cases_of(tmp_path, frame.to_csv(index=False), data=FIRST, main=FOCUS).flow[1].conflict
    assert conflict.cases == (frame.groupby("k").group.nunique() > 1).sum()


@pytest.mark.parametrize("ending", ["csv", "xlsx", "dta"])
@pytest.mark.parametrize("data", [{}, {"id": "k"}])
def test_one_person_under_two_identifiers_is_pointed_out(tmp_path, ending, data):
    frame = people(range(50)).assign(who=[f"Name {chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(50)])
    frame = pd.concat([frame, frame[3:5].assign(k=[50, 51])])
    WRITERS[ending](tmp_path / f"c.{ending}", [list(frame), *frame.to_numpy().tolist()])
    found = cases_of(tmp_path, None, file=f"c.{ending}", data=data).flow[0].lookalikes
    assert (found.identifier, found.column, found.rows) == ("k", "who", 2)


def test_people_who_share_a_day_by_chance_are_not(tmp_path):
    for seed in range(30):
        frame = people(range(100 + 20 * seed), seed)
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(
            np.random.default_rng(seed).integers(700, size=len(frame)), "D"
        )
        assert not cases_of(tmp_path, frame.assign(day=days).to_csv(index=False)).flow[0].lookalikes
