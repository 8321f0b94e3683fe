"""Double selection (Belloni, Chernozhukov and Hansen 2014) of curves, steps and combinations of the controls.

A term that is left out biases the focus only if it bears on both the outcome and the focus. Looking for it
in both models finds it even where it is weak in one of them. Terms are added one at a time, and each that
is added can be combined further, so that a curve may differ by group and three controls may act together.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from analysis import limits, policy
from analysis.inference.likelihood import weighted_gram
from analysis.model import weighted
from analysis.model.design import Term
from analysis.model.encoders import Curve, Factor, Number, Step
from analysis.model.groups import BY_CLUSTER, GroupMean
from analysis.model.model import Model
from analysis.model.priors import added_term
from analysis.model.working import (
    Statistic,
    WorkingModel,
    best_cuts,
    controls_of,
    fit_working_models,
    reach_of,
    score_tests,
)
from analysis.results.schema.guards import Addition, Change

MOST_ADDED = 16
_MOST_REJECTED = 12
_MOST_FACTORS = 3
_MOST_COLUMNS = 200  # of one candidate
_MOST_COMBINED = 50  # controls, whose pairs grow as the square
# The best of all of a number's cuts is about as far out as the best of this many independent tests.
_LOOKS_FOR_A_STEP = 30


@dataclass(frozen=True)
class Candidate:
    kind: Change
    terms: tuple[Term, ...]  # the last is the one that it is named for; any others are its missing parts
    value: float | None = None
    looks: int = 1


@dataclass(frozen=True)
class Evidence:
    log_p: float
    needed_by: Literal["outcome", "focus", "both"]

    @classmethod
    def of(cls, candidate: Candidate, statistics: list[Statistic]) -> "Evidence":
        outcome = statistics[0].log_p + math.log(candidate.looks)
        if candidate.kind is Change.CLUSTER_MEAN:
            return cls(outcome, "outcome")
        focus = min(one.log_p for one in statistics[1:]) + math.log(candidate.looks * len(statistics[1:]))
        # Were it needed by neither, both p-values would be this small with the square of the larger as their chance.
        options = cls(2 * min(0, max(outcome, focus)), "both"), cls(outcome, "outcome"), cls(focus, "focus")
        return min(options, key=lambda option: option.log_p)


class Stage(NamedTuple):
    """A model after some more additions."""

    model: Model
    additions: list[Addition]


class Selection(NamedTuple):
    stages: list[Stage]
    candidates: int
    working: list[WorkingModel] | None  # those of the last stage


def select(model: Model, focus: str, kinds: set[Change]) -> Selection:
    """Add terms of these kinds while one could move the focus, and its p is below `SELECTION_P` over their number."""
    if len(model.design.predictors) < 2 or not kinds:
        return Selection([], 0, None)
    working = fit_working_models(model, focus)
    menu, first_count = _Menu(model, focus, kinds, working), None
    stages: list[Stage] = []
    while len(stages) < MOST_ADDED and (candidates := menu.candidates(model, working)):
        first_count = first_count or len(candidates)
        threshold = math.log(policy.SELECTION_P / len(candidates))
        scores = score_tests(model, focus, working, [candidate.terms for candidate in candidates])
        matter = (pair for pair in zip(candidates, scores, strict=True) if pair[1][0].reach >= policy.LEAST_MOVE)
        ranked = sorted(matter, key=lambda pair: Evidence.of(*pair).log_p)
        for candidate, statistics in ranked[:_MOST_REJECTED]:
            evidence = Evidence.of(candidate, statistics)
            if evidence.log_p >= threshold:
                return Selection(stages, first_count, working)
            larger = replace(model, design=model.design.plus(candidate.terms))
            refitted = fit_working_models(larger, focus, working)
            # A score test is easily misled by one surprising case, so the refit must confirm it.
            if reach_of(model.design, focus, working[0], refitted[0]) < policy.LEAST_MOVE:
                menu.withdraw(candidate)
                continue
            ratios = [
                Statistic(old.deviance - new.deviance, statistic.freedom)
                for old, new, statistic in zip(working, refitted, statistics, strict=True)
            ]
            if Evidence.of(candidate, ratios).log_p < threshold:
                model, working = larger, refitted
                stages.append(Stage(replace(model), [_described(candidate, evidence)]))  # a copy, without the matrix
                break
        else:
            break
    return Selection(stages, first_count or 0, working)


def room_in(model: Model) -> int:
    """The most columns that one addition may have."""
    return min(min(limits.MODEL_COLUMNS, limits.MODEL_CELLS // len(model.trials)) - model.design.width, _MOST_COLUMNS)


def _described(candidate: Candidate, evidence: Evidence) -> Addition:
    return Addition(
        kind=candidate.kind,
        variables=list(candidate.terms[-1].sources),
        value=candidate.value,
        needed_by=evidence.needed_by,
        p=math.exp(evidence.log_p),
    )


class _Menu:
    """The terms that could be added to a model next."""

    def __init__(self, model: Model, focus: str, kinds: set[Change], working: list[WorkingModel]):
        self._kinds, controls = kinds, [p for name, p in model.design.predictors.items() if name != focus]
        self._combined = set(strongest(model, focus, working))
        numbers = {p: len(np.unique(model.values[p.variable])) for p in controls if isinstance(p, Number)}
        self._stepped = [p for p, distinct in numbers.items() if distinct > policy.MOST_VALUES_FREE]
        self._fixed: list[Candidate] = []
        self._withdrawn: set[tuple[Term, ...]] = set()
        if Change.CURVE in kinds:
            bent = {f.variable for term in model.design.terms for f in term.factors if isinstance(f, Curve)}
            curved = [p.variable for p, distinct in numbers.items() if distinct > 2 and p.variable not in bent]
            curves = model.over_cases(lambda name: Curve.of(name, model.values[name], model.trials), curved)
            self._fixed += [Candidate(Change.CURVE, (added_term(curve),)) for curve in curves]
        if Change.CLUSTER_MEAN in kinds:
            means = (GroupMean.of(control, BY_CLUSTER, model.values, model.trials) for control in controls)
            self._fixed += [Candidate(Change.CLUSTER_MEAN, (added_term(mean),)) for mean in means]

    def withdraw(self, candidate: Candidate) -> None:
        self._withdrawn.add(candidate.terms)

    def candidates(self, model: Model, working: list[WorkingModel]) -> list[Candidate]:
        present = {frozenset(term.factors) for term in model.design.terms}
        found = [one for one in self._fixed if frozenset(one.terms[-1].factors) not in present]
        if Change.CURVE in self._kinds:
            found += self._steps(model, working)
        if Change.COMBINATION in self._kinds:
            found += self._combinations(model, present)
        found = [one for one in found if one.terms not in self._withdrawn]
        return [one for one in found if sum(term.width for term in one.terms) <= room_in(model)]

    def _steps(self, model: Model, working: list[WorkingModel]) -> Iterator[Candidate]:
        """For each number, at the cut that each working model likes best."""
        cuts = model.over_cases(lambda number: best_cuts(working, model.values[number.variable]), self._stepped)
        for number, gaps in zip(self._stepped, cuts, strict=True):
            for gap in gaps:
                value = weighted.roundest(*(float(f"{x:.12g}") for x in number.in_own_units(np.array(gap))))
                step = added_term(Step(number.variable, min(float(number.in_steps(np.array(value))), gap[1])))
                yield Candidate(Change.STEP, (step,), value, _LOOKS_FOR_A_STEP)

    def _combinations(self, model: Model, present: set[frozenset[Factor]]) -> Iterator[Candidate]:
        """Each term of the controls times one more, with the smaller products that make its coding immaterial."""
        terms = [term for term in model.design.terms if term.factors and set(term.variables) <= self._combined]
        singles, seen = [term.factors[0] for term in terms if len(term.factors) == 1], set(present)
        for term in terms:
            for single in singles if len(term.factors) < _MOST_FACTORS else ():
                factors = (*term.factors, single)
                if single.variable not in term.variables and frozenset(factors) not in seen:
                    seen.add(frozenset(factors))
                    parts = (part for size in range(2, len(factors) + 1) for part in combinations(factors, size))
                    missing = tuple(added_term(*part) for part in parts if frozenset(part) not in present)
                    yield Candidate(Change.COMBINATION, missing)


def strongest(model: Model, focus: str, working: list[WorkingModel]) -> list[str]:
    """The controls whose combinations are tried: those that move the outcome's or the focus's log odds most."""
    controls = [name for name in model.design.predictors if name != focus]
    designs = [model.design] + [controls_of(model.design, focus)] * len(working[1:])

    shares = model.trials / model.trials.sum()
    covariances = [weighted_gram(one.data.X, shares) - np.outer(*[shares @ one.data.X] * 2) for one in working[:2]]

    def strength(name: str) -> float:
        parts = (one.beta * design.involving(name) for one, design in zip(working, designs, strict=True))
        # The models of the focus all have one matrix.
        return math.sqrt(max(0, *(part @ covariances[index > 0] @ part for index, part in enumerate(parts))))

    return sorted(controls, key=lambda name: (-round(strength(name), 6), name))[:_MOST_COMBINED]
