"""The keys of a study file. The JSON Schema for editors is made from these models."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, Tag, WithJsonSchema, model_validator

from analysis.study.conditions import Item, Items, MissingCodes
from analysis.study.data import Data
from analysis.study.population import Population
from analysis.study.sections import SCALARS, Section, SomeValues, Text, Values, as_list, broken_rule, by_form, key

DEFAULT_PRIORS = {"intercept": 50.0, "important": 10.0, "exploratory": 2.0, "interaction": 1.0}
SMALLEST_SD, LARGEST_SD = 1e-6, 1e4

PriorSD = Annotated[float, Field(ge=SMALLEST_SD, le=LARGEST_SD)]
Noun = Annotated[SomeValues, Field(max_length=2)]
BetaParameters = tuple[Annotated[float, Field(ge=0.1, le=1e4)], Annotated[float, Field(ge=0.1, le=1e4)]]


class Verdict(Section):
    column: Text = key("The column that holds the outcome.")
    event: Items = key("The values that count as the event.")
    non_event: Items | None = key("The other values. Required when there is more than one.", None)


class Outcome(Section):
    column: Text | None = key("The column that holds the outcome.", None)
    event: Items | None = key("The values that count as the event.", None)
    non_event: Items | None = key("The other values. Required when there is more than one.", None)
    events: Text | None = key("In place of `column` and `event`: the column that counts each row's events.", None)
    out_of: Text | None = key("With `events`: the column that counts each row's cases.", None)
    missing: MissingCodes = key("More codes for a missing value, in the outcome alone.", [])
    label: Text | None = key("Completes 'the cases that were ...', as in 'sentenced to death'.", None)

    @property
    def read_from(self) -> str:
        return self.column or self.events or ""


Levels = Annotated[
    Annotated[list[Text], Tag("<list>")] | Annotated[dict[str, Items], Tag("<keys>")],
    by_form("a list of levels, or each level with its values"),
]


Description = Annotated[
    Annotated[Text, Tag("<text>")] | Annotated[dict[str, Text], Tag("<keys>")],
    by_form("a phrase such as '{} jurors', or each level with its phrase"),
]


class Variable(Section):
    type: Literal["binary", "category", "number"]
    column: Text | None = key("The column, if it differs from the variable's name.", None)
    label: Text | None = key("The name that the report prints.", None)
    describe: Description | None = key("A group in words, with {} for its level, as in '{} jurors'.", None)
    prior: Annotated[PriorSD | Text, Field(union_mode="left_to_right")] = key(
        "A group from `priors`, or a prior SD.", "exploratory"
    )
    missing: MissingCodes = key("More codes for a missing value, in this variable alone.", [])
    is_: Items | None = key("Binary: the values that count as yes.", None, alias="is")
    is_not: Items | None = key("Binary: the values that count as no.", None)
    levels: Levels | None = key("Category: the levels in order, or each level with the values that it gathers.", None)
    breaks: list[float] | None = key("Category: where each band of a number begins.", None, min_length=1)
    per: float = key("Number: the rise that an odds ratio stands for.", 1.0, gt=0)
    center: float | None = key("Number: the value held in probability tables. Default: the median.", None)

    @property
    def gathered(self) -> dict[str, list[Item]]:
        """Each declared level with the values of the file that it stands for."""
        if self.breaks or self.levels is None:
            return {}
        if isinstance(self.levels, dict):
            return {level: list(items) for level, items in self.levels.items()}
        return {level: [level] for level in self.levels}

    @property
    def items(self) -> list[Item]:
        """Every value and condition that it lists."""
        return [item for items in (*self.gathered.values(), self.is_, self.is_not) for item in items or []]


class Safeguard(StrEnum):
    PRIORS = "priors"
    CURVES = "curves"
    COMBINATIONS = "combinations"
    CLUSTER_MEANS = "cluster_means"
    CLUSTER_GAPS = "cluster_gaps"
    UNNAMED_CLUSTERS = "unnamed_clusters"
    RANGE = "range"
    IMPUTATION = "imputation"
    EXACT_TEST = "exact_test"
    MULTIPLICITY = "multiplicity"
    OVERLAP = "overlap"


def _waived(value: Any) -> Any:
    """`safeguards: false` waives them all, and `true` none."""
    switch = {"false": list(Safeguard), "no": list(Safeguard), "true": [], "yes": []}
    return switch.get(str(value).lower(), as_list(value))


def _as_pairs(value: Any) -> Any:
    return [value] if isinstance(value, list) and value and all(isinstance(item, str) for item in value) else value


_NAMES = {"enum": [safeguard.value for safeguard in Safeguard]}
Waived = Annotated[
    list[Safeguard],
    BeforeValidator(_waived),
    WithJsonSchema({"anyOf": [{"type": "boolean"}, _NAMES, {"type": "array", "items": _NAMES}]}),
]
Pairs = Annotated[list[tuple[Text, Text]], Field(min_length=1), BeforeValidator(_as_pairs)]


class Cluster(Section):
    column: Text = key("The column that groups cases.")
    label: Noun | None = key("What one such group is, such as 'trial'. Add the plural if it is irregular.", None)
    publish: bool = key("Whether to name each group, with its own rate and gap.", False)


Clustering = Annotated[
    Annotated[Text, Tag("<text>")] | Annotated[Cluster, Tag("<keys>")],
    by_form("a column, or keys such as {column: trial_id, label: trial}"),
]


class Analysis(Section):
    terms: Values = key("Variables, and two-way interactions as 'a:b'.")
    focus: Values = key("The variables that the study is about.", [])
    outcome: Outcome | None = key("This analysis's own outcome.", None)
    at: dict[str, Text] = key("Category to the level at which probability tables hold it.", {})
    keep: dict[str, Items] = key("Column to the values that a case must have, for this analysis.", {})
    priors: dict[str, PriorSD] = key("Prior SDs of groups, for this analysis.", {})
    cluster: Clustering | None = key("The column that groups cases, such as the trial.", None)
    label: Text | None = key("The name that the report prints.", None)
    compare: dict[str, Pairs] = key("Focus to the pairs of its levels that get a finding, in that direction.", {})
    safeguards: Waived = key("`false`, or the safeguards to waive.", [])

    @property
    def clustering(self) -> Cluster | None:
        return Cluster(column=self.cluster) if isinstance(self.cluster, str) else self.cluster

    @property
    def publishes(self) -> bool:
        return bool(self.clustering and self.clustering.publish)

    @property
    def cluster_column(self) -> str | None:
        return self.clustering.column if self.clustering else None

    @property
    def term_parts(self) -> list[tuple[str, ...]]:
        return [split_term(term) for term in self.terms]

    @property
    def variables(self) -> list[str]:
        return [parts[0] for parts in self.term_parts if len(parts) == 1]


class Juries(Section):
    file: Text | None = key("The file of trials, one to a row.", None)
    sheet: Text | None = key("The sheet, if the file is a workbook.", None)
    groups: list[Text] = key("The columns of juror counts.", min_length=2, max_length=3)
    verdict: Verdict = key("Which trials ended in a conviction.")
    needed: int | None = key("The votes needed to convict. Default: all.", None, ge=1)
    grid: int = key("The points on each axis of the grid.", 101, ge=3)
    prior: dict[str, BetaParameters] = key("Group to the two parameters of its Beta prior.", {})
    population: dict[str, Annotated[float, Field(ge=0)]] = key(
        "Group to its share of the population, for a jury drawn at random.", {}
    )


def _as_fraction(value: Any) -> Any:
    is_percentage = isinstance(value, str) and re.fullmatch(r"\d+\.?\d* ?%", value)
    return float(f"{value[:-1].strip()}e-2") if is_percentage else value


Amount = Annotated[float, Field(gt=0), BeforeValidator(_as_fraction), WithJsonSchema({"type": ["number", "string"]})]
Amounts = Annotated[
    Annotated[Amount, Tag("<text>")] | Annotated[dict[str, Amount], Field(min_length=1), Tag("<keys>")],
    by_form("a number, or each level with its number"),
]


class Shares(Section):
    variable: Text = key("The variable or column that gives each case's group.")
    population: dict[str, Amounts] = key(
        "Each level's share or head count. With `by`, each of its values may have its own.", min_length=1
    )
    by: Text | None = key("A variable or column, such as the year or place, within which to compare too.", None)

    @property
    def has_strata_populations(self) -> bool:
        return any(isinstance(amounts, dict) for amounts in self.population.values())

    @model_validator(mode="after")
    def _check(self) -> "Shares":
        nested = {name: amounts for name, amounts in self.population.items() if isinstance(amounts, dict)}
        if nested and (len(nested) < len(self.population) or not self.by):
            raise broken_rule("give `population` a number for each level or, with `by`, such numbers for each value.")
        if self.by == self.variable:
            raise broken_rule("`by` must name something other than `variable`.")
        populations: dict[str, Any] = nested or {"": self.population}
        for name, amounts in populations.items():
            try:
                Population.of(amounts)
            except ValueError as error:
                raise broken_rule(f"under {f'{name!r} in ' * bool(name)}`population`, {error}") from None
        return self


class Filing(Section):
    court: Text = key("The court.")
    caption: Text = key("The parties, as in 'State v. Defendant'.")
    number: Text | None = key("The case number.", None)
    declarant: Text = key("Who will sign.")
    qualifications: Values = key("The declarant's own paragraphs on qualifications.", [])
    compensation: Values = key("On pay for the work.", [])
    testimony: Values = key("On earlier testimony.", [])
    opinions: Values = key("The declarant's own opinions, which follow the findings.", [])
    oath: Text | None = key("The words above the signature, as the court requires them.", None)


class Study(Section):
    """A skeptical-priors study file."""

    title: Text
    source: Text | None = key("Where the cases come from.", None)
    author: Annotated[list[Text], BeforeValidator(as_list), WithJsonSchema(SCALARS)] = Field([])
    date: Text | None = None
    seed: int = key("The seed of every random draw.", 1, ge=0)
    synthetic: bool = key("Whether the cases are simulated. Every output then says so.", False)
    paper: Literal["letter", "a4"] = key("The PDF's paper size.", "letter")
    pages: Values = key("Your own Quarto pages. They can run code, so they need --trust.", [])
    unit: Noun | None = key("What one case is, such as 'juror'. Add the plural if it is irregular.", None)
    main: Text | None = key("The analysis that leads the report.", None)
    filing: Filing | None = key("Makes the brief a declaration.", None)
    data: Data | None = None
    outcome: Outcome | None = None
    priors: dict[str, PriorSD] = key("Group to prior SD.", {})
    variables: dict[str, Variable] = Field({})
    analyses: dict[str, Analysis] = Field({})
    stages: Values = key("Analyses in order, each on the cases that had the event of the one before.", [])
    shares: Shares | None = None
    juries: Juries | None = None

    def outcome_of(self, analysis: str) -> Outcome:
        """A study of shares has an empty one."""
        return self.analyses[analysis].outcome or self.outcome or Outcome()

    @property
    def staged_focus(self) -> str:
        first, *later = (self.analyses[name].focus for name in self.stages)
        return next(name for name in first if all(name in focus for focus in later))

    def column_of(self, variable: str) -> str:
        return self.variables[variable].column or variable


def split_term(term: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in term.split(":"))


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Study.model_json_schema()}
