"""Simulated inputs that stand at each limit of docs/case-files.md."""

import numpy as np
import pandas as pd
import problems
from scipy.special import expit

from analysis import limits
from analysis.fits.sampling import most_clusters


def _study(folder, name, frame, variables, **analysis):
    """The outcome depends on the first variable, which is the focus, so that every challenge runs."""
    rng, focus = np.random.default_rng(len(frame)), next(iter(variables))
    eta = frame[focus] % 2 * 0.6 - 1 + (frame.pop("shift") if "shift" in frame else 0)
    frame.assign(y=(rng.random(len(frame)) < expit(eta)).astype(int)).to_csv(folder / f"{name}.csv", index=False)
    study = {"title": "Benchmark", "synthetic": True, "data": {"file": f"{name}.csv"}}
    study["outcome"] = {"column": "y", "event": 1}
    study["variables"] = {variable: {"type": kind} for variable, kind in variables.items()}
    study["analyses"] = {"main": {"terms": list(variables), "focus": focus} | analysis}
    return problems.save_study(folder, name, study)


def _codes(rows, **levels):
    rng = np.random.default_rng(rows)
    return pd.DataFrame({name: rng.integers(count, size=rows) for name, count in levels.items()})


def _categories(*names):
    return dict.fromkeys(names, "category")


def long_file(folder):
    """Both the rows and the bytes."""
    spare = (limits.FILE_BYTES // limits.ROWS - 20) // 5
    frame = _codes(limits.ROWS, group=2, region=9).assign(id=np.arange(limits.ROWS))
    frame = frame.join(_codes(limits.ROWS, **{f"u{n}": 9_000 for n in range(spare)}).astype(np.int16) + 1_000)
    return _study(folder, "long", frame, _categories("group", "region"))


def broad_file(folder):
    rows, spare = limits.FILE_BYTES // (2 * limits.FILE_COLUMNS) - 100, limits.FILE_COLUMNS - 3
    unused = pd.DataFrame(np.random.default_rng(0).integers(9, size=(rows, spare), dtype=np.int8)).add_prefix("u")
    return _study(folder, "broad", _codes(rows, group=2, region=9).join(unused), _categories("group", "region"))


def _cells(folder, rows):
    numbers = [f"x{n}" for n in range(limits.MODEL_CELLS // rows - 3)]
    frame = _codes(rows, group=2).join(_codes(rows, **dict.fromkeys(numbers, 90)).astype(np.int8))
    return _study(folder, f"cells-{rows}", frame, _categories("group") | dict.fromkeys(numbers, "number"))


def cells_by_rows(folder):
    return _cells(folder, limits.ROWS)


def cells_by_columns(folder, rows=limits.MODEL_CELLS // limits.MODEL_COLUMNS):
    frame = _codes(rows, group=2, a=limits.LEVELS, b=limits.MODEL_COLUMNS - limits.LEVELS - 4, x=10**4)
    return _study(folder, "columns", frame, _categories("group", "a", "b") | {"x": "number"})


def odds_ratios(folder):
    pairs = limits.FOCUS_LEVELS * (limits.FOCUS_LEVELS - 1)
    frame = _codes(50_000, group=limits.FOCUS_LEVELS, a=limits.CONTRASTS // pairs)
    return _study(folder, "ratios", frame, _categories("group", "a"), terms=["group", "a", "group:a"])


def _clusters(folder, levels, size):
    count = most_clusters(levels + 1)
    frame = _codes(count * size, group=levels, a=2, x=50).assign(place=np.repeat(np.arange(count), size))
    frame["shift"] = np.repeat(np.random.default_rng(0).normal(0, 0.7, count), size)
    return _study(folder, f"clusters-{levels}", frame, _categories("group", "a") | {"x": "number"}, cluster="place")


def clusters_of_two_groups(folder):
    return _clusters(folder, 2, 4)


def clusters_of_many_groups(folder):
    return _clusters(folder, limits.FOCUS_LEVELS, 100)


def juries(folder, trials=limits.TRIALS):
    rng, names = np.random.default_rng(0), list("abc")
    members = rng.multinomial(limits.JURORS, [0.5, 0.3, 0.2], trials)
    convicted = rng.binomial(members, [0.55, 0.45, 0.5]).sum(axis=1) > limits.JURORS // 2
    pd.DataFrame(members, columns=names).assign(convicted=convicted).to_csv(folder / "juries.csv", index=False)
    section = {"file": "juries.csv", "groups": names, "needed": limits.JURORS // 2 + 1}
    section["verdict"] = {"column": "convicted", "event": 1}
    return problems.save_study(folder, "juries", {"title": "Benchmark", "synthetic": True, "juries": section})


STUDIES = {
    "The most rows and bytes": long_file,
    "The most columns and bytes": broad_file,
    "The most cells, in the most rows": cells_by_rows,
    "The most cells, in the most columns and levels": cells_by_columns,
    "The most odds ratios, of the most focus levels": odds_ratios,
    "The most cluster effects, with two groups": clusters_of_two_groups,
    "The most cluster effects, with the most groups": clusters_of_many_groups,
    "The most trials, of the most jurors in three groups": juries,
}
