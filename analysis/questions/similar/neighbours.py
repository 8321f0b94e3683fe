"""The cases most like one, in each group. Distance is measured on the controls and the cluster, never on an outcome."""

from collections.abc import Mapping

import numpy as np

from analysis import policy
from analysis.cases.read.values import Decoded
from analysis.inference.likelihood import Array


def scales(variables: Mapping[str, Decoded]) -> dict[str, float]:
    """Each number's SD, to two digits, so that a reader can repeat the sum."""
    return {name: float(f"{one.values.std():.2g}") for name, one in variables.items() if not one.levels}


def distances(variables: Mapping[str, Decoded], subject: Mapping[str, float], sds: Mapping[str, float]) -> Array:
    """1 for each category that differs, and 1 for each SD by which a number does. Rounded, so that ties are ties."""
    parts = (
        np.abs(one.values - subject[name]) / sds[name] if name in sds else one.values != subject[name]
        for name, one in variables.items()
    )
    return np.round(sum(parts, 0.0), 9)


def nearest(distance: Array, among: Array, wanted: int) -> Array:
    """Their indices, nearest first, with all that tie for the last place."""
    candidates = np.flatnonzero(among)
    ordered = candidates[np.argsort(distance[candidates], kind="stable")]
    return ordered[distance[ordered] <= distance[ordered[:wanted]].max(initial=0)]


def close_within(characteristics: int) -> float:
    return max(policy.CLOSE_AT_LEAST, round(policy.CLOSE_SHARE * characteristics, 1))
