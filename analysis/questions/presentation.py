"""The part of a study that only names and introduces things. It is laid over a fit, and can change without another."""

from typing import Any, TypeVar

from analysis.questions.privacy.names import without_names
from analysis.questions.provenance import front_matter
from analysis.results.schema.document import Document, OfCaseFiles, RegressionResults, SharesResults
from analysis.results.schema.naming import CASE, CLUSTER, Filing, Noun
from analysis.results.schema.regression import Described, Regression, default_main
from analysis.study.loader import StudyFile
from analysis.study.models import Study
from analysis.study.text import fold

AnyDocument = TypeVar("AnyDocument", bound=Document)

_PRESENTATION: dict[str, Any] = {
    **dict.fromkeys(("title", "source", "author", "date", "paper", "pages", "unit", "main", "filing"), True),
    "outcome": {"label"},
    "variables": {"__all__": {"label", "describe"}},
    "analyses": {"__all__": {"label": True, "cluster": {"label"}, "outcome": {"label"}}},
}


def what_is_fitted(study: Study) -> str:
    """Two studies that agree in this, and in their case files, have the same fit."""
    analyses = {name: one.model_copy(update={"cluster": one.clustering}) for name, one in study.analyses.items()}
    return study.model_copy(update={"analyses": analyses}).model_dump_json(exclude=_PRESENTATION)


def presented(document: AnyDocument, study_file: StudyFile) -> AnyDocument:
    study = study_file.study
    changes = front_matter(study_file, {one.file: one.sha256 for one in document.provenance.data}) | {
        "unit": Noun.of(study.unit) if study.unit else CASE,
        "filing": study.filing and Filing(**study.filing.model_dump()),
    }
    if isinstance(document, OfCaseFiles) and study.data:
        filtered = [*study.data.keep, *(column for one in study.analyses.values() for column in one.keep)]
        labels = {fold(study.column_of(name)): one.label for name, one in study.variables.items() if one.label}
        changes["column_labels"] = {column: labels[fold(column)] for column in filtered if fold(column) in labels}
    if isinstance(document, RegressionResults):
        details = {name: _named(one, name, study) for name, one in document.details.items()}
        main = study.main or default_main(details)
        changes |= {"details": details, "main": main, "outcome": details[main].outcome}
    elif isinstance(document, SharesResults):
        changes["details"] = {
            name: one.model_copy(update={"variables": _described(one.variables, study)})
            for name, one in document.details.items()
        }
    return without_names(document.model_copy(update=changes))  # type: ignore[return-value]


def _described(variables: dict[str, Described], study: Study) -> dict[str, Described]:
    return variables | {
        name: variables[name].model_copy(update={"label": declared.label or name, "describe": declared.describe})
        for name, declared in study.variables.items()
        if name in variables
    }


def _named(details: Regression, name: str, study: Study) -> Regression:
    cluster = study.analyses[name].clustering
    noun = cluster and (Noun.of(cluster.label) if cluster.label else Noun.of_column(cluster.column))
    names = {
        "label": study.analyses[name].label or name,
        "outcome": details.outcome.model_copy(update={"label": study.outcome_of(name).label}),
        "variables": _described(details.variables, study),
        "cluster": noun or CLUSTER,
    }
    return details.model_copy(update=names)
