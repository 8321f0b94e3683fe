"""The figures that are rounded, so that a reader cannot solve them for one person's values.

Means are rounded so coarsely that the difference between two totals, in one analysis or in two, says nothing of the
case between them. Figures that involve no random draw are equations in the values of a focus group of under five cases,
so where there is one, they are rounded too.
"""

import math

from analysis import policy
from analysis.model import weighted
from analysis.model.encoders import Number
from analysis.model.model import Model
from analysis.questions.privacy.groups import small_foci
from analysis.results.schema.estimates import FIGURES, Estimate
from analysis.results.schema.kinds import Method
from analysis.results.schema.regression import Characteristic, Described, EquationTwo, Regression, Spread, distances
from analysis.study.models import Study

_EQUATIONS = (Method.MLE, Method.APPROXIMATE, Method.GRID)
_STEPS_IN_AN_INTERVAL = 40  # at the least, so that rounding hides about a tenth of an SD


def blurred(
    study: Study, model: Model, details: Regression, records: list[Estimate]
) -> tuple[Regression, list[Estimate]]:
    def described(name: str, variable: Described) -> Described:
        number = model.design.predictors.get(name)
        if not isinstance(number, Number):
            return variable
        spread = _blurred(variable, model.trials.sum(), _sd(model, name))
        center = _centre(model, number) if study.variables[name].center is None else variable.center
        return variable.model_copy(update={"center": center, "mean": spread.mean, "sd": spread.sd})

    def within_groups(focus: str, row: Characteristic) -> Characteristic:
        if not row.groups:
            return row
        groups = zip(row.groups, model.tally(focus)[0], strict=True)
        return row.model_copy(update={"groups": [_blurred(*one, _sd(model, row.variable)) for one in groups]})

    changes: dict[str, object] = {
        "variables": {name: described(name, one) for name, one in details.variables.items()},
        "characteristics": {
            focus: [within_groups(focus, row) for row in rows] for focus, rows in details.characteristics.items()
        },
    }
    if small_foci(details):
        records = [_rounded(one) if one.method in _EQUATIONS else one for one in records]
        normal = details.methods.approximate
        normal = normal and EquationTwo.of(normal.at_mode, [round(value, 2) for value in normal.eigenvalues])
        changes["methods"] = details.methods.model_copy(update={"approximate": normal, "distances": distances(records)})
    return details.model_copy(update=changes), records


def _sd(model: Model, name: str) -> float:
    number = model.design.predictors[name]
    assert isinstance(number, Number)
    return number.per * weighted.mean_and_sd(model.values[name], model.trials)[1]


def _blurred(spread: Spread | Described, cases: float, overall_sd: float) -> Spread:
    if cases < policy.FEWEST_TO_DESCRIBE or spread.mean is None or spread.sd is None:
        return Spread()
    # The next round step is at most two and a half times as large.
    step = weighted.round_step(2.5 * policy.BLUR_IN_SDS * overall_sd / cases)
    return Spread(mean=weighted.to_step(spread.mean, step), sd=weighted.to_step(spread.sd, step))


def _centre(model: Model, number: Number) -> float:
    """A median that few cases share is some one person's value, and is rounded."""
    if model.trials @ (model.values[number.variable] == 0) >= policy.FEWEST_TO_DESCRIBE:
        return number.center
    return weighted.to_step(number.center, weighted.round_step(number.per * number.spread / 4))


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
