"""Earlier formats of `results.json`, brought to today's shape. No figure changes, and no verdict.

Format 1's verdicts were given by the stated model alone, as with every safeguard waived.
What format 1 left to the templates to conclude is concluded here, by the same code as for new results.
"""

from typing import Any

from pydantic import TypeAdapter

from analysis.results.schema.cases import Account, FlowStep
from analysis.results.schema.challenges import (
    Choice,
    Extrapolation,
    FitAnswer,
    FitGroup,
    ModelsAnswer,
    OtherModel,
    OverlapAnswer,
)
from analysis.results.schema.document import FORMAT
from analysis.results.schema.estimates import NOTES, Contrast, Estimate, Figures, levels_of
from analysis.results.schema.findings import Direction, RawCounts
from analysis.results.schema.juries import JuryConclusions, Trial
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.regression import EquationTwo, Regression, default_main, distances, leading_finding
from analysis.study.models import Safeguard

Old = dict[str, Any]

_REASONS = {note: reason for reason, note in NOTES.items()}


def migrated(old: Old) -> Old:
    if old.get("format") == 2:
        old = _with_every_safeguard_named(old)
        # What format 3 adds has defaults that describe format 2, whose findings were all sampled.
        return old | {"format": FORMAT, "migrated_from": old.get("migrated_from") or 2}
    return _from_format_1(old) if old.get("format") == 1 else old


def _with_every_safeguard_named(part: Any) -> Any:
    """`safeguards: false` was stored as the list of them all, which has grown since."""
    if isinstance(part, dict):
        return {key: body if key == "estimates" else _with_every_safeguard_named(body) for key, body in part.items()}
    return (
        list(map(str, Safeguard))
        if part == [one for one in Safeguard if one is not Safeguard.UNNAMED_CLUSTERS]
        else part
    )


def _from_format_1(old: Old) -> Old:
    estimates = [_record(record) for record in old["estimates"]]
    new: Old = old | {"format": FORMAT, "migrated_from": 1, "estimates": estimates, "details": {}}
    outcome = {"outcome": old.get("outcome")}
    for name, details in old["details"].items():
        own = [record for record in estimates if record.analysis == name]
        new["details"][name] = (
            _juries(details, own) if old["kind"] == "juries" else _Analysis(details | outcome, own).migrated()
        )
    return new if old["kind"] == "juries" else new | {"challenged": True, "main": default_main(new["details"])}


def _record(old: Old) -> Estimate:
    return Estimate(**old, reason=_REASONS.get(old.get("note", "")))


def _figures(old: Old, kind: str) -> Figures:
    return Figures(**{name: old[name] for name in Figures.model_fields.keys() & old.keys()} | {"quantity": kind})


def _juries(old: Old, estimates: list[Estimate]) -> Old:
    sensitivity = [
        other | {"estimates": [_record(one | {"analysis": "juries", "method": "exact"}) for one in other["estimates"]]}
        for other in old["sensitivity"]
    ]
    conclusions = JuryConclusions.of([Trial(**trial) for trial in old["trials"]], estimates)
    return old | {"sensitivity": sensitivity, "conclusions": conclusions}


class _Analysis:
    def __init__(self, old: Old, estimates: list[Estimate]):
        self._old, self._estimates = old, estimates
        self._sampled = {(one.quantity, *one.key[3:]): one for one in estimates if one.method is Method.SAMPLED}

    def _find(self, kind: Kind, about: Contrast) -> Figures:
        return self._sampled[kind, about.term, levels_of(about.at), levels_of(about.versus)].figures

    def migrated(self) -> Regression:
        old = {key: body for key, body in self._old.items() if key != "challenges"}
        normal = old["methods"]["approximate"]
        flow = TypeAdapter(list[FlowStep]).validate_python(old["flow"])
        new = old | {
            "account": Account.of(flow),
            "methods": old["methods"]
            | {"approximate": normal and EquationTwo.of(**normal), "distances": distances(self._estimates)},
            "densities": [
                {**_about(one).identity, "start": one["from"], "end": one["to"]}
                | {"heights": one["heights"], "prior_sd": one["prior_sd"]}
                for one in old["densities"]
            ],
            "waived": list(Safeguard),
            "guards": {focus: self._guard(focus) for focus in old["focus"] if old["findings"]},
            "findings": [self._finding(finding) for finding in old["findings"]],
        }
        details = Regression(**new, leading=None)
        return details.model_copy(update={"leading": leading_finding(details.findings, details.guards)})

    def _guard(self, focus: str) -> Old:
        challenges, variable = self._old["challenges"], self._old["variables"][focus]
        guard = {"rise": variable.get("per"), "fit": FitAnswer.of([FitGroup(**g) for g in challenges["predictive"]])}
        if overlap := challenges["overlap"].get(focus):
            pairs = zip(variable["levels"], overlap["extrapolated"], strict=True)
            extrapolated = [Extrapolation(level=level, **one) for level, one in pairs]
            guard["overlap"] = OverlapAnswer.of(overlap["cases"], overlap["events"], extrapolated)
        return guard

    def _finding(self, old: Old) -> Old:
        about, raw, left_out = _about(old), old["raw"], old["clusters_left_out"]
        difference, ratio = self._find(Kind.RISK_DIFFERENCE, about), self._find(Kind.RISK_RATIO, about)
        sign = 1 if difference.span[1] >= 0 else -1
        direction: Direction = "higher" if sign > 0 else "lower"
        chances = [one.p_greater or 0 for one in (difference, self._find(Kind(old["contrast"]), about))]
        certainty = min(chances) if sign > 0 else 1 - max(chances)
        posterior = {"allows": old["verdict"], "direction": direction, "certainty": certainty}
        covariates = sorted((one for one in old["covariates"] if one["bias"]), key=lambda one: -one["bias"])
        return {
            **about.identity,
            "verdict": old["verdict"],
            "direction": direction,
            "p_value": None,
            "contrast": old["contrast"],
            "checks": {"posterior": posterior},
            "stated": posterior,
            "raw": raw and RawCounts.of(raw["events"], raw["cases"], raw["fisher_p"], direction),
            "firmer_in_these_clusters": old["verdict"] == "inconclusive" and difference.side != 0,
            "prior": self._prior(about),
            "omitted": {
                "ratio": ratio if ratio.span[1] >= 1 else ratio.mirrored(),
                "e_value": self._find(Kind.E_VALUE, about),
                "covariates": covariates,
            },
            "models": ModelsAnswer.of([_other_model(one) for one in old["specifications"]], sign),
            "recoding": {"outcomes": self._find(Kind.RECODED_CASES, about), "refit": old["recoded_refit"]},
            "clusters_left_out": left_out
            and {"holds": left_out["holds"], "refitted": left_out["refitted"], "screened": 0}
            | {end: _figures(left_out[end], left_out["quantity"]) for end in ("lowest", "highest")},
            "unknowns": old["unknown"] and self._unknowns(about, old["unknown"]),
        }

    def _prior(self, about: Contrast) -> Old:
        def is_its(curve: Old) -> bool:
            same_level = curve["at"].get(about.term) == about.at.get(about.term)
            return curve["term"] == about.term and curve["versus"] == about.versus and same_level

        own, *conditional = (
            {key: body for key, body in curve.items() if key != "quantity"}
            | {
                "curve": [
                    {"prior_sd": point["prior_sd"], "figures": _figures(point, curve["quantity"])}
                    for point in curve["curve"]
                ],
                "tighter": _figures(curve["tighter"], curve["quantity"]),
                "tipping_point": self._find(Kind.TIPPING_POINT, _about(curve)),
            }
            for curve in filter(is_its, self._old["challenges"]["priors"])
        )
        return {"own": own, "conditional": conditional}

    def _unknowns(self, about: Contrast, old: Old) -> Old:
        untested = dict.fromkeys(("holds", "reverses", "tipping_share", "tipping_error"))
        uncounted = dict.fromkeys(("unknown_outcome", "imputed", "untested", "other_levels"), 0)
        bounds = [self._find(Kind.MISSING_BOUNDS, side) for side in (about, about.opposite())]
        return (
            untested
            | uncounted
            | {"unknown_group": old["cases"], "placements": [], "raw_bounds": bounds, "raw_gap": old}
        )


def _about(old: Old) -> Contrast:
    return Contrast(term=old["term"], at=old["at"], versus=old["versus"])


def _other_model(old: Old) -> OtherModel:
    kind = Choice.FINDING if old["kind"] == "stated" else old["kind"]
    return OtherModel(kind=kind, name=old["name"], cases=old["cases"], difference=_figures(old, Kind.RISK_DIFFERENCE))
