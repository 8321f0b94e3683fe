"""A regression study: each analysis's stated model, then its guarded ones, their findings and the challenges."""

from dataclasses import dataclass
from functools import partial

from analysis.cases.clean.matching import described
from analysis.cases.clean.selection import Cases, select_all
from analysis.cases.clean.source import Files, load_source
from analysis.findings.challenges import fit as fit_check
from analysis.findings.challenges import overlap
from analysis.findings.challenges.examine import cross_examine
from analysis.findings.challenges.subject import Hearing, Subject
from analysis.findings.comparisons import Comparison, by_falling_rate, comparisons
from analysis.findings.guarded import GuardedFit, guarded_quantities
from analysis.findings.verdicts import judge
from analysis.fits.posterior import Posterior
from analysis.fits.quantities import Quantity, Recorder, catalogue
from analysis.fits.stated import StatedFit, densities, fit_stated
from analysis.model.encoders import Number
from analysis.model.guarded import Guarded, guard
from analysis.model.imputation import Rows
from analysis.model.model import Model
from analysis.model.stated import build_model
from analysis.progress import log
from analysis.questions.presentation import presented
from analysis.questions.provenance import front_matter
from analysis.questions.regression.description import characteristics, describe_terms, describe_variables
from analysis.questions.regression.draws import labelled_draws
from analysis.questions.regression.notes import data_notes
from analysis.questions.regression.privacy import protected
from analysis.questions.stages.assembly import cumulative
from analysis.questions.stages.estimates import Stage
from analysis.questions.units.assembly import published
from analysis.results.document import Results
from analysis.results.schema.cases import Account, Outcome
from analysis.results.schema.document import Counts, RegressionResults
from analysis.results.schema.estimates import Estimate, Reason
from analysis.results.schema.findings import Finding
from analysis.results.schema.guards import Guard
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.regression import Regression, default_main, leading_finding
from analysis.results.schema.units import Units
from analysis.study.loader import StudyFile
from analysis.study.models import Safeguard, Study


@dataclass(frozen=True)
class Plan:
    """An analysis before any sampling. Whatever is wrong with it, or past a limit, has been found by now."""

    name: str
    outcome: Outcome
    cases: Cases
    model: Model
    quantities: list[Quantity]
    guarded: list[tuple[Guarded, list[Comparison]]]


def plan(study_file: StudyFile, selected: dict[str, Cases]) -> list[Plan]:
    study, stated = study_file.study, {}
    for name, cases in selected.items():
        with study_file.lines.locating(("analyses", name)):
            model = build_model(study, name, cases)
            stated[name] = model, catalogue(model)
    # One order of levels serves the whole report: that of the first analysis with controls, where there is one.
    order: dict[str, list[str]] = {}
    plans = {}
    for name in sorted(stated, key=lambda name: len(stated[name][0].design.predictors) < 2):
        (model, quantities), guarded = stated[name], []
        with study_file.lines.locating(("analyses", name)):
            for focus in model.focus if model.has_both_outcomes else ():
                log.info("%s: looking for what the model of %s needs", name, focus)
                one = guard(model, focus, study.analyses[name].safeguards)
                order[focus] = list(dict.fromkeys(order.get(focus, []) + by_falling_rate(one.model, focus)))
                guarded.append((one, comparisons(study, name, one.model, focus, order[focus])))
        declared = study.outcome_of(name)
        outcome = Outcome(column=declared.read_from, event=described(declared.event or []), out_of=declared.out_of)
        plans[name] = Plan(name, outcome, selected[name], model, quantities, guarded)
    return [plans[name] for name in selected]


@dataclass(frozen=True)
class Fitted:
    plan: Plan
    record: Recorder
    stated: StatedFit
    guarded: dict[str, GuardedFit]

    def posterior_for(self, focus: str) -> Posterior:
        return self.guarded[focus].posterior if focus in self.guarded else self.stated.posterior


def fit_regression_study(study_file: StudyFile, challenges: bool) -> Results:
    source = load_source(study_file)
    selected, files = select_all(source), source.about
    del source  # the files' text is the largest thing in memory, and is needed no more
    return regression_results(study_file, files, fit_analyses(study_file, selected), challenges)


def fit_analyses(study_file: StudyFile, selected: dict[str, Cases]) -> dict[str, Fitted]:
    analyses = {}
    for one in plan(study_file, selected):
        with study_file.lines.locating(("analyses", one.name)):
            analyses[one.name] = _fit(study_file.study, one)
    return analyses


def regression_results(study_file: StudyFile, files: Files, analyses: dict[str, Fitted], challenges: bool) -> Results:
    study, details, estimates, stages = study_file.study, {}, [], None
    for name, fitted in analyses.items():
        with study_file.lines.locating(("analyses", name)):
            findings = [finding for fit in fitted.guarded.values() for finding in _findings(fit, analyses, challenges)]
            everything = _details(study, fitted, findings, challenges)
        details[name], stated = protected(fitted.plan.model, everything, fitted.stated.records)
        estimates += stated + _guarded_records(fitted)
        estimates += [record for finding in findings for record in finding.records(name, study.synthetic)]
        if study.analyses[name].publishes and fitted.plan.model.has_both_outcomes:
            units, records = _units(fitted)
            details[name], estimates = details[name].model_copy(update={"units": units}), estimates + records
    if study.stages:
        focus = study.staged_focus
        staged = [Stage(name, analyses[name].plan.cases, analyses[name].posterior_for(focus)) for name in study.stages]
        stages, records = cumulative(staged, focus, details, study.synthetic)
        estimates += records
    models, main = {name: fitted.plan.model for name, fitted in analyses.items()}, default_main(details)
    document = RegressionResults(
        **front_matter(study_file, files.hashes),
        outcome=details[main].outcome,
        main=main,
        analyses={name: Counts(cases=model.trials.sum(), events=model.events.sum()) for name, model in models.items()},
        files=files.steps,
        challenged=challenges,
        details=details,
        stages=stages,
        estimates=estimates,
    )
    draws = {name: partial(labelled_draws, fitted.stated.posterior) for name, fitted in analyses.items()}
    return Results(presented(document, study_file), draws)


def _units(fitted: Fitted) -> tuple[Units, list[Estimate]]:
    first = next(iter(fitted.guarded.values()), None)
    posterior, compared = (first.posterior, first.comparisons) if first else (fitted.stated.posterior, [])
    return published(posterior, compared, fitted.plan.cases.cluster_names, fitted.record)


def _fit(study: Study, plan: Plan) -> Fitted:
    record = Recorder(plan.name, study.synthetic)
    set_aside = [name for name in study.analyses[plan.name].variables if name not in plan.model.design.predictors]
    stated = fit_stated(plan.model, plan.quantities, set_aside, record, study.seed)
    fits = {}
    for guarded, compared in plan.guarded:
        log.info("%s: sampling the guarded model", plan.name)
        outside = Rows.outside(guarded.model, guarded.focus, plan.cases.incomplete)
        fits[guarded.focus] = GuardedFit.of(plan.name, study.seed, guarded, compared, outside, stated.posterior)
    return Fitted(plan, record, stated, fits)


def _findings(fit: GuardedFit, analyses: dict[str, Fitted], challenges: bool) -> list[Finding]:
    own = analyses[fit.analysis]
    findings = judge(fit, own.stated.posterior)
    if not challenges:
        return findings
    subjects = [
        Subject(one, finding, fit.contrast(one)) for one, finding in zip(fit.comparisons, findings, strict=True)
    ]
    alike = {name: other for name, other in analyses.items() if other.plan.outcome == own.plan.outcome}
    models = {name: (other.stated.posterior, other.guarded.get(fit.focus)) for name, other in alike.items()}
    return cross_examine(Hearing(fit, subjects, own.plan.cases.incomplete.other_levels[fit.focus], models))


def _guarded_records(fitted: Fitted) -> list[Estimate]:
    """What depends on the prior in the stated model does so in the guarded one too."""
    prior_bound = {
        (one.quantity, *one.key[3:]) for one in fitted.stated.records if one.reason is Reason.DEPENDS_ON_PRIOR
    }
    records = []
    for fit in fitted.guarded.values():
        for quantity in guarded_quantities(fit.guarded, fit.comparisons):
            figures = fit.reported(quantity)
            if figures.reason is None and quantity.key in prior_bound:
                figures = figures.because(Reason.DEPENDS_ON_PRIOR)
            records += fitted.record(quantity, Method.GUARDED, figures)
    return records


def _guard(fit: GuardedFit, stated: Posterior, chosen: bool, challenges: bool) -> Guard:
    predictor = fit.model.design.predictors[fit.focus]
    return Guard(
        additions=fit.guarded.additions,
        candidates=fit.guarded.candidates,
        rise=predictor.per if isinstance(predictor, Number) else None,
        capped=isinstance(predictor, Number) and fit.guarded.applies(Safeguard.RANGE),
        chosen=chosen,
        curves=fit.curves(stated),
        diagnostics=fit.diagnostics,
        fit=fit_check.answer(fit) if challenges else None,
        overlap=overlap.answer(fit) if challenges else None,
    )


def _details(study: Study, fitted: Fitted, findings: list[Finding], challenges: bool) -> Regression:
    name, model, cases, stated = fitted.plan.name, fitted.plan.model, fitted.plan.cases, fitted.stated
    declared, predictors = study.analyses[name], model.design.predictors
    guards = {
        focus: _guard(fit, stated.posterior, focus in declared.compare, challenges)
        for focus, fit in fitted.guarded.items()
    }
    return Regression(
        label=name,
        outcome=fitted.plan.outcome,
        focus=list(model.focus),
        patterns=len(model.trials),
        columns=model.design.width,
        clusters=model.clusters.count if model.clusters else None,
        flow=cases.flow,
        account=Account.of(cases.flow),
        missingness=cases.missingness,
        variables=describe_variables(study, declared.variables, model),
        terms=describe_terms(model),
        characteristics={focus: characteristics(model, focus) for focus in model.focus if predictors[focus].levels},
        contrasts=sum(quantity.kind is Kind.ODDS_RATIO for quantity in fitted.plan.quantities),
        notes=data_notes(cases, model, stated.classical),
        methods=stated.methods,
        diagnostics=stated.diagnostics,
        densities=densities(stated.posterior),
        waived=[safeguard for safeguard in Safeguard if safeguard in declared.safeguards],
        guards=guards,
        findings=findings,
        leading=leading_finding(findings, guards),
    )
