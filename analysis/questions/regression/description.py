"""Counts that describe an analysis's cases and model. None involves a fit, and `privacy` decides which are shown."""

import numpy as np

from analysis.inference.exact import rate_limits
from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.design import Term
from analysis.model.encoders import Binary, Number
from analysis.model.model import Model
from analysis.results.schema.regression import CellCounts, Characteristic, Described, DescribedTerm, Spread
from analysis.study.models import Study


def _spread(number: Number, values: Array, weights: Array) -> Spread:
    if (cases := weights.sum()) < 2:
        return Spread()
    mean, sd = weighted.mean_and_sd(number.in_own_units(values), weights)
    return Spread(mean=mean, sd=sd * np.sqrt(cases / (cases - 1)))


def describe_variables(study: Study, names: list[str], model: Model) -> dict[str, Described]:
    def described(name: str) -> Described:
        declared, predictor = study.variables[name], model.design.predictors.get(name)
        about = {"label": name, "type": declared.type}
        if predictor is None:
            return Described(**about, set_aside=True)
        if isinstance(predictor, Number):
            spread = _spread(predictor, model.values[name], model.trials)
            center = predictor.center if declared.center is None else declared.center
            return Described(**about, center=center, per=predictor.per, mean=spread.mean, sd=spread.sd)
        return Described(**about, levels=list(predictor.levels), held=predictor.levels[predictor.held])

    return {name: described(name) for name in names}


def has_cells(model: Model, term: Term) -> bool:
    """The intercept, and a term with a number, have none."""
    return bool(term.variables) and all(model.design.predictors[name].levels for name in term.variables)


def cells(model: Model, term: Term) -> list[CellCounts]:
    if not has_cells(model, term):
        return []
    cases, events = model.tally(*term.variables)
    return [
        CellCounts(
            at=model.design.named(dict(zip(term.variables, cell, strict=True))),
            cases=cases[cell],
            events=events[cell],
            exact=rate_limits(int(events[cell]), int(cases[cell])) if cases[cell] else None,
        )
        for cell in np.ndindex(cases.shape)
    ]


def reference_cells(model: Model, term: Term) -> list[CellCounts]:
    """Among the cases whose other variables, numbers apart, are where probability tables hold them."""
    if not has_cells(model, term):
        return []
    held = np.ones(len(model.trials), bool)
    for name, predictor in model.design.predictors.items():
        if predictor.levels and name not in term.variables:
            held &= model.values[name] == predictor.held
    return cells(model.subset(np.flatnonzero(held)), term)


def describe_terms(model: Model) -> list[DescribedTerm]:
    return [
        DescribedTerm(
            term=term.name,
            variables=list(term.variables),
            prior_group=term.group,
            prior_sd=term.sd,
            columns=term.width,
            cells=cells(model, term),
            reference_cells=reference_cells(model, term),
        )
        for term in model.design.terms
    ]


def characteristics(model: Model, focus: str) -> list[Characteristic]:
    """Every other variable within each group of a focus variable."""
    rows, groups = [], range(len(model.design.predictors[focus].levels))
    for name, predictor in model.design.predictors.items():
        if isinstance(predictor, Number):
            members = (model.trials * (model.values[focus] == group) for group in groups)
            spreads = [_spread(predictor, model.values[name], weights) for weights in members]
            rows.append(Characteristic(variable=name, groups=spreads))
        elif name != focus:
            counts = model.tally(name, focus)[0].tolist()
            shown = list(zip(predictor.levels, counts, strict=True))[isinstance(predictor, Binary) :]
            rows += [Characteristic(variable=name, level=level, cases=cases) for level, cases in shown]
    return rows
