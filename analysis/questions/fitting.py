"""From a study to its results."""

from analysis.inference.blas import single_threaded_blas
from analysis.questions.juries.assembly import fit_jury_study
from analysis.questions.regression.assembly import fit_regression_study
from analysis.questions.shares.assembly import fit_shares_study
from analysis.results.document import Results
from analysis.study.loader import StudyFile


def fit_study(study_file: StudyFile, challenges: bool = True) -> Results:
    study = study_file.study
    with single_threaded_blas():
        if study.shares:
            return fit_shares_study(study_file, study.shares)
        return (
            fit_jury_study(study_file, study.juries) if study.juries else fit_regression_study(study_file, challenges)
        )
