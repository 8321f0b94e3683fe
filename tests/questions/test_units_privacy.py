"""A named cluster's counts by group are withheld if either group is small."""

import pytest
from support import counted, fit


@pytest.mark.parametrize("compared", ["AB", "BA"])
def test_a_small_group_is_hidden_on_either_side_of_the_comparison(tmp_path, compared):
    # Elm has one case of A, and Fir two of B. With both hidden, the totals give neither back.
    sizes = {"Ash": (40, 50), "Birch": (60, 44), "Cedar": (12, 70), "Dogwood": (64, 14), "Elm": (1, 30), "Fir": (30, 2)}
    cells = {(group, judge): (n // 2, n) for judge in sizes for group, n in zip("AB", sizes[judge], strict=True)}
    main = {"focus": "group", "compare": {"group": list(compared)}, "cluster": {"column": "judge", "publish": True}}
    standings = (
        fit(tmp_path, counted(cells, ["group", "judge"]), main=main).typed.details["main"].units.spreads[1].standings
    )
    assert {one.name for one in standings} == set(sizes)
    assert {one.name: dict(zip(compared, one.cases, strict=True)) for one in standings if one.cases or one.events} == {
        "Ash": {"A": 40, "B": 50},
        "Birch": {"A": 60, "B": 44},
        "Cedar": {"A": 12, "B": 70},
        "Dogwood": {"A": 64, "B": 14},
    }
