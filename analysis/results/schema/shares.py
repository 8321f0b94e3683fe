"""All that is known of a study of shares, apart from its records."""

from typing import Any

from analysis.results.schema.base import Shape, optional
from analysis.results.schema.cases import Account, FlowStep
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.findings import Direction, Verdict
from analysis.results.schema.regression import Described


class Unevenness(Shape):
    """A group's share differs between the strata by more than chance, beyond any difference in their populations."""

    p: float
    """Of no such difference, by Pearson's test. It is under 0.1."""
    design_effect: float
    """How many times that of a random draw the variance of the group's overall count is."""


class Representation(Contrast):
    """One group's count against its share of the population, overall or in one stratum."""

    cases: int
    """The group's cases."""
    total: int
    """Those of all groups."""
    population_share: float
    """Overall, the strata's shares weighted by their cases."""
    heads: float | None
    """Its head count, if that was given."""
    expected: float
    """Its cases, on average, in a random draw."""
    excess: float
    """Its cases, less that."""
    direction: Direction
    """Of its cases against that."""
    one_sided_p: float
    """Of a count at least so far out on that side."""
    two_sided_p: float
    """The exact binomial test or, where strata have their own populations, that of a sum of binomials."""
    uneven: Unevenness | None = optional()
    """Overall, if the strata differ. The p-value below and the group's intervals then allow for it."""
    p_value: float
    """That or, if larger, one that allows for uneven strata, with Holm's correction over the groups and any strata."""
    verdict: Verdict
    """From that p-value."""

    @property
    def established(self) -> bool:
        return self.verdict is not Verdict.INCONCLUSIVE

    @property
    def as_expected(self) -> bool:
        return abs(self.excess) < 0.001

    @property
    def conclusion(self) -> Direction | None:
        return self.direction if self.established else None


class SharesDetails(Shape):
    """The details of a study of shares."""

    variable: str
    """The variable that gives the groups."""
    by: str | None
    """The one that gives the strata."""
    variables: dict[str, Described]
    """Those, by name."""
    flow: list[FlowStep]
    """From the file to its cases."""
    account: Account
    """Its totals."""
    findings: list[Representation]
    """For each group, over all the cases."""
    leading: int
    """The index of the firmest, or of the first among those that are equally firm."""
    within: list[Representation]
    """For each stratum and group."""
    strata_agreeing: int
    """The strata in which the leading group's disparity is established, on the same side as overall."""
    strata_opposing: int
    """And on the other side."""
    own_populations: bool
    """Whether each stratum has its own."""
    without_cases: list[str]
    """The strata that have a population and no case, and so are no part of the benchmark."""
    unplaced: int
    """The cases of unknown stratum that count overall, since one population serves for all."""
    unknown: int
    """The cases left out because their group is not known, or the stratum whose population they need."""
    holds_with_unknowns: bool | None
    """Whether the leading finding stands with all of those placed against it. Null with none, or no finding."""


def leading_conclusions(findings: list[Representation], within: list[Representation]) -> dict[str, Any]:
    leading = max(findings, key=lambda one: one.verdict.firmness)
    sides = [one.conclusion for one in within if one.at[one.term] == leading.at[one.term] and one.established]
    agreeing = sides.count(leading.direction)
    return {"leading": findings.index(leading), "strata_agreeing": agreeing, "strata_opposing": len(sides) - agreeing}
