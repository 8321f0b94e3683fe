"""How results of an earlier format are held to today's recomputation.

Their findings came from other fits, so those figures cannot be recomputed. Yet any file can claim to be old. So all
that it says of the cases and the stated model must still agree, and none of its conclusions may be firmer than today's.
"""

import math
from collections.abc import Iterator
from typing import Any

from analysis.results.comparison import differences, shown
from analysis.results.diff import conclusions, verdict_of
from analysis.results.document import Results
from analysis.results.lookup import Records
from analysis.results.schema.base import Shape
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.findings import Finding, Verdict
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.regression import Described, Regression, Spread

# What rests on the findings' fit. `faults` checks it, and it is left out of the comparison of fields.
_OF_THE_FINDINGS = {"guards", "findings", "leading", "units", "stages", "challenged"}
_NOT_IN_FORMAT_1 = {"waived"}
# An answer that supports a finding.
_SUPPORTING = ("holds", "varies", "reverses", "bends", "flagged as higher", "flagged as lower")


def is_earlier(results: Results) -> bool:
    return bool(results.typed.migrated_from) and results.typed.kind == "regression"


def restated(claimed: Results, recomputed: Results) -> Results:
    """With today's value wherever the earlier format had none, had it unrounded, or got it from another fit."""
    left_out = _OF_THE_FINDINGS | (_NOT_IN_FORMAT_1 if claimed.typed.migrated_from == 1 else set())

    def merged(theirs: Any, ours: Any) -> Any:
        if isinstance(theirs, Shape) and type(theirs) is type(ours):
            return theirs.model_copy(update={name: field(theirs, ours, name) for name in type(theirs).model_fields})
        if isinstance(theirs, dict) and isinstance(ours, dict):
            return {key: merged(value, ours.get(key)) for key, value in theirs.items()}
        if isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
            return list(map(merged, theirs, ours))
        return theirs

    def field(theirs: Shape, ours: Shape, name: str) -> Any:
        then, now, about = getattr(theirs, name), getattr(ours, name), type(theirs).model_fields[name]
        if name in ("estimates", "provenance"):
            return then
        is_unstated = not about.is_required() and then == about.get_default(call_default_factory=True)
        is_unrounded = isinstance(ours, Spread | Described) and isinstance(then, float) and _rounds_to(then, now)
        return now if name in left_out or is_unstated or is_unrounded else merged(then, now)

    return Results(merged(claimed.typed, recomputed.typed))


def _rounds_to(exact: float, rounded: float | None) -> bool:
    """At some step of 1, 2 or 5 times a power of ten. What is withheld today cannot be checked."""
    if rounded is None:
        return True
    steps = (digit * 10.0**power for power in range(-12, 13) for digit in (1, 2, 5))
    return any(math.isclose(round(exact / step) * step, rounded) for step in steps if step <= 10 * abs(exact))


def faults(claimed: Results, recomputed: Results) -> Iterator[str]:
    for name, details in claimed.typed.details.items():
        today = recomputed.typed.details.get(name)
        if isinstance(details, Regression) and isinstance(today, Regression):
            for index, finding in enumerate(details.findings, 1):
                yield from _of_finding(finding, today, f"details.{name}.findings[{index}]")
    for record in claimed.typed.estimates:
        ours = recomputed.by_key.get(record.key)
        if record.method is Method.GUARDED and ours and not ours.span[0] <= (record.estimate or 0) <= ours.span[2]:
            yield f"{record.name}: {shown(record.estimate)} lies outside today's interval"
    then, now = conclusions(claimed), conclusions(recomputed)
    for name, said in then.items():
        if _is_firmer(str(said), str(now.get(name))):
            yield f"{name}: {said} → {now.get(name, 'not stated')}"


def _is_firmer(then: str, now: str) -> bool:
    """Of two conclusions in the words of `diff`."""
    if then.endswith(f"({Verdict.MODEST})"):
        return now not in (then, then.replace(Verdict.MODEST, Verdict.CLEAR))
    if then == "varies":
        return now not in ("varies", "reverses")
    return then != now and (then in _SUPPORTING or then.endswith(f"({Verdict.CLEAR})"))


def _of_finding(finding: Finding, today: Regression, path: str) -> Iterator[str]:
    ours = next((one for one in today.findings if verdict_of(one)[0] == verdict_of(finding)[0]), None)
    then, now = (1 if one is None or one.p_value is None else one.p_value for one in (finding, ours))
    if Verdict.of_p(then).firmness > Verdict.of_p(now).firmness:
        yield f"{path}.p_value: {shown(then)} → {shown(now)}"
    if finding.raw and ours and ours.raw:
        order = 1 if ours.at == finding.at else -1
        counted = {"events": ours.raw.events[::order], "cases": ours.raw.cases[::order], "fisher_p": ours.raw.fisher_p}
        counted |= {"one_sided_p": ours.raw.one_sided_p} if finding.raw.one_sided_p is not None else {}
        yield from differences({name: getattr(finding.raw, name) for name in counted}, counted, f"{path}.raw", 1e-6)
    elif finding.raw:
        cells = {tuple(cell.at.items()): (cell.events, cell.cases) for term in today.terms for cell in term.cells}
        own = [cells.get(tuple(side.items())) for side in (finding.at, finding.versus)]  # type: ignore[arg-type]
        yield from differences(list(zip(finding.raw.events, finding.raw.cases, strict=True)), own, f"{path}.raw")


def then_and_now(claimed: Results, recomputed: Results) -> list[str]:
    then, now = dict(_findings(claimed)), dict(_findings(recomputed))
    return [
        f"The file is of format {claimed.typed.migrated_from}. Its verdicts came from an earlier rule, and none is "
        "firmer than today's. The figures of its findings, challenges and published clusters could not be recomputed. "
        "Each line reads: its verdict → today's.",
        *(f"  {name}: {then.get(name, 'not compared')} → {now.get(name, 'not compared')}" for name in then | now),
    ]


def _findings(results: Results) -> Iterator[tuple[str, str]]:
    for analysis, details in results.typed.details.items():
        records = Records(results.typed, analysis)
        for finding in getattr(details, "findings", []):
            (name, verdict), gap = verdict_of(finding), records.get(Kind.RISK_DIFFERENCE, Contrast(**finding.identity))
            yield f"{analysis}: {name}", f"{verdict}, a gap of {100 * abs(gap.span[1]):.1f} points" if gap else verdict
