"""An analysis's findings in words: the verdict first, then rates, then ratios."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.gaps import Gap
from analysis.report.exhibits.numbers import count
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words
from analysis.results.schema.findings import Finding
from analysis.results.schema.kinds import Kind

MOST_PARAGRAPHS = 12
_ALWAYS_IN_FULL = 3  # comparisons of one focus
_MOST_NAMED = 8  # terms, or strata
_MOST_ODDS_RATIOS = 3


def put_in_words(a: AnalysisView) -> list[Finding]:
    """The findings to be put in words, firmest first within each focus. Among many, the null ones are left out."""
    chosen = []
    for focus in a.details.guards:
        own = [finding for finding in a.findings if finding.term == focus]
        if len(own) > _ALWAYS_IN_FULL:
            own = [one for one in own if one.established or one.departure or one.is_average or one.limited_by]
            own.sort(key=lambda finding: -finding.verdict.firmness)
        chosen += own
    return chosen


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words, name = exhibits.words("findings", a=a), a.exhibit("findings")
    exhibits.value(a.exhibit("label"), a.label)
    exhibits.value(a.exhibit("cases"), count(a.cases))
    exhibits.value(a.exhibit("events"), count(a.events))
    for variable in a.variables:
        exhibits.value(a.exhibit("label", variable), a.label_of(variable))
    terms, variables = [term.term for term in a.details.terms[1:]], len(a.controls(""))
    overview = words["overview"].given(terms=terms * (variables <= _MOST_NAMED), variables=variables)
    exhibits.paragraph(a.exhibit("overview"), overview, finding=True)

    shown = put_in_words(a)[:MOST_PARAGRAPHS]
    for finding in shown:
        exhibits.paragraph(name, _finding(words["finding"], a, finding), finding=True)
    if a.is_main:
        exhibits.paragraph("leading", _finding(words["finding"], a, a.leading) if a.leading else overview, finding=True)
    for focus in a.details.guards:
        own = [finding for finding in a.findings if finding.term == focus]
        if rest := [finding for finding in own if not any(finding is other for other in shown)]:
            established = sum(finding.established for finding in rest)
            others = words["others"].given(focus=focus, rest=len(rest), all=len(own), established=established)
            exhibits.paragraph(name, others, finding=True)
    if a.findings:
        exhibits.paragraph(name, words["waived"].given(elsewhere=False))


def _finding(words: Words, a: AnalysisView, f: Finding) -> Words:
    odds, guard = a.odds_ratios(f), a.details.guards[f.term]
    words = words.given(
        f=f,
        guard=guard,
        controls=len(a.controls(f.term)),
        g=Gap.of(a, f),
        gap=a.records[Kind.RISK_DIFFERENCE, f],
        times=a.records[Kind.RISK_RATIO, f],
        odds=odds * (len(odds) <= _MOST_ODDS_RATIOS),
        prior_bound=[one for one in odds if one.reason],
        single_odds=len(odds) == 1,
    )
    varying = []
    for variation in (one for one in f.variation if one.varies):
        ordered = sorted(variation.strata, key=lambda one: one.odds_ratio.span[1])
        varying.append(
            words(
                "varies",
                v=variation,
                against=variation.against[:_MOST_NAMED],
                more=variation.against[_MOST_NAMED:],
                ends=(ordered[0], ordered[-1]),
            )
        )
    return words.given(varying=varying, figures=words("figures"))
