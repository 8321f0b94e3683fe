"""A focus's findings. Each verdict is the weakest that its checks allow."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from analysis.findings import imputed
from analysis.findings.agreement import agreeing, complete_case_p, measures, posterior_check, reaching, spanning
from analysis.findings.bends import curved
from analysis.findings.causes import moved_by
from analysis.findings.comparisons import Comparison
from analysis.findings.exact import across_clusters, exact_checks
from analysis.findings.guarded import GuardedFit
from analysis.findings.overlap import overlap_checks
from analysis.findings.reversals import in_bands, opposed_clusters, unstated_tests
from analysis.findings.variation import Strata, Tested
from analysis.fits.quantities import Quantity
from analysis.inference.counts import fisher_tails
from analysis.inference.exact import holm
from analysis.results.schema.estimates import Figures
from analysis.results.schema.findings import (
    Cause,
    Checks,
    Finding,
    ImputedCheck,
    MultiplicityCheck,
    RawCounts,
    Variation,
    Verdict,
)
from analysis.results.schema.kinds import Kind
from analysis.study.models import Safeguard


@dataclass(frozen=True)
class Judged:
    """A focus's findings, in the order of its comparisons, and the figures that are printed with them."""

    fit: GuardedFit
    findings: list[Finding]
    uncorrected_p: list[float]  # of the complete cases

    def __getitem__(self, quantity: Quantity) -> Figures:
        """Every table's figures come from here, so that a finding has one gap and one interval."""
        figures = self.fit.reported(quantity)
        if quantity.key not in self._findings:
            return figures
        finding, p = self._findings[quantity.key]
        if quantity.kind is Kind.RISK_DIFFERENCE and finding.checks.imputed and (gap := finding.checks.imputed.gap):
            figures = spanning(figures, gap if quantity.at == finding.at else gap.mirrored())
        if quantity.kind is Kind.RISK_DIFFERENCE and finding.curved_gap:
            figures = reaching(figures, finding.curved_gap)
        return agreeing(figures, p)

    @cached_property
    def _findings(self) -> dict[object, tuple[Finding, float]]:
        return {
            either.key: (finding, p)
            for comparison, finding, p in zip(self.fit.comparisons, self.findings, self.uncorrected_p, strict=True)
            for quantity in measures(self.fit.posterior, comparison)
            for either in ([quantity, quantity.reversed()] if quantity.versus else [quantity])
        }


def judge(fit: GuardedFit) -> Judged:
    model, comparisons, applies = fit.model, fit.comparisons, fit.guarded.applies
    strata = [Strata.of(model, one, partner) for one in comparisons for partner in model.design.partners(fit.focus)]
    pooled: list[imputed.Pooled] = []
    if applies(Safeguard.IMPUTATION) and fit.outside.imputable(fit.focus).cases:
        contrasts = [fit.contrast(one) for one in comparisons]
        gaps = [[one.difference()] for one in comparisons]
        pooled = imputed.pool(fit, contrasts, gaps + [test for one in strata for test in one.tests])
    count = len(comparisons)
    of_strata = (one.joint for one in pooled[2 * count :])
    tested = [Tested.of(one, fit.posterior, list(islice(of_strata, len(one.tests)))) for one in strata]
    variation = list(zip(tested, holm([one.p for one in tested]), strict=True))
    variation += unstated_tests(fit) if applies(Safeguard.COMBINATIONS) else []
    all_checks, uncorrected_p = _checks(fit, pooled[:count], pooled[count : 2 * count])
    findings = [
        _finding(fit, comparison, checks, p, variation)
        for comparison, checks, p in zip(comparisons, all_checks, uncorrected_p, strict=True)
    ]
    if applies(Safeguard.COMBINATIONS):
        opposed = zip(findings, opposed_clusters(fit), strict=True)
        findings = [finding.model_copy(update={"opposed_clusters": counts}) for finding, counts in opposed]
    return Judged(fit, findings, uncorrected_p)


def _checks(
    fit: GuardedFit, pooled: list[imputed.Pooled], gaps: list[imputed.Pooled]
) -> tuple[list[Checks], list[float]]:
    """For each comparison, with its complete cases' p-value before any correction."""
    model, comparisons, applies, count = fit.model, fit.comparisons, fit.guarded.applies, len(fit.comparisons)
    posteriors = [posterior_check(fit.posterior, one) for one in comparisons]
    signs = [1 if one.direction == "higher" else -1 for one in posteriors]
    exact = exact_checks(model, comparisons, signs) if applies(Safeguard.EXACT_TEST) else [None] * count
    overlap = overlap_checks(model, comparisons) if applies(Safeguard.OVERLAP) else [None] * count
    own_p = [complete_case_p(fit, comparison, test) for comparison, test in zip(comparisons, exact, strict=True)]
    is_corrected = count > 1 and applies(Safeguard.MULTIPLICITY)
    correct = holm if is_corrected else list
    corrected, imputed_p = correct(own_p), correct([one.joint.p for one in pooled])

    def multiplicity(index: int) -> MultiplicityCheck:
        p = corrected[index]
        return MultiplicityCheck(allows=Verdict.of_p(p), comparisons=count, uncorrected_p=own_p[index], p=p)

    def with_imputation(index: int) -> ImputedCheck:
        agrees = pooled[index].joint.mean.item() * signs[index] > 0
        return ImputedCheck(
            allows=Verdict.of_p(imputed_p[index], agrees),
            cases=fit.outside.imputable(fit.focus).cases,
            imputations=pooled[index].imputations,
            figures=pooled[index].figures(fit.contrast(comparisons[index]).kind),
            gap=gaps[index].figures(Kind.RISK_DIFFERENCE),
            p=imputed_p[index],
            agrees=agrees,
        )

    checks = [
        Checks(
            posterior=posteriors[index],
            exact=exact[index],
            imputed=with_imputation(index) if pooled else None,
            multiplicity=multiplicity(index) if is_corrected else None,
            overlap=overlap[index],
        )
        for index in range(count)
    ]
    return checks, own_p


def _finding(
    fit: GuardedFit, comparison: Comparison, checks: Checks, own_p: float, tested: list[tuple[Tested, float]]
) -> Finding:
    corrected = checks.multiplicity.p if checks.multiplicity else own_p
    p_value = max(corrected, checks.imputed.p_in_support if checks.imputed else 0)
    as_stated, in_a_curve = posterior_check(fit.stated, comparison), curved(fit)
    concluded = checks.conclusions(as_stated, p_value)
    by_the_model = concluded["departure"] and concluded["departure"].cause is Cause.POSTERIOR
    return Finding(
        **comparison.difference().identity,
        **concluded,
        moved_by=moved_by(fit.guarded, comparison) if by_the_model else [],
        p_value=p_value,
        contrast=fit.contrast(comparison).kind,
        checks=checks,
        stated=as_stated,
        stated_figures=[fit.stated[one] for one in measures(fit.stated, comparison)] if fit.guarded.additions else [],
        against_rest=comparison.against_rest,
        raw=_raw_counts(fit, comparison, checks),
        bend=in_a_curve.bend,
        curved_gap=in_a_curve.gap,
        variation=_variation(fit, comparison, checks, tested),
    )


def _raw_counts(fit: GuardedFit, comparison: Comparison, checks: Checks) -> RawCounts | None:
    if not comparison.names:
        return None
    first, second = comparison.counts(fit.model)
    events, cases = (first[0], second[0]), (first[1], second[1])
    tails = fisher_tails(first, second)
    further = {"one_sided_p": tails.one_sided, "across_clusters": across_clusters(fit.model, comparison)}
    return RawCounts.of(events, cases, tails.two_sided, checks.posterior.direction).model_copy(update=further)


def _variation(
    fit: GuardedFit, comparison: Comparison, checks: Checks, tested: list[tuple[Tested, float]]
) -> list[Variation]:
    if checks.overlap and checks.overlap.allows is Verdict.INCONCLUSIVE:
        return []
    about = checks.posterior.direction, checks.verdict is not Verdict.INCONCLUSIVE
    found = []
    for one, p in (pair for pair in tested if pair[0].strata.comparison == comparison):
        variation = one.described(p, *about)
        if one.is_stated and variation.reverses and fit.guarded.applies(Safeguard.CURVES):
            variation = in_bands(fit, one).described(p, *about)
        if one.is_stated or variation.reverses:
            found.append(variation)
    return found
