"""From a study file to its results."""

import os

from analysis.cases.selection import Cases, select_all
from analysis.cases.source import load_source
from analysis.cases.trials import load_trials
from analysis.design import build_model
from analysis.errors import CheckFailed, InputError
from analysis.estimates.challenges.examine import cross_examine
from analysis.estimates.juries import fit_juries
from analysis.estimates.regression import fit_analysis
from analysis.inference.cores import single_threaded_blas
from analysis.results.document import FORMAT, Record, Results
from analysis.results.provenance import provenance
from analysis.study.loader import StudyFile, load_study
from analysis.study.models import Juries


def fit(study: str | os.PathLike[str], trust: bool = False) -> Results:
    """Fit every analysis of a study file. `trust` allows `pages`, and files outside the study's folder."""
    return fit_study(load_study(study, trust))


def fit_study(study_file: StudyFile) -> Results:
    juries = study_file.study.juries
    with single_threaded_blas():
        return _fit_juries(study_file, juries) if juries else _fit_regressions(study_file)


def _document(
    study_file: StudyFile, hashes: dict[str, str], found: dict[str, list[Record]], **sections: object
) -> Record:
    study = study_file.study
    mark = {"synthetic": True} if study.synthetic else {}
    return {
        "format": FORMAT,
        **study.model_dump(include={"title", "source", "author", "date", "synthetic"}),
        **sections,
        "provenance": provenance(study_file, hashes),
        "estimates": [{"analysis": name, **record, **mark} for name, records in found.items() for record in records],
    }


def _fit_juries(study_file: StudyFile, juries: Juries) -> Results:
    trials = load_trials(study_file, juries)
    records, details = fit_juries(juries, trials)
    counts = {"cases": len(trials.convicted), "events": int(trials.convicted.sum())}
    hashes = {trials.sheet.origin.file: trials.sheet.sha256}
    sections = {"kind": "juries", "analyses": {"juries": counts}, "details": {"juries": details}}
    return Results(_document(study_file, hashes, {"juries": records}, **sections))


def _unknown_focus(cases: Cases) -> dict[str, tuple[int, int]]:
    rest, found = cases.incomplete, {}
    for name in rest.other_levels:
        rows = (rest.outcome >= 0) & (rest.clusters is None or rest.clusters >= 0)
        for other, decoded in rest.variables.items():
            rows &= decoded.known != (other == name)
        found[name] = int(rest.counts @ (rows & (rest.outcome == 1))), int(rest.counts @ (rows & (rest.outcome == 0)))
    return found


def _fit_regressions(study_file: StudyFile) -> Results:
    study, source = study_file.study, load_source(study_file)
    selected, steps, hashes, outcome = select_all(source), source.steps, source.hashes, source.outcome
    del source  # the files' text is the largest thing in memory, and is needed no more
    models = {name: build_model(study_file, name, cases) for name, cases in selected.items()}
    analyses, details, found = [], {}, {}
    try:
        for name, model in models.items():
            analyses.append(fit_analysis(study, name, selected[name], model))
        for fitted in analyses:
            name = fitted.name
            answers, records = cross_examine(fitted, analyses, _unknown_focus(selected[name]), study.seed)
            details[name], found[name] = fitted.details | answers, fitted.records + records
    except (CheckFailed, InputError) as failure:
        raise type(failure)(str(study_file.lines.error(("analyses", name), str(failure)))) from None
    counts = {name: {"cases": int(m.trials.sum()), "events": int(m.events.sum())} for name, m in models.items()}
    about_outcome = outcome.model_dump(include={"column", "event", "label"})
    document = _document(
        study_file,
        hashes,
        found,
        kind="regression",
        outcome=about_outcome,
        analyses=counts,
        files=[step.model_dump() for step in steps],
        details=details,
    )
    return Results(document, {fitted.name: fitted.posterior for fitted in analyses})
