"""The sixteen tables of Weiss et al. (1999), in their own layouts. All are of the stated models."""

import math
from itertools import combinations
from typing import Any

from analysis.papers.schema import LosAngeles
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import chance, estimate, fixed, interval, stacked
from analysis.report.exhibits.pairwise import row_against_columns
from analysis.report.exhibits.view import AnalysisView
from analysis.report.tables.model import Cell, Table
from analysis.results.schema.estimates import Contrast, Estimate, Figures
from analysis.results.schema.kinds import Kind, Method

RACES = "VICRACE:DEFRACE"


def variable_settings(side: LosAngeles) -> dict[str, Any]:
    return {name: one for block in side.settings["blocks"] for name, one in block["variables"].items()}


def add(exhibits: Exhibits, analyses: dict[str, AnalysisView], side: LosAngeles) -> None:
    tables, (people, crime, race) = _Tables(exhibits, side), (analyses[name] for name in ("people", "crime", "race"))
    for number, (a, block) in enumerate(zip((people, people, crime), side.settings["blocks"], strict=False), 1):
        tables.variables(number, a, list(block["variables"]))
    tables.variables(4, race, [*RACES.split(":"), RACES])
    for number, a in ((5, people), (12, crime), (13, race)):
        tables.coefficients(number, a)
    tables.ages(6, people, "DEFAGE", held="VICAGE")
    tables.ages(9, people, "VICAGE", held="DEFAGE")
    tables.race_probabilities(14, race)
    tables.race_contrasts(15, race, "DEFRACE", within="VICRACE")
    tables.race_contrasts(16, race, "VICRACE", within="DEFRACE")


def _as_odds(coefficient: Figures) -> Figures:
    """A coefficient's median and limits."""
    sources = {"estimate": "median", "lower": "lower", "upper": "upper"}
    odds = {name: math.exp(getattr(coefficient, source)) for name, source in sources.items()}
    errors = {name: odds[name] * coefficient.error_of(source) for name, source in sources.items()}
    return Figures(quantity=Kind.ODDS_RATIO, **odds, mcse=errors)


class _Tables:
    def __init__(self, exhibits: Exhibits, side: LosAngeles):
        self._exhibits, self._words = exhibits, exhibits.words("papers/weiss")
        self._settings, self._significant = variable_settings(side), set(side.significant)

    def _table(self, number: int, section: str, columns: list[str] | None = None, **context: object) -> Table:
        words = self._words.given(number=number, **context)
        return self._exhibits.table(f"table-{number}", words[section].given(paper=words("paper")), columns or [])

    def _chance(self, record: Estimate | None) -> Cell:
        return chance(record).bold(record is not None and record.name in self._significant)

    def variables(self, number: int, a: AnalysisView, names: list[str]) -> None:
        table = self._table(number, "variables", a=a)
        for term in (term for term in a.details.terms if term.term in names):
            prior, variable = self._words["variables"]("prior", term=term), a.variables.get(term.term)
            if variable and variable.type != "category":
                mean = term.cells[1].cases / a.cases if term.cells else variable.mean
                table.row(term.term, self._settings[term.term]["means"], fixed(mean, 3), prior)
                continue
            for cell in term.cells:
                name, meaning = (self._words(entry, a=a, term=term.term, at=cell.at) for entry in ("column", "meaning"))
                table.row(name, meaning, fixed(cell.cases / a.cases, 3), prior)

    def coefficients(self, number: int, a: AnalysisView) -> None:
        table = self._table(number, "coefficients", a=a)
        for one in a.records.select(Kind.COEFFICIENT):
            name, odds = self._words("column", term=one.term, at=one.at), _as_odds(one)
            table.row(
                name,
                estimate(one),
                estimate(one, "sd"),
                interval(one),
                self._chance(one),
                estimate(odds),
                interval(odds),
            )

    def ages(self, first: int, a: AnalysisView, name: str, held: str) -> None:
        about = {"a": a, "label": a.label_of(name), "held": held}
        table = self._table(first, "age_probabilities", None, **about)
        for one in a.records.select(Kind.PROBABILITY, name):
            table.row(one.at[name], estimate(one, scale=1), estimate(one, "sd", scale=1))
        ratios = self._table(first + 1, "age_ratios", a.levels(name), **about)
        chances = self._table(first + 2, "age_chances", a.levels(name), **about)
        for level in a.levels(name):
            row = row_against_columns(a, name, level)
            ratios.row(level, *map(stacked, row))
            chances.row(level, *map(self._chance, row))

    def race_probabilities(self, number: int, a: AnalysisView) -> None:
        races = a.levels("VICRACE")
        table = self._table(number, "race_probabilities", [self._words("victim", race=race) for race in races])
        for defendant in races:
            cells = (Contrast(term=RACES, at={"VICRACE": victim, "DEFRACE": defendant}) for victim in races)
            found = (a.records[Kind.PROBABILITY, cell] for cell in cells)
            table.row(defendant, *(estimate(one, scale=1).over(estimate(one, "sd", scale=1), "SD") for one in found))

    def race_contrasts(self, number: int, a: AnalysisView, name: str, within: str) -> None:
        pairs = list(combinations(a.levels(name), 2))
        columns = [self._words("pair", pair=pair) for pair in pairs]
        table = self._table(number, "race_contrasts", columns, label=a.label_of(name), within=a.label_of(within))
        for half, cell in (("chances", self._chance), ("ratios", stacked)):
            table.group(self._words["race_contrasts"](half))
            for level in a.levels(within):
                row = (Contrast(term=name, at={name: one, within: level}, versus={name: other}) for one, other in pairs)
                table.row(level, *(cell(a.records[Kind.ODDS_RATIO, contrast, Method.SAMPLED]) for contrast in row))
