"""Whether claimed results follow from a study's inputs, judged against a recomputation."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import median

from analysis.results import comparison
from analysis.results.comparison import abridged, differences
from analysis.results.document import Record, Results, key_of, name_of

# These hold Monte Carlo output whose very shape depends on the draws, so only an exact run can check them.
_DRAWN = ("diagnostics", "densities", "challenges", "findings")


@dataclass(frozen=True)
class Verdict:
    passed: bool
    lines: list[str]


def compare(claimed: Results, recomputed: Results) -> Verdict:
    elsewhere = comparison.changed_run(claimed, recomputed)
    repeats = Counter(map(key_of, claimed.document["estimates"]))
    faults = {
        "The results were made from other inputs": comparison.changed_inputs(claimed, recomputed),
        "Estimates were added, which the study does not give": comparison.unmatched(claimed, recomputed)
        + [f"{name_of(claimed.by_key[key])}, a second time" for key, times in repeats.items() if times > 1],
        "Estimates were removed, which the study gives": comparison.unmatched(recomputed, claimed),
        "Estimates differ from their recomputation": _loosely(claimed, recomputed)
        if elsewhere
        else _exactly(claimed, recomputed),
        "Other contents differ": _other_contents(claimed, recomputed, bool(elsewhere)),
    }
    if any(faults.values()):
        lines = ["FAILED: these results do not follow from these inputs. Each line reads: claimed → recomputed."]
        return Verdict(
            False,
            lines + [line for title, found in faults.items() if found for line in (f"{title}:", *abridged(found))],
        )
    lines = [f"Verified: all {len(recomputed.by_key):,} estimates follow from these inputs."]
    if not elsewhere:
        return Verdict(True, [*lines, "The seed, versions and platform match, so everything was compared exactly."])
    lines += ["They were compared within Monte Carlo error, because the run differs:", *abridged(elsewhere)]
    return Verdict(True, lines + _resolution(recomputed))


def _exactly(claimed: Results, recomputed: Results) -> list[str]:
    shared = ((claimed.by_key[key], ours) for key, ours in recomputed.by_key.items() if key in claimed.by_key)
    return [
        f"{name_of(ours)}, {change}"
        for theirs, ours in shared
        if theirs != ours
        for change in differences(theirs, ours)
    ]


def _loosely(claimed: Results, recomputed: Results) -> list[str]:
    found = [str(move) for move in comparison.moves(claimed, recomputed, trust_first=False)]
    critical, theirs = comparison.critical_value(recomputed), comparison.conclusions(claimed)
    for key, verdict in comparison.conclusions(recomputed).items():
        record = recomputed.by_key[key]
        if theirs.get(key) != verdict and not comparison.near_threshold(recomputed, record, (0.975, 0.995), critical):
            found.append(f"{name_of(record)}, conclusion: {theirs.get(key, 'none')} → {verdict}")
    return found


def _other_contents(claimed: Results, recomputed: Results, loosely: bool) -> list[str]:
    return list(differences(_rest(claimed, loosely), _rest(recomputed, loosely), rounding=1e-6 * loosely))


def _rest(results: Results, loosely: bool) -> Record:
    rest = {name: body for name, body in results.document.items() if name not in ("estimates", "provenance")}
    if loosely:
        rest["details"] = {
            name: {key: body for key, body in details.items() if key not in _DRAWN}
            for name, details in rest["details"].items()
        }
    return rest


def _resolution(results: Results) -> list[str]:
    """How small an edit would have been caught."""
    multiple = comparison.critical_value(results) * math.sqrt(2)

    def allowed(quantity: str) -> list[float]:
        records = (r for r in results.by_key.values() if (r["quantity"], r["method"]) == (quantity, "sampled"))
        return [100 * multiple * comparison.error_of(results, record, "estimate") for record in records]

    lines = ["An edit of more than one part in a million to a figure with no Monte Carlo error would have been caught."]
    for quantity, name, unit in (("odds_ratio", "odds ratio", "%"), ("risk_difference", "risk difference", " points")):
        if sizes := allowed(quantity):
            lines.append(
                f"So would an edit to a sampled {name} of {median(sizes):.2g}{unit} typically, "
                f"and of {max(sizes):.2g}{unit} at worst."
            )
    if results.document["kind"] == "regression":
        lines.append(
            "Only an exact comparison checks the errors, the diagnostics and the detail behind the challenges."
        )
    return lines
