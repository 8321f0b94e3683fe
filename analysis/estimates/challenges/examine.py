"""Every challenge, put to every finding of an analysis."""

from analysis.design import Model
from analysis.estimates.challenges import counts, fit, influence, omitted
from analysis.estimates.challenges.findings import Finding, Headline, both_ways
from analysis.estimates.challenges.prior import challenge_prior
from analysis.estimates.challenges.specification import specifications
from analysis.estimates.notes import has_both_outcomes
from analysis.estimates.regression import Fitted
from analysis.estimates.sampled import stream
from analysis.estimates.summaries import Record
from analysis.inference.approximate import approximate
from analysis.progress import log


def cross_examine(
    fitted: Fitted, analyses: list[Fitted], unknown_focus: dict[str, tuple[int, int]], seed: int
) -> tuple[Record, list[Record]]:
    """What goes into the analysis's details, and the records of the challenges."""
    headline, model = Headline(fitted), fitted.posterior.model
    design = model.design
    findings = headline.findings() if has_both_outcomes(model) else []
    if not findings:
        return {"findings": [], "challenges": None}, []

    log.info("%s: refitting under other priors", fitted.name)
    curves, records = challenge_prior(headline, findings, seed)
    other_models = specifications(headline, findings, analyses, seed)
    described = []
    for finding in findings:
        log.info("%s: searching for influential cases", fitted.name)
        ratio = finding.ratio(design)
        recoded, confirmation = influence.recoded_cases(headline, finding, seed)
        records += both_ways(ratio, "e_value", omitted.e_values(headline[ratio]))
        records += both_ways(ratio, "recoded_cases", recoded)
        from_counts, bounds = _from_counts(model, finding, unknown_focus)
        records += bounds
        described.append(
            ratio.identity
            | {"verdict": headline.verdict(finding), "contrast": finding.contrast(design).kind, **from_counts}
            | {"covariates": omitted.covariate_strengths(model, finding), "specifications": other_models[finding]}
            | {
                "recoded_refit": confirmation,
                "clusters_left_out": influence.leave_out_clusters(headline, finding, seed),
            }
        )

    log.info("%s: checking the fit", fitted.name)
    # Bands of risk come from the posterior mode, so that their members do not depend on the seed.
    centre = approximate(model.data, design.prior_sd, None).mean
    challenges = {
        "priors": curves,
        "predictive": fit.predictive_checks(fitted.posterior, centre, stream(seed, fitted.name, "replicates")),
        "overlap": {name: fit.overlap(model, name, centre) for name in model.varying if len(design.predictors) > 1},
    }
    return {"findings": described, "challenges": challenges}, records


def _from_counts(
    model: Model, finding: Finding, unknown_focus: dict[str, tuple[int, int]]
) -> tuple[Record, list[Record]]:
    if finding.variable not in model.varying:
        return {"raw": None, "unknown": None}, []
    cases, events = model.tally(finding.variable)
    first, second = ((int(events[level]), int(cases[level])) for level in finding.pair)
    unknown = unknown_focus[finding.variable]
    bounds = counts.missing_bounds(first, second, unknown), counts.missing_bounds(second, first, unknown)
    return (
        {"raw": counts.raw_comparison(first, second), "unknown": counts.adverse_assignment(first, second, unknown)},
        both_ways(finding.ratio(model.design), "missing_bounds", *bounds),
    )
