"""A typed cell, from a workbook or a data frame, as the text that a CSV file would hold."""

import datetime
from typing import Any

import numpy as np
from python_calamine import CellError

from analysis.study.text import decode

_FLOATS = (float, np.floating)


def cell_text(cell: Any) -> str:
    if isinstance(cell, _FLOATS):
        return str(int(cell)) if cell.is_integer() and -1e16 < float(cell) < 1e16 else str(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, bytes):
        return decode(cell, "A cell of bytes")
    return cell.value if isinstance(cell, CellError) else str(cell)
