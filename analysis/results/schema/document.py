"""The top level of `results.json`."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from analysis.results.schema.base import Shape, optional
from analysis.results.schema.cases import FileStep, Outcome
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.juries import JuryDetails
from analysis.results.schema.naming import CASE, Filing, Noun
from analysis.results.schema.regression import Regression
from analysis.results.schema.shares import SharesDetails
from analysis.results.schema.stages import Stages

FORMAT = 3
# In a platform, where two machines cannot be told apart.
UNIDENTIFIED = "unidentified"


class InputFile(Shape):
    """A file that the results were made from."""

    file: str
    """Its name."""
    sha256: str
    """The digest of its bytes."""


class Provenance(Shape):
    """What the results were made from, and with."""

    study: InputFile
    """The study file."""
    data: list[InputFile]
    """The case files."""
    pages: list[InputFile] = []
    """The author's own pages, with their includes, images and bibliographies. No result depends on them."""
    settings: dict[str, Any]
    """The study as it was understood, without its defaults, seed, pages, filing or any local path."""
    seed: int
    """Of every random draw."""
    versions: dict[str, str]
    """Of Python and the packages. `code` is a digest of the source that computes the results."""
    platform: str
    """The system and processor, with a digest of the arithmetic routines that it selected."""
    command: str
    """What rebuilds the report."""


class Counts(Shape):
    """The size of an analysis."""

    cases: int
    """Complete cases, or trials."""
    events: int
    """Events, or convictions. A study of shares has none."""


class Common(Shape):
    format: Literal[3] = 3
    """The version of this format."""
    migrated_from: Literal[1, 2] | None = optional()
    """The format that the file was written in, if it is older. Its verdicts then follow an earlier rule."""
    title: str
    """From the study file."""
    source: str | None
    """Likewise."""
    author: list[str]
    """Likewise."""
    date: str | None
    """Likewise."""
    synthetic: bool
    """Whether the cases are simulated."""
    unit: Noun = CASE
    """What one case is."""
    filing: Filing | None = optional()
    """From the study file. A site that holds no declaration leaves it out."""
    analyses: dict[str, Counts]
    """By name. A jury study's one analysis is `juries`, and that of a study of shares is `shares`."""
    provenance: Provenance
    """The inputs and software."""
    estimates: list[Estimate]
    """The records. A contrast has one in each direction."""


class OfCaseFiles(Common):
    files: list[FileStep]
    """The rows of each file, and what each join matched."""
    column_labels: dict[str, str] = {}
    """For each filtered column that a variable reads, that variable's label."""
    withheld_columns: list[str] = []
    """Those whose listed values would name a case or an unpublished cluster, and are withheld. In lower case."""


class RegressionResults(OfCaseFiles):
    """The results of a regression study."""

    kind: Literal["regression"] = "regression"
    """The kind of study."""
    outcome: Outcome
    """What counts as the event, in that analysis."""
    main: str
    """The analysis that leads the report."""
    challenged: bool
    """False if the challenges were not run."""
    details: dict[str, Regression]
    """For each analysis."""
    stages: Stages | None = optional()
    """If the study has them."""


class SharesResults(OfCaseFiles):
    """The results of a study of shares."""

    kind: Literal["shares"] = "shares"
    """The kind of study."""
    details: dict[str, SharesDetails]
    """Under `shares`."""


class JuryResults(Common):
    """The results of a jury study."""

    kind: Literal["juries"] = "juries"
    """The kind of study."""
    details: dict[str, JuryDetails]
    """Under `juries`."""


Document = RegressionResults | SharesResults | JuryResults


def adapter() -> TypeAdapter[Document]:
    return TypeAdapter(Annotated[Document, Field(discriminator="kind")])


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **adapter().json_schema()}
