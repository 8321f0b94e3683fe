"""A model's terms, and the one layout of their columns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate, product

import numpy as np

from analysis.inference.likelihood import Array, for_each_block
from analysis.model.encoders import CLUSTER, Category, Factor, Predictor, Values


@dataclass(frozen=True)
class Term:
    factors: tuple[Factor, ...]  # none for the intercept
    sd: float
    group: str | None = None  # of priors; None if the SD was given outright

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(factor.variable for factor in self.factors)

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(name for factor in self.factors for name in factor.sources)

    @property
    def name(self) -> str:
        return ":".join(self.variables) or "intercept"

    @property
    def width(self) -> int:
        return math.prod(factor.width for factor in self.factors)

    @property
    def scale(self) -> float:
        return math.prod(factor.scale for factor in self.factors)

    @property
    def is_of_cluster(self) -> bool:
        return any(factor.is_of_cluster for factor in self.factors)

    @property
    def categories(self) -> list[Category]:
        return [factor for factor in self.factors if isinstance(factor, Category)]

    @property
    def column_levels(self) -> list[dict[str, str]]:
        """For each column of a stated term, the levels of its categories."""
        names = [category.variable for category in self.categories]
        return [dict(zip(names, cell, strict=True)) for cell in product(*(c.levels for c in self.categories))]


@dataclass(frozen=True)
class Design:
    predictors: dict[str, Predictor]
    terms: tuple[Term, ...]  # the intercept comes first

    @cached_property
    def layout(self) -> dict[Term, slice]:
        """Where each term's columns stand, in the matrix and among the coefficients."""
        ends = accumulate(term.width for term in self.terms)
        return {term: slice(end - term.width, end) for term, end in zip(self.terms, ends, strict=True)}

    @cached_property
    def width(self) -> int:
        return sum(term.width for term in self.terms)

    def by_column(self, per_term: Iterable[object]) -> Array:
        return np.repeat(np.array(list(per_term)), [term.width for term in self.terms])

    @property
    def prior_sd(self) -> Array:
        return self.by_column(term.sd for term in self.terms)

    def involving(self, name: str) -> Array:
        """Marks the columns that change when a case's value of this variable does."""
        return self.by_column(name in term.variables for term in self.terms)

    @property
    def cluster_means(self) -> Array:
        """Marks the columns that say what a case's cluster is like."""
        return self.by_column(term.is_of_cluster for term in self.terms)

    def partners(self, name: str) -> list[str]:
        """The variables that this one interacts with."""
        others = (other for term in self.terms if name in term.variables for other in term.variables)
        return [other for other in dict.fromkeys(others) if other != name]

    def named(self, levels: Mapping[str, int]) -> dict[str, str]:
        """Level indices as level names. Numbers have none."""
        return {name: self.predictors[name].levels[i] for name, i in levels.items() if self.predictors[name].levels}

    def matrix(self, values: Values, rows: int) -> Array:
        X = np.empty((rows, self.width))

        def fill(block: slice) -> None:
            X[block] = self.block(values, block, len(X[block]))

        for_each_block(fill, rows, 16)
        return X

    def block(self, values: Values, rows: slice, count: int) -> Array:
        """Some rows of the matrix, stored by column, as they are made."""
        part, within = np.empty((self.width, count)), {name: values[name][rows] for name in values}
        encoded = {factor: np.asarray(factor.columns(within).T, float) for factor in self._factors}
        for term, columns in self.layout.items():
            *first, last = [encoded[factor] for factor in term.factors] or [np.ones(count)]
            if first:
                crossed = reduce(lambda left, right: (left[:, None] * right).reshape(-1, count), first)
                np.multiply(crossed[:, None], last, out=part[columns].reshape(len(crossed), -1, count))
            else:
                part[columns] = last
        return part.T

    @cached_property
    def _factors(self) -> set[Factor]:
        return {factor for term in self.terms for factor in term.factors}

    def rows(self, settings: list[Mapping[str, float]]) -> Array:
        """One row for each setting, with every other variable at its held value, in a typical cluster."""
        values = {
            name: np.array([setting.get(name, predictor.held) for setting in settings])
            for name, predictor in self.predictors.items()
        }
        return self.matrix(values | {CLUSTER: np.full(len(settings), -1)}, len(settings))

    def plus(self, terms: Iterable[Term]) -> "Design":
        return replace(self, terms=(*self.terms, *terms))

    def without(self, names: Iterable[str]) -> "Design":
        dropped = set(names)
        predictors = {name: predictor for name, predictor in self.predictors.items() if name not in dropped}
        return Design(predictors, tuple(term for term in self.terms if not dropped & set(term.sources)))

    def swapped(self, new: Mapping[Factor, Factor]) -> "Design":
        """With some factors replaced, wherever they occur."""
        terms = (replace(term, factors=tuple(new.get(f, f) for f in term.factors)) for term in self.terms)
        predictors = {name: new.get(old, old) for name, old in self.predictors.items()}
        return Design(predictors, tuple(terms))  # type: ignore[arg-type]
