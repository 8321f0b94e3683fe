"""Telling a column of identifiers by its name or its look, and finding the rows that repeat one."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from analysis import policy
from analysis.cases.read.columns import Array, Fingerprints
from analysis.cases.read.dates import looks_like_date
from analysis.cases.read.values import MISSING_CODES
from analysis.results.schema.cases import RepeatedIdentifier
from analysis.study.text import fold

_SUFFIX = r"(id|ids|identifier|key|no|num|nbr|number|#)"
_OF_A_CASE = re.compile(
    rf"id|uuid|guid|docket|serial|(case|docket|serial|record|row|unique|stop|arrest|booking|citation|incident"
    rf"|defendant|person|offender|inmate|juror) ?{_SUFFIX}"
)
_OF_SOMETHING = re.compile(rf"(.* )?({_SUFFIX}|uuid|ssn|docket|serial|ref|reference)|id .*|case")
_CODE = re.compile(r"(?=.*\d\d)(?=.*[A-Za-z])[\w/:-]{3,40}|0\d{3,}|\d{2,}-[\d-]{5,}")
_MISSING_HASHES = [hash(spelling) for code in MISSING_CODES for spelling in (code, code.upper(), code.title(), " ")]


def words_of(name: str) -> str:
    """A column's name as words, whether it is written case_id, CaseID or Case No."""
    return " ".join(re.findall(r"[^\W_]+|#", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def names_a_case(name: str) -> bool:
    return bool(_OF_A_CASE.fullmatch(words_of(name)))


def may_identify(name: str, opening: Sequence[str]) -> bool:
    """Judged by the column's name and its first cells."""
    if names_a_case(name) or _OF_SOMETHING.fullmatch(words_of(name)):
        return True
    cells = {cell.strip() for cell in opening if fold(cell) not in MISSING_CODES}
    return len(cells) >= policy.FEWEST_IDENTIFIERS and all(
        _CODE.fullmatch(cell) and not looks_like_date(cell) for cell in cells
    )


def hashes(cells: Sequence[str]) -> Array:
    found = np.fromiter(map(hash, cells), np.int64, len(cells))
    return np.where(np.isin(found, _MISSING_HASHES), 0, found)


def _distinct(values: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)))) + bool(len(values))


def copied_rows(prints: Fingerprints, rows: Array, join_keys: Collection[str]) -> tuple[str, Array, int] | None:
    """If whole rows repeat with an identifier: its column, the copies, and the first copy's original.

    A join's key may well group cases, whatever its name, and so must prove that it identifies them.
    """
    for name, identifiers in prints.identifiers.items():
        among = np.flatnonzero(rows & (identifiers != 0))
        if (cases := _distinct(identifiers[among])) == len(among):
            continue
        whole = prints.rows()
        if (different := _distinct(whole[among])) == len(among):
            continue
        proven = cases >= max(policy.IDENTIFIER_SHARE * different, policy.FEWEST_IDENTIFIERS)
        if proven or (names_a_case(name) and fold(name) not in join_keys):
            copies = np.zeros(len(rows), bool)
            copies[np.delete(among, np.unique(whole[among], return_index=True)[1])] = True
            return name, copies, int(among[np.argmax(whole[among] == whole[np.argmax(copies)])])
    return None


def repeated_identifier(prints: Fingerprints, rows: Array, join_keys: Collection[str]) -> RepeatedIdentifier | None:
    """Of the columns named as a case's identifier that repeat, the one that comes nearest to being one."""
    found = []
    for name, identifiers in prints.identifiers.items():
        if names_a_case(name) and fold(name) not in join_keys and len(known := identifiers[rows & (identifiers != 0)]):
            found.append(RepeatedIdentifier(column=name, rows=len(known), distinct=_distinct(known)))
    repeating = [one for one in found if one.distinct < one.rows]
    return max(repeating, key=lambda one: one.distinct) if repeating else None
