"""What a figure shows. The exhibits fill these in, and `draw` turns them into SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from analysis.results.schema.estimates import Figures
from analysis.tables.model import printable


@dataclass
class Figure:
    name: str
    caption: str
    alt: str
    x_label: str
    y_label: str = ""
    simulated: bool = False

    def texts(self) -> Iterator[str]:
        yield from (self.caption, self.x_label, self.y_label)


@dataclass
class Forest(Figure):
    """Estimates with their intervals, one to a line. A line with no estimate heads those after it."""

    ratio: bool = True
    lines: list[tuple[str, tuple[float, ...] | None, bool]] = field(default_factory=list)

    def heading(self, label: str) -> None:
        self.lines.append((printable(label), None, False))

    def line(self, label: str, figures: Figures, strong: bool = False) -> None:
        values = tuple(value * (1 if self.ratio else 100) for value in figures.span)
        self.lines.append((printable(label), values, strong))

    def texts(self) -> Iterator[str]:
        yield from super().texts()
        yield from (label for label, _, _ in self.lines)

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
