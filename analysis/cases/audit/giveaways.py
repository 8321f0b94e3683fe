"""Columns that all but give the outcome away, as those recorded after it do."""

import numpy as np
from scipy.stats import binom

from analysis.cases.read.columns import Array

_FEWEST_CASES = 10
_ERRORS_REMOVED = 0.9  # Goodman and Kruskal's lambda
_ALMOST_ALL = 0.98
_BY_CHANCE = 1e-6


def gives_away(groups: Array, events: Array, weights: Array) -> bool:
    """Whether a row's group all but tells its outcome, or some sizeable group has just one outcome.

    A sentence's length gives a conviction away in the first sense, and contraband found a search in the second.
    """
    cases, hits = np.bincount(groups, weights), np.bincount(groups, weights * events)
    if 2 * hits.sum() > cases.sum():
        hits = cases - hits
    if not hits.any():
        return False
    sizeable, rate = cases >= _FEWEST_CASES, hits.sum() / cases.sum()
    # A small group is often of one outcome by chance, so it earns no credit.
    errors = np.where(sizeable, np.minimum(hits, cases - hits), hits).sum()
    only_rarer = (hits >= _ALMOST_ALL * cases) & (binom.sf(hits - 1, cases, rate) < _BY_CHANCE)
    only_commoner = (hits == 0) & (binom.pmf(0, cases, rate) < _BY_CHANCE)
    return bool(errors <= (1 - _ERRORS_REMOVED) * hits.sum() or (sizeable & (only_rarer | only_commoner)).any())


def number_groups(numbers: Array) -> Array:
    """Missing, zero, and the two halves of the rest. Finer bands would catch the ends of any strong control."""
    rest = numbers[~np.isnan(numbers) & (numbers != 0)]
    return np.select([np.isnan(numbers), numbers == 0, numbers <= (np.median(rest) if len(rest) else 0)], [0, 1, 2], 3)
