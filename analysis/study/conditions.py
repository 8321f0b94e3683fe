"""The one grammar for naming a column's values: a value, a range, `not` or `blank`."""

import datetime
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, Tag, WithJsonSchema, model_validator

from analysis.study.sections import SCALAR, Section, Text, broken_rule, by_form, key, one_or_more

_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]00:00:00)?", re.ASCII)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_COMPARISON = re.compile(r"(>=|<=|[<>≥≤])\s*(-?[\d.][\d.,-]*)")
_KEY_OF_SIGN = {">": "above", ">=": "from", "≥": "from", "<": "below", "<=": "to", "≤": "to"}


def range_advice(text: str) -> str:
    """If the text is a comparison such as `> 20000`, how to write it."""
    found = _COMPARISON.match(text)
    if not found:
        return ""
    bound = found[2].rstrip(",.")
    return f"To compare, write {{{_KEY_OF_SIGN[found[1]]}: {bound.replace(',', '')}}} in place of {found[1]} {bound}."


def position(bound: str) -> float:
    """A bound as a number. A date is its ordinal day."""
    return datetime.date.fromisoformat(bound).toordinal() if _DATE.fullmatch(bound) else float(bound)


def _checked_bound(bound: str) -> str:
    if _NUMBER.fullmatch(bound):
        return bound
    try:
        return datetime.date.fromisoformat(date[1] if (date := _DATE.fullmatch(bound)) else "").isoformat()
    except ValueError:
        raise broken_rule(
            f"{bound[:60]!r} is neither a number in digits alone, such as 20000 or 0.5, nor a date such as 2020-01-31."
        ) from None


Bound = Annotated[str, AfterValidator(_checked_bound), WithJsonSchema(SCALAR)]


class Test(Section):
    """A range of numbers or dates, or the empty cell."""

    from_: Bound | None = key("This number or date, or more.", None, alias="from")
    above: Bound | None = key("More than this number or date.", None)
    to: Bound | None = key("This number or date, or less.", None)
    below: Bound | None = key("Less than this number or date.", None)
    blank: bool | None = key("`true`: an empty cell, which is then a value and not missing.", None)

    @property
    def bounds(self) -> list[str]:
        return [bound for bound in (self.from_, self.above, self.to, self.below) if bound]

    @property
    def of_dates(self) -> bool:
        return any(map(_DATE.fullmatch, self.bounds))

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        given = self.given()
        if not given:
            raise broken_rule("a condition needs one of `from`, `above`, `to`, `below`, `not` and `blank`.")
        if len(given) > max(len(self.bounds), 1):
            raise broken_rule(f"`{given[0]}` and `{given[-1]}` are two conditions. List them apart, to match either.")
        if self.blank is False:
            raise broken_rule("for the cells that are not empty, write {not: {blank: true}}.")
        if (self.from_ and self.above) or (self.to and self.below):
            raise broken_rule("a range has one lower end, `from` or `above`, and one upper end, `to` or `below`.")
        if self.of_dates and not all(map(_DATE.fullmatch, self.bounds)):
            raise broken_rule("one end of this range is a date and the other is a number. Write both alike.")
        if len(self.bounds) == 2:
            low, high = map(position, self.bounds)
            if low > high or (low == high and (self.above or self.below)):
                raise broken_rule(f"nothing lies between {self.bounds[0]} and {self.bounds[1]}. Check the two ends.")
        return self


_BY_FORM = by_form("a value, or a condition such as {above: 0}")
_Excluded = Annotated[Annotated[Text, Tag("<text>")] | Annotated[Test, Tag("<keys>")], _BY_FORM]
_Exclusions = Annotated[list[_Excluded], Field(min_length=1), BeforeValidator(one_or_more, _Excluded | list[_Excluded])]


class Condition(Test):
    """A range of numbers or dates, every other value, or the empty cell."""

    not_: _Exclusions | None = key("Every known value but these.", None, alias="not")


_Item = Annotated[Annotated[Text, Tag("<text>")] | Annotated[Condition, Tag("<keys>")], _BY_FORM]
Items = Annotated[list[_Item], Field(min_length=1), BeforeValidator(one_or_more, _Item | list[_Item])]
Item = str | Test


def excluded_by(item: Item) -> list[Item]:
    return list(item.not_ or []) if isinstance(item, Condition) else []


def leaves(items: Iterable[Item]) -> Iterator[Item]:
    """Each value, range and blank that is mentioned, under `not` or otherwise."""
    for item in items:
        yield from excluded_by(item) or [item]


def ranges(items: Iterable[Item]) -> list[Test]:
    return [leaf for leaf in leaves(items) if isinstance(leaf, Test) and leaf.bounds]


def mentions_blank(items: Iterable[Item]) -> bool:
    return any(isinstance(leaf, Test) and leaf.blank for leaf in leaves(items))


def named_values(items: Iterable[Item]) -> list[str]:
    """What these items declare to be values, even if they would otherwise be missing codes."""
    items = list(items)
    return [item for item in items if isinstance(item, str)] + [""] * mentions_blank(items)


def _missing_codes(value: Any) -> list[Any]:
    codes = ["" if code == {"blank": "true"} else code for code in one_or_more(value)]
    if any(isinstance(code, dict) for code in codes):
        raise broken_rule("`missing` lists values, or {blank: true}. To leave out a range of values, use `keep`.")
    return codes


_CODE = {"anyOf": [SCALAR, {"const": {"blank": True}}]}
MissingCodes = Annotated[
    list[str], BeforeValidator(_missing_codes), WithJsonSchema({"anyOf": [_CODE, {"type": "array", "items": _CODE}]})
]
