"""Any estimate, named in words, for a page to quote."""

from analysis.errors import InputError, suggest
from analysis.report.exhibits import numbers
from analysis.results.lookup import Records

PARTS = {
    "estimate": "estimate",
    "interval": "lower",
    "lower": "lower",
    "upper": "upper",
    "sd": "sd",
    "chance": "p_greater",
}


def quote(analyses: dict[str, Records], part: str, words: list[str]) -> str:
    name, *words = words or [""]
    if name not in analyses:
        raise InputError(f"there is no analysis {name!r}. {suggest(name, analyses)}")
    record = analyses[name].named(words)
    if getattr(record, PARTS[part]) is None:
        raise InputError(f"this estimate has no `{part}`. {record.note or 'Quote another part of it.'}")
    unit = "%" * (record.quantity.traits.unit == "per cent")
    if part == "interval":
        return numbers.interval(record).text.replace(" to ", f"{unit} to ") + unit
    return f"{numbers.estimate(record, PARTS[part])}{unit}"
