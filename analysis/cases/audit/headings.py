"""Lines that a printed report puts among its cases: titles again, the headings of sections, and the feet of pages."""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto

from analysis.cases.read.values import MISSING_CODES
from analysis.study.text import fold

PAGE = re.compile(r"(^|\W)page:? ?\d+( ?(of|/) ?\d+)?\W*$", re.IGNORECASE)
MOST_CELLS = 3
_FEWEST_TO_JUDGE = 5


class Line(Enum):
    CASE = auto()
    HEADING = auto()
    HEADING_AT_A_BREAK = auto()  # a heading if it stands by a repeat of the header or another heading


def _without_digits(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"\d+", "0", fold(cell)) for cell in cells if cell.strip())


class Headings:
    """Judges a row that is all but empty, by what the file's opening rows hold in the same column."""

    def __init__(
        self, titles: Sequence[list[str]], header: list[str], opening: Sequence[list[str]], used: Collection[int]
    ):
        self._titles, self._used = set(map(_without_digits, titles)), used
        self.title_starts = {cells[0].strip().lower()[:4] for cells in titles if cells and cells[0].strip()}
        self._names = sum(bool(name.strip()) for name in header)
        cases = (cells for cells in opening if cells != header and _without_digits(cells) not in self._titles)
        self._full = [cells for cells in cases if len(_without_digits(cells)) > max(1, self._names // 2)]
        self._seen: dict[int, list[str]] = {}

    def _column(self, position: int) -> list[str]:
        if position not in self._seen:
            keys = (fold(cells[position]) for cells in self._full if position < len(cells))
            self._seen[position] = [key for key in keys if key not in MISSING_CODES]
        return self._seen[position]

    def judge(self, cells: list[str], is_whole: bool) -> Line:
        """`is_whole` if it has not been cut short."""
        filled = [(position, fold(cell)) for position, cell in enumerate(cells) if cell.strip()]
        if any(PAGE.search(key) for _, key in filled):
            return Line.HEADING
        position, key = filled[0]
        if key in MISSING_CODES or not re.search(r"[^\W\d_]{3}", key) or (" " not in key and re.search(r"\d", key)):
            return Line.CASE
        if any(cell in self._column(at) for at, cell in filled):
            return Line.CASE
        if _without_digits(cells) in self._titles:
            return Line.HEADING
        if len(filled) > 1:
            return Line.CASE if any(at in self._used for at, _ in filled) else Line.HEADING_AT_A_BREAK
        if self._names < 3:
            return Line.CASE
        if len(seen := self._column(position)) >= _FEWEST_TO_JUDGE:
            among_figures = all(re.search(r"\d", one) and not re.search(r"[a-z]{4}", one) for one in seen)
            among_categories = 2 * len(set(seen)) <= len(seen) and is_whole and position not in self._used
            if (among_figures and (position == 0 or " " in key)) or (among_categories and " " in key):
                return Line.HEADING
        return Line.CASE if position in self._used and " " not in key else Line.HEADING_AT_A_BREAK
