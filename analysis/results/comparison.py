"""What differs between two results: their inputs, their records, and every field of their details."""

import json
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from analysis.results.chance import Chance, critical_value, equal, is_small_error
from analysis.results.document import Results
from analysis.results.implied import Within, implied
from analysis.results.schema.base import Shape
from analysis.results.schema.challenges import Placement, PriorCurve, PriorPoint, RecodingAnswer, UnknownsAnswer
from analysis.results.schema.estimates import FIGURES, Estimate, Figures
from analysis.results.schema.findings import Finding
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.regression import Regression

_ABSENT = "(not given)"
_MOST_LISTED = 20
# These records repeat the answers among the findings, where they are compared.
ANSWERS = (Kind.TIPPING_POINT, Kind.E_VALUE, Kind.RECODED_CASES, Kind.MISSING_BOUNDS)
# Whether these were put at all depends on the verdict.
_DEFENCES = ("prior", "recoding", "clusters_left_out", "unknowns")


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if value is _ABSENT else json.dumps(value, ensure_ascii=False, default=Shape.model_dump)[:100]


def abridged(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
    return [f"  {line}" for line in lines[:_MOST_LISTED] + more]


def _children(value: Any) -> dict[str, Any] | None:
    """What a container holds, by the steps that name each in a path."""
    if isinstance(value, Shape | dict):
        return {f".{name}": child for name, child in dict(value).items()}
    return {f"[{index}]": child for index, child in enumerate(value, 1)} if isinstance(value, list | tuple) else None


def differences(first: Any, second: Any, path: str = "", rounding: float = 0.0) -> Iterator[str]:
    """Each place where two values differ, as `path: first → second`."""
    theirs, ours = _children(first), _children(second)
    if theirs is not None and ours is not None:
        for step in theirs | ours:
            yield from differences(theirs.get(step, _ABSENT), ours.get(step, _ABSENT), path + step, rounding)
    elif not equal(first, second, rounding):
        yield f"{path.lstrip('.')}: {shown(first)} → {shown(second)}"


def changed_inputs(first: Results, second: Results, excused: Collection[str] = ()) -> list[str]:
    one, other = first.typed.provenance, second.typed.provenance
    hashes = [{entry.file: entry.sha256 for entry in side.data} for side in (one, other)]
    files = [
        f"data file {file}: its contents differ (SHA-256 {' → '.join(h.get(file, 'none')[:12] for h in hashes)})"
        for file in hashes[0] | hashes[1]
        if hashes[0].get(file) != hashes[1].get(file) and file not in excused
    ]
    return files + [f"study file, {change}" for change in differences(one.settings, other.settings)]


def changed_run(first: Results, second: Results) -> list[str]:
    """Differences that move figures by Monte Carlo error or rounding alone."""
    one, other = (r.typed.provenance.model_dump(include={"seed", "versions", "platform"}) for r in (first, second))
    return list(differences(one, other))


def unmatched(results: Results, other: Results) -> list[Estimate]:
    return [record for key, record in results.by_key.items() if key not in other.by_key]


@dataclass(frozen=True)
class Move:
    record: Estimate
    change: str
    size: float  # in multiples of what chance allows

    def __str__(self) -> str:
        return f"{self.record.name}, {self.change}"


def _figure_changes(
    theirs: Figures, ours: Figures, chance: Chance, gauge: Figures | None = None
) -> Iterator[tuple[str, float]]:
    """`gauge` lends its errors to figures whose own say too little."""
    judged = [one.model_copy(update={"mcse": gauge.mcse}) for one in (theirs, ours)] if gauge else (theirs, ours)
    for name in FIGURES:
        if (size := chance.excess(*judged, name)) > 1:  # type: ignore[call-arg]
            yield f"{name}: {shown(getattr(theirs, name))} → {shown(getattr(ours, name))}", size
    smaller = gauge and all(error <= 2 * gauge.error_of(name) + 1e-3 for name, error in (theirs.mcse or {}).items())
    if not (smaller or chance.errors_agree(theirs, ours)):
        yield f"mcse: {shown(theirs.mcse)} → {shown(ours.mcse)}", 1
    if not is_small_error(theirs.subsample_error):
        yield f"subsample_error: {shown(theirs.subsample_error)} → {shown(ours.subsample_error)}", 1
    for name in type(ours).model_fields.keys() - {*FIGURES, "mcse", "subsample_error"}:
        # A mesh's last move is a difference of near numbers, so only its size is comparable.
        rounding = 1e-3 if name == "error" else 0
        yield from ((change, 1) for change in differences(getattr(theirs, name), getattr(ours, name), name, rounding))


def moves(first: Results, second: Results, trust_first: bool, kinds: Collection[Kind] = tuple(Kind)) -> list[Move]:
    """Records that differ by more than chance, largest first. The first's own errors count only if trusted."""
    chance, found = Chance(critical_value(second.typed), trust_first), []
    for key, ours in second.by_key.items():
        if ours.quantity in kinds and (theirs := first.by_key.get(key)) and theirs != ours:
            # The grid's own error is a rough gauge, and always smaller than the sampler's.
            gauge = (
                second.by_key.get((*key[:2], Method.SAMPLED, *key[3:]))
                if ours.method is Method.GRID and ours.mcse
                else None
            )
            found += [Move(ours, *change) for change in _figure_changes(theirs, ours, chance, gauge)]
    return sorted(found, key=lambda move: -move.size)


def inconsistencies(results: Results) -> Iterator[str]:
    """Conclusions that do not follow from the same file's figures, as `path: stated → implied`."""

    def walk(part: Any, path: str, within: Within) -> Iterator[str]:
        within = replace(within, finding=part) if isinstance(part, Finding) else within
        if isinstance(part, Shape):
            try:
                conclusions = implied(part, within)
            except (AssertionError, ArithmeticError, LookupError, ValueError):
                conclusions = {}
                yield f"{path}: its figures are incomplete or impossible"
            for name, value in conclusions.items():
                yield from differences(getattr(part, name), value, f"{path}.{name}", 1e-9)
        for step, child in (_children(part) or {}).items():
            yield from walk(child, path + step, within)

    yield from walk(getattr(results.typed, "stages", None), "stages", Within(results.typed))
    for name, details in results.typed.details.items():
        yield from walk(details, f"details.{name}", Within(results.typed, name))
        answers = {record.key: record.figures for record in results.by_key.values() if record.quantity in ANSWERS}
        for finding in details.findings if isinstance(details, Regression) else []:
            for record in finding.records(name):
                yield from differences(answers.get(record.key), record.figures, record.name)


@dataclass
class Details:
    """Compares two runs' details within chance. `unchecked` gathers what a verdict on a knife edge left open."""

    chance: Chance
    unchecked: list[str] = field(default_factory=list)

    def changes(self, theirs: Any, ours: Any, path: str, within: Within) -> Iterator[str]:
        if theirs == ours:
            return
        if isinstance(ours, Figures) and type(theirs) is type(ours):
            yield from (f"{path}.{change}" for change, _ in _figure_changes(theirs, ours, self.chance))
        elif isinstance(ours, Shape) and type(theirs) is type(ours):
            yield from self._fields(
                theirs, ours, path, replace(within, finding=ours) if isinstance(ours, Finding) else within
            )
        elif (first := _children(theirs)) is not None and (second := _children(ours)) is not None:
            for step in first | second:
                yield from self.changes(first.get(step, _ABSENT), second.get(step, _ABSENT), path + step, within)
        else:
            yield from differences(theirs, ours, path, 1e-5)

    def of_stages(self, theirs: Results, ours: Results) -> Iterator[str]:
        first, second = (getattr(one.typed, "stages", None) for one in (theirs, ours))
        return self.changes(first, second, "stages", Within(ours.typed))

    def _fields(self, theirs: Any, ours: Shape, path: str, within: Within) -> Iterator[str]:
        left_open = self._left_open(theirs, ours) if within.rests_on_draws else ()
        self.unchecked += [f"{path}.{name}" for name in left_open if getattr(theirs, name) != getattr(ours, name)]
        concluded = implied(ours, within)
        for name in (name for name in type(ours).model_fields if name not in concluded and name not in left_open):
            first, second, here = getattr(theirs, name), getattr(ours, name), f"{path}.{name}"
            if (agrees := self.chance.field(theirs, ours, name, within)) is not None:
                yield from [] if agrees else [f"{here}: {shown(first)} → {shown(second)}"]
            elif not within.rests_on_draws:
                yield from self.changes(first, second, here, within)
            elif isinstance(second, list) and first and second and isinstance(second[0], PriorPoint | Placement):
                yield from self._along(first, second, here, within)
            elif isinstance(ours, RecodingAnswer) and name == "refit" and first and second:
                yield from self._after_recoding(theirs, ours, here, within)
            else:
                yield from self.changes(first, second, here, within)

    def _left_open(self, theirs: Any, ours: Shape) -> Sequence[str]:
        """Fields that honest runs may fill differently, because a figure lies right at a threshold."""
        if isinstance(ours, Finding):
            defended_otherwise = (theirs.established, theirs.varies) != (ours.established, ours.varies)
            return [*_DEFENCES] * defended_otherwise + ["moved_by"] * (theirs.departure != ours.departure)
        if isinstance(ours, PriorCurve):
            stated = next(point.figures for point in ours.curve if point.prior_sd == ours.stated_sd)
            return ["tipping_point"] * self.chance.near_no_effect(stated)
        if isinstance(ours, UnknownsAnswer) and ours.placements:
            at_an_end = any(self.chance.near_no_effect(ours.placements[end].figures) for end in (0, -1))
            return ["tipping_share", "tipping_error"] * at_an_end
        return ()

    def _along(self, theirs: list[Any], ours: list[Any], path: str, within: Within) -> Iterator[str]:
        """Refits that a search chose. One that the other run lacks must lie between that run's neighbours."""

        def position(point: PriorPoint | Placement) -> float:
            return point.prior_sd if isinstance(point, PriorPoint) else point.share

        fixed = (-1,) if isinstance(ours[0], PriorPoint) else (0, -1)
        places = [position(point) for point in theirs]
        if places != sorted(set(places)) or not all(equal(places[end], position(ours[end])) for end in fixed):
            yield f"{path}: its refits are out of order, or do not span the same range"
        for index, point in enumerate(theirs, 1):
            below = [one for one in ours if position(one) <= position(point)][-1:]
            above = [one for one in ours if position(one) >= position(point)][:1]
            if below == above:
                yield from self.changes(point, above[0], f"{path}[{index}]", within)
            elif above and not self._between(point.figures, [one.figures for one in below + above]):
                yield f"{path}[{index}]: {shown(point.figures)} is off the recomputed curve"

    def _between(self, figures: Figures, neighbours: list[Figures]) -> bool:
        """With one neighbour, the other is no effect, where ever tighter priors end."""
        for name in ("lower", "estimate", "upper"):
            value, ends = (
                getattr(figures, name),
                [getattr(one, name) for one in neighbours] + [1.0] * (2 - len(neighbours)),
            )
            # A limit's curve can bulge a little between two refits.
            near = any(self.chance.excess(figures, one, name) <= 3 for one in neighbours)
            if value is None or not (near or min(ends) <= value <= max(ends)):
                return False
        return figures.quantity is neighbours[0].quantity

    def _widened(self, ratio: Figures, shift: float, in_chance: float) -> Figures:
        """With errors that let its logarithm move by `shift` more, and its chance of exceeding 1 by `in_chance`."""
        slack = {name: getattr(ratio, name) * shift for name in ("estimate", "lower", "upper")}
        slack["p_greater"] = in_chance
        errors = {name: ratio.error_of(name) + more / self.chance.critical for name, more in slack.items()}
        return ratio.model_copy(update={"mcse": errors})

    def _after_recoding(self, theirs: RecodingAnswer, ours: RecodingAnswer, path: str, within: Within) -> Iterator[str]:
        """Refits after different counts differ by those cases' part of the whole fall from the finding."""
        assert theirs.refit and ours.refit and within.finding and within.finding.prior
        counts, refit = [one.outcomes.estimate or 1 for one in (theirs, ours)], ours.refit
        if counts[0] != counts[1]:
            fall = abs(math.log(within.finding.prior.own.curve[-1].figures.span[1] / refit.span[1]))
            shift = 2 * fall * abs(counts[0] - counts[1]) / min(counts)
            width = math.log(refit.span[2] / refit.span[0])
            changes = _figure_changes(theirs.refit, refit, self.chance, self._widened(refit, shift, shift / width))
        else:
            changes = _figure_changes(theirs.refit, refit, self.chance)
        yield from (f"{path}.{change}" for change, _ in changes)
