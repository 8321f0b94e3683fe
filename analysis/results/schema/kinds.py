"""The kinds of quantity, and the one table of how each is scaled, summarised and printed."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal


class Kind(StrEnum):
    COEFFICIENT = auto()
    ODDS_RATIO = auto()
    PROBABILITY = auto()
    ADJUSTED_RATE = auto()
    RISK_DIFFERENCE = auto()
    RISK_RATIO = auto()
    # These two come only from formats 1 and 2.
    TYPICAL_RISK_DIFFERENCE = auto()
    TYPICAL_RISK_RATIO = auto()
    TIPPING_POINT = auto()
    E_VALUE = auto()
    RECODED_CASES = auto()
    MISSING_BOUNDS = auto()
    CLUSTER_SD = auto()
    CLUSTER_RATE = auto()
    CLUSTER_ODDS_RATIO = auto()
    PASSING_RATE = auto()
    STAGE_CONTRIBUTION = auto()
    STAGE_SHARE = auto()
    SHARE = auto()
    ABSOLUTE_DISPARITY = auto()
    COMPARATIVE_DISPARITY = auto()
    STANDARD_DEVIATIONS = auto()
    RATE_BY_HEAD = auto()
    VOTE_PROBABILITY = auto()
    MORE_LIKELY = auto()
    CONVICTION = auto()
    RANDOM_JURY = auto()

    @property
    def traits(self) -> "Traits":
        return TRAITS[self]

    @property
    def is_ratio(self) -> bool:
        return TRAITS[self].scale is Scale.LOG

    @property
    def is_chance(self) -> bool:
        return TRAITS[self].scale is Scale.LOGIT


class Scale(Enum):
    """On which a quantity is nearly normal."""

    LINEAR = auto()
    LOG = auto()
    LOGIT = auto()


@dataclass(frozen=True)
class Traits:
    scale: Scale
    no_effect: float | None
    unit: Literal["log odds", "ratio", "per cent", "points", "probability", "cases", "number"]
    estimate: Literal["mean", "median", "value"]


_RATIO = Traits(Scale.LOG, 1, "ratio", "median")
_CHANCE = Traits(Scale.LOGIT, None, "per cent", "mean")
_DIFFERENCE = Traits(Scale.LINEAR, 0, "points", "mean")

TRAITS = {
    Kind.COEFFICIENT: Traits(Scale.LINEAR, 0, "log odds", "mean"),
    Kind.ODDS_RATIO: _RATIO,
    Kind.PROBABILITY: _CHANCE,
    Kind.ADJUSTED_RATE: _CHANCE,
    Kind.RISK_DIFFERENCE: _DIFFERENCE,
    Kind.RISK_RATIO: _RATIO,
    Kind.TYPICAL_RISK_DIFFERENCE: _DIFFERENCE,
    Kind.TYPICAL_RISK_RATIO: _RATIO,
    Kind.TIPPING_POINT: Traits(Scale.LOG, None, "log odds", "value"),
    Kind.E_VALUE: Traits(Scale.LOG, None, "ratio", "value"),
    Kind.RECODED_CASES: Traits(Scale.LINEAR, None, "cases", "value"),
    Kind.MISSING_BOUNDS: Traits(Scale.LOG, None, "ratio", "value"),
    Kind.CLUSTER_SD: Traits(Scale.LOG, None, "log odds", "median"),
    Kind.CLUSTER_RATE: _CHANCE,
    Kind.CLUSTER_ODDS_RATIO: _RATIO,
    Kind.PASSING_RATE: _CHANCE,
    Kind.STAGE_CONTRIBUTION: _DIFFERENCE,
    Kind.STAGE_SHARE: Traits(Scale.LINEAR, None, "per cent", "mean"),
    Kind.SHARE: Traits(Scale.LINEAR, None, "per cent", "value"),
    Kind.ABSOLUTE_DISPARITY: Traits(Scale.LINEAR, 0, "points", "value"),
    Kind.COMPARATIVE_DISPARITY: Traits(Scale.LINEAR, 0, "per cent", "value"),
    Kind.STANDARD_DEVIATIONS: Traits(Scale.LINEAR, 0, "number", "value"),
    Kind.RATE_BY_HEAD: Traits(Scale.LINEAR, None, "number", "value"),
    Kind.VOTE_PROBABILITY: _CHANCE,
    Kind.MORE_LIKELY: Traits(Scale.LINEAR, None, "probability", "value"),
    Kind.CONVICTION: _CHANCE,
    Kind.RANDOM_JURY: _CHANCE,
}


class Method(StrEnum):
    MLE = auto()
    APPROXIMATE = auto()
    GRID = auto()
    SAMPLED = auto()
    GUARDED = auto()
    EXACT = auto()


class FitKind(StrEnum):
    SAMPLED = auto()
    JACKKNIFE = auto()


class OutcomeKind(StrEnum):
    YES_NO = auto()
    AMOUNT = auto()
