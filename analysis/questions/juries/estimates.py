"""The quantities of a jury study, on the grid and from the continuous posterior."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np
from scipy.special import bdtr, comb

from analysis.errors import CheckFailed
from analysis.fits.quantities import Recorder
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
from analysis.questions.juries.cases import TrialRecords
from analysis.results.schema.estimates import FIGURES, Contrast, Estimate, Figures
from analysis.results.schema.juries import JuryConclusions, JuryDetails, Mesh, OtherPrior, Stage, Trial
from analysis.results.schema.kinds import Kind, Method
from analysis.study.models import Juries

LIMITS = (0.05, 0.95)
# By the number of groups: the largest change in any figure at which refinement stops, and the meshes tried.
TOLERANCE = {2: 1e-4, 3: 2e-3}
_MESHES = {2: (384, 576, 864, 1296, 1944), 3: (56, 80, 116, 168, 244)}
OTHER_PRIORS = ((1.0, 1.0), (0.5, 0.5), (2.0, 2.0), (8.0, 2.0))
_MOST_COMPOSITIONS = 120
_MOST_STAGES = 9

Found = list[tuple[Contrast, Figures]]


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

    def quantities(self, posterior: JuryPosterior, compositions: list[tuple[int, ...]]) -> Found:
        found = [
            (Contrast(term=group), summarise(Kind.VOTE_PROBABILITY, posterior, posterior.vote(index), index))
            for index, group in enumerate(self.groups)
        ]
        for first, second in permutations(range(len(self.groups)), 2):
            about = Contrast(term=self.groups[first], versus={"group": self.groups[second]})
            found.append((about, Figures(quantity=Kind.MORE_LIKELY, estimate=posterior.exceeds(first, second))))
        spreads = [_log_spread(posterior, group) for group in range(len(self.groups))]
        for members in compositions:
            chance = verdict_chance(self.jury(members), posterior.axes)
            figures = summarise(Kind.CONVICTION, posterior, chance, int(np.argmax(np.multiply(members, spreads))))
            found.append((Contrast(term="jury", at=dict(zip(self.groups, members, strict=True))), figures))
        if self.shares:
            # Each juror drawn at random votes to convict with the population's average probability.
            vote = sum(share * posterior.vote(group) for group, share in enumerate(self.shares))
            chance = bdtr(self.size - self.needed, self.size, np.clip(1 - vote, 0, 1))
            figures = summarise(Kind.RANDOM_JURY, posterior, chance, int(np.argmax(np.multiply(self.shares, spreads))))
            found.append((Contrast(term="jury"), figures))
        return found

    def exact(self, compositions: list[tuple[int, ...]]) -> tuple[ContinuousPosterior, Found, float]:
        """Refine the mesh until no figure moves by more than the tolerance. Gives the last move too."""
        tolerance, latest = TOLERANCE[len(self.groups)], dict[str, tuple[Contrast, Figures]]()
        for points in _MESHES[len(self.groups)]:
            posterior = ContinuousPosterior.fit(self.trials, self.prior, points)
            for about, figures in self.quantities(posterior, compositions):
                before = latest.get(key := f"{figures.quantity} {about}")
                latest[key] = about, figures.model_copy(update={"error": before and _changes(figures, before[1])})
            moves = [(about, max((one.error or {"": math.inf}).values())) for about, one in latest.values()]
            if (move := max(move for _, move in moves)) <= tolerance:
                return posterior, list(latest.values()), move
            # The make-ups are most of the work, so those that have settled are left as they are.
            compositions = [tuple(map(int, one.at.values())) for one, move in moves if one.at and move > tolerance]
            log.info("juries: refining the mesh of %d points a side", points)
        raise CheckFailed(
            f"juries: the continuous posterior did not settle to within {TOLERANCE[len(self.groups)]}. "
            "The trials cannot tell the groups apart: merge two groups, or add trials of another make-up."
        )


def _log_spread(posterior: JuryPosterior, group: int) -> float:
    """Roughly the SD of log p. Quantiles are most accurate along the group that moves a quantity most."""
    p, mass = posterior.axes[group].p, posterior.marginal(group)
    return math.sqrt(mass @ (p - mass @ p) ** 2) / (mass @ p) + 1e-12


def _changes(new: Figures, old: Figures) -> dict[str, float]:
    return {name: abs(getattr(new, name) - getattr(old, name)) for name in FIGURES if getattr(new, name) is not None}


def summarise(kind: Kind, posterior: JuryPosterior, values: Array, rising_with: int) -> Figures:
    mean = posterior.mean(values)
    lower, upper = posterior.quantiles(values, rising_with, LIMITS)
    sd = math.sqrt(posterior.mean((values - mean) ** 2))
    return Figures(quantity=kind, estimate=mean, sd=sd, lower=lower, upper=upper)


def chance_of_record(posterior: JuryPosterior, jury: Jury, convictions: int, trials: int) -> float:
    """The posterior mean chance that such a jury would convict in exactly this many of the trials."""
    yes, no = verdict_chance(jury, posterior.axes), verdict_chance(jury, posterior.axes, convicts=False)
    return posterior.mean(comb(trials, convictions) * yes**convictions * no ** (trials - convictions))


def fit_juries(declared: Juries, records: TrialRecords, record: Recorder) -> tuple[list[Estimate], JuryDetails]:
    def recorded(method: Method, found: Found) -> list[Estimate]:
        return [record.one_way(about, method, figures) for about, figures in found]

    study = JuryStudy.of(declared, records)
    compositions = study.compositions()
    log.info("juries: the grid and the continuous posterior")
    grid = GridPosterior.fit(study.trials, study.prior, declared.grid)
    _, exact, change = study.exact(compositions)
    estimates = recorded(Method.GRID, study.quantities(grid, compositions)) + recorded(Method.EXACT, exact)

    sensitivity = []
    for number, prior in enumerate(OTHER_PRIORS, 1):
        log.info("juries: other prior %d of %d", number, len(OTHER_PRIORS))
        _, under, _ = replace(study, prior=[prior] * len(study.groups)).exact([])
        sensitivity.append(OtherPrior(prior=prior, estimates=recorded(Method.EXACT, under)))
    trials = [Trial(members=list(jury.members), convicted=convicted) for jury, convicted in study.trials]
    stages, joint = _pictures(study, min(declared.grid, 101 if len(study.groups) == 2 else 61))
    return estimates, JuryDetails(
        groups=study.groups,
        size=study.size,
        needed=study.needed,
        prior=list(study.prior),
        shares=study.shares,
        trials=trials,
        unrepresented=[g for g, n in zip(study.groups, records.members.sum(axis=0), strict=True) if not n],
        grid=declared.grid,
        tolerance=TOLERANCE[len(study.groups)],
        diagnostics=Mesh(last_change=change),
        sensitivity=sensitivity,
        stages=stages,
        joint=joint,
        conclusions=JuryConclusions.of(trials, estimates),
    )


def _pictures(study: JuryStudy, points: int) -> tuple[list[Stage], list[list[float]]]:
    """Grid masses for the figures: the marginals as the trials come in, and the first two groups jointly."""
    count, stages = len(study.trials), []
    for seen in np.linspace(1, count, min(count, _MOST_STAGES)).round().astype(int).tolist():
        posterior = GridPosterior.fit(study.trials[:seen], study.prior, points)
        stages.append(Stage(trials=seen, marginals=[posterior.marginal(g).tolist() for g in range(len(study.groups))]))
    return stages, posterior.mass.reshape(points, points, -1).sum(axis=2).tolist()
