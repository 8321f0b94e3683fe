"""The comparisons that a study is about, and how firmly the posterior supports each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.design import Design
from analysis.estimates.quantities import RATIOS, Quantity, level_pairs, odds_ratios, rate_contrast
from analysis.estimates.regression import Fitted
from analysis.estimates.summaries import FIELDS, Z_95, Record, Summary

MOST_LEVELS_FOR_ALL_FINDINGS = 4
CLEAR = 0.995


@dataclass(frozen=True)
class Finding:
    """One level of a focus variable against another, or a rise in a focus number."""

    variable: str
    pair: tuple[int, int]

    def difference(self, design: Design) -> Quantity:
        return rate_contrast(design, "risk_difference", self.variable, self.pair)

    def ratio(self, design: Design) -> Quantity:
        return rate_contrast(design, "risk_ratio", self.variable, self.pair)

    def contrast(self, design: Design) -> Quantity:
        """What the challenges test: the odds ratio, or the risk ratio if interactions leave no single one."""
        if design.partners(self.variable):
            return self.ratio(design)
        return odds_ratios(design, self.variable, [self.pair])[0]


@dataclass(frozen=True)
class Headline:
    """An analysis's sampled results, looked up by quantity."""

    fitted: Fitted

    @cached_property
    def _by_identity(self) -> dict[object, Record]:
        sampled = (record for record in self.fitted.records if record["method"] == "sampled")
        return {_key(record["quantity"], record): record for record in sampled}

    def __getitem__(self, quantity: Quantity) -> Summary:
        record = self._by_identity[_key(quantity.kind, quantity.identity)]
        return Summary(**{name: record[name] for name in (*FIELDS, "mcse")})

    def findings(self) -> list[Finding]:
        """Each pair of categories comes with the higher adjusted rate first."""
        design, found = self.fitted.posterior.model.design, []
        for name in self.fitted.posterior.model.focus:
            predictor = design.predictors[name]
            every_pair = len(predictor.levels) <= MOST_LEVELS_FOR_ALL_FINDINGS
            for pair in level_pairs(predictor, every_pair):
                lower = (self[Finding(name, pair).difference(design)].estimate or 0) < 0
                found.append(
                    Finding(name, pair[::-1] if lower and every_pair and predictor.kind == "category" else pair)
                )
        return found

    def verdict(self, finding: Finding) -> str:
        """With clusters the odds ratio and the rates can differ in certainty, and then the weaker decides."""
        design = self.fitted.posterior.model.design
        chances = [self[quantity].p_greater or 0 for quantity in (finding.difference(design), finding.contrast(design))]
        certainty = max(min(chances), 1 - max(chances))
        return "clear" if certainty >= CLEAR else "modest" if certainty > 0.975 else "inconclusive"


def _key(kind: str, identity: Record) -> object:
    return kind, identity["term"], frozenset(identity["at"].items()), frozenset(identity["versus"].items())


@dataclass(frozen=True)
class Margin:
    """How far a ratio's interval stands clear of no effect, in standard deviations: negative if it does not."""

    value: float
    error: float

    @classmethod
    def of(cls, quantity: Quantity, summary: Summary, direction: float) -> "Margin":
        assert quantity.kind in RATIOS and summary.lower and summary.upper and summary.mcse
        sd = np.log(summary.upper / summary.lower) / (2 * Z_95) or 1e-12
        limit, name = (summary.lower, "lower") if direction > 0 else (summary.upper, "upper")
        return cls(float(direction * np.log(limit) / sd), float(summary.mcse[name] / limit / sd))


def direction_of(summary: Summary) -> float:
    return 1.0 if (summary.estimate or 1) >= 1 else -1.0


def both_ways(quantity: Quantity, kind: str, summary: Summary, reverse: Summary | None = None) -> list[Record]:
    """Records of a challenge to a contrast. Unless `reverse` is given, the answer is the same either way."""
    directions = [(quantity, summary)] + ([(quantity.reversed(), reverse or summary)] if quantity.versus else [])
    return [{"quantity": kind, "method": "sampled", **q.identity, **s.fields()} for q, s in directions]
