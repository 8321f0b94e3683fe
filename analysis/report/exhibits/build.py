"""All of a study's exhibits."""

from analysis.report.exhibits import (
    brief,
    cautions,
    common,
    counted,
    estimates,
    findings,
    first_page,
    flow,
    groups,
    juries,
    methods,
    model,
    pairwise,
    safeguards,
    shares,
    side_by_side,
    stages,
    summary,
    units,
)
from analysis.report.exhibits.challenges import classical, fit, influence, models, omitted, prior, unknowns
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.view import AnalysisView, analyses_of
from analysis.results.document import Results
from analysis.results.schema.document import JuryResults, RegressionResults, SharesResults

# Each module adds its exhibits of one analysis. The terminal shows only the first group's.
_MAIN = (findings, cautions, flow, counted, estimates, safeguards, units)
_FULL = (groups, model, pairwise, methods)
_CHALLENGES = (prior, omitted, models, influence, unknowns, classical, fit)


def analyses_in(results: Results) -> dict[str, AnalysisView]:
    """Only a regression study has any."""
    return analyses_of(results.typed) if isinstance(results.typed, RegressionResults) else {}


def exhibits_of(results: Results, main_only: bool = False) -> Exhibits:
    exhibits, study = Exhibits(results), results.typed
    common.add(exhibits)
    if isinstance(study, JuryResults):
        juries.add(exhibits, study)
    elif isinstance(study, SharesResults):
        shares.add(exhibits, study)
    else:
        flow.add_files(exhibits, study)
        named = analyses_of(study)
        analyses = list(named.values())
        if study.stages:
            stages.add(exhibits, study.stages, named)
        for analysis in analyses:
            for module in _MAIN if main_only else _MAIN + _FULL + _CHALLENGES * analysis.challenged:
                module.add(exhibits, analysis)
        first_page.add(exhibits, analyses)
        summary.add(exhibits, analyses)
        side_by_side.add(exhibits, analyses)
    brief.add(exhibits)
    return exhibits
