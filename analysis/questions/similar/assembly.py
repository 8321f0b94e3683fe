"""From a study and one of its cases to the annex on that case."""

from dataclasses import replace

import numpy as np

from analysis.cases.clean.selection import Cases, select_all
from analysis.cases.clean.source import Source, load_source
from analysis.cases.read.columns import Array, Column
from analysis.cases.read.values import Decoded
from analysis.errors import InputError, suggest
from analysis.fits.fit import Fit
from analysis.fits.quantities import Quantity
from analysis.inference.blas import single_threaded_blas
from analysis.model.encoders import CLUSTER
from analysis.model.stated import encoded
from analysis.questions.regression.assembly import fit_analyses, regression_results
from analysis.questions.similar import neighbours
from analysis.results.document import Results
from analysis.results.schema.annex import Annex, Case, Likeness, Neighbours, Value
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind
from analysis.study.loader import StudyFile
from analysis.study.text import fold, tidy


def similar_cases(study_file: StudyFile, case: list[str], analysis: str | None, wanted: int) -> tuple[Results, Annex]:
    name = _analysis(study_file, analysis)
    focus, source = study_file.study.analyses[name].focus[0], load_source(study_file)
    selected = select_all(source, name_clusters=True)
    cases, identifiers = selected[name], [source.sheet[column] for column in source.data.id or []]
    subject = _subject(cases, _rows_of(identifiers, case), name)
    if (cases.counts != 1).any():
        raise InputError("Some rows stand for several cases. An annex needs one row for each case.")
    with single_threaded_blas():
        fitted = fit_analyses(study_file, {name: cases})
        if focus not in fitted[name].judged:
            raise InputError(f"In analysis {name!r}, every case has the same group or the same outcome.")
        annex = _annex(source, name, focus, cases, subject, fitted[name].fit_for(focus), wanted)
        alone = study_file.study.model_copy(update={"stages": [], "main": name})
        return regression_results(replace(study_file, study=alone), source.about, fitted, challenges=False), annex


def _analysis(study_file: StudyFile, name: str | None) -> str:
    study = study_file.study
    if not (study.data and study.data.id and study.analyses):
        raise study_file.lines.error(("data", "id"), "an annex needs analyses, and this key to find its case. Add it.")
    with_focus = sorted(
        (key for key, one in study.analyses.items() if one.focus), key=lambda key: not study.analyses[key].variables[1:]
    )
    name = name or study.main or next(iter(with_focus), next(iter(study.analyses)))
    if name not in study.analyses:
        raise InputError(f"There is no analysis {name!r}. {suggest(name, study.analyses)}")
    if name not in with_focus or study.variables[study.analyses[name].focus[0]].type == "number":
        raise study_file.lines.error(("analyses", name, "focus"), "an annex needs a first focus that has groups.")
    return name


def _rows_of(identifiers: list[Column], case: list[str]) -> Array:
    names = ", ".join(repr(column.name) for column in identifiers)
    if len(case) != len(identifiers):
        raise InputError(f"A case is identified by {names}. Give --case once for each, in that order.")
    matches = [column.having({fold(value)})[column.codes] for column, value in zip(identifiers, case, strict=True)]
    if not len(rows := np.flatnonzero(np.all(matches, axis=0))):
        raise InputError(f"No case has {', '.join(map(repr, case))} under {names}. Check it against the file.")
    return rows


def _with_clusters(variables: dict[str, Decoded], clusters: Array | None, cases: Cases) -> dict[str, Decoded]:
    return variables if clusters is None else variables | {CLUSTER: Decoded(clusters, cases.cluster_names)}


class _Table:
    """Some cases' values, with the cluster among them, and their rows of the file."""

    def __init__(self, variables: dict[str, Decoded], outcomes: Array, rows: Array):
        self.variables, self.outcomes, self.rows = variables, outcomes, rows

    def value(self, name: str, index: int) -> Value:
        one = self.variables[name]
        if not Decoded(one.values[index], one.levels).known:
            return None
        return one.levels[one.values[index]] if one.levels else float(one.values[index])


def _subject(cases: Cases, rows: Array, analysis: str) -> _Table:
    """It may be one that the analysis drops for want of a value, as a case that is still open lacks its outcome."""
    found = [
        _Table(
            {
                name: Decoded(one.values[[at]], one.levels)
                for name, one in _with_clusters(part.variables, part.clusters, cases).items()
            },
            outcomes[[at]],
            part.rows[[at]],
        )
        for part, outcomes in ((cases, cases.events * 1), (cases.incomplete, cases.incomplete.outcome))
        for at in np.flatnonzero(np.isin(part.rows, rows))
    ]
    if len(found) != 1:
        raise InputError(
            "That identifier stands for several cases. Choose one with `take` in the study."
            if found
            else f"Analysis {analysis!r} leaves that case out, by a filter or a stage. Choose another --analysis."
        )
    return found[0]


def _annex(source: Source, name: str, focus: str, cases: Cases, subject: _Table, posterior: Fit, wanted: int) -> Annex:
    predictors = posterior.model.design.predictors
    others = _Table(_with_clusters(cases.variables, cases.clusters, cases), cases.events * 1, cases.rows)
    shown = [one for one in others.variables if one != focus and one in (*predictors, CLUSTER)]
    lacking = [one for one in shown if subject.value(one, 0) is None]
    compared = {one: others.variables[one] for one in shown if one not in lacking}
    scales, limit = neighbours.scales(compared), neighbours.close_within(len(compared))
    own = {one: subject.variables[one].values[0] for one in compared}
    distance = np.broadcast_to(neighbours.distances(compared, own, scales), cases.rows.shape)
    identifiers = [source.sheet[column] for column in source.data.id or []]

    def described(table: _Table, index: int, apart: float) -> Case:
        return Case(
            identifier=", ".join(tidy(one.values[one.codes[table.rows[index]]]) for one in identifiers),
            group=table.value(focus, index),
            outcome=None if table.outcomes[index] < 0 else bool(table.outcomes[index]),
            values={one: table.value(one, index) for one in shown},
            distance=apart,
            close=apart <= limit,
        )

    groups = []
    for level, label in enumerate(predictors[focus].levels):
        members = (encoded(predictors[focus], cases.variables[focus]) == level) & (cases.rows != subject.rows[0])
        chosen = neighbours.nearest(distance, members, wanted)
        close = chosen[distance[chosen] <= limit]
        likeness = {
            key: Likeness(
                same=(one.values[chosen] == own[key]).sum(), mean=one.values[chosen].mean() if key in scales else None
            )
            for key, one in compared.items()
            if len(chosen)
        }
        groups.append(
            Neighbours(
                level=label,
                chance=_chance(posterior, subject, focus, level),
                cases=[described(others, index, distance[index]) for index in chosen],
                events=cases.events[chosen].sum(),
                close=len(close),
                close_events=cases.events[close].sum(),
                likeness=likeness,
            )
        )
    about = {"analysis": name, "focus": focus, "wanted": wanted, "close_within": limit, "scales": scales}
    return Annex(**about, subject=described(subject, 0, 0), lacking=lacking, groups=groups)


def _chance(posterior: Fit, subject: _Table, focus: str, level: int) -> Figures | None:
    """With its cluster's own level or mix of cases, or in a typical cluster if the model has not seen that."""
    model = posterior.model
    values = {name: encoded(one, subject.variables[name]) for name, one in model.design.predictors.items()}
    values[focus] = np.array([level])
    if not all(Decoded(column, model.design.predictors[name].levels).known.all() for name, column in values.items()):
        return None
    if model.clusters:
        values[CLUSTER] = subject.variables[CLUSTER].values
    (row,) = model.design.matrix(values, 1)
    return posterior[Quantity(Kind.PROBABILITY, focus, {"subject": str(level)}, row=row)]
