"""Any estimate, named in words, for a page to quote.

ANALYSIS QUANTITY TERM [LEVEL ...] [vs LEVEL] [given VARIABLE LEVEL]... [by METHOD]
"""

from analysis.errors import InputError, suggest
from analysis.prose import numbers
from analysis.prose.view import AnalysisView
from analysis.results.document import Record
from analysis.study.text import fold

PARTS = {
    "estimate": "estimate",
    "interval": "lower",
    "lower": "lower",
    "upper": "upper",
    "sd": "sd",
    "chance": "p_greater",
}


def words_for(record: Record) -> list[str]:
    """How a page names a record, after its analysis and without its method."""
    at, own = record["at"], record["term"].split(":")
    levels = list(at.values()) if record["quantity"] == "conviction" else [at[name] for name in own if name in at]
    words = [record["quantity"], record["term"], *map(str, levels)]
    words += [word for level in record["versus"].values() for word in ("vs", level)]
    if record["quantity"] != "conviction":
        words += [word for name, level in at.items() if name not in own for word in ("given", name, level)]
    return words


def find_record(analyses: dict[str, AnalysisView], words: list[str]) -> Record:
    name, *words = words or [""]
    if name not in analyses:
        raise InputError(f"there is no analysis {name!r}. {suggest(name, analyses)}")
    analysis, method = analyses[name], analyses[name].headline
    if words[-2:-1] == ["by"]:
        *words, _, method = words
    records = analysis.by_method(method)
    if not records:
        raise InputError(f"analysis {name!r} has no estimates by {method!r}. {suggest(method, analysis.methods_used)}")
    alike = analysis.select(words[0], method=method) if words else []
    record = next((r for r in alike if list(map(fold, words_for(r))) == list(map(fold, words))), None)
    if record is None:
        choices = (" ".join(words_for(other)) for other in alike or records)
        raise InputError(f"analysis {name!r} has no {' '.join(words)!r}. {suggest(' '.join(words), choices)}")
    return record


def quote(analyses: dict[str, AnalysisView], part: str, words: list[str]) -> str:
    record = find_record(analyses, words)
    if record[PARTS[part]] is None:
        raise InputError(f"this estimate has no `{part}`. {record.get('note', 'Quote another part of it.')}")
    unit = "%" * (record["quantity"] in numbers.CHANCES)
    if part == "interval":
        return numbers.interval(record).text.replace(" to ", f"{unit} to ") + unit
    return f"{numbers.estimate(record, PARTS[part])}{unit}"
