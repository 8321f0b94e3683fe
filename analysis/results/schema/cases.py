"""The account of the files, and of every row that an analysis left out."""

from typing import Annotated, Literal

from pydantic import Field

from analysis.results.schema.base import Shape


class FileRead(Shape):
    """A case file."""

    step: Literal["read"] = "read"
    """The kind of step."""
    file: str
    """Its name."""
    file_rows: int
    """Its rows of cases."""
    skipped: int
    """Its titles, blank lines and repeats of the header."""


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
    """Its titles, blank lines and repeats of the header."""
    matched: int
    """Rows of cases that found a match."""
    unmatched: int
    """Rows of cases that found none."""
    unused: int
    """Rows of this file that matched no case."""
    disagreements: list[Disagreement]
    """Columns of both files that differ."""


FileStep = Annotated[FileRead | FileJoined, Field(discriminator="step")]


class Removal(Shape):
    """What one step of the case flow removes and leaves."""

    removed_rows: int
    """Rows removed."""
    removed: int
    """Cases removed."""
    rows: int
    """Rows left."""
    cases: int
    """Cases left."""


class Start(Removal):
    """All the rows."""

    step: Literal["start"] = "start"
    """The kind of step."""


class Kept(Removal):
    """A filter."""

    step: Literal["keep"] = "keep"
    """The kind of step."""
    column: str
    """The column filtered."""
    values: list[str]
    """The values kept."""


class Lacking(Removal):
    """The removal of cases that lack a value."""

    step: Literal["missing"] = "missing"
    """The kind of step."""
    role: Literal["outcome", "variable", "cluster"]
    """What the missing value is for."""
    name: str
    """The variable, or else the column."""


FlowStep = Annotated[Start | Kept | Lacking, Field(discriminator="step")]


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
