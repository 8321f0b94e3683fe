"""‘You picked the model’: the difference in rates under other choices of controls."""

from collections.abc import Collection, Iterator

from analysis.findings.challenges.subject import Hearing
from analysis.fits.sampling import Variant, side_by_side
from analysis.model.encoders import Number
from analysis.model.model import Model
from analysis.progress import log
from analysis.results.schema.challenges import Choice, ModelsAnswer, OtherModel
from analysis.results.schema.estimates import Figures

# A model, with its difference for each finding that it can speak to.
Fitted = tuple[Choice, str | None, Model, list[Figures | None]]


def answers(hearing: Hearing) -> list[ModelsAnswer]:
    fitted = list(_distinct_models(hearing))
    return [
        ModelsAnswer.of(
            [
                OtherModel(kind=kind, name=name, cases=int(model.trials.sum()), difference=difference)
                for kind, name, model, differences in fitted
                if (difference := differences[index])
            ],
            subject.finding.sign,
        )
        for index, subject in enumerate(hearing.subjects)
    ]


def _identity(stated: Model, focus: str, dropped: Collection[str] = ()) -> object:
    """Two models are one if they have the same stated terms and cases, whatever their priors."""
    terms = frozenset(frozenset(term.variables) for term in stated.design.without(dropped).terms)

    def totals() -> str:
        if not stated.design.predictors[focus].levels:
            return str([stated.trials.sum(), stated.events.sum()])
        return str([sorted(counts.tolist()) for counts in stated.tally(focus)])

    return terms, stated.remembered(("totals", focus), totals), stated.clusters and stated.clusters.count


def _distinct_models(hearing: Hearing) -> Iterator[Fitted]:
    fit, focus = hearing.fit, hearing.fit.focus
    stated = hearing.analyses[fit.analysis][0]
    differences = [subject.comparison.difference(fit.guarded.typical) for subject in hearing.subjects]
    yield Choice.FINDING, None, fit.model, [fit.reported(difference) for difference in differences]
    if fit.guarded.additions and _same_rise(fit.model, stated.model, focus):
        yield Choice.STATED, None, stated.model, [stated[difference] for difference in differences]

    controls = [name for name in fit.model.design.predictors if name != focus]
    reductions = [(Choice.NO_CONTROLS, None, controls), *((Choice.WITHOUT, name, [name]) for name in controls)]
    seen = {_identity(stated.model, focus)}
    distinct = []
    for reduction in reductions:
        if (identity := _identity(stated.model, focus, reduction[2])) not in seen:
            seen.add(identity)
            distinct.append(reduction)

    def reduced(reduction: tuple[Choice, str | None, list[str]]) -> Fitted:
        kind, name, dropped = reduction
        log.info("%s: refitting without %s", fit.analysis, name or "controls")
        rng = fit.stream("without", *sorted(dropped))
        return kind, name, fit.model, [*fit.refits(differences)(rng, Variant(without=dropped))]

    yield from side_by_side(fit.model, reduced, distinct)

    for name, (their_stated, their_fit) in hearing.analyses.items():
        theirs = their_fit.posterior if their_fit else their_stated
        if focus in theirs.model.design.predictors and _same_rise(fit.model, theirs.model, focus):
            if (identity := _identity(their_stated.model, focus)) in seen:
                continue
            seen.add(identity)
            typical = fit.guarded.typical and theirs.model.clusters is not None
            shared = (subject.comparison.within(theirs.model) for subject in hearing.subjects)
            yield (
                Choice.ANALYSIS,
                name,
                theirs.model,
                [theirs[one.difference(typical)] if one else None for one in shared],
            )


def _same_rise(first: Model, second: Model, focus: str) -> bool:
    one, other = (model.design.predictors[focus] for model in (first, second))
    return not (isinstance(one, Number) and isinstance(other, Number)) or one.per == other.per
