"""Missing controls, filled in from complete cases that are like the incomplete one.

A case borrows all that it lacks from one donor with the same outcome and the same focus group. Among those,
the donor is drawn from the nearest by predictive mean matching (Little 1988), where the mean is what the
other controls predict of the missing ones' part in the log odds. Borrowed values keep whatever curves and
combinations the complete cases have. A Bayesian bootstrap of the donors makes the imputations proper.
"""

from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.clean.selection import Cases
from analysis.inference.likelihood import Array, distinct_rows, weighted_gram
from analysis.model import weighted
from analysis.model.design import Design, Term
from analysis.model.encoders import CLUSTER, unnamed_cluster
from analysis.model.model import Model
from analysis.model.stated import encoded

_NEAREST = 10  # cases to draw a donor from
_FOCUS_BANDS = 5  # of a focus number, within which donors are found
_MOST_PIECES = 200_000  # into which rows of many cases are split
_MOST_AVERAGED, _AVERAGED_ROWS = 20, 50_000
# With many patterns of missing values, donors come from a sample of the complete rows.
_DONOR_WORK, _FEWEST_DONORS = 50_000_000, 20_000


def missing(values: Array) -> Array:
    return np.isnan(values) if values.dtype.kind == "f" else values < 0


@dataclass(frozen=True)
class Rows:
    """Cases outside a model, with their values encoded as its own are. A missing one is NaN or −1."""

    values: dict[str, Array]
    outcome: Array
    counts: Array
    kept: Array

    @classmethod
    def outside(cls, model: Model, focus: str, cases: Cases) -> "Rows":
        """Without those of a level of the focus that the model does not have."""
        incomplete = cases.incomplete
        values = {name: encoded(one, incomplete.variables[name]) for name, one in model.design.predictors.items()}
        if incomplete.clusters is not None:
            values[CLUSTER] = incomplete.clusters
        values |= {
            key: labels[incomplete.rows]
            for name, labels in (cases.unused or {}).items()
            if (key := unnamed_cluster(name)) in model.values
        }
        rows = cls(values, incomplete.outcome, incomplete.counts, incomplete.kept)
        return rows.where(missing(values[focus]) != incomplete.variables[focus].known)

    def where(self, rows: Array) -> "Rows":
        values = {name: column[rows] for name, column in self.values.items()}
        return Rows(values, self.outcome[rows], self.counts[rows], self.kept[rows])

    @property
    def cases(self) -> int:
        return int(self.counts.sum())

    def lacking(self, *names: str) -> Array:
        """Marks the rows that lack any of these that the model has."""
        absent = [missing(self.values[name]) for name in names if name in self.values]
        return np.any(absent, axis=0) if absent else np.zeros(len(self.counts), bool)

    def imputable(self, focus: str) -> "Rows":
        """Those that lack nothing but controls."""
        return self.where(self.kept & (self.outcome >= 0) & ~self.lacking(focus, CLUSTER))

    def in_pieces(self) -> "Rows":
        """A row that stands for many cases is split, so that they can borrow different values."""
        pieces = np.minimum(self.counts, max(1, _MOST_PIECES // len(self.counts))).astype(int)
        rows = self.where(np.repeat(np.arange(len(pieces)), pieces))
        return replace(rows, counts=rows.counts / np.repeat(pieces, pieces))


@dataclass(frozen=True)
class _Match:
    """Recipient i draws from `donors[first[i]:last[i]]`."""

    recipients: Array
    donors: Array
    first: Array
    last: Array


class HotDeck:
    """For rows whose outcome and focus are known. `beta` is a rough fit of the model."""

    def __init__(self, model: Model, focus: str, rows: Rows, beta: Array, rng: np.random.Generator):
        self._rng, self.rows = rng, rows.in_pieces()
        controls = [name for name in model.design.predictors if name != focus]
        lacks = [self.rows.lacking(name) for name in controls]
        examples, pattern = distinct_rows(lacks, len(self.rows.counts))
        self._donors = self._donors_of(model, len(examples))
        self._matches: list[_Match] = []
        donor_cell, cell = _cells(self._donors, self.rows, focus, bool(model.design.predictors[focus].levels))

        linear = Design({}, tuple(Term((one,), 1) for one in model.design.predictors.values()))
        known = {name: np.where(missing(values), 0, values) for name, values in self.rows.values.items()}
        theirs, ours = (
            np.column_stack([linear.matrix(values, len(outcome)), outcome, np.ones(len(outcome))])
            for values, outcome in ((self._donors.values, self._donors.outcome), (known, self.rows.outcome))
        )
        gram, X = weighted_gram(theirs, self._donors.counts), model.design.matrix(self._donors.values, len(theirs))
        for index, example in enumerate(examples):
            absent = {name for name, lacking in zip(controls, lacks, strict=True) if lacking[example]}
            if not absent:
                continue
            part = X @ (beta * model.design.by_column(bool(absent & set(t.variables)) for t in model.design.terms))
            seen = np.append(linear.by_column(term.variables[0] not in absent for term in linear.terms), [True, True])
            slopes = np.zeros(len(seen))
            slopes[seen] = np.linalg.lstsq(gram[np.ix_(seen, seen)], (self._donors.counts * part @ theirs)[seen])[0]
            members, donor_scores = np.flatnonzero(pattern == index), (theirs @ slopes).round(9)
            for one in np.unique(cell[members]):
                recipients, alike = members[cell[members] == one], np.flatnonzero(donor_cell == one)
                donors = alike if len(alike) else np.arange(len(donor_cell))
                self._match(recipients, (ours[recipients] @ slopes).round(9), donors, donor_scores[donors])

    def _donors_of(self, model: Model, patterns: int) -> Rows:
        """Each row of the model as two: its events, and its other cases."""
        counts = np.concatenate([model.trials - model.events, model.events])
        values = {name: np.tile(column, 2) for name, column in model.values.items()}
        rows, most = np.flatnonzero(counts), max(_FEWEST_DONORS, _DONOR_WORK // patterns)
        everyone = Rows(values, np.repeat([0, 1], len(model.trials)), counts, counts > 0)
        return everyone.where(self._rng.choice(rows, most, replace=False) if len(rows) > most else rows)

    def _match(self, recipients: Array, scores: Array, donors: Array, donor_scores: Array) -> None:
        """The donors with the same score, and then neighbours on both sides until there are enough cases."""
        order = np.argsort(donor_scores, kind="stable")
        donors, ranked = donors[order], donor_scores[order]
        below = np.append(0, np.cumsum(self._donors.counts[donors]))
        first, last = (np.searchsorted(ranked, scores, side) for side in ("left", "right"))
        reach = np.maximum(_NEAREST - (below[last] - below[first]), 0) / 2
        first = (np.searchsorted(below, below[first] - reach, "right") - 1).clip(0, len(donors) - 1)
        last = np.searchsorted(below, below[last] + reach, "left").clip(first + 1, len(donors))
        # Donors that tie are all taken or all left, since their order means nothing.
        first, last = np.searchsorted(ranked, ranked[first], "left"), np.searchsorted(ranked, ranked[last - 1], "right")
        self._matches.append(_Match(recipients, donors, first, last))

    def draw(self) -> Rows:
        """The rows, completed."""
        weights, donor = self._rng.gamma(self._donors.counts), np.zeros(len(self.rows.counts), int)
        for match in self._matches:
            below = np.append(0, np.cumsum(weights[match.donors]))
            drawn = np.searchsorted(below, self._rng.uniform(below[match.first], below[match.last]), "right") - 1
            donor[match.recipients] = match.donors[drawn.clip(match.first, match.last - 1)]
        values = {
            name: np.where(missing(own), self._donors.values[name][donor], own)
            for name, own in self.rows.values.items()
        }
        return replace(self.rows, values=values)

    def average(self) -> Rows:
        """Many draws at once, with each case shared out among them, so that no one draw's luck shows."""
        count = min(_MOST_AVERAGED, max(1, _AVERAGED_ROWS // len(self.rows.counts))) if self._matches else 1
        draws, rows = (
            [self.draw() for _ in range(count)],
            self.rows.where(np.tile(np.arange(len(self.rows.counts)), count)),
        )
        values = {name: np.concatenate([one.values[name] for one in draws]) for name in rows.values}
        return replace(rows, values=values, counts=rows.counts / count)


def _cells(donors: Rows, recipients: Rows, focus: str, has_levels: bool) -> tuple[Array, Array]:
    """Each one's outcome and focus group, as one number."""
    group = np.concatenate([donors.values[focus], recipients.values[focus]])
    if not has_levels:
        group = weighted.bands(group, np.concatenate([donors.counts, recipients.counts]), _FOCUS_BANDS)
    cell = 2 * group.astype(int) + np.concatenate([donors.outcome, recipients.outcome])
    return cell[: len(donors.counts)], cell[len(donors.counts) :]
