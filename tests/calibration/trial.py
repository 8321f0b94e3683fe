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
from analysis.fits.choice import kind_for
from analysis.fits.fit import stream
from analysis.fits.sampled import fit_briefly
from analysis.inference.blas import single_threaded_blas
from analysis.model.imputation import Rows
from analysis.questions.regression.assembly import plan
from analysis.results.schema.kinds import FitKind
from analysis.study.loader import load_study

DRAWS_PER_CHAIN = 125
EVERY_KIND = KINDS | UNMENDED


@dataclass(frozen=True)
class Outcome:
    verdicts: list[str]
    stated_anything: bool  # a finding, or that a gap varies
    found_the_effect: bool
    odds_covered: bool | None
    gap_covered: bool | None
    bound_holds: bool | None  # None if the first page would give no bound


def declared(column):
    if not pd.api.types.is_numeric_dtype(column):
        return {"type": "category"}
    return {"type": "binary" if set(column.dropna()) <= {0, 1} else "number"}


def cases_of(name, effect, number):
    arm = 0 if not effect else 1 if effect == EVERY_KIND[name].effect else 2
    return EVERY_KIND[name].make(np.random.default_rng([zlib.crc32(name.encode()), arm, number]), effect)


def study_of(name, effect, number, folder):
    kind, cases = EVERY_KIND[name], cases_of(name, effect, number)
    cases.to_csv(folder / "cases.csv", index=False)
    variables = [column for column in cases if column not in ("y", "cluster") and not column.startswith("unused")]
    main = {"terms": [*variables, *kind.interactions], "focus": variables[0], "priors": kind.priors}
    return {
        "title": name,
        "synthetic": True,
        "data": {"file": str(folder / "cases.csv")},
        "outcome": {"column": "y", "event": 1},
        "variables": {variable: declared(cases[variable]) for variable in variables},
        "analyses": {"main": main | ({"cluster": "cluster"} if "cluster" in cases else {})},
    }


def judged(study, fit_kind=None):
    """What `fit` does with `challenges=False`, less the stated model, and with a quarter of any draws."""
    study_file = load_study(study, trust=True)
    (planned,), seed = plan(study_file, select_all(load_source(study_file))), study_file.study.seed
    ((guarded, compared),) = planned.guarded
    about = "main", seed, guarded, compared, Rows.outside(guarded.model, guarded.focus, planned.cases)
    if (fit_kind or kind_for(guarded)) is FitKind.JACKKNIFE:
        return judge(GuardedFit.of(*about, None))
    contrasts = [one.contrast(guarded.model.design) for one in compared]
    posterior = fit_briefly(guarded.model, contrasts, stream(seed, "calibration"), DRAWS_PER_CHAIN)
    return judge(GuardedFit(*about, posterior, posterior))


def trial(name, effect, number):
    with tempfile.TemporaryDirectory() as folder, single_threaded_blas():
        found = judged(study_of(name, effect, number, Path(folder)))
    fit, findings = found.fit, found.findings
    # The sign that the effect gives each comparison.
    signs = [1 if one.names[:1] in ((), ("one",)) else -1 if "one" in one.names else 0 for one in fit.comparisons]
    index = next(index for index, one in enumerate(fit.comparisons) if set(one.names) <= {"one", "other", "the rest"})
    comparison, finding, sign = fit.comparisons[index], findings[index], signs[index]
    lower, _, upper = found[fit.contrast(comparison)].span
    rise = getattr(fit.model.design.predictors[fit.focus], "per", 1)
    odds_covered = bool(lower <= np.exp(sign * effect * rise) <= upper) if EVERY_KIND[name].one_ratio else None
    true_gap = sign * cases_of(name, effect, number).attrs["gap"](rise)
    lower, _, upper = found[comparison.difference()].span
    return Outcome(
        verdicts=[finding.verdict.value for finding in findings],
        stated_anything=any(one.established or one.varies or one.bend for one in findings),
        found_the_effect=any(one.established and one.sign == sign for one, sign in zip(findings, signs, strict=True)),
        odds_covered=odds_covered,
        gap_covered=bool(lower <= true_gap <= upper) if finding.limited_by != "overlap" else None,
        bound_holds=bool(abs(true_gap) <= max(-lower, upper)) if finding.is_bounded else None,
    )
