"""Whether claimed results follow from a study's inputs, judged against a recomputation."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import median

from analysis.results import comparison, earlier
from analysis.results.chance import Chance, critical_value
from analysis.results.comparison import ANSWERS, abridged, differences
from analysis.results.document import Results
from analysis.results.implied import Within
from analysis.results.lookup import Records
from analysis.results.schema.document import UNIDENTIFIED
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.kinds import Kind, Method

# These say how a run was made. No result depends on them, and an honest file may differ in them.
_NOT_RESULTS = {"study", "pages", "command"}


@dataclass(frozen=True)
class Verdict:
    passed: bool
    lines: list[str]


def compare(
    claimed: Results, recomputed: Results, excused: Collection[str] = (), more_faults: Collection[str] = ()
) -> Verdict:
    """`excused` names the data files whose bytes differ in nothing that matters."""
    elsewhere, is_earlier = comparison.changed_run(claimed, recomputed), earlier.is_earlier(claimed)
    if not elsewhere and UNIDENTIFIED in recomputed.typed.provenance.platform and claimed.typed != recomputed.typed:
        elsewhere = ["platform: its arithmetic routines cannot be identified, so it may be another"]
    details = comparison.Details(Chance(critical_value(recomputed.typed), trust_first=False))
    repeats = Counter(record.key for record in claimed.typed.estimates)

    comparable = earlier.restated(claimed, recomputed) if is_earlier else claimed

    def is_compared(record: Estimate) -> bool:
        return not (is_earlier and (record.method is Method.GUARDED or record.quantity in ANSWERS))

    def compared(records: list[Estimate]) -> list[str]:
        return [one.name for one in records if is_compared(one)]

    faults = {
        "The results were made from other inputs": comparison.changed_inputs(claimed, recomputed, excused),
        "Estimates were added, which the study does not give": compared(comparison.unmatched(claimed, recomputed))
        + [f"{claimed.by_key[key].name}, a second time" for key, times in repeats.items() if times > 1],
        "Estimates were removed, which the study gives": compared(comparison.unmatched(recomputed, claimed)),
        "Estimates differ from their recomputation": [
            f"{record.name}, {change}"
            for record, change in _records(claimed, recomputed, exactly=not elsewhere)
            if is_compared(record)
        ],
        "Conclusions do not follow from the file's own figures": list(comparison.inconsistencies(claimed)),
        "Other contents differ": list(_contents(comparable, recomputed, details if elsewhere else None)),
        "Its findings claim more than today's": list(earlier.faults(claimed, recomputed)) if is_earlier else [],
        "An independent library disagrees": list(more_faults),
    }
    if any(faults.values()):
        lines = ["FAILED: these results do not follow from these inputs. Each line reads: claimed → recomputed."]
        return Verdict(
            False,
            lines + [line for title, found in faults.items() if found for line in (f"{title}:", *abridged(found))],
        )
    if is_earlier:
        lines = ["Verified: the counts and the stated model's estimates follow from these inputs."]
    else:
        lines = [
            f"Verified: all {len(recomputed.by_key):,} estimates, and every other result, follow from these inputs."
        ]
    lines += [f"{file} differs from the original in its line endings alone." for file in excused]
    lines += _provenance(claimed, recomputed) + (earlier.then_and_now(claimed, recomputed) if is_earlier else [])
    if not elsewhere:
        return Verdict(True, [*lines, "The seed, versions and platform match, so they were compared exactly."])
    lines += ["They were compared within Monte Carlo error, because the run differs:", *abridged(elsewhere)]
    lines += _resolution(recomputed, details.chance)
    if details.unchecked:
        lines += [
            "Except these, which chance can change because a figure is at a threshold:",
            *abridged(details.unchecked),
        ]
    return Verdict(True, lines)


def _provenance(claimed: Results, recomputed: Results) -> list[str]:
    first, second = (one.typed.provenance.model_dump(include=_NOT_RESULTS) for one in (claimed, recomputed))
    found = list(differences(first, second, "provenance"))
    return ["These differ, and are not verified. No result depends on them:", *abridged(found)] if found else []


def _records(claimed: Results, recomputed: Results, exactly: bool) -> list[tuple[Estimate, str]]:
    if not exactly:
        moves = comparison.moves(claimed, recomputed, False, set(Kind) - set(ANSWERS))
        return [(move.record, move.change) for move in moves]
    shared = ((claimed.by_key[key], ours) for key, ours in recomputed.by_key.items() if key in claimed.by_key)
    return [(ours, change) for theirs, ours in shared if theirs != ours for change in differences(theirs, ours)]


def _contents(claimed: Results, recomputed: Results, within_chance: comparison.Details | None) -> Iterator[str]:
    apart = ["estimates", "details", "provenance", "migrated_from"] + ["stages"] * bool(within_chance)
    first, second = ({name: body for name, body in one.typed if name not in apart} for one in (claimed, recomputed))
    yield from differences(first, second)
    theirs, ours = claimed.typed.details, recomputed.typed.details
    if within_chance is None or theirs.keys() != ours.keys():
        yield from differences(theirs, ours, "details")
        return
    yield from within_chance.of_stages(claimed, recomputed)
    for name, details in ours.items():
        yield from within_chance.changes(theirs[name], details, f"details.{name}", Within(recomputed.typed, name))


def _resolution(results: Results, chance: Chance) -> list[str]:
    """How small an edit would have been caught."""
    lines = [
        "An edit of more than one part in a thousand to a figure with no Monte Carlo error would have been caught."
    ]
    analyses = [Records(results.typed, name) for name in results.typed.analyses]
    for kind, name, unit in (
        (Kind.ODDS_RATIO, "odds ratio", "%"),
        (Kind.RISK_DIFFERENCE, "risk difference", " points"),
    ):
        records = [one for records in analyses for one in records.select(kind, method=Method.SAMPLED)]
        if sizes := [100 * chance.allowance(one, one, "estimate") for one in records]:
            lines.append(
                f"So would an edit to a sampled {name} of {median(sizes):.2g}{unit} typically, "
                f"and of {max(sizes):.2g}{unit} at worst."
            )
    return [
        *lines,
        "The stated errors and the sampler's diagnostics were checked only to within a factor of five or more.",
    ]
