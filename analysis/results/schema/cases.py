"""The account of the files, and of every row that an analysis left out."""

from typing import Annotated, Literal, Self

from pydantic import Field

from analysis.results.schema.base import Shape, optional
from analysis.results.schema.measure import RATE, Measure
from analysis.results.schema.naming import Noun


class Range(Shape):
    """A range of numbers or dates, with its ends as the study wrote them."""

    condition: Literal["range"] = "range"
    """The kind of condition."""
    dates: bool
    """Whether its ends are dates."""
    at_least: str | None = optional()
    """Its lower end, included."""
    above: str | None = optional()
    """Its lower end, not included."""
    at_most: str | None = optional()
    """Its upper end, included."""
    below: str | None = optional()
    """Its upper end, not included."""


class Blank(Shape):
    """The empty cell, taken as a value."""

    condition: Literal["blank"] = "blank"
    """The kind of condition."""


class Withheld(Shape):
    """Values that would name a case or a cluster."""

    condition: Literal["withheld"] = "withheld"
    """The kind of condition."""
    values: int
    """Their number."""


class OtherThan(Shape):
    """Every known value but some."""

    condition: Literal["not"] = "not"
    """The kind of condition."""
    values: list[str | Range | Blank | Withheld]
    """Those that it leaves out."""


ValueOrCondition = str | Range | Blank | Withheld | OtherThan


class Outcome(Shape):
    """From the study file."""

    column: str
    """The column of outcomes, or of the counts of events."""
    event: list[ValueOrCondition]
    """The values that count as the event. There are none if the column holds counts."""
    out_of: str | None = optional()
    """The column of totals that those counts are out of."""
    label: str | None = None
    """What the report calls the event."""
    measure: Measure = RATE
    """The units of its figures."""


class Doubt(Shape):
    """A value that looks like a missing code, and that a condition or a new column took at face value."""

    column: str
    """Its column."""
    value: str
    """The value."""
    cases: int
    """The cases that hold it."""


class RepeatedIdentifier(Shape):
    """A column that seems to identify cases but repeats, in a study that does not say what a case is."""

    column: str
    """Its name."""
    rows: int
    """The rows that have a value in it."""
    distinct: int
    """Its different values."""


class Lookalikes(Shape):
    """Rows that repeat another in all but their identifier."""

    identifier: str
    """The column in which they differ."""
    column: str
    """The most distinctive of those in which they agree."""
    rows: int
    """Their number, without the first of each kind."""


class FileRead(Shape):
    """A case file. Several are stacked, in order."""

    step: Literal["read"] = "read"
    """The kind of step."""
    file: str
    """Its name."""
    file_rows: int
    """Its rows of cases."""
    skipped: int
    """Its titles, headings, blank lines and repeats of the header."""
    sheet: str | None = optional()
    """The sheet that was read, if the workbook has several."""
    hidden: int = 0
    """Its rows of cases that the workbook hides. They are read like any other."""
    unchecked: bool | None = optional()
    """True if it is a workbook in whose format hidden rows cannot be seen."""
    same_as: str | None = optional()
    """An earlier file of the stack that has the very same bytes."""


class Disagreement(Shape):
    """A column that two joined files share, and that differs between them."""

    column: str
    """Its name."""
    rows: int
    """The matched rows in which it differs."""


class FileJoined(Shape):
    """A file joined onto the cases."""

    step: Literal["join"] = "join"
    """The kind of step."""
    file: str
    """Its name."""
    left: str
    """The key among the cases."""
    right: str
    """The key in this file."""
    file_rows: int
    """Its rows."""
    skipped: int
    """Its titles, headings, blank lines and repeats of the header."""
    matched: int
    """Rows of cases that found a match."""
    unmatched: int
    """Rows of cases that found none."""
    unused: int
    """Rows of this file that matched no case."""
    disagreements: list[Disagreement]
    """Columns of both files that differ."""
    sheet: str | None = optional()
    """The sheet that was read, if the workbook has several."""
    hidden: int = 0
    """Its rows that the workbook hides. They are read like any other."""
    unchecked: bool | None = optional()
    """True if it is a workbook in whose format hidden rows cannot be seen."""


class ColumnTest(Shape):
    """A test of one column."""

    column: str
    """The column."""
    values: list[ValueOrCondition]
    """It passes with any of these."""


class DerivationRule(Shape):
    """One rule of a column that is made by `first`."""

    when: list[ColumnTest]
    """The tests that must all pass."""
    value: str | None = optional()
    """The value that it gives."""
    column: str | None = optional()
    """Or else the column whose value it gives."""


class ColumnDerived(Shape):
    """A new column, made from others."""

    step: Literal["derive"] = "derive"
    """The kind of step."""
    name: str
    """Its name."""
    kind: Literal["year", "log", "days", "years", "combine", "any", "all", "first"]
    """How it is made."""
    columns: list[str]
    """The columns that it is computed from, unless it is made by tests or rules."""
    base: float | None = optional()
    """The base of a logarithm."""
    tests: list[ColumnTest] = Field([])
    """The tests of `any` or `all`."""
    rules: list[DerivationRule] = Field([])
    """The rules of `first`."""
    missing: int
    """The rows for which it has no value."""
    passed_over: int = 0
    """The rows that a later rule decided, where a missing value left an earlier one open."""
    doubts: list[Doubt] = Field([])
    """Likely missing codes that went into it."""
    blanks_as_none: bool | None = optional()
    """True if its tests take an empty cell to mean that nothing was there."""
    one_sided: int | None = optional()
    """The rows that empty cells leave with no value, if other rows with empty cells have one."""


FileStep = Annotated[FileRead | FileJoined | ColumnDerived, Field(discriminator="step")]


class Removal(Shape):
    """What one step of the case flow removes and leaves. Until a `take` step, each row counts as a case."""

    removed_rows: int
    """Rows removed."""
    removed: int
    """Cases removed."""
    rows: int
    """Rows left."""
    cases: int
    """Cases left."""

    @property
    def lost(self) -> int:
        """The cases that are gone after this step, as against further rows of those that stay."""
        return self.removed


class Start(Removal):
    """All the rows."""

    step: Literal["start"] = "start"
    """The kind of step."""
    repeated: RepeatedIdentifier | None = optional()
    """A sign that several of the analysis's rows are one case."""
    lookalikes: Lookalikes | None = optional()
    """A sign that one case was entered twice."""
    overlapping: int | None = optional()
    """The rows of totals, or of their parts, whose cases other rows count. They are taken to hold none."""
    blank_totals: str | None = optional()
    """A control's column in which the rows with no value add up to the others, as totals would."""
    uncounted: int | None = optional()
    """The rows whose count is missing or cannot be read. They are taken to hold no case."""
    uncounted_kept: int | None = optional()
    """Those of them that the filters keep."""


class CasesLost(Shape):
    """What a filter removes while a case still has several rows."""

    removed: int
    """The cases that have no row left."""
    unknown: int
    """Those of them that have a row whose value is not known."""
    further_rows: int
    """The rows removed, beyond one for each such case."""


class Kept(Removal):
    """A filter."""

    step: Literal["keep"] = "keep"
    """The kind of step."""
    column: str
    """The column filtered."""
    values: list[ValueOrCondition]
    """The values kept."""
    unknown: int = 0
    """Of the cases removed, those whose value is not known."""
    doubts: list[Doubt] = Field([])
    """Likely missing codes that a condition kept."""
    by_case: CasesLost | None = optional()
    """The same in whole cases, if it differs."""

    @property
    def lost(self) -> int:
        return self.by_case.removed if self.by_case else self.removed

    @property
    def lost_unknown(self) -> int:
        return self.by_case.unknown if self.by_case else self.unknown

    @property
    def lost_known(self) -> int:
        return self.lost - self.lost_unknown


class Reached(Removal):
    """The removal of cases that did not pass the stage before."""

    step: Literal["stage"] = "stage"
    """The kind of step."""
    analysis: str
    """That stage."""


class Choice(Shape):
    """A rule for choosing among the rows of one case."""

    rule: Literal["first", "last", "highest", "lowest", "all"]
    """Which row it takes."""
    column: str | None = optional()
    """The column that is to be highest or lowest."""


class LetterCase(Shape):
    """Identifiers that are written in more than one way, by their capitals alone."""

    identifiers: int
    """Their number, without regard to capitals."""
    merged: bool
    """Whether the ways of writing one were taken for one case."""


class Conflict(Shape):
    """Cases whose rows differ in a focus, as if they were different people."""

    column: str
    """The focus's column."""
    cases: int
    """Their number."""


class Taken(Removal):
    """The reduction to one row for each case."""

    step: Literal["take"] = "take"
    """The kind of step."""
    columns: list[str]
    """The columns that identify a case."""
    choices: list[Choice]
    """The rules, of which the later break ties. There are none if no case may repeat."""
    unidentified: int | None = optional()
    """The rows whose identifier the study calls missing. Each is a case of its own."""
    letter_case: LetterCase | None = optional()
    """What was made of capitals, if the study does not say."""
    conflict: Conflict | None = optional()
    """A sign that different people share an identifier."""

    @property
    def lost(self) -> int:
        return 0


class WholeGroups(Shape):
    """Groups of cases, such as trials, that were lost whole."""

    column: str
    """The cluster's column, or the key of a join."""
    noun: Noun | None
    """What such a group is, if the column's name says."""
    groups: int
    """Their number."""
    cases: int
    """Their cases."""


class Unmatched(Shape):
    """Cases for which a joined file has no row."""

    file: str
    """That file."""
    cases: int
    """Their number."""
    whole: WholeGroups | None
    """If most of them come from such groups."""


class Lacking(Removal):
    """The removal of cases that lack a value."""

    step: Literal["missing"] = "missing"
    """The kind of step."""
    role: Literal["outcome", "variable", "cluster"]
    """What the missing value is for."""
    name: str
    """The variable, or else the column."""
    unmatched: Unmatched | None = optional()
    """Those of the cases removed that lack a whole row of a joined file."""
    spared: int = 0
    """The cases that lack it and stay, because it does not vary and is set aside."""
    doubts: list[Doubt] = Field([])
    """Likely missing codes that a condition took for values."""

    @property
    def blank(self) -> int:
        """The cases removed that have their rows, and lack the value in them."""
        return self.removed - (self.unmatched.cases if self.unmatched else 0)


FlowStep = Annotated[Start | Kept | Reached | Taken | Lacking, Field(discriminator="step")]


class Account(Shape):
    """The case flow in total."""

    read: int
    """The cases in the files, without the further rows of any one case."""
    filtered: int
    """Those that the filters, or an earlier stage, leave out."""
    eligible: int
    """Those that they keep."""
    incomplete: int
    """Of those, the ones left out for want of a value."""

    @classmethod
    def of(cls, flow: list[FlowStep]) -> Self:
        filtered = sum(one.lost for one in flow if isinstance(one, Kept | Reached))
        incomplete = sum(one.removed for one in flow if isinstance(one, Lacking))
        eligible = flow[-1].cases + incomplete
        return cls(read=eligible + filtered, filtered=filtered, eligible=eligible, incomplete=incomplete)


class Missingness(Shape):
    """Who lacks each variable, in one group of the cases that the filters keep."""

    by: str | None
    """The focus that forms the group, or null for the outcome."""
    level: str
    """The group's level."""
    cases: int
    """Its cases."""
    missing: dict[str, int]
    """Variable to the cases that lack it."""
