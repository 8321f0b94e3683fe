"""From all that a study found, to what it publishes."""

from analysis.questions.privacy.clusters import without_small_clusters
from analysis.questions.privacy.groups import without_small_groups
from analysis.questions.privacy.names import without_names
from analysis.results.schema.document import Document, OfCaseFiles, RegressionResults


def disclosed(document: Document, naming_columns: list[str]) -> Document:
    """It reads the results alone, so that those of an earlier format can be brought to the same state."""
    if isinstance(document, RegressionResults):
        details, estimates = dict(document.details), document.estimates
        for name, analysis in details.items():
            if not document.migrated_from:
                analysis, estimates = without_small_clusters(name, analysis, estimates)
            details[name], estimates = without_small_groups(name, analysis, estimates)
        document = document.model_copy(update={"details": details, "estimates": estimates})
    if isinstance(document, OfCaseFiles):
        document = document.model_copy(update={"withheld_columns": naming_columns})
    return without_names(document)
