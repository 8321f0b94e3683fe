"""The shared phrases that neither the first page nor the findings use."""

from types import SimpleNamespace

import pytest
from by_hand import page

from analysis.report.exhibits.wording import english, phrases


def test_a_cell_is_named_by_all_its_levels_and_has_counts_only_if_it_has_cases():
    empty, sparse = [{"height": "Tall", "county": "North"}], [({"height": "Tiny"}, 0, 4), ({"county": "South"}, 2, 9)]
    first, second = page(controls=["county"], empty_cells=empty, sparse_cells=sparse).paragraphs("main-cautions")
    assert "There is no case where height is Tall and county is North. " in first
    assert second.endswith(": height is Tiny (0 of 4); county is South (2 of 9).")


def test_cells_beyond_twelve_are_counted():
    found = page(controls=["county"], empty_cells=[{"county": name} for name in "ABCDEFGHIJKLMNO"])
    assert "; county is L; and 3 more, all listed in results.json." in found.text("main-cautions")


def test_the_tests_of_a_new_column_are_joined_by_its_rule():
    tests = [SimpleNamespace(column="gun", values=["Y"]), SimpleNamespace(column="knife", values=["1", "2"])]
    assert phrases().tests(tests, "and") == "gun is Y, and knife is 1 or 2"


@pytest.mark.parametrize(
    ("seats", "words", "label"),
    [
        ({"tall": 9, "short": 3}, "9 tall jurors and 3 short jurors", "9 tall, 3 short"),
        ({"tall": 0, "short": 12}, "12 short jurors", "0 tall, 12 short"),
        ({"A": 6}, "6 jurors of the group “A”", "6 A"),
    ],
)
def test_a_jurys_make_up(seats, words, label):
    assert (english().jury(seats).strip(), phrases().make_up(seats).strip()) == (words, label)


@pytest.mark.parametrize(("needed", "words"), [(12, "all 12"), (10, "10 of 12")])
def test_the_votes_needed(needed, words):
    assert phrases().votes_needed(SimpleNamespace(size=12, needed=needed)) == words
