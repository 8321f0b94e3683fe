import numpy as np
import pytest
from support import cases_of, counted, model_of

from analysis.model.imputation import HotDeck, Rows


def test_a_missing_control_is_borrowed_from_cases_of_the_same_group_and_outcome(tmp_path):
    """The record goes with the outcome in A and against it in B, so over both it predicts nothing."""
    cells = {("A", 1): (900, 1000), ("A", 0): (100, 1000), ("B", 1): (100, 1000), ("B", 0): (900, 1000)}
    variables = {"group": "category", "record": "binary"}
    cases = cases_of(
        tmp_path,
        counted(cells | {("A", ""): (1000, 2000), ("B", ""): (1000, 2000)}, variables),
        variables,
        main={"focus": "group"},
    )
    model = model_of(tmp_path / "study.yml")
    outside = Rows.outside(model, "group", cases).imputable("group")
    filled = HotDeck(model, "group", outside, model.mode.beta, np.random.default_rng(0)).average()
    cell = 2 * filled.values["group"] + filled.outcome
    shares = np.bincount(cell, filled.counts * filled.values["record"]) / np.bincount(cell, filled.counts)
    assert shares == pytest.approx([0.1, 0.9, 0.9, 0.1], abs=0.02)
