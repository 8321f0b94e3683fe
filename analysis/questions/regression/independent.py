"""The stated model's maximum likelihood, refitted by statsmodels, which shares no numerical code with this package."""

import math
import warnings
from collections.abc import Iterator

import numpy as np

from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.fits.quantities import catalogue
from analysis.model.model import Model
from analysis.model.stated import build_model
from analysis.progress import log
from analysis.results.document import Results
from analysis.results.lookup import Records
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.kinds import Kind, Method
from analysis.study.loader import StudyFile

# In standard errors. Under separation statsmodels stops short of the limit that this package takes.
_TOLERANCE = 0.001


def refit_independently(study_file: StudyFile, claimed: Results) -> tuple[int, list[str]]:
    """The number of odds ratios compared, and those that differ."""
    if not study_file.study.analyses:
        return 0, []
    gaps: list[tuple[str, float]] = []
    for name, cases in select_all(load_source(study_file)).items():
        log.info("%s: refitting with statsmodels", name)
        gaps += _gaps(build_model(study_file.study, name, cases), Records(claimed.typed, name))
    return len(gaps), [line for line, gap in gaps if not gap <= _TOLERANCE]


def _gaps(model: Model, records: Records) -> Iterator[tuple[str, float]]:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    ratios = (one for one in catalogue(model) if one.kind is Kind.ODDS_RATIO)
    claims = [(one.row, records.get(one.kind, Contrast(**one.identity), Method.MLE)) for one in ratios]
    claims = [(row, record) for row, record in claims if record and record.estimate]
    if not claims:
        return
    sizes = np.abs(model.data.X).max(axis=0).clip(min=1e-300)
    counts = np.column_stack([model.events, model.trials - model.events])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of separation and deficient rank, which the report has dealt with
        fit = GLM(counts, model.data.X / sizes, Binomial()).fit(tol=1e-10, wls_method="pinv")
    for row, record in claims:
        assert row is not None and record
        value, error = row / sizes @ fit.params, math.sqrt(abs(row / sizes @ fit.cov_params() @ (row / sizes)))
        theirs = math.exp(min(value, 700))
        gap, rounding = abs(math.log(abs(record.span[1])) - value), 1.2 * record.error_of("estimate") / record.span[1]
        yield f"{record.name}: {record.estimate:.6g} → {theirs:.6g}", max(gap - rounding, 0) / error
