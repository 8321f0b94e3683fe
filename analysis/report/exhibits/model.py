"""The stated model: its variables and priors, its probability tables, and the two figures of its estimates."""

import math

from analysis.report.exhibits.cells import explain_marks, marked
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import count, estimate, exact_interval, exactly, interval, odds_range
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.report.figures.model import Curves, Forest
from analysis.results.schema.estimates import levels_of
from analysis.results.schema.kinds import Kind
from analysis.results.schema.regression import Caution, Density, DescribedTerm

_MOST_LINES = 32
_MARGIN_POINTS = 20


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("model", a=a)
    _priors(exhibits, words["priors"], a)
    _probabilities(exhibits, words["probabilities"], a)

    table = exhibits.table(a.exhibit("clusters"), words["clusters"])
    for sd in a.records.select(Kind.CLUSTER_SD):
        table.row(words["clusters"]("label", r=sd), estimate(sd), interval(sd))

    ratios = a.one_way(Kind.ODDS_RATIO, focus_first=True)
    section = words["forest"].given(shown=len(ratios[:_MOST_LINES]), abridged=len(ratios) > _MOST_LINES)
    forest = exhibits.figure(Forest, a.exhibit("odds-ratios"), section, spare=len(ratios) == 1)
    for one in ratios[:_MOST_LINES]:
        forest.line(a.comparison(one), one, one.term in a.details.focus)

    section = words["densities"]
    figure = exhibits.figure(Curves, a.exhibit("prior-posterior"), section, log_x=True, density=True)
    for stored in a.details.densities:
        density = stored.mirrored() if stored.versus and a.is_compared(stored.opposite()) else stored
        (x, posterior, prior), panel = _density_curves(density), figure.panel(a.comparison(density))
        panel.curve(section("posterior"), x, posterior)
        panel.curve(section("prior"), x, prior)
        panel.mark("", 1)


def _priors(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    table = exhibits.table(a.exhibit("priors"), words)
    for term in a.details.terms:
        variables = [a.variables[name] for name in term.variables]
        coding = words(variables[0].type, v=variables[0]) if len(variables) == 1 else words("other", term=term)
        # Each category doubles the columns in a contrast, and so its prior variance.
        contrast_sd = term.prior_sd * math.sqrt(2 ** sum(one.type == "category" for one in variables))
        sure_of = odds_range(contrast_sd) if variables else None
        table.row(a.label_of(term.term), coding, term.prior_group, exactly(term.prior_sd), sure_of)


def _is_tabulated(a: AnalysisView, term: DescribedTerm) -> bool:
    """Not a variable whose cells an interaction gives, nor a yes/no control."""
    if len(term.variables) != 1 or not term.cells:
        return bool(term.cells)
    (name,), focus = term.variables, a.details.focus
    crossed = any(other.cells and name in other.variables for other in a.details.terms if other is not term)
    return not crossed and (a.variables[name].type == "category" or name in focus or not focus)


def _probabilities(exhibits: Exhibits, words: Words, a: AnalysisView) -> None:
    # With one variable, they are its adjusted rates.
    table = exhibits.table(a.exhibit("probabilities"), words, spare=len(a.variables) == 1 and bool(a.findings))
    # With one outcome for all, a modelled probability would only repeat the prior.
    modelled = not any(note.kind in (Caution.NO_EVENTS, Caution.ALL_EVENTS) for note in a.details.notes)
    for term in (term for term in a.details.terms if _is_tabulated(a, term)):
        if not (records := a.records.select(Kind.PROBABILITY, term.term)):  # they are withheld
            continue
        table.group(words("group", term=term.term, held=records[0].held))
        # Results of format 1 lack the reference cells. Those of a model's only term are its cells.
        among = term.reference_cells or (term.cells if len(a.variables) == len(term.variables) else [])
        counted = {levels_of(cell.at): cell for cell in among}
        for one in records:
            held, label = counted.get(levels_of(one.at)), ", ".join(map(str, one.at.values()))
            figures = (estimate(one), estimate(one, "sd"), interval(one)) if modelled else (None, None, None)
            counts = (count(held.events), count(held.cases), exact_interval(held)) if held else (None, None, None)
            table.row(marked(label, one) if modelled else label, *counts, *figures)
    table.drop_empty_columns()
    explain_marks(table)


def _density_curves(density: Density) -> tuple[list[float], list[float], list[float]]:
    """Odds ratios, with the posterior's and the prior's density of their logarithm."""
    heights, low, high, sd = density.heights, density.start, density.end, density.prior_sd
    step = (high - low) / len(heights)
    # The view reaches no effect and shows some of the prior's fall, while the posterior stays visible.
    reach = min(2.2 * sd, 2.5 * (high - low))
    start, end = min(low, -reach), max(high, reach)
    margin = [(index + 1) / _MARGIN_POINTS for index in range(_MARGIN_POINTS)]
    x = [low + (start - low) * part for part in margin[::-1]]
    x += [low + step * (index + 0.5) for index in range(len(heights))] + [high + (end - high) * part for part in margin]
    smoothed = [(a + 2 * b + c) / 4 for a, b, c in zip([0, *heights], heights, [*heights[1:], 0], strict=False)]
    prior = [math.exp(-((value / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi)) for value in x]
    flat = [0.0] * _MARGIN_POINTS
    return [math.exp(max(-30, min(30, value))) for value in x], flat + smoothed + flat, prior
