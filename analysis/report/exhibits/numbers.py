"""Numbers as the report prints them: no digit that the Monte Carlo error does not support.

The last digit printed is worth at least one Monte Carlo standard error. A ratio or a probability that
would round to 0, 1 or infinity is printed as a bound instead.
"""

import math
from collections.abc import Iterable

from analysis.report.tables.model import NONE, Cell
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import Kind
from analysis.results.schema.naming import Noun
from analysis.results.schema.regression import CellCounts

_MISSING = Cell(NONE)
_LARGEST_RATIO, _SMALLEST_RATIO = 1e6, 1e-6


def decimals_for(value: float, digits: int) -> int:
    """The decimals that show this many significant digits, after rounding."""
    return digits - 1 - int(f"{abs(value):.{digits - 1}e}".partition("e")[2]) if value else digits - 1


def supported(decimals: int, error: float) -> int:
    return min(decimals, math.floor(-math.log10(error))) if error > 0 else decimals


def fixed(value: float | None, decimals: int = 2, prefix: str = "", error: float = 0.0) -> Cell:
    if value is None:
        return _MISSING
    decimals = supported(decimals, error)
    text = prefix + f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"
    return Cell(text.replace("-", "−"), (text.replace(",", ""),))


def count(value: float | None) -> Cell:
    return fixed(value, 0)


def tally(part: int, whole: int) -> Cell:
    return Cell(f"{part:,} of {whole:,}", (str(part), str(whole)), (" (count)", " (out of)"))


def precise(value: float | None, sd: float | None) -> Cell:
    """A descriptive figure, to no more decimals than it has, or than show three digits of its SD."""
    return exactly(value and round(value, max(0, decimals_for(sd or 1, 3))))


def exactly(value: float | None) -> Cell:
    """A setting such as a prior SD, without trailing zeros."""
    if value is None:
        return _MISSING
    commas = "," if abs(value) >= 10_000 else ""  # so that a year has none
    digits = f"{value + 0.0:{commas}.{max(0, decimals_for(value, 7))}f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return Cell(digits.replace("-", "−"), (digits.replace(",", ""),))


def ratio(value: float | None, error: float = 0.0, digits: int = 3, spread: float = 0.0) -> Cell:
    if value is None:
        return _MISSING
    if value > _LARGEST_RATIO:
        return fixed(_LARGEST_RATIO, 0, ">")
    if value < _SMALLEST_RATIO:
        return fixed(_SMALLEST_RATIO, 6, "<")
    wanted = decimals_for(value, digits if value >= 0.1 else min(digits, 2))
    if spread > 0:
        # A ratio that is precisely near 1 needs the decimals that tell it from 1.
        wanted = max(wanted, min(9, decimals_for(spread, 1)))
    return fixed(value, max(supported(wanted, error), decimals_for(value, 1)))


def share(value: float | None, scale: int = 100, decimals: int = 1, error: float = 0.0, observed: bool = False) -> Cell:
    """A probability, in per cent by default. Only an `observed` share can be none or all."""
    if value is None:
        return _MISSING
    decimals = max(supported(decimals, error * scale), 1 if scale == 1 else 0)
    unit, scaled = 10.0**-decimals, value * scale
    if observed and value in (0, 1):
        return fixed(scaled, decimals)
    if round(scaled, decimals) <= 0:
        return fixed(unit, decimals, "<")
    return fixed(scale - unit, decimals, ">") if round(scaled, decimals) >= scale else fixed(scaled, decimals)


def observed(events: float, cases: float) -> Cell:
    return share(events / cases, observed=True) if cases else _MISSING


def rough_share(value: float, error: float) -> Cell:
    """In whole per cent, or in tens of them where the error is more than one."""
    return fixed(100 * value, -1) if error > 0.01 and value >= 0.1 else share(value, decimals=0, observed=True)


def exact_interval(cell: CellCounts) -> Cell:
    return span(*(share(limit, observed=True) for limit in cell.exact)) if cell.exact else _MISSING


def p_value(value: float | None, least: float = 0.001) -> Cell:
    """An adjusted p-value may rest on a share of draws, so by default it stops at one in a thousand."""
    return ratio(value, digits=2) if value is None or value >= least else fixed(least, decimals_for(least, 1), "<")


def p_equals(value: float, least: float = 0.001) -> str:
    text = p_value(value, least).text
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def estimate(figures: Figures | None, field: str = "estimate", scale: int = 100) -> Cell:
    """One figure. Rates and their differences are in per cent, unless `scale` is 1."""
    if figures is None or (value := getattr(figures, field)) is None:
        return _MISSING
    kind, unit, error = figures.quantity, figures.quantity.traits.unit, figures.error_of(field)
    if field == "p_greater" or unit == "probability":
        return share(value, 1, 3, error)
    if kind is Kind.MISSING_BOUNDS:
        return ratio(value, error) if value else fixed(0, 0)
    if kind is Kind.STANDARD_DEVIATIONS:
        return fixed(value, 1)
    if kind is Kind.RATE_BY_HEAD or (kind.is_ratio and not value):
        return ratio(value) if value else fixed(0, 0)
    if kind is Kind.SHARE:
        return share(value, observed=True)
    if kind is Kind.STAGE_SHARE:
        return rough_percent(figures, field)
    if kind.is_ratio:
        spread = value - 1 if kind is Kind.E_VALUE else ((figures.upper or 0) - (figures.lower or 0)) / 4
        return ratio(value, error, spread=spread)
    if unit == "cases":
        return count(value)
    scale = 1 if unit == "log odds" else scale
    # At least the decimals that show the SD's first digit, so that a precise estimate stays precise.
    decimals = 2 if unit == "log odds" else 3 if scale == 1 else 1
    decimals = max(decimals, min(9, decimals_for((figures.sd or 1) * scale, 1)))
    return (
        share(value, scale, decimals, error) if kind.is_chance else fixed(value * scale, decimals, error=error * scale)
    )


def rough_percent(figures: Figures, field: str = "estimate") -> Cell:
    return fixed(100 * getattr(figures, field), 0, error=100 * figures.error_of(field))


def expected(value: float) -> Cell:
    """A count that need not be whole, to at least two digits."""
    return fixed(value, min(3, max(0, decimals_for(value, 2))))


def span(low: Cell, high: Cell) -> Cell:
    if not low.numbers and not high.numbers:
        return _MISSING
    text = f"{low} to {high}" if high.numbers else f"{low} or more"
    return Cell(text, (*(low.numbers or [NONE]), *(high.numbers or [NONE])), (" (lower)", " (upper)"))


def _limit(figures: Figures, field: str, cell: Cell) -> Cell:
    """A limit that stands clear of no effect, but rounds to it, is marked with the side that it lies on."""
    none = figures.quantity.traits.no_effect
    if none is None or not cell.numbers or cell.text[0] in "<>" or float(cell.numbers[0]) != none:
        return cell
    gap = getattr(figures, field) - none
    if abs(gap) <= 2 * figures.error_of(field):
        return cell
    text = (">" if gap > 0 else "<") + cell.text
    return Cell(text, (text,))


def interval(figures: Figures | None) -> Cell:
    """Both limits to one precision: that of the rougher, in decimals or, for a ratio, in significant digits."""
    if figures is None or not figures.lower or figures.upper is None or figures.quantity is Kind.RATE_BY_HEAD:
        return span(estimate(figures, "lower"), estimate(figures, "upper"))
    limits = {"lower": figures.lower, "upper": figures.upper}
    scale = 100 if figures.quantity.traits.unit in ("per cent", "points") else 1
    first_digit = {name: decimals_for(value, 1) for name, value in limits.items()}
    if not (by_digits := figures.quantity.is_ratio and figures.upper >= 2 * figures.lower):
        first_digit = dict.fromkeys(limits, 0)
    cells = {name: estimate(figures, name) for name in limits}
    digits = min((cell.decimals or 0) - first_digit[name] for name, cell in cells.items())
    digits = max(digits, 1) if by_digits else digits  # one digit alone would print 0.14 as 0.1
    # An error of this size allows just that many digits.
    errors = {name: max(figures.error_of(name), 0.5 * 10.0 ** -(digits + first_digit[name]) / scale) for name in limits}
    rough = figures.model_copy(update={"error": errors})
    return span(*(_limit(figures, name, estimate(rough, name)) for name in limits))


def stacked(figures: Figures | None) -> Cell:
    """The estimate, with its interval on a second line."""
    top = estimate(figures)
    return top.over(interval(figures)) if top.numbers else top


def chance(figures: Figures | None) -> Cell:
    return estimate(figures, "p_greater")


def odds_range(log_sd: float) -> str:
    """What a normal prior on a log odds ratio is 95% sure of."""
    reach = math.exp(min(1.959964 * log_sd, 700))
    if reach > _LARGEST_RATIO:
        return "almost any value"
    limit = (
        ratio(reach, digits=2) if reach >= 1.5 else fixed(reach, min(8, decimals_for(reach - 1, 1 + (reach > 1.095))))
    )
    limit = count(reach) if 100 <= reach < 1_000 else limit
    return f"1/{limit} to {limit}"


def roughly(value: float) -> Cell:
    """An E-value that is read aloud. It is rounded down, so that no finding sounds sturdier than it is."""
    decimals = max(0, decimals_for(value, 1 if 3 <= value < 10 else 2), decimals_for(max(value - 1, 1e-3), 1))
    return fixed(math.floor(round(value * 10**decimals, 9)) / 10**decimals, decimals)


def plural(number: int, noun: str | Noun, many: str | None = None) -> str:
    one, many = (noun.one, noun.many) if isinstance(noun, Noun) else (noun, many or f"{noun}s")
    return f"{number:,} {one if number == 1 else many}"


def listing(items: Iterable[object], last: str = "and") -> str:
    words = [str(item) for item in items]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
