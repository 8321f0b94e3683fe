"""An analysis without the groups of under five cases, or any count that would give theirs back.

The groups are the levels of a control, the cells of an interaction, and the reference cells. A small one loses its
counts and its estimates, and a control's level loses its name too. Those withheld to cover for it lose only their
counts. A focus's own groups are the point of the study: their cases and events stay, and what describes them goes.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from analysis import policy
from analysis.inference.likelihood import Array
from analysis.questions.privacy.suppression import is_small, withheld_groups, withheld_rows
from analysis.results.schema.challenges import FitAnswer
from analysis.results.schema.estimates import Contrast, Estimate, Levels, levels_of
from analysis.results.schema.findings import Finding, Variation
from analysis.results.schema.guards import Guard
from analysis.results.schema.kinds import Kind
from analysis.results.schema.regression import (
    Caution,
    CellCounts,
    Characteristic,
    Described,
    DescribedTerm,
    Note,
    Regression,
    Spread,
    distances,
)


@dataclass
class _Withheld:
    """Each cell is a set of one or two variables with their levels."""

    small_foci: set[str]
    counts: set[Levels] = field(default_factory=set)
    estimates: set[Levels] = field(default_factory=set)

    @property
    def terms(self) -> set[frozenset[str]]:
        return {frozenset(name for name, _ in cell) for cell in self.estimates}

    def hides_counts(self, at: dict[str, str]) -> bool:
        return not self.counts.isdisjoint(_cells_holding(at))

    def hides(self, about: Contrast, held: dict[str, str] | None = None) -> bool:
        """Whether either side of a contrast is such a cell, or lies in one."""
        sides = ({**(held or {}), **about.at}, {**about.at, **about.versus})
        return any(not self.estimates.isdisjoint(_cells_holding(side)) for side in sides)


def _cells_holding(at: dict[str, str] | dict[str, str | int]) -> set[Levels]:
    return {frozenset(pair) for pair in product(levels_of(at), repeat=2)}


def _has_one_variable(details: Regression) -> bool:
    return sum(not one.set_aside for one in details.variables.values()) < 2


def small_foci(details: Regression) -> set[str]:
    """Those with a group of under five cases, if there is any other variable to give away."""
    if _has_one_variable(details):
        return set()
    return {focus for focus in details.focus if is_small(_sizes(details, focus)).any()}


def without_small_groups(name: str, details: Regression, records: list[Estimate]) -> tuple[Regression, list[Estimate]]:
    withheld = _decided(details)
    terms = withheld.terms

    def is_withheld(record: Estimate) -> bool:
        # The prior makes a term's coefficients add up to the intercept's, so the others would give a small group's.
        of_such_a_term = record.quantity is Kind.COEFFICIENT and frozenset(record.term.split(":")) in terms
        return record.analysis == name and (of_such_a_term or withheld.hides(record, record.held))

    kept = [one for one in records if not is_withheld(one)] if terms else records
    odds_ratios = _odds_ratios(name, records) - _odds_ratios(name, kept)
    concerned = [variable for variable in details.variables if any(variable in term for term in terms)]
    notes = [shown for note in details.notes if (shown := _note(details, note, withheld))]
    changes = {
        "variables": {key: _without_levels(key, one, withheld) for key, one in details.variables.items()},
        "terms": _terms(details, withheld),
        "characteristics": {focus: _characteristics(details, focus, withheld) for focus in details.characteristics},
        "contrasts": details.contrasts - len(odds_ratios),
        "notes": notes + [Note(kind=Caution.WITHHELD, variables=concerned)] * bool(concerned),
        "densities": [one for one in details.densities if not withheld.hides(one)],
        "guards": {focus: _guard(details, focus, withheld) for focus in details.guards},
        "findings": [_finding(one, withheld) for one in details.findings],
    }
    if len(kept) < len(records):
        own = (one for one in kept if one.analysis == name)
        changes["methods"] = details.methods.model_copy(update={"distances": distances(own)})
    return details.model_copy(update=changes), kept


def _odds_ratios(name: str, records: list[Estimate]) -> set[object]:
    """Each once, whatever its method or direction."""
    ratios = (one for one in records if one.analysis == name and one.quantity is Kind.ODDS_RATIO)
    return {(one.term, levels_of(one.at) | levels_of(one.versus)) for one in ratios}


def _levels(details: Regression, name: str) -> list[str]:
    return details.variables[name].levels or []


def _sizes(details: Regression, name: str) -> Array:
    return np.array([cell.cases for term in details.terms if term.variables == [name] for cell in term.cells], int)


def _decided(details: Regression) -> _Withheld:
    withheld = _Withheld(small_foci(details))
    if _has_one_variable(details):  # which is then no control, with or without a focus
        return withheld
    for term in details.terms:
        if len(term.variables) == 1 and term.cells and term.term not in details.focus:
            sizes = _sizes(details, term.term)
            for cell, hidden, small in zip(term.cells, withheld_groups(sizes), is_small(sizes), strict=True):
                withheld.counts.update([levels_of(cell.at)] * int(hidden))
                withheld.estimates.update([levels_of(cell.at)] * int(small))
    for term in details.terms:
        if len(term.variables) == 2 and all(_levels(details, name) for name in term.variables):
            _decide_crossed(details, term.variables, term.cells, withheld)
    # A gap that reverses over a control has its counts given too, although the model has no such term.
    stated = [set(term.variables) for term in details.terms]
    for focus, control in {(one.term, over.variable) for one in details.findings for over in one.variation}:
        if {focus, control} not in stated and _levels(details, focus) and _levels(details, control):
            _decide_crossed(details, [control, focus], _unstated_cells(details, focus, control), withheld)
    return withheld


def _unstated_cells(details: Regression, focus: str, control: str) -> list[CellCounts]:
    """Their cases alone, from the groups' characteristics."""
    by_level = {row.level: np.array(row.cases) for row in details.characteristics[focus] if row.variable == control}
    for level in set(_levels(details, control)) - by_level.keys():  # a yes/no variable has no row for no
        by_level[level] = _sizes(details, focus) - sum(by_level.values())
    return [
        CellCounts(at={control: str(level), focus: group}, cases=cases, events=0)
        for level, row in by_level.items()
        for group, cases in zip(_levels(details, focus), row, strict=True)
    ]


def _decide_crossed(details: Regression, variables: list[str], counted: list[CellCounts], withheld: _Withheld) -> None:
    """The rows are a control's levels where there is one, so that a gap is shown with both of its counts or neither."""
    down, across = sorted(variables, key=lambda name: (name in details.focus, -len(_levels(details, name))))
    rows, columns = _levels(details, down), _levels(details, across)
    cells = [[levels_of({down: row, across: column}) for column in columns] for row in rows]
    cases = {levels_of(cell.at): cell.cases for cell in counted}
    table = np.array([[cases.get(cell, 0) for cell in row] for row in cells])
    no_total = np.array([withheld.hides_counts({down: row}) for row in rows])
    hidden = withheld_rows(table, no_total)
    if withheld.small_foci & {down, across} or any(withheld.hides_counts({across: one}) for one in columns):
        hidden[:] = True
    for row in np.flatnonzero(hidden):
        withheld.counts.update(cells[row])
        # Empty cells go too, or the estimates that are missing would show where the few cases are.
        withheld.estimates.update(cells[row][place] for place in np.flatnonzero(table[row] < policy.FEWEST_TO_DESCRIBE))


def _without_levels(name: str, variable: Described, withheld: _Withheld) -> Described:
    if variable.type != "category" or not variable.levels:
        return variable
    named = [one for one in variable.levels if one == variable.held or levels_of({name: one}) not in withheld.estimates]
    return variable.model_copy(update={"levels": named})


def _note(details: Regression, note: Note, withheld: _Withheld) -> Note | None:
    """A yes/no control is named in any case, so a caution on its few cases can stay if their events go."""
    is_of_few = bool(is_small(np.array(note.cases or 0)))
    if note.at and withheld.hides_counts(note.at):
        is_named = [details.variables[name].type for name in note.variables] == ["binary"]
        return note.model_copy(update={"events": None}) if is_of_few and is_named else None
    return note.model_copy(update={"events": None}) if is_of_few and not note.at else note


def _terms(details: Regression, withheld: _Withheld) -> list[DescribedTerm]:
    """A reference cell is part of a cell, so each term has a table of that part and the rest.

    The cell at every held level is in each of those tables. It can cover for no other, and if it must go, all do.
    """
    held = levels_of({name: one.held for name, one in details.variables.items() if one.held})
    references: list[list[CellCounts]] = []
    must_all_go = bool(withheld.small_foci)
    for term in details.terms:
        hidden = np.zeros(0, bool)
        if term.reference_cells:
            sizes = np.array([[one.cases for one in cells] for cells in (term.reference_cells, term.cells)])
            is_held = np.array([levels_of(cell.at) <= held for cell in term.cells])
            no_total = np.array([withheld.hides_counts(cell.at) for cell in term.cells])
            table = np.column_stack([sizes[0], sizes[1] - sizes[0]])
            hidden = withheld_rows(table, no_total, no_cover=is_held)
            must_all_go |= bool(hidden[is_held].any())
        references.append([cell for cell, gone in zip(term.reference_cells, hidden, strict=True) if not gone])
    return [
        term.model_copy(
            update={
                "cells": [cell for cell in term.cells if not withheld.hides_counts(cell.at)],
                "reference_cells": [] if must_all_go else own,
            }
        )
        for term, own in zip(details.terms, references, strict=True)
    ]


def _characteristics(details: Regression, focus: str, withheld: _Withheld) -> list[Characteristic]:
    undescribed, rows = withheld_groups(_sizes(details, focus)), []
    for row in details.characteristics[focus]:
        at = {row.variable: row.level or ""}
        if row.variable in withheld.small_foci or levels_of(at) in withheld.estimates:
            continue
        if row.groups:
            groups = [Spread() if hidden else one for one, hidden in zip(row.groups, undescribed, strict=True)]
            rows.append(row.model_copy(update={"groups": groups}))
        else:
            hidden = undescribed | withheld.hides_counts(at)
            cases = [None if gone else count for count, gone in zip(row.cases or [], hidden, strict=True)]
            rows.append(row.model_copy(update={"cases": cases}))
    return rows


def _guard(details: Regression, focus: str, withheld: _Withheld) -> Guard:
    guard = details.guards[focus]
    controls = [name for name, one in details.variables.items() if name != focus and not one.set_aside]
    # With one control, bands of risk are its levels by another name.
    bands_are_levels = len(controls) == 1 and any(controls[0] in term for term in withheld.terms)
    overlap = None if bands_are_levels or focus in withheld.small_foci else guard.overlap
    if not guard.fit:
        return guard.model_copy(update={"overlap": overlap})
    crossed = [one for one in guard.fit.groups if len(one.at or ()) > 1]
    if not any(one.cases < policy.FEWEST_TO_DESCRIBE or withheld.hides_counts(one.at or {}) for one in crossed):
        crossed = []
    groups = [one for one in guard.fit.groups if one not in crossed and (one.at or not bands_are_levels)]
    return guard.model_copy(update={"overlap": overlap, "fit": FitAnswer.of(groups)})


def _finding(finding: Finding, withheld: _Withheld) -> Finding:
    changes: dict[str, object] = {"variation": [_variation(finding, one, withheld) for one in finding.variation]}
    if finding.prior:
        conditional = [one for one in finding.prior.conditional if not withheld.hides(one)]
        changes["prior"] = finding.prior.model_copy(update={"conditional": conditional})
    if finding.omitted:
        covariates = [
            one for one in finding.omitted.covariates if not withheld.small_foci & {finding.term, one.variable}
        ]
        changes["omitted"] = finding.omitted.model_copy(update={"covariates": covariates})
    return finding.model_copy(update=changes)


def _variation(finding: Finding, variation: Variation, withheld: _Withheld) -> Variation:
    """A stratum in which a gap is established stays, since a contrary result must never vanish."""
    strata = []
    for one in variation.strata:
        at = {name: str(level) for name, level in finding.at.items()} | {variation.variable: str(one.value)}
        if withheld.hides(Contrast(term=finding.term, at={**at}, versus=finding.versus)) and not one.direction:
            continue
        hidden = withheld.hides_counts(at) or withheld.small_foci & {finding.term, variation.variable}
        strata.append(one.model_copy(update={"events": None, "cases": None}) if hidden else one)
    return variation.model_copy(update={"strata": strata})
