"""A typed cell, from a workbook or a data frame, as the text that a CSV file would hold."""

import datetime
from typing import Any

import numpy as np

from analysis.study.text import decode


def cell_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, bytes):
        return decode(cell, "A cell of bytes")
    return str(cell)
