"""Dates as people write them. The order of day and month is settled by evidence, or asked for."""

import datetime
import re
from contextlib import suppress

import numpy as np

from analysis.cases.read.columns import Array, Column, Fault, Measures

_TIME = re.compile(r"(?:[\s,t_]+|(?<=\d{4}):)(?:at )?\d{1,2}:\d\d[\d:.,]*\s*(?:[ap]\.?m\.?)?\s*[a-z]{0,4}[\d:+-]*$")
_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|(?<=sep)t\b")
_SHAPE = re.compile(r"[\s.,]*(\d+|[a-z]+)[\s./,-]*((?<!\d)\d+|(?<![a-z])[a-z]+)[\s./,'-]*((?<!\d)\d+)\.?", re.ASCII)
_COMPACT = re.compile(r"((?:18|19|20)\d\d)(\d\d)(\d\d)", re.ASCII)
_ORDERS = ("dmy", "mdy", "ymd")
# A case may be from 2039 and a defendant born in 1969. Between them, two digits leave the century open.
_OPEN_CENTURY = range(40, 69)

Readings = dict[str, datetime.date]


def _readings(text: str) -> tuple[Readings, bool]:
    """The date in each order that makes one, and whether the year has just two digits."""
    found = _COMPACT.fullmatch(text) or _SHAPE.fullmatch(_FILLER.sub("", text))
    fields = found.groups() if found else ()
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
            readings[order] = datetime.datetime.strptime(" ".join(fields), " ".join(map(directives.get, order))).date()  # type: ignore[arg-type]
    if month or (fields and len(fields[0]) == 4):
        readings = {order: date for date in readings.values() for order in _ORDERS}
    return readings, short


def _without_time(cell: str) -> str:
    return _TIME.sub("", " ".join(cell.lower().split()))


def looks_like_date(cell: str) -> bool:
    """Eight digits alone are not enough: they may be an amount or a docket."""
    return len(cell) < 60 and not cell.strip().isdigit() and bool(_readings(_without_time(cell))[0])


def parse_dates(column: Column, absent: Array, declared: str = "") -> Measures:
    """Each value's day. The time of day is dropped, and no time zone is converted."""
    days, problems = np.full(len(column.values), np.nan), np.full(len(column.values), "", object)
    for share, _ in column.parts:
        present = np.flatnonzero(~absent[share]) + share.start
        texts = [_without_time(cell[:100]) for cell in column.values[present].tolist()]
        for index, found in zip(present.tolist(), map(_settle(set(texts), declared).get, texts), strict=True):
            if isinstance(found, datetime.date):
                days[index] = found.toordinal()
            else:
                problems[index] = found
    faults: list[Fault] = []
    for problem in filter(None, dict.fromkeys(problems.tolist())):
        faults += column.fault(problems == problem, problem)
    return Measures(days, faults)


def _settle(texts: set[str], declared: str) -> dict[str, datetime.date | str]:
    """Each text of one file's column as a date, or else what is wrong with it."""
    read = {text: _readings(text) for text in texts}
    orders = [order for order in _ORDERS if all(order in readings for readings, _ in read.values() if readings)]
    orders = [declared] if declared else orders
    short_years = {
        readings[o].year % 100 for readings, short in read.values() if short for o in orders if o in readings
    }
    open_century = not short_years.isdisjoint(_OPEN_CENTURY)

    def settled(readings: Readings, short: bool) -> datetime.date | str:
        dates = {readings[order] for order in orders or _ORDERS if order in readings}
        if not readings:
            return "is not a date. Write it as 2020-01-31, or list it under `missing` if it stands for a missing value."
        if not dates:
            return f"is not a date in the order {declared}, which `data.dates` gives. Mend the cell, or that key."
        if not orders and (len(dates) > 1 or len(readings) == 1):
            return "is in a column that has the day first in some rows and the month first in others. Use one order."
        if len(dates) > 1:
            return (
                "could be read in more than one order of day, month and year, and nothing in the column settles "
                "which. Set `data.dates` to dmy or mdy."
            )
        if short and open_century:
            return "has a year of two digits, in a column where that leaves the century open. Write all four."
        return dates.pop()

    return {text: settled(*found) for text, found in read.items()}


def calendar_parts(days: Array) -> tuple[Array, Array]:
    """Each ordinal day's year, and its month and day as a number that sorts within the year. NaN stays NaN."""
    distinct, index = np.unique(np.nan_to_num(days, nan=1), return_inverse=True)
    dates = [datetime.date.fromordinal(int(day)) for day in distinct]
    years, within = np.array([(date.year, 100 * date.month + date.day) for date in dates], float).T
    return np.where(np.isnan(days), np.nan, years[index]), within[index]
