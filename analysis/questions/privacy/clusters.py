"""The published clusters, without those whose counts would give a few people's outcomes away."""

import numpy as np

from analysis.inference.likelihood import Array
from analysis.questions.privacy.suppression import withheld_groups, withheld_rows
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.kinds import Kind
from analysis.results.schema.regression import Regression
from analysis.results.schema.units import CLUSTER_KEY, Spreading, Standing, Units


def without_small_clusters(
    name: str, details: Regression, records: list[Estimate]
) -> tuple[Regression, list[Estimate]]:
    if not details.units:
        return details, records
    rates, *gaps = details.units.spreads
    names, sizes = np.array([one.name for one in rates.standings]), np.array([one.cases[0] for one in rates.standings])
    unlisted = withheld_groups(sizes)
    unsplit = withheld_rows(_by_group(sizes, gaps), no_total=unlisted)
    absent, not_by_group = set(names[unlisted]), set(names[unsplit])

    def shown(one: Standing, spread: Spreading) -> Standing:
        is_by_group = spread.gap and spread.gap.versus
        return one.without_counts() if is_by_group and (one.name in not_by_group or 0 in one.cases) else one

    def is_withheld(record: Estimate) -> bool:
        if record.analysis != name or record.quantity not in (Kind.CLUSTER_RATE, Kind.CLUSTER_ODDS_RATIO):
            return False
        return record.at[CLUSTER_KEY] in (not_by_group if record.versus else absent)

    spreads = [
        spread.model_copy(
            update={"standings": [shown(one, spread) for one in spread.standings if one.name not in absent]}
        )
        for spread in details.units.spreads
    ]
    units = Units(withheld=len(absent), spreads=spreads)
    return details.model_copy(update={"units": units}), [one for one in records if not is_withheld(one)]


def _by_group(sizes: Array, gaps: list[Spreading]) -> Array:
    """Each cluster's cases in each group that is compared, and in the rest, which its total less those would give."""
    groups: dict[object, Array] = {}
    for spread in gaps:
        if spread.gap and spread.gap.versus:
            levels = spread.gap.at[spread.gap.term], spread.gap.versus[spread.gap.term]
            groups |= dict(zip(levels, np.array([one.cases for one in spread.standings]).T, strict=True))
    return np.column_stack([*groups.values(), sizes - sum(groups.values())])
