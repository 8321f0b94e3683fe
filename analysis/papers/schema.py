"""The typed results of the side calculations. The bundled report publishes them as `side-calculations.json`."""

from typing import Any, Literal, NamedTuple

from analysis.results.schema.base import Shape
from analysis.results.schema.estimates import Contrast, Figures


class Averaged(NamedTuple):
    """A mean over repetitions, with the SD of one or with its standard error."""

    mean: float
    spread: float


class Separation(Shape):
    events: tuple[int, int]
    cases: tuple[int, int]
    prior_sd: float
    stopped_at: float
    diverged: Figures
    at_mode: Figures
    exact: Figures


class Rank(Shape):
    columns: int
    rank: int
    distance: float
    change_in_mean: float
    negligible: bool


class Norm(Shape):
    correlation: float
    prior_sd: tuple[float, float]
    r: tuple[float, float]
    eigenvalues: tuple[float, float]
    plain: tuple[float, float]
    scaled: tuple[float, float]


class Baselines(Contrast):
    every_level: float
    baseline: dict[str, float]


class Performance(Shape):
    exists: Averaged
    coverage: Averaged
    error: Averaged


class Recovery(Shape):
    cases: int
    rate: float
    contrasts: Literal["race", "strong"]
    count: int
    data_sets: int
    skeptical: Performance
    mle: Performance


class Claim(Shape):
    says: str
    section: str
    shown: bool


class LosAngeles(Shape):
    synthetic: bool = True
    paper: dict[str, Any]  # paper.yml
    settings: dict[str, Any]  # simulation.yml
    claims: list[Claim]
    significant: list[str]  # the names of the records that the paper would call so
    most_further_victims: float
    moved: dict[str, float]
    recovery: list[Recovery]
    separation: Separation
    rank: Rank
    norm: Norm
    baselines: list[Baselines]


class BinomialRoute(Shape):
    votes: list[int]
    after_convictions: list[float]
    after_all: list[float]
    marginals: list[list[list[float]]]
    largest_gap: float


class Resampled(Shape):
    runs: int
    more_likely: Averaged
    conviction: list[Averaged]
    limits: list[Averaged]


class Flowers(Shape):
    printed: dict[str, Any]  # notebook.yml
    binomial_route: BinomialRoute
    ties: float
    cells_holding_nine_tenths: int
    without_replacement: Resampled
    with_replacement: Resampled
    same_record: dict[str, float]


Side = LosAngeles | Flowers
