"""Every challenge, put to every finding of a focus."""

from collections.abc import Callable, Sequence

from analysis.findings.challenges import clusters, models, omitted, prior, recoding, unknowns
from analysis.findings.challenges.subject import Hearing
from analysis.results.schema.base import Shape
from analysis.results.schema.findings import Finding

# The field of a finding that holds each answer. A challenge gives one answer, or None, for each finding.
CHALLENGES: dict[str, Callable[[Hearing], Sequence[Shape | None]]] = {
    "prior": prior.answers,
    "omitted": omitted.answers,
    "models": models.answers,
    "recoding": recoding.answers,
    "clusters_left_out": clusters.answers,
    "unknowns": unknowns.answers,
}


def cross_examine(hearing: Hearing) -> list[Finding]:
    answers = {field: challenge(hearing) for field, challenge in CHALLENGES.items()}
    return [
        subject.finding.model_copy(update={field: found[index] for field, found in answers.items()})
        for index, subject in enumerate(hearing.subjects)
    ]
