"""From a study to its results."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from analysis.inference.blas import single_threaded_blas
from analysis.questions.juries.assembly import fit_jury_study
from analysis.questions.regression.assembly import fit_regression_study
from analysis.questions.shares.assembly import fit_shares_study
from analysis.results.document import Results
from analysis.study.loader import StudyFile, load_study

if TYPE_CHECKING:
    import pandas as pd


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
    return fit_study(load_study(study, trust, cases), challenges)


def fit_study(study_file: StudyFile, challenges: bool = True) -> Results:
    study = study_file.study
    with single_threaded_blas():
        if study.shares:
            return fit_shares_study(study_file, study.shares)
        return (
            fit_jury_study(study_file, study.juries) if study.juries else fit_regression_study(study_file, challenges)
        )
