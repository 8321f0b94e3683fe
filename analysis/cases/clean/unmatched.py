"""Cases that lack a value because a joined file has no row for them, and whether they went in whole groups."""

import numpy as np

from analysis.cases.clean.source import Source
from analysis.cases.read.columns import Array
from analysis.results.schema.cases import Unmatched, WholeGroups
from analysis.results.schema.naming import Noun


def unmatched(source: Source, column: str, among: Array, removed: Array, cluster: str | None) -> Unmatched | None:
    """Of the rows `removed` from those `among`, for lack of this column."""
    files = (source.sheet[root].origin.file for root in sorted(source.roots(column)))
    for file in (file for file in files if file in source.sheet.unmatched):
        lost = removed & source.sheet.unmatched[file]
        if cases := int(source.counts @ lost):
            keys = dict.fromkeys(filter(None, [cluster, *(join.left for join in source.data.join)]))
            wholes = (_whole_groups(source, key, among, lost) for key in keys)
            return Unmatched(file=file, cases=cases, whole=next(filter(None, wholes), None))
    return None


def _whole_groups(source: Source, column: str, among: Array, lost: Array) -> WholeGroups | None:
    """If most of the lost cases come from groups of several that lost them all."""
    group = source.sheet[column].numbered()
    sizes, losses = (np.bincount(group, source.counts * rows) for rows in (among, lost))
    gone = (losses == sizes) & (np.bincount(group, among) > 1) & (sizes > 0)
    if 2 * (losses @ gone) <= losses.sum():
        return None
    return WholeGroups(column=column, noun=Noun.of_column(column), groups=gone.sum(), cases=losses @ gone)
