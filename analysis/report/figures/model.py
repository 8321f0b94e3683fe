"""What a figure shows. The exhibits fill these in, and `draw` turns them into pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from analysis.report.tables.model import Origin, printable
from analysis.results.schema.estimates import Figures


@dataclass
class Figure:
    name: str
    caption: str
    alt: str
    x_label: str
    y_label: str = ""
    simulated: bool = False
    origin: Origin = field(default_factory=Origin)

    def texts(self) -> Iterator[str]:
        yield from (self.caption, self.x_label, self.y_label, self.origin.line)


class Scale(Enum):
    RATIO = auto()
    POINTS = auto()
    RATE = auto()


@dataclass(frozen=True)
class Line:
    """Without a span, it heads those after it."""

    label: str
    span: tuple[float, float, float] | None = None  # the lower limit, estimate and upper limit
    strong: bool = False
    value: str = ""  # printed beside it


@dataclass
class Forest(Figure):
    """Estimates with their intervals, one to a line."""

    scale: Scale = Scale.RATIO
    lines: list[Line] = field(default_factory=list)

    def heading(self, label: str) -> None:
        self.lines.append(Line(printable(label)))

    def line(self, label: str, figures: Figures, strong: bool = False) -> None:
        self.lines.append(Line(printable(label), figures.span, strong))

    def texts(self) -> Iterator[str]:
        yield from super().texts()
        yield from (line.label for line in self.lines)

    def __bool__(self) -> bool:
        return bool(self.lines)


@dataclass
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    lower: Sequence[float] = ()
    upper: Sequence[float] = ()


@dataclass
class Panel:
    title: str
    series: list[Series] = field(default_factory=list)
    marks: list[tuple[str, float]] = field(default_factory=list)

    def curve(self, label: str, *arrays: Sequence[float]) -> None:
        self.series.append(Series(printable(label), *map(list, arrays)))

    def band(self, label: str, x: Sequence[float], figures: Sequence[Figures]) -> None:
        """A curve of estimates, with their intervals."""
        lower, estimates, upper = zip(*(one.span for one in figures), strict=True)
        self.curve(label, x, estimates, lower, upper)

    def mark(self, label: str, x: float) -> None:
        self.marks.append((label, x))


@dataclass
class Curves(Figure):
    log_x: bool = False
    log_y: bool = False
    density: bool = False  # the height has no scale worth printing
    panels: list[Panel] = field(default_factory=list)

    def panel(self, title: str = "") -> Panel:
        self.panels.append(Panel(printable(title)))
        return self.panels[-1]

    def texts(self) -> Iterator[str]:
        yield from super().texts()
        for panel in self.panels:
            yield from (panel.title, *(series.label for series in panel.series))

    def __bool__(self) -> bool:
        return bool(self.panels)


@dataclass
class Contours(Figure):
    """Mass on an even grid over the unit square, indexed [x][y]."""

    mass: Sequence[Sequence[float]] = ()


@dataclass(frozen=True)
class Point:
    size: float
    excess: float
    label: str  # only if it stands out


@dataclass(frozen=True)
class Funnel:
    title: str
    reach: float  # of the limits, at a size of 1
    points: list[Point]


@dataclass
class Funnels(Figure):
    panels: list[Funnel] = field(default_factory=list)

    def texts(self) -> Iterator[str]:
        yield from super().texts()
        for panel in self.panels:
            yield from (panel.title, *(point.label for point in panel.points))

    def __bool__(self) -> bool:
        return bool(self.panels)
