"""A study of shares: who is among the cases, against who is in the population."""

from analysis.fits.quantities import Recorder
from analysis.questions.presentation import presented
from analysis.questions.privacy.disclosure import disclosed
from analysis.questions.privacy.names import naming_columns
from analysis.questions.provenance import front_matter
from analysis.questions.shares.cases import NAME, count_shares, strata_without_cases
from analysis.questions.shares.estimates import Pool, holds_with_unknowns, records, representations
from analysis.results.document import Results
from analysis.results.schema.cases import Account
from analysis.results.schema.document import Counts, SharesResults
from analysis.results.schema.regression import Described
from analysis.results.schema.shares import SharesDetails, leading_conclusions
from analysis.study.loader import StudyFile
from analysis.study.models import Shares


def fit_shares_study(study_file: StudyFile, shares: Shares) -> Results:
    tally, record = count_shares(study_file, shares), Recorder(NAME, study_file.study.synthetic)
    whole = Pool.overall(shares.variable, tally, shares.has_strata_populations)
    strata = list(Pool.strata(shares.variable, shares.by, tally)) if shares.by else []
    findings, within = representations([whole]), representations(strata) if strata else []
    concluded, unknown = leading_conclusions(findings, within), tally.cases.unknown
    levels = {shares.variable: tally.levels} | ({shares.by: tally.strata} if shares.by else {})
    declared = tally.source.study_file.study.variables
    details = SharesDetails(
        variable=shares.variable,
        by=shares.by,
        variables={name: Described(label=name, type=declared[name].type, levels=levels[name]) for name in levels},
        flow=tally.cases.flow,
        account=Account.of(tally.cases.flow),
        findings=findings,
        within=within,
        own_populations=shares.has_strata_populations,
        without_cases=strata_without_cases(shares, tally),
        unplaced=tally.unplaced.sum(),
        unknown=unknown,
        holds_with_unknowns=holds_with_unknowns(whole, concluded["leading"], findings[concluded["leading"]], unknown),
        **concluded,
    )
    document = SharesResults(
        **front_matter(study_file, tally.source.hashes),
        analyses={NAME: Counts(cases=whole.total, events=0)},
        files=tally.source.steps,
        details={NAME: details},
        estimates=[one for pool in (whole, *strata) for one in records(pool, record)],
    )
    return Results(disclosed(presented(document, study_file), naming_columns(tally.source)))
