"""Finding the table among a file's rows: its header, its width, and the rows that are not cases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

import numpy as np

from analysis import limits
from analysis.cases.audit import lookalikes
from analysis.cases.audit.headings import MOST_CELLS, PAGE, Headings, Line
from analysis.cases.audit.identifiers import hashes, may_identify
from analysis.cases.audit.totals import TOTAL
from analysis.cases.read.columns import TEXT, Array, Column, Fingerprints, Origin, Sheet
from analysis.errors import InputError
from analysis.study.text import fold, mend, tidy

Row = tuple[int, list[str]]  # with its line number

HEADER_SEARCH = 100
_CHUNK_CELLS = 200_000
TOTAL_PROBLEM = (
    "marks a row of totals, which is not a case. Delete such rows. "
    "If they are cases, name this value in the study file, under `levels` or `keep`."
)
_BEGINS_AS_TOTAL = re.compile(r"(grand |sub-?)?totals?\b.{0,20}$|sum:?$")


@dataclass(frozen=True)
class Needs:
    """What a study wants of a file. Names and values are folded."""

    columns: frozenset[str]
    values: frozenset[str] = frozenset()
    everything: bool = False
    decimal: str = ""
    counts: bool = False  # whether a row counts several cases, so that totals are found by their sums
    unused: bool = False  # whether the other columns are wanted too, to look for clusters

    def widened(self, header: list[str], openings: Sequence[Sequence[str]], rows: int) -> "Needs":
        """With every column, if they are wanted or some rows may be alike in all but their identifier."""
        if self.unused and rows * len(header) <= limits.SEARCHED_CELLS:
            return replace(self, everything=True)
        if self.everything or rows * len(header) > lookalikes.MOST_CELLS:
            return self
        return replace(self, everything=lookalikes.may_have_lookalikes(header, openings))

    def positions(self, header: list[str]) -> list[int]:
        names = map(fold, header)
        return [index for index, name in enumerate(names) if name and (self.everything or name in self.columns)]


def refuse_size(name: str, rows: int, columns: int = 0) -> None:
    if rows > limits.ROWS:
        raise InputError(
            f"{name}: its {rows:,} rows are past the limit of {limits.ROWS:,}. "
            "Merge identical rows, and give their number as `data.count`."
        )
    if columns > limits.FILE_COLUMNS:
        raise InputError(f"{name}: its {columns:,} columns are past the limit of {limits.FILE_COLUMNS:,}. Remove some.")


def find_header(rows: list[Row], needs: Needs) -> tuple[int, tuple[int, int]]:
    """The first row that holds the most of the study's columns, and how well it fits, to choose readings by."""
    best, score = 0, (-1, 0)
    for index, (_, cells) in enumerate(rows):
        names = {fold(mend(cell[:1_000])) for cell in cells[: limits.FILE_COLUMNS + 1]} - {""}
        found = len(names & needs.columns)
        # A title that happens to be a column's name stands alone, and then a wider row wins.
        wider = len(names) > score[1] and (found == 0 or score[1] == 1)
        if found > score[0] or (found == score[0] and wider):
            best, score = index, (found, len(names))
    return best, score


def sheet_of(origin: Origin, header: list[str], columns: dict[int, Column], skipped: int = 0) -> Sheet:
    sheet = Sheet(origin, [tidy(name) for name in header], {}, skipped)
    sheet.whole = len(columns) == sum(bool(fold(name)) for name in header)
    first: dict[str, int] = {}
    for position, column in columns.items():
        key = fold(header[position])
        twin = sheet.columns.setdefault(key, column)
        if first.setdefault(key, position) != position:
            differing = np.array(twin.keys, TEXT)[twin.codes] != np.array(column.keys, TEXT)[column.codes]
            if differing.any():
                sheet.repeated[key] = (
                    f"{origin.file} has two columns called {column.name!r}, in positions {first[key] + 1} and "
                    f"{position + 1}, which differ in {origin.unit} {origin.lines[differing][0]}. Rename one of them."
                )
    return sheet


class _Growing:
    """A column that is read a chunk at a time, so that its cells never all exist as Python strings."""

    def __init__(self) -> None:
        self._known: dict[str, int] = {}
        self._values: list[Array] = [np.empty(0, TEXT)]
        self._codes: list[Array] = [np.empty(0, np.int32)]
        self._size = 0

    def extend(self, cells: tuple[str, ...]) -> None:
        if len(self._known) > 20_000:
            self._known = {}
        fresh = [cell for cell in dict.fromkeys(cells) if cell not in self._known]
        self._known.update(zip(fresh, range(self._size, self._size + len(fresh)), strict=True))
        self._size += len(fresh)
        self._values.append(np.array(fresh if "".join(fresh).isascii() else list(map(mend, fresh)), TEXT))
        self._codes.append(np.fromiter(map(self._known.__getitem__, cells), np.int32, len(cells)))

    def finish(self, name: str, origin: Origin) -> Column:
        return Column(tidy(name), np.concatenate(self._values), np.concatenate(self._codes), origin)


class _Fingerprinting:
    """Hashes every row, if some column may identify cases. A column with no name, such as an index, is left out."""

    def __init__(self, header: list[str], opening: list[Row]):
        named = [position for position, name in enumerate(header) if fold(name)]
        # In the order of their names, so that a row hashes alike in files whose columns are ordered differently.
        self._order = sorted(named, key=lambda position: fold(header[position]))
        self.names = {
            position: tidy(header[position])
            for position in named
            if may_identify(header[position], [cells[position] for _, cells in opening if position < len(cells)])
        }
        self._chunks: list[list[Array]] = []

    def extend(self, columns: list[tuple[str, ...]]) -> None:
        if self.names:
            rows = zip(*(columns[position] for position in self._order), strict=True)
            whole = np.fromiter(map(hash, rows), np.int64, len(columns[0]))
            self._chunks.append([whole, *(hashes(columns[position]) for position in self.names)])

    def finish(self) -> Fingerprints | None:
        if not self._chunks:
            return None
        whole, *identifiers = map(np.concatenate, zip(*self._chunks, strict=True))
        return Fingerprints(lambda: whole, dict(zip(self.names.values(), identifiers, strict=True)))


@dataclass(frozen=True)
class Layout:
    """What a file's opening rows show."""

    start: int  # the header's place among them
    header: list[str]
    positions: list[int]  # of the columns that are needed
    body: "_Body"
    fingerprinting: _Fingerprinting

    @classmethod
    def of(cls, opening: list[Row], origin: Origin, needs: Needs, size: int) -> "Layout":
        start, (_, names) = find_header(opening, needs)
        if not names:
            raise InputError(f"{origin.file}: the file is empty. It needs a header row and at least one case.")
        refuse_size(origin.file, 0, len(opening[start][1]))
        rows, header = [cells for _, cells in opening], list(map(mend, opening[start][1]))
        used = [position for position, name in enumerate(header) if fold(name) in needs.columns]
        body = _Body(rows[start], origin, needs, Headings(rows[:start], rows[start], rows[start + 1 :], used))
        full = (cells for cells in rows[start + 1 :] if len(cells) >= len(header) and any(cells))
        positions = needs.widened(header, list(zip(*full, strict=False))[: len(header)], size).positions(header)
        return cls(start, header, positions, body, _Fingerprinting(header, opening[start + 1 :]))


def assemble(rows: Iterator[Row], origin: Origin, needs: Needs, size: int) -> Sheet:
    """`size` is about how many rows there are."""
    opening = list(islice(rows, HEADER_SEARCH))
    layout = Layout.of(opening, origin, needs, size)
    start, header, body, fingerprints = layout.start, layout.header, layout.body, layout.fingerprinting
    growing = {position: _Growing() for position in layout.positions}
    lines, cases = [np.empty(0, np.int32)], body.cases(chain(opening[start + 1 :], rows))
    while chunk := list(islice(cases, max(1, _CHUNK_CELLS // len(header)))):
        numbers, cells = zip(*chunk, strict=True)
        lines.append(np.array(numbers, np.int32))
        transposed = list(zip(*cells, strict=False))
        for position, column in growing.items():
            column.extend(transposed[position])
        fingerprints.extend(transposed)
        refuse_size(origin.file, sum(map(len, lines)))
    origin = replace(origin, lines=np.concatenate(lines))
    columns = {position: growing.pop(position).finish(header[position], origin) for position in list(growing)}
    sheet = sheet_of(origin, header, columns, start + body.skipped)
    sheet.fingerprints = fingerprints.finish()
    return sheet


def _lead(cells: list[str]) -> str:
    return next((cell.strip() for cell in cells if cell.strip()), "").lower()


class _Body:
    """The rows under a header. Blank ones, headings and repeats of the header are skipped; the rest must be cases."""

    def __init__(self, header: list[str], origin: Origin, needs: Needs, headings: Headings):
        self.skipped, self._headings = 0, headings
        self._header, self._origin, self._needs = header, origin, needs
        self._width = max(index for index, name in enumerate(header) if name.strip()) + 1
        # In a workbook no cell can slip sideways, so one past the last name is only a note in the margin.
        self._margin = self._width if origin.unit == "line" else len(header)
        self._first_name = next(name for name in header if name.strip()).strip().lower()

    def may_be_no_case(self, first_cell: str) -> bool:
        """Whether `cases` could skip or refuse a row of the full width that begins with this."""
        lead = first_cell.strip().lower()
        if lead in ("", "\x1a", self._first_name) or lead[:4] in self._headings.title_starts:
            return True
        return bool((lead[0] in "tgs" and _BEGINS_AS_TOTAL.match(lead)) or (lead[0] == "p" and PAGE.search(lead)))

    def takes_all(self, rows: Iterator[Row]) -> bool:
        try:
            for _ in self.cases(rows):
                pass
        except InputError:
            return False
        return not self.skipped

    def cases(self, rows: Iterator[Row]) -> Iterator[Row]:
        width, last = self._width, None
        for row in self._without_headings(rows):
            cells = row[1]
            if len(cells) != width and (len(cells) < width or "".join(cells[self._margin :]).strip()):
                raise self._ragged(row)
            last = row
            yield row
        if last and self._like_totals(_lead(last[1])):
            raise self._totals(last)

    def _like_totals(self, lead: str) -> bool:
        return bool(_BEGINS_AS_TOTAL.match(lead)) and not self._needs.counts and fold(lead) not in self._needs.values

    def _without_headings(self, rows: Iterator[Row]) -> Iterator[Row]:
        width, names = self._width, [fold(name) for name in self._header[: self._width]]
        first_name, named = self._first_name, sum(map(bool, names))
        few, title_starts = min(MOST_CELLS, named // 2), self._headings.title_starts
        undecided: list[Row] = []
        at_a_break = False
        for row in rows:
            cells = row[1]
            lead = (cells and cells[0].strip().lower()) or _lead(cells)
            if lead in ("", "\x1a"):
                self.skipped += 1
                continue
            # A longer label, such as "Total for 2020", marks totals only on a row that is not full, or the last.
            like_totals = lead[0] in "tgs" and self._like_totals(lead)
            if like_totals and (TOTAL.fullmatch(lead) or sum(bool(cell.strip()) for cell in cells) < named):
                raise self._totals(row)
            line = Line.CASE
            if lead == first_name and list(map(fold, cells[:width])) == names:
                line = Line.HEADING
            elif (filled := len(cells) - cells.count("")) <= few or (filled < named and lead[:4] in title_starts):
                line = line if fold(lead) in self._needs.values else self._headings.judge(cells, len(cells) >= width)
            if line is Line.CASE:
                if undecided:
                    yield from undecided
                    undecided = []
                at_a_break = False
                yield row
            elif line is Line.HEADING or at_a_break:
                self.skipped += 1 + len(undecided)
                undecided, at_a_break = [], True
            else:
                undecided.append(row)
        yield from undecided

    def _totals(self, row: Row) -> InputError:
        name, label = next(pair for pair in zip_longest(self._header, row[1], fillvalue="") if pair[1].strip())
        return InputError(f"{self._where(row)}, column {name!r}: {label.strip()!r} {TOTAL_PROBLEM}")

    def _where(self, row: Row) -> str:
        return f"{self._origin.file}, {self._origin.unit} {row[0]}"

    def _ragged(self, row: Row) -> InputError:
        cells = row[1]
        if len(cells) < self._width:
            fault = f"it ends at {cells[-1][:60]!r}, before column {self._header[len(cells)]!r}"
        else:
            extra = next(cell for cell in cells[self._margin :] if cell.strip())
            fault = f"{extra[:60]!r} lies past the last column, {self._header[self._width - 1]!r}"
        return InputError(
            f"{self._where(row)}: the row has {len(cells)} cells where the header has {self._width}: {fault}. "
            "Mend the row, put quotes around a cell that holds the separator, or delete the row if it is a note."
        )
