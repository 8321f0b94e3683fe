"""The quantities of a jury study, on the grid and from the continuous posterior."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np
from scipy.special import bdtr, comb

from analysis.cases.trials import TrialRecords
from analysis.errors import CheckFailed
from analysis.estimates.summaries import FIELDS, Record, Summary
from analysis.inference.juries import (
    ContinuousPosterior,
    GridPosterior,
    Jury,
    JuryPosterior,
    Prior,
    Trials,
    verdict_chance,
)
from analysis.inference.likelihood import Array
from analysis.progress import log
from analysis.study.models import Juries

LIMITS = (0.05, 0.95)
# By the number of groups: the largest change in any figure at which refinement stops, and the meshes tried.
TOLERANCE = {2: 1e-4, 3: 2e-3}
_MESHES = {2: (384, 576, 864, 1296, 1944), 3: (56, 80, 116, 168, 244)}
OTHER_PRIORS = ((1.0, 1.0), (0.5, 0.5), (2.0, 2.0), (8.0, 2.0))
_MOST_COMPOSITIONS = 120
_MOST_STAGES = 9


@dataclass(frozen=True)
class JuryStudy:
    groups: list[str]
    trials: Trials
    prior: Prior
    size: int  # the commonest size of jury
    needed: int
    shares: list[float] | None

    @classmethod
    def of(cls, declared: Juries, records: TrialRecords) -> "JuryStudy":
        sizes = records.members.sum(axis=1).tolist()
        trials = [
            (Jury(tuple(members), size - (declared.needed or size)), convicted)
            for members, size, convicted in zip(
                records.members.tolist(), sizes, records.convicted.tolist(), strict=True
            )
        ]
        size = max(Counter(sizes).items(), key=lambda item: item[::-1])[0]
        total = sum(declared.population.values())
        shares = [declared.population[group] / total for group in declared.groups] if total else None
        prior = [declared.prior.get(group, (1.0, 1.0)) for group in declared.groups]
        return cls(declared.groups, trials, prior, size, declared.needed or size, shares)

    def jury(self, members: Sequence[int]) -> Jury:
        return Jury(tuple(members), self.size - self.needed)

    def compositions(self) -> list[tuple[int, ...]]:
        """Every make-up of a jury of the commonest size, in coarser steps if there would be too many."""
        others, step = len(self.groups) - 1, 1
        while math.comb(self.size // step + others, others) > _MOST_COMPOSITIONS:
            step += 1
        counts = product(range(0, self.size + 1, step), repeat=others)
        return [(self.size - sum(rest), *rest) for rest in counts if sum(rest) <= self.size]

    def quantities(self, posterior: JuryPosterior, compositions: list[tuple[int, ...]]) -> Iterator[Record]:
        def record(quantity: str, term: str, summary: Summary, **identity: Record) -> Record:
            return {"quantity": quantity, "term": term, "at": {}, "versus": {}, **identity, **summary.fields()}

        for index, group in enumerate(self.groups):
            yield record("vote_probability", group, summarise(posterior, posterior.vote(index), index))
        for first, second in permutations(range(len(self.groups)), 2):
            summary = Summary(posterior.exceeds(first, second))
            yield record("more_likely", self.groups[first], summary, versus={"group": self.groups[second]})
        spreads = [_log_spread(posterior, group) for group in range(len(self.groups))]
        for members in compositions:
            chance = verdict_chance(self.jury(members), posterior.axes)
            summary = summarise(posterior, chance, int(np.argmax(np.multiply(members, spreads))))
            yield record("conviction", "jury", summary, at=dict(zip(self.groups, members, strict=True)))
        if self.shares:
            # Each juror drawn at random votes to convict with the population's average probability.
            vote = sum(share * posterior.vote(group) for group, share in enumerate(self.shares))
            chance = bdtr(self.size - self.needed, self.size, np.clip(1 - vote, 0, 1))
            summary = summarise(posterior, chance, int(np.argmax(np.multiply(self.shares, spreads))))
            yield record("random_jury", "jury", summary)

    def exact(self, compositions: list[tuple[int, ...]]) -> tuple[ContinuousPosterior, list[Record], float]:
        """Refine the mesh until no figure moves by more than the tolerance. Gives the last move too."""
        before: list[Record] = []
        for points in _MESHES[len(self.groups)]:
            posterior = ContinuousPosterior.fit(self.trials, self.prior, points)
            found = list(self.quantities(posterior, compositions))
            for new, old in zip(found, before, strict=False):
                new["error"] = {name: abs(new[name] - old[name]) for name in FIELDS if new[name] is not None}
            if before and (move := max(max(new["error"].values()) for new in found)) <= TOLERANCE[len(self.groups)]:
                return posterior, found, move
            before = found
        raise CheckFailed(
            f"juries: the continuous posterior did not settle to within {TOLERANCE[len(self.groups)]}. "
            "The trials cannot tell the groups apart: merge two groups, or add trials of another make-up."
        )


def _log_spread(posterior: JuryPosterior, group: int) -> float:
    """Roughly the SD of log p. Quantiles are most accurate along the group that moves a quantity most."""
    p, mass = posterior.axes[group].p, posterior.marginal(group)
    return math.sqrt(mass @ (p - mass @ p) ** 2) / (mass @ p) + 1e-12


def summarise(posterior: JuryPosterior, values: Array, rising_with: int) -> Summary:
    mean = posterior.mean(values)
    lower, upper = posterior.quantiles(values, rising_with, LIMITS)
    return Summary(mean, math.sqrt(posterior.mean((values - mean) ** 2)), lower, upper)


def chance_of_record(posterior: JuryPosterior, jury: Jury, convictions: int, trials: int) -> float:
    """The posterior mean chance that such a jury would convict in exactly this many of the trials."""
    yes, no = verdict_chance(jury, posterior.axes), verdict_chance(jury, posterior.axes, convicts=False)
    return posterior.mean(comb(trials, convictions) * yes**convictions * no ** (trials - convictions))


def fit_juries(declared: Juries, records: TrialRecords) -> tuple[list[Record], Record]:
    study = JuryStudy.of(declared, records)
    compositions = study.compositions()
    log.info("juries: the grid and the continuous posterior")
    grid = GridPosterior.fit(study.trials, study.prior, declared.grid)
    _, exact, change = study.exact(compositions)
    found = [{"method": "grid", **record} for record in study.quantities(grid, compositions)]
    found += [{"method": "exact", **record} for record in exact]

    log.info("juries: other priors")
    sensitivity = []
    for prior in OTHER_PRIORS:
        _, under, _ = replace(study, prior=[prior] * len(study.groups)).exact([])
        sensitivity.append({"prior": list(prior), "estimates": under})
    details = {
        "groups": study.groups,
        "size": study.size,
        "needed": study.needed,
        "prior": [list(pair) for pair in study.prior],
        "shares": study.shares,
        "trials": [{"members": list(jury.members), "convicted": convicted} for jury, convicted in study.trials],
        "unrepresented": [g for g, n in zip(study.groups, records.members.sum(axis=0), strict=True) if not n],
        "grid": declared.grid,
        "tolerance": TOLERANCE[len(study.groups)],
        "diagnostics": {"last_change": change},
        "sensitivity": sensitivity,
        **_pictures(study, min(declared.grid, 101 if len(study.groups) == 2 else 61)),
    }
    return found, details


def _pictures(study: JuryStudy, points: int) -> Record:
    """Grid masses for the figures: the marginals as the trials come in, and the first two groups jointly."""
    count, stages = len(study.trials), []
    for seen in np.linspace(1, count, min(count, _MOST_STAGES)).round().astype(int).tolist():
        posterior = GridPosterior.fit(study.trials[:seen], study.prior, points)
        stages.append({"trials": seen, "marginals": [posterior.marginal(g).tolist() for g in range(len(study.groups))]})
    return {"stages": stages, "joint": posterior.mass.reshape(points, points, -1).sum(axis=2).tolist()}
