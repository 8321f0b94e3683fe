"""The cumulative gaps of a study with `stages`."""

from collections.abc import Mapping

import numpy as np

from analysis.fits.quantities import Quantity, Recorder
from analysis.progress import log
from analysis.questions.stages.estimates import Stage, level_records, pair_records, stage_rates
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.findings import PosteriorCheck
from analysis.results.schema.kinds import Kind
from analysis.results.schema.regression import Regression
from analysis.results.schema.stages import STAGES, CumulativeGap, Stages, cumulative_conclusions
from analysis.study.models import Study


def cumulative(
    stages: list[Stage], focus: str, details: Mapping[str, Regression], study: Study
) -> tuple[Stages, list[Estimate]]:
    log.info("Following the gap through the stages")
    names, record = [stage.name for stage in stages], Recorder(STAGES, study.synthetic)
    stopped = {
        level: stage.name
        for level in details[names[0]].variables[focus].levels or ()
        for stage in reversed(stages)
        if stage.level(focus, level) is None
    }
    pairs = [
        (finding, sides)
        for finding in details[names[0]].findings
        if finding.term == focus and not finding.against_rest and stages[-1].cases.events.any()
        if (sides := (str(finding.at[focus]), finding.versus[focus]))
        if not stopped.keys() & sides
    ]
    levels = list(dict.fromkeys(side for _, sides in pairs for side in sides))
    rates = (
        dict(zip(levels, stage_rates(stages, focus, levels, study.seed).swapaxes(0, 1), strict=True)) if pairs else {}
    )
    records = [one for level in levels for one in level_records(rates[level], names, focus, level, record)]
    gaps = []
    for finding, (first, second) in pairs:
        pair = Quantity(Kind.RISK_DIFFERENCE, focus, {focus: first}, {focus: second})
        own = list(pair_records(rates[first], rates[second], names, pair, record))
        posterior = PosteriorCheck.of(own[0])
        concluded = cumulative_conclusions(finding, posterior, len(pairs), {name: details[name] for name in names}, own)
        events, cases, unknown = zip(*(_counts(stages, focus, side) for side in (first, second)), strict=True)
        counts = {"events": events, "cases": cases, "unknown": unknown}
        gaps.append(CumulativeGap(**pair.identity, **counts, posterior=posterior, **concluded))
        records += own
    return Stages(order=names, focus=focus, gaps=gaps, stopped=stopped), records


def _counts(stages: list[Stage], focus: str, level: str) -> tuple[int, int, int]:
    cases, last = stages[0].cases, stages[-1].cases.passage
    assert last
    members = cases.variables[focus].values == cases.variables[focus].levels.index(level)
    rows = np.unique(cases.rows[members])
    return int(last.events[rows].sum()), int(cases.counts @ members), int(last.unknown[rows].sum())
