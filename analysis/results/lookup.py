"""Finding one analysis's records: by what they are about, or by the words with which a page names them.

ANALYSIS QUANTITY TERM [LEVEL ...] [vs LEVEL] [given VARIABLE LEVEL]... [by METHOD]
"""

from collections import defaultdict

from analysis.errors import InputError, suggest
from analysis.results.schema.document import Document
from analysis.results.schema.estimates import Contrast, Estimate, levels_of
from analysis.results.schema.kinds import Kind, Method
from analysis.study.text import fold

# Where no method is asked for, the first of these that has the quantity.
HEADLINES = (Method.GUARDED, Method.SAMPLED, Method.EXACT, Method.APPROXIMATE)


class Records:
    def __init__(self, results: Document, analysis: str):
        self._analysis = analysis
        self._lists: dict[tuple[Kind, Method], list[Estimate]] = defaultdict(list)
        self._by_key: dict[object, Estimate] = {}
        for record in results.estimates:
            if record.analysis == analysis:
                self._lists[record.quantity, record.method].append(record)
                self._by_key[record.key[1:]] = record

    def select(self, kind: Kind, term: str | None = None, method: Method | None = None) -> list[Estimate]:
        for one in [method] if method else HEADLINES:
            if found := [record for record in self._lists[kind, one] if term in (None, record.term)]:
                return found
        return []

    def get(self, kind: Kind, about: Contrast, method: Method | None = None) -> Estimate | None:
        keys = (
            (kind, one, about.term, levels_of(about.at), levels_of(about.versus))
            for one in [method] * bool(method) or HEADLINES
        )
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    def __getitem__(self, wanted: tuple[Kind, Contrast] | tuple[Kind, Contrast, Method]) -> Estimate:
        """As `get`, for a record that must be there."""
        if record := self.get(*wanted):
            return record
        raise KeyError(f"the {wanted[0]} of {wanted[1].term} in analysis {self._analysis}")

    def named(self, words: list[str]) -> Estimate:
        methods = list(HEADLINES)
        if words[-2:-1] == ["by"]:
            *words, _, method = words
            used = sorted({one for (_, one), records in self._lists.items() if records})
            if method not in used:
                raise InputError(f"analysis {self._analysis!r} has no estimates by {method!r}. {suggest(method, used)}")
            methods = [Method(method)]
        records = [record for one in methods for kind in Kind for record in self._lists[kind, one]]
        alike = [record for record in records if words and record.quantity == words[0]]
        for record in alike:
            if list(map(fold, words_for(record))) == list(map(fold, words)):
                return record
        choices = (" ".join(words_for(other)) for other in alike or records)
        raise InputError(f"analysis {self._analysis!r} has no {' '.join(words)!r}. {suggest(' '.join(words), choices)}")


def words_for(record: Estimate) -> list[str]:
    """How a page names a record, after its analysis and without its method."""
    at, own = record.at, record.term.split(":")
    if record.quantity is Kind.CONVICTION:
        return [record.quantity, record.term, *map(str, at.values())]
    words = [record.quantity, record.term, *(str(at[name]) for name in own if name in at)]
    words += [word for level in record.versus.values() for word in ("vs", level)]
    return words + [word for name, level in at.items() if name not in own for word in ("given", name, str(level))]
