"""Tables of counts: their totals, their masked cells, and weights that pass for counts."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support import cases_of, csv_text
from tallies import refused, table, tally, tally_of
from writers import WRITERS

from analysis.results.schema.cases import Account

OUT_OF = {"outcome": {"events": "hits", "out_of": "stops"}, "main": {"focus": "group"}}
PLACES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"]


def stops(seed, places=PLACES, years=(2019, 2020), most=900):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(itertools.product(years, places, "AB"), columns=["year", "place", "group"])
    frame["stops"] = rng.integers(1, most, len(frame))
    return frame.assign(hits=rng.binomial(frame.stops, 0.2))


def summed(frame, **labels):
    by = [name for name in ("year", "place", "group") if name not in labels]
    return frame.groupby(by, as_index=False)[["stops", "hits"]].sum().assign(**labels)


def text_of(*frames):
    return pd.concat(frames).to_csv(index=False)


@pytest.mark.parametrize("label", ["Total", "All", "Ohio", "Insgesamt", "0", ""])
@pytest.mark.parametrize("column", ["year", "place", "group"])
def test_totals_are_refused_by_any_name_in_any_column_and_once_left_out_are_not_in_the_file(tmp_path, column, label):
    frame = stops(0)
    both = pd.concat([frame, summed(frame, **{column: label})]).sample(frac=1, random_state=0)
    text = both.assign(rate=(both.hits / both.stops).round(3), other=both.hits // 2).to_csv(index=False)
    assert f"column {column!r}: {label!r} marks a row of totals" in refused(tmp_path, text, **OUT_OF)
    cases = cases_of(tmp_path, text, data={"keep": {column: {"not": label or {"blank": True}}}}, **OUT_OF)
    assert tally(cases) == tally_of(frame, "stops", "hits")
    assert (Account.of(cases.flow).read, cases.incomplete.counts.sum()) == (frame.stops.sum(), 0)


@pytest.mark.parametrize(
    "rows",
    [
        ["N,A,200,20", "N,B,300,10", "S,A,100,30", "S,B,200,20", "Ohio,A,300,50", "Ohio,B,500,30"],
        ["N,A,200,26", "N,B,200,16", "S,A,200,25", "S,B,200,18", ",,800,85"],
        ["N,A,400,51", "N,B,400,34", "N,Drivers,800,85"],
    ],
)
def test_totals_in_the_smallest_tables(tmp_path, rows):
    assert "marks a row of totals" in refused(tmp_path, table("place,group,stops,hits", *rows), **OUT_OF)


def test_the_totals_alone_may_be_kept(tmp_path):
    frame = stops(1)
    cases = cases_of(tmp_path, text_of(frame, summed(frame, place="Ohio")), data={"keep": {"place": "Ohio"}}, **OUT_OF)
    assert (tally(cases), Account.of(cases.flow).read) == (tally_of(frame, "stops", "hits"), frame.stops.sum())


def test_totals_that_lack_a_control_are_dropped_and_pointed_out(tmp_path):
    frame, variables = stops(1), {"group": "category", "place": "category"}
    cases = cases_of(tmp_path, text_of(frame, summed(frame, place="")), variables, **OUT_OF)
    assert (tally(cases), cases.flow[0].blank_totals) == (tally_of(frame, "stops", "hits"), "place")


def test_totals_beside_masked_cells(tmp_path):
    frame = stops(7)
    masked = frame.astype({"hits": object, "stops": object})
    masked.loc[::5, "hits"], masked.loc[0, "stops"] = "*", "*"
    text = text_of(masked, summed(frame, place="Ohio"))
    assert "'Ohio' marks a row of totals" in refused(tmp_path, text, data={"missing": "*"}, **OUT_OF)


def test_totals_of_totals(tmp_path):
    frame = stops(2)
    margins = [summed(frame, place="Ohio"), summed(frame, group="Folk"), summed(frame, place="Ohio", group="Folk")]
    text, keep = text_of(frame, *margins), {"place": {"not": "Ohio"}}
    assert "'Folk' marks a row of totals" in refused(tmp_path, text, data={"keep": keep}, **OUT_OF)
    cases = cases_of(tmp_path, text, data={"keep": keep | {"group": ["A", "B"]}}, **OUT_OF)
    assert Account.of(cases.flow).read == frame.stops.sum()


@pytest.mark.parametrize("above", [False, True])
def test_subtotals_with_names_of_their_own(tmp_path, above):
    parts = {"Uplands": stops(3, PLACES[:3], [2020]), "Coast": stops(4, PLACES[3:], [2020])}
    blocks = [[part, summed(part, place=name)][:: -1 if above else 1] for name, part in parts.items()]
    assert "'Uplands' marks a row of totals" in refused(tmp_path, text_of(*itertools.chain(*blocks)), **OUT_OF)


def test_a_total_that_includes_rows_that_are_not_shown_is_known_by_its_name(tmp_path):
    frame = stops(5)
    text = text_of(frame[frame.place != "Oak"], summed(frame, place="All places"))
    assert "'All places' marks a row of totals" in refused(tmp_path, text, **OUT_OF)
    assert cases_of(tmp_path, text, data={"as_is": {"place": "All places"}}, **OUT_OF).flow[-1].rows == 24
    assert cases_of(tmp_path, text.replace("All places", "All other"), **OUT_OF).flow[-1].rows == 24


@pytest.mark.parametrize("ending", ["csv", "xlsx", "dta"])
def test_totals_beside_a_column_of_outcomes(tmp_path, ending):
    frame = stops(6)
    frame = pd.concat([frame, summed(frame, place="Ohio")])
    long = pd.concat([frame.assign(y=1, n=frame.hits), frame.assign(y=0, n=frame.stops - frame.hits)])
    long = long.drop(columns=["stops", "hits"])
    WRITERS[ending](tmp_path / f"c.{ending}", [list(long), *long.to_numpy().tolist()])
    assert "'Ohio' marks a row of totals" in refused(tmp_path, None, file=f"c.{ending}", data={"count": "n"})


@pytest.mark.parametrize("most", [3, 8, 40, 900])
def test_honest_tables_have_no_totals(tmp_path, most):
    for seed in range(40):
        frame = stops(seed, PLACES[: 2 + seed % 5], range(1 + seed % 3), most)
        assert tally(cases_of(tmp_path, text_of(frame), **OUT_OF)) == tally_of(frame, "stops", "hits")


def test_a_closing_sum_among_single_cases(tmp_path):
    rows = [["group", "months"], *(["AB"[n % 2], n] for n in range(20)), ["Everyone", 190]]
    message = refused(tmp_path, csv_text(rows), outcome={"column": "months", "event": {"above": 5}})
    assert "line 22, column 'months': '190' is the sum of the column" in message


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ('group,y,n\nA,1,"1,250"\nB,0,80\n', 1330),
        ('group,y,n\nA,1,"1,000"\nB,0,"2,000"\n', 3000),
        ("group;y;n\nA;1;1.250\nB;0;1.000\n", 2250),
        ("group,y,n\nA,1,1.000\nB,0,0.000\nB,0,1200.000\n", 1201),
        ("group,y,n\nA,1,1.000\nB,0,80\n", None),
        ("group,y,n\nA,1,1.250\nB,0,2.125\n", None),
        ("group;y;n\nA;1;1,000\nB;0;80\n", None),
    ],
)
def test_a_count_is_whole(tmp_path, text, cases):
    if cases:
        assert cases_of(tmp_path, text, data={"count": "n"}).counts.sum() == cases
    else:
        assert "Set `data.decimal`" in refused(tmp_path, text, data={"count": "n"})


@pytest.mark.parametrize("mask", ["*", "<5", "-1", "N/A"])
def test_a_masked_count_is_missing(tmp_path, mask):
    text = table("place,group,stops,hits", "N,A,200,30", "N,B,400,20", f"S,A,{mask},3", f"S,B,70,{mask}")
    north = cases_of(tmp_path, text, data={"keep": {"place": "N"}}, **OUT_OF)
    assert (tally(north), north.flow[0].uncounted_kept) == ({"A": (30, 200), "B": (20, 400)}, None)
    assert f"line 4, column 'stops': {mask!r} is not a" in refused(tmp_path, text, **OUT_OF)
    every = cases_of(tmp_path, text, data={"missing": mask}, **OUT_OF)
    assert (tally(every), every.flow[0].uncounted_kept, every.incomplete.counts.sum()) == (tally(north), 1, 70)


@pytest.mark.parametrize(
    ("name", "serial", "sizes"),
    [("finalwt", False, [3.5, 12, 40]), ("factor", False, [12, 40]), ("factor", True, [12, 40]), ("n", False, [20])],
)
def test_a_weight_is_no_count(tmp_path, name, serial, sizes):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"group": rng.choice(["A", "B"], 80), "y": rng.integers(2, size=80)})
    text = frame.assign(**{name: rng.choice(sizes, 80)}, **{"entry": range(80)} if serial else {}).to_csv(index=False)
    assert "A weight is not a count" in refused(tmp_path, text, data={"count": name})
    if sizes == [20]:
        assert cases_of(tmp_path, text, data={"as_is": {name: "counts"}}).counts.sum() == 1600
