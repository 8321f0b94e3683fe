"""A regression study's files, read, stacked, joined and added to once for all of its analyses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np

from analysis import limits
from analysis.cases.audit.weights import sign_of_weights
from analysis.cases.clean.derive import derive
from analysis.cases.clean.joins import join_onto
from analysis.cases.clean.reading import NOT_A_COUNT, Reading
from analysis.cases.clean.stacking import stack
from analysis.cases.read.columns import ABSENT, Array, Column, Fault, Sheet, refuse_faults
from analysis.cases.read.dates import DateStyle
from analysis.cases.read.frames import read_frame
from analysis.cases.read.layout import Needs
from analysis.cases.read.readers import read_sheet
from analysis.cases.read.values import MISSING_CODES
from analysis.errors import InputError
from analysis.progress import log
from analysis.results.schema.cases import FileRead, FileStep
from analysis.study.conditions import Item, named_values
from analysis.study.data import Data, Extreme
from analysis.study.loader import StudyFile
from analysis.study.models import Outcome, Safeguard, Study
from analysis.study.syntax import Place
from analysis.study.text import fold

Problems = list[tuple[Place, str]]
Use = tuple[Place, str, Sequence[Item]]
# These keys mention a column without making any result depend on it.
_DESCRIBING = [("data", "derive"), ("data", "missing_in"), ("data", "as_is")]


@contextmanager
def collecting(problems: Problems, place: Place) -> Iterator[None]:
    """Note an error against its place in the study file and go on, so that all come at once."""
    try:
        yield
    except InputError as error:
        problems.append((place, str(error)))


def public_name(file: str) -> str:
    """A file's name for the report, without any folders above the study's own."""
    path = PureWindowsPath(file)
    return path.name if path.anchor or ".." in path.parts else str(PurePosixPath(*path.parts))


@dataclass(frozen=True)
class Files:
    """What the results need of the files, once their text is let go."""

    steps: list[FileStep]
    hashes: dict[str, str]


@dataclass(frozen=True)
class Source:
    study_file: StudyFile
    data: Data
    outcome: Outcome
    sheet: Sheet
    counts: Array
    named: dict[str, set[str]]
    steps: list[FileStep]
    hashes: dict[str, str]
    own_columns: list[Column]  # of the case files, before any join
    uncounted: Array  # marks the rows whose count is missing or cannot be read, and which so count as none
    count_faults: list[Fault] = field(default_factory=list)
    # For each derived column, the columns of the files that it comes from. All are folded.
    lineage: dict[str, set[str]] = field(default_factory=dict)

    def reading(self, column: str, rows: Array | bool = True, missing: Sequence[str] = ()) -> Reading:
        # Codes such as −1 or NA belong to the files. Among derived values they are like any other.
        derived, own = fold(column) in self.lineage, frozenset(map(fold, missing)) | self.missing_in(column)
        declared = own if derived else own | frozenset(map(fold, self.data.missing))
        named = (frozenset(self.named[fold(column)]) | (MISSING_CODES - {ABSENT} if derived else set())) - own
        weights = self.counts * rows
        computed = any(fold(name) == fold(column) and not how.first for name, how in self.data.derive.items())
        as_is = _listed(self.data.as_is, column)
        dates = DateStyle(self.data.dates or "", self.data.serial_dates or "")
        return Reading(self.sheet[column], weights, declared, named, _decimal_mark(self.data), dates, as_is, computed)

    def missing_in(self, column: str) -> frozenset[str]:
        return _listed(self.data.missing_in, column)

    def measured(self, column: str, items: Sequence[Item] = ()) -> Reading:
        """A column to test or compute with. A code that all of its variables call missing is missing here too."""
        study = self.study_file.study
        lists = [one.missing for name, one in study.variables.items() if fold(study.column_of(name)) == fold(column)]
        lists += [self.outcome.missing] * (fold(self.outcome.read_from) == fold(column))
        shared = set.intersection(*(set(map(fold, codes)) for codes in lists)) if lists else set()
        return self.reading(column, missing=sorted(shared - {fold(item) for item in items if isinstance(item, str)}))

    def for_analysis(self, name: str) -> "Source":
        """With that analysis's outcome, and with each row counted as that outcome counts it."""
        study = self.study_file.study
        if not (outcome := study.analyses[name].outcome):
            return self
        return _counted(replace(self, outcome=outcome), ("analyses", name, "outcome"))

    @property
    def about(self) -> "Files":
        return Files(self.steps, self.hashes)

    @property
    def count_column(self) -> str | None:
        return self.data.count or self.outcome.out_of

    @property
    def focus_columns(self) -> list[str]:
        study = self.study_file.study
        return list(dict.fromkeys(study.column_of(name) for one in study.analyses.values() for name in one.focus))

    def roots(self, column: str) -> set[str]:
        return self.lineage.get(fold(column), {fold(column)})

    @property
    def used_columns(self) -> list[str]:
        """Those whose values an analysis may depend on."""
        uses = _uses(self.study_file.study, self.data)
        return list(dict.fromkeys(column for place, column, _ in uses if place[:2] not in _DESCRIBING))


def _listed(by_column: dict[str, list[str]], column: str) -> frozenset[str]:
    return frozenset(
        fold(value) for name, values in by_column.items() if fold(name) == fold(column) for value in values
    )


def _decimal_mark(data: Data) -> str:
    return {"point": ".", "comma": ",", None: ""}[data.decimal]


def _uses(study: Study, data: Data) -> Iterator[Use]:
    """Each mention of a column: its place, the column, and the values that it names there."""
    outcomes: dict[Place, Outcome | None] = {("outcome",): study.outcome}
    outcomes |= {("analyses", name, "outcome"): analysis.outcome for name, analysis in study.analyses.items()}
    for place, outcome in outcomes.items():
        for key in ("column", "events", "out_of"):
            if outcome and (column := getattr(outcome, key)):
                yield (*place, key), column, (outcome.event or []) + (outcome.non_event or [])
    if data.count:
        yield ("data", "count"), data.count, []
    yield from ((("data", "id"), column, []) for column in data.id or [])
    yield from ((("data", "take"), rule.column, []) for rule in data.take if isinstance(rule, Extreme))
    for name, derivation in data.derive.items():
        yield from ((("data", "derive", name), column, items) for column, items in derivation.mentions())
    for key in ("missing_in", "as_is"):
        yield from ((("data", key, column), column, []) for column in getattr(data, key))
    for column, values in data.keep.items():
        yield ("data", "keep", column), column, values
    for name, variable in study.variables.items():
        yield ("variables", name), study.column_of(name), variable.items
    for name, analysis in study.analyses.items():
        for column, values in analysis.keep.items():
            yield ("analyses", name, "keep", column), column, values
        if analysis.cluster_column:
            yield ("analyses", name, "cluster"), analysis.cluster_column, []


def load_source(study_file: StudyFile) -> Source:
    study, lines = study_file.study, study_file.lines
    data, outcome = study.data, study.outcome or Outcome()
    assert data
    uses = list(_uses(study, data))
    named: dict[str, set[str]] = defaultdict(set)
    for _, column, items in uses:
        named[fold(column)].update(map(fold, named_values(items)))
    for name, derivation in reversed(data.derive.items()):
        for rule in (rule for rule in derivation.first or [] if rule.column):
            named[fold(rule.column or "")] |= named[fold(name)]
    keys = {fold(key) for join in data.join for key in (join.left, join.right)}
    wanted = frozenset((named.keys() - set(map(fold, data.derive))) | keys)
    values = frozenset().union(*named.values(), *(map(fold, listed) for listed in data.as_is.values()))
    # Totals may be marked in a column that the study does not use.
    counts = bool(data.count or outcome.out_of or any(study.outcome_of(name).out_of for name in study.analyses))
    unused = any(one.focus and Safeguard.UNNAMED_CLUSTERS not in one.safeguards for one in study.analyses.values())
    needs = Needs(wanted, values, bool(data.join) or counts, _decimal_mark(data), counts, unused)

    sheet, own_columns, steps, hashes = _read_files(study_file, data, needs)
    lines.refuse(_absent_columns(sheet, data, uses))
    source = Source(
        study_file,
        data,
        outcome,
        sheet,
        np.ones(sheet.rows),
        named,
        steps,
        hashes,
        own_columns,
        np.zeros(sheet.rows, bool),
    )
    for name in data.derive:
        with lines.locating(("data", "derive", name)):
            _add_derived(source, name)
    return _counted(source, ("outcome",))


def _counted(source: Source, outcome_place: Place) -> Source:
    data, rows, lines = source.data, source.sheet.rows, source.study_file.lines
    source = replace(source, counts=np.ones(rows), uncounted=np.zeros(rows, bool), count_faults=[])
    if not source.count_column:
        return source
    reading = source.reading(source.count_column, missing=[] if data.count else source.outcome.missing)
    column = reading.column
    faults = reading.as_counts.faults + column.fault(reading.blanks, NOT_A_COUNT)
    counts = reading.as_counts.values[column.codes]
    if data.count and not reading.as_is:
        with lines.locating(("data", "count")):
            _refuse_weights(reading, [other for other in source.own_columns if other is not column])
    if not (total := np.nansum(counts)):
        refuse_faults(faults, np.ones(rows, bool))
    if not 0 < total <= limits.CASES:
        raise lines.error(
            ("data", "count") if data.count else (*outcome_place, "out_of"),
            f"the counts add up to {total:,.0f} cases, outside 1 to {limits.CASES:,}. Check the column.",
        )
    return replace(source, counts=np.nan_to_num(counts), uncounted=np.isnan(counts), count_faults=faults)


def _refuse_weights(reading: Reading, others: list[Column]) -> None:
    column = reading.column
    if sign := sign_of_weights(column, np.nan_to_num(reading.as_numbers.values)[column.codes], others):
        raise InputError(
            f"column {column.name!r} looks like a sampling weight, since {sign}. As a count, it would make each row "
            "many cases, and every interval too narrow. A weight is not a count, and a study takes no weights. "
            f"If each row does hold that many cases, write `as_is: {{{column.name}: counts}}` under `data`."
        )


def _read_files(
    study_file: StudyFile, data: Data, needs: Needs
) -> tuple[Sheet, list[Column], list[FileStep], dict[str, str]]:
    hashes: dict[str, str] = {}
    names: dict[str, str] = {}

    def read(file: str, tab: str | None) -> Sheet:
        # Files in two folders outside the study's may share a name, and each needs its own hash.
        name = public_name(file)
        name = names.setdefault(file, f"{name} ({len(names) + 1})" if name in hashes else name)
        log.info("Reading %s", name)
        loaded = read_sheet(study_file.resolve(file), name, needs, tab, data.encoding)
        hashes[name] = loaded.sha256
        return loaded

    if study_file.frame is None:
        sheets = [read(file, data.sheet) for file in data.files]
    else:
        sheets = [read_frame(study_file.frame, needs)]
        hashes[sheets[0].origin.file] = sheets[0].sha256
    first_with = {one.sha256: one for one in reversed(sheets)}
    steps: list[FileStep] = [
        FileRead(
            file=one.origin.file,
            file_rows=one.rows,
            skipped=one.skipped,
            sheet=one.title,
            hidden=one.hidden,
            unchecked=one.unchecked or None,
            same_as=None if first_with[one.sha256] is one else first_with[one.sha256].origin.file,
        )
        for one in sheets
    ]
    with study_file.lines.locating(("data", "file")):
        sheet = stack(sheets)
    own_columns = [column for key, column in sheet.columns.items() if key not in sheet.repeated]
    for index, join in enumerate(data.join):
        with study_file.lines.locating(("data", "join", index)):
            missing = frozenset(map(fold, data.missing)) | _listed(data.missing_in, join.left)
            steps.append(join_onto(sheet, read(join.file, join.sheet), join, missing))
    return sheet, own_columns, steps, hashes


def _absent_columns(sheet: Sheet, data: Data, uses: list[Use]) -> Iterator[tuple[Place, str]]:
    derived = [fold(name) for name in data.derive]
    for name in data.derive:
        if fold(name) in map(fold, sheet.header):
            yield ("data", "derive", name), f"the cases already have a column {name!r}. Give the new one another name."
    known = replace(sheet, header=[*sheet.header, *data.derive])
    for place, column, _ in uses:
        making = str(place[2]) if place[:2] == ("data", "derive") else None
        if fold(column) in derived:
            if making and fold(column) in set(derived[derived.index(fold(making)) :]) - set(map(fold, sheet.header)):
                yield place, f"{column!r} is not made yet. A new column can use only those above it."
        elif problem := known.problem_with(column):
            yield place, problem
        elif fold(column) in sheet.partial and not (making and data.derive[making].first):
            remedy = "If files name it differently, or some lack it, derive it: {first: [{column: a}, {column: b}]}."
            yield place, f"{sheet.partial[fold(column)]} {remedy}"


def _add_derived(source: Source, name: str) -> None:
    derivation = source.data.derive[name]
    column, step = derive(name, derivation, source.measured, source.sheet.origin)
    roots = {root for used, _ in derivation.mentions() for root in source.roots(used)}
    # A span of time is a thing of its own: to choose cases by date is not to choose them by age.
    source.lineage[fold(name)] = {fold(name)} if derivation.days or derivation.years else roots
    source.sheet.columns[fold(name)] = column
    source.steps.append(step)
