"""A large delimited file whose rows are all regular, parsed by pandas a block at a time.

pandas is lenient: it pads a short row, and reads on after a stray quote. So each block is first shown to be regular,
from where its quotes and separators stand. If one is not, the file is read row by row, which says what is wrong.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.cases.audit.headings import MOST_CELLS
from analysis.cases.read.columns import TEXT, Array

_BLOCK = 8_000_000
# A cell that fits in this is read as one number, and never becomes a Python object.
_SHORT = np.dtype("S8")
_WORDS = re.compile(rb"^[^,;\t|]*[a-z\x80-\xff]{3}|page", re.IGNORECASE)
_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


@dataclass(frozen=True)
class Block:
    start: int  # in the text
    end: int
    lines: Array  # of each row's start, counted from the block's first
    line_count: int
    values: dict[int, Array]  # for each position, its distinct cells: see `as_text`
    codes: dict[int, Array]
    sparse: set[str]  # the rows that hold words and are all but empty, as a heading is


def spans(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Of blocks that end with a row, without any line ends at the end of the file."""
    stop = len(text)
    while stop > start and text[stop - 1] in "\r\n":
        stop -= 1
    while start < stop:
        end = text.find("\n", start + _BLOCK, stop) + 1 or stop
        is_open = text.count('"', start, end) % 2
        while is_open and end < stop:
            further = text.find("\n", end, stop) + 1 or stop
            is_open, end = (is_open + text.count('"', end, further)) % 2, further
        yield start, end
        start = end


def parse(text: str, span: tuple[int, int], delimiter: str, width: int, positions: list[int]) -> Block | None:
    import pandas as pd

    content = text[span[0] : span[1]].encode()
    content += b"" if content.endswith(b"\n") else b"\n"
    if (shape := _shape(content, ord(delimiter), width)) is None:
        return None
    lines, longest, sparse = shape
    frame = pd.read_csv(
        io.BytesIO(content),
        sep=delimiter,
        header=None,
        names=range(width),
        usecols=positions,
        dtype={position: _SHORT if longest[position] <= _SHORT.itemsize else object for position in positions},
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    values, codes = {}, {}
    for position in positions:
        is_short = longest[position] <= _SHORT.itemsize
        cells = np.asarray(frame[position], _SHORT).view(np.uint64) if is_short else frame[position].to_numpy(object)
        found, values[position] = pd.factorize(cells)
        codes[position] = found.astype(np.min_scalar_type(len(values[position])))
    return Block(*span, lines, content.count(b"\n"), values, codes, sparse) if len(frame) == len(lines) else None


def _shape(content: bytes, delimiter: int, width: int) -> tuple[Array, Array, set[str]] | None:
    """The line that each row starts on, the bytes in each column's longest cell, and the sparse rows.

    None unless every row has `width` cells, and every quote opens a cell, closes one or is doubled.
    """
    codes = np.frombuffer(content, np.uint8)
    if b"\0" in content or (codes[np.flatnonzero(codes == _RETURN) + 1] != _NEWLINE).any():
        return None
    newlines, separators = np.flatnonzero(codes == _NEWLINE), np.flatnonzero(codes == delimiter)
    ends = np.arange(len(newlines))
    if len(quotes := np.flatnonzero(codes == _QUOTE)):
        edges = [delimiter, _NEWLINE, _RETURN, _QUOTE]
        if len(quotes) % 2 or not np.isin(codes[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])], edges).all():
            return None
        is_quoted = np.logical_xor.accumulate(codes == _QUOTE)
        ends, separators = ends[~is_quoted[newlines]], separators[~is_quoted[separators]]
    is_regular = (np.searchsorted(separators, newlines[ends]) == (width - 1) * np.arange(1, len(ends) + 1)).all()
    if not is_regular:
        return None
    stops = np.column_stack([separators.reshape(len(ends), -1), newlines[ends]])
    sizes = np.diff(stops.ravel(), prepend=-1).reshape(stops.shape) - 1
    return np.concatenate([[0], ends[:-1] + 1]), sizes.max(axis=0), _sparse_rows(content, stops, sizes)


def _sparse_rows(content: bytes, stops: Array, sizes: Array) -> set[str]:
    """Each cell ends at its stop. Three bytes are no more than two quotes and a carriage return."""
    codes, most = np.frombuffer(content, np.uint8), min(MOST_CELLS, sizes.shape[1] // 2)
    rows = np.flatnonzero((sizes[:, 0] >= 3) & ((sizes[:, 1:] > 3).sum(axis=1) < most))
    first_bytes = codes[stops[rows] - sizes[rows]]
    is_empty = (sizes[rows] == 0) | (first_bytes == _RETURN)
    is_empty |= (first_bytes == _QUOTE) & (codes[(stops[rows] - sizes[rows] + 1).clip(max=len(codes) - 1)] == _QUOTE)
    filled = (~is_empty).sum(axis=1)
    rows = rows[filled <= most]
    spans = zip((stops[rows, 0] - sizes[rows, 0]).tolist(), stops[rows, -1].tolist(), strict=True)
    return {row.decode() for row in {content[start:end] for start, end in spans} if _WORDS.search(row)}


def as_text(values: Array) -> Array:
    """A block's distinct cells."""
    return values.view(_SHORT).astype(TEXT) if values.dtype == np.uint64 else values


def joined(blocks: list[Block], position: int) -> tuple[list[str], Array]:
    """One column's distinct cells, and each row's code. The blocks give theirs up."""
    import pandas as pd

    parts = [block.values.pop(position) for block in blocks]
    if any(part.dtype == object for part in parts):
        parts = [as_text(part).astype(object) for part in parts]
    merged, distinct = pd.factorize(np.concatenate(parts))
    renumbered = np.split(merged.astype(np.int32), np.cumsum(list(map(len, parts)))[:-1])
    codes = np.concatenate([own[block.codes.pop(position)] for own, block in zip(renumbered, blocks, strict=True)])
    return as_text(distinct).tolist(), codes
