"""The fields of results that follow from their other fields.

Two honest runs may fall on two sides of a threshold. So a conclusion is checked against its own file's figures,
exactly, and only those figures are checked against a recomputation.
"""

from dataclasses import dataclass
from typing import Any

from analysis.results.schema.base import Shape
from analysis.results.schema.cases import Account
from analysis.results.schema.challenges import (
    ClustersAnswer,
    FitAnswer,
    FitGroup,
    ModelsAnswer,
    Placement,
    UnknownsAnswer,
)
from analysis.results.schema.document import Document, RegressionResults
from analysis.results.schema.estimates import NOTES, Figures
from analysis.results.schema.findings import (
    ExactCheck,
    Finding,
    ImputedCheck,
    MultiplicityCheck,
    PosteriorCheck,
    RawCounts,
    Stratum,
    Variation,
    Verdict,
)
from analysis.results.schema.kinds import FitKind
from analysis.results.schema.regression import Methods, Regression, distances, leading_finding
from analysis.results.schema.stages import CumulativeGap, cumulative_conclusions


@dataclass(frozen=True)
class Within:
    """The parts of a document that enclose the one at hand."""

    document: Document
    analysis: str = ""
    finding: Finding | None = None

    @property
    def details(self) -> Regression:
        details = self.document.details[self.analysis]
        assert isinstance(details, Regression)
        return details

    @property
    def rests_on_draws(self) -> bool:
        """False only within a finding of the jackknife."""
        return not self.finding or self.details.guards[self.finding.term].fitted_by is FitKind.SAMPLED


def implied(part: Shape, within: Within) -> dict[str, Any]:
    match part:
        case Figures():
            return {"note": NOTES[part.reason] if part.reason else None}
        case Finding():
            return part.checks.conclusions(part.stated, part.p_value)
        case PosteriorCheck():
            return {"allows": Verdict.of_certainty(part.certainty)}
        case CumulativeGap():
            study = within.document
            assert isinstance(study, RegressionResults) and study.stages
            stages = {name: study.details[name] for name in study.stages.order}
            return cumulative_conclusions(part, part.posterior, len(study.stages.gaps), stages, study.estimates)
        case Regression():
            return {"leading": leading_finding(part.findings, part.guards), "account": Account.of(part.flow)}
        case Methods():
            return {"distances": distances(one for one in within.document.estimates if one.analysis == within.analysis)}
        case FitGroup():
            return {"outside": not part.lower <= part.events <= part.upper}
        case FitAnswer():
            return _fields(FitAnswer.of(part.groups), "missed", "numbers_missed")
    return _of_finding(part, within.finding, within) if within.finding else {}


def _of_finding(part: Shape, finding: Finding, within: Within) -> dict[str, Any]:
    match part:
        case ExactCheck():
            return {"allows": Verdict.of_p(part.p, part.agrees)}
        case ImputedCheck():
            return {"allows": Verdict.of_p(part.p, part.agrees)}
        case MultiplicityCheck():
            return {"allows": Verdict.of_p(part.p)}
        case RawCounts():
            return _fields(RawCounts.of(part.events, part.cases, part.fisher_p, finding.direction), "opposes")
        case Stratum():
            return {"direction": Stratum.direction_of(part.odds_ratio, part.p)}
        case Variation():
            again = Variation.of(part.variable, part.p, part.strata, finding.direction, finding.established)
            return _fields(again, "varies", "reverses", "usual")
        case ModelsAnswer():
            return _fields(ModelsAnswer.of(part.models, finding.sign), "agree", "oppose", "lowest", "highest")
        case ClustersAnswer() if part.weakest:
            others = (within.details.clusters or 0) - part.refitted
            return {"holds": part.weakest.side == finding.sign, "screened": others if part.holds else 0}
        case Placement():
            return {"holds": part.figures.side == finding.sign}
        case UnknownsAnswer() if part.placements:
            last = part.placements[-1]
            return {"holds": last.holds, "reverses": (last.figures.span[1] >= 1) != (finding.sign > 0)}
    return {}


def _fields(part: Shape, *names: str) -> dict[str, Any]:
    return {name: getattr(part, name) for name in names}
