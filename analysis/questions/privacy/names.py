"""The study's own words, without any that name a case or a cluster that is not published."""

from copy import deepcopy
from typing import Any, TypeVar

import numpy as np

from analysis import policy
from analysis.cases.audit.identifiers import names_a_case
from analysis.cases.clean.source import Source
from analysis.results.schema.base import Shape
from analysis.results.schema.cases import ColumnTest, Kept, OtherThan, ValueOrCondition, Withheld
from analysis.results.schema.document import Document, RegressionResults, SharesResults
from analysis.study.conditions import leaves
from analysis.study.text import fold

AnyDocument = TypeVar("AnyDocument", bound=Document)
Settings = dict[str, Any]


def naming_columns(source: Source) -> list[str]:
    """Of the columns whose values the study lists, those that identify a case or an unpublished cluster, folded."""
    study, data = source.study_file.study, source.data
    clusterings = [one.clustering for one in study.analyses.values() if one.clustering]
    published = {fold(one.column) for one in clusterings if one.publish}
    declared = {fold(column) for column in data.id or []} | {fold(one.column) for one in clusterings}

    def tells_cases_apart(column: str) -> bool:
        distinct = int(np.count_nonzero(source.sheet[column].tally(source.counts)))
        cases = int(source.counts.sum())
        return distinct >= policy.FEWEST_IDENTIFIERS and cases < policy.FEWEST_TO_DESCRIBE * distinct

    filters = [*data.keep.items(), *(pair for one in study.analyses.values() for pair in one.keep.items())]
    tests = [pair for one in data.derive.values() for pair in one.mentions()]
    codes = [*data.missing_in.items(), *data.as_is.items()]
    gathered = [(study.column_of(name), [*one.items, *one.missing]) for name, one in study.variables.items()]
    listed = {
        column
        for column, items in (*filters, *tests, *codes, *gathered)
        if any(isinstance(item, str) for item in leaves(items))
    }
    naming = (one for one in listed if fold(one) in declared or names_a_case(one) or tells_cases_apart(one))
    return sorted(set(map(fold, naming)) - published)


def without_names(document: AnyDocument) -> AnyDocument:
    """The filing goes from the settings too, since no result depends on it."""
    settings = {key: body for key, body in document.provenance.settings.items() if key != "filing"}
    changes: dict[str, Any] = {}
    if isinstance(document, RegressionResults | SharesResults) and (columns := set(document.withheld_columns)):
        settings = _in_settings(settings, columns)
        flows = {name: {"flow": _in_steps(one.flow, columns)} for name, one in document.details.items()}
        changes["details"] = {name: one.model_copy(update=flows[name]) for name, one in document.details.items()}
        changes["files"] = _in_steps(document.files, columns)
    changes["provenance"] = document.provenance.model_copy(update={"settings": settings})
    return document.model_copy(update=changes)  # type: ignore[return-value]


def _in_steps(part: Any, columns: set[str]) -> Any:
    if isinstance(part, Kept | ColumnTest) and fold(part.column) in columns:
        return part.model_copy(update={"values": _counted(part.values)})
    if isinstance(part, Shape):
        return part.model_copy(update={name: _in_steps(body, columns) for name, body in part})
    return [_in_steps(one, columns) for one in part] if isinstance(part, list) else part


def _counted(values: list[Any]) -> list[ValueOrCondition]:
    """With the number of names in their place."""
    names = sum(isinstance(one, str) for one in values)
    conditions = [
        one.model_copy(update={"values": _counted(one.values)}) if isinstance(one, OtherThan) else one
        for one in values
        if not isinstance(one, str)
    ]
    return [Withheld(values=names)] * bool(names) + conditions


def _in_settings(settings: Settings, columns: set[str]) -> Settings:
    settings = deepcopy(settings)
    data = settings["data"]
    derivations = data.get("derive", {}).values()
    by_column = [
        *(data.get(key) for key in ("keep", "missing_in", "as_is")),
        *(one.get("keep") for one in settings.get("analyses", {}).values()),
        *(one.get(key) for one in derivations for key in ("any", "all")),
        *(rule.get("when") for one in derivations for rule in one.get("first", [])),
    ]
    for lists in filter(None, by_column):
        lists |= {column: _masked(listed) for column, listed in lists.items() if fold(column) in columns}
    for name, variable in settings.get("variables", {}).items():
        if fold(variable.get("column", name)) in columns:
            variable |= {
                key: _masked(variable[key]) for key in ("is", "is_not", "levels", "missing") if key in variable
            }
    return settings


def _masked(listed: Any) -> Any:
    if isinstance(listed, list):
        names = sum(isinstance(one, str) for one in listed)
        return [{"withheld": names}] * bool(names) + [_masked(one) for one in listed if not isinstance(one, str)]
    return {key: _masked(body) for key, body in listed.items()} if isinstance(listed, dict) else listed
