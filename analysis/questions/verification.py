"""`skeptic verify`: a study recomputed, and compared with what is claimed of it."""

import hashlib

from analysis import limits
from analysis.cases.clean.source import public_name
from analysis.questions.fitting import fit_study
from analysis.questions.privacy.disclosure import disclosed
from analysis.questions.regression.independent import refit_independently
from analysis.results.document import Results
from analysis.results.schema.document import OfCaseFiles, RegressionResults
from analysis.results.verify import Verdict, compare
from analysis.study.loader import StudyFile
from analysis.study.text import read_bytes


def verify(study_file: StudyFile, claimed: Results) -> Verdict:
    stored = claimed.typed
    challenged = isinstance(stored, RegressionResults) and stored.challenged
    recomputed = fit_study(study_file, challenged)
    if stored.migrated_from:  # it may hold what is withheld today, and so cannot be compared
        naming = recomputed.typed.withheld_columns if isinstance(recomputed.typed, OfCaseFiles) else []
        claimed = Results(disclosed(stored, naming))
    if not stored.filing:  # a site with no declaration leaves it out
        recomputed = recomputed.without_filing()
    compared, disagreements = refit_independently(study_file, claimed)
    verdict = compare(claimed, recomputed, _differing_in_line_endings(study_file, claimed), disagreements)
    if verdict.passed and compared:
        verdict.lines.append(
            f"An independent library, statsmodels, agrees with the maximum likelihood odds ratios ({compared:,})."
        )
    return verdict


def _differing_in_line_endings(study_file: StudyFile, claimed: Results) -> list[str]:
    """The data files that would be the original again with their line endings changed back, as Git may do."""
    originals, found = {one.file: one.sha256 for one in claimed.typed.provenance.data}, []
    for _, name in study_file.named_files():
        if original := originals.get(public_name(name)):
            content = read_bytes(study_file.resolve(name), limits.FILE_BYTES)
            if hashlib.sha256(content).hexdigest() != original:
                unix = content.replace(b"\r\n", b"\n")
                digests = (hashlib.sha256(one).hexdigest() for one in (unix, unix.replace(b"\n", b"\r\n")))
                found += [public_name(name)] * (original in digests)
    return found
