"""What differs between two results: their inputs, and their figures beyond Monte Carlo error."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from analysis.results.document import FIGURES, Key, Record, Results, key_of, name_of

# The chance that two honest runs are said to differ, over all their figures together.
FALSE_ALARM = 1e-3
_ROUNDING = 1e-6
_RATIOS = ("odds_ratio", "risk_ratio", "tipping_point", "e_value", "cluster_sd")
_ABSENT = "(not given)"
_MOST_LISTED = 20


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if value is _ABSENT else json.dumps(value, ensure_ascii=False)[:100]


def abridged(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
    return [f"  {line}" for line in lines[:_MOST_LISTED] + more]


def differences(first: Any, second: Any, path: str = "", rounding: float = 0.0) -> Iterator[str]:
    """Each place where two JSON values differ, as `path: first → second`."""
    if isinstance(first, dict) and isinstance(second, dict):
        for key in first | second:
            yield from differences(
                first.get(key, _ABSENT), second.get(key, _ABSENT), f"{path}.{key}".lstrip("."), rounding
            )
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True), 1):
            yield from differences(*pair, f"{path}[{index}]", rounding)
    elif isinstance(first, float) and isinstance(second, float):
        if not math.isclose(first, second, rel_tol=rounding, abs_tol=rounding / 1e3):
            yield f"{path}: {first!r} → {second!r}"
    elif first != second:
        yield f"{path}: {shown(first)} → {shown(second)}"


def changed_inputs(first: Results, second: Results) -> list[str]:
    one, other = (results.document["provenance"] for results in (first, second))
    hashes = [{entry["file"]: entry["sha256"] for entry in side["data"]} for side in (one, other)]
    files = [
        f"data file {file}: its contents differ (SHA-256 {' → '.join(h.get(file, 'none')[:12] for h in hashes)})"
        for file in hashes[0] | hashes[1]
        if hashes[0].get(file) != hashes[1].get(file)
    ]
    return files + [f"study file, {change}" for change in differences(one["settings"], other["settings"])]


def changed_run(first: Results, second: Results) -> list[str]:
    """Differences that move figures by Monte Carlo error or rounding alone."""
    one, other = (
        {key: r.document["provenance"][key] for key in ("seed", "versions", "platform")} for r in (first, second)
    )
    return list(differences(one, other))


def unmatched(results: Results, other: Results) -> list[str]:
    return [name_of(record) for key, record in results.by_key.items() if key not in other.by_key]


def error_of(results: Results, record: Record, figure: str) -> float:
    """A figure's Monte Carlo error: relative for a ratio, and zero for one that involves no random draw."""
    if record["method"] == "grid" and record["mcse"]:
        # The grid's own error is a rough gauge, and always the smaller.
        record = results.by_key.get(key_of(record | {"method": "sampled"}), record)
    error = (record["mcse"] or {}).get(figure, 0.0)
    return error / record[figure] if _is_ratio(record, figure) and record[figure] else error


def _is_ratio(record: Record, figure: str) -> bool:
    return record["quantity"] in _RATIOS and figure != "p_greater"


def critical_value(results: Results) -> float:
    """Bonferroni's, widened as Student's t is, because each error is itself estimated from 64 chains."""
    figures = sum(len(record["mcse"] or ()) for record in results.by_key.values())
    z = NormalDist().inv_cdf(1 - FALSE_ALARM / 2 / max(figures, 1))
    return z + (z**3 + z) / (4 * 63)


@dataclass(frozen=True)
class Move:
    record: Record
    figure: str
    before: float | None
    after: float | None
    size: float  # in multiples of what chance allows

    def __str__(self) -> str:
        values = " → ".join("null" if value is None else f"{value:.6g}" for value in (self.before, self.after))
        return f"{name_of(self.record)}, {self.figure}: {values}"


def moves(first: Results, second: Results, trust_first: bool) -> list[Move]:
    """Figures that differ by more than chance, largest first. The first's own errors count only if trusted."""
    critical, found = critical_value(second), []
    for key, ours in second.by_key.items():
        theirs = first.by_key.get(key)
        if theirs is None or _on_a_knife_edge(second, key, critical):
            continue
        for figure in (*FIGURES, "median"):
            before, after = theirs.get(figure), ours.get(figure)
            if before == after:
                continue
            if before is None or after is None or (_is_ratio(ours, figure) and min(before, after) <= 0):
                found.append(Move(ours, figure, before, after, math.inf))
                continue
            error = error_of(second, ours, figure)
            error = math.hypot(error, error_of(first, theirs, figure) if trust_first else error)
            if figure == "p_greater" and error:
                # Near 0 or 1 few draws fall on one side, and the error seen in one run says little.
                error = max(error, math.sqrt(abs(min(before + after, 2 - before - after)) / 16_000))
            gap, size = (
                (abs(math.log(before / after)), 1) if _is_ratio(ours, figure) else (abs(before - after), abs(after))
            )
            allowed = critical * error + _ROUNDING * (size + 1e-3)
            if gap > allowed:
                found.append(Move(ours, figure, before, after, gap / allowed))
    return sorted(found, key=lambda move: -move.size)


def near_threshold(results: Results, identity: Record, thresholds: tuple[float, ...], critical: float) -> bool:
    """Whether chance alone could move a contrast's certainty across one of these."""
    for quantity in ("odds_ratio", "risk_ratio"):
        record = results.by_key.get(key_of(identity | {"quantity": quantity, "method": "sampled"}))
        if record:
            certainty, error = max(record["p_greater"], 1 - record["p_greater"]), record["mcse"]["p_greater"]
            if any(abs(certainty - threshold) < critical * math.sqrt(2) * error for threshold in thresholds):
                return True
    return False


def _on_a_knife_edge(results: Results, key: Key, critical: float) -> bool:
    """With a limit right at no effect, one run finds a tipping point or a recoding and another finds none."""
    record = results.by_key[key]
    return record["quantity"] in ("tipping_point", "recoded_cases") and near_threshold(
        results, record, (0.975,), critical
    )


def conclusions(results: Results) -> dict[Key, str]:
    """Each finding's verdict with its direction, and each jury comparison's, in one fixed orientation."""
    found = {}
    for name, details in results.document["details"].items():
        for finding in details.get("findings", ()):
            record = {"analysis": name, "quantity": "risk_difference", "method": "sampled"} | finding
            term = record["term"]
            if record["versus"] and record["at"][term] > record["versus"][term]:
                record |= {"at": record["versus"], "versus": record["at"]}
            if known := results.by_key.get(key_of(record)):
                side = "higher" if (known["estimate"] or 0) > 0 else "lower"
                verdict = finding["verdict"]
                found[key_of(record)] = (
                    "no difference established" if verdict == "inconclusive" else f"{side} ({verdict})"
                )
    for key, record in results.by_key.items():
        if (record["quantity"], record["method"]) == ("more_likely", "exact"):
            found[key] = "higher" if (record["estimate"] or 0) >= 0.95 else "not established as higher"
    return found
