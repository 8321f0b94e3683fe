"""A study of juries and their verdicts."""

from analysis.fits.quantities import Recorder
from analysis.questions.juries.cases import load_trials
from analysis.questions.juries.estimates import fit_juries
from analysis.questions.presentation import presented
from analysis.questions.provenance import front_matter
from analysis.results.document import Results
from analysis.results.schema.document import Counts, JuryResults
from analysis.study.loader import StudyFile
from analysis.study.models import Juries


def fit_jury_study(study_file: StudyFile, juries: Juries) -> Results:
    trials = load_trials(study_file, juries)
    estimates, details = fit_juries(juries, trials, Recorder("juries", study_file.study.synthetic))
    document = JuryResults(
        **front_matter(study_file, {trials.sheet.origin.file: trials.sheet.sha256}),
        analyses={"juries": Counts(cases=len(trials.convicted), events=trials.convicted.sum())},
        details={"juries": details},
        estimates=estimates,
    )
    return Results(presented(document, study_file))
