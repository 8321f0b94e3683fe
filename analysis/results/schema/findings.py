"""A finding: its verdict, each check that the verdict rests on, and its answers to the challenges."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum, auto
from typing import Any, Literal, Self

from analysis import policy
from analysis.results.schema.base import Shape, optional
from analysis.results.schema.challenges import (
    ClustersAnswer,
    ModelsAnswer,
    OmittedAnswer,
    PriorAnswer,
    RecodingAnswer,
    UnknownsAnswer,
)
from analysis.results.schema.estimates import Contrast, Estimate, Figures
from analysis.results.schema.guards import Addition
from analysis.results.schema.kinds import Kind, Method

Direction = Literal["higher", "lower"]


class Verdict(StrEnum):
    INCONCLUSIVE = auto()
    MODEST = auto()
    CLEAR = auto()

    @property
    def firmness(self) -> int:
        return list(Verdict).index(self)

    @classmethod
    def of_certainty(cls, certainty: float) -> "Verdict":
        return cls.CLEAR if certainty >= policy.CLEAR else cls.MODEST if certainty > policy.MODEST else cls.INCONCLUSIVE

    @classmethod
    def of_p(cls, p: float, agrees: bool = True) -> "Verdict":
        """A test that leans the other way supports nothing."""
        if not agrees:
            return cls.INCONCLUSIVE
        return cls.CLEAR if p <= policy.CLEAR_P else cls.MODEST if p < policy.MODEST_P else cls.INCONCLUSIVE


class Check(Shape):
    """One of the checks of which the weakest gives the verdict."""

    allows: Verdict
    """The firmest verdict that it allows."""


class PosteriorCheck(Check):
    """The posterior on complete cases."""

    direction: Direction
    """Of the rate of `at` against that of `versus`."""
    certainty: float
    """That direction's probability: the least of those from the difference, the ratio and the deciding contrast."""

    @classmethod
    def of(cls, difference: Figures, *others: Figures) -> Self:
        higher = difference.span[1] >= 0
        chances = (figures.p_greater or 0 for figures in (difference, *others))
        certainty = min(chance if higher else 1 - chance for chance in chances)
        return cls(
            allows=Verdict.of_certainty(certainty), direction="higher" if higher else "lower", certainty=certainty
        )


class ExactCheck(Check):
    """An exact test, or its counterpart with controls."""

    test: Literal["fisher", "saddlepoint"]
    """Fisher's test where there is nothing to adjust for, and otherwise a score test with saddlepoint tails."""
    p: float
    """Two-sided."""
    agrees: bool
    """Whether it leans the same way as the posterior."""


class ImputedCheck(Check):
    """The guarded model with missing controls imputed."""

    cases: int
    """The cases that imputing brings back."""
    imputations: int
    """The number of completed data sets."""
    figures: Figures
    """The deciding contrast, from normal approximations pooled by Rubin's rules."""
    gap: Figures | None = None
    """The difference in rates, likewise. The finding's interval is widened to hold its interval. Null from format 2."""
    p: float
    """Two-sided, with Holm's correction over the focus's comparisons."""
    agrees: bool
    """Whether it points the same way as the complete cases."""

    @property
    def p_in_support(self) -> float:
        return self.p if self.agrees else 1.0


class MultiplicityCheck(Check):
    """Holm's correction over the comparisons of one focus."""

    comparisons: int
    """Their number."""
    uncorrected_p: float
    """The complete cases' p-value before the correction."""
    p: float
    """And after it."""


class OverlapCheck(Check):
    """Whether the controls leave anything to compare."""

    share: float
    """The share of the focus's variation that the controls do not predict."""
    cases: float
    """The cases, split evenly between the groups, that would say as much."""
    thin: bool
    """Whether that share is under 5%. There is then a finding only if those cases are 200 or more."""

    @classmethod
    def of(cls, share: float, cases: float) -> Self:
        share, cases = (float(f"{value:.2g}") for value in (share, cases))
        thin = share < policy.LEAST_OVERLAP
        allows = Verdict.INCONCLUSIVE if thin and cases < policy.ENOUGH_OVERLAP else Verdict.CLEAR
        return cls(allows=allows, share=min(share, 1), cases=cases, thin=thin)


class Cause(StrEnum):
    OVERLAP = auto()
    POSTERIOR = auto()
    EXACT = auto()
    MULTIPLICITY = auto()
    IMPUTED = auto()


class Departure(Shape):
    """How a verdict differs from that of the stated model."""

    change: Literal["disappears", "weakens", "appears", "strengthens", "reverses"]
    """What happens to the stated model's gap."""
    cause: Cause
    """The check that brings it about. `posterior` means the guarded model's additions."""


class Checks(Shape):
    """A check is null where it does not apply, or is waived."""

    posterior: PosteriorCheck
    """Always there."""
    exact: ExactCheck | None = None
    """Guards against few events."""
    imputed: ImputedCheck | None = None
    """Where some cases lack a control."""
    multiplicity: MultiplicityCheck | None = None
    """Where a focus has several comparisons."""
    overlap: OverlapCheck | None = None
    """Where there are controls."""

    def _weakest(self) -> tuple[Verdict, Cause]:
        """With the first check that allows no more."""
        allowed = [(check.allows, cause) for cause in Cause if (check := getattr(self, cause))]
        return min(allowed, key=lambda pair: pair[0].firmness)

    @property
    def verdict(self) -> Verdict:
        return self._weakest()[0]

    def conclusions(self, stated: PosteriorCheck, p_value: float | None) -> dict[str, Any]:
        """The fields of a finding that follow from its checks."""
        (verdict, cause), direction = self._weakest(), self.posterior.direction
        before, after, departure = stated.allows.firmness, verdict.firmness, None
        if before and after and stated.direction != direction:
            departure = Departure(change="reverses", cause=Cause.POSTERIOR)
        elif after > before:
            departure = Departure(change="strengthens" if before else "appears", cause=Cause.POSTERIOR)
        elif after < before:
            departure = Departure(change="weakens" if after else "disappears", cause=cause)
        limited = verdict is not self.posterior.allows or (cause is Cause.OVERLAP and verdict is not Verdict.CLEAR)
        return {
            "verdict": verdict,
            "direction": direction,
            "departure": departure,
            "limited_by": cause if limited else None,
            "only_imputed": not after
            and cause is Cause.POSTERIOR
            and bool(self.imputed and self.imputed.p < policy.MODEST_P),
            "held_by_prior": not after
            and cause is Cause.POSTERIOR
            and Verdict.of_p(1 if p_value is None else p_value) is Verdict.CLEAR,
        }


class AcrossClusters(Shape):
    """The exact test of the raw counts within each cluster, such as each trial's strikes, over all the clusters."""

    clusters: int
    """Those that hold both groups and both outcomes."""
    direction: Direction
    """Of the first group's events against their expected number."""
    one_sided_p: float
    """Of a total at least so far out on that side, with each cluster's margins held."""
    two_sided_p: float
    """Of a total no likelier."""


class RawCounts(Shape):
    """The two groups as they are."""

    events: tuple[int, int]
    """Of `at`, then of `versus`."""
    cases: tuple[int, int]
    """Likewise."""
    risk_ratio: float | None
    """The ratio of their rates."""
    fisher_p: float
    """Fisher's two-sided test, which ignores controls and clusters."""
    one_sided_p: float | None = None
    """Its one-sided form, on the side of the raw gap. Null from format 1."""
    across_clusters: AcrossClusters | None = None
    """If some clusters hold both groups and both outcomes."""
    opposes: bool
    """Whether the raw gap runs against the adjusted one."""
    beyond_chance: bool
    """Whether Fisher's p is under 0.05."""

    @property
    def supports(self) -> bool:
        """Whether there is a raw gap, and it runs the same way as the adjusted one."""
        return not self.opposes and self.events[0] * self.cases[1] != self.events[1] * self.cases[0]

    @classmethod
    def of(cls, events: tuple[int, int], cases: tuple[int, int], fisher_p: float, direction: Direction) -> Self:
        first, second = events[0] / cases[0], events[1] / cases[1]
        return cls(
            events=events,
            cases=cases,
            risk_ratio=first / second if second else None,
            fisher_p=fisher_p,
            opposes=first < second if direction == "higher" else first > second,
            beyond_chance=fisher_p < policy.MODEST_P,
        )


class Stratum(Shape):
    """The gap at one value of a variable that the focus interacts with."""

    value: str | float
    """That level, a low or high value of a number, or a band's place among its bands."""
    band: tuple[float | None, float | None] | None = None
    """Where a band of a number begins, and where the next does. Null stands for no end."""
    odds_ratio: Figures
    """There, averaged over any other such variables."""
    p: float
    """Of no gap there, with Holm's correction over the strata. With imputations, the larger of theirs and this."""
    direction: Direction | None
    """If that p is under 0.05."""
    events: tuple[int, int] | None
    """The two groups' events there."""
    cases: tuple[int, int] | None
    """And their cases."""

    @staticmethod
    def direction_of(odds_ratio: Figures, p: float) -> Direction | None:
        return None if p >= policy.MODEST_P else "higher" if odds_ratio.span[1] > 1 else "lower"


class Variation(Shape):
    """Whether the gap changes with a variable that the focus interacts with."""

    variable: str
    """That variable."""
    p: float
    """A Wald test of one odds ratio throughout, with Holm's correction over all such tests of the focus."""
    varies: bool
    """Whether that p is at most 0.01."""
    reverses: bool
    """Whether it varies, and is established in one stratum against the finding or against another stratum."""
    usual: Direction
    """The direction of the finding or, without one, of most strata in which a gap is established."""
    strata: list[Stratum]
    """Each level of the variable."""

    @property
    def against(self) -> list[Stratum]:
        return [one for one in self.strata if one.direction not in (None, self.usual)]

    @property
    def along(self) -> list[Stratum]:
        return [one for one in self.strata if one.direction == self.usual]

    @classmethod
    def of(cls, variable: str, p: float, strata: list[Stratum], direction: Direction, established: bool) -> Self:
        """`direction` and `established` are the finding's."""
        seen, varies = Counter(one.direction for one in strata if one.direction), p <= policy.VARIATION_P
        usual = direction if established else max([direction, *seen], key=lambda side: seen[side])
        reverses = varies and any(side != usual for side in seen)
        return cls(variable=variable, p=p, varies=varies, reverses=reverses, usual=usual, strata=strata)


class Bend(Shape):
    """How the rate changes along a focus number, where that is not in a straight line."""

    p: float
    """Of a straight line, against a spline. It is at most 0.01."""
    cuts: list[float]
    """The values at which each band after the first begins. The bands have about equal cases."""
    rates: list[Figures]
    """The adjusted rate in each band."""


class Finding(Contrast):
    """One level of a focus against another or against the rest, or a rise in a focus number."""

    verdict: Verdict
    """The weakest that its checks allow."""
    direction: Direction
    """Of the adjusted rate of `at` against that of `versus`, whatever the verdict."""
    p_value: float | None
    """Adjusted for the controls and the other comparisons, and no less than with imputation. Null from format 1."""
    contrast: Kind
    """The quantity that decides it, and that the challenges test."""
    checks: Checks
    """What the verdict rests on."""
    stated: PosteriorCheck
    """What the stated model alone would say."""
    stated_figures: list[Figures] = []
    """Where the guarded model adds something: the stated one's gap, ratio and deciding contrast, by the same fit."""
    departure: Departure | None = None
    """Null if that is the same."""
    moved_by: list[Addition] = []
    """Where the guarded model is the cause of a departure, those of its additions that account for it."""
    limited_by: Cause | None = None
    """The check that allows less than the guarded posterior does, or that finds no overlap."""
    only_imputed: bool = False
    """Whether a gap shows with missing controls imputed, but not among the complete cases."""
    held_by_prior: bool = False
    """Whether there is no finding although the p-value is at most 0.01, because the prior is too skeptical."""
    against_rest: bool = False
    """Whether `versus` stands for all the other levels together."""
    raw: RawCounts | None
    """Null for a number."""
    firmer_in_these_clusters: bool | None = optional()
    """Only from formats 1 and 2, which had a second gap for the clusters at hand: whether that was the firmer."""
    variation: list[Variation] = []
    """For each variable that the focus interacts with, and for any other control over which the gap reverses."""
    bend: Bend | None = None
    """Null for a straight line, and for a focus with levels."""
    curved_gap: Figures | None = None
    """For a focus number, the gap if it may act in a curve. The gap's interval is widened to hold this one."""
    opposed_clusters: tuple[int, int] | None = None
    """In how many clusters the rate is established as higher, and as lower. Null unless the gap reverses among them."""
    prior: PriorAnswer | None = None
    """This and the answers below are null where the challenge does not apply, or was not run."""
    omitted: OmittedAnswer | None = None
    """The E-value."""
    models: ModelsAnswer | None = None
    """Other choices of controls."""
    recoding: RecodingAnswer | None = None
    """Outcomes recoded."""
    clusters_left_out: ClustersAnswer | None = None
    """With a finding and three or more clusters."""
    unknowns: UnknownsAnswer | None = None
    """Cases of unknown group or outcome."""

    @property
    def established(self) -> bool:
        return self.verdict is not Verdict.INCONCLUSIVE

    @property
    def conclusion(self) -> Direction | None:
        return self.direction if self.established else None

    @property
    def still_leans(self) -> bool:
        """Whether a gap that is not established has become uncertain, and not gone."""
        return self.checks.posterior.certainty >= policy.LEANING

    @property
    def is_bounded(self) -> bool:
        """Whether the first page says how large a gap that is not established could be."""
        return not (self.established or self.held_by_prior or self.bend or self.limited_by is Cause.OVERLAP)

    @property
    def shows_if_independent(self) -> bool:
        """Whether the fit establishes no gap where the exact test, which ignores clusters, would."""
        exact, posterior = self.checks.exact, self.checks.posterior
        return bool(exact and exact.allows.firmness and not posterior.allows.firmness and self.is_bounded)

    @property
    def p_alone_would_do(self) -> bool:
        return self.p_value is not None and self.p_value < policy.MODEST_P

    @property
    def varies(self) -> bool:
        return any(one.varies for one in self.variation)

    @property
    def is_average(self) -> bool:
        """Whether the gap is known to stand for gaps that differ."""
        return bool(self.varies or self.bend or self.opposed_clusters)

    def opposes(self, other: "Finding") -> bool:
        """Whether both are established, of the same two groups in either order, and in opposite directions."""
        is_same, is_turned = (
            other.identity == self.identity,
            bool(self.versus) and other.identity == self.opposite().identity,
        )
        return self.established and other.established and (is_turned if self.sign == other.sign else is_same)

    def records(self, analysis: str, synthetic: bool = False) -> Iterator[Estimate]:
        """The answers that are records too, so that a page can quote them. Each is there in both directions."""
        quotable: list[tuple[Contrast, Figures, Figures]] = []
        for curve in [self.prior.own, *self.prior.conditional] if self.prior else []:
            quotable.append((curve, curve.tipping_point, curve.tipping_point))
        if self.omitted:
            quotable.append((self, self.omitted.e_value, self.omitted.e_value))
        if self.recoding:
            quotable.append((self, self.recoding.outcomes, self.recoding.outcomes))
        if self.unknowns and self.unknowns.raw_bounds:
            quotable.append((self, *self.unknowns.raw_bounds))
        source = {"analysis": analysis, "method": Method.SAMPLED, "synthetic": synthetic or None}
        for contrast, forward, backward in quotable:
            yield Estimate(**source, **contrast.identity, **vars(forward))
            if contrast.term in contrast.at and contrast.versus:
                yield Estimate(**source, **contrast.opposite().identity, **vars(backward))

    @property
    def sign(self) -> int:
        return 1 if self.direction == "higher" else -1
