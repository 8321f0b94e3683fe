"""‘Show me the classical test.’"""

from analysis.report.exhibits.cells import tallies
from analysis.report.exhibits.challenges.answers import answer_each
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import estimate, interval, p_value, tally
from analysis.report.exhibits.view import AnalysisView
from analysis.results.schema.kinds import Method

_MOST_STRATA = 12
LEAST_P = 0.00001


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words = exhibits.words("challenges/classical", a=a, least_p=LEAST_P)
    answer_each(exhibits, a, "classical", words)
    words = words["table"]
    table = exhibits.table(a.exhibit("classical"), words)
    for f in a.findings:
        odds = a.odds_ratios(f, Method.MLE)
        single = odds[0] if odds and not a.partners(f.term) else None
        counts = map(tally, f.raw.events, f.raw.cases) if f.raw else (None, None)
        fisher = p_value(f.raw.fisher_p if f.raw else None, LEAST_P).marked(" *" if f.raw and f.raw.opposes else "")
        table.row(
            a.comparison(single or f),
            *counts,
            fisher,
            p_value(f.raw.one_sided_p if f.raw else None, LEAST_P),
            estimate(single),
            interval(single),
        )
        for one in odds if not single and len(odds) <= _MOST_STRATA else []:
            table.row(words("stratum", r=one), *tallies(a, one), None, None, estimate(one), interval(one))
    table.footnote(" *", words("opposes"))
