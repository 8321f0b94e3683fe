"""Who lacks which variable, and which of those lacks cost a case."""

from functools import reduce

import numpy as np

from analysis.cases.clean.outcomes import Outcomes
from analysis.cases.read.columns import Array
from analysis.cases.read.values import Decoded
from analysis.results.schema.cases import Missingness


def complete_rows(rows: Array, variables: dict[str, Decoded]) -> Array:
    """The rows that have every variable that varies. One that does not is set aside, and so must cost no case."""
    known = {name: decoded.known for name, decoded in variables.items()}
    known = {name: has for name, has in known.items() if (rows & ~has).any()}

    def complete(spared: set[str]) -> Array:
        return reduce(np.logical_and, (has for name, has in known.items() if name not in spared), rows)

    def constant(name: str, among: Array) -> bool:
        values = variables[name].values[among & known[name]]
        return bool(len(values) and np.ptp(values) == 0)

    spared: set[str] = set()
    # One at a time, and the costliest first, since the cases that come back may make another vary.
    while candidates := [name for name in known if name not in spared and constant(name, complete(spared))]:
        spared.add(max(sorted(candidates), key=lambda name: complete(spared | {name}).sum()))
    while varying := {name for name in spared if not constant(name, complete(spared))}:
        spared -= varying
    return complete(spared)


def missingness(kept: Array, outcomes: Outcomes, variables: dict[str, Decoded], focus: list[str]) -> list[Missingness]:
    """Among the kept cases: how many lack each variable, by outcome and by focus group."""
    weights = outcomes.counts * kept[outcomes.rows]
    variables = {name: Decoded(one.values[outcomes.rows], one.levels) for name, one in variables.items()}
    lacking = {name: weights * ~one.known for name, one in variables.items() if weights @ ~one.known}
    rows = []
    for by, decoded in [(None, outcomes.decoded), *((name, variables[name]) for name in focus)]:
        for index, level in enumerate(decoded.levels):
            members = decoded.values == index
            if cases := int(weights @ members):
                missing = {name: int(lacks @ members) for name, lacks in lacking.items() if name != by}
                rows.append(Missingness(by=by, level=level, cases=cases, missing=missing))
    return rows
