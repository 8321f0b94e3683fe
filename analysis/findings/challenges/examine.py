"""Every challenge, put to every finding of a focus."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from analysis.findings.challenges import clusters, models, omitted, prior, recoding, unknowns
from analysis.findings.challenges.subject import FocusFindings
from analysis.results.schema.base import Shape
from analysis.results.schema.findings import Finding
from analysis.results.schema.kinds import FitKind, OutcomeKind


@dataclass(frozen=True)
class Challenge:
    field: str  # of a finding, which holds its answer
    answers: Callable[[FocusFindings], Sequence[Shape | None]]  # one, or None, for each finding
    fits: Collection[FitKind]
    outcomes: Collection[OutcomeKind]

    def applies_to(self, findings: FocusFindings) -> bool:
        return findings.fit.posterior.kind in self.fits and findings.outcome in self.outcomes


_ANY_FIT, _ANY_OUTCOME, _YES_NO = tuple(FitKind), tuple(OutcomeKind), [OutcomeKind.YES_NO]
CHALLENGES = [
    Challenge("prior", prior.answers, _ANY_FIT, _ANY_OUTCOME),
    Challenge("omitted", omitted.answers, _ANY_FIT, _YES_NO),
    Challenge("models", models.answers, _ANY_FIT, _ANY_OUTCOME),
    Challenge("recoding", recoding.answers, _ANY_FIT, _YES_NO),
    Challenge("clusters_left_out", clusters.answers, [FitKind.JACKKNIFE], _ANY_OUTCOME),
    Challenge("unknowns", unknowns.answers, _ANY_FIT, _YES_NO),
]


def challenged(findings: FocusFindings) -> list[Finding]:
    answers = {one.field: one.answers(findings) for one in CHALLENGES if one.applies_to(findings)}
    return [
        subject.finding.model_copy(update={field: found[index] for field, found in answers.items()})
        for index, subject in enumerate(findings.subjects)
    ]
