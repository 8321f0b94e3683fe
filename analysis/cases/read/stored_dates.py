"""Dates and times in SAS and SPSS files, which are numbers that only a display format marks.

pyreadstat knows few of the formats, and gives up a whole file for one impossible date.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

_DAY = 86_400
_FIRST, _LAST = np.datetime64("0001-01-01", "s"), np.datetime64("9999-12-31T23:59:59", "s")


@dataclass(frozen=True)
class Calendar:
    """Patterns of format names, without their widths, by what the stored number counts."""

    epoch: str
    days: str | None
    seconds: str
    time_of_day: str


SAS = Calendar(
    "1960-01-01",
    days=r"DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|YEAR|YYMON"
    r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA|NLDATE\w*|EURDF(DD|DE|MY|WDX|WKX)",
    seconds=r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601D[NTXZ]|NLDATM\w*",
    time_of_day=r"TIME|TIMEAMPM|TOD|HHMM|(B|E|IS)8601TM",
)
SPSS = Calendar("1582-10-14", days=None, seconds=r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR", time_of_day=r"D?TIME")


def convert_dates(frame: Any, formats: dict[str, str | None], calendar: Calendar) -> None:
    for name, written in formats.items():
        shown_as = (written or "").upper().rstrip("0123456789.")
        if calendar.days and re.fullmatch(calendar.days, shown_as):
            frame[name] = _dates(frame[name], _DAY, calendar.epoch)
        elif re.fullmatch(calendar.seconds, shown_as):
            frame[name] = _dates(frame[name], 1, calendar.epoch)
        elif re.fullmatch(calendar.time_of_day, shown_as):
            frame[name] = frame[name].map({seconds: _clock(seconds) for seconds in frame[name].dropna().unique()})


def _dates(series: Any, unit: int, epoch: str) -> Any:
    """A number that is no date stays as it is, to be refused only if a study reads it."""
    import pandas as pd

    start, seconds = np.datetime64(epoch, "s"), pd.to_numeric(series, errors="coerce") * unit
    possible = seconds.between((_FIRST - start).astype(float), (_LAST - start).astype(float))
    dates = pd.Series(start + seconds.where(possible, 0).to_numpy(np.int64), series.index).where(possible)
    return dates if (possible | series.isna()).all() else dates.astype(object).where(possible, series)


def _clock(seconds: Any) -> Any:
    if not isinstance(seconds, float) or not 0 <= seconds < np.inf:
        return seconds
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"
