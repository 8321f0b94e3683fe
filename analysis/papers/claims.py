"""Whether the simulated cases show what the prose of Weiss et al. (1999) claims."""

import shlex
from typing import Any

from analysis import policy
from analysis.papers.schema import Claim
from analysis.results.lookup import Records
from analysis.results.schema.document import Document
from analysis.results.schema.estimates import Figures


def significant(figures: Figures) -> bool:
    """In the paper's sense, for mirroring its tables alone."""
    chance = 0.5 if figures.p_greater is None else figures.p_greater
    return max(chance, 1 - chance) > policy.WEISS_SIGNIFICANT


def _holds(reading: str, figures: Figures) -> bool:
    positive = (figures.p_greater or 0) > 0.5
    return {
        "positive": significant(figures) and positive,
        "negative": significant(figures) and not positive,
        "unclear": not significant(figures),
        "leaning": positive,
    }[reading]


def check_claims(results: Document, claims: list[dict[str, Any]]) -> list[Claim]:
    records = {name: Records(results, name) for name in results.analyses}

    def shown(claim: dict[str, Any]) -> bool:
        return all(
            _holds(reading, records[name].named([*shlex.split(words), "by", "sampled"]))
            for name in claim["analyses"]
            for reading in ("positive", "negative", "unclear", "leaning")
            for words in claim.get(reading, [])
        )

    return [Claim(says=claim["says"], section=claim["section"], shown=shown(claim)) for claim in claims]
