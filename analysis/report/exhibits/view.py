"""One analysis as the exhibits see it: look-ups, labels, and the names of its exhibits."""

import re
from collections.abc import Iterable
from functools import cached_property

from analysis.report.exhibits.numbers import exactly
from analysis.report.exhibits.wording import phrases
from analysis.report.tables.model import Cell, printable
from analysis.results.lookup import Records
from analysis.results.schema.cases import FileRead
from analysis.results.schema.document import RegressionResults, SharesResults
from analysis.results.schema.estimates import Contrast, Estimate, Figures, levels_of, rate_at
from analysis.results.schema.findings import Finding
from analysis.results.schema.kinds import FitKind, Kind, Method
from analysis.results.schema.regression import CellCounts, Density, Regression
from analysis.results.schema.shares import SharesDetails
from analysis.study.text import fold

# A category with more levels is listed against its held level alone, since the pairwise tables have the rest.
MOST_LEVELS_LISTED_IN_PAIRS = 4


def slugs(names: Iterable[str]) -> dict[str, str]:
    """A distinct name for each, safe in a file name or an anchor."""
    found: dict[str, str] = {}
    for name in names:
        slug = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "unnamed"
        while slug in found.values():
            slug += "_2"
        found[name] = slug
    return found


class CasesView:
    """What an analysis and a study of shares have in common."""

    def __init__(self, results: RegressionResults | SharesResults, name: str, slug: str):
        self.name, self.slug, self.records = name, slug, Records(results, name)
        self.details: Regression | SharesDetails = results.details[name]
        self.cases, self.events = results.analyses[name].cases, results.analyses[name].events
        self.variables, self.unit, self.is_alone = self.details.variables, results.unit, len(results.analyses) == 1
        self.case_files = [step for step in results.files if isinstance(step, FileRead)]
        self._slugs = slugs(self.variables)

    def exhibit(self, what: str, *variables: str) -> str:
        return "-".join([self.slug, what, *(self._slugs[name] for name in variables)])

    def label_of(self, term: str) -> str:
        if term == "intercept":
            return phrases().intercept
        return " × ".join(self.variables[name].label for name in term.split(":"))

    def description(self, name: str, level: str) -> str | None:
        """The study's own words for a group. Words with no place for a level are about a binary's yes."""
        describe = self.variables[name].describe or {}
        if isinstance(describe, dict):
            return next((words for key, words in describe.items() if fold(key) == fold(level)), None)
        return describe.replace("{}", level) if "{}" in describe or level == "yes" else None

    def levels(self, name: str) -> list[str]:
        return self.variables[name].levels or []


class AnalysisView(CasesView):
    details: Regression

    def __init__(self, results: RegressionResults, name: str, slug: str):
        super().__init__(results, name, slug)
        self._results, self.findings, self.is_main = results, self.details.findings, name == results.main
        self.label = self.label_of_analysis(name)
        self.leading = None if self.details.leading is None else self.findings[self.details.leading]
        self.cluster, self.outcome = self.details.cluster, self.details.outcome
        self.outcome_name = printable(phrases().outcome_name(self.outcome))
        self.measure, self.is_sampled = self.outcome.measure, not self.details.methods.not_sampled
        self.stated_method = Method.SAMPLED if self.is_sampled else Method.APPROXIMATE
        # The stated model has cluster effects only if it was sampled.
        self.has_cluster_effects = bool(self.details.clusters) and self.is_sampled
        self.challenged = results.challenged and bool(self.findings)

    def label_of_analysis(self, name: str) -> str:
        label = self._results.details[name].label
        return (name.replace("_", " ").strip() or name) if label == name else label

    @property
    def counted_anchors(self) -> list[str]:
        """Of the tables on who was counted."""
        tables = [self.exhibit("flow"), self.exhibit("missing")]
        return [f"tbl-{name}" for name in tables + [self.exhibit("characteristics", one) for one in self.details.focus]]

    def comparison(self, about: Contrast) -> str:
        return printable(phrases().comparison(self, about))

    @property
    def earlier_stage(self) -> Regression | None:
        return self._results.details[self.details.follows] if self.details.follows else None

    def sampled_with_clusters(self, focus: str) -> bool:
        """As the findings of formats 1 and 2 were."""
        return bool(self.details.clusters) and self.details.guards[focus].fitted_by is FitKind.SAMPLED

    def partners(self, name: str) -> list[str]:
        crossed = (term.variables for term in self.details.terms if name in term.variables)
        return [other for variables in crossed for other in variables if other != name]

    def controls(self, focus: str) -> list[str]:
        return [name for name, variable in self.variables.items() if name != focus and not variable.set_aside]

    def rise(self, about: Contrast) -> Cell:
        """What a number's contrast stands for: the stated rise, unless it comes from the guarded model."""
        stated = isinstance(about, Density) or (isinstance(about, Estimate) and about.method is not Method.GUARDED)
        return exactly(self.variables[about.term].per if stated else self.details.guards[about.term].rise)

    def conditions(self, about: Contrast) -> dict[str, object]:
        """Where a contrast holds: its partners' levels and, for an odds ratio, their centres if they are numbers."""
        found: dict[str, object] = {name: level for name, level in about.at.items() if name != about.term}
        is_odds = isinstance(about, Density) or (isinstance(about, Figures) and about.quantity is Kind.ODDS_RATIO)
        for name in self.partners(about.term) if is_odds else ():
            if self.variables[name].center is not None:
                found[name] = exactly(self.variables[name].center)
        return found

    @cached_property
    def _cells(self) -> dict[object, CellCounts]:
        return {levels_of(cell.at): cell for term in self.details.terms for cell in term.cells}

    def cell(self, at: dict[str, str | int] | dict[str, str]) -> CellCounts | None:
        """The cases and events at these levels of a term's variables."""
        return self._cells.get(levels_of(at))

    def cells_compared(self, about: Contrast) -> tuple[CellCounts, CellCounts] | None:
        one, other = self.cell(about.at), self.cell({**about.at, **about.versus})
        return (one, other) if about.versus and one and other else None

    def rates(self, finding: Finding) -> list[Estimate]:
        """The two adjusted rates that a finding compares."""
        term = finding.term
        first, second = (str(finding.at[term]), finding.versus[term]) if finding.versus else ("raised", "observed")
        sides = rate_at(term, first, None), rate_at(term, second, first if finding.against_rest else None)
        return [self.records[Kind.ADJUSTED_RATE, Contrast(term=term, at={**side})] for side in sides]

    def odds_ratios(self, about: Contrast, method: Method | None = None) -> list[Estimate]:
        """Of the same two levels: one, or one for each level of the variable's partners."""
        return [
            record
            for record in self.records.select(Kind.ODDS_RATIO, about.term, method)
            if record.versus == about.versus and record.at.get(about.term) == about.at.get(about.term)
        ]

    def is_compared(self, about: Contrast) -> bool:
        """Whether a finding compares these two levels, in this direction."""
        return any((one.at, one.versus) == ({about.term: about.at[about.term]}, about.versus) for one in self.findings)

    def one_way(self, kind: Kind, focus_first: bool = False) -> list[Estimate]:
        """The stated model's contrasts, each in one direction: a finding's, where there is one."""
        records, order = self.records.select(kind, method=self.stated_method), list(self.variables)
        chosen = [record for record in records if not record.versus]
        paired = [record for record in records if record.versus]
        for forward, backward in zip(paired[::2], paired[1::2], strict=True):
            name, held = forward.term, self.variables[forward.term].held
            if len(self.levels(name)) > MOST_LEVELS_LISTED_IN_PAIRS:
                chosen += [one for one in (forward, backward) if one.versus[name] == held]
            else:
                chosen.append(backward if self.is_compared(backward) else forward)
        return sorted(
            chosen, key=lambda one: (focus_first and one.term not in self.details.focus, order.index(one.term))
        )


def analyses_of(results: RegressionResults) -> dict[str, AnalysisView]:
    return {name: AnalysisView(results, name, slug) for name, slug in slugs(results.analyses).items()}
