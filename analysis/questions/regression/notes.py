"""What the data cannot say: constant, collinear, sparse and separated columns, and empty cells."""

from collections.abc import Iterator

import numpy as np

from analysis import policy
from analysis.cases.audit.codes import LOOKS_MISSING, likely_codes
from analysis.cases.clean.selection import Cases
from analysis.inference.likelihood import Array
from analysis.inference.mle import MaximumLikelihood
from analysis.inference.subspace import row_space
from analysis.inference.walls import far_values
from analysis.model import weighted
from analysis.model.design import Design
from analysis.model.model import Model
from analysis.progress import log
from analysis.questions.regression.description import cells
from analysis.results.schema.regression import Caution, Note
from analysis.study.text import fold


def data_notes(cases: Cases, model: Model, fit: MaximumLikelihood | None) -> list[Note]:
    notes: list[Note] = []
    if not model.has_both_outcomes:
        notes.append(Note(kind=Caution.ALL_EVENTS if model.events.any() else Caution.NO_EVENTS))
    notes += _variable_notes(cases, model.design)
    if model.has_both_outcomes:
        on_cells = list(_cell_notes(model))
        notes += on_cells
        if fit is not None and fit.separated.any():
            notes += _other_separation(model, fit, on_cells)
        rarer = min(model.events.sum(), (model.trials - model.events).sum())
        if fit and len(model.design.predictors) > 1 and rarer < policy.FEW_EVENTS_PER_DIRECTION * fit.identified.rank:
            notes.append(Note(kind=Caution.FEW_EVENTS, cases=rarer))
    notes += _collinear(model)
    if model.clusters and model.clusters.count < policy.FEW_CLUSTERS:
        notes.append(Note(kind=Caution.FEW_CLUSTERS, clusters=model.clusters.count))
    return notes


def _variable_notes(cases: Cases, design: Design) -> Iterator[Note]:
    for name, decoded in cases.variables.items():
        if name not in design.predictors:
            level = decoded.levels[decoded.values[0]] if decoded.levels else None
            yield Note(kind=Caution.CONSTANT, variables=[name], level=level)
        elif not decoded.levels:
            yield from _odd_numbers(name, decoded.values, cases.counts)
        else:
            counts = np.bincount(decoded.values, cases.counts, len(decoded.levels)).astype(int).tolist()
            for level, count in zip(decoded.levels, counts, strict=True):
                if not count:
                    yield Note(kind=Caution.ABSENT_LEVEL, variables=[name], level=level)
                elif LOOKS_MISSING.fullmatch(fold(level)):
                    yield Note(kind=Caution.MISSING_CODE, variables=[name], level=level, cases=count)


def _odd_numbers(name: str, values: Array, counts: Array) -> Iterator[Note]:
    far = far_values(values - weighted.median(values, counts))
    # One such as 999999 is told as a far value, since it also decides the slope.
    codes = np.unique(values[likely_codes(values, np.ones(len(values))) & ~(far & (np.abs(values) > 99_999))])
    for code in codes:
        yield Note(kind=Caution.MISSING_CODE, variables=[name], level=f"{code:.15g}", cases=counts @ (values == code))
    if (far := far & ~np.isin(values, codes)).any():
        furthest = f"{max(values[far], key=abs):.15g}"
        log.warning("Check %s: it has the value %s, far beyond the others.", name, furthest)
        level = furthest if set(furthest) <= set("-9") else None
        yield Note(kind=Caution.FAR_VALUE, variables=[name], level=level, cases=counts @ far)


def _cell_notes(model: Model) -> Iterator[Note]:
    for term in model.design.terms:
        for cell in cells(model, term):
            if not cell.cases:
                kind = Caution.EMPTY
            elif cell.events in (0, cell.cases):
                kind = Caution.SEPARATED
            elif cell.cases < policy.SPARSE_CASES:
                kind = Caution.SPARSE
            else:
                continue
            yield Note(kind=kind, variables=list(term.variables), at=cell.at, cases=cell.cases, events=cell.events)


def _other_separation(model: Model, fit: MaximumLikelihood, on_cells: list[Note]) -> Iterator[Note]:
    """Cases that a number, or several variables together, predict perfectly."""
    design, unexplained = model.design, fit.separated.copy()
    for at in (note.at for note in on_cells if note.kind is Caution.SEPARATED and note.at):
        inside = [model.values[name] == design.predictors[name].levels.index(level) for name, level in at.items()]
        unexplained &= ~np.all(inside, axis=0)
    if unexplained.any():
        names = []
        for name, predictor in design.predictors.items():
            rows = design.rows([{name: level} for level in range(len(predictor.levels) or 2)])
            if fit.finite.unseen(rows[1:] - rows[0]).any():
                names.append(name)
        cases, events = (int(counts[unexplained].sum()) for counts in (model.trials, model.events))
        yield Note(kind=Caution.JOINTLY_SEPARATED, variables=names, cases=cases, events=events)


def _collinear(model: Model) -> Iterator[Note]:
    """Sets of variables whose main effects are linearly dependent, beyond having a column for every level."""
    mains = {term: columns for term, columns in model.design.layout.items() if len(term.factors) < 2}
    # Without each category's first level, the columns are independent unless the variables are not.
    kept = [(term, i) for term, own in mains.items() for i in range(own.start + bool(term.categories), own.stop)]
    space, seen = row_space(model.data.X, [index for _, index in kept]), []
    for dependent in space.dependent:
        weights = space.combination[:, dependent]
        involved = sorted([dependent, *space.basis[weights != 0]])
        names = list(dict.fromkeys(name for index in involved for name in kept[index][0].variables))
        identical = len(involved) == 2 and np.allclose(weights.sum(), 1) and len(names) == 2
        if names not in seen:
            seen.append(names)
            yield Note(kind=Caution.IDENTICAL if identical else Caution.COLLINEAR, variables=names)
