"""A focus's findings. Each verdict is the weakest that its checks allow."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.findings import imputed
from analysis.findings.causes import moved_by
from analysis.findings.comparisons import Comparison
from analysis.findings.exact import across_clusters, exact_checks
from analysis.findings.guarded import GuardedFit
from analysis.findings.overlap import overlap_checks
from analysis.findings.variation import Strata, Tested
from analysis.fits.posterior import Posterior
from analysis.fits.quantities import Quantity
from analysis.inference.counts import fisher_tails
from analysis.inference.exact import holm
from analysis.results.schema.findings import (
    Cause,
    Checks,
    ExactCheck,
    Finding,
    ImputedCheck,
    MultiplicityCheck,
    OverlapCheck,
    PosteriorCheck,
    RawCounts,
    Variation,
    Verdict,
)
from analysis.study.models import Safeguard


def posterior_check(posterior: Posterior, difference: Quantity, contrast: Quantity) -> PosteriorCheck:
    """With clusters the two can differ in certainty, and then the weaker decides."""
    return PosteriorCheck.of(posterior[difference], posterior[contrast])


@dataclass(frozen=True)
class _Evidence:
    """What is known of each of a focus's comparisons, whichever contrast is to decide."""

    fit: GuardedFit
    exact: list[ExactCheck]
    overlap: Sequence[OverlapCheck | None]
    pooled: list[imputed.Pooled]  # of the deciding contrast, and then of the difference; empty with nothing to impute

    def checks(self, contrasts: list[Quantity], which: int) -> tuple[list[Checks], list[float]]:
        """With each comparison's p-value. `which` is the place of these contrasts among the pooled quantities."""
        fit, applies, count = self.fit, self.fit.guarded.applies, len(contrasts)
        posteriors = [
            posterior_check(fit.posterior, comparison.difference(), contrast)
            for comparison, contrast in zip(fit.comparisons, contrasts, strict=True)
        ]
        correct = holm if applies(Safeguard.MULTIPLICITY) else list
        own_p = [self._p(*pair) for pair in zip(posteriors, self.exact, strict=True)]
        corrected, imputed_p = correct(own_p), correct([one.p(which) for one in self.pooled])
        found = []
        for index, posterior in enumerate(posteriors):
            multiplicity = MultiplicityCheck(
                allows=Verdict.of_p(corrected[index]), comparisons=count, uncorrected_p=own_p[index], p=corrected[index]
            )
            found.append(
                Checks(
                    posterior=posterior,
                    exact=self.exact[index] if applies(Safeguard.EXACT_TEST) else None,
                    imputed=self._imputed(index, which, posterior, imputed_p[index]) if self.pooled else None,
                    multiplicity=multiplicity if count > 1 and applies(Safeguard.MULTIPLICITY) else None,
                    overlap=self.overlap[index],
                )
            )
        with_imputed = [one.imputed.p_in_support if one.imputed else 0 for one in found]
        return found, [max(pair) for pair in zip(corrected, with_imputed, strict=True)]

    def _p(self, posterior: PosteriorCheck, exact: ExactCheck) -> float:
        """The exact test models neither clusters nor interactions. With either, the posterior's tail counts too."""
        model, draws = self.fit.model, self.fit.posterior.coefficients[0].size
        tail = min(1.0, 2 * max(1 - posterior.certainty, 1 / draws))
        if not self.fit.guarded.applies(Safeguard.EXACT_TEST):
            return tail
        plain = not model.clusters and not model.design.partners(self.fit.focus)
        return exact.p if plain else max(exact.p, tail)

    def _imputed(self, index: int, which: int, posterior: PosteriorCheck, p: float) -> ImputedCheck:
        fit, pooled = self.fit, self.pooled[index]
        agrees = (pooled.mean[which] > 0) == (posterior.direction == "higher")
        return ImputedCheck(
            allows=Verdict.of_p(p, agrees),
            cases=fit.outside.imputable(fit.focus).cases,
            imputations=pooled.imputations,
            figures=pooled.figures(0, fit.contrast(fit.comparisons[index]).kind),
            p=p,
            agrees=agrees,
        )


def judge(fit: GuardedFit, stated: Posterior) -> list[Finding]:
    model, comparisons, applies = fit.model, fit.comparisons, fit.guarded.applies
    contrasts, differences = [fit.contrast(one) for one in comparisons], [one.difference() for one in comparisons]
    strata = [Strata.of(model, one, partner) for one in comparisons for partner in model.design.partners(fit.focus)]
    pooled: list[imputed.Pooled] = []
    if applies(Safeguard.IMPUTATION) and fit.outside.imputable(fit.focus).cases:
        pairs = [list(pair) for pair in zip(contrasts, differences, strict=True)]
        pooled = imputed.pool(fit, pairs + [one.quantities for one in strata])
    signs = [1 if fit.posterior[difference].span[1] >= 0 else -1 for difference in differences]
    evidence = _Evidence(
        fit,
        exact_checks(model, comparisons, signs),
        overlap_checks(model, comparisons) if applies(Safeguard.OVERLAP) else [None] * len(comparisons),
        pooled[: len(comparisons)],
    )
    all_checks, p_values = evidence.checks(contrasts, 0)
    in_these_clusters = evidence.checks(differences, 1)[0] if model.clusters else all_checks
    tested = [
        Tested.of(one, fit.posterior, pooled[len(comparisons) + i] if pooled else None) for i, one in enumerate(strata)
    ]

    findings = []
    for index, (comparison, checks) in enumerate(zip(comparisons, all_checks, strict=True)):
        as_stated = posterior_check(stated, differences[index], comparison.contrast(stated.model.design, typical=False))
        concluded = checks.conclusions(as_stated, p_values[index])
        by_the_model = concluded["departure"] and concluded["departure"].cause is Cause.POSTERIOR
        findings.append(
            Finding(
                **differences[index].identity,
                **concluded,
                moved_by=moved_by(stated.model, fit.guarded, comparison) if by_the_model else [],
                p_value=p_values[index],
                contrast=contrasts[index].kind,
                checks=checks,
                stated=as_stated,
                against_rest=comparison.against_rest,
                raw=_raw_counts(fit, comparison, checks),
                firmer_in_these_clusters=in_these_clusters[index].verdict.firmness > checks.verdict.firmness,
                variation=_variation(fit, comparison, checks, tested),
            )
        )
    return findings


def _raw_counts(fit: GuardedFit, comparison: Comparison, checks: Checks) -> RawCounts | None:
    if not comparison.names:
        return None
    first, second = comparison.counts(fit.model)
    events, cases = (first[0], second[0]), (first[1], second[1])
    tails = fisher_tails(first, second)
    further = {"one_sided_p": tails.one_sided, "across_clusters": across_clusters(fit.model, comparison)}
    return RawCounts.of(events, cases, tails.two_sided, checks.posterior.direction).model_copy(update=further)


def _variation(fit: GuardedFit, comparison: Comparison, checks: Checks, tested: list[Tested]) -> list[Variation]:
    if checks.overlap and checks.overlap.allows is Verdict.INCONCLUSIVE:
        return []
    established = checks.verdict is not Verdict.INCONCLUSIVE
    return [
        one.described(fit.model, p, checks.posterior.direction, established)
        for one, p in zip(tested, holm([one.p for one in tested]), strict=True)
        if one.strata.comparison == comparison
    ]
