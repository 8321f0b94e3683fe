"""‘You picked the model’: the difference in rates under other choices of controls."""

from collections.abc import Collection, Iterator

from analysis.findings.challenges.subject import Analysis, FocusFindings
from analysis.fits.fit import refit_each
from analysis.model.encoders import Number
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.challenges import Choice, ModelsAnswer, OtherModel
from analysis.results.schema.estimates import Figures

# A model, with its difference for each finding that it can speak to.
Fitted = tuple[Choice, str | None, Model, list[Figures | None]]


def answers(findings: FocusFindings) -> list[ModelsAnswer]:
    fitted = list(_distinct_models(findings))
    return [
        ModelsAnswer.of(
            [
                OtherModel(kind=kind, name=name, cases=int(model.trials.sum()), difference=difference)
                for kind, name, model, differences in fitted
                if (difference := differences[index])
            ],
            subject.finding.sign,
        )
        for index, subject in enumerate(findings.subjects)
    ]


def _identity(analysis: Analysis, dropped: Collection[str] = ()) -> object:
    """Two models are one if they have the same stated terms, cases and clusters, whatever their priors."""
    stated = analysis.stated
    terms = frozenset(frozenset(term.variables) for term in stated.design.without(dropped).terms)
    return terms, analysis.cases, stated.clusters and stated.clusters.count


def _distinct_models(findings: FocusFindings) -> Iterator[Fitted]:
    fit, focus = findings.fit, findings.fit.focus
    own, differences = findings.analyses[fit.analysis], [one.difference() for one in fit.comparisons]
    yield Choice.FINDING, None, fit.model, [findings.judged[difference] for difference in differences]
    if fit.guarded.additions and _same_rise(fit.model, fit.stated.model, focus):
        yield Choice.STATED, None, own.stated, [fit.stated[difference] for difference in differences]

    controls = [name for name in fit.model.design.predictors if name != focus]
    reductions = [(Choice.NO_CONTROLS, None, controls), *((Choice.WITHOUT, name, [name]) for name in controls)]
    seen = {_identity(own)}
    distinct = []
    for reduction in reductions:
        if (identity := _identity(own, reduction[2])) not in seen:
            seen.add(identity)
            distinct.append(reduction)

    def reduced(reduction: tuple[Choice, str | None, list[str]]) -> Fitted:
        kind, name, dropped = reduction
        log.info("%s: refitting without %s", fit.analysis, name or "controls")
        return kind, name, fit.model, [*fit.refit(fit.model.without(dropped), differences, "without", *sorted(dropped))]

    yield from refit_each(fit.model, reduced, distinct)

    for name, other in findings.analyses.items():
        if _identity(other) not in seen and _same_rise(fit.model, other.fit.model, focus):
            seen.add(_identity(other))
            shared = (comparison.within(other.fit.model) for comparison in fit.comparisons)
            yield (
                Choice.ANALYSIS,
                name,
                other.stated,
                [other.figures(one.difference()) if one else None for one in shared],
            )


def _same_rise(first: Model, second: Model, focus: str) -> bool:
    one, other = (model.design.predictors[focus] for model in (first, second))
    return not (isinstance(one, Number) and isinstance(other, Number)) or one.per == other.per
