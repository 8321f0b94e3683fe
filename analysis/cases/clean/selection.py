"""The cases of one analysis, with an account of every row that was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.cases.audit.unused import repeating_columns
from analysis.cases.clean.decoding import decode_variable
from analysis.cases.clean.filters import Filter, check_faults, filters_of, unknown_rows
from analysis.cases.clean.incomplete import Eligibility, Incomplete
from analysis.cases.clean.ledger import Ledger
from analysis.cases.clean.matching import described, doubts
from analysis.cases.clean.missingness import complete_rows, missingness
from analysis.cases.clean.one_row import RowChooser
from analysis.cases.clean.outcomes import Outcomes, read_outcomes
from analysis.cases.clean.passage import Passage, cases_by_row, refuse_narrowed, refuse_skipped
from analysis.cases.clean.reading import Reading
from analysis.cases.clean.recounting import check_repeats, find_lookalikes, find_overlap
from analysis.cases.clean.source import Problems, Source, collecting
from analysis.cases.clean.unmatched import unmatched
from analysis.cases.read.columns import Array, refuse_faults
from analysis.cases.read.values import Decoded
from analysis.errors import InputError
from analysis.results.schema.cases import Doubt, FlowStep, Kept, Lacking, Missingness, Reached, Taken
from analysis.study.conditions import Item
from analysis.study.models import Safeguard
from analysis.study.text import fold

__all__ = ["Cases", "Incomplete", "classify", "select_all"]


@dataclass(frozen=True)
class Cases:
    """Complete cases: one entry for each row, which stands for `counts` cases.

    A row of events out of a total is two entries, of its events and of the rest.
    """

    variables: dict[str, Decoded]
    events: Array
    counts: Array
    clusters: Array | None
    cluster_names: tuple[str, ...]  # only if they are to be let out
    rows: Array  # of the file
    passage: Passage | None  # if the analysis is a stage
    flow: list[FlowStep]
    missingness: list[Missingness]
    incomplete: Incomplete
    unused: dict[str, Array] | None  # each file row's label in the columns that may hold clusters, if they were read


@dataclass(frozen=True)
class Classified:
    """The cases of a study with no outcome."""

    variables: dict[str, Decoded]
    counts: Array
    flow: list[FlowStep]
    unknown: int  # left out for an unknown value


def _chooser(source: Source) -> RowChooser | None:
    return RowChooser(source) if source.data.id and source.data.take != ["all"] else None


def select_all(source: Source, name_clusters: bool = False) -> dict[str, Cases]:
    study, chooser, problems, selected = source.study_file.study, _chooser(source), Problems(), dict[str, Cases]()
    before = dict(zip(study.stages[1:], study.stages, strict=False))
    for name in dict.fromkeys([*study.stages, *study.analyses]):
        if name not in before or before[name] in selected:
            earlier = selected[before[name]].passage if name in before else None
            selection = _Selection(source.for_analysis(name), name, chooser, earlier)
            if cases := selection.cases(name_clusters):
                selected[name] = cases
            problems += selection.problems
    source.study_file.lines.refuse(problems)
    return {name: selected[name] for name in study.analyses}


def classify(source: Source, name: str, required: list[str]) -> Classified:
    selection = _Selection(source, name, _chooser(source))
    found = selection.classified(required)
    source.study_file.lines.refuse(
        (("shares",) if place[0] == "analyses" else place, text) for place, text in selection.problems
    )
    assert found
    return found


class _Selection:
    """One analysis's way from the rows to its cases. It stops at the first stage that has problems."""

    def __init__(self, source: Source, name: str, chooser: RowChooser | None, earlier: Passage | None = None):
        self._source, self._name, self._chooser, self._earlier = source, name, chooser, earlier
        self._study = source.study_file.study
        self._analysis = self._study.analyses[name]
        self._ledger = Ledger(source.counts)
        self.problems: Problems = []

    def _filter(self) -> Eligibility | None:
        filters = filters_of(self._source, self._name, self.problems)
        if not self.problems:
            self._open_ledger(filters)
        source, ledger, earlier = self._source, self._ledger, self._earlier
        self._keep([keep for keep in filters if keep.of_data], filters)
        self._take()
        taken = ledger.rows
        if earlier and not self.problems:
            with collecting(self.problems, ("stages",)):
                ledger.restrict(earlier.passed, Reached, analysis=earlier.analysis)
                ledger.require_cases(f"since none had the event of {earlier.analysis!r}. End the stages there.")
        self._keep([keep for keep in filters if not keep.of_data], filters)
        self._look_for_repeats()
        if self.problems:
            return None
        reached = earlier.passed if earlier else True
        eligibility = Eligibility(source, self._analysis.focus, filters, self._chooser, taken, reached)
        if earlier:
            with collecting(self.problems, ("analyses", self._name, "keep")):
                refuse_narrowed(source, earlier.passed & taken & ~eligibility.rows())
        return None if self.problems else eligibility

    def _open_ledger(self, filters: list[Filter]) -> None:
        """Rows that the filters leave out may lack a count, or count again the cases of those that they keep."""
        source = self._source
        start = self._earlier.scope if self._earlier else self._ledger.rows
        kept = np.all([start, *(keep.rows for keep in filters)], axis=0)
        with collecting(self.problems, ("data", "file")):
            refuse_faults(source.count_faults, kept)
            controls = [name for name in self._analysis.variables if name not in self._analysis.focus]
            overlap = find_overlap(source, kept, list(map(self._study.column_of, controls)))
            overlapping = overlap.rows
            self._source = replace(source, counts=source.counts * ~overlapping)
            self._ledger = Ledger(self._source.counts)
            marked = {"overlapping": overlapping, "uncounted": source.uncounted & ~overlapping}
            marked["uncounted_kept"] = source.uncounted & kept
            self._ledger.note_at_start(**{name: int(rows.sum()) or None for name, rows in marked.items()})
            self._ledger.note_at_start(blank_totals=overlap.blank_totals)

    def classified(self, required: list[str]) -> Classified | None:
        eligibility = self._filter()
        source, ledger = self._source, self._ledger
        variables = self._variables(ledger.rows) if eligibility else {}
        if not eligibility or self.problems:
            return None
        with collecting(self.problems, ("shares",)):
            for name in required:
                self._require(variables[name].known, "variable", name)
        unknown = eligibility.rows() & ~ledger.rows
        variables = {name: Decoded(one.values[ledger.rows], one.levels) for name, one in variables.items()}
        return Classified(variables, source.counts[ledger.rows], ledger.steps, int(source.counts @ unknown))

    def cases(self, name_clusters: bool) -> Cases | None:
        if not (eligibility := self._filter()):
            return None
        source, ledger, cluster = self._source, self._ledger, self._analysis.clustering

        kept, clusters = ledger.rows, None
        with collecting(self.problems, ("analyses", self._name, "outcome") if self._analysis.outcome else ("outcome",)):
            outcomes = read_outcomes(source, kept)
            if self._earlier:
                refuse_skipped(source, outcomes, self._name, self._earlier)
        variables = self._variables(kept)
        if cluster:
            with collecting(self.problems, ("analyses", self._name, "cluster")):
                clusters = _clusters(source.reading(cluster.column, kept), cluster.publish or name_clusters)
        if not self.problems:
            with collecting(self.problems, ("analyses", self._name)):
                filled = self._require_values(outcomes, variables, clusters)
        if self.problems:
            return None

        entries = ledger.rows[outcomes.rows] & (outcomes.counts > 0)
        rows = np.arange(source.sheet.rows)[outcomes.rows][entries]
        return Cases(
            variables={name: Decoded(one.values[rows], one.levels) for name, one in filled.items()},
            events=outcomes.decoded.values[entries] == 1,
            counts=outcomes.counts[entries],
            clusters=clusters.values[rows] if clusters else None,
            cluster_names=clusters.levels if clusters else (),
            rows=rows,
            passage=self._passage(outcomes, kept, eligibility),
            flow=ledger.steps,
            missingness=missingness(kept, outcomes, variables, self._analysis.focus),
            incomplete=eligibility.incomplete(ledger.rows, outcomes, filled, clusters),
            unused=self._unused(),
        )

    def _unused(self) -> dict[str, Array] | None:
        source, analysis = self._source, self._analysis
        if not analysis.focus or Safeguard.UNNAMED_CLUSTERS in analysis.safeguards:
            return None
        of_outcome = filter(None, (source.outcome.read_from, source.outcome.out_of, source.data.count))
        used = {fold(self._study.column_of(name)) for name in analysis.variables} | {
            fold(analysis.cluster_column or "")
        }
        return repeating_columns(
            source.sheet, used.union(source.lineage, *map(source.roots, of_outcome)), source.counts
        )

    def _passage(self, outcomes: Outcomes, kept: Array, eligibility: Eligibility) -> Passage | None:
        if self._name not in self._study.stages:
            return None
        (events, unknown), earlier = (cases_by_row(self._source, outcomes, value) for value in (1, -1)), self._earlier
        unknown = unknown * eligibility.rows() + (earlier.unknown if earlier else 0)
        return Passage(
            self._name, earlier.scope if earlier else kept, events, unknown, eligibility.rows() & (events > 0)
        )

    def _keep(self, stage: list[Filter], filters: list[Filter]) -> None:
        if not self.problems:
            # Which row is taken depends on the study's own filters, whatever the analysis goes on to leave out.
            check_faults(stage if self._chooser else filters, self._ledger.rows, self.problems)
        for keep in stage:
            if not self.problems:
                with collecting(self.problems, keep.place):
                    self._apply(keep)

    def _apply(self, keep: Filter) -> None:
        ledger = self._ledger
        left = replace(keep.reading, weights=self._source.counts * ledger.rows)
        unknown = ~keep.rows & unknown_rows(self._source, keep)
        ledger.restrict(
            keep.rows,
            Kept,
            column=keep.column,
            values=described(keep.items),
            unknown=int(left.weights @ unknown),
            doubts=_doubts(left, keep.items, keep.match.values),
            by_case=ledger.cases_lost(self._chooser, keep.rows, unknown) if self._chooser and keep.of_data else None,
        )
        ledger.require_cases("by this `keep`. Allow more values.")

    def _take(self) -> None:
        source, chooser, rows = self._source, self._chooser, self._ledger.rows
        if self.problems or not source.data.id:
            return
        about = {"columns": source.data.id, "choices": RowChooser(source).choices}
        if not chooser:
            self._ledger.restrict(rows, Taken, **about)
            return
        with collecting(self.problems, ("data", "id")):
            self._ledger.restrict(
                chooser.one_each(rows, [source.sheet[column] for column in source.used_columns]),
                Taken,
                unidentified=int((rows & chooser.identity.unidentified).sum()) or None,
                letter_case=chooser.identity.letter_case(rows),
                conflict=chooser.identity.conflict(rows),
                **about,
            )

    def _look_for_repeats(self) -> None:
        if not self.problems:
            with collecting(self.problems, ("data", "file")):
                source, rows = self._source, self._ledger.rows
                self._ledger.note_at_start(
                    repeated=check_repeats(source, rows), lookalikes=find_lookalikes(source, rows)
                )

    def _variables(self, kept: Array) -> dict[str, Decoded]:
        variables = {}
        for name in self._analysis.variables:
            column, declared = self._study.column_of(name), self._study.variables[name]
            with collecting(self.problems, ("variables", name)):
                if fold(column) == fold(self._source.outcome.read_from):
                    raise InputError("this is the outcome's own column, so it cannot also predict it. Remove the term.")
                variables[name] = decode_variable(self._source.reading(column, kept, declared.missing), declared)
        return variables

    def _require(self, known: Array, role: str, name: str, **about: object) -> None:
        ledger, column = self._ledger, self._study.column_of(name) if role == "variable" else name
        no_row = unmatched(self._source, column, ledger.rows, ledger.rows & ~known, self._analysis.cluster_column)
        ledger.restrict(known, Lacking, role=role, name=name, unmatched=no_row, **about)
        ledger.require_cases(f"because {name!r} is missing. Check that column, or leave it out.")

    def _require_values(
        self, outcomes: Outcomes, variables: dict[str, Decoded], clusters: Decoded | None
    ) -> dict[str, Decoded]:
        """Remove the rows that lack a value. Returns the variables, with those that are set aside made constant."""
        source, ledger, kept = self._source, self._ledger, self._ledger.rows

        declared = source.outcome
        reading = source.reading(declared.read_from, kept, declared.missing)
        items = (declared.event or []) + (declared.non_event or [])
        self._require(outcomes.known, "outcome", declared.read_from, doubts=_doubts(reading, items))
        complete = complete_rows(ledger.rows & (source.counts > 0) & (clusters.known if clusters else True), variables)
        filled = dict(variables)
        for name, decoded in variables.items():
            variable = self._study.variables[name]
            reading = source.reading(self._study.column_of(name), kept, variable.missing)
            if spared := int(source.counts @ (complete & ~decoded.known)):
                constant = decoded.values[complete & decoded.known][0]
                filled[name] = Decoded(np.where(decoded.known, decoded.values, constant), decoded.levels)
            self._require(filled[name].known, "variable", name, spared=spared, doubts=_doubts(reading, variable.items))
        if clusters and self._analysis.cluster_column:
            self._require(clusters.known, "cluster", self._analysis.cluster_column)
        return filled


def _doubts(reading: Reading, items: Sequence[Item], among: Array | bool = True) -> list[Doubt]:
    return [] if all(isinstance(item, str) for item in items) else doubts(reading, items, among)


def _clusters(reading: Reading, named: bool) -> Decoded:
    """Clusters are numbered at once, so that their labels go no further unless they are to be `named`."""
    reading.check()
    number = {key: index for index, key in enumerate(sorted(set(reading.column.keys) - reading.missing))}
    spellings = reading.column.spellings(np.ones(len(reading.column.codes))) if named else {}
    names = tuple(spellings.get(key, (key,))[0] for key in number) if named else ()
    return Decoded(np.array([number.get(key, -1) for key in reading.column.keys])[reading.column.codes], names)
