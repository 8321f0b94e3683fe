"""‘You picked the model’: the risk difference under other choices of controls."""

from analysis.estimates.challenges.findings import Finding, Headline
from analysis.estimates.quantities import rate_contrast
from analysis.estimates.regression import Fitted
from analysis.estimates.sampled import refit, stream
from analysis.estimates.summaries import Record
from analysis.progress import log
from analysis.study.text import fold


def specifications(
    headline: Headline, findings: list[Finding], analyses: list[Fitted], seed: int
) -> dict[Finding, list[Record]]:
    fitted, model = headline.fitted, headline.fitted.posterior.model
    cases = int(model.trials.sum())
    rows = {
        finding: [
            {"kind": "stated", "name": None, "cases": cases, **headline[finding.difference(model.design)].fields()}
        ]
        for finding in findings
    }

    def add(kind: str, name: str | None, dropped: list[str], affected: list[Finding]) -> None:
        reduced = model.without(dropped)
        differences = [finding.difference(reduced.design) for finding in affected]
        summaries = refit(reduced, differences, stream(seed, fitted.name, "without", *sorted(dropped)))
        for finding, summary in zip(affected, summaries, strict=True):
            rows[finding].append({"kind": kind, "name": name, "cases": cases, **summary.fields()})

    names = list(model.design.predictors)
    for variable in model.focus if len(names) > 1 else ():
        controls = [name for name in names if name != variable]
        add("no_controls", None, controls, [finding for finding in findings if finding.variable == variable])
    for name in names if len(names) > 2 else ():
        if affected := [finding for finding in findings if finding.variable != name]:
            log.info("%s: refitting without %s", fitted.name, name)
            add("without", name, [name], affected)
    for other in analyses:
        if other is not fitted:
            for finding, row in _in_other_analysis(fitted, other, findings).items():
                rows[finding].append(row)
    return rows


def _in_other_analysis(fitted: Fitted, other: Fitted, findings: list[Finding]) -> dict[Finding, Record]:
    """The same contrasts in another analysis that has the variable, as a focus or not."""
    ours, theirs = fitted.posterior.model.design, other.posterior.model.design
    shared = {}
    for finding in findings:
        if predictor := theirs.predictors.get(finding.variable):
            levels, pair = list(map(fold, predictor.levels)), finding.pair
            if levels:
                wanted = [fold(ours.predictors[finding.variable].levels[index]) for index in pair]
                if not set(wanted) <= set(levels):
                    continue
                pair = levels.index(wanted[0]), levels.index(wanted[1])
            shared[finding] = rate_contrast(theirs, "risk_difference", finding.variable, pair)
    known = Headline(other)
    fresh = [quantity for quantity in shared.values() if quantity.term not in other.posterior.model.focus]
    computed = dict(zip(fresh, other.posterior.summarise(fresh)[0], strict=True))
    about = {"kind": "analysis", "name": other.name, "cases": int(other.posterior.model.trials.sum())}
    return {finding: about | (computed.get(q) or known[q]).fields() for finding, q in shared.items()}
