"""Results as a notebook shows them."""

from analysis.report.exhibits.digest import digest
from analysis.report.site.markup import markup
from analysis.results.document import Results


def notebook_html(results: Results) -> str:
    return markup("notebook", "html", items=list(digest(results, tables=True)))
