"""Counts that describe an analysis's cases and model. None of them involves a fit."""

import numpy as np

from analysis.design import Model, Predictor
from analysis.estimates.summaries import Record
from analysis.inference.likelihood import Array
from analysis.study.models import Study

# The mean of a few cases would give their own values away.
FEWEST_FOR_A_MEAN = 5


def _spread(predictor: Predictor, values: Array, weights: Array) -> Record:
    cases = weights.sum()
    if cases < FEWEST_FOR_A_MEAN:
        return {"mean": None, "sd": None}
    mean = weights @ values / cases
    sd = np.sqrt(weights @ (values - mean) ** 2 / (cases - 1))
    return {"mean": float(predictor.center + predictor.per * mean), "sd": float(predictor.per * sd)}


def describe_variables(study: Study, names: list[str], model: Model) -> Record:
    described = {}
    for name in names:
        declared = study.variables[name]
        entry: Record = {"label": declared.label or name, "type": declared.type}
        predictor = model.design.predictors.get(name)
        if predictor is None:
            entry["set_aside"] = True
        elif predictor.levels:
            entry |= {"levels": list(predictor.levels), "held": predictor.levels[predictor.held]}
        else:
            entry |= {"center": predictor.center, "per": predictor.per}
            entry |= _spread(predictor, model.values[name], model.trials)
        described[name] = entry
    return described


def describe_terms(model: Model) -> list[Record]:
    """Each term with its prior and, unless it involves a number, the cases and events in each of its cells."""
    return [
        {
            "term": term.name or "intercept",
            "variables": list(term.variables),
            "prior_group": term.group,
            "prior_sd": term.sd,
            "columns": model.design.width(term),
            "cells": model.cells(term),
        }
        for term in model.design.terms
    ]


def characteristics(model: Model, focus: str) -> list[Record]:
    """Every other variable within each group of a focus variable."""
    rows = []
    groups = range(len(model.design.predictors[focus].levels))
    for name, predictor in model.design.predictors.items():
        if name == focus:
            continue
        if predictor.levels:
            counts = model.tally(name, focus)[0].tolist()
            shown = list(zip(predictor.levels, counts, strict=True))[predictor.kind == "binary" :]
            rows += [{"variable": name, "level": level, "cases": cases} for level, cases in shown]
        else:
            members = (model.trials * (model.values[focus] == group) for group in groups)
            rows.append({"variable": name, "groups": [_spread(predictor, model.values[name], w) for w in members]})
    return rows
