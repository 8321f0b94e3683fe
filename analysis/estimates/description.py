"""Counts that describe an analysis's cases and model. None of them involves a fit."""

import numpy as np

from analysis import policy
from analysis.inference.exact import rate_limits
from analysis.inference.likelihood import Array
from analysis.model.design import Term
from analysis.model.encoders import Binary, Number
from analysis.model.model import Model
from analysis.results.schema.regression import CellCounts, Characteristic, Described, DescribedTerm, Spread
from analysis.study.models import Study


def _spread(number: Number, values: Array, weights: Array) -> Spread:
    cases = weights.sum()
    if cases < policy.FEWEST_FOR_A_MEAN:
        return Spread()
    mean = weights @ values / cases
    return Spread(mean=number.in_own_units(mean), sd=number.per * np.sqrt(weights @ (values - mean) ** 2 / (cases - 1)))


def describe_variables(study: Study, names: list[str], model: Model) -> dict[str, Described]:
    def described(name: str) -> Described:
        declared, predictor = study.variables[name], model.design.predictors.get(name)
        about = {"label": declared.label or name, "type": declared.type}
        if predictor is None:
            return Described(**about, set_aside=True)
        if isinstance(predictor, Number):
            spread = _spread(predictor, model.values[name], model.trials)
            return Described(**about, center=predictor.center, per=predictor.per, mean=spread.mean, sd=spread.sd)
        return Described(**about, levels=list(predictor.levels), held=predictor.levels[predictor.held])

    return {name: described(name) for name in names}


def cells(model: Model, term: Term) -> list[CellCounts]:
    """The intercept, and a term with a number, have none."""
    if not term.variables or not all(model.design.predictors[name].levels for name in term.variables):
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


def describe_terms(model: Model) -> list[DescribedTerm]:
    return [
        DescribedTerm(
            term=term.name,
            variables=list(term.variables),
            prior_group=term.group,
            prior_sd=term.sd,
            columns=term.width,
            cells=cells(model, term),
        )
        for term in model.design.terms
    ]


def characteristics(model: Model, focus: str) -> list[Characteristic]:
    """Every other variable within each group of a focus variable."""
    rows = []
    groups = range(len(model.design.predictors[focus].levels))
    for name, predictor in model.design.predictors.items():
        if isinstance(predictor, Number):
            members = (model.trials * (model.values[focus] == group) for group in groups)
            rows.append(
                Characteristic(variable=name, groups=[_spread(predictor, model.values[name], w) for w in members])
            )
        elif name != focus:
            counts = model.tally(name, focus)[0].tolist()
            shown = list(zip(predictor.levels, counts, strict=True))[isinstance(predictor, Binary) :]
            rows += [Characteristic(variable=name, level=level, cases=cases) for level, cases in shown]
    return rows
