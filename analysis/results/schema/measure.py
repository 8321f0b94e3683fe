"""The units in which an outcome's figures are printed."""

from analysis.results.schema.base import Shape
from analysis.results.schema.kinds import OutcomeKind


class Measure(Shape):
    """How an outcome's means, and the gaps between them, are printed."""

    kind: OutcomeKind
    """What sort of outcome it is."""
    factor: int
    """What a stored mean or gap is multiplied by."""
    gap_units: str
    """What a gap is counted in."""


RATE = Measure(kind=OutcomeKind.YES_NO, factor=100, gap_units="points")
