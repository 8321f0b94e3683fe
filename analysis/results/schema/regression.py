"""All that is known of one regression analysis, apart from its records."""

import math
from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Literal, Self

from analysis import policy
from analysis.results.schema.base import Shape, optional
from analysis.results.schema.cases import Account, FlowStep, Missingness, Outcome, Reached
from analysis.results.schema.estimates import Contrast, Estimate
from analysis.results.schema.findings import Finding
from analysis.results.schema.guards import Diagnostics, Guard
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.naming import CLUSTER, Noun
from analysis.results.schema.units import Units
from analysis.study.models import Safeguard

_INTERVAL_IN_SDS = 3.92


class Spread(Shape):
    """Of a number among some cases. Both figures are null where they would give a case's value away."""

    mean: float | None = None
    """In the number's own units, rounded so that it gives no one case's value away."""
    sd: float | None = None
    """Likewise."""


class Described(Shape):
    """A variable as the analysis has it."""

    label: str
    """What the report calls it."""
    describe: str | dict[str, str] | None = optional()
    """A group in words, with `{}` for its level, or each level's own words."""
    type: Literal["binary", "category", "number"]
    """As declared."""
    set_aside: bool | None = optional()
    """True if it is the same for every case."""
    levels: list[str] | None = optional()
    """Those that have cases. Of a control that is a category, those of under five are left out."""
    held: str | None = optional()
    """The level at which probabilities hold it."""
    center: float | None = optional()
    """The value at which they hold a number. A median that under five cases share is rounded."""
    per: float | None = optional()
    """The rise that the stated model's odds ratio stands for."""
    mean: float | None = optional()
    """Of a number."""
    sd: float | None = optional()
    """Likewise."""


class CellCounts(Shape):
    """The cases at some levels."""

    at: dict[str, str]
    """Those levels."""
    cases: int
    """Their number."""
    events: int
    """Their events."""
    exact: tuple[float, float] | None = None
    """The Clopper-Pearson 95% interval of their rate. Null with no case, and from format 1."""


class DescribedTerm(Shape):
    """A term of the stated model."""

    term: str
    """Its name."""
    variables: list[str]
    """None for the intercept, one, or the two that interact."""
    prior_group: str | None
    """Null if the SD was given outright."""
    prior_sd: float
    """Of each of its coefficients."""
    columns: int
    """Their number."""
    cells: list[CellCounts]
    """None for the intercept or a term with a number. Any that would give away a group of under five is left out."""
    reference_cells: list[CellCounts] = []
    """The same, among the cases whose other categories and yes/no variables are at their held levels."""


class Characteristic(Shape):
    """A variable within each group of a focus."""

    variable: str
    """Its name."""
    level: str | None = optional()
    """One of its levels."""
    cases: list[int | None] | None = optional()
    """The cases of that level in each group. Null where they would give a small group's away."""
    groups: list[Spread] | None = optional()
    """For a number, its spread in each group."""


class Caution(StrEnum):
    NO_EVENTS = auto()
    ALL_EVENTS = auto()
    CONSTANT = auto()
    SEPARATED = auto()
    JOINTLY_SEPARATED = auto()
    EMPTY = auto()
    IDENTICAL = auto()
    COLLINEAR = auto()
    SPARSE = auto()
    MISSING_CODE = auto()
    FAR_VALUE = auto()
    ABSENT_LEVEL = auto()
    FEW_EVENTS = auto()
    FEW_CLUSTERS = auto()
    WITHHELD = auto()


class Note(Shape):
    """Something that the data cannot say."""

    kind: Caution
    """Which."""
    variables: list[str] = []
    """Those concerned."""
    level: str | None = optional()
    """The level or value concerned. A far value is given only if it is all nines, and so no one's own."""
    at: dict[str, str] | None = optional()
    """The cell concerned."""
    cases: int | None = optional()
    """Its cases."""
    events: int | None = optional()
    """Its events, unless they are withheld."""
    clusters: int | None = optional()
    """The number of clusters."""


class WeightBand(Shape):
    """The directions in which the data get a like weight against the prior."""

    decided_by: Literal["data", "mostly_data", "mostly_prior", "prior"]
    """A weight of 0.9 or more, of 0.5 or more, of less, or of none."""
    directions: int
    """Their number."""
    smallest: float
    """The least weight among them."""
    largest: float
    """The greatest."""


class EquationTwo(Shape):
    """The approximate posterior."""

    at_mode: bool
    """Whether it was expanded at the posterior mode, for want of a maximum likelihood estimate."""
    eigenvalues: list[float]
    """Of the weight matrix W."""
    bands: list[WeightBand]
    """Those eigenvalues, grouped."""
    effective_parameters: float
    """Their sum."""

    @classmethod
    def of(cls, at_mode: bool, eigenvalues: list[float]) -> Self:
        floors = {"data": policy.DATA_DECIDE, "mostly_data": policy.DATA_LEAD, "mostly_prior": policy.DATA_INFORM}
        grouped: dict[str, list[float]] = {name: [] for name in (*floors, "prior")}
        for value in eigenvalues:
            grouped[next((name for name, floor in floors.items() if value >= floor), "prior")].append(value)
        bands = [
            {"decided_by": name, "directions": len(values), "smallest": min(values), "largest": max(values)}
            for name, values in grouped.items()
            if values
        ]
        return cls(at_mode=at_mode, eigenvalues=eigenvalues, bands=bands, effective_parameters=sum(eigenvalues))


class Methods(Shape):
    """How the four methods fared on the stated model."""

    rank: int | None
    """The directions that the data identify. Null if maximum likelihood did not converge."""
    separated_cases: int | None
    """The cases that are predicted perfectly."""
    approximate: EquationTwo | None
    """Null with clusters."""
    no_grid: Literal["clusters", "rank", "patterns"] | None
    """Why the grid was not used."""
    not_sampled: Literal["clusters", "effort"] | None = optional()
    """Why there are no `sampled` records: too many clusters, or chains that did not converge. `approximate` leads."""
    distances: dict[Method, float]
    """The furthest that each method's coefficients, odds ratios and differences lie from the sampler's, in SDs."""


def distances(estimates: Iterable[Estimate]) -> dict[Method, float]:
    """For `Methods`, from one analysis's records."""
    kinds = (Kind.COEFFICIENT, Kind.ODDS_RATIO, Kind.RISK_DIFFERENCE)
    records = [one for one in estimates if one.quantity in kinds and one.estimate is not None]
    sampled = {(one.quantity, one.key[3:]): one for one in records if one.method is Method.SAMPLED}
    found: dict[Method, float] = {}
    for one in records:
        ours = sampled.get((one.quantity, one.key[3:]))
        if ours and one.method in (Method.MLE, Method.APPROXIMATE, Method.GRID) and ours.span[2] > ours.span[0]:
            theirs, exact = ([math.log(x) if one.quantity.is_ratio else x for x in r.span] for r in (one, ours))
            gap = max(abs(first - second) for first, second in zip(theirs, exact, strict=True))
            found[one.method] = max(found.get(one.method, 0.0), gap * _INTERVAL_IN_SDS / (exact[2] - exact[0]))
    return found


class Density(Contrast):
    """A histogram of the stated model's posterior of a log odds ratio."""

    start: float
    """Its left edge."""
    end: float
    """Its right edge."""
    heights: list[float]
    """Of bins of equal width."""
    prior_sd: float
    """Of the same log odds ratio."""

    def mirrored(self) -> Self:
        turned = {"start": -self.end, "end": -self.start, "heights": self.heights[::-1]}
        return self.model_copy(update=self.opposite().identity | turned)


class Regression(Shape):
    """An analysis's details."""

    label: str
    """What the report calls it."""
    outcome: Outcome
    """What counts as its event."""
    focus: list[str]
    """Its focus variables, without any that is set aside."""
    patterns: int
    """The distinct rows of its model."""
    columns: int
    """The columns of the stated model."""
    clusters: int | None
    """Their number."""
    cluster: Noun = CLUSTER
    """What one is."""
    flow: list[FlowStep]
    """From the file to its cases."""
    account: Account
    """Its totals."""
    missingness: list[Missingness]
    """Who lacks what."""
    variables: dict[str, Described]
    """By name."""
    terms: list[DescribedTerm]
    """The intercept first."""
    characteristics: dict[str, list[Characteristic]]
    """For each focus that has levels."""
    contrasts: int
    """The number of the stated model's odds ratios."""
    notes: list[Note]
    """Cautions."""
    methods: Methods
    """The four methods."""
    diagnostics: Diagnostics | None
    """Of the stated model's sampler. Null if it was not sampled."""
    densities: list[Density]
    """For the figures."""
    waived: list[Safeguard]
    """The safeguards that the study turns off."""
    guards: dict[str, Guard]
    """For each focus. Empty if every case had the same outcome."""
    findings: list[Finding]
    """Likewise."""
    units: Units | None = optional()
    """Its clusters by name, if the study publishes them."""
    leading: int | None
    """The index of the finding that leads. It is the first under `compare`, or else the first focus's firmest."""

    @property
    def follows(self) -> str | None:
        """The stage before this one, if it is a later stage."""
        return next((step.analysis for step in self.flow if isinstance(step, Reached)), None)


def leading_finding(findings: list[Finding], guards: dict[str, Guard]) -> int | None:
    """Among findings that are equally firm, that on the most cases leads."""
    own = [finding for finding in findings if finding.term == findings[0].term]
    if not own or guards[own[0].term].chosen:
        return 0 if own else None
    return own.index(max(own, key=lambda one: (one.verdict.firmness, sum(one.raw.cases) if one.raw else 0)))


def default_main(details: dict[str, Regression]) -> str:
    """The first analysis with a focus and controls, or else with a focus."""

    def variables(one: Regression) -> int:
        return sum(not variable.set_aside for variable in one.variables.values())

    return max(details, key=lambda name: bool(details[name].focus) * min(2, variables(details[name])))
