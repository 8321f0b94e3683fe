"""Downey's (2020) side calculations, and a reconstruction of how its sampled figures arose."""

from typing import Any

import numpy as np
from scipy.special import xlogy

from analysis.fits.fit import stream
from analysis.inference.juries import Axis, GridPosterior, JuryPosterior, posterior_mass, verdict_chance
from analysis.papers.schema import Averaged, BinomialRoute, Flowers, Resampled
from analysis.questions.juries.estimates import LIMITS, JuryStudy, chance_of_record

RUNS = 200


def binomial_route(study: JuryStudy, grid: GridPosterior) -> BinomialRoute:
    """Convictions reveal every vote, so they update each group alone. Only the other trials need the joint."""
    votes = np.sum([jury.members for jury, convicted in study.trials if convicted], axis=0).tolist()
    axes = [Axis(axis.p, axis.q, xlogy(count, axis.p)) for axis, count in zip(grid.axes, votes, strict=True)]
    first = GridPosterior(axes, posterior_mass([], axes))
    second = GridPosterior(axes, posterior_mass([trial for trial in study.trials if not trial[1]], axes))
    groups = range(len(votes))
    return BinomialRoute(
        votes=votes,
        after_convictions=[first.mean(first.vote(group)) for group in groups],
        after_all=[second.mean(second.vote(group)) for group in groups],
        marginals=[[posterior.marginal(group).tolist() for group in groups] for posterior in (first, second)],
        largest_gap=float(np.abs(second.mass - grid.mass).max()),
    )


def resampled(study: JuryStudy, grid: GridPosterior, printed: dict[str, Any], replace: bool, seed: int) -> Resampled:
    """The notebook's sampled figures as the mean and SD over many runs, drawing cells with or without replacement."""
    rng, mass = stream(seed, "notebook", "with replacement" if replace else "without"), grid.mass.ravel()
    cells = np.array([rng.choice(len(mass), printed["draws"], replace, mass) for _ in range(RUNS)])

    def over_runs(figures: Any) -> Averaged:
        return Averaged(float(figures.mean()), float(figures.std(ddof=1)))

    chances = {
        members: verdict_chance(study.jury(members), grid.axes).ravel()[cells] for members in study.compositions()
    }
    limits = np.quantile(chances[tuple(printed["typical"]["members"])], LIMITS, axis=1, method="inverted_cdf")
    return Resampled(
        runs=RUNS,
        more_likely=over_runs((grid.vote(0) > grid.vote(1)).ravel()[cells].mean(axis=1)),
        conviction=[over_runs(chance.mean(axis=1)) for chance in chances.values()],
        limits=[over_runs(limit) for limit in limits],
    )


def side_calculations(study: JuryStudy, points: int, printed: dict[str, Any], seed: int) -> Flowers:
    grid, typical = (GridPosterior.fit(study.trials, study.prior, points), study.jury(printed["typical"]["members"]))
    posteriors: dict[str, JuryPosterior] = {"grid": grid, "exact": study.exact([])[0]}
    convictions = sum(convicted for _, convicted in study.trials)
    heaviest = np.cumsum(np.sort(grid.mass, axis=None)[::-1])
    return Flowers(
        printed=printed,
        binomial_route=binomial_route(study, grid),
        ties=grid.mean(grid.vote(0) == grid.vote(1)),
        cells_holding_nine_tenths=int(np.searchsorted(heaviest, 0.9) + 1),
        without_replacement=resampled(study, grid, printed, False, seed),
        with_replacement=resampled(study, grid, printed, True, seed),
        same_record={
            name: chance_of_record(one, typical, convictions, len(study.trials)) for name, one in posteriors.items()
        },
    )
