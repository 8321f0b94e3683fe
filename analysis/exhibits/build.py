"""All of a study's exhibits."""

from analysis.exhibits import (
    cautions,
    common,
    estimates,
    findings,
    flow,
    groups,
    juries,
    methods,
    model,
    pairwise,
    safeguards,
    summary,
)
from analysis.exhibits.challenges import classical, fit, influence, models, omitted, prior, unknowns
from analysis.exhibits.collection import Exhibits
from analysis.exhibits.view import AnalysisView, analyses_of
from analysis.results.document import Results
from analysis.results.schema.document import JuryResults

# Each module adds its exhibits of one analysis. The terminal shows only the first group's.
_BRIEF = (findings, cautions, flow, estimates, safeguards)
_FULL = (groups, model, pairwise, methods)
_CHALLENGES = (prior, omitted, models, influence, unknowns, classical, fit)


def analyses_in(results: Results) -> dict[str, AnalysisView]:
    """A jury study has none."""
    return {} if isinstance(results.typed, JuryResults) else analyses_of(results.typed)


def exhibits_of(results: Results, brief: bool = False) -> Exhibits:
    exhibits, study = Exhibits(results), results.typed
    common.add(exhibits)
    if isinstance(study, JuryResults):
        juries.add(exhibits, study)
        return exhibits
    flow.add_files(exhibits, study)
    analyses = analyses_of(study)
    for analysis in analyses.values():
        for module in _BRIEF if brief else _BRIEF + _FULL + _CHALLENGES * analysis.challenged:
            module.add(exhibits, analysis)
    summary.add(exhibits, list(analyses.values()))
    return exhibits
