"""Dates as people write them. The order of day and month is settled by evidence, or asked for."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analysis.cases.read.columns import Array, Column, Fault, Measures
from analysis.study.text import tidy

_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|(?<=sep)t\b")
# Whatever follows a date is its time, however it is written, unless it could be a second date.
_TIME = (
    r"(?:(?:[\s,t_@]+(?:at |- )?|(?<=\d{4}):|(?<=[a-z]\d\d):|-(?=\d\d[.:]\d\d))(?:noon|midnight|\d[\d:.,hm]*)"
    r"[a-z. ]*(?:[+-]\d[\d:]*)?[a-z_/\[\]() ]*)?"
)
_SHAPE = re.compile(
    rf"[\s.,]*(\d+|[a-z]+)[\s./,-]*((?<!\d)\d+|(?<![a-z])[a-z]+)[\s./,'-]*((?<!\d)\d+)(?!\d)\.?{_TIME}", re.ASCII
)
_COMPACT = re.compile(rf"((?:18|19|20)\d\d)(\d\d)(\d\d)(?:\d{{4}}|\d{{6}}|{_TIME})", re.ASCII)
_SERIAL = re.compile(r"-?\d{1,7}(?:\.\d+)?", re.ASCII)
_ORDERS = ("dmy", "mdy", "ymd")
# A case may be from 2039 and a defendant born in 1969. Between them, two digits leave the century open.
_OPEN_CENTURY = range(40, 69)
_DAY_ZERO = {
    "excel": datetime.date(1899, 12, 30),
    "excel-1904": datetime.date(1904, 1, 1),
    "sas": datetime.date(1960, 1, 1),
    "stata": datetime.date(1960, 1, 1),
    "r": datetime.date(1970, 1, 1),
}
# A longer span is as likely a start that slipped past its end.
_LONGEST_SPAN = 96
CENTURY_PROBLEM = "has a year of two digits, in a column where that leaves the century open. Write all four."

Readings = dict[str, datetime.date]


@dataclass(frozen=True)
class DateStyle:
    """What the study declares: `data.dates` and `data.serial_dates`."""

    order: str = ""
    serial: str = ""


@dataclass(frozen=True)
class Dates(Measures):
    short: Array  # marks the values whose year has two digits
    # Their days hold a guess at the century, so a row with one is among `faults` unless another date settles it.
    open_century: Fault | None


def _readings(text: str) -> tuple[Readings, bool]:
    """The date in each order that makes one, and whether the year has just two digits."""
    found = _COMPACT.fullmatch(text) or _SHAPE.fullmatch(_FILLER.sub("", text))
    return _readings_of(found.groups() if found else ())


@lru_cache(maxsize=50_000)  # a column of timestamps has far fewer days than values
def _readings_of(fields: tuple[str, ...]) -> tuple[Readings, bool]:
    short = all(len(field) <= 2 for field in fields if field.isdigit())
    month = max((field for field in fields if field.isalpha()), default="")
    directives = {
        "d": "%d",
        "m": "%m" if not month else "%b" if len(month) == 3 else "%B",
        "y": "%y" if short else "%Y",
    }
    readings = {}
    # With its month in words, a short date is 4-Mar-19 as spreadsheets write it, and never year first.
    for order in _ORDERS[:2] if month and short else _ORDERS if fields else ():
        with suppress(ValueError):
            pattern = " ".join(directives[part] for part in order)
            readings[order] = datetime.datetime.strptime(" ".join(fields), pattern).date()
    if month or (fields and len(fields[0]) == 4):
        readings = {order: date for date in readings.values() for order in _ORDERS}
    return readings, short and bool(readings)


def _plain(cell: str) -> str:
    return tidy(cell[:100]).lower()


def looks_like_date(cell: str) -> bool:
    """Eight digits alone are not enough: they may be an amount or a docket."""
    return len(cell) < 60 and not (text := _plain(cell)).isdigit() and bool(_readings(text)[0])


def parse_dates(column: Column, absent: Array, style: DateStyle) -> Dates:
    """Each value's day. The time of day is dropped, and no time zone is converted."""
    days, problems = np.full(len(column.values), np.nan), np.full(len(column.values), "", object)
    short, is_open = np.zeros(len(days), bool), np.zeros(len(days), bool)
    for share, _ in column.parts:
        present = np.flatnonzero(~absent[share]) + share.start
        texts = list(map(_plain, column.values[present].tolist()))
        read = {text: _readings(text) for text in set(texts)}
        settled = _settle({text: readings for text, (readings, _) in read.items()}, style)
        for index, text in zip(present.tolist(), texts, strict=True):
            if isinstance(found := settled[text], datetime.date):
                days[index], short[index] = found.toordinal(), read[text][1]
            else:
                problems[index] = found
        is_open[share] = short[share] & _leave_century_open(days[share][short[share]])
    faults: list[Fault] = []
    for problem in filter(None, dict.fromkeys(problems.tolist())):
        faults += column.fault(problems == problem, problem)
    century = column.fault(is_open, CENTURY_PROBLEM)
    return Dates(days, faults + century, short, century[0] if century else None)


def _leave_century_open(days: Array) -> bool:
    """Beside 1970 and with nothing from the 2020s, 35 is more likely 1935 than 2035."""
    years = set((calendar_parts(days)[0] % 100).astype(int).tolist()) if len(days) else set()
    stranded = years & set(range(31, 40)) and years & set(range(69, 100)) and not years & set(range(20, 31))
    return bool(stranded or years & set(_OPEN_CENTURY))


def _settle(read: dict[str, Readings], style: DateStyle) -> dict[str, datetime.date | str]:
    """Each text of one file's column as a date, or else what is wrong with it."""
    orders = [order for order in _ORDERS if all(order in readings for readings in read.values() if readings)]
    orders = [style.order] if style.order else orders

    def settled(text: str, readings: Readings) -> datetime.date | str:
        dates = {readings[order] for order in orders or _ORDERS if order in readings}
        if not readings:
            return _from_serial(text, style.serial)
        if not dates:
            return f"is not a date in the order {style.order}, which `data.dates` gives. Mend the cell, or that key."
        if not orders and (len(dates) > 1 or len(readings) == 1):
            return "is in a column that has the day first in some rows and the month first in others. Use one order."
        if len(dates) > 1:
            return (
                "could be read in more than one order of day, month and year, and nothing in the column settles "
                "which. Set `data.dates` to dmy or mdy."
            )
        return dates.pop()

    return {text: settled(text, readings) for text, readings in read.items()}


def _from_serial(text: str, program: str) -> datetime.date | str:
    """Each program counts days from a day of its own, so the cells cannot settle which date a number is."""
    number = float(text) if _SERIAL.fullmatch(text) else None
    if number is not None and program:
        with suppress(OverflowError):
            return _DAY_ZERO[program] + datetime.timedelta(number // 1)
    if number is not None and 10_000 <= number < 80_000:
        return (
            "is not a date, but may be a serial number of days, as a spreadsheet stores one. If so, say which "
            f"program wrote it, with `data.serial_dates`: {', '.join(_DAY_ZERO)}."
        )
    return "is not a date. Write it as 2020-01-31, or list it under `missing` if it stands for a missing value."


def centuries_before(start: Array, short: Array, end: Array) -> tuple[Array, Array]:
    """Each row's `start`, with a `short` year put in the century that its `end` allows, and the rows left in doubt.

    Only a long span, such as a life, is moved. In a short one, a start after its end is a slip, and no century early.
    """
    rows = short & ~np.isnan(start + end)
    if not rows.any():
        return start, rows
    (years, within), end_years = calendar_parts(start[rows]), calendar_parts(end[rows])[0]
    spans = (end_years + 1 - years) % 100 - 1
    if np.median(np.minimum(spans, 100 - spans)) < 5:
        spans = (spans + 50) % 100 - 50
    months = ((end_years - spans - 1970) * 12 + within // 100 - 1).astype(int).astype("datetime64[M]")
    moved, doubtful = start.copy(), np.zeros(len(start), bool)
    moved[rows] = months.astype("datetime64[D]").astype(int) + within % 100 - 1 + _DAY_ZERO["r"].toordinal()
    doubtful[rows] = (spans > _LONGEST_SPAN) | ((spans < 0) & (np.median(spans) >= 5))
    return moved, doubtful


def calendar_parts(days: Array) -> tuple[Array, Array]:
    """Each ordinal day's year, and its month and day as a number that sorts within the year. NaN stays NaN."""
    distinct, index = np.unique(np.nan_to_num(days, nan=1), return_inverse=True)
    dates = [datetime.date.fromordinal(int(day)) for day in distinct]
    years, within = np.array([(date.year, 100 * date.month + date.day) for date in dates], float).T
    return np.where(np.isnan(days), np.nan, years[index]), within[index]
