"""The clusters of an analysis that publishes them, such as its judges. Nothing here involves a random draw."""

from analysis.results.schema.base import Shape
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.findings import Direction, Verdict

# The key in a record's `at` that names a cluster.
CLUSTER_KEY = "cluster"


class Standing(Shape):
    """How one cluster's rate, or its gap, compares with what the others would lead one to expect."""

    name: str
    """The cluster."""
    events: tuple[int, ...]
    """Its events or, for a gap between groups, each group's. Empty if a group has too few cases to show."""
    cases: tuple[int, ...]
    """Likewise."""
    excess: float | None
    """Its rate or gap, less that of the others in like cases, by its weakest test. Null with nothing to compare."""
    effective_cases: float | None
    """The cases of average risk whose plain rate would be as precise."""
    p: float | None
    """Of no excess, with Holm's correction over every test of every cluster. Null with withheld counts and no flag."""
    flagged: Direction | None
    """If that p is under 0.02."""
    one_sided_p: float | None = None
    """For a gap between groups: Fisher's test of its own counts, on the side of its own raw gap."""
    two_sided_p: float | None = None
    """And on both sides."""

    def without_counts(self) -> "Standing":
        """Nor anything that they could be worked out from."""
        p = self.p if self.flagged else None
        return Standing(
            name=self.name, events=(), cases=(), excess=None, effective_cases=None, p=p, flagged=self.flagged
        )


class Spreading(Shape):
    """Whether the clusters differ in their rates, or in one gap."""

    gap: Contrast | None
    """Null for the rates."""
    p: float
    """Of no difference: the better of a test of their spread and one of the furthest, corrected for all such tests."""
    verdict: Verdict
    """From that p-value."""
    funnel: float
    """The excess at which a cluster of one effective case would be flagged. It falls as the root of their number."""
    standings: list[Standing]
    """Of each cluster that is listed."""

    @property
    def flagged(self) -> list[Standing]:
        return [one for one in self.standings if one.flagged]


class Units(Shape):
    """The clusters by name."""

    withheld: int
    """The clusters that are not listed, because they have too few cases."""
    spreads: list[Spreading]
    """That of the rates, and then that of each of the first focus's first three gaps that can vary."""
