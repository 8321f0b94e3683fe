"""What the data cannot say: constant, collinear, sparse and separated columns, and empty cells.

A note is data, with a `kind` and counts. The templates word it.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analysis.cases.selection import Cases
from analysis.cases.values import LOOKS_MISSING, likely_sentinels
from analysis.design import Design, Model
from analysis.estimates.summaries import Record
from analysis.inference.mle import MaximumLikelihood
from analysis.inference.subspace import row_space
from analysis.study.text import fold

SPARSE_CASES = 10
FEW_CLUSTERS = 30


def data_notes(cases: Cases, model: Model, fit: MaximumLikelihood | None) -> list[Record]:
    notes: list[Record] = []
    if not has_both_outcomes(model):
        notes.append({"kind": "all_events" if model.events.any() else "no_events"})
    notes += _variable_notes(cases, model.design)
    if has_both_outcomes(model):
        cells = list(_cell_notes(model))
        notes += cells
        if fit is not None and fit.separated.any():
            notes += _other_separation(model, fit, cells)
    notes += _collinear(model)
    if model.clusters and model.clusters.count < FEW_CLUSTERS:
        notes.append({"kind": "few_clusters", "clusters": model.clusters.count})
    return notes


def has_both_outcomes(model: Model) -> bool:
    return bool(0 < model.events.sum() < model.trials.sum())


def _variable_notes(cases: Cases, design: Design) -> Iterator[Record]:
    for name, decoded in cases.variables.items():
        if name not in design.predictors:
            level = decoded.levels[decoded.values[0]] if decoded.levels else None
            yield {"kind": "constant", "variables": [name], "level": level}
        elif not decoded.levels:
            for code in likely_sentinels(decoded.values):
                count = int(cases.counts @ (decoded.values == code))
                yield {"kind": "missing_code", "variables": [name], "level": f"{code:.0f}", "cases": count}
        else:
            counts = np.bincount(decoded.values, cases.counts, len(decoded.levels)).astype(int).tolist()
            for level, count in zip(decoded.levels, counts, strict=True):
                if not count:
                    yield {"kind": "absent_level", "variables": [name], "level": level}
                elif LOOKS_MISSING.fullmatch(fold(level)):
                    yield {"kind": "missing_code", "variables": [name], "level": level, "cases": count}


def _cell_notes(model: Model) -> Iterator[Record]:
    for term in model.design.terms:
        for cell in model.cells(term):
            cases = cell["cases"]
            kind = "empty" if not cases else "separated" if cell["events"] in (0, cases) else "sparse"
            if kind != "sparse" or cases < SPARSE_CASES:
                yield {"kind": kind, "variables": list(term.variables), **cell}


def _other_separation(model: Model, fit: MaximumLikelihood, cells: list[Record]) -> Iterator[Record]:
    """Cases that a number, or several variables together, predict perfectly."""
    unexplained = fit.separated.copy()
    for note in (note for note in cells if note["kind"] == "separated"):
        inside = [
            model.values[name] == model.design.predictors[name].levels.index(level)
            for name, level in note["at"].items()
        ]
        unexplained &= ~np.all(inside, axis=0)
    if unexplained.any():
        design, names = model.design, []
        for name, predictor in design.predictors.items():
            rows = design.rows([{name: level} for level in range(len(predictor.levels) or 2)])
            if fit.finite.unseen(rows[1:] - rows[0]).any():
                names.append(name)
        counts = {"cases": int(model.trials[unexplained].sum()), "events": int(model.events[unexplained].sum())}
        yield {"kind": "jointly_separated", "variables": names, **counts}


def _collinear(model: Model) -> Iterator[Record]:
    """Sets of variables whose main effects are linearly dependent, beyond having a column for every level."""
    design = replace(model.design, terms=tuple(term for term in model.design.terms if len(term.variables) < 2))
    kept = [index for index, column in enumerate(design.columns) if 0 not in column.levels.values()]
    X = design.matrix(model.values, len(model.trials))
    X[:, np.setdiff1d(np.arange(X.shape[1]), kept)] = 0
    space = row_space(X)
    seen = []
    for dependent in np.intersect1d(space.dependent, kept):
        weights = space.combination[:, dependent]
        involved = sorted([dependent, *space.basis[weights != 0]])
        names = list(dict.fromkeys(name for index in involved for name in design.columns[index].term.variables))
        identical = len(involved) == 2 and np.allclose(weights.sum(), 1) and len(names) == 2
        if names not in seen:
            seen.append(names)
            yield {"kind": "identical" if identical else "collinear", "variables": names}
