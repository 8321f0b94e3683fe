"""Results as the templates see them: look-ups, labels, and the names of exhibits."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from analysis.prose.numbers import exactly
from analysis.results.document import Record, Results, key_of

MOST_LEVELS_LISTED_IN_PAIRS = 4
_EXPONENTIATED = {"estimate": "median", "lower": "lower", "upper": "upper"}


def slugs(names: Iterable[str]) -> dict[str, str]:
    """A distinct name for each, safe in a file name or an anchor."""
    found: dict[str, str] = {}
    for name in names:
        slug = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "unnamed"
        while slug in found.values():
            slug += "_2"
        found[name] = slug
    return found


class AnalysisView:
    """An analysis's counts and details as attributes, with its records."""

    def __init__(self, results: Results, name: str, slug: str):
        self.name, self.slug, self._results = name, slug, results
        self._details = results.document["analyses"][name] | results.document["details"][name]
        self._slugs = slugs(self._details.get("variables", ()))
        self._records: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in results.document["estimates"]:
            if record["analysis"] == name:
                self._records[record["quantity"], record["method"]].append(record)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._details:
            raise AttributeError(name)
        return self._details[name]

    @property
    def called(self) -> str:
        return f"“{self.label}”"

    @property
    def headline(self) -> str:
        return "exact" if self._results.document["kind"] == "juries" else "sampled"

    def exhibit(self, what: str, *variables: str) -> str:
        return "-".join([self.slug, what, *(self._slugs[name] for name in variables)])

    def select(self, quantity: str, term: str | None = None, method: str | None = None) -> list[Record]:
        records = self._records[quantity, method or self.headline]
        return [record for record in records if term is None or record["term"] == term]

    def by_method(self, method: str) -> list[Record]:
        return [record for (_, used), records in self._records.items() if used == method for record in records]

    @property
    def methods_used(self) -> list[str]:
        return sorted({method for (_, method), records in self._records.items() if records})

    def get(self, quantity: str, term: str, at: Any = (), versus: Any = (), method: str | None = None) -> Record | None:
        wanted = {"analysis": self.name, "quantity": quantity, "term": term, "at": dict(at), "versus": dict(versus)}
        return self._results.by_key.get(key_of(wanted | {"method": method or self.headline}))

    def like(self, other: Record, quantity: str | None = None, method: str | None = None) -> Record | None:
        """The record about the same contrast as `other`, for another quantity or by another method."""
        return self.get(quantity or other["quantity"], other["term"], other["at"], other["versus"], method)

    def one_way(self, quantity: str, term: str | None = None) -> list[Record]:
        """One direction of each contrast. With many levels, only those against the held level."""
        records = self.select(quantity, term)
        forward = [record for record in records if not record["versus"]] + [r for r in records if r["versus"]][::2]
        chosen = []
        for record in sorted(forward, key=lambda record: list(self.variables).index(record["term"])):
            name, variable = record["term"], self.variables[record["term"]]
            if (
                len(variable.get("levels", ())) <= MOST_LEVELS_LISTED_IN_PAIRS
                or record["versus"][name] == variable["held"]
            ):
                chosen.append(record)
            elif record["at"][name] == variable["held"]:
                chosen.append(
                    self.get(quantity, name, record["at"] | record["versus"], {name: variable["held"]}) or record
                )
        return chosen

    def about(self, contrast: Record) -> list[Record]:
        """The odds ratios of the same two levels as `contrast`: one, or one for each level of its partners."""
        term = contrast["term"]
        return [
            record
            for record in self.select("odds_ratio", term)
            if record["versus"] == contrast["versus"] and record["at"].get(term) == contrast["at"].get(term)
        ]

    @staticmethod
    def exponentiated(coefficient: Record) -> Record:
        """A coefficient's median and limits as odds."""
        odds = {name: math.exp(coefficient[source]) for name, source in _EXPONENTIATED.items()}
        return {
            "quantity": "odds_ratio",
            **odds,
            "mcse": {name: odds[name] * coefficient["mcse"][source] for name, source in _EXPONENTIATED.items()},
        }

    def rates(self, finding: Record) -> list[Record | None]:
        term = finding["term"]
        sides = (finding["at"], finding["versus"]) if finding["versus"] else ({term: "raised"}, {term: "observed"})
        return [self.get("adjusted_rate", term, side) for side in sides]

    def label_of(self, term: str) -> str:
        return (
            "Intercept"
            if term == "intercept"
            else " × ".join(self.variables[name]["label"] for name in term.split(":"))
        )

    def partners(self, name: str) -> list[str]:
        return [
            other for term in self.terms if name in term["variables"] for other in term["variables"] if other != name
        ]

    def conditions(self, record: Record) -> dict[str, object]:
        """Where a contrast holds: its partners' levels and, for an odds ratio, their centres if they are numbers."""
        found: dict[str, object] = {name: level for name, level in record["at"].items() if name != record["term"]}
        for name in self.partners(record["term"]) if record.get("quantity") == "odds_ratio" else ():
            if "center" in self.variables[name]:
                found[name] = exactly(self.variables[name]["center"])
        return found

    def cell(self, at: dict[str, str]) -> Record | None:
        """The cases and events at these levels of a term's variables."""
        cells = (cell for term in self.terms if set(term["variables"]) == at.keys() for cell in term["cells"])
        return next((cell for cell in cells if cell["at"] == at), None)

    def noted(self, *kinds: str) -> list[Record]:
        return [note for note in self.notes if note["kind"] in kinds]

    def largest_gap(self, method: str) -> float | None:
        """The furthest that a method's estimates and limits lie from the sampler's, in posterior SDs."""
        gaps = []
        for quantity in ("coefficient", "odds_ratio", "risk_difference"):
            scale = math.log if quantity == "odds_ratio" else float
            for other in self.select(quantity, method=method):
                ours = self.like(other)
                if ours and other["estimate"] is not None and ours["upper"] > ours["lower"]:
                    sd = (scale(ours["upper"]) - scale(ours["lower"])) / 3.92
                    gaps += [
                        abs(scale(other[name]) - scale(ours[name])) / sd for name in ("estimate", "lower", "upper")
                    ]
        return max(gaps, default=None)


def analyses_of(results: Results) -> dict[str, AnalysisView]:
    return {name: AnalysisView(results, name, slug) for name, slug in slugs(results.document["analyses"]).items()}


def density_curves(density: Record) -> tuple[list[float], list[float], list[float]]:
    """Odds ratios, with the posterior's and the prior's density of their logarithm."""
    heights, low, high, sd = density["heights"], density["from"], density["to"], density["prior_sd"]
    step = (high - low) / len(heights)
    # The view reaches no effect and shows some of the prior's fall, while the posterior stays visible.
    reach = min(2.2 * sd, 2.5 * (high - low))
    start, end = min(low, -reach), max(high, reach)
    margin = [(index + 1) / 20 for index in range(20)]
    x = [low + (start - low) * part for part in margin[::-1]]
    x += [low + step * (index + 0.5) for index in range(len(heights))] + [high + (end - high) * part for part in margin]
    padded = [0.0] * 21 + heights + [0.0] * 21
    smoothed = [
        (a + 2 * b + c) / 4 * (20 <= i < 20 + len(heights))
        for i, (a, b, c) in enumerate(zip(padded, padded[1:], padded[2:], strict=False))
    ]
    prior = [math.exp(-((value / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi)) for value in x]
    return [math.exp(max(-30, min(30, value))) for value in x], smoothed, prior


def unit_grid(points: int) -> list[float]:
    return [index / (points - 1) for index in range(points)]
