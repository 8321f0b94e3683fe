"""What changed between two results: inputs, figures and conclusions."""

from collections.abc import Iterator

from analysis.results import comparison
from analysis.results.chance import Chance, critical_value
from analysis.results.document import Results
from analysis.results.implied import Within
from analysis.results.lookup import HEADLINES
from analysis.results.schema.document import RegressionResults
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.findings import Finding, Verdict
from analysis.results.schema.juries import JuryDetails
from analysis.results.schema.kinds import Kind
from analysis.results.schema.shares import SharesDetails
from analysis.results.schema.stages import CumulativeGap


def _named(about: Contrast) -> tuple[str, bool]:
    """In an orientation that does not depend on the comparison's own, and whether that turns it round."""
    levels = [str(level) for side in (about.at, about.versus) for level in side.values()]
    turned = not getattr(about, "against_rest", False) and levels != sorted(levels)
    return " ".join([about.term, " against ".join(levels[::-1] if turned else levels)]).strip(), turned


def _verdict(what: str, verdict: Verdict) -> str:
    return "no difference established" if verdict is Verdict.INCONCLUSIVE else f"{what} ({verdict})"


def verdict_of(finding: Finding | CumulativeGap) -> tuple[str, str]:
    """A comparison's name and its verdict."""
    name, turned = _named(finding)
    return name, _verdict("higher" if (finding.sign > 0) != turned else "lower", finding.verdict)


def _about(finding: Finding) -> Iterator[tuple[str, object]]:
    """Its conclusions besides the verdict."""
    for one in finding.variation:
        yield f"gap by {one.variable}", "reverses" if one.reverses else "varies" if one.varies else "does not vary"
    if finding.bend:
        yield "shape", "bends"
    if finding.opposed_clusters:
        yield "gap by cluster", "reverses"
    if not finding.established:
        return
    if finding.raw:
        yield "raw gap", "runs the other way" if finding.raw.opposes else "runs the same way"
    if finding.models:
        yield "other models that agree", f"{finding.models.agree} of {finding.models.others}"
    for name, answer in (
        ("without any one cluster", finding.clusters_left_out),
        ("with the unknowns", finding.unknowns),
    ):
        if answer and answer.holds is not None:
            yield name, "holds" if answer.holds else "fails"


def conclusions(results: Results) -> dict[str, object]:
    found: dict[str, object] = {}
    for analysis, details in results.typed.details.items():
        if isinstance(details, JuryDetails):
            for one in details.conclusions.comparisons:
                name = " and ".join(sorted([one.higher, one.lower]))
                found[f"{analysis}: {name}"] = (
                    f"{one.higher} is higher" if one.established else "no difference established"
                )
            continue
        if isinstance(details, SharesDetails):
            for share in details.findings + details.within:
                name = ", ".join(map(str, share.at.values()))
                found[f"{analysis}: {name}"] = _verdict(share.direction, share.verdict)
            continue
        for spread in details.units.spreads if details.units else []:
            name = f"{analysis}: the clusters' " + (f"gaps in {_named(spread.gap)[0]}" if spread.gap else "rates")
            found[name] = _verdict("they differ", spread.verdict)
            found |= {f"{name}, {one.name}": f"flagged as {one.flagged}" for one in spread.flagged}
        for finding in details.findings:
            name, verdict = verdict_of(finding)
            found[f"{analysis}: {name}"] = verdict
            found |= {f"{analysis}: {name}, {what}": answer for what, answer in _about(finding)}
    stages = results.typed.stages if isinstance(results.typed, RegressionResults) else None
    for gap in stages.gaps if stages else []:
        name, verdict = verdict_of(gap)
        found |= {f"stages: {name}": verdict, f"stages: {name}, largest share": gap.largest or "none"}
    return found


def describe_changes(before: Results, after: Results) -> list[str]:
    old, new = conclusions(before), conclusions(after)
    flipped = [
        f"{name}: {old.get(name, 'not stated')} → {new.get(name, 'not stated')}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    # Headline methods come first, and each record appears once, by the figure that moved furthest.
    moves = comparison.moves(before, after, trust_first=True, kinds=set(Kind) - set(comparison.ANSWERS))
    furthest = {id(move.record): move for move in reversed(moves)}
    moved = sorted(furthest.values(), key=lambda move: (move.record.method not in HEADLINES, -move.size))
    details = comparison.Details(Chance(critical_value(after.typed), trust_first=True))
    other = list(details.of_stages(before, after))
    for name in (name for name in after.typed.details if name in before.typed.details):
        pair = before.typed.details[name], after.typed.details[name]
        other += details.changes(*pair, f"details.{name}", Within(after.typed, name))
    counts = [
        {name: getattr(results.typed, name, None) for name in ("analyses", "files")} for results in (before, after)
    ]
    sections = {
        "Inputs that changed": comparison.changed_inputs(before, after) + comparison.changed_run(before, after),
        "Counts that changed": list(comparison.differences(counts[0], counts[1])),
        "Conclusions that changed": flipped,
        "Figures that moved beyond Monte Carlo error": [str(move) for move in moved],
        "Details that changed beyond chance": other,
        "Conclusions that do not follow from their own file's figures": [
            f"{which}, {line}"
            for which, one in (("before", before), ("after", after))
            for line in comparison.inconsistencies(one)
        ],
        "Estimates removed": [record.name for record in comparison.unmatched(before, after)],
        "Estimates added": [record.name for record in comparison.unmatched(after, before)],
    }
    lines = []
    for title, found in sections.items():
        listed = [f"  {line}" for line in found] if found is flipped else comparison.abridged(found)
        lines += [f"{title} ({len(found):,}):", *listed] if found else [f"{title}: none."]
    return lines
