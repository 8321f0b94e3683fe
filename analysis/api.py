"""What `analysis.fit` and `analysis.load` return: results that a notebook can show.

Each function imports what it needs when called, so that opening stored results does not wait for NumPy.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from analysis.results import document
from analysis.study.loader import load_study

if TYPE_CHECKING:
    import pandas as pd


class Results(document.Results):
    """The results of a study: what `results.json` holds, and the draws behind it."""

    def _repr_html_(self) -> str:
        from analysis.report.site.notebook import notebook_html

        return notebook_html(self)


def fit(
    study: str | os.PathLike[str] | Mapping[str, Any],
    trust: bool = False,
    *,
    cases: "pd.DataFrame | None" = None,
    challenges: bool = True,
) -> Results:
    """Fit every analysis of a study, given as a file or as a mapping with the same keys.

    `cases` stands in for the study's case file. `trust` allows `pages`, and files outside the study's folder.
    Without `challenges`, the estimates and verdicts are the same and come sooner.
    """
    from analysis.questions.fitting import fit_study

    return Results(**vars(fit_study(load_study(study, trust, cases), challenges)))


def load(path: str | os.PathLike[str]) -> Results:
    """Open a `results.json`, of this format or an earlier one."""
    return Results(document.load(path).typed)
