"""One simulated data set, from its file to its verdicts."""

import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from calibration.kinds import KINDS
from calibration.unmended import UNMENDED

from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.findings.guarded import GuardedFit
from analysis.findings.verdicts import judge
from analysis.fits.posterior import stream
from analysis.fits.sampling import fit_briefly
from analysis.inference.blas import single_threaded_blas
from analysis.model.imputation import Rows
from analysis.questions.regression.assembly import plan
from analysis.study.loader import load_study

DRAWS_PER_CHAIN = 125
EVERY_KIND = KINDS | UNMENDED


@dataclass(frozen=True)
class Outcome:
    verdicts: list[str]
    stated_anything: bool  # a finding, or that a gap varies
    found_the_effect: bool
    covered: bool | None


def declared(column):
    if not pd.api.types.is_numeric_dtype(column):
        return {"type": "category"}
    return {"type": "binary" if set(column.dropna()) <= {0, 1} else "number"}


def study_of(name, effect, number, folder):
    kind = EVERY_KIND[name]
    cases = kind.make(np.random.default_rng([zlib.crc32(name.encode()), bool(effect), number]), effect)
    cases.to_csv(folder / "cases.csv", index=False)
    variables = [column for column in cases if column not in ("y", "cluster")]
    main = {"terms": [*variables, *kind.interactions], "focus": variables[0], "priors": kind.priors}
    return {
        "title": name,
        "synthetic": True,
        "data": {"file": str(folder / "cases.csv")},
        "outcome": {"column": "y", "event": 1},
        "variables": {variable: declared(cases[variable]) for variable in variables},
        "analyses": {"main": main | ({"cluster": "cluster"} if "cluster" in cases else {})},
    }


def guarded_fit(study):
    """What `fit` does with `challenges=False`, less the stated model, and with a quarter of the draws."""
    study_file = load_study(study, trust=True)
    (planned,), seed = plan(study_file, select_all(load_source(study_file))), study_file.study.seed
    ((guarded, compared),) = planned.guarded
    contrasts = [one.contrast(guarded.model.design, guarded.typical) for one in compared]
    posterior = fit_briefly(guarded.model, contrasts, stream(seed, "calibration"), per_chain=DRAWS_PER_CHAIN)
    outside = Rows.outside(guarded.model, guarded.focus, planned.cases.incomplete)
    fit = GuardedFit("main", seed, guarded, compared, outside, posterior, None)
    return fit, judge(fit, posterior)


def trial(name, effect, number):
    with tempfile.TemporaryDirectory() as folder, single_threaded_blas():
        fit, findings = guarded_fit(study_of(name, effect, number, Path(folder)))
    # Each comparison that involves the group with the effect, and the sign that the effect gives it.
    signs = [1 if one.names[:1] in ((), ("one",)) else -1 if "one" in one.names else 0 for one in fit.comparisons]
    covered = None
    if EVERY_KIND[name].one_ratio:
        index = next(index for index, one in enumerate(fit.comparisons) if set(one.names) <= {"one", "other"})
        lower, _, upper = fit.posterior[fit.contrast(fit.comparisons[index])].span
        covered = bool(lower <= np.exp(signs[index] * effect) <= upper)
    return Outcome(
        verdicts=[finding.verdict.value for finding in findings],
        stated_anything=any(one.established or any(v.varies for v in one.variation) for one in findings),
        found_the_effect=any(one.established and one.sign == sign for one, sign in zip(findings, signs, strict=True)),
        covered=covered,
    )
