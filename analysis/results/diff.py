"""What changed between two results: inputs, figures and conclusions."""

from analysis.results import comparison
from analysis.results.document import Results, name_of


def describe_changes(before: Results, after: Results) -> list[str]:
    old, new = comparison.conclusions(before), comparison.conclusions(after)
    records = before.by_key | after.by_key
    flipped = [
        f"{name_of(records[key])}: {old.get(key, 'not a finding')} → {new.get(key, 'not a finding')}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]
    # Headline methods come first, and each record appears once, by the figure that moved furthest.
    furthest = {id(move.record): move for move in reversed(comparison.moves(before, after, trust_first=True))}
    moved = sorted(furthest.values(), key=lambda move: (move.record["method"] not in ("sampled", "exact"), -move.size))
    sections = {
        "Inputs that changed": comparison.changed_inputs(before, after) + comparison.changed_run(before, after),
        "Counts that changed": list(comparison.differences(before.document["analyses"], after.document["analyses"])),
        "Conclusions that changed": flipped,
        "Figures that moved beyond Monte Carlo error": [str(move) for move in moved],
        "Estimates removed": comparison.unmatched(before, after),
        "Estimates added": comparison.unmatched(after, before),
    }
    lines = []
    for title, found in sections.items():
        listed = [f"  {line}" for line in found] if found is flipped else comparison.abridged(found)
        lines += [f"{title} ({len(found):,}):", *listed] if found else [f"{title}: none."]
    return lines
