"""The cases of a study of shares, counted by group and stratum, beside the population that they are compared with."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.audit.codes import LOOKS_MISSING
from analysis.cases.clean.selection import Classified, classify
from analysis.cases.clean.source import Source, load_source
from analysis.cases.read.columns import Array
from analysis.errors import InputError, quoted, suggest
from analysis.study.loader import StudyFile
from analysis.study.models import Analysis, Shares, Variable
from analysis.study.population import Population
from analysis.study.text import fold

NAME = "shares"


@dataclass(frozen=True)
class Tally:
    """Each array is shaped (stratum, level). Without `by` there is one stratum, which has no name."""

    levels: list[str]
    strata: list[str]
    counts: Array
    unplaced: Array  # by level alone: the cases of no known stratum, where one population serves for all
    shares: Array
    heads: Array | None
    cases: Classified
    source: Source


def with_its_variables(study_file: StudyFile, shares: Shares) -> StudyFile:
    """A name that is not declared is a column of categories."""
    study, names = study_file.study, list(filter(None, [shares.variable, shares.by]))
    variables = {name: study.variables.get(name) or Variable(type="category") for name in names}
    if shares.by and variables[shares.by].type == "number":
        variables[shares.by] = Variable(type="category", column=study.column_of(shares.by))
    analyses = {NAME: Analysis(terms=names, focus=names[:1])}
    return replace(study_file, study=study.model_copy(update={"variables": variables, "analyses": analyses}))


def count_shares(study_file: StudyFile, shares: Shares) -> Tally:
    source = load_source(with_its_variables(study_file, shares))
    cases = classify(source, NAME, [shares.variable, *[str(shares.by)] * shares.has_strata_populations])
    group, by = cases.variables[shares.variable], cases.variables.get(shares.by or "")
    names, stratum = (by.levels, by.values) if by else (("",), np.zeros_like(group.values))
    counts = np.zeros((len(names) + 1, len(group.levels)))  # the last row is of those whose stratum is unknown
    np.add.at(counts, (stratum, group.values), cases.counts)
    strata = [name for name, row in zip(names, counts, strict=False) if row.any()]
    counts = counts[[*np.flatnonzero(counts[:-1].any(axis=1)), -1]]
    found = {level: column for level, column in zip(group.levels, counts.T, strict=True) if column.any()}
    with study_file.lines.locating(("shares", "by")):
        if not strata:
            raise InputError(f"no case has a value of {shares.by!r}. Check that column, or leave `by` out.")
    with study_file.lines.locating(("shares", "population")):
        populations = [_population_of(name, shares) for name in strata]
        levels = _levels(populations, list(found), group.levels)
        _refuse_filtered(source, shares, [level for level in levels if level not in found])
        portions = np.array([_in_order(one.shares, levels, one.rest) for one in populations])
    heads = [_in_order(one.heads, levels, 0) for one in populations if one.heads]
    counts = np.column_stack([found.get(level, np.zeros(len(counts))) for level in levels])
    all_heads = np.array(heads) if len(heads) == len(strata) else None
    return Tally(levels, strata, counts[:-1], counts[-1], portions, all_heads, cases, source)


def strata_without_cases(shares: Shares, tally: Tally) -> list[str]:
    present = set(map(fold, tally.strata))
    return [name for name in shares.population if shares.has_strata_populations and fold(name) not in present]


def _population_of(stratum: str, shares: Shares) -> Population:
    own = {fold(name): amounts for name, amounts in shares.population.items() if isinstance(amounts, dict)}
    if not own:
        return Population.of(shares.population)  # type: ignore[arg-type]
    if fold(stratum) not in own:
        raise InputError(f"there is no population for {stratum!r}. {suggest(stratum, shares.population)}")
    return Population.of(own[fold(stratum)])


def _levels(populations: list[Population], found: list[str], declared: tuple[str, ...]) -> list[str]:
    """In the population's order and the cases' spelling. One level may be left to take the rest."""
    spelling = {fold(level): level for level in declared}
    listed = list(dict.fromkeys(spelling.get(fold(level), level) for one in populations for level in one.shares))
    unlisted, absent = [level for level in found if level not in listed], [one for one in listed if one not in found]
    if unlisted and (unlisted[1:] or absent or not all(one.rest for one in populations)):
        slip = f" No case has {quoted(absent)}, which may be a slip." if absent else ""
        raise InputError(
            f"some cases have {quoted(unlisted)}, which the population lacks.{slip} Add each, gather them under the "
            "variable's `levels`, list a missing code under `missing`, or leave them out with `keep`."
        )
    if unlisted and LOOKS_MISSING.fullmatch(fold(unlisted[0])):
        raise InputError(
            f"{unlisted[0]!r} would stand for the rest of the population, but it looks like a code for a missing "
            "value. List it under the variable's `missing`, and give the whole population."
        )
    if not unlisted and (rest := max(one.rest for one in populations)):
        raise InputError(
            f"the shares leave out {rest:.1%} of the population. If those people could have been among the cases, "
            "add them as a level. If not, give head counts."
        )
    if len(listed + unlisted) < 2:
        raise InputError("a comparison needs two groups. Add the rest of the population as a level.")
    return listed + unlisted


def _in_order(amounts: dict[str, float], levels: list[str], rest: float) -> list[float]:
    folded = {fold(level): amount for level, amount in amounts.items()}
    if len(lacking := [level for level in levels if fold(level) not in folded]) > bool(rest):
        raise InputError(f"one of the populations lacks {quoted(lacking)}. Give every level in each.")
    return [folded.get(fold(level), rest) for level in levels]


def _refuse_filtered(source: Source, shares: Shares, absent: list[str]) -> None:
    """A group that a filter has removed would look wholly shut out."""
    own = source.roots(source.study_file.study.column_of(shares.variable))
    for column, items in source.data.keep.items():
        named = {fold(item) for item in items if isinstance(item, str)}
        if (removed := [one for one in absent if fold(one) not in named]) and source.roots(column) & own:
            raise InputError(
                f"`keep` leaves no case of {quoted(removed)}, so the population must leave that group out too. "
                "Give head counts for the groups that are kept."
            )
