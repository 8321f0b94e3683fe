"""Complete tables of row against column, for categories of three to twelve levels."""

from analysis.report.exhibits.cells import explain_marks, marked
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import chance, stacked
from analysis.report.exhibits.view import AnalysisView
from analysis.results.schema.estimates import Contrast, Estimate
from analysis.results.schema.kinds import Kind

_FEWEST_LEVELS, _MOST_LEVELS, _MOST_STRATA = 3, 12, 12
_SHORT_LABEL, _LONG_LABEL = 8, 16  # characters


def has_pairwise_tables(a: AnalysisView, name: str) -> bool:
    return _FEWEST_LEVELS <= len(a.levels(name)) <= _MOST_LEVELS


def row_against_columns(
    a: AnalysisView, name: str, level: str, stratum: Contrast | None = None
) -> list[Estimate | None]:
    """The stated model's odds ratios of one level against each, with None against itself."""
    at = {**(stratum.at if stratum else {}), name: level}
    contrasts = (Contrast(term=name, at=at, versus={name: other}) for other in a.levels(name))
    return [a.records.get(Kind.ODDS_RATIO, contrast, a.stated_method) for contrast in contrasts]


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    for name in a.variables:
        if has_pairwise_tables(a, name):
            _tables(exhibits, a, name)


def _tables(exhibits: Exhibits, a: AnalysisView, name: str) -> None:
    levels = a.levels(name)
    longest = max(map(len, levels))
    numbered = longest > _LONG_LABEL
    strata = a.odds_ratios(Contrast(term=name, at={name: levels[0]}, versus={name: levels[1]}), a.stated_method)
    words = exhibits.words("pairwise", a=a, name=name, numbered=numbered, abridged=len(strata) > _MOST_STRATA)
    headings = range(1, len(levels) + 1) if numbered else levels
    ratios = exhibits.table(
        a.exhibit("pairs", name), words["ratios"], headings, 6 if numbered or longest <= _SHORT_LABEL else 5
    )
    chances = exhibits.table(a.exhibit("pair-chances", name), words["chances"], headings, 9 if numbered else 6)
    for stratum in strata[:_MOST_STRATA]:
        for table in (ratios, chances):
            table.group(words("stratum", r=stratum) if a.partners(name) else None)
        for number, level in enumerate(levels, 1):
            label, row = f"{number}. {level}" if numbered else level, row_against_columns(a, name, level, stratum)
            ratios.row(label, *(marked(stacked(one), one) for one in row))
            chances.row(label, *map(chance, row))
    explain_marks(ratios)
