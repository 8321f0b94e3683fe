"""The `data` section of a study file: which files, which new columns, and which rows."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, Tag, model_validator

from analysis.study.conditions import Item, Items, MissingCodes
from analysis.study.sections import Section, SomeValues, Text, broken_rule, by_form, key, one_or_more

Tests = Annotated[dict[str, Items], Field(min_length=1)]
TwoColumns = Annotated[list[Text], Field(min_length=2, max_length=2)]
DateOrder = Literal["dmy", "mdy", "ymd"]
SerialDates = Literal["excel", "excel-1904", "sas", "stata", "r"]
DerivationKind = Literal["year", "log", "days", "years", "combine", "any", "all", "first"]


class Join(Section):
    file: Text = key("The file to join. Its key must not repeat.")
    left: Text = key("The key column among the cases.")
    right: Text = key("The key column in this file.")
    sheet: Text | None = key("The sheet, if the file is a workbook.", None)


class Rule(Section):
    when: Tests | None = key("Column to the values that it must have for this rule to apply.", None)
    value: Text | None = key("The value that the rule gives.", None)
    column: Text | None = key("The column whose value the rule gives, if it has one.", None)

    @model_validator(mode="after")
    def _gives_one_thing(self) -> Self:
        if (self.value is None) == (self.column is None):
            raise broken_rule("a rule gives either a `value` or a `column`. Write one of them.")
        return self

    @property
    def catches_all(self) -> bool:
        return not self.when and not self.column


def _base(written: object) -> object:
    return math.e if written == "e" else written


Base = Annotated[float, Field(gt=1), BeforeValidator(_base, float | Literal["e"])]


class Derivation(Section):
    year: Text | None = key("The year of this column's date.", None)
    log: Text | None = key("The logarithm of this column.", None)
    base: Base = key("The base of the logarithm.", 2.0)
    days: TwoColumns | None = key("The days from the first column's date to the second's.", None)
    years: TwoColumns | None = key("The whole years from the first column's date to the second's.", None)
    combine: list[Text] | None = key("One value for each combination of these columns.", None, min_length=2)
    any: Tests | None = key("Yes if any of these columns has the values listed.", None)
    all: Tests | None = key("Yes if all of these columns have the values listed.", None)
    first: list[Rule] | None = key("The value of the first rule that applies.", None, min_length=1)
    blanks: Literal["none", "unknown"] | None = key("What an empty cell means to the tests of this column.", None)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if len(set(self.given()) - {"base", "blanks"}) != 1:
            raise broken_rule("give just one of `year`, `log`, `days`, `years`, `combine`, `any`, `all` and `first`.")
        if "base" in self.given() and not self.log:
            raise broken_rule("`base` belongs with `log`. Remove it.")
        if self.blanks and self.operands:
            raise broken_rule("`blanks` belongs with `any`, `all` or `first`. Remove it.")
        if any(rule.catches_all for rule in (self.first or [])[:-1]):
            raise broken_rule("a rule with a `value` and no `when` always applies, so it must come last.")
        return self

    @property
    def kind(self) -> DerivationKind:
        return self.given()[0]  # type: ignore[return-value]

    @property
    def operands(self) -> list[str]:
        """The columns that it computes with, as against those that it tests."""
        return [name for name in (self.year, self.log) if name] or self.days or self.years or self.combine or []

    def mentions(self) -> Iterator[tuple[str, Sequence[Item]]]:
        """Each column that it reads, with the values that it names there."""
        yield from ((column, []) for column in self.operands)
        for tests in (self.any, self.all, *(rule.when for rule in self.first or [])):
            yield from (tests or {}).items()
        yield from ((rule.column, []) for rule in self.first or [] if rule.column)


class Extreme(Section):
    highest: Text | None = key("Take the row with the highest number, or latest date, in this column.", None)
    lowest: Text | None = key("Take the row with the lowest number, or earliest date, in this column.", None)

    @model_validator(mode="after")
    def _is_one_end(self) -> Self:
        if len(self.given()) != 1:
            raise broken_rule("give either `highest` or `lowest`. To break ties, list several rules.")
        return self

    @property
    def column(self) -> str:
        return self.highest or self.lowest or ""


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise broken_rule(f"there is no encoding {name[:60]!r}. Common ones are utf-8, cp1252 and mac-roman.") from None
    return name


Encoding = Annotated[Text, AfterValidator(_known_encoding)]
_Choice = Annotated[
    Annotated[Literal["first", "last", "all"], Tag("<text>")] | Annotated[Extreme, Tag("<keys>")],
    by_form("first, last, all, {highest: column} or {lowest: column}"),
]
Choices = Annotated[list[_Choice], BeforeValidator(one_or_more, _Choice | list[_Choice])]
Files = Annotated[
    Annotated[Text, Tag("<text>")] | Annotated[list[Text], Field(min_length=1), Tag("<list>")],
    by_form("a file's name, or a list of them"),
]


class Data(Section):
    file: Files | None = key("The case file, relative to the study file, or several to stack.", None)
    sheet: Text | None = key("The sheet, if the file is a workbook.", None)
    count: Text | None = key("The column that says how many cases each row stands for.", None)
    join: list[Join] = key("Left joins, many to one, in order.", [])
    keep: dict[str, Items] = key("Column to the values that a case must have.", {})
    missing: MissingCodes = key("More codes for a missing value, in any column.", [])
    missing_in: dict[str, MissingCodes] = key("Column to more codes for a missing value, in that column alone.", {})
    as_is: dict[str, MissingCodes] = key("Column to values that look like codes or totals, but are real.", {})
    decimal: Literal["point", "comma"] | None = key("The decimal mark, where a file leaves it open.", None)
    dates: DateOrder | None = key("The order of day, month and year, where a column leaves it open.", None)
    serial_dates: SerialDates | None = key("The program whose count of days a date such as 43500 is.", None)
    encoding: Encoding | None = key("The encoding of text, SAS and SPSS files.", None)
    derive: dict[str, Derivation] = key("New columns, in order, each with how it is made.", {})
    id: SomeValues | None = key("The columns that identify a case.", None)
    id_case: Literal["matters", "ignored"] | None = key("Whether capitals tell two identifiers apart.", None)
    take: Choices = key("Which row stands for a case whose `id` repeats. Later rules break ties.", [])

    @property
    def files(self) -> list[str]:
        return one_or_more(self.file) if self.file else []
