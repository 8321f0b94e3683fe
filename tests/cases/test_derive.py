"""New columns, and dates."""

import datetime
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases_of, csv_text
from tallies import refused, table, tally


def derived(folder, columns, how, kind="number", **data):
    """The new column's value in each row, or None."""
    size = len(next(iter(columns.values())))
    text = csv_text([[*columns, "row", "y"], *zip(*columns.values(), range(size), [0, 1] * size, strict=False)])
    cases = cases_of(folder, text, {"new": kind, "row": "number"}, data={"derive": {"new": how}, **data})
    one = cases.variables["new"]
    found = dict(zip(cases.variables["row"].values, one.values.tolist(), strict=True))
    return [None if row not in found else one.levels[found[row]] if one.levels else found[row] for row in range(size)]


def days(folder, cells, **data):
    return derived(folder, {"start": ["2019-03-01"] * len(cells), "end": cells}, {"days": ["start", "end"]}, **data)


@pytest.mark.parametrize(
    "written",
    [
        "2019-03-04",
        "2019/3/4",
        "20190304",
        "2019-03-04 23:59:59",
        "2019-03-04T23:10:00.5-05:00",
        "2019-03-04T10:00:00Z",
        "2019/03/04 10:00:00+00",
        "4 March 2019",
        "March 4th, 2019",
        "Mon, Mar. 4, 2019 at 3:15 p.m.",
        "Monday 4th of March 2019",
        "04MAR2019",
        "04MAR2019:10:30:00",
        "4-Mar-19",
        "2019 Mar 04 12:00:00 AM",
    ],
)
def test_dates_as_people_write_them(tmp_path, written):
    assert days(tmp_path, [written, "2019-03-02", "NULL"]) == [3, 1, None]


@given(
    st.lists(st.dates(datetime.date(1970, 1, 1), datetime.date(2030, 1, 1)), max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y", "%m-%d-%y", "%d/%m/%y", "%B %d, %Y", "%d%b%y"]),
)
def test_one_plain_date_settles_a_columns_order(tmp_path_factory, dates, pattern):
    dates = [*dates, datetime.date(1999, 12, 31)]
    found = days(tmp_path_factory.mktemp("dates"), [date.strftime(pattern) for date in dates])
    assert found == [(date - datetime.date(2019, 3, 1)).days for date in dates]


def test_an_open_order_is_a_question(tmp_path):
    cells = ["03/04/2019", "03/03/2019"]
    with pytest.raises(ValueError, match=r"line 2, column 'end': '03/04/2019' could be read .* Set `data.dates`"):
        days(tmp_path, cells)
    assert (days(tmp_path, cells, dates="mdy"), days(tmp_path, cells, dates="dmy")) == ([3, 2], [33, 2])


@pytest.mark.parametrize(
    ("cells", "data", "message"),
    [
        (["13/01/2019", "01/13/2019"], {}, "day first in some rows and the month first in others"),
        (["01/13/2019"], {"dates": "dmy"}, "not a date in the order dmy"),
        (["31/12/55", "31/12/99"], {}, "leaves the century open"),
        (["19-03-04", "20-03-25"], {}, "more than one order"),
        *(([cell], {}, "is not a date") for cell in ("2019-02-30", "2019", "43528", "March 2019", "soon")),
    ],
)
def test_doubtful_dates_are_refused(tmp_path, cells, data, message):
    with pytest.raises(ValueError, match=message):
        days(tmp_path, cells, **data)


def test_a_range_of_dates_includes_the_whole_of_its_last_day(tmp_path):
    text = table("group,filed,y", "A,12/31/2019 23:00,1", "B,1/1/2020 0:01,0", "C,12/31/2020 23:59,0", "D,1/1/2021,1")
    keep = {"filed": {"from": "2020-01-01", "to": "2020-12-31"}}
    assert list(tally(cases_of(tmp_path, text, data={"keep": keep}))) == ["B", "C"]
    assert "is a date, not a number" in refused(tmp_path, text, {"filed": "number"})
    assert "write the ends as dates" in refused(tmp_path, text, data={"keep": {"filed": {"from": 2020}}})


def test_years(tmp_path):
    born, seen = (
        ["2000-06-15"] * 2 + ["2000-02-29"] * 2 + [""],
        ["2018-06-14", "2018-06-15", "2019-02-28", "2019-03-01"],
    )
    columns = {"born": born, "seen": [*seen, "2020-01-01"]}
    assert derived(tmp_path, columns, {"years": ["born", "seen"]}) == [17, 18, 18, 19, None]
    assert derived(tmp_path, columns, {"year": "seen"}, "category") == ["2018", "2018", "2019", "2019", "2020"]


def test_the_files_missing_codes_and_decimal_mark_do_not_touch_derived_numbers(tmp_path):
    assert days(tmp_path, ["2019-02-28", "2019-03-02", "-1"], missing=-1) == [-1, 1, None]
    found = derived(tmp_path, {"x": ["1,5", "8"]}, {"log": "x"}, decimal="comma")
    assert found == pytest.approx([0.5849625007, 3])


def test_a_logarithm_never_drops_a_zero_silently(tmp_path):
    bonds, log = {"x": [0, 10, 1000]}, {"log": "x", "base": 10}
    with pytest.raises(ValueError, match="line 2, column 'x': '0' has no logarithm"):
        derived(tmp_path, bonds, log)
    assert derived(tmp_path, bonds, log, keep={"x": {"above": 0}}) == [None, 1, 3]


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("any", ["yes", "yes", "yes", "yes", "no", None, "yes", None, None]),
        ("all", ["yes", "no", None, "no", "no", "no", None, "no", None]),
    ],
)
def test_any_and_all_are_missing_only_where_they_cannot_be_told(tmp_path, how, expected):
    gun, knife = zip(*itertools.product(["Y", "N", ""], repeat=2), strict=True)
    assert derived(tmp_path, {"gun": gun, "knife": knife}, {how: {"gun": "Y", "knife": "Y"}}, "binary") == expected


def test_any_of_ticks_asks_what_a_blank_means(tmp_path):
    columns = {"gun": ["X", "", ""], "knife": ["", "X", ""]}
    with pytest.raises(ValueError, match="may mean no or unknown"):
        derived(tmp_path, columns, {"any": {"gun": "X", "knife": "X"}}, "binary")
    ticked = {"not": {"blank": True}}
    assert derived(tmp_path, columns, {"any": {"gun": ticked, "knife": ticked}}, "binary") == ["yes", "yes", "no"]
    with pytest.raises(ValueError, match="'Z', under `gun`, never occurs"):
        derived(tmp_path, columns, {"any": {"gun": "Z"}}, "binary")


def test_first_falls_to_what_is_recorded_but_never_to_everyone_else(tmp_path):
    columns = {"race": ["Black", "White", "White", "", ""], "origin": ["N", "H", "", "H", "N"]}
    rules = [{"when": {"origin": "H"}, "value": "Hispanic"}, {"column": "race"}]
    assert derived(tmp_path, columns, {"first": rules}, "category") == ["Black", "Hispanic", "White", "Hispanic", None]
    rules[1] = {"value": "Other"}
    assert derived(tmp_path, columns, {"first": rules}, "category") == ["Other", "Hispanic", None, "Hispanic", "Other"]


def test_na_is_a_value_where_a_rule_gives_it_or_the_new_column_names_it(tmp_path):
    columns, rules = {"race": ["NA", "B", "Native"]}, [{"when": {"race": "Native"}, "value": "NA"}, {"column": "race"}]
    named = {"type": "category", "levels": ["NA", "B"]}
    assert derived(tmp_path, columns, {"first": rules}, named) == ["NA", "B", "NA"]
    assert derived(tmp_path, columns, {"first": rules}, "category", missing="NA") == [None, "B", "NA"]


def test_combine(tmp_path):
    columns = {"race": ["Black", "black ", "Black", "White", ""], "sex": ["Male", "Male", "Female", "Male", "Male"]}
    found = derived(tmp_path, columns, {"combine": ["race", "sex"]}, "category")
    assert found == ["Black / Male", "Black / Male", "Black / Female", "White / Male", None]


def test_a_new_column_may_use_an_earlier_one_and_needs_a_new_name(tmp_path):
    text, year, late = table("d,y", "2019-01-01,1", "2021-01-01,0"), {"year": "d"}, {"all": {"year": {"from": 2020}}}
    cases = cases_of(tmp_path, text, {"group": "binary"}, data={"derive": {"year": year, "group": late}})
    assert tally(cases) == {"no": (1, 1), "yes": (0, 1)}
    assert "'year' is not made yet" in refused(tmp_path, text, data={"derive": {"group": late, "year": year}})
    assert "already have a column 'D'" in refused(tmp_path, text, data={"derive": {"group": year, "D": year}})
    assert "Did you mean 'groups'?" in refused(tmp_path, text, data={"derive": {"groups": year}})


def test_a_filter_on_what_a_focus_is_made_from_keeps_its_unknowns_in_view(tmp_path):
    text = table("race,y", "Black,1", "White,0", ("Asian,1", 3), ("Unknown,1", 2), ",0")
    data = {"derive": {"group": {"first": [{"column": "race"}]}}, "keep": {"race": ["Black", "White"]}}
    rest = cases_of(tmp_path, text, data=data, main={"focus": "group"}).incomplete
    assert (rest.variables["group"].values.tolist(), rest.outcome.tolist()) == ([-1] * 3, [1, 1, 0])
    assert (rest.kept.any(), rest.other_levels) == (False, {"group": 3})


@pytest.mark.parametrize(
    "written",
    [
        "04-Mar-19 09.25.28 PM",
        "04-MAR-19 09.25.28.000000000 PM AMERICA/NEW_YORK",
        "3/4/2019 0853",
        "3/4/2019 853",
        "3/4/2019 9am",
        "4 March 2019 14h30",
        "2019-03-04-09.25.28.000000",
        "20190304.0",
        "20190304 0853",
        "20190304085300",
        "20190304T085300Z",
    ],
)
def test_whatever_follows_a_date_is_its_time(tmp_path, written):
    assert days(tmp_path, [written, "3/13/2019"]) == [3, 12]


@pytest.mark.parametrize(
    "cell", ["3/4/2019 - 3/9/2019", "3/4/2019 3/9/2019", "2019-03-04 2019-03-09", "3/4 10:30", "Mar 4 10:00:00"]
)
def test_two_dates_or_half_of_one_are_no_date(tmp_path, cell):
    with pytest.raises(ValueError, match="is not a date"):
        days(tmp_path, [cell, "3/13/2019"])


@pytest.mark.parametrize(("program", "serial"), [("excel", "43528.75"), ("excel-1904", "42066"), ("sas", "21612")])
def test_a_serial_number_needs_its_program(tmp_path, program, serial):
    with pytest.raises(ValueError, match=r"serial number of days.*`data.serial_dates`"):
        days(tmp_path, [serial, "2019-03-02"])
    assert days(tmp_path, [serial, "2019-03-02"], serial_dates=program) == [3, 1]


@given(st.lists(st.dates(datetime.date(1920, 1, 1), datetime.date(2003, 1, 1)), min_size=1, max_size=6))
def test_a_later_date_settles_the_century_of_a_birth(tmp_path_factory, births):
    births, arrest = [*births, *[datetime.date(1980, 1, 31)] * 6], datetime.date(2015, 6, 1)
    columns = {"born": [f"{born:%m/%d/%y}" for born in births], "held": ["6/1/15"] * len(births)}
    found = derived(tmp_path_factory.mktemp("born"), columns, {"days": ["born", "held"]}, dates="mdy")
    assert found == [(arrest - born).days for born in births]


def test_a_century_is_not_guessed(tmp_path):
    late = {"a": ["1/20/19", "1/20/19", "1/20/22"], "b": ["2019-01-25"] * 3}
    assert derived(tmp_path, late, {"days": ["a", "b"]}, dates="mdy") == [5, 5, -1091]
    with pytest.raises(ValueError, match="leaves the century open"):
        derived(tmp_path, {"born": ["3/25/35", "3/25/80"]}, {"year": "born"})
    with pytest.raises(ValueError, match="'3/25/16' has a year of two digits"):
        derived(tmp_path, {"a": ["3/25/70", "3/25/80", "3/25/16"], "b": ["2015-01-25"] * 3}, {"years": ["a", "b"]})


def test_columns_that_first_brings_together_keep_their_own_order_of_day_and_month(tmp_path):
    columns = {"a": ["01/02/2020", "13/02/2020", "", ""], "b": ["", "", "02/01/2020", "02/13/2020"], "y": [0, 1] * 2}
    data = {"derive": {"d": {"first": [{"column": "a"}, {"column": "b"}]}}, "keep": {"d": {"from": "2020-02-01"}}}
    text = csv_text([[*columns, "group"], *zip(*columns.values(), "AABB", strict=True)])
    assert len(cases_of(tmp_path, text, data=data).rows) == 4
    assert "'01/02/2020' could be read in more than one" in refused(tmp_path, text.replace("13/02", "03/02"), data=data)
