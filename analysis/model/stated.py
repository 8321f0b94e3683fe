"""The stated model of an analysis: its terms and priors exactly as the study gives them."""

import numpy as np

from analysis import limits
from analysis.cases.clean.selection import Cases
from analysis.cases.read.values import Decoded
from analysis.errors import InputError, StudyError, suggest
from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.design import Design, Term
from analysis.model.encoders import CLUSTER, Binary, Category, Number, Predictor
from analysis.model.model import Model
from analysis.study.models import DEFAULT_PRIORS, Study
from analysis.study.text import fold

_FURTHEST_STEPS = 1e7


def _predictor(study: Study, analysis: str, name: str, decoded: Decoded, counts: Array) -> Predictor:
    declared = study.variables[name]
    if declared.type == "number":
        center = weighted.median(decoded.values, counts) if declared.center is None else declared.center
        steps = (decoded.values - center) / declared.per
        if np.abs(steps).max() > _FURTHEST_STEPS:
            raise InputError(
                f"{name!r} lies over ten million units from its centre. Give it a larger `per`, or check its values."
            )
        mean, spread = weighted.mean_and_sd(steps, counts)[0], weighted.spread(steps, counts)
        return Number(
            name, center=center, per=declared.per, mean=mean, median=weighted.median(steps, counts), spread=spread
        )
    if declared.type == "binary":
        return Binary(name, decoded.levels)
    cases = np.bincount(decoded.values, counts, len(decoded.levels))
    levels = tuple(level for level, count in zip(decoded.levels, cases, strict=True) if count)
    # Ties go by name, so that the order of the levels changes nothing.
    commonest = min(zip(-cases[cases > 0], map(fold, levels), strict=True))[1]
    wanted = study.analyses[analysis].at.get(name, commonest)
    return Category(name, levels, level_index(levels, wanted, ("analyses", analysis, "at", name)))


def level_index(levels: tuple[str, ...], wanted: str, place: tuple[str, ...]) -> int:
    """Of a level that the study names at this place."""
    folded = [fold(level) for level in levels]
    if fold(wanted) not in folded:
        raise StudyError(place, f"no case of this analysis has the level {wanted!r}. {suggest(wanted, levels)}")
    return folded.index(fold(wanted))


def encoded(predictor: Predictor, decoded: Decoded) -> Array:
    """A variable's values as a model holds them. One that is missing, or a level that it lacks, is NaN or −1."""
    if isinstance(predictor, Number):
        return predictor.in_steps(decoded.values)
    index = {level: position for position, level in enumerate(predictor.levels)}
    return np.array([*(index.get(level, -1) for level in decoded.levels), -1], np.int16)[decoded.values]


def values_of(predictors: dict[str, Predictor], cases: Cases) -> dict[str, Array]:
    values = {variable: encoded(predictor, cases.variables[variable]) for variable, predictor in predictors.items()}
    return values if cases.clusters is None else values | {CLUSTER: cases.clusters}


def build_model(study: Study, name: str, cases: Cases) -> Model:
    """Variables that do not vary among the analysis's cases are set aside."""
    analysis = study.analyses[name]
    priors = DEFAULT_PRIORS | study.priors | analysis.priors
    predictors = {
        variable: _predictor(study, name, variable, decoded, cases.counts)
        for variable, decoded in cases.variables.items()
        if np.ptp(decoded.values) > 0
    }
    terms = [Term((), priors["intercept"], "intercept")]
    for parts in analysis.term_parts:
        if set(parts) <= predictors.keys():
            prior = "interaction" if len(parts) > 1 else study.variables[parts[0]].prior
            factors = tuple(predictors[part] for part in parts)
            terms.append(Term(factors, priors[prior], prior) if isinstance(prior, str) else Term(factors, prior))
    values = values_of(predictors, cases)
    focus, varying = tuple(variable for variable in analysis.focus if variable in predictors), ()
    if cases.clusters is not None:
        varying = tuple(variable for variable in focus if predictors[variable].levels)  # type: ignore[assignment]
    design = Design(predictors, tuple(terms))
    model = Model(design, focus, values, cases.counts * cases.events, cases.counts, varying).collapsed()
    _refuse_size(model)
    if model.clusters and analysis.publishes and model.clusters.count > limits.PUBLISHED_CLUSTERS:
        raise InputError(
            f"{model.clusters.count:,} clusters are past the limit of {limits.PUBLISHED_CLUSTERS} that can be "
            "published. Keep fewer, or remove `publish`."
        )
    return model


def _refuse_size(model: Model) -> None:
    design = model.design
    if design.width > limits.MODEL_COLUMNS:
        widest = max(design.terms, key=lambda term: term.width)
        raise InputError(
            f"the model would have {design.width:,} columns, past the limit of {limits.MODEL_COLUMNS:,}. "
            f"The widest term is {widest.name!r}: gather its levels, or leave it out."
        )
    if design.width * len(model.trials) > limits.MODEL_CELLS:
        raise InputError(
            f"{len(model.trials):,} distinct cases by {design.width} columns is past the limit of "
            f"{limits.MODEL_CELLS:,} cells. Band the numbers with `breaks`, or use fewer terms."
        )
    for name in model.focus:
        if (levels := len(design.predictors[name].levels)) > limits.FOCUS_LEVELS:
            raise InputError(
                f"the focus {name!r} has {levels} levels, past the limit of {limits.FOCUS_LEVELS}. Gather some."
            )
    if model.clusters and model.clusters.count < 2:
        raise InputError("all the cases are in one cluster. Remove `cluster`, or name another column.")
