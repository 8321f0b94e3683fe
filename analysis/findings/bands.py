"""A number cut into a few bands, in which the outcome can follow any shape."""

from dataclasses import dataclass

from analysis.inference.likelihood import Array
from analysis.model import weighted
from analysis.model.encoders import Category, Number
from analysis.model.model import Model

_MOST = 5


@dataclass(frozen=True)
class Bands:
    """They have about equal cases."""

    index: Array  # of each row
    cuts: list[float]  # where each after the first begins, in the number's own units

    @classmethod
    def of(cls, model: Model, number: Number) -> "Bands":
        values = model.values[number.variable]
        index, own = weighted.bands(values, model.trials, _MOST), number.in_own_units(values).round(9)
        return cls(
            index, [weighted.roundest(own[index == n].max(), own[index == n + 1].min()) for n in range(index.max())]
        )

    @property
    def ends(self) -> list[tuple[float | None, float | None]]:
        return list(zip([None, *self.cuts], [*self.cuts, None], strict=True))


def numbered(name: str, index: Array) -> Category:
    """A category whose levels are known only by their place."""
    return Category(name, tuple(map(str, range(index.max() + 1))))
