"""What is withheld or rounded, so that a reader cannot solve the results for one person's values.

Means are rounded so coarsely that the difference between two totals, in one analysis or in two, says nothing
of the case between them. A focus group of under five cases has its characteristics withheld, and so have enough
other groups that subtraction does not give them back. Figures that involve no random draw are equations in such a
group's values, so they are rounded too.
"""

import math

import numpy as np

from analysis import policy
from analysis.model.model import Model
from analysis.results.schema.estimates import FIGURES, Estimate
from analysis.results.schema.findings import Finding
from analysis.results.schema.kinds import Method
from analysis.results.schema.regression import EquationTwo, Regression, distances

_EQUATIONS = (Method.MLE, Method.APPROXIMATE, Method.GRID)
_STEPS_IN_AN_INTERVAL = 40  # at the least, so that rounding hides about a tenth of an SD


def small_groups(model: Model, focus: str) -> np.ndarray:
    """Marks a focus's levels that have too few cases, if there is any other variable to give away."""
    predictors = model.design.predictors
    if not predictors[focus].levels:
        return np.zeros(0, bool)
    return (model.tally(focus)[0] < policy.FEWEST_TO_DESCRIBE) & (len(predictors) > 1)


def protected(model: Model, details: Regression, records: list[Estimate]) -> tuple[Regression, list[Estimate]]:
    foci = {focus for focus in model.focus if small_groups(model, focus).any()}
    if not foci:
        return details, records
    records = [_rounded(one) if one.method in _EQUATIONS else one for one in records]
    normal = details.methods.approximate
    about_methods = {
        "approximate": normal and EquationTwo.of(normal.at_mode, [round(value, 2) for value in normal.eigenvalues]),
        "distances": distances(records),
    }

    def crosses(variables: list[str]) -> bool:
        return len(variables) > 1 and bool(foci & set(variables))

    guards = {}
    for focus, guard in details.guards.items():
        fit = guard.fit and guard.fit.of([one for one in guard.fit.groups if not crosses(list(one.at or ()))])
        guards[focus] = guard.model_copy(update={"fit": fit, "overlap": None if focus in foci else guard.overlap})
    changes = {
        "methods": details.methods.model_copy(update=about_methods),
        "terms": [
            term.model_copy(update={"cells": [] if crosses(term.variables) else term.cells, "reference_cells": []})
            for term in details.terms
        ],
        "notes": [note for note in details.notes if not (note.at and crosses(note.variables))],
        "characteristics": {
            focus: [row for row in rows if row.variable not in foci] for focus, rows in details.characteristics.items()
        },
        "guards": guards,
        "findings": [_without_counts(finding, foci) for finding in details.findings],
    }
    return details.model_copy(update=changes), records


def _without_counts(finding: Finding, foci: set[str]) -> Finding:
    def hidden(variable: str) -> bool:
        return bool(foci & {finding.term, variable})

    variation = [
        one.model_copy(update={"strata": [s.model_copy(update={"events": None, "cases": None}) for s in one.strata]})
        if hidden(one.variable)
        else one
        for one in finding.variation
    ]
    omitted = finding.omitted and finding.omitted.model_copy(
        update={"covariates": [one for one in finding.omitted.covariates if not hidden(one.variable)]}
    )
    return finding.model_copy(update={"variation": variation, "omitted": omitted})


def _rounded(record: Estimate) -> Estimate:
    if record.estimate is None or record.span[0] == record.span[2]:
        return record
    (lower, _, upper), ratio = record.span, record.quantity.is_ratio
    values, errors = {}, {}
    for name in (name for name in FIGURES if getattr(record, name) is not None):
        value = getattr(record, name)
        width = 1 if name == "p_greater" else value * min(math.log(upper / lower), 4) if ratio else upper - lower
        decimals = -math.floor(math.log10(width / _STEPS_IN_AN_INTERVAL))
        values[name], errors[name] = round(value, decimals), 10.0**-decimals / 2
    mcse = record.mcse and {name: float(f"{error:.0e}") for name, error in record.mcse.items()}
    return record.model_copy(update=values | {"error": errors, "mcse": mcse})
