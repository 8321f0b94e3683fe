"""A regression study: each analysis's stated model, then its guarded ones, their findings and the challenges."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from analysis import policy
from analysis.cases.clean.matching import described
from analysis.cases.clean.selection import Cases, select_all
from analysis.cases.clean.source import Files, load_source
from analysis.findings.challenges import model_fit, overlap
from analysis.findings.challenges.examine import challenged
from analysis.findings.challenges.subject import Analysis, FocusFindings
from analysis.findings.comparisons import Comparison, by_falling_rate, comparisons
from analysis.findings.guarded import GuardedFit, guarded_quantities
from analysis.findings.unnamed_clusters import with_unnamed_clusters
from analysis.findings.verdicts import Judged, judge
from analysis.fits.fit import Fit, stream
from analysis.fits.jackknife import JackknifeFit
from analysis.fits.quantities import Quantity, Recorder, catalogue
from analysis.fits.stated import StatedFit, densities, fit_stated, sampled_within_reason
from analysis.model.encoders import Number
from analysis.model.guarded import Guarded, guard
from analysis.model.imputation import Rows
from analysis.model.model import ClusterRole, Model
from analysis.model.stated import build_model
from analysis.progress import log
from analysis.questions.presentation import presented
from analysis.questions.privacy.disclosure import disclosed
from analysis.questions.privacy.names import naming_columns
from analysis.questions.privacy.numbers import blurred
from analysis.questions.provenance import front_matter
from analysis.questions.regression.description import characteristics, describe_terms, describe_variables
from analysis.questions.regression.draws import labelled_draws
from analysis.questions.regression.notes import data_notes
from analysis.questions.stages.assembly import cumulative
from analysis.questions.stages.estimates import Stage
from analysis.questions.units import shrunk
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
                compared = comparisons(study, name, one.model, focus, order[focus])
                guarded.append((with_unnamed_clusters(one, compared, selected[name]), compared))
        declared = study.outcome_of(name)
        outcome = Outcome(column=declared.read_from, event=described(declared.event or []), out_of=declared.out_of)
        plans[name] = Plan(name, outcome, selected[name], model, quantities, guarded)
    return [plans[name] for name in selected]


@dataclass(frozen=True)
class Fitted:
    plan: Plan
    record: Recorder
    stated: StatedFit
    judged: dict[str, Judged]  # by focus

    def fit_for(self, name: str) -> Fit:
        """The guarded model of a focus, or the stated model for any other variable."""
        if name in self.judged:
            return self.judged[name].fit.posterior
        model, sampled = self.plan.model, self.stated.posterior
        return sampled if sampled and not model.has_effects else JackknifeFit.of(model.without_effects(), name)

    def as_another_model(self, name: str) -> Analysis:
        cases, fit = self.plan.cases, self.fit_for(name)
        digest = hashlib.sha256(cases.rows.tobytes()).digest()
        return Analysis(self.plan.model, digest, fit, self.judged.get(name, fit).__getitem__)


def fit_regression_study(study_file: StudyFile, challenges: bool) -> Results:
    source = load_source(study_file)
    selected, files, naming = select_all(source), source.about, naming_columns(source)
    del source  # the files' text is the largest thing in memory, and is needed no more
    whole = regression_results(study_file, files, fit_analyses(study_file, selected), challenges)
    return replace(whole, typed=disclosed(whole.typed, naming))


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
            findings = [one for judged in fitted.judged.values() for one in _findings(judged, analyses, challenges)]
            everything = _details(study, fitted, findings, challenges)
        details[name], stated = blurred(study, fitted.plan.model, everything, fitted.stated.records)
        estimates += stated + _guarded_records(fitted)
        estimates += [record for finding in findings for record in finding.records(name, study.synthetic)]
        if study.analyses[name].publishes and fitted.plan.model.has_both_outcomes:
            units, records = _units(fitted, study.seed)
            details[name], estimates = details[name].model_copy(update={"units": units}), estimates + records
    if study.stages:
        focus = study.staged_focus
        staged = [Stage(name, analyses[name].plan.cases, analyses[name].fit_for(focus)) for name in study.stages]
        stages, records = cumulative(staged, focus, details, study)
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
    draws = {
        name: partial(labelled_draws, one.stated.posterior) for name, one in analyses.items() if one.stated.posterior
    }
    return Results(presented(document, study_file), draws)


def _units(fitted: Fitted, seed: int) -> tuple[Units, list[Estimate]]:
    first = next((judged.fit for judged in fitted.judged.values()), None)
    model = shrunk.with_effects(first.guarded) if first else fitted.plan.model
    posterior = fitted.stated.posterior
    if first and (model.design, model.varying) != (fitted.plan.model.design, fitted.plan.model.varying):
        compared = [one.contrast(model.design) for one in first.comparisons]
        posterior = sampled_within_reason(model, compared, stream(seed, fitted.plan.name, "clusters"))
    names = fitted.plan.cases.cluster_names
    return published(model, posterior, first.comparisons if first else [], names, fitted.record)


def _fit(study: Study, plan: Plan) -> Fitted:
    record = Recorder(plan.name, study.synthetic)
    set_aside = [name for name in study.analyses[plan.name].variables if name not in plan.model.design.predictors]
    stated = fit_stated(plan.model, plan.quantities, set_aside, record, study.seed)
    judged = {}
    for guarded, compared in plan.guarded:
        log.info("%s: fitting the guarded model", plan.name)
        outside = Rows.outside(guarded.model, guarded.focus, plan.cases)
        judged[guarded.focus] = judge(
            GuardedFit.of(plan.name, study.seed, guarded, compared, outside, stated.posterior)
        )
    return Fitted(plan, record, stated, judged)


def _findings(judged: Judged, analyses: dict[str, Fitted], challenges: bool) -> list[Finding]:
    if not challenges:
        return judged.findings
    own, focus = analyses[judged.fit.analysis].plan, judged.fit.focus
    alike = {
        name: other.as_another_model(focus)
        for name, other in analyses.items()
        if other.plan.outcome == own.outcome and focus in other.plan.model.design.predictors
    }
    return challenged(FocusFindings(judged, own.outcome.measure.kind, own.cases.incomplete.other_levels[focus], alike))


def _guarded_records(fitted: Fitted) -> list[Estimate]:
    """What depends on the prior in the stated model does so in the guarded one too."""
    prior_bound = {
        (one.quantity, *one.key[3:]) for one in fitted.stated.records if one.reason is Reason.DEPENDS_ON_PRIOR
    }
    records = []
    for judged in fitted.judged.values():
        for quantity in guarded_quantities(judged.fit.guarded, judged.fit.comparisons):
            figures = judged[quantity]
            if figures.reason is None and quantity.key in prior_bound:
                figures = figures.because(Reason.DEPENDS_ON_PRIOR)
            records += fitted.record(quantity, Method.GUARDED, figures)
    return records


def _dominant_share(model: Model) -> float | None:
    share = np.bincount(model.clusters.index, model.trials).max() / model.trials.sum() if model.clusters else 0
    return min(round(share, 2), 0.99) if share > policy.DOMINANT_SHARE else None


def _guard(fit: GuardedFit, cases: Cases, chosen: bool, challenges: bool) -> Guard:
    predictor = fit.model.design.predictors[fit.focus]
    return Guard(
        fitted_by=fit.posterior.kind,
        these_clusters_only=fit.model.cluster_role is ClusterRole.CONTROL,
        searched_for_clusters=cases.unused is not None,
        dominant_cluster=_dominant_share(fit.model),
        additions=fit.guarded.additions,
        candidates=fit.guarded.candidates,
        rise=predictor.per if isinstance(predictor, Number) else None,
        capped=isinstance(predictor, Number) and fit.guarded.applies(Safeguard.RANGE),
        chosen=chosen,
        curves=fit.curves(),
        diagnostics=fit.posterior.diagnostics,
        fit=model_fit.answer(fit) if challenges else None,
        overlap=overlap.answer(fit) if challenges else None,
    )


def _details(study: Study, fitted: Fitted, findings: list[Finding], challenges: bool) -> Regression:
    name, model, cases, stated = fitted.plan.name, fitted.plan.model, fitted.plan.cases, fitted.stated
    declared, predictors = study.analyses[name], model.design.predictors
    guards = {
        focus: _guard(judged.fit, cases, focus in declared.compare, challenges)
        for focus, judged in fitted.judged.items()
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
        diagnostics=stated.posterior.diagnostics if stated.posterior else None,
        densities=densities(stated.posterior) if stated.posterior else [],
        waived=[safeguard for safeguard in Safeguard if safeguard in declared.safeguards],
        guards=guards,
        findings=findings,
        leading=leading_finding(findings, guards),
    )
